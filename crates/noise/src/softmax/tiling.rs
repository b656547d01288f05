//! The two passes that read the features: one finds their centres, and one copies them into tiles.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use hardcase_core::Control;

use super::column::Column;
use super::features::{Features, blocks};
use super::kernel::{LANES, Lanes};
use super::outliers::Outliers;
use super::{Bulk, FitError};

/// The largest stored value, in widths of its feature's bulk. Farther outliers are moved in to it,
/// so that single precision can hold their products.
const FARTHEST: f32 = 1e12;
/// The rows that are read side by side, so that each column's sums are loaded once for all of them.
const ABREAST: usize = 4;

/// Some of the rows as tiles. The last tile is padded with rows of weight 0.
pub(super) struct Tiled {
    pub(super) tiles: Vec<Lanes>,
    pub(super) row_weights: Vec<Lanes>,
    /// Each number's Σ d² and Σ |d|, without its outliers.
    pub(super) sums: Vec<[f64; 2]>,
    pub(super) outliers: Outliers,
}

/// For each number, the count of its outliers, and the sum and the largest size of its other values'
/// offsets from the median. Offsets keep their digits, however far the feature is from 0.
#[simd]
pub(super) fn offsets<S: Simd>(
    _: S,
    features: &dyn Features,
    part: Range<usize>,
    bulks: &[Bulk],
    control: &Control,
) -> [Vec<f64>; 3] {
    let width = bulks.len();
    let (medians, radii): (Vec<_>, Vec<_>) = bulks.iter().map(|b| (b.median, b.radius)).unzip();
    let (medians, radii) = (&medians[..width], &radii[..width]);
    let (mut outliers, mut sums, mut reaches) =
        (vec![0.0; width], vec![0.0; width], vec![0.0; width]);
    for rows in blocks(part, width).take_while(|_| !control.is_cancelled()) {
        let block = features.block(rows);
        let block = block.as_standard_layout();
        let values = block.as_slice().expect("a standard layout is contiguous");
        for first in (0..block.nrows()).step_by(ABREAST) {
            let rows = rows_from(values, first, medians);
            for j in 0..width {
                let (mut outside, mut sum, mut reach) = (outliers[j], sums[j], reaches[j]);
                for row in rows {
                    let offset = row[j] - medians[j];
                    let is_inside = if offset.abs() <= radii[j] { 1.0 } else { 0.0 };
                    // The product is NaN if the value is not finite.
                    let offset = offset * is_inside;
                    outside += 1.0 - is_inside;
                    sum += offset;
                    reach = if offset.abs() > reach { offset.abs() } else { reach };
                }
                (outliers[j], sums[j], reaches[j]) = (outside, sum, reach);
            }
        }
    }
    [outliers, sums, reaches]
}

/// Stores a `part` of the rows as the `columns` say.
#[simd]
pub(super) fn tile<S: Simd>(
    _: S,
    features: &dyn Features,
    part: Range<usize>,
    columns: &[Column],
    control: &Control,
) -> Result<Tiled, FitError> {
    let width = columns.len();
    let mut tiles = room_for(part.len().div_ceil(LANES) * (width + 1))?;
    let mut row_weights = room_for(part.len().div_ceil(LANES))?;
    let mut outliers = Outliers::default();
    let has_outliers = columns.iter().any(|column| column.radius.is_finite());
    let each = |field: fn(&Column) -> f64| columns.iter().map(field).collect::<Vec<_>>();
    let (means, shrinks, radii) = (each(|c| c.mean), each(|c| c.shrink), each(|c| c.radius));
    let (mut squares, mut sizes) = (vec![0.0; width], vec![0.0; width]);
    let mut stored = vec![[0.0; ABREAST]; width];
    for rows in blocks(part.clone(), width) {
        if control.is_cancelled() {
            return Err(FitError::Cancelled);
        }
        let block = features.block(rows);
        let block = block.as_standard_layout();
        let values = block.as_slice().expect("a standard layout is contiguous");
        for first in (0..block.nrows()).step_by(LANES) {
            let start = tiles.len();
            tiles.resize(start + width + 1, Lanes([1.0; LANES]));
            let tile = &mut tiles[start..][..width];
            for lane in (0..LANES).step_by(ABREAST) {
                let rows = rows_from(values, first + lane, &means);
                store(rows, [&means, &shrinks, &radii], &mut stored, &mut squares, &mut sizes);
                for (lanes, stored) in tile.iter_mut().zip(&stored) {
                    lanes.0[lane..][..ABREAST].copy_from_slice(stored);
                }
            }
            if has_outliers {
                outliers.find(tile, part.start + LANES * row_weights.len(), columns);
            }
            row_weights.push(Lanes(from_fn(|lane| f32::from(first + lane < block.nrows()))));
        }
    }
    let sums = squares.into_iter().zip(sizes).map(Into::into).collect();
    Ok(Tiled { tiles, row_weights, sums, outliers })
}

/// Writes each d of the `rows` to `stored`, and adds it to the sums unless it is an outlier.
#[inline(always)]
fn store(
    [a, b, c, d]: [&[f64]; ABREAST],
    [means, shrinks, radii]: [&[f64]; 3],
    stored: &mut [[f32; ABREAST]],
    squares: &mut [f64],
    sizes: &mut [f64],
) {
    // Slices of one known length let the loop be vectorised.
    let width = stored.len();
    let (a, b, c, d) = (&a[..width], &b[..width], &c[..width], &d[..width]);
    let (means, shrinks, radii) = (&means[..width], &shrinks[..width], &radii[..width]);
    let (squares, sizes) = (&mut squares[..width], &mut sizes[..width]);
    for j in 0..width {
        let (mut square, mut size) = (0.0, 0.0);
        let mut one = |x: f64| {
            let d = (x - means[j]) * shrinks[j];
            let inside = if d.abs() <= radii[j] { d.abs() } else { 0.0 };
            square += inside * inside;
            size += inside;
            (d as f32).clamp(-FARTHEST, FARTHEST)
        };
        stored[j] = [one(a[j]), one(b[j]), one(c[j]), one(d[j])];
        squares[j] += square;
        sizes[j] += size;
    }
}

/// Consecutive rows of the row-major `values`, with `padding` in place of any past their end.
#[inline(always)]
fn rows_from<'a>(values: &'a [f64], first: usize, padding: &'a [f64]) -> [&'a [f64]; ABREAST] {
    let width = padding.len();
    let mut rows = [padding; ABREAST];
    for (at, row) in (first..).zip(&mut rows) {
        *row = &values.get(at * width..(at + 1) * width).unwrap_or(padding)[..width];
    }
    rows
}

/// An empty vector that can take `len` values, if memory allows.
pub(crate) fn room_for<T>(len: usize) -> Result<Vec<T>, FitError> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| FitError::OutOfMemory)?;
    Ok(values)
}

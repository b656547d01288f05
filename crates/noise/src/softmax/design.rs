//! The training set, laid out for the kernel: centred, in single precision, sixteen rows abreast.

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use super::FitError;
use super::kernel::{self, LANES, Lanes, Targets};

/// Rows are dealt into at most this many shares, whatever the number of threads, and the shares'
/// sums are added in order.
const SHARES: usize = 16;
/// A smaller share would cost more to hand to a thread than to compute.
const MIN_SHARE_CELLS: usize = 1 << 15;

/// How a feature x is stored, as d = (x − `mean`)·`shrink` in [−1, 1], and the spread of d.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Column {
    pub(super) mean: f64,
    pub(super) shrink: f64,
    /// E d².
    pub(super) variance: f64,
    /// E |d|.
    pub(super) mean_deviation: f64,
}

pub(super) struct Design<'a> {
    pub(super) rows: usize,
    /// The features, then the constant 1 of the intercept.
    pub(super) columns: Vec<Column>,
    /// Tiles of [`LANES`] rows, each column by column, with the rows' labels.
    shares: Vec<(Vec<Lanes>, &'a [usize])>,
}

impl<'a> Design<'a> {
    pub(super) fn new(features: ArrayView2<f64>, labels: &'a [usize]) -> Result<Self, FitError> {
        let mut columns = centres(features)?;
        let (parts, rows) = (shares(features), labels.len());
        let tiled: Result<Vec<_>, _> = parts.par_iter().map(|part| tile(*part, &columns)).collect();
        let mut shares = Vec::new();
        for ((tiles, sums), labels) in tiled?.into_iter().zip(labels.chunks(parts[0].nrows())) {
            for (column, [squares, sizes]) in columns.iter_mut().zip(sums) {
                column.variance += squares / rows as f64;
                column.mean_deviation += sizes / rows as f64;
            }
            shares.push((tiles, labels));
        }
        columns.push(Column { mean: 0.0, shrink: 1.0, variance: 1.0, mean_deviation: 1.0 });
        Ok(Self { rows, columns, shares })
    }

    /// The mean loss at `weights` (columns × classes), and its gradient in the same order.
    pub(super) fn mean_loss(
        &self,
        level: Level,
        weights: ArrayView2<f64>,
        targets: &Targets,
    ) -> (f64, Vec<f64>) {
        let classes = weights.ncols();
        let weights: Vec<_> = weights.iter().map(|&weight| weight as f32).collect();
        let sums = self.shares.par_iter().map(|(tiles, labels)| {
            dispatch!(level, simd => kernel::total_loss(simd, tiles, labels, &weights, classes, targets))
        });
        let (mut loss, mut gradient) = (0.0, vec![0.0; weights.len()]);
        let each = (self.rows as f64).recip();
        for (part, slopes) in sums.collect::<Vec<_>>() {
            loss += part * each;
            gradient.iter_mut().zip(slopes).for_each(|(total, slope)| *total += slope * each);
        }
        (loss, gradient)
    }
}

fn shares(features: ArrayView2<f64>) -> Vec<ArrayView2<f64>> {
    let (rows, width) = features.dim();
    let size =
        rows.div_ceil(SHARES).max(MIN_SHARE_CELLS / width).max(8 * LANES).next_multiple_of(LANES);
    let part =
        |first: usize| features.slice_axis_move(Axis(0), (first..rows.min(first + size)).into());
    (0..rows).step_by(size).map(part).collect()
}

/// Each feature's `mean` and `shrink`. A constant feature shrinks to 0.
pub(super) fn centres(features: ArrayView2<f64>) -> Result<Vec<Column>, FitError> {
    // Offsets from the first row keep their digits, however far the feature is from 0.
    let origin = features.row(0).to_vec();
    let offsets = |part: &ArrayView2<f64>| {
        let (mut sums, mut reaches) = (vec![0.0; origin.len()], vec![0.0; origin.len()]);
        for row in part.as_standard_layout().rows() {
            let row = row.to_slice().expect("a standard layout is contiguous");
            for ((x, origin), (sum, reach)) in
                row.iter().zip(&origin).zip(sums.iter_mut().zip(&mut reaches))
            {
                let offset = x - origin;
                *sum += offset;
                *reach = if offset.abs() > *reach { offset.abs() } else { *reach };
            }
        }
        (sums, reaches)
    };
    let parts: Vec<_> = shares(features).par_iter().map(offsets).collect();
    let column = |column: usize| {
        let sum: f64 = parts.iter().map(|(sums, _)| sums[column]).sum();
        let reach = parts.iter().map(|(_, reaches)| reaches[column]).fold(0.0, f64::max);
        let mean = origin[column] + sum / features.nrows() as f64;
        let shrink = if reach.is_normal() { 0.5 / reach } else { 0.0 };
        let found = Column { mean, shrink, ..Column::default() };
        mean.is_finite().then_some(found).ok_or(FitError::NotFinite { column })
    };
    (0..origin.len()).map(column).collect()
}

/// The rows as tiles, padded with zeros, and each column's Σ d² and Σ |d|.
fn tile(
    rows: ArrayView2<f64>,
    columns: &[Column],
) -> Result<(Vec<Lanes>, Vec<[f64; 2]>), FitError> {
    let (width, mut tiles) = (columns.len(), Vec::new());
    let size = rows.nrows().div_ceil(LANES) * (width + 1);
    tiles.try_reserve_exact(size).map_err(|_| FitError::OutOfMemory)?;
    let (means, shrinks): (Vec<_>, Vec<_>) = columns.iter().map(|c| (c.mean, c.shrink)).unzip();
    let (mut squares, mut sizes) = (vec![0.0; width], vec![0.0; width]);
    let mut stored = vec![0.0; LANES * width];
    for group in rows.axis_chunks_iter(Axis(0), LANES) {
        let group = group.as_standard_layout();
        let group = group.as_slice().expect("a standard layout is contiguous");
        stored[group.len()..].fill(0.0);
        for (row, stored) in group.chunks_exact(width).zip(stored.chunks_exact_mut(width)) {
            let (means, shrinks) = (&means[..width], &shrinks[..width]);
            let (squares, sizes) = (&mut squares[..width], &mut sizes[..width]);
            for j in 0..width {
                let d = (row[j] - means[j]) * shrinks[j];
                stored[j] = d as f32;
                squares[j] += d * d;
                sizes[j] += d.abs();
            }
        }
        let lanes: [_; LANES] = std::array::from_fn(|lane| &stored[lane * width..][..width]);
        tiles.extend((0..width).map(|j| Lanes(std::array::from_fn(|lane| lanes[lane][j]))));
        tiles.push(Lanes([1.0; LANES]));
    }
    Ok((tiles, squares.into_iter().zip(sizes).map(Into::into).collect()))
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2, s};
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::{Loss, NoiseMatrix};

    /// The loss by its definition, in double precision.
    fn naive(design: &Array2<f64>, labels: &[usize], weights: &Array2<f64>, loss: Loss) -> f64 {
        let scores = design.dot(weights);
        let one = |(scores, &y): (ndarray::ArrayView1<f64>, &usize)| {
            let p: Array1<f64> = scores.exp() / scores.exp().sum();
            match loss {
                Loss::Plain { .. } => -p[y].ln(),
                Loss::Forward(h) => -p.dot(&h.entries().column(y)).ln(),
                Loss::Backward(h) => -h.inverse().unwrap().row(y).dot(&p.ln()),
            }
        };
        scores.rows().into_iter().zip(labels).map(one).sum::<f64>() / labels.len() as f64
    }

    #[test]
    fn the_kernel_matches_the_definition_at_every_level() {
        let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
        for (rows, width, classes) in [(15, 2, 2), (16, 1, 3), (17, 4, 6), (700, 3, 4), (65, 2, 11)]
        {
            let x = Array2::from_shape_simple_fn((rows, width), || rng.random_range(-5.0..9.0));
            let y: Vec<_> = (0..rows).map(|_| rng.random_range(0..classes)).collect();
            let weights =
                Array2::from_shape_simple_fn((width + 1, classes), || rng.random_range(-4.0..4.0));
            let design = Design::new(x.view(), &y).unwrap();
            let mut stored = Array2::ones((rows, width + 1));
            for (j, column) in design.columns[..width].iter().enumerate() {
                stored.slice_mut(s![.., j]).assign(&((&x.column(j) - column.mean) * column.shrink));
            }
            let h = NoiseMatrix::pair_flip(classes, 0.3).unwrap();
            for loss in [Loss::Plain { classes }, Loss::Forward(&h), Loss::Backward(&h)] {
                let nudged = |at, step: f64| {
                    let mut weights = weights.clone();
                    weights[at] += step;
                    naive(&stored, &y, &weights, loss)
                };
                let slope = |(at, _)| (nudged(at, 1e-5) - nudged(at, -1e-5)) / 2e-5;
                let slopes: Vec<_> = weights.indexed_iter().map(slope).collect();
                for level in [Level::baseline(), Level::new()] {
                    let (value, gradient) =
                        design.mean_loss(level, weights.view(), &Targets::new(loss).unwrap());
                    assert!((value - nudged((0, 0), 0.0)).abs() < 1e-5, "{loss:?}");
                    assert!(
                        gradient.iter().zip(&slopes).all(|(a, b)| (a - b).abs() < 1e-5),
                        "{loss:?}"
                    );
                }
            }
        }
    }
}

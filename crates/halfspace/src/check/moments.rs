//! The moments up to the fourth of u/‖u‖, in each strip of rows.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Col, Mat, MatMut, MatRef, Par};
use fearless_simd::{Level, dispatch};
use hardcase_core::{Control, Result};
use rayon::prelude::*;

use super::ensure;
use super::hull::eliminate;
use crate::exact::integers;
use crate::point_set::PointSet;

/// The most columns, and the most moments over all strips, which take 512 MiB.
pub(crate) const MAX_COLUMNS: usize = 64;
pub(crate) const MAX_MOMENTS: usize = 1 << 26;
/// The most that rounding may move a row in the new coordinates, as a share of ‖u‖.
/// A row that could move further is left out, which only lowers the bound.
pub(super) const ROUNDING: f64 = 1e-7;
/// The rows that are multiplied at once. At a power of two, columns would collide in the cache.
const BLOCK: usize = 120;

pub(crate) struct Strip {
    pub(crate) rows: usize,
    /// The least and the greatest s of its rows.
    pub(super) ends: [f64; 2],
    /// The sums of uᵢuⱼuₖuₗ, where u₀ = 1, each row times its count. The first is the total count.
    pub(crate) moments: Vec<f64>,
}

/// The index of the pair i ≤ j among those of 0 to d, in dictionary order.
fn pair(d: usize, i: usize, j: usize) -> usize {
    i * (2 * d + 1 - i) / 2 + j
}

/// Where each moment i ≤ j ≤ k ≤ l is kept: by j, then i, then the pair (k, l).
pub(crate) struct Layout {
    pub(super) d: usize,
    starts: Vec<usize>,
}

impl Layout {
    pub(crate) fn new(d: usize) -> Self {
        let mut starts = vec![0];
        for j in 0..=d {
            starts.push(starts[j] + (j + 1) * (pair(d, d, d) + 1 - pair(d, j, j)));
        }
        Self { d, starts }
    }

    pub(crate) fn moments(&self) -> usize {
        self.starts[self.d + 1]
    }

    /// Places that hold every moment of at most this `degree`.
    pub(super) fn up_to_degree(&self, degree: usize) -> Vec<Range<usize>> {
        let with_first_index_0 = |j| self.starts[j]..self.place([0, j, self.d, self.d]) + 1;
        match degree {
            0..=2 => vec![with_first_index_0(0)],
            3 => (0..=self.d).map(with_first_index_0).collect(),
            _ => std::iter::once(0..self.moments()).collect(),
        }
    }

    pub(super) fn place(&self, mut indices: [usize; 4]) -> usize {
        indices.sort_unstable();
        let ([i, j, k, l], d) = (indices, self.d);
        self.starts[j] + i * (pair(d, d, d) + 1 - pair(d, j, j)) + pair(d, k, l) - pair(d, j, j)
    }
}

/// The strips between the `edges` that have rows. `proceed` is asked after each block of rows.
pub(super) fn strips(
    set: &PointSet,
    axes: &[Vec<f64>],
    edges: &[f64],
    control: &Control,
    proceed: &(dyn Fn() -> Result<()> + Sync),
) -> Result<Vec<Strip>> {
    let d = set.columns();
    let is_axis = |axis: &Vec<f64>| axis.len() == d + 1 && axis.iter().all(|x| x.is_finite());
    ensure(axes.len() == d + 1 && axes.iter().all(is_axis), "its axes have another dimension")?;
    ensure((1..=MAX_COLUMNS).contains(&d), "strips take 1 to 64 columns")?;
    let layout = Layout::new(d);
    ensure((edges.len() + 1) * layout.moments() <= MAX_MOMENTS, "it has too many strips")?;
    // Otherwise some halfspaces would have no coordinates.
    let mut exact = Vec::from_iter(axes.iter().map(|axis| integers(axis.iter().copied())));
    ensure(eliminate(&mut exact).is_none(), "its axes are dependent")?;

    let axes = Mat::from_fn(d + 1, d + 1, |i, j| axes[j][i]);
    let reach = Col::from_fn(d + 1, |i| axes.row(i).norm_l1());
    let place =
        |rows: &[u32]| dispatch!(Level::new(), _ => Placed::new(set, rows, axes.as_ref(), &reach));
    let all = Vec::from_iter(0..set.rows() as u32);
    let strip_of = |rows: &[u32]| {
        let places = place(rows).s.into_iter();
        places.map(|s| s.map(|s| edges.partition_point(|&edge| edge < s) as u32))
    };
    let places: Vec<_> = all.par_chunks(BLOCK).flat_map_iter(strip_of).collect();
    let mut members = vec![Vec::new(); edges.len() + 1];
    for (row, strip) in places.into_iter().enumerate() {
        strip.into_iter().for_each(|strip| members[strip as usize].push(row as u32));
    }
    let sum = |rows: &Vec<u32>| {
        let ends = [f64::INFINITY, f64::NEG_INFINITY];
        let mut strip = Strip { rows: rows.len(), ends, moments: vec![0.0; layout.moments()] };
        let mut products = Mat::zeros(BLOCK, pair(d, d, d) + 1);
        for block in rows.chunks(BLOCK) {
            proceed()?;
            let block = place(block);
            dispatch!(Level::new(), _ => strip.add(&block, &layout, &mut products));
        }
        control.advance(rows.len() as f64 / set.rows() as f64);
        Ok(strip)
    };
    members.par_iter().with_max_len(1).filter(|rows| !rows.is_empty()).map(sum).collect()
}

/// A block of rows in the new coordinates.
struct Placed {
    /// `None` for a row that is left out.
    s: Vec<Option<f64>>,
    /// Each row's (1, u/‖u‖), or zeros.
    u: Mat<f64>,
    counts: Vec<f64>,
}

impl Placed {
    /// `reach` is the sum of the sizes in each row of `axes`.
    #[inline(always)]
    fn new(set: &PointSet, rows: &[u32], axes: MatRef<f64>, reach: &Col<f64>) -> Self {
        let d = set.columns();
        let mut z = Vec::with_capacity(rows.len() * (d + 1));
        for &row in rows {
            z.extend_from_slice(set.point(row as usize));
            z.push(1.0);
        }
        let mut u = Mat::zeros(rows.len(), d + 1);
        let points = MatRef::from_row_major_slice(&z, rows.len(), d + 1);
        matmul(&mut u, Accum::Replace, points, axes, 1.0, Par::Seq);
        let mut squares = vec![0.0; rows.len()];
        for j in 1..=d {
            squares.iter_mut().zip(u.col_as_slice(j)).for_each(|(square, x)| *square += x * x);
        }
        let (mut s, mut scales) = (vec![None; rows.len()], vec![0.0; rows.len()]);
        z.iter_mut().for_each(|z| *z = z.abs());
        let sizes = MatRef::from_row_major_slice(&z, rows.len(), d + 1) * reach;
        for at in 0..rows.len() {
            let size = sizes[at];
            let length = squares[at].sqrt();
            let is_precise = (d + 2) as f64 * f64::EPSILON * size <= ROUNDING * length;
            if is_precise && (1e-100..1e100).contains(&length) {
                scales[at] = set.sign(rows[at] as usize) / length;
                s[at] = Some(u[(at, 0)] * scales[at]);
            }
            u[(at, 0)] = f64::from(s[at].is_some());
        }
        for j in 1..=d {
            for (x, &scale) in u.col_as_slice_mut(j).iter_mut().zip(&scales) {
                *x = if scale != 0.0 { *x * scale } else { 0.0 };
            }
        }
        Self { s, u, counts: rows.iter().map(|&row| set.count(row as usize) as f64).collect() }
    }
}

impl Strip {
    #[inline(always)]
    fn add(&mut self, block: &Placed, layout: &Layout, products: &mut Mat<f64>) {
        let (Placed { s, u, counts }, d) = (block, layout.d);
        for &s in s.iter().flatten() {
            self.ends = [self.ends[0].min(s), self.ends[1].max(s)];
        }
        let multiply = |out: &mut [f64], a: &[f64], b: &[f64]| {
            out.iter_mut().zip(a.iter().zip(b)).for_each(|(out, (a, b))| *out = a * b);
        };
        for (k, l) in (0..=d).flat_map(|k| (k..=d).map(move |l| (k, l))) {
            multiply(
                products.col_as_slice_mut(pair(d, k, l)),
                u.col_as_slice(k),
                u.col_as_slice(l),
            );
        }
        let mut left = Mat::zeros(counts.len(), d + 1);
        for j in 0..=d {
            for i in 0..=j {
                multiply(left.col_as_slice_mut(i), products.col_as_slice(pair(d, i, j)), counts);
            }
            let right = products.get(..counts.len(), pair(d, j, j)..).transpose();
            let sums = &mut self.moments[layout.starts[j]..layout.starts[j + 1]];
            let sums = MatMut::from_column_major_slice_mut(sums, right.nrows(), j + 1);
            matmul(sums, Accum::Add, right, left.subcols(0, j + 1), 1.0, Par::Seq);
        }
    }
}

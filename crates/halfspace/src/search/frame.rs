//! The rows z = y·(x, 1) in coordinates that suit floating point: centred, whitened and of length 1.

use std::cmp::Ordering;

use faer::linalg::solvers::SolveLstsq;
use faer::{Col, ColRef, Mat};
use rayon::prelude::*;

use super::selection::Selection;
use crate::algebra::{as_rows, dot, map_to_sphere, normalise, spread};
use crate::forster;
use crate::halfspace::Halfspace;
use crate::point_set::PointSet;

/// The most that the Forster transform may stretch one direction. It would never stop on an
/// indicator that is mostly 0, and would bury the other columns of the rows that have a 1.
const MAX_STRETCH: f64 = 30.0;
/// The rows that are mapped at once.
const BLOCK: usize = 1024;

pub(super) struct Frame {
    /// The dimension of the span of the rows.
    pub(super) rank: usize,
    values: Vec<f64>,
    /// The row of the table that each one is.
    pub(super) origins: Vec<u32>,
    pub(super) counts: Vec<u64>,
    centre: Vec<f64>,
    /// Takes (x − centre, 1), and then any residues, to these coordinates.
    matrix: Mat<f64>,
}

impl Frame {
    /// These `rows` of the table, each with a count.
    ///
    /// It is for finding halfspaces, and drops any direction that only rounding errors span.
    pub(super) fn of(set: &PointSet, rows: Selection) -> Self {
        Self::new(set, rows, false)
    }

    /// The same, for cores. A column that is the sum of others but for rounding is exactly independent
    /// of them, and a core must hold in that direction too. So the residue of each such sum is kept.
    pub(super) fn with_residues(set: &PointSet, rows: Selection) -> Self {
        Self::new(set, rows, true)
    }

    fn new(set: &PointSet, rows: Selection, keeps_residues: bool) -> Self {
        let (origins, counts): (Vec<_>, Vec<_>) =
            rows.into_iter().filter(|&(_, count)| count > 0).unzip();
        let (rows, columns) = (origins.len(), set.columns());
        let point = |at: usize| set.point(origins[at] as usize);
        let median = |column: usize| {
            let mut values = Vec::from_iter(spread(rows, 255).map(|at| point(at)[column]));
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(0.0)
        };
        let centre = Vec::from_iter((0..columns).map(median));
        let write = |at: usize, sums: &Mat<f64>, out: &mut [f64]| {
            let sign = set.sign(origins[at] as usize);
            for (out, (x, centre)) in out.iter_mut().zip(point(at).iter().zip(&centre)) {
                *out = sign * (x - centre).clamp(-1e280, 1e280);
            }
            out[columns] = sign;
            for (out, sum) in out[columns + 1..].iter_mut().zip(sums.col_iter()) {
                *out = sign * residue(sum, point(at), &centre);
            }
        };
        let fit = |sums: &Mat<f64>| {
            let shape = (rows, columns + 1 + sums.ncols());
            forster::fit(shape, |at, out| write(at, sums, out), MAX_STRETCH, 128)
        };
        let mut sums = Mat::new();
        let (mut matrix, dropped) = fit(&sums);
        if keeps_residues && dropped.ncols() > 0 && matrix.ncols() < rows {
            let (wider, _) = fit(&dropped);
            if wider.ncols() > matrix.ncols() {
                (matrix, sums) = (wider, dropped);
            }
        }

        let (width, rank) = matrix.shape();
        let mut values = vec![0.0; rows * rank];
        values.par_chunks_mut(BLOCK * rank.max(1)).enumerate().for_each(|(block, out)| {
            let mut raw = vec![0.0; out.len() / rank * width];
            raw.chunks_mut(width)
                .enumerate()
                .for_each(|(at, raw)| write(block * BLOCK + at, &sums, raw));
            map_to_sphere(as_rows(&raw, width), matrix.as_ref(), out);
            out.iter_mut().filter(|x| !x.is_finite()).for_each(|x| *x = 0.0);
        });
        Self { rank, values, origins, counts, centre, matrix }
    }

    pub(super) fn rows(&self) -> usize {
        self.origins.len()
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.rank..][..self.rank]
    }

    /// w·z for every row.
    pub(super) fn margins(&self, w: &[f64]) -> Vec<f64> {
        self.values.chunks(self.rank).map(|row| dot(row, w)).collect()
    }

    /// The coefficients of (x, 1) that `w` stands for.
    pub(super) fn linear_form(&self, w: &[f64]) -> Vec<f64> {
        let columns = self.centre.len();
        let mut form = Vec::from_iter(
            (self.matrix.subrows(0, columns + 1) * ColRef::from_slice(w)).iter().copied(),
        );
        form[columns] -= dot(&form[..columns], &self.centre);
        form
    }

    /// `None` if a coefficient overflows.
    pub(super) fn halfspace(&self, w: &[f64]) -> Option<Halfspace> {
        let mut weights = self.linear_form(w);
        let offset = weights.pop()?;
        Halfspace::new(weights, offset).ok()
    }

    /// The unit vector that stands for `halfspace`, or a vector near it if the columns are dependent.
    pub(super) fn direction(&self, halfspace: &Halfspace) -> Vec<f64> {
        let offset = halfspace.offset() + dot(halfspace.weights(), &self.centre);
        let form = |at: usize| match at.cmp(&self.centre.len()) {
            Ordering::Less => halfspace.weights()[at],
            Ordering::Equal => offset,
            Ordering::Greater => 0.0,
        };
        // Columns may differ in scale by any factor, so each equation is scaled first.
        let sizes = Vec::from_iter(self.matrix.row_iter().map(|row| row.norm_max().max(1e-300)));
        let matrix = Mat::from_fn(sizes.len(), self.rank, |i, j| self.matrix[(i, j)] / sizes[i]);
        let solution =
            matrix.qr().solve_lstsq(Col::from_fn(sizes.len(), |at| form(at) / sizes[at]));
        let mut w = Vec::from_iter(solution.iter().map(|&x| if x.is_finite() { x } else { 0.0 }));
        normalise(&mut w);
        w
    }
}

/// `sum`·(x − centre, 1), to twice the usual precision, by Ogita, Rump and Oishi's Dot2.
fn residue(sum: ColRef<f64>, x: &[f64], centre: &[f64]) -> f64 {
    let terms = sum.iter().zip(x.iter().zip(centre)).flat_map(|(&a, (&x, &c))| [(a, x), (a, -c)]);
    let (mut total, mut lost) = (sum[x.len()], 0.0);
    for (a, b) in terms {
        let (product, before) = (a * b, total);
        total += product;
        let added = total - before;
        lost += a.mul_add(b, -product) + ((before - (total - added)) + (product - added));
    }
    if total.is_finite() { total + lost } else { 0.0 }
}

//! Greedy choice by a Cholesky factorisation that picks its pivots.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

/// Chooses among vectors, one at a time, the one that explains most of some targets.
///
/// For random variables the inner product is a covariance, and this chooses what to measure. For the
/// columns of a regression it is forward selection.
pub(super) struct Greedy<'a> {
    /// The inner products of the vectors with each other.
    pub(super) gram: MatRef<'a, f64>,
    /// Their inner products with the targets, one vector in each row.
    pub(super) targets: Mat<f64>,
    /// For each vector, the squared length below which what is left of it is rounding error.
    pub(super) negligible: Vec<f64>,
    /// How many of the first vectors are taken whatever they explain, unless they are negligible.
    pub(super) forced: usize,
    /// The most that are chosen after those.
    pub(super) most: usize,
    /// What is added to each squared length when they are ranked, to put short vectors last.
    pub(super) damping: f64,
    /// What a vector must explain more than.
    pub(super) least: f64,
}

impl Greedy<'_> {
    /// The indices in the order of their choice, and the lower Cholesky factor of their Gram matrix.
    pub(super) fn run(mut self) -> (Vec<usize>, Mat<f64>) {
        let len = self.gram.nrows();
        let steps = len.min(self.forced + self.most);
        let mut factor = Mat::<f64>::zeros(len, steps);
        let mut left = Vec::from_iter((0..len).map(|j| self.gram[(j, j)]));
        let mut chosen = Vec::new();
        for step in 0..steps {
            let pivot = if step < self.forced { Some(step) } else { self.best(&left) };
            let Some(pivot) = pivot else { break };
            if left[pivot] <= self.negligible[pivot] {
                continue;
            }
            let scale = left[pivot].sqrt().recip();
            let (earlier, later) = factor.as_mut().split_at_col_mut(chosen.len());
            let (earlier, mut column) = (earlier.as_ref(), later.col_mut(0));
            column.copy_from(self.gram.col(pivot));
            let overlaps = earlier.row(pivot).transpose().to_owned();
            matmul(column.as_mat_mut(), Accum::Add, earlier, overlaps.as_mat(), -1.0, Par::Seq);
            let column = factor.col_as_slice_mut(chosen.len());
            for (entry, left) in column.iter_mut().zip(&mut left) {
                *entry *= scale;
                *left -= *entry * *entry;
            }
            for target in 0..self.targets.ncols() {
                let products = self.targets.col_as_slice_mut(target);
                let explained = products[pivot] * scale;
                products.iter_mut().zip(&*column).for_each(|(sum, x)| *sum -= explained * x);
            }
            left[pivot] = 0.0;
            chosen.push(pivot);
        }
        let entry = |i: usize, j: usize| if j <= i { factor[(chosen[i], j)] } else { 0.0 };
        let lower = Mat::from_fn(chosen.len(), chosen.len(), entry);
        (chosen, lower)
    }

    fn best(&self, left: &[f64]) -> Option<usize> {
        let mut squares = vec![0.0; left.len()];
        for target in 0..self.targets.ncols() {
            let products = self.targets.col_as_slice(target);
            squares.iter_mut().zip(products).for_each(|(sum, x)| *sum += x * x);
        }
        let open = (0..left.len()).filter(|&j| left[j] > self.negligible[j]);
        let gains = open.map(|j| (j, squares[j] / (left[j] + self.damping)));
        let (best, gain) = gains.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (gain > self.least).then_some(best)
    }
}

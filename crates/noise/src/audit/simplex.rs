//! The total-variation distance from a distribution p to the convex hull of others, q₁ … qₙ.
//!
//! By duality it is the largest advantage of a test: max over f ∈ [0, 1]ᵐ of p·f − maxⱼ qⱼ·f. A
//! dense simplex method solves that program, whose dual variables are the nearest mixture. Outcomes
//! that p never takes have f = 0, so a sparse row makes a small program.
//!
//! `microlp`, which `condition.rs` uses, can solve it too, and the tests compare the two. We have our
//! own solver for speed. An audit solves hundreds of these small dense programs, and on a dense
//! matrix of 100 classes a vectorised tableau takes a ninth of the time of that sparse solver.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hardcase_core::argmax;
use ndarray::ArrayView2;

/// The least reduced cost for which a variable enters the basis. A smaller one is rounding error.
const LEAST_GAIN: f64 = 1e-12;
/// The least size of a pivot element. Dividing by a smaller one would amplify rounding errors.
const LEAST_PIVOT: f64 = 1e-9;
/// The constraints are loosened by distinct amounts of about this size, so that no vertex is
/// degenerate and the method cannot cycle.
const JITTER: f64 = 1e-10;

/// Two bounds, each computed afresh from its witness, so that no rounding in the solver can make
/// them wrong. They meet if it reached the optimum.
pub(super) struct Solution {
    /// The advantage of the test found.
    pub(super) lower: f64,
    /// The distance to `mixture`.
    pub(super) upper: f64,
    pub(super) mixture: Vec<f64>,
}

/// `target` is p, and row j of `others` is qⱼ, on the outcomes where p is positive.
pub(super) fn distance(level: Level, target: &[f64], others: ArrayView2<f64>) -> Solution {
    let mut tableau = Tableau::new(target, others);
    dispatch!(level, simd => maximise(simd, &mut tableau));
    let (test, mixture) = tableau.witnesses();

    let mean = |p: ndarray::ArrayView1<f64>| p.iter().zip(&test).map(|(p, f)| p * f).sum::<f64>();
    let lower = mean(target.into()) - others.rows().into_iter().map(mean).fold(0.0, f64::max);
    let mut uncovered = ndarray::Array1::from(target.to_vec());
    for (row, &weight) in others.rows().into_iter().zip(&mixture) {
        uncovered.scaled_add(-weight, &row);
    }
    let upper = uncovered.fold(0.0, |sum, mass| sum + mass.max(0.0));
    Solution { lower: lower.clamp(0.0, upper), upper, mixture }
}

#[derive(Clone, Copy)]
enum Variable {
    /// f at an outcome, or 1 − f if `flipped`. Either lies in [0, 1].
    Test { outcome: usize, flipped: bool },
    /// maxᵢ qᵢ·f − qⱼ·f, which is at least 0.
    Slack(usize),
}

/// Each row gives a basic variable, and the last the objective, as an affine function of the free
/// variables, which are at 0. The constant is in the last column.
struct Tableau {
    cells: Vec<f64>,
    basic: Vec<Variable>,
    free: Vec<Variable>,
}

impl Tableau {
    /// Starts from the test that accepts p's likeliest outcome, which is often close to the best.
    fn new(target: &[f64], others: ArrayView2<f64>) -> Self {
        let likeliest = argmax(target.iter().copied());
        let rival = argmax(others.column(likeliest).iter().copied());
        let mut cells = Vec::with_capacity(others.nrows() * (target.len() + 2));
        let rest = (0..others.nrows()).filter(|&j| j != rival);
        for j in rest.clone() {
            cells.extend(others.row(rival).iter().zip(others.row(j)).map(|(a, b)| a - b));
            cells.extend([1.0, JITTER * (1.0 + (j as f64 * std::f64::consts::E).fract())]);
        }
        cells.extend(target.iter().zip(others.row(rival)).map(|(p, q)| p - q));
        cells.extend([-1.0, 0.0]);
        let tests = (0..target.len()).map(|outcome| Variable::Test { outcome, flipped: false });
        let free = tests.chain([Variable::Slack(rival)]).collect();
        let mut tableau = Self { cells, basic: rest.map(Variable::Slack).collect(), free };
        tableau.flip(likeliest);
        tableau
    }

    fn width(&self) -> usize {
        self.free.len() + 1
    }

    /// Moves a free test variable to its other bound.
    fn flip(&mut self, column: usize) {
        let width = self.width();
        for row in self.cells.chunks_exact_mut(width) {
            row[width - 1] += row[column];
            row[column] = -row[column];
        }
        if let Variable::Test { flipped, .. } = &mut self.free[column] {
            *flipped ^= true;
        }
    }

    /// The row whose variable first meets a bound as `column` grows, and how soon.
    fn blocking_row(&self, column: usize) -> Option<(usize, f64)> {
        let rows = self.cells.chunks_exact(self.width()).zip(&self.basic).enumerate();
        let limits = rows.filter_map(|(at, (row, variable))| {
            let rate = row[column];
            let value = row[row.len() - 1];
            let room = match variable {
                _ if rate < -LEAST_PIVOT => value,
                Variable::Test { .. } if rate > LEAST_PIVOT => 1.0 - value,
                _ => return None,
            };
            // Among rows with no room left, the 10⁻¹⁵ makes the largest pivot element win.
            Some((at, (room.max(0.0) + 1e-15) / rate.abs()))
        });
        limits.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Exchanges the basic variable of `row` with the free one of `column`.
    #[inline(always)]
    fn pivot(&mut self, row: usize, column: usize) {
        let width = self.width();
        let rate = self.cells[row * width + column];
        let mut solved: Vec<_> =
            self.cells[row * width..][..width].iter().map(|x| -x / rate).collect();
        solved[column] = rate.recip();
        for cells in self.cells.chunks_exact_mut(width) {
            let factor = cells[column];
            if factor != 0.0 {
                cells.iter_mut().zip(&solved).for_each(|(cell, term)| *cell += factor * term);
                cells[column] = factor * solved[column];
            }
        }
        self.cells[row * width..][..width].copy_from_slice(&solved);
        std::mem::swap(&mut self.basic[row], &mut self.free[column]);
        if rate > 0.0 {
            self.flip(column);
        }
    }

    fn gains(&self) -> &[f64] {
        &self.cells[self.basic.len() * self.width()..][..self.free.len()]
    }

    /// The test f and the mixture, each forced to be feasible.
    fn witnesses(&self) -> (Vec<f64>, Vec<f64>) {
        let mut test = vec![0.0; self.free.len() - 1];
        let mut mixture = vec![0.0; self.basic.len() + 1];
        let values =
            self.cells.chunks_exact(self.width()).map(|row| row[row.len() - 1].clamp(0.0, 1.0));
        for (variable, value) in
            self.basic.iter().zip(values).chain(self.free.iter().zip(std::iter::repeat(0.0)))
        {
            if let &Variable::Test { outcome, flipped } = variable {
                test[outcome] = if flipped { 1.0 - value } else { value };
            }
        }
        for (variable, gain) in self.free.iter().zip(self.gains()) {
            if let &Variable::Slack(j) = variable {
                mixture[j] = if -gain > LEAST_GAIN { -gain } else { 0.0 };
            }
        }
        let total: f64 = mixture.iter().sum();
        mixture.iter_mut().for_each(|weight| *weight /= total);
        (test, mixture)
    }
}

#[simd]
fn maximise<S: Simd>(_: S, tableau: &mut Tableau) {
    for _ in 0..50 * (tableau.basic.len() + tableau.free.len()) {
        let column = argmax(tableau.gains().iter().copied());
        if tableau.gains()[column] <= LEAST_GAIN {
            return;
        }
        let bounded = matches!(tableau.free[column], Variable::Test { .. });
        match tableau.blocking_row(column) {
            Some((row, room)) if room < 1.0 || !bounded => tableau.pivot(row, column),
            _ if bounded => tableau.flip(column),
            _ => return,
        }
    }
}

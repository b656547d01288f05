//! How far each row of a noise matrix is from being a mixture of the others.

use fearless_simd::Level;
use hardcase_core::{Control, Result, argmax};
use ndarray::{Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;
use serde::Serialize;

use super::simplex;
use crate::NoiseMatrix;
use crate::algebra::to_faer;

/// A distance counts as exact if its upper and lower bounds are this close, in total variation.
pub(super) const EXACT: f64 = 1e-9;
/// The multiply-adds, as [`work`] counts them, that one matrix may take. It is a few seconds, and
/// enough for every row of 200 dense classes.
pub(super) const BUDGET: f64 = 4e9;

/// The total-variation distance from one row to the convex hull of the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HullDistance {
    /// The distance, to 10⁻⁹ if it is `exact`, and a lower bound on it if not.
    pub distance: f64,
    /// Whether a mixture and a dual witness confirm the distance from both sides.
    pub exact: bool,
    /// If `exact`, a nearest mixture as (class, weight), heaviest first. There may be others.
    pub mixture: Vec<(usize, f64)>,
}

impl NoiseMatrix {
    /// For each class r, min over mixtures a of ½‖h_r − Σⱼ aⱼhⱼ‖₁, on all threads.
    ///
    /// # Guarantee
    /// Every figure is computed from a witness, outside the solver. Up to 200 classes every row is
    /// solved. Beyond that, rows are solved in the order of their lower bounds for a few seconds'
    /// work, which covers all the rows of a sparse matrix.
    ///
    /// # Cost
    /// About m²k steps for a row with m positive entries.
    ///
    /// # Errors
    /// If it is cancelled.
    pub fn hull_distances(&self, control: &Control) -> Result<Vec<HullDistance>> {
        let h = self.entries();
        let classes = self.classes();
        let works: Vec<_> = h.rows().into_iter().map(work).collect();
        let all_affordable = works.iter().sum::<f64>() <= BUDGET;
        let bounds = if all_affordable { vec![0.0; classes] } else { self.hull_bounds() };

        let mut order: Vec<_> = (0..classes).collect();
        order.sort_by(|&a, &b| bounds[a].total_cmp(&bounds[b]));
        let mut chosen = vec![false; classes];
        let mut spent = 0.0;
        for row in order {
            chosen[row] = spent <= BUDGET;
            spent += works[row];
        }
        let solve = |row: usize| {
            control.check()?;
            let bound = HullDistance { distance: bounds[row], exact: false, mixture: Vec::new() };
            let found = if chosen[row] { solve(h, row, bounds[row]) } else { bound };
            control.advance(1.0 / classes as f64);
            Ok(found)
        };
        (0..classes).into_par_iter().with_max_len(1).map(solve).collect()
    }

    /// A lower bound on each row's distance. Any f with values in [0, 1] gives the bound h_r·f − maxⱼ hⱼ·f.
    /// Two are tried: the indicator of the labels that row r gives more often than any other row
    /// does, and column r of H⁻¹, rescaled.
    fn hull_bounds(&self) -> Vec<f64> {
        let h = self.entries();
        let classes = self.classes();
        let mut bounds = vec![0.0; classes];
        for column in h.columns() {
            let top = argmax(column);
            let runner_up =
                (0..classes).filter(|&j| j != top).map(|j| column[j]).fold(0.0, f64::max);
            bounds[top] += column[top] - runner_up;
        }
        let Some(inverse) = self.inverse() else { return bounds };
        let means = to_faer(h) * to_faer(inverse.view());
        for (r, (bound, test)) in bounds.iter_mut().zip(inverse.columns()).enumerate() {
            let range =
                test.fold(f64::MIN, |a, &b| a.max(b)) - test.fold(f64::MAX, |a, &b| a.min(b));
            let rival =
                (0..classes).filter(|&j| j != r).map(|j| means[(j, r)]).fold(f64::MIN, f64::max);
            *bound = bound.max((means[(r, r)] - rival) / range);
        }
        bounds
    }
}

/// The usual multiply-adds in the linear program of a row with m positive entries: m pivots on a
/// tableau of k × m.
pub(super) fn work(row: ArrayView1<f64>) -> f64 {
    (support(row).len() as f64).powi(2) * row.len() as f64
}

pub(super) fn support(row: ArrayView1<f64>) -> Vec<usize> {
    (0..row.len()).filter(|&label| row[label] > 0.0).collect()
}

/// The other rows that share a label with `labels`, and their entries there. A row that shares
/// none cannot bring a mixture closer. If no row shares one, any one is returned, as the program needs one.
pub(super) fn neighbours(
    h: ArrayView2<f64>,
    row: usize,
    labels: &[usize],
) -> (Vec<usize>, Array2<f64>) {
    let shares = |j: &usize| *j != row && labels.iter().any(|&label| h[[*j, label]] > 0.0);
    let mut rows: Vec<_> = (0..h.nrows()).filter(shares).collect();
    if rows.is_empty() {
        rows.push(usize::from(row == 0));
    }
    let entries =
        Array2::from_shape_fn((rows.len(), labels.len()), |(j, y)| h[[rows[j], labels[y]]]);
    (rows, entries)
}

fn solve(h: ArrayView2<f64>, row: usize, bound: f64) -> HullDistance {
    let labels = support(h.row(row));
    let target: Vec<_> = labels.iter().map(|&label| h[[row, label]]).collect();
    let (rows, others) = neighbours(h, row, &labels);
    let found = simplex::distance(Level::new(), &target, others.view());
    if found.upper - found.lower > EXACT {
        return HullDistance {
            distance: found.lower.max(bound),
            exact: false,
            mixture: Vec::new(),
        };
    }
    let mut mixture: Vec<_> =
        rows.into_iter().zip(found.mixture).filter(|&(_, weight)| weight > 0.0).collect();
    mixture.sort_by(|a, b| b.1.total_cmp(&a.1));
    // A distance this small is rounding error, and is reported as 0.
    let distance = if found.upper < 1e-14 { 0.0 } else { found.upper };
    HullDistance { distance, exact: true, mixture }
}

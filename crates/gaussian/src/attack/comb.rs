//! A learner that succeeds unless the noise is the hard one.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::Solve;
use faer::{Accum, Col, Mat, MatRef, Par, Scale, Side};
use hardcase_core::argmax;
use ndarray::{Array1, ArrayView2, Axis};
use rayon::prelude::*;

use super::Periodogram;
use crate::direction::{inner, unit};
use crate::{Family, IntervalRule};

/// Each label's rows are summed in this many parts, whatever the number of threads.
const PARTS: usize = 8;
const ROWS_PER_PRODUCT: usize = 512;
const REFINEMENTS: usize = 3;

/// Learns the true classifier from a sample, knowing δ, ξ and m but neither v nor the noise.
///
/// 1. The mixed class lies far out along v. Unless the noise hides that class, some label's second
///    moments therefore differ from the rest, and their top eigenvector is roughly v.
/// 2. From there it climbs the [`Periodogram`] to the comb's peak.
/// 3. Now each point's tooth can be read off, and regressing the teeth on x gives v to well within ξ.
///
/// Step 1 is the only one that reads labels, and the only one that the hard noise defeats. The learner
/// then finds no peak, and answers with the commonest label.
///
/// # Cost
/// O(nN² + kN³).
///
/// # Source
/// It is ours. It shows the gap that MLC §7 describes.
#[derive(Clone, Copy, Debug)]
pub struct CombLearner<'a> {
    family: &'a Family,
}

impl<'a> CombLearner<'a> {
    /// A learner for the combs of `family`.
    pub fn new(family: &'a Family) -> Self {
        Self { family }
    }

    /// The rule along the direction found, or else the best constant.
    ///
    /// # Panics
    /// If there is not one label per point, or a label is not a class.
    #[track_caller]
    pub fn fit(&self, points: ArrayView2<f64>, labels: &[usize]) -> IntervalRule {
        assert_eq!(points.nrows(), labels.len(), "one label per point");
        let _span = tracing::debug_span!("comb_learner", rows = labels.len()).entered();
        let mut rows_of = vec![Vec::new(); self.family.matrix().classes()];
        for (row, &label) in labels.iter().enumerate() {
            rows_of[label].push(row);
        }
        let commonest = argmax(rows_of.iter().map(Vec::len));
        self.find_rule(points, &rows_of)
            .unwrap_or_else(|| IntervalRule::constant(commonest, points.ncols()))
    }

    fn find_rule(&self, points: ArrayView2<f64>, rows_of: &[Vec<usize>]) -> Option<IntervalRule> {
        let grams: Vec<Mat<f64>> = rows_of.iter().map(|rows| gram(points, rows)).collect();
        let whole = grams.iter().cloned().reduce(|sum, gram| sum + gram)?;
        let contrast = |(gram, rows): (&Mat<f64>, &Vec<usize>)| {
            let share = rows.len() as f64 / points.nrows() as f64;
            let spread = Some((share * (1.0 - share)).sqrt()).filter(|&spread| spread > 0.0)?;
            top_eigenpair(Scale(spread.recip()) * (gram - Scale(share) * &whole))
        };
        let candidates: Vec<_> = grams.par_iter().zip(rows_of).filter_map(contrast).collect();
        let (_, rough) = candidates.get(argmax(candidates.iter().map(|(size, _)| size)))?;

        let mut direction = Periodogram::new(points).climb(self.family.bases().delta(), rough)?;
        for _ in 0..REFINEMENTS {
            direction = self.refine(points, whole.as_ref(), &direction)?;
        }
        IntervalRule::along(self.family, &direction).ok()
    }

    /// Least squares for jδ = v·x + s·1\[j is inner\]. The shift s is positive, which settles v's sign.
    fn refine(
        &self,
        points: ArrayView2<f64>,
        gram: MatRef<f64>,
        direction: &[f64],
    ) -> Option<Vec<f64>> {
        let dim = points.ncols();
        let combs = self.family.bases();
        let mut targets = Array1::zeros(dim);
        let mut inner_sum = Array1::zeros(dim);
        let mut inner_target = 0.0;
        let mut inner_count = 0.0;
        for x in points.rows() {
            let tooth = (inner(x, direction) / combs.delta()).round();
            targets.scaled_add(tooth * combs.delta(), &x);
            if tooth.abs() <= combs.m() as f64 {
                inner_sum += &x;
                inner_target += tooth * combs.delta();
                inner_count += 1.0;
            }
        }
        let normal = Mat::from_fn(dim + 1, dim + 1, |i, j| match (i < dim, j < dim) {
            (true, true) => gram[(i, j)],
            (false, false) => inner_count,
            _ => inner_sum[i.min(j)],
        });
        let right = Col::from_fn(dim + 1, |i| targets.get(i).copied().unwrap_or(inner_target));
        let solution = normal.llt(Side::Lower).ok()?.solve(right);
        unit(&(0..dim).map(|i| solution[i] * solution[dim].signum()).collect::<Vec<_>>()).ok()
    }
}

/// Σ xxᵀ over some rows.
fn gram(points: ArrayView2<f64>, rows: &[usize]) -> Mat<f64> {
    let dim = points.ncols();
    let part = |rows: &[usize]| {
        let mut sum = Mat::zeros(dim, dim);
        for rows in rows.chunks(ROWS_PER_PRODUCT) {
            let chosen = points.select(Axis(0), rows);
            let chosen = chosen.as_standard_layout();
            let x = MatRef::from_row_major_slice(
                chosen.as_slice().expect("row-major"),
                rows.len(),
                dim,
            );
            matmul(&mut sum, Accum::Add, x.transpose(), x, 1.0, Par::Seq);
        }
        sum
    };
    let parts: Vec<Mat<f64>> =
        rows.par_chunks(rows.len().div_ceil(PARTS).max(1)).map(part).collect();
    parts.into_iter().fold(Mat::zeros(dim, dim), |sum, part| sum + part)
}

/// The largest |eigenvalue| of a symmetric matrix, and its eigenvector.
fn top_eigenpair(matrix: Mat<f64>) -> Option<(f64, Vec<f64>)> {
    let eigen = matrix.self_adjoint_eigen(Side::Lower).ok()?;
    let values = eigen.S().column_vector();
    let top = argmax(values.iter().map(|value| value.abs()));
    Some((values[top].abs(), eigen.U().col(top).iter().copied().collect()))
}

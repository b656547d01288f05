//! A learner that succeeds unless the noise is the hard one.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, MatRef, Side};
use ndarray::{Array1, ArrayView2};

use super::Periodogram;
use super::second_moment::SecondMoments;
use crate::direction::{inner, unit};
use crate::{HiddenFamily, IntervalRule};

const REFINEMENTS: usize = 3;

/// Learns the true classifier from a sample, knowing δ, ξ and m but neither v nor the noise.
///
/// 1. The mixed class lies far out along v. Unless the noise hides that class, some label's second
///    moments therefore differ from the rest, and their top eigenvector is roughly v.
/// 2. From there it climbs the [`Periodogram`] to the comb's peak.
/// 3. Now each point's tooth can be read off, and regressing the teeth on x gives v to well within ξ.
///
/// Step 1 is the only one that reads labels, and the only one that the hard noise defeats. The learner
/// then finds no peak, and answers with the commonest label. So it does if the bases are not combs: those
/// are for [`SpectralLearner`](crate::SpectralLearner).
///
/// # Cost
/// O(nN² + kN³).
///
/// # Source
/// It is ours. It shows the gap that MLC §7 describes.
#[derive(Clone, Copy, Debug)]
pub struct CombLearner<'a> {
    family: &'a HiddenFamily,
}

impl<'a> CombLearner<'a> {
    /// A learner for the combs of `family`.
    pub fn new(family: &'a HiddenFamily) -> Self {
        Self { family }
    }

    /// The rule along the direction found, or else the best constant.
    ///
    /// # Panics
    /// If there is not one label per point, or a label is not a class.
    #[track_caller]
    pub fn fit(&self, points: ArrayView2<f64>, labels: &[usize]) -> IntervalRule {
        let _span = tracing::debug_span!("comb_learner", rows = labels.len()).entered();
        let moments = SecondMoments::new(points, labels, self.family.matrix().classes());
        self.find_rule(points, &moments)
            .unwrap_or_else(|| IntervalRule::constant(moments.commonest_label, points.ncols()))
    }

    fn find_rule(&self, points: ArrayView2<f64>, moments: &SecondMoments) -> Option<IntervalRule> {
        let delta = self.family.bases().combs()?.delta();
        let rough = moments.direction.as_ref()?;
        let mut direction = Periodogram::new(points).climb(delta, rough)?;
        for _ in 0..REFINEMENTS {
            direction = self.refine(points, moments.gram.as_ref(), &direction)?;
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
        let combs = self.family.bases().combs()?;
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

//! The penalised loss as the optimiser sees it, and the test of convergence.
//!
//! Measure each weight in units of score per standard deviation of its feature's bulk. Let g be
//! the gradient at w, and λⱼ the ridge on weight j. If the loss is convex, then for all v and μⱼ > 0
//!
//! f(w) − f(v) ≤ Σⱼ gⱼ²/2(λⱼ + μⱼ) + Σⱼ μⱼ(vⱼ − wⱼ)²/2.
//!
//! At μ = 0 this is the duality gap, which is infinite if a weight has no ridge, as the intercept
//! has none. So μⱼ is a small constant, and the fit goes on until the first sum is at most ε/2. Then
//! no model in the ellipsoid with semi-axes √(ε/μⱼ) around w has a loss that is lower by more than ε.

use fearless_simd::Level;
use hardcase_core::Control;
use ndarray::{Array1, ArrayView2};

use super::design::Design;
use super::kernel::Targets;
use super::lbfgs::{Objective, Probe};
use super::penalty::Penalty;

/// The bound ε on the loss, over the square of the tolerance. By default ε is then 10⁻³.
const GAP: f64 = 1e7;
/// The ridge μ for a feature's weight. By default the semi-axis is then 1,000, and a weight with no
/// other ridge needs a derivative under 10⁻⁶, about the least that single precision measures well.
const LEAST_RIDGE: f64 = 1e-9;
/// The ridge μ for an intercept. By default the semi-axis is then a score of 10, or a factor of 22,000
/// in the odds of the mean row.
const INTERCEPT_RIDGE: f64 = 1e-5;
/// A typical second derivative of a row's loss in a score, which is at most 1/4. It only steers the
/// optimiser.
const CURVATURE: f64 = 0.05;

/// A function of the weights, which are listed column by column.
pub(super) struct PenalisedLoss<'a> {
    pub(super) design: &'a Design<'a>,
    pub(super) penalty: &'a Penalty,
    pub(super) labels: &'a [usize],
    pub(super) targets: &'a Targets,
    pub(super) tolerance: f64,
    pub(super) control: &'a Control,
}

impl PenalisedLoss<'_> {
    /// A row for each column of the design, and a column for each class.
    fn by_column<'a>(&self, point: &'a Array1<f64>) -> ArrayView2<'a, f64> {
        let columns = self.design.columns.len();
        point
            .view()
            .into_shape_with_order((columns, point.len() / columns))
            .expect("it has that size")
    }
}

impl Objective for PenalisedLoss<'_> {
    fn evaluate(&self, point: &Array1<f64>) -> (f64, Array1<f64>) {
        let Self { design, penalty, labels, targets, control, .. } = *self;
        let weights = self.by_column(point);
        let (loss, mut gradient) =
            design.mean_loss(Level::new(), weights, labels, targets, control);
        let (cost, strength) = penalty.at(weights);
        let by_column = gradient.chunks_mut(weights.ncols()).zip(weights.rows());
        for ((slopes, weights), scale) in by_column.zip(&penalty.scales) {
            slopes.iter_mut().zip(weights).for_each(|(slope, w)| *slope += strength * scale * w);
        }
        (loss + cost, gradient.into())
    }

    fn inverse_curvatures(&self, point: &Array1<f64>) -> Array1<f64> {
        let Self { design, penalty, labels, control, .. } = *self;
        let weights = self.by_column(point);
        let mut of_outliers = vec![0.0; design.columns.len()];
        // An error here is a cancellation or a lack of memory, and the estimate can do without.
        if !design.outliers.rows.is_empty()
            && let Ok(scores) = design.scores(weights, &design.outliers.rows, control)
        {
            design.outliers.add_curvatures(&scores, labels, &mut of_outliers);
        }
        let mut inverses = Vec::with_capacity(point.len());
        for ((column, ridge), outlying) in
            design.columns.iter().zip(&penalty.scales).zip(of_outliers)
        {
            let rest = ridge + outlying / design.rows as f64;
            let inverse = if column.variance > 0.0 {
                (column.variance + rest / CURVATURE).recip()
            } else {
                0.0
            };
            inverses.extend(std::iter::repeat_n(inverse, weights.ncols()));
        }
        inverses.into()
    }

    fn steepness(&self, at: &Probe) -> f64 {
        let slopes = self.by_column(&at.gradient);
        let columns = self.design.columns.iter().zip(&self.penalty.scales).zip(slopes.rows());
        let mut steepest = 0.0_f64;
        for ((column, ridge), slopes) in columns.filter(|((column, _), _)| column.variance > 0.0) {
            let largest = slopes.fold(0.0, |most, g| if g * g < most { most } else { g * g });
            steepest = steepest.max(largest / (column.variance + ridge / CURVATURE));
        }
        let steepest = steepest.sqrt() / self.tolerance;
        // If neither the loss nor the penalty is convex, more passes would prove nothing.
        let is_provable = self.penalty.is_convex() || !matches!(self.targets, Targets::Forward(_));
        if is_provable { steepest.max(self.gap(at).sqrt()) } else { steepest }
    }

    fn gap(&self, at: &Probe) -> f64 {
        let (_, strength) = self.penalty.at(self.by_column(&at.point));
        let slopes = self.by_column(&at.gradient);
        let columns = self.design.columns.iter().zip(&self.penalty.scales).enumerate();
        let mut sum = 0.0;
        for (j, (column, scale)) in columns.filter(|(_, (column, _))| column.variance > 0.0) {
            let mu = if j + 1 < slopes.nrows() { LEAST_RIDGE } else { INTERCEPT_RIDGE };
            sum += slopes.row(j).dot(&slopes.row(j)) / (strength * scale + mu * column.variance);
        }
        sum / (GAP * self.tolerance * self.tolerance)
    }
}

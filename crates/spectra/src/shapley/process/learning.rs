//! Fits a prior to answers, by raising their marginal likelihood.
//!
//! Each parameter scales a part D of the covariance K. With α = K⁻¹y, the answers show αᵀDα of that
//! part, and the prior expects tr(K⁻¹D). MacKay's update multiplies the parameter by their ratio.

use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Col, Mat};
use hardcase_core::{Control, Result};

use super::prior::{Part, Points, Prior, factorised, weighted_products};
use crate::shapley::waves::{HARMONICS, WAVES, Waves};

/// The last steps, in which the waves turn to follow the values. Before that, the values are too rough.
const TURNING_STEPS: usize = 3;
/// The logarithm of a relevance has a normal prior of variance 4. This is twice its precision, which is
/// what it is worth in observed terms. A fifth or three times as much did about as well.
const PULL: f64 = 0.5;
/// The share of its own step that each relevance takes, since all the inputs of a term move at once.
const DAMPING: f64 = 0.7;
/// The range of the mean degree. Above it, the quadrature along the diagonal would lose accuracy.
const DEGREES: [f64; 2] = [0.1, 16.0];

/// What the answers show of a part of the covariance, and what the prior expects.
#[derive(Clone, Copy, Default)]
struct Evidence([f64; 2]);

impl Evidence {
    /// The logarithm of MacKay's factor, kept within ±2.
    fn step(self) -> f64 {
        let [shown, expected] = self.0.map(|amount| amount.max(1e-12));
        (shown / expected).ln().clamp(-2.0, 2.0)
    }

    fn total<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let add = |Self([a, b]), Self([c, d]): &Self| Self([a + c, b + d]);
        parts.into_iter().fold(Self::default(), add)
    }
}

impl Prior {
    /// This prior after that many steps towards the one under which `answers` are likeliest.
    pub(super) fn fitted(
        mut self,
        points: &Points,
        answers: &[f64],
        steps: usize,
        control: &Control,
    ) -> Result<Self> {
        if answers.iter().all(|&answer| answer == 0.0) {
            return Ok(self);
        }
        let answers = Col::from_fn(answers.len(), |j| answers[j]);
        for left in (1..=steps).rev() {
            control.check()?;
            let turns = self.part == Part::Odd && (2..=TURNING_STEPS + 1).contains(&left);
            self.step(points, &answers, turns)?;
        }
        Ok(self)
    }

    fn step(&mut self, points: &Points, answers: &Col<f64>, turns: bool) -> Result<()> {
        let (x, theta) = (&points.x, self.theta());
        let [own, other] = self.products(points);
        let (features, variances) = (self.features(points), self.variances());
        let factor = factorised(&own + weighted_products(&features, &variances))?;
        let (inverse, weights) = (factor.inverse(), factor.solve(answers));
        // The overall scale is profiled out: it is that at which the answers are likeliest.
        let alpha = &weights * (x.nrows() as f64 / (answers.transpose() * &weights)).sqrt();

        let (sums, solved) = (features.transpose() * &alpha, &inverse * &features);
        let of_features = Vec::from_iter(variances.iter().enumerate().map(|(at, variance)| {
            let expected = features.col(at).transpose() * solved.col(at);
            Evidence([variance * sums[at].powi(2), variance * expected])
        }));
        let expected = (0..x.nrows()).map(|j| inverse.col(j).transpose() * own.col(j)).sum();
        let of_product = Evidence([alpha.transpose() * (&own * &alpha), expected]);
        // The terms that hold input i make up θᵢ/(1 − θᵢ²)·(xᵢ·x′ᵢ·other − θᵢ·own).
        let scaled = Mat::from_fn(x.nrows(), x.ncols(), |j, i| alpha[j] * x[(j, i)]);
        let both = Mat::from_fn(x.nrows(), x.nrows(), |j, k| inverse[(j, k)] * other[(j, k)]);
        let (shown, expected) = (&other * &scaled, both * x);
        let of_inputs = Vec::from_iter(theta.iter().enumerate().map(|(i, theta)| {
            let forms =
                [scaled.col(i).transpose() * shown.col(i), x.col(i).transpose() * expected.col(i)];
            Evidence(
                [0, 1]
                    .map(|side| theta / (1.0 + theta) * (forms[side] - theta * of_product.0[side])),
            )
        }));

        if turns {
            let values = self.covariance_with_values(points).transpose() * &weights;
            self.waves = Waves::along(&Vec::from_iter(values.iter().copied()));
        }
        let (of_waves, of_terms) = of_features.split_at(WAVES);
        let (of_lowest, of_turns) = of_terms.split_at(of_terms.len().min(x.ncols()));
        self.turning *= Evidence::total(of_turns).step().exp();
        let slope = Col::from_fn(HARMONICS, |k| (k + 1) as f64 * variances[k] * sums[k]);
        self.profile = std::array::from_fn(|k| slope[k] / slope.norm_l2().max(f64::MIN_POSITIVE));
        for (variance, evidence) in self.wave_variances.iter_mut().zip(of_waves) {
            *variance *= evidence.step().exp();
        }
        self.lowest *= Evidence::total(of_lowest).step().exp();
        self.move_product(of_product, &of_inputs, of_lowest);
        Ok(())
    }

    fn move_product(&mut self, whole: Evidence, of_inputs: &[Evidence], of_lowest: &[Evidence]) {
        let size = |prior: &Self| prior.theta().iter().map(|theta| 1.0 + theta).product::<f64>();
        let logs = Vec::from_iter(self.relevance.iter().map(|share| share.ln()));
        let centre = logs.iter().sum::<f64>() / logs.len() as f64;
        for (i, share) in self.relevance.iter_mut().enumerate() {
            let linear = of_lowest.get(i).filter(|_| self.part == Part::Odd);
            let evidence = Evidence::total(linear.into_iter().chain([&of_inputs[i]]));
            let terms = evidence.0[1].max(0.0);
            let step = (terms * evidence.step() - PULL * (logs[i] - centre)) / (terms + PULL);
            *share *= (DAMPING * step).exp();
        }
        let total: f64 = self.relevance.iter().sum();
        self.relevance.iter_mut().for_each(|share| *share /= total);

        // Counting each term once for each of its inputs favours the high degrees. If the answers show
        // more by that count than by the plain one, the degree rises, and the factor makes room for it.
        let (degree, before) = (self.degree, size(self));
        let rise = (1.5 * (Evidence::total(of_inputs).step() - whole.step())).clamp(-0.5, 0.5);
        self.degree = (degree * rise.exp()).clamp(DEGREES[0], DEGREES[1]);
        self.product *= whole.step().exp() * (before / size(self)).sqrt() * degree / self.degree;
    }
}

//! Logistic regression of whether a label is wrong on its row's evidence.
//!
//! The weights have a normal prior about the ranking that came before the review, so a few answers
//! leave that ranking as it was. Which rows were drawn depends on the evidence alone, so needs no correction.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat};

use crate::inference::conclusion::Evidence;

/// The mean and the precision of the prior on the weight of each of the [`Inputs`]. The precisions are tuned.
const PRIOR: [[f64; 2]; 6] =
    [[0.0, 0.1], [1.0, 4.0], [0.0, 4.0], [0.0, 4.0], [0.0, 0.25], [0.0, 0.25]];
/// The precision of the prior on each label's own intercept. Tuned.
const LABEL_PRIOR: f64 = 2.0;
/// With r answers of the rarer kind, every prior but the constant's is 1 + (this/(r + 1))² times as
/// precise. The rule of thumb for logistic regression asks for ten such answers for a weight.
const ENOUGH_ANSWERS: f64 = 10.0;
/// The most steps of Newton's method. About ten are usually taken.
const STEPS: usize = 30;
/// The largest log-odds that count. Beyond it, scores differ by their floor and their rounding.
const CERTAIN: f32 = 12.0;

/// A constant, the log-odds of the ranking, those of the two probabilities, and the probabilities.
#[derive(Clone, Copy)]
pub(super) struct Inputs {
    numbers: [f32; PRIOR.len()],
    label: u16,
}

impl Inputs {
    pub(super) fn of(evidence: Evidence) -> Self {
        let Evidence { label, posterior, surprise, .. } = evidence;
        let odds = |p: f32| p / (1.0 - p);
        let [a, b, c] = [evidence.odds() as f32, odds(posterior), odds(surprise)]
            .map(|odds| libm::logf(odds).clamp(-CERTAIN, CERTAIN));
        Self { numbers: [1.0, a, b, c, posterior, surprise], label }
    }
}

pub(super) struct Calibration {
    weights: [f64; PRIOR.len()],
    by_label: Vec<f64>,
    /// The precision of the prior on each weight, and on each label's intercept.
    precisions: ([f64; PRIOR.len()], f64),
}

impl Calibration {
    /// Each of the `examples` is a row with the probability that its label is wrong.
    pub(super) fn fit(examples: &[(Inputs, f64)], classes: usize) -> Self {
        let wrong: f64 = examples.iter().map(|example| example.1).sum();
        let rarer = wrong.min(examples.len() as f64 - wrong);
        let caution = 1.0 + (ENOUGH_ANSWERS / (rarer + 1.0)).powi(2);
        let precisions = std::array::from_fn(|j| PRIOR[j][1] * if j == 0 { 1.0 } else { caution });
        let mut this = Self {
            weights: PRIOR.map(|[mean, _]| mean),
            by_label: vec![0.0; classes],
            precisions: (precisions, LABEL_PRIOR * caution),
        };
        for _ in 0..STEPS {
            let step = this.newton_step(examples);
            // Halving until the likelihood rises keeps a step from far away from overshooting.
            let (start, before) = (this.weights, this.log_posterior(examples));
            for length in (0..20).map(|halvings| 0.5_f64.powi(halvings)) {
                this.weights = std::array::from_fn(|j| start[j] + length * step[j]);
                if this.log_posterior(examples) >= before {
                    break;
                }
            }
            this.step_by_label(examples);
            if this.log_posterior(examples) - before < 1e-3 {
                break;
            }
        }
        this
    }

    fn newton_step(&self, examples: &[(Inputs, f64)]) -> Col<f64> {
        let (size, precisions) = (PRIOR.len(), self.precisions.0);
        let mut slopes = Col::from_fn(size, |j| precisions[j] * (PRIOR[j][0] - self.weights[j]));
        let mut curvatures = Mat::from_fn(size, size, |i, j| f64::from(i == j) * precisions[j]);
        for (inputs, wrong) in examples {
            let (p, x) = (self.probability(inputs), inputs.numbers.map(f64::from));
            for i in 0..size {
                slopes[i] += (wrong - p) * x[i];
                (0..size).for_each(|j| curvatures[(i, j)] += p * (1.0 - p) * x[i] * x[j]);
            }
        }
        curvatures.partial_piv_lu().solve(slopes)
    }

    /// A step in each label's intercept. A curvature of 1/4 a row is the most, so it cannot overshoot.
    fn step_by_label(&mut self, examples: &[(Inputs, f64)]) {
        let mut sums = Vec::from_iter(
            self.by_label.iter().map(|b| [-self.precisions.1 * b, self.precisions.1]),
        );
        for (inputs, wrong) in examples {
            let [slope, curvature] = &mut sums[usize::from(inputs.label)];
            *slope += wrong - self.probability(inputs);
            *curvature += 0.25;
        }
        self.by_label
            .iter_mut()
            .zip(sums)
            .for_each(|(b, [slope, curvature])| *b += slope / curvature);
    }

    fn log_posterior(&self, examples: &[(Inputs, f64)]) -> f64 {
        let fit = |(inputs, wrong): &(Inputs, f64)| {
            let odds = self.odds(inputs);
            wrong * libm::log(odds) - libm::log1p(odds)
        };
        let weights = (0..PRIOR.len())
            .map(|j| self.precisions.0[j] * (self.weights[j] - PRIOR[j][0]).powi(2));
        let intercepts = self.by_label.iter().map(|b| self.precisions.1 * b * b);
        examples.iter().map(fit).sum::<f64>() - weights.chain(intercepts).sum::<f64>() / 2.0
    }

    pub(super) fn odds(&self, inputs: &Inputs) -> f64 {
        let terms = self.weights.iter().zip(inputs.numbers).map(|(w, x)| w * f64::from(x));
        libm::exp(terms.sum::<f64>() + self.by_label[usize::from(inputs.label)])
    }

    pub(super) fn probability(&self, inputs: &Inputs) -> f64 {
        1.0 - (1.0 + self.odds(inputs)).recip()
    }
}

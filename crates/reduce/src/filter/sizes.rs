//! The sizes and thresholds of Algorithm 1, and the preconditions of Theorem 3.1.

use hardcase_query::cube::{Marginal, PointBatch};
use hardcase_query::{Cost, Error, Promise, Result, Risk, bounds};
use libm::{exp2, log, sqrt};
use serde::Serialize;

use crate::{check_alpha, check_noise_rate};

/// What each of the algorithm's own steps may add to the probability of failure.
const STEP_RISK: f64 = 0.01;

/// The free choices in Algorithm 1.
///
/// [`RefuteByFiltering::new`](super::RefuteByFiltering::new) derives them from Theorem 3.1. The two
/// constructors here give far smaller ones that work in practice with empirical risk minimisation,
/// and carry no guarantee.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Calibration {
    /// α: noise is a coin whose bias lies in [α, 1 − α].
    pub alpha: f64,
    /// The error that the learner should reach on structure.
    pub structure_error: f64,
    /// Line 4: the labels that estimate p.
    pub bias_labels: usize,
    /// Line 4: an estimate of p this close to 0 or 1 is structure.
    pub least_bias: f64,
    /// Line 12: the size T of the test set.
    pub test_points: usize,
    /// Line 17: a test error above this is noise.
    pub cut: f64,
}

impl Calibration {
    /// Tells fair coins from labels on which the learner errs at the rate `structure_error`, which
    /// is cη for a learner with factor c. With ρ = 1 − 2cη it takes T = (3.3/ρ)² and cuts halfway.
    ///
    /// # Errors
    /// Unless `structure_error` is at least 0 and below 1/2.
    pub fn against_fair_coins(structure_error: f64) -> Result<Self> {
        if !(0.0..0.5).contains(&structure_error) {
            let range = "at least 0 and below 1/2";
            return Err(Error::out_of_range("cη", range, structure_error));
        }
        let test_points = (3.3 / (1.0 - 2.0 * structure_error)).powi(2).ceil() as usize;
        let cut = (structure_error + 0.5) / 2.0;
        Ok(Self { alpha: 0.5, structure_error, bias_labels: 0, least_bias: 0.0, test_points, cut })
    }

    /// Tells coins of any bias in [α, 1 − α] from noiseless labels: T = 20/α, and the cut is α/2.
    ///
    /// # Errors
    /// Unless α is in (0, 1/2].
    pub fn noiseless(alpha: f64) -> Result<Self> {
        let calibration = Self {
            alpha,
            structure_error: 0.0,
            bias_labels: (40.0 / alpha).ceil() as usize,
            least_bias: alpha / 2.0,
            test_points: (20.0 / alpha).ceil() as usize,
            cut: alpha / 2.0,
        };
        calibration.check()?;
        Ok(calibration)
    }

    /// Training examples to match, for empirical risk minimisation over a class of size |C|:
    /// 4·ln(10|C|)/α without noise, and ((√(2 ln|C|) + 1.3)/ρ)² with it.
    pub fn training_examples(&self, ln_class_size: f64) -> usize {
        let examples = if self.structure_error == 0.0 {
            4.0 * (log(10.0) + ln_class_size) / self.alpha
        } else {
            ((sqrt(2.0 * ln_class_size) + 1.3) / (1.0 - 2.0 * self.structure_error)).powi(2)
        };
        examples.ceil() as usize
    }

    /// The theorem's: α = cη + 4ε, C₁ = ln(200)/2 and C₃ = ln(100)/2.
    pub(super) fn of_theorem(promise: Promise, eta: f64) -> Result<Self> {
        let c = promise.c();
        let epsilon = promise.epsilon().get();
        let delta = promise.delta().get();
        if delta > 0.1 {
            return Err(Error::precondition(format!(
                "Theorem 3.1 needs a learner with δ ≤ 0.1, and this one promises δ = {delta}"
            )));
        }
        check_noise_rate(eta)?;
        let alpha = c * eta + 4.0 * epsilon;
        if alpha >= 0.5 {
            let most_eta = (0.5 - 4.0 * epsilon) / c;
            let most_epsilon = (0.5 - c * eta) / 4.0;
            let remedy = match (most_eta > 0.0, most_epsilon > 0.0) {
                (true, true) => format!("η < {most_eta:.4}, or ε < {most_epsilon:.4}"),
                (true, false) => format!("η < {most_eta:.4}"),
                (false, true) => format!("ε < {most_epsilon:.4}"),
                (false, false) => format!("ε < 0.125 and η < (1/2 − 4ε)/{c}"),
            };
            return Err(Error::precondition(format!(
                "Theorem 3.1 needs cη + 4ε < 1/2, and c = {c}, η = {eta}, ε = {epsilon} give \
                 {alpha:.4}: take {remedy}"
            )));
        }
        let risk = Risk::new(STEP_RISK)?;
        Ok(Self {
            alpha,
            structure_error: c * eta + 2.0 * epsilon,
            bias_labels: bounds::hoeffding_samples(promise.epsilon(), risk),
            least_bias: 2.0 * epsilon,
            test_points: bounds::hoeffding_samples_one_sided(promise.epsilon(), risk),
            cut: c * eta + 3.0 * epsilon,
        })
    }

    fn check(&self) -> Result<()> {
        check_alpha(self.alpha)?;
        let refuse = |name, range, value| Err(Error::out_of_range(name, range, value));
        if !(0.0..self.alpha).contains(&self.cut) {
            refuse("the cut", "at least 0 and below α", self.cut)
        } else if self.test_points == 0 {
            refuse("the number of test points", "at least 1", 0.0)
        } else {
            Ok(())
        }
    }
}

/// How the refuter's input is shared out. In order, it holds the labels that estimate p, the coins
/// for f, the coins for the filter, the coins for queries, and the examples to filter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub(super) calibration: Calibration,
    pub(super) learner: Cost,
    /// N, enough for m + T survivors at any bias in [α, 1 − α].
    pub(super) raw: usize,
}

impl Layout {
    pub(super) fn new(calibration: Calibration, learner: Cost) -> Result<Self> {
        calibration.check()?;
        let survivors = learner.examples.saturating_add(calibration.test_points);
        let rate = calibration.alpha * (1.0 - calibration.alpha);
        let raw = bounds::trials_for_successes(survivors, rate, Risk::new(STEP_RISK)?);
        let layout = Self { calibration, learner, raw };
        // The table of f numbers its points with 32 bits.
        if layout.total() > u32::MAX as usize {
            return Err(Error::limit(format!(
                "a learner that takes {} examples and {} queries would need a sample of over 2³² \
                 examples in Algorithm 1: raise ε, or use calibrated sizes",
                learner.examples, learner.queries
            )));
        }
        Ok(layout)
    }

    /// The examples that the filter must keep: the learner's m, and T to test on.
    pub(super) fn survivors(&self) -> usize {
        self.learner.examples + self.calibration.test_points
    }

    /// Where the coins for f, the coins for the filter, the coins for queries and the examples start.
    pub(super) fn starts(&self) -> [usize; 4] {
        let first = self.calibration.bias_labels;
        let raw = self.raw;
        [first, first + raw, first + 2 * raw, first + 2 * raw + self.learner.queries]
    }

    pub(super) fn total(&self) -> usize {
        let reserved = self.calibration.bias_labels.saturating_add(self.learner.queries);
        self.raw.saturating_mul(3).saturating_add(reserved)
    }

    /// Checks that the marginal is spread out enough for line 15 and, given the learner's promise,
    /// for Claim 3.3.
    pub(super) fn check_domain<P: PointBatch>(
        &self,
        marginal: &impl Marginal<P>,
        promise: Option<Promise>,
    ) -> Result<()> {
        let dim = marginal.dim();
        let norm = marginal.collision_probability();
        let Some(fault) = self.domain_fault(dim * P::BITS, norm, promise) else { return Ok(()) };
        let enough =
            |&bits: &usize| self.domain_fault(bits, exp2(-(bits as f64)), promise).is_none();
        let least = (1..1024).find(enough).unwrap_or(1024).div_ceil(P::BITS);
        Err(Error::precondition(format!(
            "the domain is too small for Algorithm 1: with {dim} variables and ‖D‖₂² = {norm:.2e}, \
             {fault}. At these sizes a uniform marginal needs at least {least} variables, and any \
             other needs more, and must state its `collision_probability`"
        )))
    }

    /// What is wrong with a marginal that has ‖D‖₂² = `norm` on points of this many bits.
    fn domain_fault(&self, bits: usize, norm: f64, promise: Option<Promise>) -> Option<String> {
        let [m, q, t] = [self.learner.examples, self.learner.queries, self.calibration.test_points]
            .map(|count| count as f64);
        // Cauchy–Schwarz on D minus the uniform distribution bounds the mass of any q points.
        let uniform = exp2(-(bits as f64));
        let queried = q * uniform + sqrt(q * (norm - uniform).max(0.0));
        // A collision ends in `structure`, so it harms only the noise case, where D = Dₓ.
        let collisions = t * (m + t / 2.0) * norm + t * queried;
        if collisions > STEP_RISK {
            return Some(format!(
                "up to {collisions:.3} test points are expected to have been seen before, where \
                 line 15 allows {STEP_RISK}"
            ));
        }
        // Line 4 lets through any p in [ε, 1 − ε], and the error may move by ε/c.
        let (c, epsilon) = promise.map(|promise| (promise.c(), promise.epsilon().get()))?;
        let most = 2.0 * (epsilon * epsilon * (1.0 - epsilon) / c).powi(2) / -log(STEP_RISK);
        (norm > most).then(|| format!("Claim 3.3 needs ‖D‖₂² ≤ {most:.2e}"))
    }
}

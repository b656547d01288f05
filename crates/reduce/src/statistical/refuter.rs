//! Proposition 4.3: an MQ-SQ testable learner refutes with ordinary statistical queries.

use hardcase_query::cube::Seed;
use hardcase_query::statistical::{Distribution, MqSqLearner, MqSqMeter, Sq};
use hardcase_query::{Error, Outcome, Promise, Result, Risk, SqOracle, Tolerance, Verdict};

use super::{SimulatedMqSq, SqRefuter};
use crate::{check_alpha, check_noise_rate, concentration_radius};

/// What all simulated answers together may add to the learner's probability of failure.
const SIMULATION_RISK: f64 = 0.01;

/// An SQ refuter made from an MQ-SQ testable learner, which runs against [`SimulatedMqSq`].
///
/// # Guarantee
/// With probability 0.99 − δ each: `Structure` if some concept has error at most η, and `Noise` if
/// the labels are coins of any bias in [α, 1 − α].
///
/// # Cost
/// At most q + 2 queries, of tolerance τ′ = τ/4.
///
/// # Source
/// TLQ Proposition 4.3.
///
/// # Differences
/// - It first answers `Structure` if min(p̂, 1 − p̂) < α − τ′. The paper's proof takes the labels to
///   be balanced in both cases, and its rule calls a nearly constant concept noise.
/// - One query measures the hypothesis's error, where the paper adds up three.
#[derive(Clone, Debug)]
pub struct RefuteBySimulating<L> {
    learner: L,
    dim: usize,
    alpha: f64,
    most_concentrated: f64,
}

impl<L: MqSqLearner> RefuteBySimulating<L> {
    /// The (`alpha`, `eta`)-refuter. The learner must be complete on `marginal`, of which only the
    /// dimension and the 2-norm are read.
    ///
    /// # Errors
    /// Unless α > cη + ε + (c + 5.5)τ and ‖D‖₂ is small enough. The message says what would do.
    pub fn new(learner: L, marginal: &Distribution, alpha: f64, eta: f64) -> Result<Self> {
        let dim = marginal.dim();
        let promise = learner.promise();
        let tau = learner.tolerance();
        let most_concentrated =
            check_conditions(promise, tau, learner.queries(dim), marginal, alpha, eta)?;
        Ok(Self { learner, dim, alpha, most_concentrated })
    }
}

/// Checks conditions 1 and 2 of the proposition, and returns the bound on ‖D*‖₂² of condition 3.
pub(super) fn check_conditions(
    promise: Promise,
    tau: Tolerance,
    queries: usize,
    marginal: &Distribution,
    alpha: f64,
    eta: f64,
) -> Result<f64> {
    check_alpha(alpha)?;
    check_noise_rate(eta)?;
    let c = promise.c();
    let tau = tau.get();
    let delta = promise.delta().get();
    if delta + SIMULATION_RISK > 1.0 / 3.0 {
        return Err(Error::precondition(format!(
            "Proposition 4.3 needs a learner with δ ≤ 0.32, and this one promises δ = {delta}"
        )));
    }
    let least = promise.allowed_error(eta) + (c + 5.5) * tau;
    if alpha <= least {
        return Err(Error::precondition(format!(
            "Proposition 4.3 needs α > cη + ε + (c + 5.5)τ, which is {least:.4} here, and α is \
             {alpha}: raise α towards 1/2, or lower η, ε and τ by {:.4} in that sum",
            least - alpha
        )));
    }
    // Estimation takes τ/2 of an answer's tolerance. A pair query's radius must fit in the rest.
    let risk = Risk::new(SIMULATION_RISK)?.split(queries.saturating_add(4));
    let most_concentrated = (tau / 4.0 / concentration_radius(1.0, risk)).powi(2);
    let p = alpha - tau / 2.0;
    let norm = marginal.collision_probability();
    let most = most_concentrated * (p - p * p).powi(2);
    if norm > most {
        return Err(Error::precondition(format!(
            "the domain is too small for Proposition 4.3: it needs ‖D‖₂² ≤ {most:.2e}, not \
             {norm:.2e}. At these sizes a uniform marginal needs at least {} variables",
            -most.log2().floor()
        )));
    }
    Ok(most_concentrated)
}

impl<L: MqSqLearner> SqRefuter for RefuteBySimulating<L> {
    fn alpha(&self) -> f64 {
        self.alpha
    }

    fn tolerance(&self) -> Tolerance {
        self.learner.tolerance().split(4)
    }

    fn queries(&self, dim: usize) -> usize {
        self.learner.queries(dim).saturating_add(2)
    }

    fn refute(&self, oracle: &mut dyn SqOracle<Sq>, seed: Seed) -> Result<Verdict> {
        let _span = tracing::debug_span!("MQ-SQ simulation").entered();
        if oracle.dim() != self.dim {
            let fault = format!("this refuter is for {} variables, not {}", self.dim, oracle.dim());
            return Err(Error::precondition(fault));
        }
        let simulated = SimulatedMqSq::new(&mut *oracle, self.learner.tolerance())?;
        let fine = self.tolerance();
        let rarer = simulated.bias().min(1.0 - simulated.bias());
        // An estimate of p = α that is off by all of τ′ must not trip this by rounding.
        if rarer < self.alpha - fine.get() - 1e-12 {
            return Ok(Verdict::Structure);
        }
        let simulated = simulated.up_to(self.most_concentrated);
        let mut metered = MqSqMeter::with_budget(simulated, self.learner.queries(self.dim));
        let Outcome::Accept(h) = self.learner.learn(&mut metered, seed)? else {
            return Ok(Verdict::Structure);
        };
        let h = h.into_function().ok_or_else(|| {
            Error::unsupported("a statistical query cannot score a hypothesis that may fail")
        })?;
        let error = oracle.expect(&Sq::error_of(h.into()), fine)?;
        Ok(if error >= rarer - 5.0 * fine.get() { Verdict::Noise } else { Verdict::Structure })
    }
}

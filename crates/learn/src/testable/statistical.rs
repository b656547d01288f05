//! A testable learner that asks only MQ-SQ queries, of all five types.

use hardcase_core::counting::{binomial_sum, subsets};
use hardcase_cube::{Conjunction, Parity, Seed};
use hardcase_query::statistical::{Distribution, MqSq, MqSqLearner, MqSqOracle, Test};
use hardcase_query::{Outcome, Promise, Result, Risk, Tolerance};

/// Answers that sit at the edge of their tolerance may pass it by this much in rounding.
const ROUNDING: f64 = 1e-12;

/// Learns parities of at most k variables, and their negations, from an MQ-SQ oracle.
///
/// It rejects if a variable's mean (Type III) or a flip's effect (Type V against Type II) shows the
/// marginal not to be uniform. It guesses from the influences (Types I and II). Then it estimates
/// errors (Types III and IV): of the guess, and of every parity until one is below 4τ.
///
/// # Guarantee
/// On every marginal the error is at most opt + 8τ, and it never rejects the uniform one. It tosses
/// no coins, so this holds for any δ.
///
/// # Cost
/// 3n + 4 queries if the guess is right, and otherwise up to two more for each set of at most k
/// variables. By TLQ Theorem 4.6, an MQ-SQ testable learner needs n^Ω(k) in the worst case.
#[derive(Clone, Copy, Debug)]
pub struct StatisticalParityLearner {
    k: usize,
    tolerance: Tolerance,
    promise: Promise,
}

impl StatisticalParityLearner {
    /// The learner whose queries have tolerance ε/8.
    pub fn new(k: usize, epsilon: Tolerance, delta: Risk) -> Self {
        Self { k, tolerance: epsilon.split(8), promise: Promise::agnostic(epsilon, delta) }
    }

    /// The variables with influence above 1/2, unless the marginal is not uniform.
    fn test_and_guess(&self, oracle: &mut dyn MqSqOracle) -> Result<Option<Vec<usize>>> {
        let dim = oracle.dim();
        let tau = self.tolerance.get();
        let (uniform, one) = (Distribution::uniform(dim), Test::Constant(1.0));
        let bits: Vec<_> = (0..dim).map(|i| Test::accepts(Conjunction::new([(i, true)]))).collect();
        let flips = crate::uniform::flips(dim)?;

        let mut queries: Vec<_> = bits.iter().map(MqSq::Marginal).collect();
        queries.extend(flips.iter().map(|flip| MqSq::Pair(&one, flip)));
        queries.extend(flips.iter().map(|flip| MqSq::ChosenPair(&uniform, &one, flip)));
        queries.push(MqSq::ChosenLabel(&uniform, &one));
        let answers = oracle.answer(&queries, self.tolerance)?;
        let [means, pairs, uniform_pairs] = [0, 1, 2].map(|part| &answers[part * dim..][..dim]);

        let biased = |i: usize| (means[i] - 0.5).abs() > tau + ROUNDING;
        let skewed = |i: usize| (pairs[i] - uniform_pairs[i]).abs() > 2.0 * tau + ROUNDING;
        let influential = |&i: &usize| 2.0 * (answers[3 * dim] - uniform_pairs[i]) > 0.5;
        let accepted = !(0..dim).any(|i| biased(i) || skewed(i));
        Ok(accepted.then(|| (0..dim).filter(influential).take(self.k).collect()))
    }
}

impl MqSqLearner for StatisticalParityLearner {
    fn promise(&self) -> Promise {
        self.promise
    }

    fn tolerance(&self) -> Tolerance {
        self.tolerance
    }

    fn queries(&self, dim: usize) -> usize {
        let sets = binomial_sum(dim, self.k);
        ((2.0 * sets) as usize).saturating_add(3 * dim + 4)
    }

    fn learn(&self, oracle: &mut dyn MqSqOracle, _: Seed) -> Result<Outcome> {
        let _span = tracing::debug_span!("statistical parity learner", k = self.k).entered();
        let Some(guess) = self.test_and_guess(oracle)? else { return Ok(Outcome::Reject) };
        let (dim, tau) = (oracle.dim(), self.tolerance);
        let ones = oracle.answer(&[MqSq::Label(&Test::Constant(1.0))], tau)?[0];
        let mut best = (f64::INFINITY, Parity::new([], false));
        let all = (0..=self.k.min(dim)).flat_map(|size| subsets(dim, size));
        for set in [guess].into_iter().chain(all) {
            let odd = Test::accepts(Parity::new(set.iter().copied(), false));
            let answers = oracle.answer(&[MqSq::Marginal(&odd), MqSq::Label(&odd)], tau)?;
            // Pr[g ≠ f] = E[g] + E[f] − 2·E[g·f], to within 4τ.
            let error = answers[0] + ones - 2.0 * answers[1];
            if error.min(1.0 - error) < best.0 {
                best = (error.min(1.0 - error), Parity::new(set, error > 0.5));
            }
            if best.0 <= 4.0 * tau.get() + ROUNDING {
                break;
            }
        }
        Ok(Outcome::Accept(Box::new(best.1)))
    }
}

//! A testable learner that is quicker for promising less.

use hardcase_cube::{Class, Seed};
use hardcase_query::{
    Cost, Outcome, Promise, QueryAccess, Result, TestableLearner, Tolerance, bounds,
};
use hardcase_search::ParityRounds;

/// Learns parities of at most k variables for any factor c, in less than nᵏ time if c > 1 and k > 1.
///
/// It runs the rounds of the [sampled search](hardcase_search::Search#sampling). To vouch for a parity with
/// error e on its sample, it need only show that none has an error below (e − ε/4)/c. That is under
/// 1/2c, so at c = 2 it looks no further than 1/4, even on random labels. If the sets crowd into few
/// buckets, the marginal is not uniform, and it rejects.
///
/// # Guarantee
/// On every marginal, a parity that it accepts has error at most c·opt + ε, except with probability
/// δ. It rejects uniform points with probability at most δ, by Markov's inequality on the buckets'
/// load, which the labels do not affect.
///
/// # Cost
/// No queries, and O((k·ln n + c²)/ε²) examples. Whatever the labels, the steps grow at most as n to the
/// power ⌈k/2⌉ + ⌊k/2⌋·log₂(1/(1 − 1/2c)). At c = 2 that is 1, 1.42, 2.42 and 2.83 for k = 1 to 4. At
/// c = 1 it is k, unless a good parity exists.
///
/// # Source
/// The semi-agnostic setting is that of TLQ §3.3. The learner is not in the paper. Its method is bit
/// sampling with a meet in the middle.
#[derive(Clone, Copy, Debug)]
pub struct SampledParityLearner {
    k: usize,
    promise: Promise,
}

impl SampledParityLearner {
    /// The learner that keeps `promise`.
    pub fn new(k: usize, promise: Promise) -> Self {
        Self { k, promise }
    }

    /// [`learn`](TestableLearner::learn), with the steps that it took: one for each set listed, bucket
    /// visited, match screened and parity counted in full.
    ///
    /// # Errors
    /// Those of `access`, or if k is not from 1 to n, or the half-size sets are too many to list.
    pub fn learn_counting(
        &self,
        access: &mut dyn QueryAccess,
        seed: Seed,
    ) -> Result<(Outcome, f64)> {
        let _span = tracing::debug_span!("sampled parity learner", k = self.k).entered();
        // The rate of error that nothing may be below, if a parity with this one is to be accepted.
        let to_rule_out =
            |error: f64| (error - self.promise.epsilon().get() / 4.0) / self.promise.c();
        let delta = self.promise.delta();
        let needed = |rounds: &ParityRounds, error: f64| match to_rule_out(error) {
            ..=0.0 => 0.0,
            rate => rounds.needed(rate, delta.split(2)),
        };

        let sample = access.draw(self.cost(access.dim()).examples)?;
        let mut rounds = ParityRounds::new(&sample, self.k, to_rule_out(0.5))?;
        let mut load_left = needed(&rounds, 0.5) * rounds.expected_load() / delta.get();
        let control = access.control();
        let mut done = 0;
        while (done as f64) < needed(&rounds, rounds.error_rate()) {
            control.check()?;
            let Some(load) = rounds.run_one(load_left, seed.child(done)) else {
                return Ok((Outcome::Reject, rounds.steps()));
            };
            load_left -= load;
            done += 1;
        }
        Ok((Outcome::Accept(Box::new(rounds.best().clone())), rounds.steps()))
    }
}

impl TestableLearner for SampledParityLearner {
    fn promise(&self) -> Promise {
        self.promise
    }

    /// No parity may look ε/2 better than it is, and the best may not look ε/4c worse.
    fn cost(&self, dim: usize) -> Cost {
        let epsilon = self.promise.epsilon();
        let risk = self.promise.delta().split(4);
        let every = bounds::erm_samples(Class::parity(self.k).ln_size(dim), epsilon, risk);
        let slack = Tolerance::new(epsilon.get() / (4.0 * self.promise.c()));
        let best =
            slack.map_or(usize::MAX, |slack| bounds::hoeffding_samples_one_sided(slack, risk));
        Cost { examples: every.max(best), queries: 0 }
    }

    fn learn(&self, access: &mut dyn QueryAccess, seed: Seed) -> Result<Outcome> {
        Ok(self.learn_counting(access, seed)?.0)
    }
}

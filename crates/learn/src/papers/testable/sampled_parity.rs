//! A testable learner that is quicker for promising less.

use fearless_simd::Level;
use hardcase_cube::{Class, Seed};
use hardcase_query::{
    Cost, Error, Outcome, Promise, QueryAccess, Result, TestableLearner, Tolerance, bounds,
};

use crate::search::{Found, Limits, Plan, Sampler, Scratch, Work};

/// Learns parities of at most k variables in less than nᵏ time, for any factor c.
///
/// It runs the rounds of the [sampled search](crate::Search#sampling). To vouch for a parity with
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
/// No queries, O((k·ln n + c²)/ε²) examples, and n^((k/2)(1 + log₂ 1/(1 − 1/2c))) steps up to factors
/// in k and δ, whatever the labels. At c = 2 that is n^(0.71k), and at c = 1 it is nᵏ unless a good
/// parity exists.
///
/// # Source
/// The semi-agnostic setting is that of TLQ §3.3. The learner is not in the paper.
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
        let dim = access.dim();
        if !(1..=dim).contains(&self.k) {
            return Err(Error::out_of_range("k", format_args!("from 1 to {dim}"), self.k));
        }
        // The rate of error that nothing may be below, if a parity with this one is to be accepted.
        let to_rule_out =
            |error: f64| (error - self.promise.epsilon().get() / 4.0) / self.promise.c();
        let plan = Plan::best(dim, self.k, to_rule_out(0.5), Work::STEPS).ok_or_else(|| {
            Error::limit(format!(
                "the halves of the {}-sets of {dim} variables are too many to list",
                self.k
            ))
        })?;
        let delta = self.promise.delta();
        let rounds_for = |error: f64| match to_rule_out(error) {
            ..=0.0 => 0.0,
            rate => (-libm::log(delta.split(2).get()) / plan.hazard(rate)).ceil(),
        };

        let sample = access.draw(self.cost(dim).examples)?;
        let sampler = Sampler::new(&sample, Level::new());
        let control = access.control();
        let load = rounds_for(0.5) * plan.expected_load(sample.len()) / delta.get();
        let mut limits = Limits { load, recounts: f64::INFINITY };
        let mut scratch = Scratch::default();
        let mut best = sampler.constant();
        let mut steps = 0.0;
        let mut rounds = 0;
        while (rounds as f64) < rounds_for(best.errors as f64 / sample.len() as f64) {
            control.check()?;
            let Some(round) = sampler.round(&plan, limits, &mut scratch, seed.child(rounds)) else {
                return Ok((Outcome::Reject, steps));
            };
            limits.load -= round.load;
            steps += round.work.at(Work::STEPS);
            best = round.best.into_iter().fold(best, Found::min);
            rounds += 1;
        }
        Ok((Outcome::Accept(Box::new(best.parity)), steps))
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

//! The parity with the fewest errors, in less than nᵏ time, by sampling rows.
//!
//! A parity with error η is right on b random rows with probability (1 − η)ᵇ. A round splits the
//! variables at random, lists the half-size sets of each side, and joins the lists on b rows. Its
//! chance of meeting a given parity is known and holds for any table, so enough rounds show that
//! nothing makes fewer errors than the best one met. Only the time depends on the table. With 2ᵇ near
//! the length of the shorter list, it grows as n to the power ⌈k/2⌉ + ⌊k/2⌋·log₂(1/(1 − η)).

mod plan;
mod round;
mod rounds;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, PoisonError};

use hardcase_core::counting::binomial_sum;
use hardcase_core::{Control, Result, Risk, Seed};
use rayon::prelude::*;

use super::parity::transform::MAX_VARIABLES;
use plan::{RoundPlan, Work};
pub(crate) use round::Sampler;
use round::{FoundParity, RoundBuffers, RoundLimits};
pub use rounds::ParityRounds;

/// Until it has met a good parity, the search *explores*: it plans its rounds for an error rate of
/// 0, then of this much, then of twice this, and so on. Finer steps would add rounds and find
/// nothing sooner.
const ERROR_RATE_STEP: f64 = 0.05;
/// The hazard, −ln Pr[miss], that exploring spends on each error rate. With 2, a parity of that
/// rate is met 86% of the time, and the later steps make up for the rest.
const HAZARD_PER_STEP: f64 = 2.0;
/// The share of the budget that exploring may use. It bounds the waste on a table with no good
/// parity.
const EXPLORING_SHARE: f64 = 0.125;
/// On a table whose columns repeat, many sets share a bucket and a round takes far longer than
/// planned. The search is abandoned once one round overruns by this share of the budget.
const OVERRUN_SHARE: f64 = 1.0 / 256.0;
/// The most word operations by which a round may overrun, whatever the budget. They take about two
/// seconds, which bounds the wait for a cancellation.
const MAX_OVERRUN: f64 = 5e10;
/// The most rounds that run in parallel before the search looks at their results. It does not
/// depend on the number of threads, so neither does the result.
const MAX_BATCH: usize = 64;

/// A sampled search that is abandoned if it would take more work than trying every parity.
pub(super) struct SampledSearch {
    pub(super) k: usize,
    /// The greatest acceptable probability of missing the best parity.
    pub(super) risk: Risk,
    /// The word operations that trying every parity would take.
    pub(super) budget: f64,
    pub(super) seed: Seed,
}

impl SampledSearch {
    /// The search for the best parity of at most `k` of `dim` variables, unless trying them all is
    /// short enough to be worth its certainty: 2³⁸ word operations, or about ten seconds.
    pub(super) fn if_worthwhile(dim: usize, rows: usize, k: usize, seed: Seed) -> Option<Self> {
        // Enumeration takes a fixed 15 operations for each parity, and a pass over a quarter of the
        // rows. The transform, where it applies, takes 12 for each subset of the variables.
        let by_enumeration = binomial_sum(dim, k) * (15.0 + 1.5 * rows.div_ceil(128) as f64);
        let by_transform =
            if dim <= MAX_VARIABLES { 12.0 * (dim as f64).exp2() } else { f64::INFINITY };
        let budget = by_enumeration.min(by_transform);
        (budget > 38f64.exp2()).then_some(Self { k, risk: Risk::constant(1e-6), budget, seed })
    }

    /// The best parity, except with the probability `risk`, or `None` if the search is abandoned.
    ///
    /// A round's *hazard* for a parity is −ln Pr[the round misses it], so hazards add up over
    /// rounds. The table's best parity has no more errors than the best one met, and fewer errors
    /// mean a higher hazard. So the search may stop once the hazards at the best error rate met add
    /// up to −ln `risk`, however the rounds were planned.
    ///
    /// # Errors
    /// `Cancelled`.
    pub(super) fn run(&self, sampler: &Sampler, control: &Control) -> Result<Option<FoundParity>> {
        let (dim, rows) = sampler.shape();
        let prices = Work::word_operations(rows, self.k);
        let needed = -libm::log(self.risk.get());
        let scratches = Mutex::new(Vec::new());
        let mut best = sampler.constant();
        let mut history: Vec<(RoundPlan, usize)> = Vec::new();
        let mut rounds = 0;
        // The work of the rounds so far: as counted, and as it would be expected on uniform points.
        let mut spent = 0.0;
        let mut expected = 0.0;
        let mut sought = 0.0;
        let mut shown = 0.0;
        loop {
            control.check()?;
            let hazard =
                |rate| history.iter().map(|(plan, n)| *n as f64 * plan.hazard(rate)).sum::<f64>();
            let best_rate = best.errors as f64 / rows as f64;
            if hazard(best_rate) >= needed {
                control.advance(1.0 - shown);
                return Ok(Some(best));
            }
            while sought < best_rate && hazard(sought) >= HAZARD_PER_STEP {
                sought += ERROR_RATE_STEP;
            }
            let is_exploring = sought < best_rate;
            let rate = best_rate.min(sought);
            let Some(plan) = RoundPlan::best(dim, self.k, rate, prices) else { return Ok(None) };
            let rounds_to = |goal: f64| ((goal - hazard(rate)) / plan.hazard(rate)).ceil();
            let left = rounds_to(if is_exploring { HAZARD_PER_STEP } else { needed });
            let work = plan.expected_work();
            let each = work.at(prices) * if rounds == 0 { 1.0 } else { spent / expected };
            if rounds_to(needed) * each > self.budget - spent
                || is_exploring && spent + left * each > EXPLORING_SHARE * self.budget
            {
                return Ok(None);
            }

            let count = (rounds / 4).clamp(2, MAX_BATCH).min(left as usize);
            let extra = (OVERRUN_SHARE * self.budget).min(MAX_OVERRUN);
            let limits = RoundLimits {
                load: 2.0 * (plan.expected_load(rows) + extra / prices.matches),
                recounts: work.recounts + extra / prices.recounts,
            };
            let run = |round: usize| {
                let pool = || scratches.lock().unwrap_or_else(PoisonError::into_inner);
                let mut scratch: RoundBuffers = pool().pop().unwrap_or_default();
                control.check().ok()?;
                let found =
                    sampler.round(&plan, limits, &mut scratch, self.seed.child(round as u64));
                pool().push(scratch);
                found
            };
            let batch: Option<Vec<_>> = (rounds..rounds + count).into_par_iter().map(run).collect();
            let Some(batch) = batch else { return control.check().map(|()| None) };
            for round in batch {
                spent += round.work.at(prices);
                expected += work.at(prices);
                best = round.best.into_iter().fold(best, FoundParity::min);
            }
            rounds += count;
            history.push((plan, count));
            if !is_exploring {
                let progress = (1.0 - shown) * count as f64 / left;
                control.advance(progress);
                shown += progress;
            }
        }
    }
}

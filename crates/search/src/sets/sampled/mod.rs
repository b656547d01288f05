//! The parity with the fewest errors, in less than nᵏ time, by sampling rows.
//!
//! A parity with error η is right on b random rows with probability (1 − η)ᵇ. A round splits the
//! variables at random, lists the half-size sets of each side, and joins the lists on b rows. Its
//! chance of meeting a given parity is known and holds for any table, so enough rounds show that
//! nothing makes fewer errors than the best one met. Only the time depends on the table. With 2ᵇ near
//! the length of a list, it is n^((k/2)(1 + log₂ 1/(1 − η))).

mod plan;
mod round;
mod rounds;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, PoisonError};

use hardcase_core::{Control, Result, Risk, Seed};
use rayon::prelude::*;

use plan::{Plan, Work};
pub(crate) use round::Sampler;
use round::{Found, Limits, Scratch};
pub use rounds::ParityRounds;

/// Until a good parity is known, the search looks for one at each multiple of this rate of error.
const STEP: f64 = 0.05;
/// It moves on when such a parity would have been missed with probability e to the minus this.
const LOOK: f64 = 2.0;
/// The share of its budget that it may spend on looking.
const LOOKING_SHARE: f64 = 0.125;
/// A round is given up once crowding has cost it this share of the budget, or this many seconds.
const ROUND_SHARE: f64 = 1.0 / 256.0;
const ROUND_SECONDS: f64 = 2.0;
/// The most rounds between two decisions. It is fixed, so that threads change no result.
const MAX_BATCH: usize = 64;

/// A search that gives way when it would not be the quicker one.
pub(super) struct SampledSearch {
    pub(super) k: usize,
    /// The most that the probability of a miss may be.
    pub(super) risk: Risk,
    /// The seconds of one core that another method would take.
    pub(super) budget: f64,
    pub(super) seed: Seed,
}

impl SampledSearch {
    /// The best parity, except with the probability `risk`.
    ///
    /// The best parity of the table has no more errors than the best one met, so every round had at
    /// least the hazard that is counted for it here. Stopping on the sum of those hazards is then
    /// valid however the plans were chosen.
    ///
    /// # Errors
    /// `Cancelled`. To give way is no error, but `None`.
    pub(super) fn run(&self, sampler: &Sampler, control: &Control) -> Result<Option<Found>> {
        let (dim, rows) = sampler.shape();
        let prices = Work::seconds(rows, self.k);
        let needed = -libm::log(self.risk.get());
        let scratches = Mutex::new(Vec::new());
        let mut best = sampler.constant();
        let mut history: Vec<(Plan, usize)> = Vec::new();
        let mut rounds = 0;
        // The seconds of the rounds so far, as counted and as expected on uniform points.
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
            while sought < best_rate && hazard(sought) >= LOOK {
                sought += STEP;
            }
            let is_looking = sought < best_rate;
            let rate = best_rate.min(sought);
            let Some(plan) = Plan::best(dim, self.k, rate, prices) else { return Ok(None) };
            let rounds_to = |goal: f64| ((goal - hazard(rate)) / plan.hazard(rate)).ceil();
            let left = rounds_to(if is_looking { LOOK } else { needed });
            let work = plan.expected_work();
            let each = work.at(prices) * if rounds == 0 { 1.0 } else { spent / expected };
            if rounds_to(needed) * each > self.budget - spent
                || is_looking && spent + left * each > LOOKING_SHARE * self.budget
            {
                return Ok(None);
            }

            let count = (rounds / 4).clamp(2, MAX_BATCH).min(left as usize);
            let extra = (ROUND_SHARE * self.budget).min(ROUND_SECONDS);
            let limits = Limits {
                load: 2.0 * (plan.expected_load(rows) + extra / prices.matches),
                recounts: work.recounts + extra / prices.recounts,
            };
            let run = |round: usize| {
                let pool = || scratches.lock().unwrap_or_else(PoisonError::into_inner);
                let mut scratch: Scratch = pool().pop().unwrap_or_default();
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
                best = round.best.into_iter().fold(best, Found::min);
            }
            rounds += count;
            history.push((plan, count));
            if !is_looking {
                let progress = (1.0 - shown) * count as f64 / left;
                control.advance(progress);
                shown += progress;
            }
        }
    }
}

//! The rounds of the sampled search one at a time, for a caller with its own rule for stopping.

use fearless_simd::Level;
use hardcase_core::{Error, Result, Risk, Seed};
use hardcase_cube::{Parity, Sample};

use super::plan::{RoundPlan, Work};
use super::round::{FoundParity, RoundBuffers, RoundLimits, Sampler};

/// Rounds of the [sampled search](crate::Search#sampling) on one sample, and the best parity so far.
///
/// A round puts the half-size sets of variables into buckets. Its *load* is the sum of the squares
/// of the buckets' sizes, which bounds its work and does not depend on the labels.
pub struct ParityRounds<'a> {
    sampler: Sampler<'a>,
    plan: RoundPlan,
    scratch: RoundBuffers,
    best: FoundParity,
    steps: f64,
}

impl<'a> ParityRounds<'a> {
    /// Rounds that suit parities of at most `k` variables with this `error_rate` on `sample`.
    ///
    /// # Errors
    /// If the sample is empty, k is not from 1 to n, or the half-size sets are too many to list.
    pub fn new(sample: &'a Sample, k: usize, error_rate: f64) -> Result<Self> {
        let dim = sample.dim();
        if sample.is_empty() {
            return Err(Error::data("the sample has no rows"));
        }
        if !(1..=dim).contains(&k) {
            return Err(Error::out_of_range("k", format_args!("from 1 to {dim}"), k));
        }
        let plan = RoundPlan::best(dim, k, error_rate, Work::STEPS).ok_or_else(|| {
            Error::limit(format!(
                "the halves of the {k}-sets of {dim} variables are too many to list"
            ))
        })?;
        let sampler = Sampler::new(sample, Level::new());
        Ok(Self {
            best: sampler.constant(),
            sampler,
            plan,
            scratch: RoundBuffers::default(),
            steps: 0.0,
        })
    }

    /// After this many rounds, a parity with at most this `error_rate` has been met, except with
    /// probability `risk`.
    pub fn needed(&self, error_rate: f64, risk: Risk) -> f64 {
        (-libm::log(risk.get()) / self.plan.hazard(error_rate)).ceil()
    }

    /// An upper bound on the mean load of a round, if the points are uniform.
    pub fn expected_load(&self) -> f64 {
        self.plan.expected_load(self.sampler.shape().1)
    }

    /// Runs one round and returns its load, or gives it up if that is above `most_load`.
    pub fn run_one(&mut self, most_load: f64, seed: Seed) -> Option<f64> {
        let limits = RoundLimits { load: most_load, recounts: f64::INFINITY };
        let round = self.sampler.round(&self.plan, limits, &mut self.scratch, seed)?;
        self.steps += round.work.at(Work::STEPS);
        self.best = round.best.into_iter().fold(self.best.clone(), FoundParity::min);
        Some(round.load)
    }

    /// The best parity that has been met.
    pub fn best(&self) -> &Parity {
        &self.best.parity
    }

    /// The share of the sample on which [`best`](Self::best) is wrong.
    pub fn error_rate(&self) -> f64 {
        self.best.errors as f64 / self.sampler.shape().1 as f64
    }

    /// The steps so far: one for each set listed, bucket visited, match screened and parity counted
    /// on every row.
    pub fn steps(&self) -> f64 {
        self.steps
    }
}

//! Claim 3.7: a refuter points at a relevant variable.

use hardcase_query::cube::{Sample, Seed};
use hardcase_query::{Error, Rate, Refuter, Result, Risk, Tolerance, Verdict, bounds};
use rayon::prelude::*;

use super::rerandomise;
use crate::ExampleSource;

/// Finds a relevant variable of a function on the uniform cube, given only a refuter.
///
/// Let a(ℓ) be the probability of `Structure` once the first ℓ variables are replaced by coins. It
/// falls from 2/3 or more to 1/3 or less, and can move only at a relevant variable (Fact 3.6).
///
/// # Guarantee
/// Whatever the refuter does, [`find`](Self::find) names an irrelevant variable with probability
/// at most δ. If it sees no step, it says so.
///
/// # Cost
/// With a reliable refuter, about 3·log₂n + 4·ln(1/δ) calls. Never more than
/// [`most_calls`](Self::most_calls), each on at most one fresh sample.
///
/// # Source
/// TLQ Definition 3.2, Fact 3.6 and Claim 3.7.
///
/// # Differences
/// `find` bisects for the step and confirms it by a sequential test. The paper's own method is
/// [`find_by_estimates`](Self::find_by_estimates), with two repairs: the step is a(ℓ − 1) − a(ℓ),
/// not its negative, and it takes estimates to 1/12k, since 1/6k could hide the whole step.
#[derive(Clone, Debug)]
pub struct SelectFeature<R> {
    refuter: R,
}

/// Attempts of the sequential search. The runs per probe start at 3 and double each time.
const ATTEMPTS: u32 = 8;
/// The most pairs of runs in a confirmation, per run in a probe.
const PAIRS_PER_RUN: usize = 20;
/// The stakes of the confirming bets: high for a reliable refuter, low for a marginal one.
const STAKES: [f64; 4] = [0.9, 0.45, 0.15, 0.05];

impl<R: Refuter> SelectFeature<R> {
    /// Uses a refuter for a class that holds the function, at a bias that covers its mean.
    pub fn new(refuter: R) -> Self {
        Self { refuter }
    }

    /// The most calls of the refuter in one [`find`](Self::find) on `dim` variables.
    pub fn most_calls(&self, dim: usize) -> usize {
        let probes = dim.next_power_of_two().ilog2() as usize + 2;
        3 * ((1 << ATTEMPTS) - 1) * (probes + 2 * PAIRS_PER_RUN)
    }

    /// An estimate of a(`prefix`) from this many independent runs.
    ///
    /// # Errors
    /// Those of the examples and the refuter, or a prefix past the dimension.
    pub fn acceptance(
        &self,
        examples: ExampleSource,
        prefix: usize,
        runs: usize,
        seed: Seed,
    ) -> Result<Rate> {
        if prefix > examples.dim() {
            let name = "the prefix";
            let range = "at most the number of variables";
            return Err(Error::out_of_range(name, range, prefix));
        }
        Ok(Rate { hits: self.hits(examples, &[prefix], runs, seed)?[0], trials: runs })
    }

    /// The variable at which estimates of a(0), …, a(n) fall the most, for a `k`-junta.
    ///
    /// It takes ⌈72k²·ln(2(n + 1)/δ)⌉ runs at each prefix, and needs a refuter that meets its
    /// definition: then the answer is relevant with probability 1 − δ.
    ///
    /// # Errors
    /// Those of the examples and the refuter, or if no variable changes the verdict.
    pub fn find_by_estimates(
        &self,
        examples: ExampleSource,
        k: usize,
        delta: Risk,
        seed: Seed,
    ) -> Result<usize> {
        let prefixes: Vec<usize> = (0..=examples.dim()).collect();
        let accuracy = Tolerance::new(1.0 / (12.0 * k.max(1) as f64))?;
        let runs = bounds::hoeffding_samples(accuracy, delta.split(prefixes.len()));
        let hits = self.hits(examples, &prefixes, runs, seed)?;
        let falls = hits.windows(2).map(|pair| pair[0].saturating_sub(pair[1])).zip(0..);
        let largest =
            falls.max().filter(|&(fall, _)| fall as f64 >= 2.0 * accuracy.get() * runs as f64);
        largest.map(|(_, variable)| variable).ok_or_else(no_step)
    }

    /// A relevant variable.
    ///
    /// # Errors
    /// Those of the examples and the refuter, or if no variable changes the verdict.
    pub fn find(&self, examples: ExampleSource, delta: Risk, seed: Seed) -> Result<usize> {
        let _span = tracing::debug_span!("feature selection").entered();
        for attempt in 0..ATTEMPTS {
            let runs = 3 << attempt;
            let seed = seed.child(attempt.into());
            let Some(variable) = self.bisect(examples, runs, seed.child(0))? else { continue };
            if self.confirm(examples, variable, runs, delta.split(2 << attempt), seed.child(1))? {
                return Ok(variable);
            }
        }
        Err(no_step())
    }

    /// Follows the half in which a falls further. This is only a guess, so while they fit in
    /// memory the same samples serve every probe.
    fn bisect(&self, examples: ExampleSource, runs: usize, seed: Seed) -> Result<Option<usize>> {
        let kept = if runs <= BATCH { self.samples(examples, runs)? } else { Vec::new() };
        let (mut low, mut high) = (0, examples.dim());
        let mut probe = |prefix: usize| match &kept[..] {
            [] => Ok(self.hits(examples, &[prefix], runs, seed.child(prefix as u64))?[0]),
            kept => self.hits_on(kept, prefix, seed.child(prefix as u64)),
        };
        let mut at_low = probe(low)?;
        let mut at_high = probe(high)?;
        if at_low <= at_high || high == 0 {
            return Ok(None);
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            let at_middle = probe(middle)?;
            if at_low + at_high >= 2 * at_middle {
                (high, at_high) = (middle, at_middle);
            } else {
                (low, at_low) = (middle, at_middle);
            }
        }
        Ok(Some(low))
    }

    /// Bets that the refuter says `Structure` more often with the variable than without it.
    ///
    /// For an irrelevant variable the two verdicts have one law, so the wealth is a martingale and
    /// reaches 1/δ with probability at most δ (Ville's inequality).
    fn confirm(
        &self,
        examples: ExampleSource,
        variable: usize,
        runs: usize,
        delta: Risk,
        seed: Seed,
    ) -> Result<bool> {
        let mut wealth = [1.0 / STAKES.len() as f64; STAKES.len()];
        for pair in 0..(PAIRS_PER_RUN * runs) as u64 {
            let sample = self.samples(examples, 1)?;
            let seed = seed.child(pair);
            let (with, without) = rayon::join(
                || self.hits_on(&sample, variable, seed.child(0)),
                || self.hits_on(&sample, variable + 1, seed.child(1)),
            );
            let gain = with? as f64 - without? as f64;
            wealth.iter_mut().zip(STAKES).for_each(|(share, stake)| *share *= 1.0 + stake * gain);
            if wealth.iter().sum::<f64>() * delta.get() >= 1.0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn samples(&self, examples: ExampleSource, count: usize) -> Result<Vec<Sample>> {
        let size = self.refuter.examples(examples.dim());
        (0..count).map(|_| examples.draw(size)).collect()
    }

    /// How many of `runs` fresh samples are `Structure` at each prefix.
    fn hits(
        &self,
        examples: ExampleSource,
        prefixes: &[usize],
        runs: usize,
        seed: Seed,
    ) -> Result<Vec<usize>> {
        let mut hits = vec![0; prefixes.len()];
        for first in (0..runs).step_by(BATCH) {
            let samples = self.samples(examples, BATCH.min(runs - first))?;
            for (hits, &prefix) in hits.iter_mut().zip(prefixes) {
                *hits +=
                    self.hits_on(&samples, prefix, seed.child(first as u64).child(prefix as u64))?;
            }
        }
        Ok(hits)
    }

    fn hits_on(&self, samples: &[Sample], prefix: usize, seed: Seed) -> Result<usize> {
        let hit = |(run, sample): (usize, &Sample)| {
            let seed = seed.child(run as u64);
            let masked = rerandomise(sample.clone(), 0..prefix, seed.child(0));
            Ok(usize::from(self.refuter.refute(&masked, seed.child(1))? == Verdict::Structure))
        };
        samples.par_iter().enumerate().map(hit).sum()
    }
}

/// The most samples in memory at once.
const BATCH: usize = 16;

fn no_step() -> Error {
    Error::precondition(
        "no variable changes the refuter's verdict: the labels must be close to a concept of its \
         class, and their mean must lie in its range [α, 1 − α]",
    )
}

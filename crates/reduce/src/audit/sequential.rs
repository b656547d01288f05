//! The sequential test that decides whether failures are more than a promise allows.
//!
//! The promise holds on each instance, so whichever one is run next, and however it was chosen, it
//! fails with probability at most p₀. The likelihood ratio of a rate p₁ > p₀ against p₀, over all
//! the repeated runs, is then a supermartingale. By Ville's inequality it reaches 1/level with
//! probability at most the level. So one test serves every suspect, and no level is shared out.

use hardcase_query::{Rate, Risk};

/// The probability that the search finds no suspect, and also that the test acquits, when every
/// run fails at the rate p₁.
pub(super) const MISS: f64 = 1e-3;

/// Wald's test of one half of a promise, with the instances on which that half has failed.
pub(super) struct SequentialTest {
    /// p₀.
    allowed: f64,
    /// p₁.
    detectable: f64,
    level: Risk,
    ln_ratio: f64,
    /// The number of each such instance, and its failures.
    suspects: Vec<(usize, Rate)>,
}

impl SequentialTest {
    pub(super) fn new(allowed: f64, detectable: f64, level: Risk) -> Self {
        Self { allowed, detectable, level, ln_ratio: 0.0, suspects: Vec::new() }
    }

    /// Notes an instance that failed its first run. That run is no evidence, since it was picked
    /// for failing.
    pub(super) fn suspect(&mut self, instance: usize) {
        self.suspects.push((instance, Rate { hits: 1, trials: 1 }));
    }

    /// The instance to run again: the one that has failed most often. There is none after a
    /// conviction, or once the test has acquitted and no suspect's own record is as bad as p₁.
    pub(super) fn next(&self) -> Option<usize> {
        let (instance, record) =
            self.suspects.iter().rev().max_by(|a, b| a.1.mean().total_cmp(&b.1.mean()))?;
        let is_open = self.ln_ratio > libm::log(MISS) || record.mean() > self.detectable;
        (is_open && !self.convicts()).then_some(*instance)
    }

    /// Counts a repeated run of a suspect.
    pub(super) fn record(&mut self, instance: usize, failed: bool) {
        let likelihood = |rate: f64| if failed { rate } else { 1.0 - rate };
        self.ln_ratio += libm::log(likelihood(self.detectable) / likelihood(self.allowed));
        if let Some((_, record)) = self.suspects.iter_mut().find(|(number, _)| *number == instance)
        {
            record.hits += usize::from(failed);
            record.trials += 1;
        }
    }

    pub(super) fn convicts(&self) -> bool {
        self.ln_ratio >= -libm::log(self.level.get())
    }
}

#[cfg(test)]
mod tests {
    use hardcase_query::cube::Seed;
    use rand::RngExt;

    use super::*;

    /// How often 100 instances, each failing at its own rate, end in a conviction at level 0.05.
    fn convictions(rate_of: impl Fn(usize) -> f64) -> Rate {
        let rng = &mut Seed::new(0).rng();
        let audit = |_| {
            let mut test = SequentialTest::new(0.1, 0.2, Risk::constant(0.05));
            for instance in 0..100 {
                if rng.random_bool(rate_of(instance)) {
                    test.suspect(instance);
                }
                while let Some(suspect) = test.next() {
                    test.record(suspect, rng.random_bool(rate_of(suspect)));
                }
            }
            test.convicts()
        };
        (0..20_000).map(audit).collect()
    }

    /// Each assertion is a false alarm with probability at most 10⁻⁶.
    #[test]
    fn it_keeps_its_level_at_the_allowed_rate_and_has_its_power() {
        let rare = Risk::constant(1e-6);
        assert!(convictions(|_| 0.1).lower_bound(rare) <= 0.05);
        assert!(convictions(|_| 0.2).upper_bound(rare) >= 1.0 - 2.0 * MISS);
        assert_eq!(convictions(|i| if i == 99 { 1.0 } else { 0.09 }).mean(), 1.0);
    }
}

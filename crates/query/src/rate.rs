//! Observed rates, with exact intervals.

use statrs::distribution::{Binomial, DiscreteCDF};

use crate::Risk;

/// How often something happened in independent trials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rate {
    /// The trials in which it happened.
    pub hits: usize,
    /// All trials.
    pub trials: usize,
}

impl Rate {
    /// The observed fraction.
    pub fn mean(self) -> f64 {
        self.hits as f64 / self.trials as f64
    }

    /// A bound that the true rate exceeds with probability at most `risk` (Clopper–Pearson).
    pub fn upper_bound(self, risk: Risk) -> f64 {
        if self.hits >= self.trials {
            return 1.0;
        }
        // Above the mean the library's distribution function converges for any number of trials.
        let (mut low, mut high) = (self.mean(), 1.0);
        for _ in 0..60 {
            let p = (low + high) / 2.0;
            let tail =
                Binomial::new(p, self.trials as u64).map_or(0.0, |law| law.cdf(self.hits as u64));
            if tail > risk.get() { low = p } else { high = p }
        }
        high
    }

    /// A bound that the true rate falls below with probability at most `risk`.
    pub fn lower_bound(self, risk: Risk) -> f64 {
        1.0 - Self { hits: self.trials - self.hits, ..self }.upper_bound(risk)
    }

    /// An interval that misses the true rate with probability at most `risk`.
    pub fn interval(self, risk: Risk) -> std::ops::RangeInclusive<f64> {
        self.lower_bound(risk.split(2))..=self.upper_bound(risk.split(2))
    }
}

impl FromIterator<bool> for Rate {
    fn from_iter<I: IntoIterator<Item = bool>>(outcomes: I) -> Self {
        let count =
            |rate: Self, hit| Self { hits: rate.hits + usize::from(hit), trials: rate.trials + 1 };
        outcomes.into_iter().fold(Self::default(), count)
    }
}

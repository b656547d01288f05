//! Observed rates, with exact intervals.

use std::fmt;

use serde::Serialize;

use crate::counting::ln_binomial;
use crate::{Risk, bisect};

/// How often something happened in independent trials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Rate {
    /// The trials in which it happened.
    pub hits: usize,
    /// All trials.
    pub trials: usize,
}

impl Rate {
    /// The observed fraction, which is NaN if there were no trials.
    pub fn mean(self) -> f64 {
        self.hits as f64 / self.trials as f64
    }

    /// A bound that the true rate exceeds with probability at most `risk` (Clopper–Pearson).
    pub fn upper_bound(self, risk: Risk) -> f64 {
        if self.hits >= self.trials {
            return 1.0;
        }
        bisect(self.mean()..1.0, |p| self.lower_tail(p) > risk.get())
    }

    /// Pr\[at most this many hits\] at a true rate `p` that is no less than the observed one.
    fn lower_tail(self, p: f64) -> f64 {
        let Self { hits, trials } = self;
        let ln_last = ln_binomial(trials, hits)
            + hits as f64 * libm::log(p)
            + (trials - hits) as f64 * libm::log1p(-p);
        // The terms fall from `hits` downwards, so they are summed relative to that one.
        let mut term = 1.0;
        let mut sum = 1.0;
        for i in (1..=hits).rev() {
            term *= i as f64 * (1.0 - p) / ((trials - i + 1) as f64 * p);
            sum += term;
            if term < 1e-18 * sum {
                break;
            }
        }
        sum * libm::exp(ln_last)
    }

    /// A bound that the true rate falls below with probability at most `risk`.
    pub fn lower_bound(self, risk: Risk) -> f64 {
        1.0 - Self { hits: self.trials.saturating_sub(self.hits), ..self }.upper_bound(risk)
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

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.hits, self.trials)
    }
}

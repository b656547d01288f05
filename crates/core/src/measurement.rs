//! Measured numbers, with how far off they may be.

use std::fmt;

use serde::Serialize;

use crate::{Rate, Risk};

/// A measured number: `value` ± `radius`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Measurement {
    /// The measurement.
    pub value: f64,
    /// How far the truth may be from it, at the stated risk. It is 0 only if the value is exact.
    pub radius: f64,
}

impl Measurement {
    /// A number that was computed, not sampled.
    pub fn exact(value: f64) -> Self {
        Self { value, radius: 0.0 }
    }

    /// A probability, with a radius that covers its exact interval. With no trials that is ½ ± ½.
    pub fn of_rate(rate: Rate, risk: Risk) -> Self {
        if rate.trials == 0 {
            return Self { value: 0.5, radius: 0.5 };
        }
        let value = rate.mean();
        let interval = rate.interval(risk);
        Self { value, radius: (value - interval.start()).max(interval.end() - value) }
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.4} ± {:.4}", self.value, self.radius)
    }
}

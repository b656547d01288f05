//! A p-value that may be far below the range of `f64`.

use hardcase_core::Risk;
use serde::{Serialize, Serializer};

/// A p-value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PValue {
    /// Its logarithm before it is capped at 1, so that weak evidence can still be ranked.
    ln: f64,
}

impl PValue {
    pub(crate) fn from_ln(ln: f64) -> Self {
        Self { ln }
    }

    pub(crate) fn ln(self) -> f64 {
        self.ln
    }

    /// The p-value, rounded up to the least normal `f64` if it is below that.
    pub fn get(self) -> f64 {
        libm::exp(self.ln).clamp(f64::MIN_POSITIVE, 1.0)
    }

    /// Its logarithm to base 10, with no such floor.
    pub fn log10(self) -> f64 {
        self.ln.min(0.0) / std::f64::consts::LN_10
    }

    /// Whether it is at most `level`.
    pub fn is_within(self, level: Risk) -> bool {
        self.ln <= libm::log(level.get())
    }
}

/// As the number that [`get`](Self::get) gives.
impl Serialize for PValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.get())
    }
}

impl Eq for PValue {}

impl Ord for PValue {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.ln.total_cmp(&other.ln)
    }
}

impl PartialOrd for PValue {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

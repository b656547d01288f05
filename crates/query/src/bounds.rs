//! Sample sizes from concentration bounds, and a way to share one risk among many queries.

pub use hardcase_core::bounds::*;
use hardcase_core::{Error, Result, Risk, Tolerance};

/// The most points behind one answer.
const MAX_POINTS: usize = 1 << 36;

/// Shares one risk among any number of queries: the j-th batch gets δ / j(j + 1).
#[derive(Clone, Copy, Debug)]
pub struct RiskSchedule {
    risk: Risk,
    batches: usize,
}

impl RiskSchedule {
    /// A schedule with all of `risk` left.
    pub fn new(risk: Risk) -> Self {
        Self { risk, batches: 0 }
    }

    /// The points that bring the next `queries` answers within `tolerance`.
    ///
    /// # Errors
    /// If that is more than 2³⁶ points.
    pub fn points(&mut self, queries: usize, tolerance: Tolerance) -> Result<usize> {
        self.batches += 1;
        let risk = self.risk.split(self.batches).split(self.batches + 1).split(queries);
        match hoeffding_samples(tolerance, risk) {
            points @ ..=MAX_POINTS => Ok(points),
            points => Err(Error::limit(format!(
                "a tolerance of {} takes {points} points, and the limit is 2^36",
                tolerance.get()
            ))),
        }
    }
}

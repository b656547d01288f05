//! The meter of an MQ-SQ oracle.

use std::fmt;

use serde::Serialize;

use super::{MqSq, MqSqOracle};
use crate::{Control, Error, Oracle, Result, Tolerance};

/// What a run asked of an MQ-SQ oracle: the three quantities in TLQ Proposition 4.3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MqSqCost {
    /// The queries of Types I to V.
    pub by_type: [usize; 5],
    /// The smallest tolerance.
    pub finest_tolerance: Option<Tolerance>,
    /// The largest ‖D*‖₂², or 0 if no distribution was chosen.
    pub largest_collision_probability: f64,
}

impl MqSqCost {
    /// The queries of all types.
    pub fn queries(&self) -> usize {
        self.by_type.iter().sum()
    }
}

impl fmt::Display for MqSqCost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} queries of Types I to V", self.by_type)?;
        self.finest_tolerance.iter().try_for_each(|tau| write!(f, ", τ ≥ {}", tau.get()))?;
        write!(f, ", ‖D*‖₂² ≤ {:.2e}", self.largest_collision_probability)
    }
}

/// An MQ-SQ oracle that counts what passes through it. A refused batch costs nothing.
#[derive(Clone, Debug)]
pub struct MqSqMeter<O> {
    inner: O,
    limit: usize,
    spent: MqSqCost,
}

impl<O> MqSqMeter<O> {
    /// Counts without a limit. Wrap `&mut oracle` to keep the oracle.
    pub fn new(inner: O) -> Self {
        Self::with_budget(inner, usize::MAX)
    }

    /// Counts up to this many queries.
    pub fn with_budget(inner: O, queries: usize) -> Self {
        Self { inner, limit: queries, spent: MqSqCost::default() }
    }

    /// What has been used.
    pub fn spent(&self) -> MqSqCost {
        self.spent
    }
}

impl<O: Oracle> Oracle for MqSqMeter<O> {
    fn dim(&self) -> usize {
        self.inner.dim()
    }

    fn control(&self) -> Control {
        self.inner.control()
    }
}

impl<O: MqSqOracle> MqSqOracle for MqSqMeter<O> {
    fn answer(&mut self, queries: &[MqSq], tolerance: Tolerance) -> Result<Vec<f64>> {
        let spent = &mut self.spent;
        if queries.len() > self.limit - spent.queries() {
            return Err(Error::over_budget("MQ-SQ queries", self.limit));
        }
        for query in queries {
            spent.by_type[match query {
                MqSq::ChosenLabel(..) => 0,
                MqSq::ChosenPair(..) => 1,
                MqSq::Marginal(..) => 2,
                MqSq::Label(..) => 3,
                MqSq::Pair(..) => 4,
            }] += 1;
        }
        for group in queries.chunk_by(MqSq::shares_points_with) {
            let norm = group[0].chosen().map_or(0.0, |chosen| chosen.collision_probability());
            spent.largest_collision_probability = spent.largest_collision_probability.max(norm);
            if spent.finest_tolerance.is_none_or(|finest| tolerance < finest) {
                spent.finest_tolerance = Some(tolerance);
            }
        }
        self.inner.answer(queries, tolerance)
    }
}

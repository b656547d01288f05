//! The lower bound at every tolerance.

use hardcase_core::partition_point;
use serde::{Deserialize, Serialize};

use crate::certificate::GRID;
use crate::{Correlation, Wide};

/// The powers of ten of tolerance that the curve spans at most: the digits of an `f64`.
const DECADES: i32 = 16;

/// A statistical-query lower bound says: many queries, or a fine tolerance. This is all of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct TradeOff {
    /// The bound at tolerances 0.1, 0.03, 0.01, …, while it exceeds one query, and at the one asked for.
    pub curve: Vec<CurvePoint>,
    /// log₁₀ of the largest C such that an algorithm needs C queries or a tolerance finer than 1/√C.
    pub log10_cost: Option<f64>,
}

/// The lower bound at one tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct CurvePoint {
    /// The tolerance τ.
    pub tolerance: f64,
    /// log₁₀ of the queries needed, if none is finer than τ.
    pub log10_queries: f64,
}

impl CurvePoint {
    /// Whether both alternatives are large: a million queries, or a tolerance finer than 0.01, which is
    /// that of ten thousand samples. Reports use the word "hard" only then.
    pub fn is_hard(self) -> bool {
        self.log10_queries >= 6.0 && self.tolerance <= 0.01
    }
}

impl TradeOff {
    /// The bound at a tolerance of the curve.
    pub fn at(&self, tolerance: f64) -> Option<CurvePoint> {
        self.curve.iter().copied().find(|point| point.tolerance == tolerance)
    }
}

impl Correlation {
    /// The curve of queries against tolerance in `dim` dimensions, with a point at `tolerance` too.
    pub fn trade_off(&self, dim: usize, tolerance: f64) -> TradeOff {
        let point = |tolerance: f64| {
            let log10_queries = self.certificate(dim, tolerance)?.log10_queries();
            (log10_queries > 0.0).then_some(CurvePoint { tolerance, log10_queries })
        };
        let round = (1..DECADES).flat_map(|k| [1.0 / 10f64.powi(k), 3.0 / 10f64.powi(k + 1)]);
        let mut curve: Vec<_> = round.map_while(point).chain(point(tolerance)).collect();
        curve.sort_by(|a, b| b.tolerance.total_cmp(&a.tolerance));
        curve.dedup();
        TradeOff { curve, log10_cost: self.log10_cost(dim) }
    }

    /// log₁₀ of the largest min(queries, 1/τ²) that a certificate gives, if that is above 1.
    pub fn log10_cost(&self, dim: usize) -> Option<f64> {
        let sides = |step: usize| {
            let found = self.certificate_at(dim, step as f64 / GRID as f64)?;
            Some((found.log10_queries(), (Wide::ONE / found.tolerance).log10() * 2.0))
        };
        // As the cutoff grows, the queries rise and 1/τ² falls. The best is where they cross.
        let crossing = partition_point(0..GRID, |step| {
            sides(step).is_some_and(|(queries, samples)| queries < samples)
        });
        let around = (crossing.saturating_sub(1)..=crossing).filter_map(sides);
        around.map(|(queries, samples)| queries.min(samples)).reduce(f64::max).filter(|&c| c > 0.0)
    }
}

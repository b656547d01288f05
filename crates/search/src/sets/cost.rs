//! How long a search for parities should take by each method, in seconds of one core.

use hardcase_core::counting::{binomial, binomial_sum};

use super::parity::{correlations_per_set, transform};
use super::screen::Scoring;
use crate::coded::CodedTable;
use crate::cost::{PER_PAIR, PER_SPLIT, PER_WORD};

/// Seconds to score one cell, which has so many `counts`.
pub(crate) fn per_cell(rule: Scoring, counts: f64) -> f64 {
    counts * if rule == Scoring::LogRatio { 0.15e-9 } else { 0.07e-9 }
}

/// The seconds of a search for parities, by each of the two methods.
pub(crate) struct ParityCost {
    pub(crate) by_enumeration: f64,
    pub(crate) by_transform: f64,
}

impl ParityCost {
    pub(crate) fn new(table: &CodedTable, rule: Scoring, k: usize) -> Self {
        let (dim, rows) = (table.variables(), table.rows());
        let subclasses = correlations_per_set(table, rule);
        // A pair's cost on the rows left after some halvings.
        let pair = |halvings: usize| {
            let words = rows as f64 / 32.0 / (1 << halvings.min(2)) as f64;
            subclasses as f64 * 2.0 * PER_PAIR + PER_WORD * words.ceil()
        };
        let scoring = if subclasses > 2 { 2.0 * per_cell(rule, subclasses as f64) } else { 0.0 };
        let of_size = |size: usize| {
            let is_split = size + 2 <= k;
            let split = subclasses as f64 * 2.0 * PER_SPLIT + 40.0 * pair(size);
            let per_set = 1.5 * pair(size.saturating_sub(2)) + scoring;
            binomial(dim, size) * (per_set + if is_split { split } else { 0.0 })
        };
        let by_enumeration = (0..=k).map(of_size).sum();
        if dim > transform::MAX_VARIABLES {
            return Self { by_enumeration, by_transform: f64::INFINITY };
        }
        let low = transform::low_variables(dim, rows, subclasses);
        let per_point = subclasses as f64 * 0.5e-9 + scoring;
        let per_transform = rows as f64 * 0.7e-9 + (low as f64).exp2() * per_point;
        Self { by_enumeration, by_transform: binomial_sum(dim - low, k) * per_transform }
    }
}

//! How long a search for parities will take, and the unit costs of every search.
//!
//! The unit is a second of one core. An estimate is a formula in the table's shape, never a timing.
//! It chooses between methods that give the same result, and warns of a long wait.

use hardcase_core::counting::{binomial, binomial_sum};

use crate::parity_screen::correlations_per_set;
use crate::screen::Rule;
use crate::table::CodedTable;
use crate::transform;

/// Seconds to correlate one pair of columns over 32 rows.
pub(crate) const PER_WORD: f64 = 0.04e-9;
/// Seconds to store one correlation.
pub(crate) const PER_PAIR: f64 = 0.2e-9;
/// Seconds to set up a subproblem: its allocations, and a short pass over its columns.
pub(crate) const PER_SPLIT: f64 = 0.25e-6;

/// Seconds to score one cell, which has so many `counts`.
pub(crate) fn per_cell(rule: Rule, counts: f64) -> f64 {
    counts * if rule == Rule::LogRatio { 0.15e-9 } else { 0.07e-9 }
}

/// The seconds of a search for parities, by each of the two methods.
pub(crate) struct ParityCost {
    pub(crate) by_enumeration: f64,
    pub(crate) by_transform: f64,
}

impl ParityCost {
    pub(crate) fn new(table: &CodedTable, rule: Rule, k: usize) -> Self {
        let (dim, rows) = (table.variables(), table.rows());
        let groups = correlations_per_set(table, rule);
        // A pair's cost on the rows left after some halvings.
        let pair = |halvings: usize| {
            let words = rows as f64 / 32.0 / (1 << halvings.min(2)) as f64;
            groups as f64 * 2.0 * PER_PAIR + PER_WORD * words.ceil()
        };
        let scoring = if groups > 2 { 2.0 * per_cell(rule, groups as f64) } else { 0.0 };
        let of_size = |size: usize| {
            let is_split = size + 2 <= k;
            let split = groups as f64 * 2.0 * PER_SPLIT + 40.0 * pair(size);
            let per_set = 1.5 * pair(size.saturating_sub(2)) + scoring;
            binomial(dim, size) * (per_set + if is_split { split } else { 0.0 })
        };
        let by_enumeration = (0..=k).map(of_size).sum();
        if dim > transform::MAX_VARIABLES {
            return Self { by_enumeration, by_transform: f64::INFINITY };
        }
        let low = transform::low_variables(dim, rows, groups);
        let per_point = groups as f64 * 0.5e-9 + scoring;
        let per_transform = rows as f64 * 0.7e-9 + (low as f64).exp2() * per_point;
        Self { by_enumeration, by_transform: binomial_sum(dim - low, k) * per_transform }
    }
}

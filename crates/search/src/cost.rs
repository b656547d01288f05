//! The prices from which the time of a search is estimated, measured on one core with AVX-512.
//!
//! An estimate is a formula in the table's shape, never a timing. It chooses between methods that give
//! the same result, warns of a long wait, and refuses a hopeless search. It changes no answer.

use hardcase_core::counting::binomial;

use crate::coded::CodedTable;

/// Seconds to correlate one pair of columns over 32 rows.
pub(crate) const PER_WORD: f64 = 0.04e-9;
/// Seconds to store one correlation.
pub(crate) const PER_PAIR: f64 = 0.2e-9;
/// Seconds to set up a subproblem: its allocations, and a short pass over its columns.
pub(crate) const PER_SPLIT: f64 = 0.25e-6;

/// The seconds of a search for trees on binary columns, if its bounds pruned nothing.
pub(crate) fn seconds_of_trees(table: &CodedTable, depth: usize) -> f64 {
    let splits = table.variables();
    let depth = depth.min(splits);
    let pair = |halvings: usize| {
        PER_PAIR + PER_WORD * (table.rows() as f64 / 32.0 / (halvings as f64).exp2()).ceil()
    };
    let n = splits as f64;
    let Some(above) = depth.checked_sub(3) else { return n.powi(depth as i32) * pair(0) };
    // The last three levels are solved once for each set of conditions above them.
    let paths: f64 =
        (0..=above).map(|length| binomial(splits, length) * (length as f64).exp2()).sum();
    paths * n * (PER_SPLIT + n * (n + 30.0) * pair(above + 2))
}

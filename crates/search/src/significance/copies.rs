//! Whether equal rows may be copies, and what is left of a p-value if they are.
//!
//! A row is an observation, as in every standard test. Only a table that copying alone would explain
//! is put in doubt.

use rustc_hash::FxHashMap;

use super::independence;
use super::p_value::PValue;
use super::tested::Tested;
use crate::coded::CodedTable;
use crate::contingency::Contingency;

/// The first of each set of equal rows in a table.
pub(super) struct Originals<'a> {
    table: &'a CodedTable<'a>,
    rows: Vec<usize>,
}

impl<'a> Originals<'a> {
    /// Rows of one stratum are equal if their `numbers` are. The result is `None` where nothing points
    /// to copies: if no rows are equal, or two equal rows differ in class, or the table holds every
    /// combination of levels, so that any further row had to repeat one.
    pub(super) fn new(table: &'a CodedTable, numbers: impl Iterator<Item = u32>) -> Option<Self> {
        let mut first_rows = FxHashMap::default();
        for (row, key) in numbers.zip(table.strata_of_rows()).enumerate() {
            let first = *first_rows.entry(key).or_insert(row);
            if table.subclasses()[first] != table.subclasses()[row] {
                return None;
            }
        }
        let rows = Vec::from_iter(first_rows.into_values());
        let combinations = table.cell_count(&Vec::from_iter(0..table.columns()));
        let is_complete = combinations.is_some_and(|count| count <= rows.len() as u64);
        (rows.len() < table.rows() && !is_complete).then_some(Self { table, rows })
    }

    /// The p-value of `concept` when each set of equal rows counts once.
    pub(super) fn p_value(&self, concept: &Tested) -> PValue {
        let cells = concept.cells(self.table);
        let rows = self.rows.iter().filter_map(|&row| Some((row, cells.of_row(row)? as u64)));
        let (once, ln_correction) = (Contingency::of_rows(self.table, rows), concept.ln_correction);
        PValue::from_ln(independence::ln_p_value(&once, ln_correction) + ln_correction)
            .max(concept.p_value)
    }
}

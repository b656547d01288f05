//! The rows of a table as observations, and the test that suits them.

use super::groups::Groups;
use super::independence;
use super::p_value::PValue;
use crate::cells::Cells;
use crate::coded::CodedTable;
use crate::contingency::Contingency;

/// A table, and which of its rows belong together.
pub(crate) struct Study<'a> {
    pub(crate) table: &'a CodedTable<'a>,
    pub(crate) strata: Cells,
    /// Each row's class.
    pub(crate) labels: Vec<u32>,
    pub(crate) groups: Option<Groups<'a>>,
}

impl<'a> Study<'a> {
    pub(super) fn new(table: &'a CodedTable, groups: Option<&'a [u32]>) -> Self {
        let classes = table.classes() as u32;
        let labels = table.subclasses().iter().map(|subclass| subclass % classes).collect();
        Self {
            table,
            strata: Cells::of_strata(table),
            labels,
            groups: groups.map(|numbers| Groups::new(numbers, table.classes())),
        }
    }

    /// The p-value against the independence of `cells` and classes within each stratum, times a
    /// Bonferroni factor. It is exact unless there are groups.
    pub(crate) fn p_value(&self, cells: &Cells, ln_correction: f64) -> PValue {
        let ln_p = match &self.groups {
            Some(groups) => groups.test(&self.labels, &self.strata, cells).ln_p_value,
            None => {
                independence::ln_p_value(&Contingency::of_cells(self.table, cells), ln_correction)
            }
        };
        PValue::from_ln(ln_p + ln_correction)
    }
}

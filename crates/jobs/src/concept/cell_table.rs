//! The cells of a concept as a table of counts and rates.

use std::fmt::{self, Formatter};

use comfy_table::{CellAlignment, Table, presets};
use hardcase_core::text::printable;

use super::NamedConcept;

/// The most cells that a report shows.
const CELLS_SHOWN: usize = 32;
/// The most classes that get a column each.
const CLASSES_SHOWN: usize = 8;

/// One cell's line of the table.
pub(crate) struct CellLine<'a> {
    pub(crate) conditions: &'a [String],
    pub(crate) counts: &'a [u32],
    /// The counts that the strata alone would give it.
    pub(crate) expected: Option<&'a [f64]>,
    /// Its entry in the last column, if the table has one.
    pub(crate) remark: String,
}

impl NamedConcept {
    /// Writes its cells. If it is a rule that `predicts`, the last column has each cell's class.
    pub(crate) fn write_cells(
        &self,
        f: &mut Formatter,
        classes: &[String],
        predicts: bool,
    ) -> fmt::Result {
        let lines = self.cells.iter().map(|cell| CellLine {
            conditions: &cell.conditions,
            counts: &cell.counts,
            expected: cell.expected.as_deref(),
            remark: cell.prediction.clone(),
        });
        write_cells(f, &Vec::from_iter(lines), classes, predicts.then_some("predicts"))
    }
}

/// Writes each cell's rows, the count and rate of each of the `classes`, and its remark if those have
/// a `heading`.
pub(crate) fn write_cells(
    f: &mut Formatter,
    cells: &[CellLine],
    classes: &[String],
    heading: Option<&str>,
) -> fmt::Result {
    let total = |class| cells.iter().map(|cell| f64::from(cell.counts[class])).sum();
    let totals: Vec<f64> = (0..classes.len()).map(total).collect();
    let surprises: Vec<f64> = cells.iter().map(|cell| cell.chi_square(&totals)).collect();
    let shown_classes = largest(&totals, CLASSES_SHOWN);

    let mut header = vec!["cell".into(), "rows".into()];
    header.extend(shown_classes.iter().map(|&class| printable(&classes[class])));
    if cells.iter().any(|cell| cell.expected.is_some()) {
        header.push("by the strata alone".into());
    }
    header.extend(heading.map(printable));
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(header);
    for cell in largest(&surprises, CELLS_SHOWN).into_iter().map(|index| &cells[index]) {
        let remark = heading.map(|_| printable(&cell.remark).into_owned());
        table.add_row(cell.entries(&shown_classes).into_iter().chain(remark));
    }
    for column in table.column_iter_mut().skip(1) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table.trim_fmt().lines().try_for_each(|line| writeln!(f, " {line}"))?;

    if cells.len() > CELLS_SHOWN {
        let cells = cells.len();
        writeln!(f, "  These are the {CELLS_SHOWN} of its {cells} cells that stand out most.")?;
    }
    if classes.len() > CLASSES_SHOWN {
        let classes = classes.len();
        writeln!(f, "  These are the {CLASSES_SHOWN} commonest of the {classes} classes.")?;
    }
    Ok(())
}

impl CellLine<'_> {
    fn size(&self) -> u32 {
        self.counts.iter().sum()
    }

    /// What the cell adds to Pearson's statistic, in a table with these `totals` of each class.
    fn chi_square(&self, totals: &[f64]) -> f64 {
        let share = f64::from(self.size()) / totals.iter().sum::<f64>();
        let term = |class: usize| {
            let expected = self.expected.map_or(share * totals[class], |counts| counts[class]);
            let gap = f64::from(self.counts[class]) - expected;
            if expected > 0.0 { gap * gap / expected } else { 0.0 }
        };
        (0..totals.len()).map(term).sum()
    }

    /// Its entries before the remark, with one for each of these `classes`.
    fn entries(&self, classes: &[usize]) -> Vec<String> {
        let percent = |count: f64| format!("{:.1}%", 100.0 * count / f64::from(self.size().max(1)));
        let conditions =
            if self.conditions.is_empty() { "all".into() } else { self.conditions.join(", ") };
        let mut line = vec![printable(&conditions).into(), self.size().to_string()];
        for count in classes.iter().map(|&class| self.counts[class]) {
            let rate = format!("({})", percent(count.into()));
            line.push(format!("{count} {rate:>8}"));
        }
        if let Some(expected) = self.expected {
            line.push(
                Vec::from_iter(classes.iter().map(|&class| percent(expected[class]))).join(", "),
            );
        }
        line
    }
}

/// The places of the `count` largest `values`, in increasing order.
fn largest(values: &[f64], count: usize) -> Vec<usize> {
    let mut places = Vec::from_iter(0..values.len());
    places.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    places.truncate(count);
    places.sort_unstable();
    places
}

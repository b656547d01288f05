//! Figures under and beside their names, for a report.

use comfy_table::{CellAlignment, Table, presets};
use hardcase_core::text::printable;

/// Lays out `rows`, each after its name, under the names of the `columns`.
pub(crate) fn grid<'a>(
    corner: &str,
    columns: &[String],
    rows: impl Iterator<Item = (&'a str, impl Iterator<Item = String>)>,
) -> String {
    let shown = |name: &str| printable(name).into_owned();
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.add_row([shown(corner)].into_iter().chain(columns.iter().map(|name| shown(name))));
    for (name, figures) in rows {
        table.add_row([shown(name)].into_iter().chain(figures));
    }
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}

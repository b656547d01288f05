//! Users' text as a cell of the CSV files that hardcase writes.

use hardcase_table::value::number;

/// What makes a spreadsheet run a cell as a formula.
const FORMULA_MARKS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

fn looks_like_formula(name: &str) -> bool {
    name.trim_start_matches('\'').starts_with(FORMULA_MARKS) && number(name).is_none()
}

/// A name as a CSV cell that stays text: an apostrophe goes before what looks like a formula.
///
/// ```
/// assert_eq!(hardcase_io::csv_cell("=1+1"), "'=1+1");
/// assert_eq!(hardcase_io::csv_cell("Bath, UK"), "\"Bath, UK\"");
/// ```
pub fn csv_cell(name: &str) -> String {
    let text = if looks_like_formula(name) { format!("'{name}") } else { name.into() };
    let is_plain = !text.contains(|c: char| c.is_whitespace() || ",;|\"".contains(c));
    if is_plain { text } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}

/// Takes off the apostrophe that [`csv_cell`] adds.
#[cfg(feature = "multiclass")]
pub(crate) fn without_formula_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| looks_like_formula(name)).unwrap_or(cell)
}

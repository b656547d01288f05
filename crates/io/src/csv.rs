//! Users' text as a cell of the CSV that hardcase writes, and back.
//!
//! Every output follows this one rule, so that each can be read as the input of another command.

use std::fmt::Write;

use hardcase_core::text::is_obeyed;
use hardcase_table::value::number;

/// The first characters that make a spreadsheet run a cell as a formula.
const FORMULA_MARKS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// A number is no formula, and nor is a sign alone.
fn looks_like_formula(name: &str) -> bool {
    let bare = name.trim_start_matches('\'');
    bare.starts_with(FORMULA_MARKS) && bare.len() > 1 && number(name).is_none()
}

/// A name as a CSV cell that neither a spreadsheet nor a terminal will obey.
///
/// An apostrophe goes before what looks like a formula. Separators, tabs and line breaks are kept,
/// inside quotes, and other control characters are escaped. Hardcase's readers undo all three.
///
/// ```
/// assert_eq!(hardcase_io::csv_cell("=1+1"), "'=1+1");
/// assert_eq!(hardcase_io::csv_cell("Bath, UK"), "\"Bath, UK\"");
/// assert_eq!(hardcase_io::csv_cell("\x1b[2J"), r"\u{1b}[2J");
/// ```
pub fn csv_cell(name: &str) -> String {
    let mut text = String::from(if looks_like_formula(name) { "'" } else { "" });
    for (at, c) in name.char_indices() {
        let rest = &name[at..];
        let is_layout = matches!(c, '\n' | '\t') || rest.starts_with("\r\n");
        if is_obeyed(c) && !is_layout || escaped(rest).is_some() {
            _ = write!(text, "{}", c.escape_unicode());
        } else {
            text.push(c);
        }
    }
    let is_plain = !text.contains([',', ';', '|', '"', '\t', '\n']) && text.trim() == text;
    if is_plain { text } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}

/// The name for which [`csv_cell`] writes `cell`, once the quotes are off.
pub fn name_in_cell(cell: &str) -> String {
    let mut name = String::new();
    let mut rest = cell;
    while let Some(first) = rest.chars().next() {
        let (c, after) = escaped(rest).unwrap_or((first, &rest[first.len_utf8()..]));
        name.push(c);
        rest = after;
    }
    name.strip_prefix('\'').filter(|bare| looks_like_formula(bare)).unwrap_or(&name).into()
}

/// If `text` starts with an escape that [`csv_cell`] could write, its character and what follows.
fn escaped(text: &str) -> Option<(char, &str)> {
    let digits = text.strip_prefix("\\u{")?;
    let length = digits.bytes().take(5).position(|byte| byte == b'}')?;
    let c = char::from_u32(u32::from_str_radix(&digits[..length], 16).ok()?)?;
    (is_obeyed(c) || c == '\\').then(|| (c, &digits[length + 1..]))
}

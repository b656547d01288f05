//! Which separator and which decimal mark a file uses.

use std::fmt;

use hardcase_table::value::number as finite;

use super::blocks::Block;
use super::records::{Records, content};

const SEPARATORS: &[u8] = b",|;\t";
const SAMPLED_ROWS: usize = 100;
const SAMPLED_CELLS: usize = 20_000;

/// One record near the top of the file.
#[derive(Clone)]
pub(crate) struct Row<'a> {
    pub(crate) line: usize,
    /// Without padding, quotes, and empty cells at the end.
    pub(crate) cells: Vec<&'a str>,
    /// The number of fields, empty ones included.
    pub(crate) fields: usize,
}

impl<'a> Row<'a> {
    pub(crate) fn new(line: usize, fields: &[&'a str]) -> Self {
        let mut cells: Vec<_> = fields.iter().map(|field| content(field)).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        Self { line, cells, fields: fields.len() }
    }

    /// Whether the row was split inside quotes that belong to another separator.
    fn is_torn(&self) -> bool {
        self.cells.iter().any(|cell| {
            cell.split_once('"').is_some_and(|(before, after)| {
                before.ends_with([' ', ',', ';', '|', '\t']) && after.matches('"').count() % 2 == 0
            })
        })
    }

    pub(crate) fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).copied().unwrap_or("")
    }
}

/// How a file separates its cells and writes its numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub(crate) separator: u8,
    /// Whether the file is a grid of numbers, in which `40%` and `2/5` are numbers too.
    pub(crate) is_grid: bool,
    points: bool,
    commas: bool,
}

impl Dialect {
    /// The dialect of the file that starts with `head`, and its first rows.
    ///
    /// Unless it is given, a separator must split most of the later rows, since the early ones may be titles. If
    /// several do, the one that leaves the most numbers wins. Spaces are the last resort.
    pub(crate) fn detect(
        head: &Block,
        separator: Option<u8>,
        is_grid: bool,
    ) -> (Self, Vec<Row<'_>>) {
        if let Some(separator) = separator {
            let rows = sample(head, separator);
            return (Self::with_marks(separator, is_grid, &rows), rows);
        }
        let attempt = |separator| {
            let rows = sample(head, separator);
            let split = later(&rows).iter().filter(|row| row.fields > 1 && !row.is_torn()).count();
            (2 * split > later(&rows).len())
                .then(|| (Self::with_marks(separator, is_grid, &rows), rows))
        };
        let candidates = SEPARATORS.iter().filter_map(|&separator| attempt(separator));
        let best = candidates.max_by(|a, b| a.0.merit(&a.1).total_cmp(&b.0.merit(&b.1)));
        let one_column = || (Self::with_marks(b',', is_grid, &[]), sample(head, b','));
        best.or_else(|| attempt(b' ')).unwrap_or_else(one_column)
    }

    /// A file has one decimal mark. "1,234" and "1.234" are no evidence for either, and count
    /// against their mark in a column that also has bare whole numbers.
    fn with_marks(separator: u8, is_grid: bool, rows: &[Row]) -> Self {
        let either = Self { separator, is_grid, points: true, commas: true };
        let marked = |mark| {
            let cells = rows.iter().flat_map(|row| &row.cells);
            cells.filter(move |cell| cell.contains(mark) && either.number(cell).is_some())
        };
        let decisive = |mark| marked(mark).any(|cell| !could_group_thousands(cell, mark));
        let groups = |mark| {
            let data = rows.get(1..).unwrap_or(&[]);
            (0..usual_width(rows)).any(|at| {
                data.iter().any(|row| could_group_thousands(row.cell(at), mark))
                    && data.iter().any(|row| row.cell(at).parse::<i64>().is_ok())
            })
        };
        let used = |mark| marked(mark).next().is_some();
        let (points, commas) = match separator {
            b',' => (true, false),
            _ if decisive('.') => (true, false),
            _ if decisive(',') => (false, true),
            b';' if used(',') => (groups(','), !groups(',')),
            b';' if used('.') => (!groups('.'), groups('.')),
            _ => (true, !used('.') && !used(',')),
        };
        Self { separator, is_grid, points, commas }
    }

    /// The share of cells that are numbers, less the shares of cells and of rows that are left unsplit.
    fn merit(&self, rows: &[Row]) -> f64 {
        let cells = || later(rows).iter().flat_map(|row| &row.cells);
        let score = |cell: &&str| match self.number(cell) {
            Some(_) => 1.0,
            None => -f64::from(cell.bytes().any(|byte| SEPARATORS.contains(&byte))),
        };
        let unsplit = rows.iter().filter(|row| row.fields == 1).count();
        cells().map(score).sum::<f64>() / cells().count() as f64
            - unsplit as f64 / rows.len() as f64
    }

    /// The finite number that `field` spells, if any.
    #[inline]
    pub(crate) fn number(&self, field: &str) -> Option<f64> {
        match field.as_bytes() {
            [digit @ b'0'..=b'9'] => Some(f64::from(digit - b'0')),
            _ if self.points => finite(field).or_else(|| self.unusual_number(field)),
            _ => self.unusual_number(field),
        }
    }

    #[inline(never)]
    fn unusual_number(&self, field: &str) -> Option<f64> {
        let mut cell = content(field);
        if self.is_grid {
            if let Some((part, whole)) = cell.split_once('/') {
                return Some(finite(part.trim())? / finite(whole.trim())?)
                    .filter(|x| x.is_finite());
            }
            cell = cell.trim_end_matches('%').trim_end();
        }
        if !cell.ends_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        let (sign, cell) = cell.strip_prefix('−').map_or((1.0, cell), |size| (-1.0, size));
        let size = match cell.split_once(',') {
            Some((whole, fraction)) if self.commas => finite(&[whole, fraction].join(".")),
            _ if !self.points && cell.contains('.') => None,
            _ => finite(cell),
        };
        Some(sign * size?)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let separator = match self.separator {
            b',' => "comma",
            b';' => "semicolon",
            b'\t' => "tab",
            b'|' => "bar",
            b' ' => "space",
            other => &format!("{:?}", char::from(other)),
        };
        write!(f, "{separator}-separated{}", if self.points { "" } else { " with decimal commas" })
    }
}

fn could_group_thousands(cell: &str, mark: char) -> bool {
    cell.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(whole, fraction)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3
    })
}

fn sample(head: &Block, separator: u8) -> Vec<Row<'_>> {
    let mut records = Records::new(head, separator);
    let mut fields = Vec::new();
    let mut rows = Vec::new();
    let mut cells = 0;
    while rows.len() < SAMPLED_ROWS && (cells < SAMPLED_CELLS || rows.len() < 16) {
        let Ok(Some(line)) = records.read(&mut fields) else { break };
        cells += fields.len();
        rows.push(Row::new(line, &fields));
    }
    rows
}

/// The second half of the sampled rows, which is past any title or header.
pub(super) fn later<'a, 'b>(rows: &'a [Row<'b>]) -> &'a [Row<'b>] {
    &rows[rows.len() / 2..]
}

/// The number of columns. Most later rows have as many fields, but for any that are empty in all.
pub(crate) fn usual_width(rows: &[Row]) -> usize {
    let support = |fields| later(rows).iter().filter(|row| row.fields == fields).count();
    let usual = later(rows).iter().map(|row| row.fields).max_by_key(|&n| (support(n), n));
    let typical = later(rows).iter().filter(|row| Some(row.fields) == usual);
    typical.map(|row| row.cells.len()).max().unwrap_or(0)
}

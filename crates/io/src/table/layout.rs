//! Where a table's title, header, index column and data are.

use super::MAX_COLUMNS;
use super::dialect::{Dialect, Row, later, usual_width};
use super::header::{Header, USUAL_LABELS};
use super::value::{is_missing, truth, word};
use crate::text::counted;
use crate::{Error, Result};

/// The parts of a delimited table.
pub(super) struct Layout {
    pub(super) header: Header,
    /// Whether each row opens with a row name, which is not one of the header's columns.
    pub(super) indexed: bool,
    /// Records that start before this line are not data.
    pub(super) first_line: usize,
    pub(super) notes: Vec<String>,
}

impl Layout {
    /// Finds the layout from the first `rows` of the file. `expected` names columns that the user
    /// asked for, which marks a header even if it is mostly numbers.
    pub(super) fn detect(
        file: &str,
        dialect: Dialect,
        rows: &[Row],
        expected: &[&str],
    ) -> Result<Self> {
        let width = usual_width(rows);
        if width == 0 {
            return Err(Error::new(file, "the file is empty"));
        }
        if width > MAX_COLUMNS {
            let cause = format!("the table has {width} columns; the limit is {MAX_COLUMNS}");
            return Err(Error::new(file, cause));
        }
        let top = Top::new(dialect, rows, width);
        let start = (0..rows.len()).find(|&row| !top.is_title(row)).unwrap_or(0);
        let first = &rows[start];

        let (skipped, names, indexed) = if top.is_header(start, expected) {
            let names = uncommented(first, dialect);
            let indexed = names.len() > 1 && matches!(names[0], "" | "Unnamed: 0" | "...1");
            (start, Some(names[usize::from(indexed)..].to_vec()), indexed)
        } else if let Some(above) = start.checked_sub(1).filter(|&row| top.lacks_one_name(row)) {
            let indexed = rows[above].fields < width;
            if indexed && !top.has_row_names(start) {
                let cause = format!("the header has {} names for {width} columns", width - 1);
                return Err(Error::new(file, cause).at_line(rows[above].line));
            }
            let mut names = rows[above].cells.clone();
            names.resize(width - usize::from(indexed), "");
            (above, Some(names), indexed)
        } else {
            // With no header to end the title, a short row of data must not pass for part of it.
            (rows[..start].iter().take_while(|row| top.is_prose(row)).count(), None, false)
        };

        // A lone column of decimal commas looks like two columns under a title.
        let names_a_column = |row: &&Row| row.cells.iter().any(|cell| expected.contains(cell));
        if let Some(row) = rows[..skipped].iter().find(names_a_column).filter(|_| names.is_none()) {
            let found = counted(row.cells.len(), "name");
            let cause = format!(
                "the header has {found}, but the rows have {width} cells; are the commas decimal marks?"
            );
            return Err(Error::new(file, cause).at_line(row.line));
        }

        let mut notes = Vec::new();
        if skipped > 0 {
            notes.push(format!("skipped {} above the table", counted(skipped, "line")));
        }
        if indexed {
            notes.push("skipped the first column, which has no name: it holds row names".into());
        }
        let first_line = rows[skipped].line + usize::from(names.is_some());
        let header = match names {
            Some(names) => Header::named(file, names.into_iter().map(word).collect()),
            None => Header::unnamed(file, width),
        };
        Ok(Self { header, indexed, first_line, notes })
    }
}

/// The first rows of a file, and what its data looks like.
struct Top<'a> {
    dialect: Dialect,
    rows: &'a [Row<'a>],
    width: usize,
    /// The columns that mostly hold numbers.
    numeric: Vec<usize>,
}

impl<'a> Top<'a> {
    fn new(dialect: Dialect, rows: &'a [Row<'a>], width: usize) -> Self {
        let data = later(rows);
        let numbers = |at| data.iter().filter(|row| dialect.number(row.cell(at)).is_some()).count();
        let numeric = (0..width).filter(|&column| 2 * numbers(column) > data.len()).collect();
        Self { dialect, rows, width, numeric }
    }

    fn is_name(&self, cell: &str) -> bool {
        self.dialect.number(cell).is_none() && !is_missing(cell)
    }

    fn is_prose(&self, row: &Row) -> bool {
        self.is_name(row.cell(0)) && (row.fields < self.width || row.cells.len() == 1)
            || self.dialect.separator == b' ' && row.cells.len() > self.width
            || row.cell(0).starts_with('#')
    }

    /// A row that is too short is a title. So is one that stands apart, above a clear header.
    fn is_title(&self, at: usize) -> bool {
        let (row, below) = (&self.rows[at], &self.rows[at + 1..]);
        let comment = row.cell(0).starts_with('#');
        let apart = comment
            || row.cells.len() > self.width
            || below.first().is_some_and(|next| next.line > row.line + 1);
        let clear_header = |row: &Row| {
            let mut cells = self.numeric.iter().map(|&column| row.cell(column));
            let filled = cells.clone().any(|cell| !cell.is_empty());
            filled
                && row.cells.len() + 1 >= self.width
                && cells.all(|cell| cell.is_empty() || self.is_name(cell))
        };
        let free_text = comment || self.dialect.separator == b' ';
        row.cells.len() < self.width
            || free_text
                && self.is_name(row.cell(0))
                && uncommented(row, self.dialect).len() != self.width
            || apart && below.iter().take(20).any(clear_header)
    }

    fn is_header(&self, at: usize, expected: &[&str]) -> bool {
        let (cells, below) = (uncommented(&self.rows[at], self.dialect), &self.rows[at + 1..]);
        let recurs =
            |at: usize| below.iter().any(|row| row.cell(at).eq_ignore_ascii_case(cells[at]));
        let mut columns = 0..cells.len();

        // Numbers among the names must be few, or evenly spaced as years and wavelengths are.
        // Otherwise this is a row of data with a slip in it.
        let above_numbers = || self.numeric.iter().filter_map(|&at| cells.get(at));
        let names = above_numbers().filter(|cell| self.is_name(cell)).count();
        let numbers: Vec<_> =
            above_numbers().filter_map(|cell| self.dialect.number(cell)).collect();
        let name_above_numbers = names > numbers.len() || names > 0 && evenly_spaced(&numbers);
        let known_name = columns.clone().any(|at| {
            let mut known = USUAL_LABELS.iter().chain(expected);
            known.any(|name| name.len() > 1 && name.eq_ignore_ascii_case(cells[at]))
                && self.is_name(cells[at])
                && !recurs(at)
        });
        // pandas numbers the columns of a bare array.
        let numbered = cells.strip_prefix(&[""]).unwrap_or(&cells);
        let counts_up = (cells.len() > 2 || cells == ["", "0"])
            && numbered.iter().enumerate().all(|(at, cell)| cell.parse() == Ok(at))
            && !columns.clone().all(recurs);
        let new_words = columns
            .all(|at| (self.is_name(cells[at]) || at == 0 && cells[0].is_empty()) && !recurs(at))
            && !cells.iter().all(|cell| truth(cell).is_some());
        name_above_numbers || known_name || counts_up || new_words
    }

    /// R's `write.table` gives the row names no heading.
    fn lacks_one_name(&self, at: usize) -> bool {
        let cells = &self.rows[at].cells;
        cells.len() > 1
            && cells.len() + 1 == self.width
            && cells.iter().all(|cell| self.is_name(cell))
    }

    fn has_row_names(&self, from: usize) -> bool {
        let names: Vec<_> = self.rows[from..].iter().map(|row| row.cell(0)).collect();
        names.iter().enumerate().all(|(at, name)| {
            (self.is_name(name) || name.parse::<u64>().is_ok()) && !names[..at].contains(name)
        })
    }
}

fn evenly_spaced(numbers: &[f64]) -> bool {
    let [first, second, ..] = numbers else { return false };
    let step = second - first;
    numbers.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < step.abs() / 4.0)
}

/// NumPy's `savetxt` writes its header as a comment.
pub(crate) fn uncommented<'a>(row: &Row<'a>, dialect: Dialect) -> Vec<&'a str> {
    let mut cells = row.cells.clone();
    match cells.first().copied() {
        Some("#") if dialect.separator == b' ' => _ = cells.remove(0),
        Some(first) => cells[0] = first.strip_prefix("# ").unwrap_or(first),
        None => {}
    }
    cells
}

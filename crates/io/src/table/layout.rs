//! Where a table's title, header, row names and data are.
//!
//! Each column gets a kind from its later rows. The first row that is as wide as the table is its
//! header if it does not fit those kinds, and the lines above it are a title.

use hardcase_core::text::counted;
use hardcase_table::value::{is_usual_gap, truth};
use hardcase_table::{Columns, Header};
use rustc_hash::FxHashSet;

use super::dialect::{Dialect, Row, later, usual_width};
use super::options::TableOptions;
use super::records::word;
use crate::limits::check_size;
use crate::{Error, Result};

/// What pandas, R and readr write above a column of row names.
pub(crate) const INDEX_HEADINGS: [&str; 3] = ["", "Unnamed: 0", "...1"];

/// The parts of a delimited table.
pub(super) struct Layout {
    pub(super) header: Header,
    /// Whether there are several names and one is no number, so that no row of data can equal them.
    pub(super) has_worded_header: bool,
    /// Whether each row opens with a row name, which is not one of the header's columns.
    pub(super) indexed: bool,
    /// Records that start before this line are not data.
    pub(super) first_line: usize,
    /// The lines just above and just below the header of a grid, which may name its axes.
    #[cfg_attr(not(feature = "multiclass"), allow(dead_code, reason = "only a matrix reads it"))]
    pub(super) captions: [Option<String>; 2],
    pub(super) notes: Vec<String>,
}

impl Layout {
    /// Finds the layout from the first `rows` of the file. `expected` names columns that the user
    /// asked for. A grid keeps its row names as a column.
    pub(super) fn detect(
        file: &str,
        dialect: Dialect,
        rows: &[Row],
        options: &TableOptions,
        expected: &[&str],
    ) -> Result<Self> {
        let width = usual_width(rows);
        if width == 0 {
            let below =
                options.skip.map(|skip| format!(" below its first {}", counted(skip, "line")));
            return Err(Error::of_file(
                file,
                format!("the file is empty{}", below.unwrap_or_default()),
            ));
        }
        check_size(file, 1, width)?;
        let top = Top::new(dialect, options, rows, width);
        let start = match options.skip {
            Some(_) => usize::from(rows.len() > 1 && top.lacks_one_name(0)),
            None => (0..rows.len()).find(|&row| !top.is_title(row)).unwrap_or(0),
        };
        // Rows whose last cell is empty look like titles, and may stand between the two.
        let mut above = (0..start).rev().take_while(|&row| rows[row + 1].fields >= width);
        let short_header =
            above.find(|&row| options.header != Some(false) && top.lacks_one_name(row));
        let is_header = match options.header {
            Some(stated) => stated && short_header.is_none(),
            None => top.is_header(start, expected).ok_or_else(|| {
                let cause = "this row may be data, or a header that numbers the columns";
                let error = Error::of_file(file, cause).at_line(rows[start].line);
                error.with_hint("header", "yes or no says which")
            })?,
        };

        let (at, mut names) = match short_header {
            _ if is_header => (start, Some(uncommented(&rows[start], dialect))),
            Some(at) if rows[at].fields == width => {
                (at, Some([&rows[at].cells, &[""][..]].concat()))
            }
            Some(at) if top.has_row_names(start) => {
                (at, Some([&[""][..], &rows[at].cells].concat()))
            }
            Some(at) => {
                let cause = format!("the header has {} names for {width} columns", width - 1);
                return Err(Error::of_file(file, cause).at_line(rows[at].line));
            }
            // With no header to end the title, a short row of data must not pass for part of it.
            None => (rows[..start].iter().take_while(|row| top.is_prose(row)).count(), None),
        };
        let has_index =
            |names: &&mut Vec<&str>| names.len() > 1 && INDEX_HEADINGS.contains(&names[0]);
        let index = names.as_mut().filter(has_index).filter(|_| !dialect.is_grid);
        let indexed = index.map(|names| names.remove(0)).is_some();
        // pandas prints the name of the rows on a line of its own, below the header.
        let is_caption = |row: &&Row| names.is_some() && dialect.is_grid && top.is_prose(row);
        let below =
            rows.get(at + 1).filter(is_caption).filter(|row| width > 1 && row.cells.len() == 1);

        let mut notes = Vec::new();
        if at > 0 {
            notes.push(format!("skipped {} above the table", counted(at, "line")));
        }
        if indexed {
            notes.push("skipped the first column, which has no name: it holds row names".into());
        }
        let is_worded =
            |names: &Vec<&str>| names.len() > 1 && names.iter().any(|name| top.is_name(name));
        Ok(Self {
            has_worded_header: names.as_ref().is_some_and(is_worded),
            indexed,
            first_line: below.unwrap_or(&rows[at]).line + usize::from(names.is_some()),
            captions: [rows[..at].last(), below].map(|row| Some(row?.cells.join(" "))),
            notes,
            header: match names {
                Some(names) => Header::named(names.into_iter().map(word).collect()),
                None => Header::unnamed(width),
            }
            .in_file(file),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Gap,
    Number,
    /// Any other text that starts with a digit and has at least four, as a date or a time does.
    Figure,
    Word,
}

/// The first rows of a file, and what its data looks like.
struct Top<'a> {
    dialect: Dialect,
    options: &'a TableOptions,
    rows: &'a [Row<'a>],
    width: usize,
    /// The commonest kind of value in each column, which is `Gap` only if it has no values.
    kinds: Vec<Kind>,
}

impl<'a> Top<'a> {
    fn new(dialect: Dialect, options: &'a TableOptions, rows: &'a [Row<'a>], width: usize) -> Self {
        let top = Self { dialect, options, rows, width, kinds: Vec::new() };
        let commonest = |column: usize| {
            let mut counts = [0; 4];
            later(rows).iter().for_each(|row| counts[top.kind(row.cell(column)) as usize] += 1);
            let kinds = [Kind::Number, Kind::Figure, Kind::Word].into_iter();
            let found = kinds.filter(|&kind| counts[kind as usize] > 0);
            found.max_by_key(|&kind| counts[kind as usize]).unwrap_or(Kind::Gap)
        };
        Self { kinds: (0..width).map(commonest).collect(), ..top }
    }

    fn kind(&self, cell: &str) -> Kind {
        let is_digit = |c: char| c.is_ascii_digit();
        match cell {
            _ if self.dialect.number(cell).is_some() => Kind::Number,
            _ if is_usual_gap(cell) || self.options.is_missing(cell) => Kind::Gap,
            _ if cell.starts_with(is_digit) && cell.matches(is_digit).count() >= 4 => Kind::Figure,
            _ if cell.parse::<f64>().is_ok() => Kind::Number,
            _ => Kind::Word,
        }
    }

    fn is_name(&self, cell: &str) -> bool {
        matches!(self.kind(cell), Kind::Figure | Kind::Word)
    }

    /// Whether no row below the row `at` has `cell` in this `column`.
    fn is_new(&self, at: usize, column: usize, cell: &str) -> bool {
        self.rows[at + 1..].iter().all(|row| !row.cell(column).eq_ignore_ascii_case(cell))
    }

    /// The evidence that the row `at` is data, and that it is a header: how many of its cells are
    /// numbers or figures like their column, and how many are new values of another kind.
    fn fits_and_misfits(&self, at: usize) -> (usize, usize) {
        let cells = uncommented(&self.rows[at], self.dialect);
        // Where files were joined, the header comes again. The reader then refuses it by its line.
        let is_repeated = cells.iter().all(|cell| self.is_name(cell))
            && self.rows[at + 1..].iter().any(|row| row.cells == cells);
        let (mut fits, mut misfits) = (0, 0);
        for (column, (cell, &usual)) in cells.into_iter().zip(&self.kinds).enumerate() {
            match (self.kind(cell), usual) {
                (Kind::Gap, _) | (_, Kind::Gap) | (Kind::Word, Kind::Word) => {}
                (kind, _) if kind == usual => fits += 1,
                _ => {
                    misfits += usize::from(
                        is_repeated && usual == Kind::Number || self.is_new(at, column, cell),
                    )
                }
            }
        }
        (fits, misfits)
    }

    fn is_prose(&self, row: &Row) -> bool {
        self.is_name(row.cell(0)) && (row.fields < self.width || row.cells.len() == 1)
            || self.dialect.separator == b' ' && row.cells.len() > self.width
            || row.cell(0).starts_with('#')
    }

    /// A row that is too short is a title. So is one that stands apart, above a clear header.
    fn is_title(&self, at: usize) -> bool {
        let row = &self.rows[at];
        let below = &self.rows[at + 1..];
        let comment = row.cell(0).starts_with('#');
        let apart = comment
            || row.cells.len() > self.width
            || below.first().is_some_and(|next| next.line > row.line + 1);
        let is_clear_header = |at: usize| {
            self.rows[at].cells.len() + 1 >= self.width
                && matches!(self.fits_and_misfits(at), (0, 1..))
        };
        row.cells.len() < self.width
            || (comment || self.dialect.separator == b' ')
                && self.is_name(row.cell(0))
                && uncommented(row, self.dialect).len() != self.width
            || apart && (at + 1..self.rows.len()).take(20).any(is_clear_header)
    }

    /// Whether the row `at` is a header, or `None` if it may as well be data.
    fn is_header(&self, at: usize, expected: &[&str]) -> Option<bool> {
        let cells = uncommented(&self.rows[at], self.dialect);
        let below = &self.rows[at + 1..];
        let is_new = |column: usize| self.is_new(at, column, cells[column]);
        let is_new_name = |at: usize| self.is_name(cells[at]) && is_new(at);
        let asked = Columns::USUAL_LABELS.iter().chain(expected).filter(|name| name.len() > 1);
        let asked: FxHashSet<_> = asked.map(|name| name.to_lowercase()).collect();
        let (fits, misfits) = self.fits_and_misfits(at);
        let mut columns = 0..cells.len();
        let all_words = fits == 0
            && columns.clone().all(|at| is_new_name(at) || at == 0 && cells[0].is_empty())
            && !cells.iter().all(|cell| truth(cell).is_some());
        let has_asked =
            columns.clone().any(|at| asked.contains(&cells[at].to_lowercase()) && is_new_name(at));
        // Where the numbers are evenly spaced, as wavelengths are, one name among them is enough.
        let numbers: Vec<_> = cells.iter().filter_map(|cell| self.dialect.number(cell)).collect();
        let is_series = evenly_spaced(&numbers)
            && (numbers.len() > 2
                || numbers.iter().all(|x| x.fract() == 0.0) && numbers.is_sorted());
        if all_words || has_asked || misfits > fits || misfits > 0 && is_series {
            return Some(true);
        }
        let corner = cells.iter().take_while(|cell| self.dialect.number(cell).is_none()).count();
        if self.dialect.is_grid {
            // Any other row of numbers is left to the caller, who knows how many rows there must be.
            let is_indexed = cells[0].is_empty() && numbers.iter().all(|x| x.fract() == 0.0);
            return Some(
                corner > 0 && (self.names_the_rows(at) || is_indexed && self.has_row_names(at + 1)),
            );
        }

        // A header of numbers increases, as years do, and as the numbers that pandas gives an array do.
        let increases = |cells: &[&str]| {
            let numbers = cells.iter().skip(corner).map(|cell| cell.parse::<usize>().ok());
            numbers.collect::<Option<Vec<_>>>().is_some_and(|all| all.is_sorted_by(|a, b| a < b))
        };
        if below.is_empty() || numbers.is_empty() || !increases(&cells) || !columns.any(is_new) {
            return Some(false);
        }
        let from_zero = numbers.iter().zip(0..).all(|(&x, at)| x == f64::from(at));
        if from_zero && (cells[..corner] == [""] || corner == 0 && numbers.len() > 2) {
            return Some(true);
        }
        let is_like = |row: &Row| row.cells.len() == cells.len() && increases(&row.cells);
        let tops_its_column = |(column, &x): (usize, &f64)| {
            below.iter().all(|row| self.dialect.number(row.cell(column)) < Some(x))
        };
        let stands_out =
            corner > 0 && (0..corner).all(is_new) && (corner..).zip(&numbers).all(tops_its_column);
        if !stands_out && (numbers.len() < 2 + corner.min(1) || below.iter().any(is_like)) {
            return Some(false);
        }
        let names: FxHashSet<_> = cells.iter().collect();
        let are_expected = expected.len() > 1 && expected.iter().all(|name| names.contains(name));
        (are_expected || corner > 0 && numbers.len() > 3 && evenly_spaced(&numbers)).then_some(true)
    }

    /// Whether the row `at` has most of the names that open the rows below it, as in a cross-tabulation.
    fn names_the_rows(&self, at: usize) -> bool {
        let names: FxHashSet<_> = self.rows[at].cells.iter().collect();
        let below = &self.rows[at + 1..];
        let named: FxHashSet<_> =
            below.iter().map(|row| row.cell(0)).filter(|name| names.contains(name)).collect();
        named.len() > 1 && 2 * named.len() > below.len()
    }

    /// Whether the row `at` is a header as R's `write.table` writes it, with nothing above the row names.
    fn lacks_one_name(&self, at: usize) -> bool {
        let cells = &self.rows[at].cells;
        cells.len() > 1
            && cells.len() + 1 == self.width
            && (cells.iter().all(|cell| self.is_name(cell))
                || self.dialect.is_grid && self.names_the_rows(at))
    }

    /// Whether the rows `from` here on open with distinct words or whole numbers.
    fn has_row_names(&self, from: usize) -> bool {
        let mut seen = FxHashSet::default();
        let mut names = self.rows[from..].iter().map(|row| row.cell(0));
        names.all(|name| (self.is_name(name) || name.parse::<u64>().is_ok()) && seen.insert(name))
    }
}

/// Whether there are several numbers, and each step between them is within a quarter of the first.
fn evenly_spaced(numbers: &[f64]) -> bool {
    let [first, second, ..] = numbers else { return false };
    let step = second - first;
    numbers.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < step.abs() / 4.0)
}

/// The cells of `row` without the `#` that NumPy's `savetxt` puts before a header.
fn uncommented<'a>(row: &Row<'a>, dialect: Dialect) -> Vec<&'a str> {
    let mut cells = row.cells.clone();
    match cells.first().copied() {
        Some("#") if dialect.separator == b' ' && cells.len() > 1 => _ = cells.remove(0),
        Some(first) => cells[0] = first.strip_prefix("# ").unwrap_or(first),
        None => {}
    }
    cells
}

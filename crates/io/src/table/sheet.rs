//! A grid of numbers with perhaps a header and row names, as the reader of tables finds it.

use hardcase_table::value::number;
use hardcase_table::{Column, Frame, Header, Request, Role, Wanted};
use ndarray::Array2;

use super::delimited::Delimited;
use super::layout::INDEX_HEADINGS;
use super::options::TableOptions;
use crate::csv::name_in_cell;
use crate::{Input, Result};

/// What hardcase writes above the names of a matrix's rows.
pub(crate) const CORNER: &str = r"true\observed";

/// The rows that are copied from every column at a time, which keeps their part of the array in cache.
const TILE_ROWS: usize = 64;

/// Delimited text whose cells are numbers, percentages or fractions.
///
/// Names that are words show in the text. Names that are numbers show only in the shape, so the
/// caller, who knows the shape, [lifts](Self::lift_header) them out of the numbers.
pub(crate) struct Sheet {
    pub(crate) frame: Frame,
    /// The heading of every column, the row names included.
    pub(crate) headings: Option<Vec<String>>,
    /// The lines just above and just below the header, if they hold anything else.
    pub(crate) captions: [Option<String>; 2],
    pub(crate) has_row_names: bool,
    pub(crate) has_percent_signs: bool,
    /// How the cells are separated, in words.
    pub(crate) format: String,
    pub(crate) notes: Vec<String>,
    /// 1 if the frame's first row was lifted into the headings, and otherwise 0.
    first_row: usize,
}

impl Sheet {
    /// Of the `options`, only the delimiter and the encoding count. `check` may refuse the number of
    /// columns before any are read. `empty_rows` is as in [`Request`].
    pub(crate) fn read(
        input: Input,
        options: &TableOptions,
        empty_rows: bool,
        check: &dyn Fn(usize) -> Result<()>,
    ) -> Result<Self> {
        // A class may be called NA. Among numbers, the usual marks are still gaps.
        let missing = vec![String::new()];
        let options = TableOptions { skip: None, header: None, missing, ..options.clone() };
        let is_indexed = |header: &Header| {
            let corner = header.names().filter(|names| names.len() > 1).map(|names| &*names[0]);
            corner.is_some_and(|corner| INDEX_HEADINGS.contains(&corner) || corner == CORNER)
        };
        let all = |header: &Header| {
            let role =
                |at| if at == 0 && is_indexed(header) { Role::Categories } else { Role::Feature };
            let wanted =
                (0..header.width()).map(|position| Wanted { position, role: role(position) });
            check(header.width()).map(|()| wanted.collect())
        };
        let request = Request { empty_rows, ..Request::new(&all) };
        let (text, blocks) = Delimited::open(input, &options, &request, true)?;
        let frame = text.read(blocks)?;
        let words = frame.columns[0].categories().unwrap_or_default();
        let is_worded =
            words.iter().filter(|word| number(word).is_none()).count() * 2 > words.len();
        Ok(Self {
            headings: frame
                .header
                .names()
                .map(|all| all.iter().map(|name| name_in_cell(name)).collect()),
            captions: text.layout.captions.clone(),
            has_row_names: frame.columns.len() > 1 && (is_worded || is_indexed(&frame.header)),
            has_percent_signs: text.has_percent_signs,
            format: text.dialect.to_string(),
            notes: text.layout.notes.clone(),
            first_row: 0,
            frame,
        })
    }

    /// The rows and the columns of numbers.
    pub(crate) fn shape(&self) -> (usize, usize) {
        (
            self.frame.rows - self.first_row,
            self.frame.columns.len() - usize::from(self.has_row_names),
        )
    }

    /// The cells of the first row, if there is no header yet.
    pub(crate) fn first_cells(&self) -> Option<Vec<String>> {
        let first = |column: &Column| spelled(&column.select(&[0])).swap_remove(0);
        self.headings.is_none().then(|| self.frame.columns.iter().map(first).collect())
    }

    /// Takes the first row of numbers for the header.
    pub(crate) fn lift_header(&mut self) {
        (self.headings, self.first_row) = (self.first_cells(), 1);
    }

    /// The cells of the first column, whether or not they are row names.
    pub(crate) fn first_column(&self) -> Vec<String> {
        spelled(&self.frame.columns[0]).split_off(self.first_row)
    }

    /// The heading of each column of numbers.
    pub(crate) fn column_names(&self) -> Option<Vec<String>> {
        Some(self.headings.as_ref()?[usize::from(self.has_row_names)..].to_vec())
    }

    /// The numbers, with NaN for a gap. `check` may refuse a cell, given its number.
    pub(crate) fn numbers(&self, check: impl Fn(f64) -> Result<()>) -> Result<Array2<f64>> {
        let (rows, width) = self.shape();
        let first = usize::from(self.has_row_names);
        let checked = |(at, column): (usize, &'_ Column)| {
            let numbers = column.numbers().map_err(|error| self.frame.locate(at, error))?;
            for (row, &x) in numbers.iter().enumerate().skip(self.first_row) {
                check(x).map_err(|error| self.frame.locate(at, error.at_row(row)))?;
            }
            Ok(column.is_categorical().then(|| Column::new("", numbers)))
        };
        let columns = &self.frame.columns[first..];
        let parsed: Vec<_> = (first..).zip(columns).map(checked).collect::<Result<_>>()?;
        let mut array = Array2::zeros((rows, width));
        for top in (0..rows).step_by(TILE_ROWS) {
            for (at, (column, parsed)) in columns.iter().zip(&parsed).enumerate() {
                let mut row = top;
                let tile = self.first_row + top..self.first_row + rows.min(top + TILE_ROWS);
                parsed.as_ref().unwrap_or(column).for_each_number(tile, |x| {
                    array[[row, at]] = x;
                    row += 1;
                });
            }
        }
        Ok(array)
    }
}

/// Each cell as a name, which is empty for a gap.
fn spelled(column: &Column) -> Vec<String> {
    let (names, codes) = column.classes();
    codes
        .iter()
        .map(|code| names.get(code).map_or_else(String::new, |name| name_in_cell(name)))
        .collect()
}

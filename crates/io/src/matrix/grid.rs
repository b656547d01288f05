//! The numbers of a saved matrix, and the headings around them.

use hardcase_noise::NoiseMatrix;
use hardcase_table::value::{Lookup, counts_up, number};
use ndarray::{Array2, Axis};

use super::names::is_truth;
use super::nested;
use super::options::{Headings, MatrixOptions};
use crate::table::Sheet;
use crate::{Error, Input, Result, is_npy, read_npy};

/// Room for headings and totals around the largest matrix.
const MAX_SIDE: usize = NoiseMatrix::MAX_CLASSES + 2;

/// A matrix as it is written. Every entry is finite and not negative.
#[derive(Default)]
pub(super) struct Grid {
    pub(super) file: String,
    pub(super) entries: Array2<f64>,
    pub(super) row_names: Option<Vec<String>>,
    pub(super) column_names: Option<Vec<String>>,
    /// What the names of the axes say, if they have any.
    pub(super) rows_are_true: Option<bool>,
    pub(super) percent_signs: bool,
    pub(super) format: String,
    pub(super) notes: Vec<String>,
}

impl Grid {
    pub(super) fn read(input: Input, options: &MatrixOptions) -> Result<Self> {
        let mut grid = Self { file: input.name().into(), ..Self::default() };
        if is_npy(&input) {
            options.text.check_array(&input)?;
            grid.entries = read_npy(input)?;
            grid.format = "NumPy".into();
        } else if nested::is_nested(&input.peek_text()) {
            grid.entries =
                nested::entries(&input.into_text()?).map_err(|cause| grid.error(cause))?;
            grid.format = "a nested list".into();
        } else {
            grid.read_text(input, options)?;
        }
        grid.checked()
    }

    pub(super) fn of_array(entries: Array2<f64>, headings: Headings) -> Result<Self> {
        let Headings { rows, columns, titles } = headings;
        let fits = |names: &Option<Vec<String>>, count| {
            names.as_ref().is_none_or(|names| names.len() == count)
        };
        let is_named_throughout = fits(&rows, entries.nrows()) && fits(&columns, entries.ncols());
        let [of_rows, of_columns] = titles.map(|title| is_truth(&title?));
        let grid = Self {
            file: "the matrix".into(),
            entries,
            row_names: rows,
            column_names: columns,
            rows_are_true: of_rows.or(of_columns.map(|is_true| !is_true)),
            format: "in memory".into(),
            ..Self::default()
        };
        if is_named_throughout {
            grid.checked()
        } else {
            Err(grid.error("each row and column needs one name"))
        }
    }

    fn checked(mut self) -> Result<Self> {
        let bad = self.entries.indexed_iter().find(|(_, x)| !x.is_finite() || **x < 0.0);
        if let Some(((row, column), &value)) = bad {
            return Err(self.error(hardcase_noise::MatrixError::BadEntry { row, column, value }));
        }
        self.drop_totals();
        self.check_size(self.entries.nrows().max(self.entries.ncols()) + 2)?;
        Ok(self)
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::of_file(&self.file, cause)
    }

    pub(super) fn class_name(&self, class: usize) -> String {
        self.row_names.as_ref().map_or_else(|| class.to_string(), |names| names[class].clone())
    }

    fn check_size(&self, side: usize) -> Result<()> {
        let limit = NoiseMatrix::MAX_CLASSES;
        let cause = || format!("this is larger than a matrix of {limit} classes, the limit");
        if side > MAX_SIDE { Err(Error::limit(cause()).in_file(&self.file)) } else { Ok(()) }
    }

    fn read_text(&mut self, input: Input, options: &MatrixOptions) -> Result<()> {
        let mut sheet = Sheet::read(input, &options.text, false, &|width| self.check_size(width))?;
        let (rows, columns) = sheet.shape();
        self.check_size(rows)?;
        // A matrix is square, so a row or a column too many holds names, if it looks like them.
        if rows == columns + 1 && sheet.first_cells().is_some_and(|top| counts_up(&top)) {
            sheet.lift_header();
        } else if !sheet.has_row_names {
            let down = sheet.first_column();
            // A cross-tabulation has a word in its corner, and most of its names on both sides.
            let is_cornered = sheet.headings.as_ref().is_some_and(|all| {
                let across = Lookup::new(&all[1..]);
                let shared = down.iter().filter(|name| across.find(name).is_some()).count();
                number(&all[0]).is_none() && 2 * shared > down.len().min(all.len() - 1)
            });
            sheet.has_row_names =
                columns > 2 && (is_cornered || rows + 1 == columns && counts_up(&down));
        }
        self.entries = sheet.numbers(|x| match x {
            _ if x.is_nan() => Err(Error::data("a value is missing; write 0 if that is meant")),
            0.0..=f64::MAX => Ok(()),
            _ => Err(Error::data(format!("{x} is not a count, a percentage or a probability"))),
        })?;
        self.row_names = sheet.has_row_names.then(|| sheet.first_column());
        self.column_names = sheet.column_names();

        // The corner names the rows, unless a caption below it does. A caption above names the columns.
        let corner = sheet.headings.as_ref().filter(|_| sheet.has_row_names).map(|all| &all[0]);
        let corner = corner.and_then(|corner| is_truth(corner.split(['\\', '/']).next()?));
        let [above, below] = sheet.captions.map(|caption| is_truth(&caption?));
        let above = above.filter(|_| sheet.headings.is_some());
        self.rows_are_true = below.or(corner).or(above.map(|is_true| !is_true));
        (self.percent_signs, self.format, self.notes) =
            (sheet.has_percent_signs, sheet.format, sheet.notes);
        Ok(())
    }

    /// Drops a last row or column that is called a total, and is one.
    fn drop_totals(&mut self) {
        for (axis, names, noun) in
            [(Axis(0), &mut self.row_names, "row"), (Axis(1), &mut self.column_names, "column")]
        {
            let Some(names) = names else { continue };
            let Some(name) = names.last().map(|name| name.to_lowercase()) else { continue };
            let (rest, last) = self.entries.view().split_at(axis, names.len() - 1);
            let totals = last.index_axis(axis, 0);
            let adds_up = (rest.sum_axis(axis) - totals).abs().sum() <= 0.05 * totals.sum();
            if adds_up
                && (name.contains("total")
                    || ["all", "__all__", "sum", "support"].contains(&&*name))
            {
                self.notes.push(format!("skipped the {noun} of totals"));
                names.pop();
                self.entries.slice_axis_inplace(axis, (..-1).into());
            }
        }
    }
}

//! A classifier's probability of each class in each row, as people save them.

use hardcase_core::text::counted;
use hardcase_table::Reading;
use hardcase_table::value::number;
use ndarray::{Array2, ArrayView1, s};

use crate::table::Sheet;
use crate::{Error, Input, Result, TableOptions, is_npy, read_npy};

/// A row of probabilities for each row of a table, and a column for each class.
///
/// ```
/// use hardcase_io::{Input, Probabilities};
///
/// let input = Input::from_bytes("folds.csv", ",dog,cat\n0,0.9,0.1\n1,0.25,0.75\n")?;
/// let read = Probabilities::read(input, &[2])?;
/// assert_eq!(read.names.unwrap(), ["dog", "cat"]);
/// assert_eq!(read.values, ndarray::array![[0.9, 0.1], [0.25, 0.75]]);
/// # Ok::<(), hardcase_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Probabilities {
    /// The numbers, which nothing has checked. A gap is NaN.
    pub values: Array2<f64>,
    /// The heading of each column, if they have any.
    pub names: Option<Vec<String>>,
    /// How they were read.
    pub reading: Reading,
}

impl Probabilities {
    /// Probabilities in memory. Without `names`, the columns are the classes in sorted order.
    pub fn new(values: Array2<f64>, names: Option<Vec<String>>) -> Self {
        let reading = Reading::in_memory(Self::described(values.dim()));
        Self { values, names, reading }
    }

    /// Reads a `.npy` array, or delimited text with or without a header and row names.
    ///
    /// The header `0,1` is also a row of probabilities. The numbers of rows that the caller would
    /// accept, its `lengths`, tell the two apart.
    ///
    /// # Errors
    /// If the file is malformed, a cell is a word, or `lengths` leaves the first row in doubt.
    pub fn read(input: Input, lengths: &[usize]) -> Result<Self> {
        let file = input.name().to_owned();
        if is_npy(&input) {
            let values = read_npy(input)?;
            let reading = Reading::new(file, format!("{} (NumPy)", Self::described(values.dim())));
            return Ok(Self { values, names: None, reading });
        }
        let mut sheet = Sheet::read(input, &TableOptions::default(), true, &|_| Ok(()))?;
        let rows = sheet.shape().0;
        let top = sheet.first_cells().unwrap_or_default();
        let top: Option<Vec<_>> =
            top.iter().map(|cell| number(cell).filter(|x| x.fract() == 0.0)).collect();
        let fits = [rows - 1, rows].map(|rows| lengths.contains(&rows));
        match (&top.unwrap_or_default()[..], fits) {
            ([0.0] | [1.0] | [0.0, 1.0] | [1.0, 0.0], [true, true]) => {
                let cause = "the first row may be the classes' names, or their probabilities";
                return Err(Error::of_file(&file, cause));
            }
            ([0.0] | [1.0] | [0.0, 1.0] | [1.0, 0.0], [true, _]) => sheet.lift_header(),
            (top, [true, _] | [_, false]) if top.iter().any(|x| !(0.0..=1.0).contains(x)) => {
                sheet.lift_header()
            }
            _ => {}
        }
        // A first column of distinct whole numbers, some above 1, holds row names.
        let is_index = |numbers: &[f64]| {
            numbers.iter().all(|x| x.fract() == 0.0) && numbers.iter().any(|&x| x > 1.0)
        };
        let first = sheet.frame.columns[0].numbers();
        sheet.has_row_names |= sheet.frame.columns.len() > 1
            && first.is_ok_and(|numbers| is_index(&numbers[rows - sheet.shape().0..]))
            && sheet.frame.columns[0].distinct().0.count() + 1 >= rows;

        let mut values = sheet.numbers(|_| Ok(()))?;
        // A spreadsheet may save rows of bare separators below the last row.
        let is_empty = |row: ArrayView1<f64>| row.iter().all(|p| p.is_nan());
        let filled = values.outer_iter().rposition(|row| !is_empty(row)).map_or(0, |last| last + 1);
        if let Some(&rows) = lengths.iter().find(|rows| (filled..=values.nrows()).contains(rows)) {
            values.slice_collapse(s![..rows, ..]);
        }
        let names = sheet.column_names();
        let titled = if names.is_some() { "a header" } else { "no header" };
        let mut reading = Reading::new(
            file,
            format!("{} ({}, {titled})", Self::described(values.dim()), sheet.format),
        );
        sheet.notes.iter().for_each(|note| reading.note(note));
        if sheet.has_row_names {
            reading.note("skipped the first column, which holds row names");
        }
        Ok(Self { values, names, reading })
    }

    /// What a report calls probabilities of this shape.
    pub fn described((rows, columns): (usize, usize)) -> String {
        format!("probabilities in {} and {}", counted(rows, "row"), counted(columns, "column"))
    }
}

//! Noise matrices, as people save them.
//!
//! `grid` finds the numbers and their headings, `pairing` puts the columns in the order of the
//! rows, and `scale` decides what the numbers are.

mod grid;
mod names;
mod nested;
mod options;
mod pairing;
mod probabilities;
mod scale;

use std::fmt::Display;
use std::path::Path;

use hardcase_core::text::{counted, listed};
use hardcase_noise::{Counts, NoiseMatrix};
use hardcase_table::Reading;
use ndarray::{Array2, Axis};

pub use options::{Entries, Headings, MatrixOptions, TrueClass};
pub use probabilities::Probabilities;

use crate::table::CORNER;
use crate::{Error, Input, Output, Result, csv_cell};
use grid::Grid;
use scale::Scale;

/// A noise matrix, with what is known of its classes and of the labels that it was counted from.
///
/// ```
/// use hardcase_io::{Input, LabelledMatrix};
///
/// let text = ",pred_cat,pred_dog,All\ntrue_dog,10,30,40\ntrue_cat,45,5,50\nAll,55,35,90\n";
/// let read = LabelledMatrix::read(Input::from_bytes("confusion.csv", text)?, &Default::default())?;
/// assert_eq!(read.classes(), ["dog", "cat"]);
/// assert_eq!(read.matrix.row(0).to_vec(), [0.75, 0.25]);
/// # Ok::<(), hardcase_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LabelledMatrix {
    /// H, with the true class in its rows.
    pub matrix: NoiseMatrix,
    /// One name for each class, if they have any.
    pub names: Option<Vec<String>>,
    /// If it is the noise of a well-known data set, each way in which words spell its classes.
    pub usual_names: &'static [&'static [&'static str]],
    /// The counts behind the matrix, if its entries may be counts.
    pub counts: Option<Counts>,
    /// Whether they certainly are. Whole numbers that sum to 100 may be percentages.
    pub holds_counts: bool,
    /// Classes that are given as labels but never true. Their rows are unknown, and free of noise here.
    pub unseen: Vec<usize>,
    /// How it was read.
    pub reading: Reading,
}

impl From<NoiseMatrix> for LabelledMatrix {
    fn from(matrix: NoiseMatrix) -> Self {
        let reading = Reading::in_memory(format!("a matrix of {} classes", matrix.classes()));
        let unseen = Vec::new();
        Self {
            matrix,
            names: None,
            usual_names: &[],
            counts: None,
            holds_counts: false,
            unseen,
            reading,
        }
    }
}

impl LabelledMatrix {
    /// Reads the file at `source`, or builds a family such as `symmetric:10:0.4`.
    ///
    /// # Errors
    /// As for [`read`](Self::read). A family must be known, and takes no options.
    pub fn open(source: impl AsRef<Path>, options: &MatrixOptions) -> Result<Self> {
        let source = source.as_ref();
        let is_family = |text: &&str| text.find(':') > Some(1) && !text.contains(['/', '\\']);
        let Some(family) = source.to_str().filter(is_family).filter(|_| !source.exists()) else {
            return Self::read(Input::open(source)?, options);
        };
        if let Some(option) = options.for_files_only() {
            let cause = "a named matrix holds probabilities, with the true class in its rows";
            return Err(Error::of_file(family, cause).with_hint(option, "does not apply"));
        }
        let matrix: NoiseMatrix =
            family.parse().map_err(|cause| Error::parameter(cause).in_file(family))?;
        let reading =
            Reading::new(family, format!("a named matrix of {} classes", matrix.classes()));
        Ok(Self { usual_names: NoiseMatrix::usual_names(family), reading, ..matrix.into() })
    }

    /// Reads counts, percentages, probabilities or fractions from delimited text, a nested list or a
    /// `.npy` array, with or without headings and totals.
    ///
    /// # Errors
    /// If the numbers are not square, the two sets of names differ, a class's entries do not have
    /// the right sum, or the sums suggest that the true class is in the columns and nothing says so.
    pub fn read(input: Input, options: &MatrixOptions) -> Result<Self> {
        Self::of_grid(Grid::read(input, options)?, options)
    }

    /// Takes numbers in memory as [`read`](Self::read) takes those of a file.
    ///
    /// # Errors
    /// As for [`read`](Self::read), and unless the `headings` name every row and every column.
    pub fn of_array(
        entries: Array2<f64>,
        headings: Headings,
        options: &MatrixOptions,
    ) -> Result<Self> {
        Self::of_grid(Grid::of_array(entries, headings)?, options)
    }

    fn of_grid(mut grid: Grid, options: &MatrixOptions) -> Result<Self> {
        let headed = pairing::pair(&mut grid)?;
        if options.true_class.zip(headed).is_some_and(|(stated, headed)| stated != headed) {
            grid.notes.push("its headings put the true class on the other axis".into());
        }
        let true_class = options.true_class.or(headed);
        if true_class == Some(TrueClass::Columns) {
            grid.entries.reverse_axes();
        }
        let scale = Scale::of(&grid, true_class, options.entries)?;

        let Grid { file, mut entries, row_names: names, format, notes, .. } = grid;
        let sums = entries.sum_axis(Axis(1));
        let unseen: Vec<_> = (0..sums.len()).filter(|&class| sums[class] == 0.0).collect();
        unseen.iter().for_each(|&class| entries[[class, class]] = 1.0);
        let counts = scale.could_be_counts().then(|| Counts::new(entries.mapv(|x| x as u64)));
        let matrix =
            NoiseMatrix::from_weights(entries).map_err(|cause| Error::of_file(&file, cause))?;

        let axis = if true_class == Some(TrueClass::Columns) { "columns" } else { "rows" };
        let classes = counted(matrix.classes(), "class");
        let mut reading =
            Reading::new(file, format!("{classes}, {scale}, true class in {axis} ({format})"));
        notes.into_iter().for_each(|note| reading.note(note));
        let holds_counts = scale == Scale::Counts;
        let mut read =
            Self { matrix, names, usual_names: &[], counts, holds_counts, unseen, reading };
        if !read.unseen.is_empty() {
            let classes = read.classes();
            let names = listed(read.unseen.iter().map(|&class| &classes[class]));
            read.reading
                .note(format!("no example has the true class {names}; taken as free of noise"));
        }
        Ok(read)
    }

    /// The names of the classes in the matrix's order, or their indices if it has none.
    pub fn classes(&self) -> Vec<String> {
        let numbered = || (0..self.matrix.classes()).map(|class| class.to_string()).collect();
        self.names.clone().unwrap_or_else(numbered)
    }
}

/// Writes `counts` as CSV, with the names of the `classes` and `true\observed` in the corner.
///
/// # Errors
/// If the output cannot be written.
pub fn write_counts(classes: &[String], counts: &Counts, output: &Output) -> Result<()> {
    write_entries(classes, counts.entries(), output)
}

/// Writes `matrix` as [`write_counts`] does counts, with every digit.
///
/// # Errors
/// If the output cannot be written.
pub fn write_matrix(classes: &[String], matrix: &NoiseMatrix, output: &Output) -> Result<()> {
    write_entries(classes, matrix.entries(), output)
}

fn write_entries(
    classes: &[String],
    entries: ndarray::ArrayView2<impl Display>,
    output: &Output,
) -> Result<()> {
    let names: Vec<_> = classes.iter().map(|name| csv_cell(name)).collect();
    output.write(|file| {
        writeln!(file, "{CORNER},{}", names.join(","))?;
        for (name, row) in names.iter().zip(entries.rows()) {
            write!(file, "{name}")?;
            row.iter().try_for_each(|entry| write!(file, ",{entry}"))?;
            writeln!(file)?;
        }
        Ok(())
    })
}

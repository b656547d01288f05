//! Noise matrices, as people save them.
//!
//! `grid` finds the numbers and their headings, `names` pairs the rows with the columns, and
//! `scale` decides what the numbers are and which way round.

mod grid;
mod matching;
mod names;
mod pairs;
mod scale;

use std::path::Path;

use hardcase_noise::{Counts, NoiseAudit, NoiseMatrix};
use rand::Rng;

pub use pairs::PairCounts;

use crate::text::{counted, listed};
use crate::{Error, Input, Reading, Result};
use grid::Grid;
use scale::Scale;

/// Which axis of a saved matrix is the true class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrueClass {
    /// Each row is a true class, as in scikit-learn and throughout hardcase.
    Rows,
    /// Each column is a true class, as in cleanlab and caret.
    Columns,
}

/// A noise matrix from a file of counts, percentages, probabilities or fractions, or by its name.
///
/// ```
/// use hardcase_io::{Input, MatrixFile};
///
/// let text = ",pred_cat,pred_dog,All\ntrue_dog,10,30,40\ntrue_cat,45,5,50\nAll,55,35,90\n";
/// let file = MatrixFile::read(Input::from_bytes("confusion.csv", text)?, None)?;
/// assert_eq!(file.classes(), ["dog", "cat"]);
/// assert_eq!(file.matrix().row(0).to_vec(), [0.75, 0.25]);
/// # Ok::<(), hardcase_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MatrixFile {
    file: String,
    matrix: NoiseMatrix,
    names: Option<Vec<String>>,
    scale: Scale,
    counts: Option<Counts>,
    /// Classes that are given as labels but never true, so that their rows are unknown.
    unseen: Vec<usize>,
    reading: Reading,
}

impl MatrixFile {
    /// Reads the file at `source`, or builds a family such as `symmetric:10:0.4`.
    ///
    /// Without `true_class` the true class is in the rows, and a matrix whose sums suggest
    /// otherwise is refused.
    pub fn open(source: impl AsRef<Path>, true_class: Option<TrueClass>) -> Result<Self> {
        let source = source.as_ref();
        let is_family = |text: &&str| text.find(':') > Some(1) && !text.contains(['/', '\\']);
        let Some(family) = source.to_str().filter(is_family).filter(|_| !source.exists()) else {
            return Self::read(Input::open(source)?, true_class);
        };
        if true_class == Some(TrueClass::Columns) {
            return Err(Error::new(family, "a named matrix has the true class in its rows"));
        }
        let matrix: NoiseMatrix = family.parse().map_err(|cause| Error::new(family, cause))?;
        let reading =
            Reading::new(family, format!("a named matrix of {} classes", matrix.classes()));
        let (file, scale) = (family.into(), Scale::Probabilities);
        Ok(Self { file, matrix, names: None, scale, counts: None, unseen: Vec::new(), reading })
    }

    /// Reads delimited text or a `.npy` array, with or without headings and totals.
    pub fn read(input: Input, true_class: Option<TrueClass>) -> Result<Self> {
        let mut grid = Grid::read(input)?;
        let marked = grid.pair_classes()?;
        if true_class.is_some() && marked.is_some() && true_class != marked {
            return Err(grid.error(
                "its headings put the true class on the other axis than --true-class does",
            ));
        }
        let true_class = true_class.or(marked);
        grid.drop_absent_classes();
        if true_class == Some(TrueClass::Columns) {
            grid.entries.reverse_axes();
        }
        let scale = Scale::detect(&grid, true_class)?;

        let classes = grid.entries.nrows();
        let unseen: Vec<_> =
            (0..classes).filter(|&class| grid.entries.row(class).sum() == 0.0).collect();
        if !unseen.is_empty() {
            let names = listed(unseen.iter().map(|&class| grid.class_name(class)));
            grid.notes
                .push(format!("no example has the true class {names}; taken as free of noise"));
            unseen.iter().for_each(|&class| grid.entries[[class, class]] = 1.0);
        }
        let counts = scale.could_be_counts().then(|| Counts::new(grid.entries.mapv(|x| x as u64)));
        let Grid { file, entries, row_names, format, notes, .. } = grid;
        let matrix =
            NoiseMatrix::from_weights(entries).map_err(|cause| Error::new(&file, cause))?;

        let axis = if true_class == Some(TrueClass::Columns) { "columns" } else { "rows" };
        let summary =
            format!("{}, {scale}, true class in {axis} ({format})", counted(classes, "class"));
        let mut reading = Reading::new(&file, summary);
        notes.into_iter().for_each(|note| reading.note(note));
        Ok(Self { file, matrix, names: row_names, scale, counts, unseen, reading })
    }

    /// H, with the true class in its rows.
    pub fn matrix(&self) -> &NoiseMatrix {
        &self.matrix
    }

    /// The names of the classes in the matrix's order, or their indices if the file has none.
    pub fn classes(&self) -> Vec<String> {
        let numbered = || (0..self.matrix.classes()).map(|class| class.to_string()).collect();
        self.names.clone().unwrap_or_else(numbered)
    }

    /// How the file was read.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// Whether the entries are certainly counts. Whole numbers that sum to 100 may be percentages.
    pub fn holds_counts(&self) -> bool {
        self.scale == Scale::Counts
    }

    /// Audits the matrix. Whatever could be counts gets a sampling floor, but only what
    /// [`holds_counts`](Self::holds_counts) has its verdict allow for it.
    pub fn audit(&self, rng: &mut (impl Rng + ?Sized)) -> NoiseAudit {
        let Some(counts) = &self.counts else { return NoiseAudit::new(&self.matrix) };
        let audit = NoiseAudit::of_counts(counts, rng).expect("the counts gave a matrix before");
        if self.holds_counts() {
            audit
        } else {
            NoiseAudit { floor: audit.floor, ..NoiseAudit::new(&self.matrix) }
        }
    }
}

//! The options of every command that reads a noise matrix.

use std::path::Path;

use anyhow::Result;
use hardcase_io::{Entries, LabelledMatrix, MatrixOptions, TableOptions, TrueClass};

/// Which way round a matrix is saved, and what its numbers are.
#[derive(clap::Args)]
pub(crate) struct MatrixArgs {
    /// The axis of the matrix that is the true class [default: rows, if its sums and headings agree]
    #[arg(long, value_name = "AXIS", requires = "matrix")]
    true_class: Option<Axis>,
    /// What the numbers of the matrix are [default: whatever their sums suggest]
    #[arg(long, value_name = "KIND", requires = "matrix")]
    entries: Option<Kind>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axis {
    Rows,
    Columns,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Counts,
    Probabilities,
}

impl MatrixArgs {
    /// Reads a file, or builds a family such as `symmetric:10:0.4`.
    pub(crate) fn open(&self, matrix: &Path) -> Result<LabelledMatrix> {
        self.open_as(matrix, TableOptions::default())
    }

    /// The same for a file whose delimiter or encoding is given.
    pub(crate) fn open_as(&self, matrix: &Path, text: TableOptions) -> Result<LabelledMatrix> {
        let true_class = self.true_class.map(|axis| match axis {
            Axis::Rows => TrueClass::Rows,
            Axis::Columns => TrueClass::Columns,
        });
        let entries = self.entries.map(|kind| match kind {
            Kind::Counts => Entries::Counts,
            Kind::Probabilities => Entries::Probabilities,
        });
        Ok(LabelledMatrix::open(matrix, &MatrixOptions { true_class, entries, text })?)
    }
}

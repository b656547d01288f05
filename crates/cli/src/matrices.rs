//! What the commands that read or print a noise matrix share.

use std::path::Path;

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use hardcase_io::{MatrixFile, TrueClass, printable};
use ndarray::ArrayView2;

/// A larger matrix does not fit a terminal. `--json` has it whole.
const SHOWN_CLASSES: usize = 12;

/// Which way round a matrix is saved.
#[derive(clap::Args)]
pub(crate) struct AxisArgs {
    /// The axis of the matrix that is the true class [default: rows, if its sums and headings agree]
    #[arg(long, value_name = "AXIS", requires = "matrix")]
    true_class: Option<Axis>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axis {
    Rows,
    Columns,
}

impl AxisArgs {
    /// Reads a file, or builds a family such as `symmetric:10:0.4`.
    pub(crate) fn open(&self, matrix: &Path) -> Result<MatrixFile> {
        let axis = self.true_class.map(|axis| match axis {
            Axis::Rows => TrueClass::Rows,
            Axis::Columns => TrueClass::Columns,
        });
        Ok(MatrixFile::open(matrix, axis)?)
    }
}

/// Lays out a small matrix under its classes' names.
pub(crate) fn tabulate<T>(
    classes: &[String],
    entries: ArrayView2<T>,
    show: impl Fn(&T) -> String,
) -> Option<String> {
    if classes.len() > SHOWN_CLASSES {
        return None;
    }
    let names = || classes.iter().map(|name| printable(name).into_owned());
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.add_row([r"true \ observed".to_owned()].into_iter().chain(names()));
    for (name, row) in names().zip(entries.rows()) {
        table.add_row([name].into_iter().chain(row.iter().map(&show)));
    }
    table
        .column_iter_mut()
        .skip(1)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    Some(table.trim_fmt())
}

/// A matrix as nested lists, for JSON.
pub(crate) fn nested<T: Clone>(entries: ArrayView2<T>) -> Vec<Vec<T>> {
    entries.rows().into_iter().map(|row| row.to_vec()).collect()
}

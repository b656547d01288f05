//! A noise matrix from an array, a file or a name.

use std::path::PathBuf;

use hardcase_io::{Entries, Headings, LabelledMatrix, MatrixOptions, TrueClass};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::errors::exception;
use crate::options::{Options, required};

/// The matrix that the keywords of `_matrices.py` describe, if there is one.
pub(crate) fn matrix(options: &Options) -> PyResult<Option<LabelledMatrix>> {
    let axes = [("rows", TrueClass::Rows), ("columns", TrueClass::Columns)];
    let kinds = [("counts", Entries::Counts), ("probabilities", Entries::Probabilities)];
    let written = MatrixOptions {
        true_class: options.choice("true_class", &axes)?,
        entries: options.choice("entries", &kinds)?,
        ..MatrixOptions::default()
    };
    let read = if let Some(numbers) = options.get::<PyReadonlyArray2<f64>>("matrix_entries")? {
        let headings = Headings {
            rows: options.get("matrix_rows")?,
            columns: options.get("matrix_columns")?,
            titles: options.or_default("matrix_titles")?,
        };
        Some(LabelledMatrix::of_array(numbers.as_array().to_owned(), headings, &written))
    } else {
        options
            .get::<PathBuf>("matrix_source")?
            .map(|source| LabelledMatrix::open(source, &written))
    };
    if read.is_none() {
        options.refuse("there is no matrix", ["true_class", "entries"])?;
    }
    read.transpose().map_err(exception)
}

pub(crate) fn required_matrix(options: &Options) -> PyResult<LabelledMatrix> {
    matrix(options)?.ok_or_else(|| required("matrix"))
}

/// The names of the matrix's classes, if it has any.
#[pyfunction]
pub(crate) fn matrix_classes(options: Options) -> PyResult<Option<Vec<String>>> {
    Ok(required_matrix(&options)?.names)
}

//! Reading a data set's key, and the predictions to score against it.

use std::path::Path;

use hardcase_core::text::counted;
use hardcase_gaussian::Split;
use ndarray::Array2;

use hardcase_table::{ColumnSource, Header, Labels, Reading, Request, Role, Wanted};

use super::manifest::Manifest;
use crate::{Error, Input, Result, TableFile, TableOptions, is_npy, read_npy};

/// What scoring needs of a data set.
#[derive(Clone, Debug, PartialEq)]
pub struct AnswerKey {
    /// Its manifest.
    pub manifest: Manifest,
    /// The true class of each test row.
    pub truth: Vec<usize>,
}

impl AnswerKey {
    /// Reads `manifest.json` and `key/test.npy` in `folder`.
    ///
    /// # Errors
    /// If either is missing or damaged, or they do not belong together.
    pub fn read(folder: &Path) -> Result<Self> {
        let manifest = Manifest::read(folder)?;
        let path = folder.join("key/test.npy");
        if !path.is_file() {
            let cause = "key/test.npy is missing; only a copy that still has its key can be scored";
            return Err(Error::of_file(folder.display(), cause));
        }
        let array = read_npy(Input::open(&path)?)?;
        let rows = manifest.rows.count(Split::Test);
        let classes = manifest.noise.classes();
        let is_class = |value: &f64| value.fract() == 0.0 && (0.0..classes as f64).contains(value);
        if array.ncols() != 1 || array.nrows() as u64 != rows || !array.iter().all(is_class) {
            let cause =
                format!("it must hold one of {classes} classes for each of {rows} test rows");
            return Err(Error::of_file(path.display(), cause));
        }
        Ok(Self { manifest, truth: array.iter().map(|&class| class as usize).collect() })
    }
}

/// One prediction for each test row.
#[derive(Clone, Debug, PartialEq)]
pub enum Submission {
    /// Classes, counted from 0.
    Classes(Vec<usize>),
    /// One column of such classes, or a score or probability for each class.
    Array(Array2<f64>),
    /// Labels as someone spelled them.
    Spelled {
        /// Each different spelling.
        spellings: Vec<String>,
        /// For each row, the index of its spelling.
        rows: Vec<usize>,
    },
}

impl Submission {
    /// Reads a `.npy` array, or a column of text, which `label` names if there are several.
    ///
    /// # Errors
    /// If the file is malformed, or `label` is missing where it is needed or given for an array.
    pub fn read(input: Input, label: Option<&str>) -> Result<(Self, Reading)> {
        if !is_npy(&input) {
            let (labels, reading) = read_only_column(input, label)?;
            let spellings = labels.classes().to_vec();
            return Ok((Self::Spelled { spellings, rows: labels.indices().to_vec() }, reading));
        }
        if label.is_some() {
            return Err(input
                .error("an array of predictions is read whole")
                .with_hint("label", "does not apply"));
        }
        let file = input.name().to_owned();
        let array = read_npy(input)?;
        let held = if array.ncols() == 1 {
            "classes"
        } else {
            "scores for each class; the largest is taken"
        };
        let summary = format!("{} (NumPy, {held})", counted(array.nrows(), "row"));
        Ok((Self::Array(array), Reading::new(file, summary)))
    }
}

/// Reads a file's only column as labels. If it has several, `label` must choose.
fn read_only_column(input: Input, label: Option<&str>) -> Result<(Labels, Reading)> {
    let choose = |header: &Header| {
        let position = match (label, header.width()) {
            (Some(label), _) => header.find(label)?,
            (None, 1) => 0,
            (None, width) => {
                let error = Error::data(format!("there are {width} columns"));
                return Err(header.error(error.with_hint("label", "chooses the column")));
            }
        };
        Ok(vec![Wanted { position, role: Role::Labels }])
    };
    let request = Request { expected: label.as_slice(), ..Request::new(&choose) };
    // A column alone is as `predict` writes it: a class may have spaces in its name, or be `NA`.
    let is_alone = label.is_none() && !input.peek().iter().any(|byte| b"\t;|".contains(byte));
    let delimiter = is_alone.then_some(',');
    let options = TableOptions { delimiter, missing: vec![String::new()], ..Default::default() };
    let mut frame = TableFile { input, options }.read(&request)?;
    let labels = Labels::new(&frame.columns[0]).map_err(|error| frame.locate(0, error))?;
    frame.note_labels(0);
    Ok((labels, frame.reading))
}

impl From<Vec<usize>> for Submission {
    fn from(classes: Vec<usize>) -> Self {
        Self::Classes(classes)
    }
}

impl From<Array2<f64>> for Submission {
    fn from(array: Array2<f64>) -> Self {
        Self::Array(array)
    }
}

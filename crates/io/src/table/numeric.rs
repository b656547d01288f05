//! A table as an array of numbers, for the linear learners.

use hardcase_cube::CategoricalSample;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::header::Schema;
use super::{Frame, Labels, Table, make_room};
use crate::text::{counted, listed};
use crate::{Input, Reading, Result};

/// With more classes than this, labels that hardly repeat are taken for measurements.
const FEW_CLASSES: usize = 20;

/// A table, ready for `fit`.
#[derive(Clone, Debug)]
pub struct Numeric {
    /// The rows. Every value is finite.
    pub features: Array2<f64>,
    /// The class of each row.
    pub labels: Labels,
    /// What the columns of `features` stand for. A model keeps it.
    pub encoding: NumericEncoding,
    /// How the file was read.
    pub reading: Reading,
}

/// How a table's columns became numbers, so that another table can be treated alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumericEncoding {
    schema: Schema,
    /// For each feature, its categories if it holds words.
    categories: Vec<Option<Vec<String>>>,
}

impl Table {
    /// Keeps numbers as they are, and gives each column of words one indicator per value (a single
    /// one if it has two values). Identifiers and missing values are refused.
    ///
    /// A table of numbers is handed over without a copy.
    pub fn numeric(self) -> Result<Numeric> {
        let Self { frame, schema, labels } = self;
        let (classes, rows) = (labels.classes().len(), labels.indices().len());
        if classes < 2 || classes > FEW_CLASSES && 2 * classes > rows {
            let cause = format!(
                "the labels take {} in {}, so they are not classes; --label chooses another column",
                counted(classes, "value"),
                counted(rows, "row")
            );
            return Err(frame.header.error(cause).in_column(frame.header.title(schema.label)));
        }
        let categories = |index| Ok(frame.feature(index).categories(0)?.map(|levels| levels.names));
        let categories = (0..schema.features.len()).map(categories).collect::<Result<_>>()?;
        let encoding = NumericEncoding { schema, categories };
        let (features, mut reading) = encoding.apply(frame)?;

        let columns = encoding.schema.features.iter().zip(&encoding.categories);
        let worded: Vec<_> =
            columns.filter(|(_, words)| words.is_some()).map(|((name, _), _)| name).collect();
        if !worded.is_empty() {
            let count = counted(worded.len(), "column");
            reading.note(format!("made indicators from {count} of words: {}", listed(worded)));
        }
        Ok(Numeric { features, labels, encoding, reading })
    }
}

impl NumericEncoding {
    /// The number of columns that a table turns into.
    pub fn width(&self) -> usize {
        let width = |words: &Vec<String>| CategoricalSample::indicated_levels(words.len()).len();
        self.categories.iter().map(|words| words.as_ref().map_or(1, width)).sum()
    }

    /// Reads another table, with or without its labels, as the same columns.
    ///
    /// Columns are found by name, or in order if either table has no header. A category that the
    /// training table did not have is an error.
    pub fn read(&self, input: Input) -> Result<(Array2<f64>, Reading)> {
        if self.categories.len() != self.schema.features.len() {
            return Err(input.error("the model is damaged: its columns do not add up"));
        }
        self.apply(Frame::read_again(input, &self.schema)?)
    }

    fn apply(&self, frame: Frame) -> Result<(Array2<f64>, Reading)> {
        let mut codes = Vec::new();
        for (index, words) in self.categories.iter().enumerate() {
            let column = frame.feature(index);
            codes.push(match words {
                Some(words) => {
                    Some((column.recode(words)?, CategoricalSample::indicated_levels(words.len())))
                }
                None => column.check_numeric().map(|()| None)?,
            });
        }
        if !frame.has_words.contains(&true) && codes.iter().all(Option::is_none) {
            return Ok((frame.features, frame.reading));
        }
        let (shape, mut cells) = ((frame.features.nrows(), self.width()), Vec::new());
        make_room(&mut cells, shape.0 * shape.1).map_err(|cause| frame.header.error(cause))?;
        for ((row, index), &cell) in frame.features.indexed_iter() {
            match &codes[index] {
                Some((codes, levels)) => cells
                    .extend(levels.clone().map(|level| f64::from(codes[row] as usize == level))),
                None => cells.push(frame.words.resolve(cell)),
            }
        }
        Ok((Array2::from_shape_vec(shape, cells).expect("rows are complete"), frame.reading))
    }
}

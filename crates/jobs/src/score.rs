//! Predictions on a generated data set, against its optimum.

use std::fmt::{self, Display, Formatter};

use hardcase_core::text::{counted, printable, quoted};
use hardcase_core::{Control, Error, Result, argmax};
use hardcase_gaussian::Split;
use hardcase_io::data_set::{Manifest, Origin};
use hardcase_table::value;
use ndarray::{Array2, ArrayView1};
use serde::Serialize;

pub use hardcase_io::data_set::{AnswerKey, Submission};

/// Compares one prediction for each test row with the optimum. It has no options.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score;

/// How some predictions did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Scored {
    /// The number of test rows.
    pub rows: usize,
    /// The expected error on the test points, from their true classes and the noise matrix.
    pub error: f64,
    /// With probability 0.95, the error on the whole distribution is this close to `error`.
    pub error_radius: f64,
    /// `error`, less that of the true classifier on the same points.
    pub excess: f64,
    /// With probability 0.95, the excess on the whole distribution is in this interval.
    pub excess_interval: [f64; 2],
    /// The fraction of predictions that are not the true class.
    pub clean_error: f64,
    /// The least possible error on the distribution.
    pub opt: f64,
    /// The error of the best constant, for a Gaussian set.
    pub constant_error: Option<f64>,
}

impl Score {
    /// Scores `predictions` against `key`.
    ///
    /// # Errors
    /// If there is not one prediction for each test row, one is not a class, or the job is cancelled.
    pub fn run(
        &self,
        key: &AnswerKey,
        predictions: impl Into<Submission>,
        control: &Control,
    ) -> Result<Scored> {
        let AnswerKey { manifest, truth } = key;
        let classes = match predictions.into() {
            Submission::Classes(classes) => classes,
            Submission::Array(array) => {
                classes_of_array(&array, manifest.noise.classes(), control)?
            }
            Submission::Spelled { spellings, rows } => {
                let class = |spelling: &String| class_spelled(spelling, manifest);
                let classes: Vec<usize> = spellings.iter().map(class).collect::<Result<_>>()?;
                rows.into_iter().map(|index| classes[index]).collect()
            }
        };
        check_count(classes.len(), manifest)?;
        control.check()?;
        let hardcase_gaussian::Score {
            rows,
            error,
            error_radius,
            excess,
            excess_interval,
            clean_error,
        } = hardcase_gaussian::Score::new(&manifest.noise, truth, &classes)?;
        let constant_error = match manifest.origin {
            Origin::Gaussian { constant_error, .. } => Some(constant_error),
            Origin::Planted { .. } => None,
        };
        control.advance(1.0);
        Ok(Scored {
            rows,
            error,
            error_radius,
            excess,
            excess_interval,
            clean_error,
            opt: manifest.opt,
            constant_error,
        })
    }
}

fn classes_of_array(array: &Array2<f64>, classes: usize, control: &Control) -> Result<Vec<usize>> {
    let columns = array.ncols();
    if columns != 1 && columns != classes {
        return Err(Error::data(format!(
            "the predictions have {columns} columns; save one class per row, or {classes} scores"
        )));
    }
    let class = |(row, values): (usize, ArrayView1<f64>)| {
        control.check()?;
        let class = match columns {
            1 => numbered(values[0], classes)
                .ok_or_else(|| not_a_class(&values[0].to_string(), classes)),
            _ if values.iter().any(|score| score.is_nan()) => Err("a score is not a number".into()),
            _ => Ok(argmax(values)),
        };
        class.map_err(|cause| Error::data(format!("row {row} of the predictions: {cause}")))
    };
    array.rows().into_iter().enumerate().map(class).collect()
}

/// The class that a number, a name from the matrix, or a truth value stands for.
fn class_spelled(spelling: &str, manifest: &Manifest) -> Result<usize> {
    let classes = manifest.noise.classes();
    let names = match &manifest.origin {
        Origin::Gaussian { class_names: Some(names), .. } => &names[..],
        _ => &[],
    };
    // `y.npy` holds numbers, so a number is never taken for a name.
    let found = match (value::number(spelling), names.iter().position(|name| name == spelling)) {
        (None, Some(class)) => Some(class),
        _ => value::number_or_truth(spelling).and_then(|number| numbered(number, classes)),
    };
    found.ok_or_else(|| Error::data(not_a_class(spelling, classes)))
}

fn numbered(value: f64, classes: usize) -> Option<usize> {
    (value.fract() == 0.0 && (0.0..classes as f64).contains(&value)).then_some(value as usize)
}

fn not_a_class(spelling: &str, classes: usize) -> String {
    format!(
        "{} is not a class: they are 0 to {}, as in the training labels",
        quoted(&printable(spelling)),
        classes - 1
    )
}

fn check_count(count: usize, manifest: &Manifest) -> Result<()> {
    let expected = manifest.rows.count(Split::Test);
    let guess = match count as u64 {
        count if count == expected => return Ok(()),
        count if count == manifest.rows.count(Split::Train) => "; are they for the training rows?",
        count if count.checked_sub(1) == Some(expected) => {
            "; is the first line a header that looks like a class?"
        }
        _ => "",
    };
    Err(Error::data(format!(
        "the predictions hold {}, but the test split has {expected} rows{guess}",
        counted(count, "label")
    )))
}

impl Display for Scored {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self {
            error,
            error_radius,
            excess,
            excess_interval: [low, high],
            clean_error,
            opt,
            ..
        } = self;
        writeln!(
            f,
            "Error             {error:.4} ± {error_radius:.4} (95%), averaged over the label noise"
        )?;
        writeln!(f, "Optimal error     {opt:.4}")?;
        if let Some(constant_error) = self.constant_error {
            writeln!(f, "Constant's error  {constant_error:.4}")?;
        }
        writeln!(
            f,
            "Excess            {excess:.4} (95%: {low:.4} to {high:.4}) over the true classifier on the same points"
        )?;
        writeln!(f, "Wrong classes     {:.2}% of the predictions", 100.0 * clean_error)
    }
}

//! Predictions on a generated data set, against its optimum.

use hardcase_core::text::{counted, printable, quoted};
use hardcase_core::{Control, Error, Result, argmax};
use hardcase_gaussian::Split;
use hardcase_io::data_set::{Manifest, Origin};
use hardcase_table::value;
use ndarray::{Array2, ArrayView1};

pub use hardcase_gaussian::Scored;
pub use hardcase_io::data_set::{AnswerKey, Submission};

/// Compares one prediction for each test row with the optimum. It has no options.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score;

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
        let mut scored = Scored::new(&manifest.noise, manifest.opt, truth, &classes)?;
        if let Origin::Gaussian { constant_error, .. } = manifest.origin {
            scored.constant_error = Some(constant_error);
        }
        control.advance(1.0);
        Ok(scored)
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

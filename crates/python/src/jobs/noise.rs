//! `noise.check`, `noise.estimate` and `noise.apply`.

use std::path::PathBuf;

use hardcase_jobs::Hint;
use hardcase_jobs::noise::{
    Apply, Check, Estimate, Infer, Inferred, NoiseMatrix, ReviewSheet, Suspect,
};
use hardcase_jobs::table::{Codes, Table};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use pythonize::pythonize;
use rayon::iter::Either;

use crate::bits::index_array;
use crate::data::Data;
use crate::errors::exception;
use crate::matrix::required_matrix;
use crate::options::Options;
use crate::report::Report;

#[pyfunction]
pub(crate) fn check_noise(options: Options) -> PyResult<Report> {
    let job = options.onto(&Check::default())?;
    let matrix = required_matrix(&options)?;
    let input = matrix.reading.clone();
    let found = options.runner()?.run(|control, _| job.run(matrix, control))?;
    Ok(Report::of(found).with_input(Some(input)))
}

#[pyfunction]
pub(crate) fn count_noise(options: Options) -> PyResult<Report> {
    let data: Data = options.required("data")?;
    let job = Estimate {
        truth: options.required("true")?,
        observed: options.required("observed")?,
        categorical: data.roles().categorical,
    };
    Ok(Report::of(options.runner()?.run(|control, caller| job.run(data.source(caller), control))?))
}

type Line = (usize, Option<String>, Option<String>, Option<String>);

/// An estimate from noisy labels alone, with the parts that its JSON lacks or nests.
#[derive(IntoPyObject)]
pub(crate) struct Noise<'py> {
    report: Report,
    /// The fields of the report, with a stand-in for the matrix.
    fields: Bound<'py, PyAny>,
    matrix: Bound<'py, PyArray2<f64>>,
    check: Option<Report>,
    classes: Vec<String>,
    /// The row of each suspect, its label and its likely class.
    indices: [Bound<'py, PyArray1<i64>>; 3],
    probability_wrong: Bound<'py, PyArray1<f64>>,
    /// The row, the label, the ticket and the answer of each line of the next review.
    to_review: Vec<Line>,
}

impl<'py> Noise<'py> {
    pub(super) fn new(py: Python<'py>, mut found: Inferred, hints: Vec<Hint>) -> PyResult<Self> {
        // With thousands of classes, the matrix as JSON would take longer than the estimate.
        let matrix = std::mem::replace(&mut found.matrix, NoiseMatrix::identity(2));
        let fields = pythonize(py, &found)?;
        found.matrix = matrix;

        let suspects = || found.suspects.iter();
        let columns: [fn(&Suspect) -> usize; 3] =
            [|one| one.row, |one| one.label, |one| one.likely];
        Ok(Self {
            fields,
            matrix: found.matrix.entries().to_pyarray(py),
            check: found.check.clone().map(Report::of),
            classes: found.classes.clone(),
            indices: columns
                .map(|field| index_array(suspects().map(field).collect()).into_pyarray(py)),
            probability_wrong: PyArray1::from_iter(py, suspects().map(|one| one.probability_wrong)),
            to_review: found
                .to_review
                .iter()
                .cloned()
                .map(|line| (line.row, line.label, line.ticket, line.answer))
                .collect(),
            report: Report::of(found).with_hints(hints),
        })
    }
}

#[derive(FromPyObject)]
enum Review {
    File(PathBuf),
    Frame(Data),
}

#[derive(FromPyObject)]
enum Floats<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
}

#[pyfunction]
pub(crate) fn infer_noise<'py>(py: Python<'py>, options: Options) -> PyResult<Noise<'py>> {
    let mut job = options.onto(&Infer::default())?;
    let data: Data = options.required("data")?;
    let reviews: Vec<Review> = options.or_default("reviewed")?;
    let force = options.or_default("force")?;
    let output =
        options.get("to_review")?.map(|path: PathBuf| ReviewSheet::output(&path, force, &[]));
    let output = output.transpose().map_err(exception)?;
    let names: Option<Vec<String>> = options.get("probability_names")?;
    let are_features = options.get::<Bound<PyAny>>("probabilities")?.is_none();
    let array = options.get::<Floats>(if are_features { "features" } else { "probabilities" })?;
    let array = array.as_ref().map(|array| match array {
        Floats::Single(values) => Either::Left(values.as_array()),
        Floats::Double(values) => Either::Right(values.as_array()),
    });
    let found = options.runner()?.run(|control, caller| {
        for review in reviews {
            job.reviewed.push(match review {
                Review::File(path) => ReviewSheet::open(&path)?,
                Review::Frame(frame) => ReviewSheet::read(frame.source(caller))?,
            });
        }
        let found = if let Some(array) = array {
            let (labels, input) = data.labels(caller)?;
            let names = names.as_deref();
            let mut found = match (array, are_features) {
                (Either::Left(x), true) => job.run_on_feature_array(x, labels, control),
                (Either::Right(x), true) => job.run_on_feature_array(x, labels, control),
                (Either::Left(p), false) => {
                    job.run_on_probability_array(&labels, p, names, control)
                }
                (Either::Right(p), false) => {
                    job.run_on_probability_array(&labels, p, names, control)
                }
            }?;
            if !are_features {
                found.input = input;
            }
            found
        } else {
            let columns = job.columns(data.roles());
            job.run(&Table::read(data.source(caller), &columns)?, control)?
        };
        output.iter().try_for_each(|output| found.write_review(output))?;
        Ok(found)
    })?;
    let hints = if output.is_none() { found.hints() } else { Vec::new() };
    Noise::new(py, found, hints)
}

/// The report, the classes, and each row's index into them. The index after the last is missing.
#[pyfunction]
pub(crate) fn apply_noise<'py>(
    py: Python<'py>,
    options: Options,
) -> PyResult<(Report, Vec<String>, Bound<'py, PyAny>)> {
    let default = Apply::new(required_matrix(&options)?);
    let given = options.onto(&default)?;
    let job = Apply { matrix: default.matrix, ..given };
    let data: Data = options.required("data")?;
    let (found, input) = options.runner()?.run(|control, caller| {
        let (labels, reading) = data.labels(caller)?;
        Ok((job.run(&labels, control)?, reading))
    })?;
    let (values, codes) = found.labels.distinct();
    let classes = values.spellings().into_owned();
    let indices = match codes.into_owned() {
        Codes::Narrow(codes) => codes.into_pyarray(py).into_any(),
        Codes::Wide(codes) => codes.into_pyarray(py).into_any(),
    };
    Ok((Report::of(found).with_input(Some(input)), classes, indices))
}

//! `noise.check`, `noise.estimate` and `noise.apply`.

use hardcase_io::Probabilities;
use hardcase_jobs::noise::{Apply, Check, Estimate, Infer, Inferred, Suspect};
use hardcase_jobs::table::Codes;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::bits::index_array;
use crate::data::Data;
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

/// An estimate from noisy labels alone, with the parts that its JSON lacks or nests.
#[derive(IntoPyObject)]
pub(crate) struct Noise<'py> {
    report: Report,
    check: Report,
    classes: Vec<String>,
    /// The row of each suspect, its label and its likely class.
    indices: [Bound<'py, PyArray1<i64>>; 3],
    probability_wrong: Bound<'py, PyArray1<f64>>,
}

impl<'py> Noise<'py> {
    pub(super) fn new(py: Python<'py>, found: Inferred) -> Self {
        let suspects = || found.suspects.iter();
        let fields: [fn(&Suspect) -> usize; 3] = [|one| one.row, |one| one.label, |one| one.likely];
        Self {
            check: Report::of(found.check.clone()),
            classes: found.classes.clone(),
            indices: fields
                .map(|field| index_array(suspects().map(field).collect()).into_pyarray(py)),
            probability_wrong: PyArray1::from_iter(py, suspects().map(|one| one.probability_wrong)),
            report: Report::of(found),
        }
    }
}

#[pyfunction]
pub(crate) fn infer_noise<'py>(py: Python<'py>, options: Options) -> PyResult<Noise<'py>> {
    let job = options.onto(&Infer::default())?;
    let data: Data = options.required("data")?;
    let probabilities = options.get::<PyReadonlyArray2<f64>>("probabilities")?;
    let probabilities = probabilities.as_ref().map(PyReadonlyArray2::as_array);
    let names = options.get("probability_names")?;
    let found = options.runner()?.run(|control, caller| match probabilities {
        Some(values) => {
            let probabilities = Probabilities::new(values.as_standard_layout().into_owned(), names);
            let (labels, reading) = data.labels(caller)?;
            let mut found = job.run_on_probabilities(&labels, &probabilities, control)?;
            found.input = reading;
            Ok(found)
        }
        None => job.run(&data.table(caller)?, control),
    })?;
    Ok(Noise::new(py, found))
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

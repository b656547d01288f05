//! `fit`, and the models that it and `learn` return.

use std::path::PathBuf;

use hardcase_io::{Input, ModelFile, Output};
use hardcase_jobs::{Fit, Predict};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::noise::Noise;
use crate::bits::index_array;
use crate::data::Data;
use crate::errors::exception;
use crate::matrix::matrix;
use crate::options::Options;
use crate::report::{Report, to_python};

#[pyfunction]
pub(crate) fn fit<'py>(
    py: Python<'py>,
    options: Options,
) -> PyResult<(Report, Model, Option<Noise<'py>>)> {
    let job = Fit { matrix: matrix(&options)?, ..options.onto(&Fit::default())? };
    let data: Data = options.required("data")?;
    let found = options.runner()?.run(|control, caller| job.run(&data.table(caller)?, control))?;
    let model = Model(found.model.clone());
    let hints = found.hints();
    let noise = found.noise.clone().map(|noise| Noise::new(py, noise, Vec::new())).transpose()?;
    Ok((Report::of(found).with_hints(hints), model, noise))
}

#[pyclass(frozen, module = "hardcase._hardcase")]
pub(crate) struct Model(pub(super) hardcase_jobs::Model);

/// How the table was read, any warning, each row's class, and its probabilities, row after row.
type Answers<'py> = (
    Bound<'py, PyAny>,
    Option<String>,
    Bound<'py, PyArray1<i64>>,
    Option<Bound<'py, PyArray1<f64>>>,
);

#[pymethods]
impl Model {
    /// The model whose file would hold these bytes. A pickle holds them, so it opens in later versions.
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        Self::of(Input::from_bytes("the pickle", bytes))
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((ModelFile::to_bytes(&self.0)?,))
    }

    #[staticmethod]
    fn read(path: PathBuf) -> PyResult<Self> {
        Self::of(Input::open(path))
    }

    fn save(&self, path: PathBuf, force: bool) -> PyResult<()> {
        self.0.save(&Output::new(path, force, &[]).map_err(exception)?).map_err(exception)
    }

    #[getter]
    fn classes(&self) -> &[String] {
        self.0.classes()
    }

    #[getter]
    fn columns(&self) -> Vec<&str> {
        self.0.columns()
    }

    #[getter]
    fn is_named(&self) -> bool {
        self.0.schema().is_named()
    }

    #[getter]
    fn width_before_labels(&self) -> Option<usize> {
        self.0.schema().width_before_labels()
    }

    fn predict<'py>(&self, py: Python<'py>, options: Options) -> PyResult<Answers<'py>> {
        let job = options.onto(&Predict::default())?;
        let data: Data = options.required("data")?;
        let found = options
            .runner()?
            .run(|control, caller| job.run(&self.0, data.source(caller), control))?;
        Ok((
            to_python(py, &serde_json::json!(found.input))?,
            found.warning,
            index_array(found.indices).into_pyarray(py),
            found.probabilities.map(|all| all.into_pyarray(py)),
        ))
    }
}

impl Model {
    fn of(input: hardcase_io::Result<Input>) -> PyResult<Self> {
        hardcase_jobs::Model::read(input.map_err(exception)?).map(Self).map_err(exception)
    }
}

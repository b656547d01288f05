//! `learn` of a halfspace, its certificate, and `verify`.

use std::path::PathBuf;

use hardcase_io::{Input, Output};
use hardcase_jobs::halfspace::TableCertificate;
use hardcase_jobs::{LearnHalfspace, Verify};
use pyo3::prelude::*;

use super::models::Model;
use crate::data::Data;
use crate::errors::exception;
use crate::options::Options;
use crate::report::Report;

#[pyfunction]
pub(crate) fn learn_halfspace(options: Options) -> PyResult<(Report, Model, Certificate)> {
    let others = ["k", "objective", "penalty", "min_leaf", "exhaustive", "inputs", "budget"];
    options.refuse(LearnHalfspace::TAKES_NO_OTHER_OPTION, others)?;
    let job = options.onto(&LearnHalfspace::default())?;
    let (data, force): (Data, _) = (options.required("data")?, options.or_default("force")?);
    let output = options.get::<PathBuf>("certificate")?.map(|path| Output::new(path, force, &[]));
    let output = output.transpose().map_err(exception)?;
    let found = options.runner()?.run(|control, caller| {
        let found = job.run(&data.table(caller)?, control)?;
        output.iter().try_for_each(|output| found.certificate.save(output)).map(|()| found)
    })?;
    let (model, certificate) = (Model(found.model.clone()), Certificate(found.certificate.clone()));
    let hints = found.hints();
    Ok((Report::of(found).with_hints(hints), model, certificate))
}

#[pyfunction]
pub(crate) fn verify(options: Options, certificate: &Certificate) -> PyResult<Report> {
    let data: Data = options.required("data")?;
    let verify =
        |control: &_, caller: &_| Verify.run(&data.table(caller)?, &certificate.0, control);
    Ok(Report::of(options.runner()?.run(verify)?))
}

/// The proof of a halfspace's `least_errors`, for `verify`.
#[pyclass(frozen, module = "hardcase._hardcase")]
pub(crate) struct Certificate(TableCertificate);

#[pymethods]
impl Certificate {
    /// The certificate whose file would hold this text, as a pickle does.
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        Self::of(Input::from_bytes("the pickle", text))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_json(),)
    }

    /// Opens a certificate that `save` or the command line wrote.
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Self::of(Input::open(path))
    }

    /// Writes it in the command line's format. Only with `force` does it replace a file.
    #[pyo3(signature = (path, *, force = false))]
    fn save(&self, path: PathBuf, force: bool) -> PyResult<()> {
        self.0.save(&Output::new(path, force, &[]).map_err(exception)?).map_err(exception)
    }
}

impl Certificate {
    fn of(input: hardcase_io::Result<Input>) -> PyResult<Self> {
        input.and_then(TableCertificate::read).map(Self).map_err(exception)
    }
}

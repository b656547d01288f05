//! `refute_by_filtering` and `boost`.

use std::sync::Arc;

use hardcase_jobs::cube::Sample;
use hardcase_jobs::reductions::{Boost, BoostedClassifier, Filter};
use hardcase_query::Cost;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::bits::{Packed, label_array};
use crate::learner::{Learner, promise};
use crate::options::Options;
use crate::report::Report;

#[pyfunction]
pub(crate) fn filter(options: Options) -> PyResult<Report> {
    let job = options.onto(&Filter::default())?;
    let learner = learner(&options)?;
    let sample = sample(&options)?;
    let found = options
        .runner()?
        .run(|control, caller| job.run(&learner.run_by(caller), &sample, control))?;
    Ok(Report::of(found))
}

#[pyfunction]
pub(crate) fn boost(options: Options) -> PyResult<(Report, Ensemble)> {
    let job = options.onto(&Boost::default())?;
    let learner = learner(&options)?;
    let sample = sample(&options)?;
    let found = options
        .runner()?
        .run(|control, caller| job.run(&learner.run_by(caller), &sample, control))?;
    Ok((Report::of(found.clone()), Ensemble { boosted: found, learner }))
}

/// A boosted hypothesis, with the learner that it runs.
#[pyclass(frozen, module = "hardcase._hardcase")]
pub(crate) struct Ensemble {
    boosted: BoostedClassifier,
    learner: Learner,
}

#[pymethods]
impl Ensemble {
    fn predict<'py>(
        &self,
        py: Python<'py>,
        options: Options,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let points = options.required::<Packed>("X")?.points()?;
        let labels = options.runner()?.run(|control, caller| {
            self.boosted.predict(&self.learner.run_by(caller), &points, control)
        })?;
        Ok(label_array(&labels).into_pyarray(py))
    }
}

fn learner(options: &Options) -> PyResult<Learner> {
    Ok(Learner {
        function: Arc::new(options.required("function")?),
        promise: promise(options)?,
        cost: Cost {
            examples: options.required("examples")?,
            queries: options.required("queries")?,
        },
        cost_options: ["examples", "queries"],
        class: None,
    })
}

fn sample(options: &Options) -> PyResult<Sample> {
    options.required::<Packed>("X")?.sample(&options.required("y")?)
}

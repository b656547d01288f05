//! `refute_by_filtering` and `boost`.

use std::sync::Arc;

use hardcase_jobs::audit::halfspaces::StandardGaussian;
use hardcase_jobs::cube::Sample;
use hardcase_jobs::reductions::{Boost, BoostedClassifier, Filter};
use hardcase_query::{Cost, Vectors};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::bits::{Packed, label_array};
use crate::learner::{Learner, promise};
use crate::options::Options;
use crate::points::ArrayPoints;
use crate::report::Report;

#[pyfunction]
pub(crate) fn filter(options: Options) -> PyResult<Report> {
    let job = options.onto(&Filter::default())?;
    let learner = learner(&options)?;
    let found = if options.or_default("gaussian")? {
        let sample = sample::<Vectors>(&options)?;
        let marginal = StandardGaussian(sample.dim());
        options.runner()?.run(|control, caller| {
            job.run_on(&marginal, &learner.run_by(caller), &sample, control)
        })?
    } else {
        let sample = sample(&options)?;
        options
            .runner()?
            .run(|control, caller| job.run(&learner.run_by(caller), &sample, control))?
    };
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

fn sample<P: ArrayPoints>(options: &Options) -> PyResult<Sample<P>> {
    let points = P::from_python(&options.required("X")?)?;
    let labels = options.required::<Packed>("y")?.labels()?;
    if points.len() != labels.len() {
        let cause = format!("X has {} rows, but y has {}", points.len(), labels.len());
        return Err(PyValueError::new_err(cause));
    }
    Ok(Sample::new(points, labels))
}

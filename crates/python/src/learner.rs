//! A Python function as a testable learner.
//!
//! The function runs on the calling thread, and its oracle stays with the worker that owns it. So
//! the worker serves the function's requests until that returns.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use hardcase_io::LearnerProgram;
use hardcase_jobs::audit::usual_promise;
use hardcase_jobs::{Error, ErrorKind, Result, Seed};
use hardcase_query::{Cost, Outcome, Promise, QueryAccess, TestableLearner};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::bits::label_array;
use crate::black_box::Labeller;
use crate::errors::exception;
use crate::handover::wait;
use crate::options::Options;
use crate::points::ArrayPoints;
use crate::runner::{Caller, receive};

/// A learner, and what it claims.
#[derive(Clone)]
pub(crate) struct Learner {
    /// Takes a [`Channel`], and returns `None` or the function of a [`Labeller`].
    pub(crate) function: Arc<Py<PyAny>>,
    pub(crate) promise: Promise,
    pub(crate) cost: Cost,
    /// The keywords that set the cost: of examples, and of queries.
    pub(crate) cost_options: [&'static str; 2],
    /// The name and the size of the class that it is audited on.
    pub(crate) class: Option<(String, usize)>,
}

/// The promise that `c`, `epsilon` and `delta` state.
pub(crate) fn promise(options: &Options) -> PyResult<Promise> {
    let usual = usual_promise();
    let promise = Promise::new(
        options.get("c")?.unwrap_or(usual.c()),
        options.get("epsilon")?.unwrap_or(usual.epsilon().get()),
        options.get("delta")?.unwrap_or(usual.delta().get()),
    );
    promise.map_err(exception)
}

impl Learner {
    pub(crate) fn run_by<'a, P: ArrayPoints>(
        &'a self,
        caller: &'a Caller,
    ) -> impl TestableLearner<P> {
        Running { learner: self, caller }
    }
}

struct Running<'a> {
    learner: &'a Learner,
    caller: &'a Caller,
}

type Task<P> = Box<dyn FnOnce(&mut dyn QueryAccess<P>) + Send>;

enum Request<P> {
    Use(Task<P>),
    /// The function has returned a hypothesis or `None`, or else has raised.
    End(Option<Option<Py<PyAny>>>),
}

impl<P: ArrayPoints> TestableLearner<P> for Running<'_> {
    fn promise(&self) -> Promise {
        self.learner.promise
    }

    fn cost(&self, _: usize) -> Cost {
        self.learner.cost
    }

    fn learn(&self, access: &mut dyn QueryAccess<P>, seed: Seed) -> Result<Outcome<P>> {
        let (requests, inbox) = mpsc::channel::<Request<P>>();
        let channel = Channel {
            line: Box::new(requests.clone()),
            real: P::ARE_REAL,
            learner: self.learner.clone(),
            inputs: access.dim(),
            seed: LearnerProgram::short_seed(seed),
        };
        let function = Arc::clone(&self.learner.function);
        self.caller.send(move |py| match function.call1(py, (channel,)) {
            Ok(hypothesis) => {
                _ = requests
                    .send(Request::End(Some((!hypothesis.is_none(py)).then_some(hypothesis))));
                Ok(())
            }
            Err(raised) => {
                _ = requests.send(Request::End(None));
                Err(raised)
            }
        });
        loop {
            match wait(&inbox, Duration::MAX) {
                Ok(Request::Use(task)) => task(access),
                Ok(Request::End(Some(None))) => return Ok(Outcome::Reject),
                Ok(Request::End(Some(Some(hypothesis)))) => {
                    let labeller =
                        Labeller { function: hypothesis.into(), caller: self.caller.clone() };
                    return Ok(Outcome::Accept(Box::new(labeller)));
                }
                Ok(Request::End(None)) | Err(_) => return Err(Error::cancelled()),
            }
        }
    }
}

/// One run's way to its oracle. It closes when the learner returns.
#[pyclass(frozen, module = "hardcase._hardcase")]
pub(crate) struct Channel {
    line: Box<dyn Line>,
    #[pyo3(get)]
    real: bool,
    learner: Learner,
    #[pyo3(get)]
    inputs: usize,
    #[pyo3(get)]
    seed: u32,
}

type Labels<'py> = Bound<'py, PyArray1<i64>>;
type Examples<'py> = (Bound<'py, PyAny>, Labels<'py>);

#[pymethods]
impl Channel {
    /// c, ε and δ.
    #[getter]
    fn promise(&self) -> (f64, f64, f64) {
        let promise = self.learner.promise;
        (promise.c(), promise.epsilon().get(), promise.delta().get())
    }

    #[getter]
    fn concepts(&self) -> Option<(String, usize)> {
        self.learner.class.clone()
    }

    fn examples<'py>(&self, py: Python<'py>, count: usize) -> PyResult<Examples<'py>> {
        self.line.examples(py, count, self.learner.cost_options[0])
    }

    fn query<'py>(&self, points: &Bound<'py, PyAny>) -> PyResult<Labels<'py>> {
        self.line.query(points, self.learner.cost_options[1])
    }
}

/// The way to the worker, whatever its type of point. `cost_option` is the keyword that allows more.
trait Line: Send + Sync {
    fn examples<'py>(
        &self,
        py: Python<'py>,
        count: usize,
        cost_option: &'static str,
    ) -> PyResult<Examples<'py>>;

    fn query<'py>(
        &self,
        points: &Bound<'py, PyAny>,
        cost_option: &'static str,
    ) -> PyResult<Labels<'py>>;
}

impl<P: ArrayPoints> Line for Sender<Request<P>> {
    fn examples<'py>(
        &self,
        py: Python<'py>,
        count: usize,
        cost_option: &'static str,
    ) -> PyResult<Examples<'py>> {
        let (points, labels) = ask(py, self, cost_option, move |access| {
            let sample = access.draw(count)?;
            Ok((sample.points().to_array()?, label_array(sample.labels())))
        })?;
        Ok((points.into_pyarray(py).into_any(), labels.into_pyarray(py)))
    }

    fn query<'py>(
        &self,
        points: &Bound<'py, PyAny>,
        cost_option: &'static str,
    ) -> PyResult<Labels<'py>> {
        let py = points.py();
        let points = P::from_python(points)?;
        let labels = ask(py, self, cost_option, move |access| match access.dim() {
            dim if dim == points.dim() => access.query(&points),
            dim => Err(Error::out_of_range("the number of columns", dim, points.dim())),
        })?;
        Ok(label_array(&labels).into_pyarray(py))
    }
}

fn ask<P, T: Send + 'static>(
    py: Python,
    requests: &Sender<Request<P>>,
    cost_option: &'static str,
    task: impl FnOnce(&mut dyn QueryAccess<P>) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, answer) = mpsc::channel();
    _ = requests.send(Request::Use(Box::new(move |access| _ = sender.send(task(access)))));
    let closed = || PyRuntimeError::new_err("the access closed when the learner returned");
    receive(py, answer)?.ok_or_else(closed)?.map_err(|error| match error.kind() {
        ErrorKind::OverBudget => exception(error.with_hint(cost_option, "allows more")),
        _ => exception(error),
    })
}

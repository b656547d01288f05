//! A function for a job to query: one written in Python, a truth table, or a circuit in a file.

use std::path::PathBuf;
use std::sync::Arc;

use hardcase_io::{Input, Lines, Logic, Selection};
use hardcase_jobs::cube::{Batch, Bits, TruthTable};
use hardcase_jobs::table::Reading;
use hardcase_jobs::{Error, Result, Source};
use hardcase_query::{MembershipOracle, Oracle, Predictor};
use hardcase_spectra::Budget;
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::bits::Packed;
use crate::errors::exception;
use crate::options::Options;
use crate::points::ArrayPoints;
use crate::runner::Caller;

/// A Python function from an array of points to their `Packed` labels.
pub(crate) struct Labeller {
    pub(crate) function: Arc<Py<PyAny>>,
    pub(crate) caller: Caller,
}

impl<P: ArrayPoints> Predictor<P> for Labeller {
    fn predict(&self, points: &P) -> Result<Bits> {
        ask(&self.caller, &self.function, points, |answers| answers.extract::<Packed>()?.labels())
    }
}

/// What `function` returns for `points`, as `read` takes it.
fn ask<T: Send + 'static>(
    caller: &Caller,
    function: &Arc<Py<PyAny>>,
    points: &impl ArrayPoints,
    read: fn(Bound<PyAny>) -> PyResult<T>,
) -> Result<T> {
    let function = Arc::clone(function);
    let points = points.to_array()?;
    caller.call(move |py| read(function.bind(py).call1((points.into_pyarray(py),))?))
}

/// The vector of floats that `function` returns for `points`.
pub(crate) fn numbers(
    caller: &Caller,
    function: &Arc<Py<PyAny>>,
    points: &Batch,
) -> Result<Vec<f64>> {
    ask(caller, function, points, |answers| {
        Ok(answers.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec())
    })
}

struct LabellerOracle {
    labeller: Labeller,
    inputs: usize,
}

impl Oracle for LabellerOracle {
    fn dim(&self) -> usize {
        self.inputs
    }
}

impl MembershipOracle for LabellerOracle {
    fn query(&mut self, points: &Batch) -> Result<Bits> {
        self.labeller.predict(points)
    }
}

pub(crate) struct BlackBox {
    kind: Kind,
    names: Option<Vec<String>>,
}

enum Kind {
    Boolean { function: Py<PyAny>, inputs: usize },
    Real { function: Py<PyAny>, inputs: usize },
    Table(TruthTable),
    File(PathBuf, Selection),
}

impl BlackBox {
    /// The one that the keywords of `_black_boxes.py` describe.
    pub(crate) fn new(options: &Options) -> PyResult<Self> {
        let kind = if let Some(function) = options.get("function")? {
            let inputs = options.required("inputs")?;
            if !(1..=Budget::MAX_VARIABLES).contains(&inputs) {
                let range = format_args!("from 1 to {}", Budget::MAX_VARIABLES);
                return Err(exception(Error::out_of_range("inputs", range, inputs)));
            }
            match options.or_default("real")? {
                true => Kind::Real { function, inputs },
                false => Kind::Boolean { function, inputs },
            }
        } else if let Some(values) = options.get::<Packed>("truth_table")? {
            Kind::Table(TruthTable::new(values.labels()?).map_err(exception)?)
        } else {
            let lines = [("outputs", Lines::Outputs), ("values", Lines::Values)];
            let selection = Selection {
                output: options.get("output")?,
                dont_cares: options.choice("dont_cares", &[("0", false), ("1", true)])?,
                radix: options.choice("radix", &[("2", 2), ("10", 10), ("16", 16)])?,
                lines: options.choice("lines", &lines)?,
            };
            Kind::File(options.required("path")?, selection)
        };
        Ok(Self { kind, names: options.get("names")? })
    }

    /// Runs `job` on it. For a file, it also says how that was read.
    pub(crate) fn query<T>(
        self,
        caller: &Caller,
        job: impl FnOnce(Source) -> Result<T>,
    ) -> Result<(T, Option<Reading>)> {
        let mut oracle;
        let mut reading = None;
        let source = match self.kind {
            Kind::Boolean { function, inputs } => {
                let labeller = Labeller { function: function.into(), caller: caller.clone() };
                oracle = LabellerOracle { labeller, inputs };
                Source::oracle(&mut oracle)
            }
            Kind::Real { function, inputs } => {
                let function = Arc::new(function);
                Source::real(inputs, move |points| numbers(caller, &function, points))
            }
            Kind::Table(table) => table.into(),
            Kind::File(path, selection) => {
                let logic = Logic::read(Input::open(path)?, &selection)?;
                reading = Some(logic.reading.clone());
                logic.into()
            }
        };
        let source = match self.names {
            Some(names) => source.with_names(names)?,
            None => source,
        };
        Ok((job(source)?, reading))
    }
}

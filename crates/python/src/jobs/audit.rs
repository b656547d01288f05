//! `audit`.

use std::sync::Arc;

use hardcase_jobs::audit::{Learner as Audited, LearnerCommand};
use hardcase_jobs::{Audit, Control, Result};
use hardcase_query::{Cost, Promise};
use pyo3::prelude::*;

use crate::errors::exception;
use crate::learner::Learner;
use crate::options::Options;
use crate::report::Report;

#[pyfunction]
pub(crate) fn audit(options: Options) -> PyResult<Report> {
    let function: Option<Py<PyAny>> = options.get("function")?;
    let name: String = options.required("learner")?;
    // A function has the defaults and the budget of a program, and then takes that one's place.
    let learner = match function {
        Some(_) => Audited::Program(LearnerCommand::new([&name])),
        None => Audited::BuiltIn(name.parse().map_err(exception)?),
    };
    let default = Audit::new(learner.limited(options.get("budget")?, None).map_err(exception)?)
        .with_class(options.get::<String>("family")?.as_deref(), options.get("k")?)
        .map_err(exception)?;
    let given = options.onto(&default)?;
    let job = Audit { learner: default.learner, class: default.class, ..given };
    let replay = options.read("replay")?;
    let run = |job: Audit, control: &Control| -> Result<Report> {
        if let Some(seed) = replay {
            let mut found = job.replay(seed, control)?;
            found.input.learner.clone_from(&name);
            return Ok(Report::of(found));
        }
        let mut found = job.run(control)?;
        found.input.learner.clone_from(&name);
        let hints = found.hints();
        Ok(Report::of(found).with_hints(hints))
    };
    options.runner()?.run(|control, caller| {
        let (Some(function), Audited::Program(LearnerCommand { budget, .. })) =
            (function, &job.learner)
        else {
            return run(job, control);
        };
        let learner = Learner {
            function: Arc::new(function),
            promise: Promise::new(job.c, job.epsilon, job.delta)?,
            cost: Cost { examples: *budget, queries: *budget },
            cost_options: ["budget"; 2],
            class: Some((job.class.name().into(), job.class.k())),
        };
        run(Audit { learner: Audited::Custom(&learner.run_by(caller)), ..job }, control)
    })
}

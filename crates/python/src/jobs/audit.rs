//! `audit`.

use std::sync::Arc;

use hardcase_jobs::audit::{
    BuiltIn, Learner as Audited, LearnerCommand, NamedClass, is_of_halfspaces,
};
use hardcase_jobs::{Audit, Control, Result};
use hardcase_query::{Cost, Promise};
use pyo3::prelude::*;

use crate::errors::exception;
use crate::learner::Learner;
use crate::options::Options;
use crate::points::ArrayPoints;
use crate::report::Report;

#[pyfunction]
pub(crate) fn audit(options: Options) -> PyResult<Report> {
    let name: String = options.required("learner")?;
    let is_built_in = options.get::<Py<PyAny>>("function")?.is_none();
    let built_in = is_built_in.then(|| name.parse()).transpose().map_err(exception)?;
    let family: Option<String> = options.get("family")?;
    let k = options.get("k")?;
    if is_of_halfspaces(built_in, family.as_deref(), k).map_err(exception)? {
        return audit_from(Audit::of_halfspaces(subject(built_in, &options)?), name, &options);
    }
    let default = Audit::new(subject(built_in, &options)?).with_class(family.as_deref(), k);
    audit_from(default.map_err(exception)?, name, &options)
}

/// A function has the defaults and the budget of a program, and later takes that one's place.
fn subject<P: ArrayPoints>(
    built_in: Option<BuiltIn>,
    options: &Options,
) -> PyResult<Audited<'static, P>> {
    let learner =
        built_in.map_or(Audited::Program(LearnerCommand::new(["python"])), Audited::BuiltIn);
    learner.limited(options.get("budget")?, None).map_err(exception)
}

fn audit_from<C: NamedClass<Points: ArrayPoints>>(
    default: Audit<'static, C>,
    name: String,
    options: &Options,
) -> PyResult<Report> {
    let function: Option<Py<PyAny>> = options.get("function")?;
    let given = options.onto(&default)?;
    let job = Audit { learner: default.learner, class: default.class, ..given };
    let replay = options.read("replay")?;
    let run = |job: Audit<C>, control: &Control| -> Result<Report> {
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
            class: Some((job.class.family().into(), job.class.size(job.inputs))),
        };
        run(Audit { learner: Audited::Custom(&learner.run_by(caller)), ..job }, control)
    })
}

//! `refute`, `learn` and `spectrum`.

use hardcase_jobs::cube::Family;
use hardcase_jobs::learn::LearnedConcept;
use hardcase_jobs::refute::Part;
use hardcase_jobs::table::Table;
use hardcase_jobs::{Learn, Refute, Spectrum};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::models::Model;
use crate::black_box::BlackBox;
use crate::data::Data;
use crate::options::{Options, required};
use crate::report::Report;

#[pyfunction]
pub(crate) fn refute(options: Options) -> PyResult<Report> {
    let job = options.onto(&Refute::new(family(&options)?))?;
    let parts = options.read::<Vec<Part>>("merge");
    let parts = parts.map_err(|_| PyValueError::new_err("merge takes the results of shards"))?;
    let data: Data = options.required("data")?;
    let found = options.runner()?.run(|control, caller| {
        let roles = job.columns(data.roles());
        let table = Table::read(data.source(caller), &roles)?;
        match parts {
            Some(parts) => job.merge(&table, &parts, control),
            None => job.run(&table, control),
        }
    })?;
    let hints = found.hints();
    Ok(Report::of(found).with_hints(hints))
}

#[pyfunction]
pub(crate) fn learn(options: Options) -> PyResult<(Report, Model)> {
    options.refuse("a table is searched, not queried", ["inputs"])?;
    options.refuse("only a halfspace has a proof to save", ["certificate"])?;
    let job = options.onto(&Learn::new(family(&options)?))?;
    let data: Data = options.required("data")?;
    let found = options.runner()?.run(|control, caller| job.run(&data.table(caller)?, control))?;
    Ok(learned(found))
}

#[pyfunction]
pub(crate) fn learn_by_queries(options: Options) -> PyResult<(Report, Model)> {
    let cause = "a function is learned by queries, not from rows";
    options.refuse(cause, ["y", "ignore", "categorical", "count", "certificate"])?;
    let job = options.onto(&Learn::new(family(&options)?))?;
    let black_box = BlackBox::new(&options)?;
    let (found, input) = options.runner()?.run(|control, caller| {
        black_box.query(caller, |source| job.run_by_queries(source, control))
    })?;
    let (report, model) = learned(found);
    Ok((report.with_input(input), model))
}

#[pyfunction]
pub(crate) fn spectrum(options: Options) -> PyResult<Report> {
    let job = options.onto(&Spectrum::default())?;
    let black_box = BlackBox::new(&options)?;
    let (found, input) = options
        .runner()?
        .run(|control, caller| black_box.query(caller, |source| job.run(source, control)))?;
    let hints = found.hints();
    Ok(Report::drawn(found, |found| Some(found.to_svg())).with_hints(hints).with_input(input))
}

fn family(options: &Options) -> PyResult<Family> {
    options.read("family")?.ok_or_else(|| required("family"))
}

fn learned(found: LearnedConcept) -> (Report, Model) {
    let model = Model(found.model.clone());
    let hints = found.hints();
    (Report::drawn(found, LearnedConcept::to_svg).with_hints(hints), model)
}

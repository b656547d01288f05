//! `shapley` and `explain`.

use std::sync::Arc;

use hardcase_jobs::shapley::Game;
use hardcase_jobs::{Error, Shapley};
use hardcase_spectra::Budget;
use pyo3::prelude::*;

use crate::black_box::numbers;
use crate::errors::exception;
use crate::options::Options;
use crate::report::Report;

#[pyfunction]
pub(crate) fn shapley(options: Options) -> PyResult<Report> {
    let job = options.onto(&Shapley::default())?;
    let function = Arc::new(options.required::<Py<PyAny>>("function")?);
    let inputs: usize = options.required("inputs")?;
    if !(1..=Budget::MAX_VARIABLES).contains(&inputs) {
        let range = format_args!("from 1 to {}", Budget::MAX_VARIABLES);
        return Err(exception(Error::out_of_range("inputs", range, inputs)));
    }
    let idle: Vec<bool> = options.or_default("idle")?;
    let found = options.runner()?.run(|control, caller| {
        let game = Game::new(inputs, |masks| numbers(caller, &function, masks));
        job.run(game.without(|input| idle.get(input) == Some(&true)), control)
    })?;
    Ok(Report::drawn(found, |found| Some(found.to_svg())))
}

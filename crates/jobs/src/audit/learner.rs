//! What is audited.

use std::ffi::OsString;
use std::time::Duration;

use hardcase_core::Result;
use hardcase_cube::{Batch, PointBatch};
use hardcase_query::TestableLearner;

use super::built_in::BuiltIn;
use crate::inapplicable::refuse;

/// The learner to audit, for points of type `P`.
#[derive(Clone)]
pub enum Learner<'a, P: PointBatch = Batch> {
    /// One of hardcase's own.
    BuiltIn(BuiltIn),
    /// A program that speaks the protocol of [`LearnerProgram`](hardcase_io::LearnerProgram).
    Program(LearnerCommand),
    /// One written in Rust.
    Custom(&'a dyn TestableLearner<P>),
}

impl<P: PointBatch> Learner<'_, P> {
    /// Replaces the [`budget`](LearnerCommand::budget) and the [`timeout`](LearnerCommand::timeout) of a program,
    /// where they are given.
    ///
    /// # Errors
    /// If one is given for any other learner, which states its own cost.
    pub fn limited(mut self, budget: Option<usize>, timeout: Option<Duration>) -> Result<Self> {
        if let Self::Program(program) = &mut self {
            program.budget = budget.unwrap_or(program.budget);
            program.timeout = timeout.unwrap_or(program.timeout);
        } else {
            let given = [("budget", budget.is_some()), ("timeout", timeout.is_some())];
            refuse("this learner states its own cost", given)?;
        }
        Ok(self)
    }
}

/// A learner in any language, and what it is allowed.
#[derive(Clone, Debug)]
pub struct LearnerCommand {
    /// The program and its arguments. No shell is used.
    pub command: Vec<OsString>,
    /// The most examples, and the most queries, that it may ask for in a run.
    pub budget: usize,
    /// How long it may take over one line.
    pub timeout: Duration,
}

impl LearnerCommand {
    /// The budget of a learner that states no cost of its own.
    pub const USUAL_BUDGET: usize = 10_000_000;
    /// How long it may take over one line, unless that is given.
    pub const USUAL_TIMEOUT: Duration = Duration::from_secs(60);

    /// The program with the usual budget and timeout.
    pub fn new(command: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        let command = command.into_iter().map(Into::into).collect();
        Self { command, budget: Self::USUAL_BUDGET, timeout: Self::USUAL_TIMEOUT }
    }
}

//! What an audit returns.

use hardcase_core::Seed;
use hardcase_reduce::{AuditRun, AuditVerdict, InstanceRuns};
use serde::Serialize;

/// An audit's verdict, and the evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Findings {
    /// The answer.
    pub verdict: AuditVerdict,
    /// The probability of failing a learner that keeps its promise.
    pub level: f64,
    /// A rate of failure that the audit catches 99 times in 100, if the learner has it throughout.
    pub detectable_rate: f64,
    /// The least excess of error over c·opt that a pass rules out at that rate.
    pub tested_excess: f64,
    /// The highest rate of noise at which a guess is shown to be bad.
    pub noise_rate: f64,
    /// The runs on each kind of instance. An audit stops once the learner is shown to be unsound.
    pub instances: Vec<InstanceRuns>,
    /// Unless the learner passed, a run in which it broke its promise.
    pub failure: Option<Run>,
    /// For halfspaces, the instance of that run in words.
    pub failed_on: Option<String>,
    /// What was audited.
    pub input: Setting,
    #[serde(skip)]
    pub(super) text: String,
}

/// One run, repeated by itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Replay {
    /// The run.
    #[serde(flatten)]
    pub run: Run,
    /// What was audited.
    pub input: Setting,
    #[serde(skip)]
    pub(super) text: String,
}

/// A learner, and the promise that it was held to.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Setting {
    /// Its name or command.
    pub learner: String,
    /// The family of concepts that it competes with.
    pub class: String,
    /// Their largest size. For halfspaces it is the number of variables.
    pub k: usize,
    /// One of them in words, as in "3-junta".
    #[serde(skip)]
    pub member: String,
    /// The number of variables.
    pub inputs: usize,
    /// The additive error.
    pub epsilon: f64,
    /// The probability of failure.
    pub delta: f64,
    /// The factor on opt.
    pub c: f64,
}

/// One run of the learner. The figures of its hypothesis are absent if it rejected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Run {
    /// What `replay` takes to repeat it.
    pub seed: Seed,
    /// The kind of instance.
    pub instance: &'static str,
    /// The examples that the learner drew.
    pub examples: usize,
    /// The queries that it asked.
    pub queries: usize,
    /// Whether it rejected.
    pub rejected: bool,
    /// The error of its hypothesis on fresh examples.
    pub error: Option<f64>,
    /// How far that may be from the truth.
    pub error_radius: Option<f64>,
    /// An upper bound on opt, from the error of the planted concept.
    pub opt_at_most: Option<f64>,
    /// c·opt + ε, at that bound.
    pub allowed_error: Option<f64>,
    /// Whether this run broke the promise.
    pub failed: bool,
}

impl From<AuditRun> for Run {
    fn from(run: AuditRun) -> Self {
        Self {
            seed: run.seed,
            instance: run.instance,
            examples: run.spent.examples,
            queries: run.spent.queries,
            rejected: run.score.is_none(),
            error: run.score.map(|score| score.error),
            error_radius: run.score.map(|score| score.radius),
            opt_at_most: run.score.map(|score| score.opt_at_most),
            allowed_error: run.score.map(|score| score.allowed_error),
            failed: run.accepted_bad_hypothesis() || run.rejected_wrongly(),
        }
    }
}

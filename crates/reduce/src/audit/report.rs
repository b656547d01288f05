//! What an audit finds.

use std::fmt::{self, Display};

use hardcase_query::cube::Seed;
use hardcase_query::{Cost, Rate};
use serde::Serialize;

use super::AuditInstance;

/// An audit's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AuditVerdict {
    /// On some instance the learner accepts a bad hypothesis more often than δ.
    Unsound,
    /// On uniform points it rejects more often than δ.
    Incomplete,
    /// Neither was shown on the instances tried. That is no proof of the promise.
    Passed,
}

impl Display for AuditVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Unsound => "unsound",
            Self::Incomplete => "incomplete",
            Self::Passed => "passed",
        })
    }
}

/// The verdict, and the evidence for it.
#[derive(Clone, Debug, PartialEq)]
pub struct AuditReport {
    /// The answer.
    pub verdict: AuditVerdict,
    /// Unless the learner passed, a run in which it broke its promise.
    pub failure: Option<AuditRun>,
    /// The instances tried. An audit stops at the first on which the learner is unsound.
    pub instances: Vec<InstanceReport>,
}

/// The runs on one kind of instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InstanceReport {
    /// The kind.
    pub instance: AuditInstance,
    /// How often the learner rejected.
    pub rejected: Rate,
    /// How often it accepted a hypothesis whose error was shown to be too high.
    pub bad_hypotheses: Rate,
    /// The largest estimated error among the hypotheses accepted.
    pub worst_error: Option<f64>,
}

/// One run of the learner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AuditRun {
    /// What [`Audit::replay`](super::Audit::replay) takes to repeat this run.
    pub seed: Seed,
    /// The kind of instance.
    pub instance: AuditInstance,
    /// What the learner used.
    pub spent: Cost,
    /// How its hypothesis did, unless it rejected.
    pub score: Option<AuditScore>,
}

impl AuditRun {
    /// Whether the learner accepted a hypothesis whose error was shown to be too high.
    pub fn accepted_bad_hypothesis(&self) -> bool {
        self.score.is_some_and(|score| score.error - score.radius > score.allowed_error)
    }

    /// Whether it rejected uniform points.
    pub fn rejected_wrongly(&self) -> bool {
        self.score.is_none() && self.instance.must_be_accepted()
    }
}

/// A hypothesis's error on fresh examples, beside what was promised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AuditScore {
    /// The estimate.
    pub error: f64,
    /// How far the estimate may be off.
    pub radius: f64,
    /// An upper bound on opt, from the error of the planted concept.
    pub opt_at_most: f64,
    /// c·opt + ε, at that bound.
    pub allowed_error: f64,
}

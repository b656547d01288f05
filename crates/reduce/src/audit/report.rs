//! What an audit finds.

use hardcase_query::cube::Seed;
use hardcase_query::{Cost, Promise, Risk};
use serde::Serialize;

use super::class::InstanceKind;

/// An audit's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum AuditVerdict {
    /// On some instance the learner accepts a bad hypothesis more often than δ.
    Unsound,
    /// On the marginal that it must accept, it rejects more often than δ.
    Incomplete,
    /// Neither was shown on the instances tried. That is no proof of the promise.
    Passed,
}

/// The verdict, and the evidence for it. It prints as a table of the instances and a few sentences.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AuditReport {
    /// The answer.
    pub verdict: AuditVerdict,
    /// What the learner was held to.
    pub promise: Promise,
    /// The probability of failing a learner that keeps its promise.
    pub level: Risk,
    /// Unless the learner passed, a run in which it broke its promise.
    pub failure: Option<AuditRun>,
    /// The instance of that run in words, if they say more than the name of its kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_on: Option<String>,
    /// The runs on each kind of instance. An audit stops once the learner is shown to be unsound.
    pub instances: Vec<InstanceRuns>,
    /// A rate of failure that the audit catches 99 times in 100, if the learner has it throughout.
    pub detectable_rate: f64,
    /// The excess of error over c·opt that counts as such a failure, where opt is the error of the
    /// planted concept. It is above ε, since scoring has a margin: a smaller excess may pass.
    pub tested_excess: f64,
    /// A word for the points that the learner must accept.
    #[serde(skip)]
    pub(super) marginal: &'static str,
}

/// The runs on one kind of instance. Those that failed were run again, so these rates are high.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct InstanceRuns {
    /// The kind.
    pub instance: &'static str,
    /// The number of runs.
    pub runs: usize,
    /// How many of them rejected.
    pub rejected: usize,
    /// The fraction that rejected.
    pub rejection_rate: f64,
    /// Whether to reject it is to be incomplete, as on uniform or Gaussian points.
    pub must_accept: bool,
    /// How many accepted a hypothesis whose error was shown to be too high.
    pub bad_hypotheses: usize,
    /// The largest estimated error among the hypotheses accepted.
    pub worst_error: Option<f64>,
}

impl InstanceRuns {
    pub(super) fn untried(kind: InstanceKind) -> Self {
        Self { instance: kind.name, must_accept: kind.must_accept, ..Self::default() }
    }

    pub(super) fn record(&mut self, run: &AuditRun) {
        self.runs += 1;
        self.rejected += usize::from(run.score.is_none());
        self.rejection_rate = self.rejected as f64 / self.runs as f64;
        self.bad_hypotheses += usize::from(run.accepted_bad_hypothesis());
        let errors = self.worst_error.into_iter().chain(run.score.map(|score| score.error));
        self.worst_error = errors.max_by(f64::total_cmp);
    }
}

/// One run of the learner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AuditRun {
    /// What [`Audit::replay`](super::Audit::replay) takes to repeat this run.
    pub seed: Seed,
    /// The name of the kind of instance.
    pub instance: &'static str,
    /// Whether to reject it is to be incomplete.
    pub must_accept: bool,
    /// What the learner used.
    pub spent: Cost,
    /// How its hypothesis did, unless it rejected.
    pub score: Option<AuditScore>,
    /// A word for the points that the learner must accept.
    #[serde(skip)]
    pub(super) marginal: &'static str,
}

impl AuditRun {
    /// Whether the learner accepted a hypothesis whose error was shown to be too high.
    pub fn accepted_bad_hypothesis(&self) -> bool {
        self.score.is_some_and(|score| score.error - score.radius > score.allowed_error)
    }

    /// Whether it rejected points that it must accept.
    pub fn rejected_wrongly(&self) -> bool {
        self.score.is_none() && self.must_accept
    }
}

/// A hypothesis's error on fresh examples, beside what was promised.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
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

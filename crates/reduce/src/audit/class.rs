//! All that an audit asks of a class of concepts, and so of a type of point.

use hardcase_query::cube::{PointBatch, Probability, Seed};
use hardcase_query::{Hypothesis, QueryAccess, Result};

/// A class of concepts, with the instances on which its learners are audited.
///
/// Every [`ConceptClass`](hardcase_query::ConceptClass) of the cube is one, once it is in an `Arc`.
/// The search, the scoring and the test of an [`Audit`](super::Audit) are the same for all.
pub trait AuditClass: Send + Sync {
    /// What the concepts label.
    type Points: PointBatch;
    /// What a user may add to the standard instances.
    type Instance: Send + Sync;
    /// A word for the points that a learner must accept, such as "uniform".
    const MARGINAL: &'static str;

    /// The rounds of a search of the default length. A round tries one instance of each kind.
    ///
    /// # Errors
    /// If the class cannot be audited on `dim` variables.
    fn rounds(&self, dim: usize) -> Result<usize>;

    /// The rows of the report: the standard kinds, and then one for each of `added`.
    fn kinds(&self, added: &[Self::Instance]) -> Vec<InstanceKind>;

    /// The instance of this `turn`, with examples that `seed` draws.
    ///
    /// # Errors
    /// If it cannot be built.
    fn plant(
        &self,
        added: &[Self::Instance],
        turn: &Turn,
        seed: Seed,
    ) -> Result<AuditTrial<Self::Points>>;

    /// That instance in words, if they say more than the name of its kind.
    fn in_words(&self, _added: &[Self::Instance], _turn: &Turn) -> Option<String> {
        None
    }
}

/// Instances that a report counts together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstanceKind {
    /// Its name in reports.
    pub name: &'static str,
    /// Whether to reject one of them is to be incomplete.
    pub must_accept: bool,
}

/// A place in an audit's search. The instance there may depend on nothing else, since it is run again.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Turn {
    /// The number of variables.
    pub dim: usize,
    /// An index into [`kinds`](AuditClass::kinds).
    pub kind: usize,
    /// How many instances of this kind came before.
    pub round: usize,
    /// The highest rate of noise at which a guess can be shown to be bad.
    pub noise_rate: Probability,
    /// The rate of noise from which a guess keeps the promise: (1/2 − ε)/c.
    pub noise_limit: Probability,
    /// An error that the learner may not make where opt = 0.
    pub bad_error: f64,
    /// The seed of all that is fixed about the instance.
    pub key: Seed,
}

/// An instance, ready for one run.
pub struct AuditTrial<P: PointBatch> {
    /// What the learner is given.
    pub oracle: Box<dyn QueryAccess<P>>,
    /// A member of the class, whose error is the audit's bound on opt. `None` says that opt = 0.
    pub concept: Option<Hypothesis<P>>,
}

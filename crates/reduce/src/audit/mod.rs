//! Looking for an instance on which a testable learner breaks its promise.

mod access;
mod class;
mod cube;
mod report;
mod run_id;
mod scoring;
mod sequential;
mod text;

use std::sync::Arc;

use hardcase_query::cube::{Probability, Seed};
use hardcase_query::{
    ConceptClass, Error, Metered, Outcome, Promise, Result, Risk, TestableLearner,
};
use rayon::prelude::*;

use access::Interruptible;
pub use class::{AuditClass, AuditTrial, InstanceKind, Turn};
pub use cube::{AuditInstance, Planting};
pub use report::{AuditReport, AuditRun, AuditScore, AuditVerdict, InstanceRuns};
use run_id::RunId;
use scoring::Scoring;
use sequential::SequentialTest;

/// Tests whether a learner keeps its [`Promise`], as one that accepts the class's own marginal.
/// On the cube, that is the uniform one.
///
/// It searches, and then confirms. Many instances of each [kind](AuditClass::kinds) are tried once.
/// One on which the learner fails is held fixed and run afresh, until a sequential test decides.
/// Hypotheses are scored on fresh examples once their oracle is gone.
///
/// ```
/// use hardcase_query::cube::{Class, Seed};
/// use hardcase_query::{Cost, Outcome, Promise, QueryAccess, Result, TestableLearner};
/// use hardcase_reduce::{Audit, AuditVerdict};
///
/// struct AlwaysRejects(Promise);
///
/// impl TestableLearner for AlwaysRejects {
///     fn promise(&self) -> Promise { self.0 }
///     fn cost(&self, _: usize) -> Cost { Cost::default() }
///     fn learn(&self, _: &mut dyn QueryAccess, _: Seed) -> Result<Outcome> { Ok(Outcome::Reject) }
/// }
///
/// let learner = AlwaysRejects(Promise::new(1.0, 0.1, 0.1)?);
/// let report = Audit::new(Class::parity(3), 40).run(&learner, Seed::new(0))?;
/// assert_eq!(report.verdict, AuditVerdict::Incomplete);
/// # Ok::<(), hardcase_query::Error>(())
/// ```
///
/// # Guarantee
/// A learner that keeps its promise fails with probability at most the [`level`](Self::level).
/// Call it a failure to reject that marginal, or to accept an error above c·opt by the report's
/// [tested excess](AuditReport::tested_excess). A learner that fails throughout at the report's
/// [detectable rate](AuditReport::detectable_rate) is caught 99 times in 100, and one that always
/// fails on some instance of the search is caught at least as often. Passing proves nothing beyond
/// the instances tried.
///
/// # Cost
/// The [runs of the search](Self::search_runs). If any fails, a few hundred more at δ = 0.1. To follow or
/// cancel them, wrap the learner in [`Watched`](hardcase_query::Watched).
///
/// # Source
/// TLQ Definitions 2.5 and 3.1.
#[derive(Clone)]
pub struct Audit<C: AuditClass = Arc<dyn ConceptClass>> {
    /// The concepts that the learner competes with.
    pub class: C,
    /// The number of variables.
    pub dim: usize,
    /// Kinds of instance to try as well as the standard ones.
    pub instances: Vec<C::Instance>,
    /// The probability of failing a learner that keeps its promise.
    pub level: Risk,
    /// The instances of each kind to try. The default is 12, or as many as cover every size and
    /// variable. More than the default also lower the rate of failure that is caught.
    pub runs: Option<usize>,
    /// The promise to hold the learner to, in place of its own.
    pub promise: Option<Promise>,
}

/// The runs on a suspect between two looks at the test. It is fixed, so that the number of threads
/// changes no result.
const BATCH: usize = 4;

impl Audit {
    /// The probability of failing a learner that keeps its promise, unless another is set.
    pub const DEFAULT_LEVEL: Risk = Risk::constant(1e-3);
    /// The fewest variables on the cube.
    pub const MIN_VARIABLES: usize = cube::MIN_VARIABLES;
    /// The most variables on the cube.
    pub const MAX_VARIABLES: usize = cube::MAX_VARIABLES;
    /// The most instances of each kind.
    pub const MAX_RUNS: usize = 100_000;

    /// An audit for this class on the cube of `dim` variables.
    pub fn new(class: impl ConceptClass + 'static, dim: usize) -> Self {
        Self::of(Arc::new(class), dim)
    }

    /// The highest rate of noise at which a guess can be shown to be bad: (1/2 − ε)/c, less the room
    /// that scoring needs.
    pub fn noise_rate(promise: Promise) -> f64 {
        let margin = Scoring::margin(promise);
        ((0.5 - promise.epsilon().get() - 2.0 * margin) / promise.c() - margin / 2.0).max(0.0)
    }
}

impl<C: AuditClass> Audit<C> {
    /// An audit for a class over any type of point, with `dim` coordinates.
    pub fn of(class: C, dim: usize) -> Self {
        let level = Audit::DEFAULT_LEVEL;
        Self { class, dim, instances: Vec::new(), level, runs: None, promise: None }
    }

    /// The runs of the search, for a learner that makes this promise.
    ///
    /// # Errors
    /// If a constant meets the promise, or a size passes its limit.
    pub fn search_runs(&self, promise: Promise) -> Result<usize> {
        check_promise(promise)?;
        Scoring::new(promise)?;
        match self.rounds()? {
            rounds @ 1..=Audit::MAX_RUNS => Ok(rounds * self.kinds().len()),
            rounds => {
                let range = format_args!("from 1 to {}", Audit::MAX_RUNS);
                Err(Error::out_of_range("the number of instances of each kind", range, rounds))
            }
        }
    }

    /// Runs the audit, on all threads.
    ///
    /// # Errors
    /// Those of [`search_runs`](Self::search_runs), of the learner and of its hypotheses. A learner that passes its
    /// stated cost is an error too.
    pub fn run(&self, learner: &dyn TestableLearner<C::Points>, seed: Seed) -> Result<AuditReport> {
        let promise = self.promise.unwrap_or(learner.promise());
        self.search_runs(promise)?;
        let mut report = self.empty_report(promise)?;
        let allowed = promise.delta().get() + Scoring::risk(promise).get();
        let test = || SequentialTest::new(allowed, report.detectable_rate, self.level.split(2));
        // Unsoundness is the graver verdict, so it comes last and overrules the other.
        let mut halves = [
            (AuditVerdict::Incomplete, test(), AuditRun::rejected_wrongly as fn(&AuditRun) -> bool),
            (AuditVerdict::Unsound, test(), AuditRun::accepted_bad_hypothesis),
        ];
        let kinds = report.instances.len();
        for round in 0..self.rounds()? {
            let instances = Vec::from_iter(round * kinds..(round + 1) * kinds);
            let first_runs = self.run_each(learner, seed, &instances, &mut report)?;
            for (verdict, test, fails) in &mut halves {
                let failed = instances.iter().zip(&first_runs).filter(|(_, run)| fails(run));
                failed.for_each(|(&instance, _)| test.suspect(instance));
                while let Some(suspect) = test.next() {
                    let runs = self.run_each(learner, seed, &[suspect; BATCH], &mut report)?;
                    runs.iter().for_each(|run| test.record(suspect, fails(run)));
                    if test.convicts() {
                        report.verdict = *verdict;
                        report.failure = runs.into_iter().find(*fails);
                    }
                }
            }
            if report.verdict == AuditVerdict::Unsound {
                break;
            }
        }
        report.failed_on = report.failure.and_then(|run| self.instance_in_words(promise, run.seed));
        Ok(report)
    }

    /// The single run that has this [seed](AuditRun::seed).
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn replay(&self, learner: &dyn TestableLearner<C::Points>, seed: Seed) -> Result<AuditRun> {
        let promise = self.promise.unwrap_or(learner.promise());
        self.search_runs(promise)?;
        let turn = self.turn(promise, seed)?;
        let InstanceKind { name, must_accept } = self.kinds()[turn.kind];
        let _span = tracing::debug_span!("audit", instance = name).entered();
        let AuditTrial { mut oracle, concept } =
            self.class.plant(&self.instances, &turn, seed.child(1))?;
        if oracle.dim() != self.dim {
            let fault = format!("{name} has {} variables, not {}", oracle.dim(), self.dim);
            return Err(Error::parameter(fault));
        }
        let mut oracle = Interruptible::new(&mut *oracle, &learner.control());

        let mut access = Metered::with_budget(&mut oracle, learner.cost(self.dim));
        let outcome = learner.learn(&mut access, seed.child(2))?;
        let spent = access.spent();
        let mut score = None;
        if let Outcome::Accept(h) = outcome {
            score = Some(Scoring::new(promise)?.score(&*h, concept.as_deref(), &mut oracle)?);
            h.finish()?;
        }
        Ok(AuditRun { seed, instance: name, must_accept, spent, score, marginal: C::MARGINAL })
    }

    /// The instance of the run that has this [seed](AuditRun::seed), in words, if the class has any
    /// for it. The noise in it depends on the `promise`.
    pub fn instance_in_words(&self, promise: Promise, seed: Seed) -> Option<String> {
        self.class.in_words(&self.instances, &self.turn(promise, seed).ok()?)
    }

    /// Runs the learner afresh on each of `instances`, and counts the runs in `report`.
    fn run_each(
        &self,
        learner: &dyn TestableLearner<C::Points>,
        seed: Seed,
        instances: &[usize],
        report: &mut AuditReport,
    ) -> Result<Vec<AuditRun>> {
        let done: usize = report.instances.iter().map(|kind| kind.runs).sum();
        let run =
            |(i, &instance)| self.replay(learner, RunId::new(seed, instance, done + i).seed());
        let runs: Vec<_> = instances.par_iter().enumerate().map(run).collect::<Result<_>>()?;
        let kinds = report.instances.len();
        for (instance, run) in instances.iter().zip(&runs) {
            report.instances[instance % kinds].record(run);
        }
        Ok(runs)
    }

    /// The place in the search of the run that has this seed.
    fn turn(&self, promise: Promise, seed: Seed) -> Result<Turn> {
        let id = RunId::from_seed(seed);
        let kinds = self.kinds().len();
        let epsilon = promise.epsilon().get();
        Ok(Turn {
            dim: self.dim,
            kind: id.instance % kinds,
            round: id.instance / kinds,
            noise_rate: Probability::new(Audit::noise_rate(promise))?,
            noise_limit: Probability::new((0.5 - epsilon) / promise.c())?,
            bad_error: epsilon + 2.5 * Scoring::margin(promise),
            key: id.instance_seed().child(0),
        })
    }

    fn kinds(&self) -> Vec<InstanceKind> {
        self.class.kinds(&self.instances)
    }

    fn rounds(&self) -> Result<usize> {
        Ok(self.runs.unwrap_or(self.class.rounds(self.dim)?))
    }

    fn empty_report(&self, promise: Promise) -> Result<AuditReport> {
        Ok(AuditReport {
            verdict: AuditVerdict::Passed,
            promise,
            level: self.level,
            failure: None,
            failed_on: None,
            instances: self.kinds().into_iter().map(InstanceRuns::untried).collect(),
            detectable_rate: self.detectable_rate(promise)?,
            tested_excess: Scoring::tested_excess(promise),
            marginal: C::MARGINAL,
        })
    }

    /// 2δ by default, unless the search is too short to meet a failure that is so rare.
    fn detectable_rate(&self, promise: Promise) -> Result<f64> {
        let delta = promise.delta().get();
        let rounds = self.rounds()?;
        let effort = rounds as f64 / self.class.rounds(self.dim)? as f64;
        // A test's length grows as the inverse square of its gap, so it keeps in step with the search.
        let gap = delta.min((1.0 - delta) / 2.0) / effort.max(1.0).sqrt();
        let to_accept = rounds * self.kinds().iter().filter(|kind| kind.must_accept).count();
        let met_by_search = 1.0 - sequential::MISS.powf(1.0 / to_accept as f64);
        Ok((delta + gap.max(2.0 * Scoring::risk(promise).get())).max(met_by_search))
    }
}

/// Refuses a promise that can be kept without learning.
fn check_promise(promise: Promise) -> Result<()> {
    let epsilon = promise.epsilon().get();
    let delta = promise.delta().get();
    let fault = if epsilon >= 0.5 {
        format!("a constant meets a promise of ε = {epsilon}: take ε below 1/2")
    } else if delta >= 0.5 {
        format!(
            "rejecting on a coin toss and otherwise returning a constant meets a promise of \
             δ = {delta}: take δ below 1/2"
        )
    } else {
        return Ok(());
    };
    Err(Error::precondition(fault))
}

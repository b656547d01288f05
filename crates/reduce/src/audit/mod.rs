//! Looking for an instance on which a testable learner breaks its promise.

mod access;
mod decoy;
mod heavy_point;
mod instance;
mod planting;
mod report;
mod schedule;
mod scoring;
mod sequential;

use std::sync::Arc;

use hardcase_query::cube::{Function, Probability, Seed};
use hardcase_query::{
    ConceptClass, Control, Error, Metered, Outcome, Promise, Rate, Result, Risk, TestableLearner,
};
use rayon::prelude::*;

use access::Interruptible;
pub use instance::AuditInstance;
pub use planting::Planting;
pub use report::{AuditReport, AuditRun, AuditScore, AuditVerdict, InstanceReport};
use schedule::{RunId, Slot};
use scoring::Scoring;
use sequential::SequentialTest;

/// Tests whether a learner keeps its [`Promise`], as one that accepts the uniform marginal.
///
/// It searches, and then confirms. Many instances of each [kind](AuditInstance) are tried once.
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
/// A learner that keeps its promise fails with probability at most the [level](Self::level).
/// Call it a failure to reject uniform points, or to accept an error above c·opt by the report's
/// [tested excess](AuditReport::tested_excess). A learner that fails throughout at the report's
/// [detectable rate](AuditReport::detectable_rate) is caught 99 times in 100, and one that always
/// fails on some instance of the search is caught at least as often. Passing proves nothing beyond
/// the instances tried.
///
/// # Cost
/// The [runs](Self::runs) of the search. If any fails, a few hundred more at δ = 0.1.
///
/// # Source
/// TLQ Definitions 2.5 and 3.1.
#[derive(Clone)]
pub struct Audit {
    class: Arc<dyn ConceptClass>,
    dim: usize,
    kinds: Vec<AuditInstance>,
    level: Risk,
    rounds: Option<usize>,
    promise: Option<Promise>,
    control: Control,
}

/// The runs on a suspect between two looks at the test. It is fixed, so that the number of threads
/// changes no result.
const BATCH: usize = 4;

impl Audit {
    /// The probability of failing a learner that keeps its promise, unless another is set.
    pub const DEFAULT_LEVEL: Risk = Risk::constant(1e-3);
    /// The fewest variables. With fewer, a filtered instance may have no points at all.
    pub const MIN_VARIABLES: usize = 6;
    /// The most variables.
    pub const MAX_VARIABLES: usize = 4096;
    /// The most instances of each kind.
    pub const MAX_RUNS: usize = 100_000;

    /// An audit for this class over `dim` variables.
    pub fn new(class: impl ConceptClass + 'static, dim: usize) -> Self {
        Self {
            class: Arc::new(class),
            dim,
            kinds: AuditInstance::standard(),
            level: Self::DEFAULT_LEVEL,
            rounds: None,
            promise: None,
            control: Control::new(),
        }
    }

    /// Tries this kind of instance too.
    #[must_use]
    pub fn with_instance(mut self, kind: AuditInstance) -> Self {
        self.kinds.push(kind);
        self
    }

    /// Sets the probability of failing a learner that keeps its promise.
    #[must_use]
    pub fn with_level(self, level: Risk) -> Self {
        Self { level, ..self }
    }

    /// Sets how many instances of each kind are tried. The default is 12, or as many as cover every
    /// size and variable. More than the default also lower the rate of failure that is caught.
    #[must_use]
    pub fn with_runs(self, runs: usize) -> Self {
        Self { rounds: Some(runs), ..self }
    }

    /// Holds the learner to this promise instead of its own.
    #[must_use]
    pub fn with_promise(self, promise: Promise) -> Self {
        Self { promise: Some(promise), ..self }
    }

    /// Reports each run to `control`, and stops when that is cancelled.
    #[must_use]
    pub fn with_control(self, control: &Control) -> Self {
        Self { control: control.clone(), ..self }
    }

    /// The probability of failing a learner that keeps its promise: 0.001 unless set.
    pub fn level(&self) -> f64 {
        self.level.get()
    }

    /// The highest rate of noise at which a guess can be shown to be bad: (1/2 − ε)/c, less the room
    /// that scoring needs.
    pub fn noise_rate(promise: Promise) -> f64 {
        let margin = Scoring::margin(promise);
        ((0.5 - promise.epsilon().get() - 2.0 * margin) / promise.c() - margin / 2.0).max(0.0)
    }

    /// The runs of the search, for a learner that makes this promise.
    ///
    /// # Errors
    /// If a constant meets the promise, or a size passes its limit.
    pub fn runs(&self, promise: Promise) -> Result<usize> {
        self.check_problem(promise.epsilon().get(), promise.delta().get())?;
        Scoring::new(promise)?;
        match self.rounds() {
            rounds @ 1..=Self::MAX_RUNS => Ok(rounds * self.kinds.len()),
            rounds => {
                let range = format_args!("from 1 to {}", Self::MAX_RUNS);
                Err(Error::out_of_range("the number of instances of each kind", range, rounds))
            }
        }
    }

    /// Runs the audit, on all threads.
    ///
    /// # Errors
    /// Those of [`runs`](Self::runs), of the learner and of its hypotheses. A learner that passes its
    /// stated cost is an error too.
    pub fn run(&self, learner: &dyn TestableLearner, seed: Seed) -> Result<AuditReport> {
        let promise = self.promise.unwrap_or(learner.promise());
        self.runs(promise)?;
        let mut report = self.empty_report(promise);
        let allowed = promise.delta().get() + Scoring::risk(promise).get();
        let test = || SequentialTest::new(allowed, report.detectable_rate, self.level.split(2));
        // Unsoundness is the graver verdict, so it comes last and overrules the other.
        let mut halves = [
            (AuditVerdict::Incomplete, test(), AuditRun::rejected_wrongly as fn(&AuditRun) -> bool),
            (AuditVerdict::Unsound, test(), AuditRun::accepted_bad_hypothesis),
        ];
        let kinds = self.kinds.len();
        for round in 0..self.rounds() {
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
            self.control.advance(1.0 / self.rounds() as f64);
            if report.verdict == AuditVerdict::Unsound {
                break;
            }
        }
        Ok(report)
    }

    /// The single run that has this [seed](AuditRun::seed).
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn replay(&self, learner: &dyn TestableLearner, seed: Seed) -> Result<AuditRun> {
        let promise = self.promise.unwrap_or(learner.promise());
        self.runs(promise)?;
        let id = RunId::from_seed(seed);
        let Slot { kind, size, variable, noise_share } =
            Slot::of(id.instance, self.kinds.len(), self.dim, self.class.k());
        let kind = &self.kinds[kind];
        let _span = tracing::debug_span!("audit", instance = kind.name()).entered();
        let planting = Planting {
            noise: Probability::new(noise_share * Self::noise_rate(promise))?,
            noise_limit: Probability::new((0.5 - promise.epsilon().get()) / promise.c())?,
            bad_error: promise.epsilon().get() + 2.5 * Scoring::margin(promise),
            ..Planting::new(&*self.class, self.dim, size, variable, id.instance_seed().child(0))?
        };
        let mut oracle = kind.build(&planting, seed.child(1))?;
        if oracle.dim() != self.dim {
            let fault = format!("{kind:?} has {} variables, not {}", oracle.dim(), self.dim);
            return Err(Error::parameter(fault));
        }
        let mut oracle = Interruptible::new(&mut *oracle, &self.control);

        let mut access = Metered::with_budget(&mut oracle, learner.cost(self.dim));
        let outcome = learner.learn(&mut access, seed.child(2))?;
        let spent = access.spent();
        let mut score = None;
        if let Outcome::Accept(h) = outcome {
            let concept = (!kind.is_noiseless).then_some(&*planting.concept as &dyn Function);
            score = Some(Scoring::new(promise)?.score(&*h, concept, &mut oracle)?);
            h.finish()?;
        }
        let must_be_accepted = kind.must_be_accepted();
        Ok(AuditRun { seed, instance: kind.name(), must_be_accepted, spent, score })
    }

    /// Runs the learner afresh on each of `instances`, and counts the runs in `report`.
    fn run_each(
        &self,
        learner: &dyn TestableLearner,
        seed: Seed,
        instances: &[usize],
        report: &mut AuditReport,
    ) -> Result<Vec<AuditRun>> {
        let done: usize = report.instances.iter().map(|kind| kind.rejected.trials).sum();
        let run =
            |(i, &instance)| self.replay(learner, RunId::new(seed, instance, done + i).seed());
        let runs: Vec<_> = instances.par_iter().enumerate().map(run).collect::<Result<_>>()?;
        for (instance, run) in instances.iter().zip(&runs) {
            report.instances[instance % self.kinds.len()].record(run);
        }
        Ok(runs)
    }

    fn rounds(&self) -> usize {
        self.rounds.unwrap_or(schedule::rounds_to_cover(self.dim, self.class.k()))
    }

    fn empty_report(&self, promise: Promise) -> AuditReport {
        let untried = |kind: &AuditInstance| InstanceReport {
            instance: kind.name(),
            must_be_accepted: kind.must_be_accepted(),
            rejected: Rate::default(),
            bad_hypotheses: Rate::default(),
            worst_error: None,
        };
        AuditReport {
            verdict: AuditVerdict::Passed,
            failure: None,
            instances: self.kinds.iter().map(untried).collect(),
            detectable_rate: self.detectable_rate(promise),
            tested_excess: Scoring::tested_excess(promise),
        }
    }

    /// 2δ by default, unless the search is too short to meet a failure that is so rare.
    fn detectable_rate(&self, promise: Promise) -> f64 {
        let delta = promise.delta().get();
        let effort =
            self.rounds() as f64 / schedule::rounds_to_cover(self.dim, self.class.k()) as f64;
        // A test's length grows as the inverse square of its gap, so it keeps in step with the search.
        let gap = delta.min((1.0 - delta) / 2.0) / effort.max(1.0).sqrt();
        let to_accept =
            self.rounds() * self.kinds.iter().filter(|kind| kind.must_be_accepted()).count();
        let met_by_search = 1.0 - sequential::MISS.powf(1.0 / to_accept as f64);
        (delta + gap.max(2.0 * Scoring::risk(promise).get())).max(met_by_search)
    }

    fn check_problem(&self, epsilon: f64, delta: f64) -> Result<()> {
        let k = self.class.k();
        let dim = self.dim;
        let fault = if epsilon >= 0.5 {
            format!("a constant meets a promise of ε = {epsilon}: take ε below 1/2")
        } else if delta >= 0.5 {
            format!(
                "rejecting on a coin toss and otherwise returning a constant meets a promise of \
                 δ = {delta}: take δ below 1/2"
            )
        } else if k == 0 {
            "a constant meets any promise for k = 0: take k of at least 1".into()
        } else if !(Self::MIN_VARIABLES..=Self::MAX_VARIABLES).contains(&dim) {
            let least = Self::MIN_VARIABLES;
            let most = Self::MAX_VARIABLES;
            format!("an audit takes from {least} to {most} variables, not {dim}")
        } else if k > dim {
            format!("k = {k} needs at least {k} variables, not {dim}")
        } else {
            return Ok(());
        };
        Err(Error::precondition(fault))
    }
}

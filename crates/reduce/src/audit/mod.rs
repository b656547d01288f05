//! Looking for an instance on which a testable learner breaks its promise.

mod access;
mod instance;
mod report;

use hardcase_query::cube::{Probability, Seed};
use hardcase_query::{
    Control, Error, Metered, Outcome, Predictor, Promise, QueryAccess, Rate, Result, Risk,
    TestableLearner, Tolerance, bounds,
};
use rayon::prelude::*;

use access::Interruptible;
pub use instance::{AuditInstance, Concepts};
pub use report::{AuditReport, AuditRun, AuditScore, AuditVerdict, InstanceReport};

/// Tests whether a learner keeps its [`Promise`], as one that accepts the uniform marginal.
///
/// The learner runs many times on each [`AuditInstance`]. Its hypotheses are scored on fresh examples
/// once its oracle is gone.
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
/// Passing proves nothing beyond the instances tried, and a rate of failure just above δ needs more
/// [runs](Self::with_runs) to show.
///
/// # Source
/// TLQ Definitions 2.5 and 3.1.
#[derive(Clone, Debug)]
pub struct Audit {
    concepts: Concepts,
    dim: usize,
    level: Risk,
    runs: Option<usize>,
    promise: Option<Promise>,
    control: Control,
}

/// Soundness is tested on every instance, and completeness on the three uniform ones.
const TESTS: usize = AuditInstance::ALL.len() + 3;

impl Audit {
    /// The probability of failing a learner that keeps its promise, unless another is set.
    pub const DEFAULT_LEVEL: Risk = Risk::constant(1e-3);
    /// The fewest variables. With fewer, a filtered instance may have no points at all.
    pub const MIN_VARIABLES: usize = 6;
    /// The most variables.
    pub const MAX_VARIABLES: usize = 4096;
    /// The most runs on each instance.
    pub const MAX_RUNS: usize = 100_000;
    /// The most examples on which one hypothesis is scored.
    const MAX_SCORED: usize = 1 << 27;

    /// An audit for these concepts over `dim` variables.
    pub fn new(concepts: impl Into<Concepts>, dim: usize) -> Self {
        Self {
            concepts: concepts.into(),
            dim,
            level: Self::DEFAULT_LEVEL,
            runs: None,
            promise: None,
            control: Control::new(),
        }
    }

    /// Sets the probability of failing a learner that keeps its promise.
    #[must_use]
    pub fn with_level(self, level: Risk) -> Self {
        Self { level, ..self }
    }

    /// Sets the runs on each instance. The default is 40, or more where δ or the level needs it.
    #[must_use]
    pub fn with_runs(self, runs: usize) -> Self {
        Self { runs: Some(runs), ..self }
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

    /// The rate of noise in the noisy instances, (1/2 − ε)/2c. At twice that, guessing would do.
    pub fn noise_rate(promise: Promise) -> f64 {
        (0.5 - promise.epsilon().get()) / (2.0 * promise.c())
    }

    /// The runs on each instance for a learner that makes this promise.
    ///
    /// # Errors
    /// If a constant meets the promise, or a size passes its limit.
    pub fn runs(&self, promise: Promise) -> Result<usize> {
        Ok(self.plan(promise)?.runs)
    }

    /// Runs the audit, on all threads.
    ///
    /// # Errors
    /// Those of [`runs`](Self::runs), of the learner and of its hypotheses. A learner that passes its
    /// stated cost is an error too.
    pub fn run(&self, learner: &dyn TestableLearner, seed: Seed) -> Result<AuditReport> {
        let promise = self.promise.unwrap_or(learner.promise());
        let plan = self.plan(promise)?;
        let delta = promise.delta().get();
        let mut report =
            AuditReport { verdict: AuditVerdict::Passed, failure: None, instances: Vec::new() };
        for (index, instance) in (0..).zip(AuditInstance::ALL) {
            let _span = tracing::debug_span!("audit", %instance).entered();
            let runs = (0..plan.runs as u64).into_par_iter().map(|run| {
                let found = self.replay(learner, run_seed(seed, index, run))?;
                self.control.advance(1.0 / (plan.runs * AuditInstance::ALL.len()) as f64);
                Ok(found)
            });
            let runs: Vec<AuditRun> = runs.collect::<Result<_>>()?;
            let rejected: Rate = runs.iter().map(|run| run.score.is_none()).collect();
            let bad_hypotheses: Rate = runs.iter().map(AuditRun::accepted_bad_hypothesis).collect();
            let errors = runs.iter().filter_map(|run| Some(run.score?.error));
            let worst_error = errors.max_by(f64::total_cmp);
            report.instances.push(InstanceReport {
                instance,
                rejected,
                bad_hypotheses,
                worst_error,
            });

            if bad_hypotheses.lower_bound(plan.test_level) > delta + plan.scoring_risk.get() {
                report.verdict = AuditVerdict::Unsound;
                report.failure = runs.into_iter().find(AuditRun::accepted_bad_hypothesis);
                break;
            }
            let too_often = rejected.lower_bound(plan.test_level) > delta;
            if too_often && instance.must_be_accepted() && report.failure.is_none() {
                report.verdict = AuditVerdict::Incomplete;
                report.failure = runs.into_iter().find(AuditRun::rejected_wrongly);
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
        let Plan { radius, scored, .. } = self.plan(promise)?;
        let instance =
            AuditInstance::ALL[(seed.value() % AuditInstance::ALL.len() as u128) as usize];
        let concept = self.concepts.plant(self.dim, seed.child(0))?;
        let noise = Probability::new(Self::noise_rate(promise))?;
        let mut oracle = instance.build(self.dim, concept.clone(), noise, seed.child(1));
        let mut oracle = Interruptible::new(&mut *oracle, &self.control);

        let mut access = Metered::with_budget(&mut oracle, learner.cost(self.dim));
        let outcome = learner.learn(&mut access, seed.child(2))?;
        let spent = access.spent();
        let Outcome::Accept(h) = outcome else {
            return Ok(AuditRun { seed, instance, spent, score: None });
        };
        let error = error_rate(&*h, &mut oracle, scored)?;
        h.finish()?;
        let opt_at_most = match instance.is_noiseless() {
            true => 0.0,
            false => error_rate(&concept, &mut oracle, 4 * scored)? + radius / 2.0,
        };
        let allowed_error = promise.allowed_error(opt_at_most);
        let score = Some(AuditScore { error, radius, opt_at_most, allowed_error });
        Ok(AuditRun { seed, instance, spent, score })
    }

    fn plan(&self, promise: Promise) -> Result<Plan> {
        let epsilon = promise.epsilon().get();
        let delta = promise.delta().get();
        self.check_problem(epsilon, delta)?;
        let scoring_risk = promise.delta().split(10);
        let test_level = self.level.split(TESTS);
        let radius = epsilon.min(0.5 - epsilon) / 5.0;
        let scored = bounds::hoeffding_samples(Tolerance::new(radius)?, scoring_risk);
        if scored > Self::MAX_SCORED {
            return Err(Error::limit(format!(
                "at ε = {epsilon} scoring one hypothesis takes {scored} examples, and the limit is \
                 2²⁷: keep ε at least 0.002 away from 0 and from 1/2"
            )));
        }
        // With fewer runs, not even a learner that always fails could be caught.
        let least = (test_level.get().ln() / (delta + scoring_risk.get()).ln()) as usize + 1;
        let runs = self.runs.unwrap_or(40.max(4 * least));
        if !(least..=Self::MAX_RUNS).contains(&runs) {
            return Err(Error::parameter(format!(
                "at δ = {delta} and level {} an audit takes from {least} to {} runs, not {runs}",
                self.level(),
                Self::MAX_RUNS
            )));
        }
        Ok(Plan { runs, test_level, scoring_risk, radius, scored })
    }

    fn check_problem(&self, epsilon: f64, delta: f64) -> Result<()> {
        let k = self.concepts.k();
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

/// The seed of one run on the instance with this index.
///
/// It is cut to 48 bits, so that a person can copy it. The index is stored as its remainder modulo
/// the number of instances, so that [`Audit::replay`] needs nothing else.
fn run_seed(audit: Seed, instance: u64, run: u64) -> Seed {
    let short = audit.child(instance).child(run).value() >> 80;
    Seed::new(short * AuditInstance::ALL.len() as u128 + u128::from(instance))
}

/// The sizes of an audit for one promise.
struct Plan {
    runs: usize,
    test_level: Risk,
    /// The probability that scoring calls a good hypothesis bad.
    scoring_risk: Risk,
    radius: f64,
    /// The examples that bring an error within `radius`.
    scored: usize,
}

/// The error on `count` fresh examples, a block at a time.
fn error_rate(h: &dyn Predictor, oracle: &mut dyn QueryAccess, count: usize) -> Result<f64> {
    const BLOCK: usize = 1 << 16;
    let blocks = (0..count).step_by(BLOCK).map(|start| BLOCK.min(count - start));
    let mut errors = 0;
    for len in blocks {
        let sample = oracle.draw(len)?;
        errors += h.predict(sample.points())?.distance(sample.labels());
    }
    Ok(errors as f64 / count as f64)
}

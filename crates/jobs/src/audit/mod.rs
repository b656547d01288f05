//! Looking for an instance on which a testable learner breaks its promise.

mod built_in;
mod class;
mod findings;
mod learner;
mod text;

use std::sync::Arc;

use hardcase_core::{Control, ErrorKind, Result, Risk, Seed, Tolerance};
use hardcase_cube::{Class, PointBatch};
use hardcase_io::LearnerProgram;
use hardcase_query::classes::Conjunctions;
use hardcase_query::{ConceptClass, Cost, Promise, TestableLearner, Vectors, Watched};
use serde::{Deserialize, Serialize};

use crate::inapplicable::refuse;
pub use built_in::BuiltIn;
pub use class::{CLASS_NAMES, HALFSPACE, NamedClass, class_named};
pub use findings::{Findings, Replay, Run, Setting};
pub use hardcase_gaussian::halfspaces::{self, Halfspaces};
pub use hardcase_reduce::{AuditInstance, AuditVerdict as Verdict, InstanceRuns};
pub use learner::{Learner, LearnerCommand};

/// Whether an audit of this `learner` on this `family`, where they are given, is one for
/// [`Audit::of_halfspaces`].
///
/// # Errors
/// If it is, and a size `k` is given too.
pub fn is_of_halfspaces(
    learner: Option<BuiltIn>,
    family: Option<&str>,
    k: Option<usize>,
) -> Result<bool> {
    let is_so =
        family.map_or(learner.is_some_and(BuiltIn::learns_halfspaces), |name| name == HALFSPACE);
    refuse("a halfspace may weigh every variable", [("k", is_so && k.is_some())])?;
    Ok(is_so)
}

/// What a learner is taken to promise unless it says otherwise: c = 1 and ε = δ = 0.1.
pub fn usual_promise() -> Promise {
    Promise::agnostic(Tolerance::constant(0.1), Risk::constant(0.1))
}

/// Tests whether a learner is sound and complete (TLQ Definition 2.5).
///
/// The promise has two halves, each allowed to fail with probability δ. On any marginal, a hypothesis
/// that the learner accepts has error at most c·opt + ε. It accepts uniform points of the cube, or
/// for halfspaces, standard Gaussian ones.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(bound = ""))]
#[serde(deny_unknown_fields, bound = "")]
pub struct Audit<'a, C: NamedClass = Arc<dyn ConceptClass>> {
    /// The learner. Serde leaves it out, and gives [`BuiltIn::Erm`].
    #[serde(skip, default = "usual_learner")]
    pub learner: Learner<'a, C::Points>,
    /// The concepts that it claims to compete with. Serde leaves them out, and gives the usual ones.
    #[serde(skip, default = "C::usual")]
    pub class: C,
    /// The number of variables, from 6 to 4,096, or from 2 to 1,000 for halfspaces. By default
    /// `moment-tester` takes 8, and halfspaces 5.
    pub inputs: usize,
    /// The additive error promised, ε, below 1/2. `moment-tester` promises 0.15 by default.
    pub epsilon: f64,
    /// The probability of failure promised, δ, below 1/2.
    pub delta: f64,
    /// The factor on opt promised. The built-in learners of halfspaces promise 4 by default.
    pub c: f64,
    /// The probability of failing a learner that keeps its promise.
    pub level: f64,
    /// The instances of each kind to try, up to 100,000. The default is 12, or on the cube
    /// about a quarter of the inputs if that is more. Four times as many halve the gap between δ and the rate that is
    /// caught.
    pub runs: Option<usize>,
    /// Kinds of instance to try as well as the standard ones.
    #[serde(skip)]
    pub instances: Vec<C::Instance>,
    /// The seed of all instances and runs.
    pub seed: Seed,
}

fn usual_learner<'a, P: PointBatch>() -> Learner<'a, P> {
    Learner::BuiltIn(BuiltIn::Erm)
}

impl<'a> Audit<'a, Halfspaces> {
    /// The audit on halfspaces of 5 real variables, with c = 1 and ε = δ = 0.1.
    ///
    /// A built-in learner promises c = 4, and a custom learner is held to its own promise.
    pub fn of_halfspaces(learner: Learner<'a, Vectors>) -> Self {
        let usual = Self::usual(learner, 5);
        match usual.learner {
            Learner::BuiltIn(_) => Self { c: 4.0, ..usual },
            _ => usual,
        }
    }
}

impl<'a> Audit<'a> {
    /// The audit on 3-parities of 40 variables, with c = 1 and ε = δ = 0.1.
    ///
    /// A built-in learner that is made for another class on the cube gets that one, and a custom
    /// learner is held to its own promise.
    pub fn new(learner: Learner<'a>) -> Self {
        let usual = Self::usual(learner, 40);
        match usual.learner {
            Learner::BuiltIn(BuiltIn::MomentTester) => {
                Self { class: Arc::new(Conjunctions(3)), inputs: 8, epsilon: 0.15, ..usual }
            }
            Learner::BuiltIn(BuiltIn::NaiveInfluence) => {
                Self { class: Arc::new(Class::junta(3)), ..usual }
            }
            _ => usual,
        }
    }

    /// Replaces the family of the class, by one of [`CLASS_NAMES`], and its size, where they are given.
    ///
    /// # Errors
    /// Those of [`class_named`].
    pub fn with_class(self, family: Option<&str>, k: Option<usize>) -> Result<Self> {
        let class = class_named(family.unwrap_or(self.class.name()), k.unwrap_or(self.class.k()))?;
        Ok(Self { class, ..self })
    }
}

impl<'a, C: NamedClass> Audit<'a, C> {
    fn usual(learner: Learner<'a, C::Points>, inputs: usize) -> Self {
        let promise = match learner {
            Learner::Custom(learner) => learner.promise(),
            _ => usual_promise(),
        };
        Self {
            learner,
            class: C::usual(),
            inputs,
            epsilon: promise.epsilon().get(),
            delta: promise.delta().get(),
            c: promise.c(),
            level: hardcase_reduce::Audit::DEFAULT_LEVEL.get(),
            runs: None,
            instances: Vec::new(),
            seed: Seed::default(),
        }
    }

    /// Runs the learner on every instance, or until it is shown to be unsound.
    ///
    /// # Errors
    /// A promise that a constant meets, a size past its limit, a learner that fails or passes its
    /// budget, or cancellation.
    pub fn run(&self, control: &Control) -> Result<Findings> {
        let promise = self.promise()?;
        let audit = self.reduction()?;
        let runs = audit.search_runs(promise)?;
        let report = self.with_learner(runs, control, |learner| audit.run(learner, self.seed))?;
        control.advance(1.0);
        Ok(Findings {
            text: report.to_string(),
            verdict: report.verdict,
            level: self.level,
            detectable_rate: report.detectable_rate,
            tested_excess: report.tested_excess,
            noise_rate: hardcase_reduce::Audit::noise_rate(promise),
            instances: report.instances,
            failure: report.failure.map(Run::from),
            failed_on: report.failed_on,
            input: self.setting(),
        })
    }

    /// Repeats the one run that has this [seed](Run::seed).
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn replay(&self, seed: Seed, control: &Control) -> Result<Replay> {
        let audit = self.reduction()?;
        audit.search_runs(self.promise()?)?;
        let run = self.with_learner(1, control, |learner| audit.replay(learner, seed))?;
        control.advance(1.0);
        let words = audit.instance_in_words(self.promise()?, seed);
        let text = words.map_or(run.to_string(), |words| format!("{run}\n{words}\n"));
        Ok(Replay { text, run: run.into(), input: self.setting() })
    }

    fn promise(&self) -> Result<Promise> {
        Promise::new(self.c, self.epsilon, self.delta)
    }

    fn reduction(&self) -> Result<hardcase_reduce::Audit<C>> {
        Ok(hardcase_reduce::Audit {
            instances: self.instances.clone(),
            level: Risk::new(self.level)?,
            runs: self.runs,
            promise: Some(self.promise()?),
            ..hardcase_reduce::Audit::of(self.class.clone(), self.inputs)
        })
    }

    /// Lends the learner to `work`, which runs it about `runs` times.
    fn with_learner<T>(
        &self,
        runs: usize,
        control: &Control,
        work: impl FnOnce(&dyn TestableLearner<C::Points>) -> Result<T>,
    ) -> Result<T> {
        let promise = self.promise()?;
        let work = |learner: &dyn TestableLearner<C::Points>| {
            work(&Watched { uses: Some(runs), ..Watched::new(learner, control) })
        };
        match &self.learner {
            Learner::Custom(learner) => work(*learner),
            Learner::BuiltIn(learner) => {
                work(&self.class.built_in(*learner, self.inputs, promise, runs, control)?)
            }
            Learner::Program(LearnerCommand { command, budget, timeout }) => {
                let program = LearnerProgram {
                    command: command.clone(),
                    class: self.class.family().into(),
                    k: self.class.size(self.inputs),
                    promise,
                    budget: Cost { examples: *budget, queries: *budget },
                    timeout: *timeout,
                };
                work(&program).map_err(|error| match error.kind() {
                    ErrorKind::OverBudget => error.with_hint("budget", "allows more"),
                    _ => error,
                })
            }
        }
    }

    fn setting(&self) -> Setting {
        let learner = match &self.learner {
            Learner::BuiltIn(learner) => learner.name().into(),
            Learner::Program(program) => {
                program.command.join(" ".as_ref()).to_string_lossy().into()
            }
            Learner::Custom(_) => "custom".into(),
        };
        let Self { ref class, inputs, epsilon, delta, c, .. } = *self;
        Setting {
            learner,
            class: class.family().into(),
            k: class.size(inputs),
            member: class.member(),
            inputs,
            epsilon,
            delta,
            c,
        }
    }
}

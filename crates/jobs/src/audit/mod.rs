//! Looking for an instance on which a testable learner breaks its promise.

mod built_in;
mod findings;
mod text;

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use hardcase_core::{Control, Error, ErrorKind, Result, Risk, Seed, Tolerance};
use hardcase_cube::Class;
use hardcase_io::LearnerProgram;
use hardcase_query::classes::{Conjunctions, Dnfs, Majorities};
use hardcase_query::{ConceptClass, Cost, Promise, TestableLearner, Watched};
use serde::{Deserialize, Serialize};

use crate::inapplicable::refuse;
pub use built_in::BuiltIn;
pub use findings::{Findings, Replay, Run, Setting};
pub use hardcase_reduce::{AuditInstance, AuditVerdict as Verdict, InstanceRuns};

/// The words that [`class_named`] takes.
pub const CLASS_NAMES: [&str; 6] = ["parity", "junta", "tree", "conjunction", "majority", "dnf"];

/// The concepts of the family with this name, up to size `k`.
///
/// # Errors
/// Unless `name` is one of [`CLASS_NAMES`].
pub fn class_named(name: &str, k: usize) -> Result<Arc<dyn ConceptClass>> {
    Ok(match (name, name.parse()) {
        (_, Ok(family)) => Arc::new(Class { family, k }),
        ("conjunction", _) => Arc::new(Conjunctions(k)),
        ("majority", _) => Arc::new(Majorities(k)),
        ("dnf", _) => Arc::new(Dnfs(k)),
        _ => {
            let names = CLASS_NAMES.join(", ");
            return Err(Error::parameter(format!("the classes are {names}, not {name:?}")));
        }
    })
}

/// What a learner is taken to promise unless it says otherwise: c = 1 and ε = δ = 0.1.
pub fn usual_promise() -> Promise {
    Promise::agnostic(Tolerance::constant(0.1), Risk::constant(0.1))
}

/// The learner to audit.
#[derive(Clone)]
pub enum Learner<'a> {
    /// One of hardcase's own.
    BuiltIn(BuiltIn),
    /// A program that speaks the protocol of [`LearnerProgram`].
    Program(LearnerCommand),
    /// One written in Rust.
    Custom(&'a dyn TestableLearner),
}

impl Learner<'_> {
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

/// Tests whether a learner is sound and complete (TLQ Definition 2.5).
///
/// The promise has two halves, each allowed to fail with probability δ. On any marginal, a hypothesis
/// that the learner accepts has error at most c·opt + ε. On the uniform marginal, it accepts.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Audit<'a> {
    /// The learner. Serde leaves it out, and gives [`BuiltIn::Erm`].
    #[serde(skip, default = "usual_learner")]
    pub learner: Learner<'a>,
    /// The concepts that it claims to compete with. Serde leaves them out, and gives 3-parities.
    #[serde(skip, default = "usual_class")]
    pub class: Arc<dyn ConceptClass>,
    /// The number of variables, from 6 to 4,096. `moment-tester` takes 8 by default.
    pub inputs: usize,
    /// The additive error promised, ε, below 1/2. `moment-tester` promises 0.15 by default.
    pub epsilon: f64,
    /// The probability of failure promised, δ, below 1/2.
    pub delta: f64,
    /// The factor on opt promised.
    pub c: f64,
    /// The probability of failing a learner that keeps its promise.
    pub level: f64,
    /// The instances of each kind to try, up to 100,000. The default is 12, or about a quarter of
    /// the inputs if that is more. Four times as many halve the gap between δ and the rate that is
    /// caught.
    pub runs: Option<usize>,
    /// Kinds of instance to try as well as the standard ones.
    #[serde(skip)]
    pub instances: Vec<AuditInstance>,
    /// The seed of all instances and runs.
    pub seed: Seed,
}

fn usual_learner<'a>() -> Learner<'a> {
    Learner::BuiltIn(BuiltIn::Erm)
}

fn usual_class() -> Arc<dyn ConceptClass> {
    Arc::new(Class::parity(3))
}

impl<'a> Audit<'a> {
    /// The audit on 3-parities of 40 variables, with c = 1 and ε = δ = 0.1.
    ///
    /// A built-in learner that is made for another class gets that one, and a custom learner is
    /// held to its own promise.
    pub fn new(learner: Learner<'a>) -> Self {
        let promise = match learner {
            Learner::Custom(learner) => learner.promise(),
            _ => usual_promise(),
        };
        let usual = Self {
            learner,
            class: usual_class(),
            inputs: 40,
            epsilon: promise.epsilon().get(),
            delta: promise.delta().get(),
            c: promise.c(),
            level: hardcase_reduce::Audit::DEFAULT_LEVEL.get(),
            runs: None,
            instances: Vec::new(),
            seed: Seed::default(),
        };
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
        Ok(Replay { text: run.to_string(), run: run.into(), input: self.setting() })
    }

    fn promise(&self) -> Result<Promise> {
        Promise::new(self.c, self.epsilon, self.delta)
    }

    fn reduction(&self) -> Result<hardcase_reduce::Audit> {
        Ok(hardcase_reduce::Audit {
            instances: self.instances.clone(),
            level: Risk::new(self.level)?,
            runs: self.runs,
            promise: Some(self.promise()?),
            ..hardcase_reduce::Audit::new(self.class.clone(), self.inputs)
        })
    }

    /// Lends the learner to `work`, which runs it about `runs` times.
    fn with_learner<T>(
        &self,
        runs: usize,
        control: &Control,
        work: impl FnOnce(&dyn TestableLearner) -> Result<T>,
    ) -> Result<T> {
        let promise = self.promise()?;
        let work = |learner: &dyn TestableLearner| {
            work(&Watched { uses: Some(runs), ..Watched::new(learner, control) })
        };
        match &self.learner {
            Learner::Custom(learner) => work(*learner),
            Learner::BuiltIn(learner) => {
                work(&learner.build(&self.class, self.inputs, promise, runs, control)?)
            }
            Learner::Program(LearnerCommand { command, budget, timeout }) => {
                let program = LearnerProgram {
                    command: command.clone(),
                    class: self.class.name().into(),
                    k: self.class.k(),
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
            class: class.name().into(),
            k: class.k(),
            member: class.describe(),
            inputs,
            epsilon,
            delta,
            c,
        }
    }
}

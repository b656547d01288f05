//! `hardcase audit`.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use hardcase_jobs::audit::{BuiltIn, CLASS_NAMES, Learner, LearnerCommand};
use hardcase_jobs::{Audit, Seed};

use crate::options::{Options, seconds};
use crate::progress::watched;
use crate::report::Report;

/// Look for an instance on which a testable learner breaks its promise
///
/// The promise has two halves, each allowed to fail with probability δ. On any marginal, a
/// hypothesis that the learner accepts has error at most c·opt + ε. On the uniform marginal, it
/// accepts.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
#[command(after_help = "Examples:
  hardcase audit --learner naive-influence
  hardcase audit --learner query-first --class junta -k 2 --inputs 64
  hardcase audit -k 2 --inputs 24 -- python3 learner.py

A program first reads the line `INPUTS CLASS K EPSILON DELTA C SEED`, and then writes:
  examples N      to read N lines of `POINT LABEL`
  query POINT...  to read one line with a 0 or 1 for each point
  reject          to end
  accept          to read one point per line from then on, and answer each with 0 or 1")]
pub(crate) struct Args {
    /// A built-in learner
    #[arg(long, group = "subject", value_name = "NAME", value_parser = built_in())]
    learner: Option<BuiltIn>,
    /// The kind of concept [default: parity, or the built-in learner's own]
    #[arg(long, value_parser = CLASS_NAMES)]
    class: Option<String>,
    /// The most variables of a concept, the depth of a tree, or the literals of a DNF [default: 3]
    #[arg(short)]
    k: Option<usize>,
    /// The number of variables [default: 40, or 8 for moment-tester]
    #[arg(long, value_name = "N")]
    inputs: Option<usize>,
    /// The additive error promised, ε [default: 0.1, or 0.15 for moment-tester]
    #[arg(long)]
    epsilon: Option<f64>,
    /// The probability of failure promised, δ [default: 0.1]
    #[arg(long)]
    delta: Option<f64>,
    /// The factor on opt promised [default: 1]
    #[arg(short)]
    c: Option<f64>,
    /// The probability of failing a learner that keeps its promise [default: 0.001]
    #[arg(long)]
    level: Option<f64>,
    /// Instances of each kind; more show rarer failures [default: 12, or more for many inputs]
    #[arg(long, value_name = "N")]
    runs: Option<usize>,
    /// Repeat only the run that a report gave this seed for
    #[arg(long, value_name = "SEED")]
    replay: Option<Seed>,
    /// The most examples, and the most queries, that a program may ask for in a run [default: 10000000]
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// How long a program may take over one line [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// A learner in any language, started without a shell
    #[arg(last = true, group = "subject")]
    command: Vec<OsString>,
}

fn built_in() -> impl TypedValueParser<Value = BuiltIn> {
    let values =
        BuiltIn::ALL.map(|learner| PossibleValue::new(learner.name()).help(learner.description()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<BuiltIn>())
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let program = || Learner::Program(LearnerCommand::new(&self.command));
        let learner = self.learner.map_or_else(program, Learner::BuiltIn);
        let default = Audit::new(learner.limited(self.budget, self.timeout)?)
            .with_class(self.class.as_deref(), self.k)?;
        let job = Audit {
            inputs: self.inputs.unwrap_or(default.inputs),
            epsilon: self.epsilon.unwrap_or(default.epsilon),
            delta: self.delta.unwrap_or(default.delta),
            c: self.c.unwrap_or(default.c),
            level: self.level.unwrap_or(default.level),
            runs: self.runs,
            seed: options.seed.unwrap_or(default.seed),
            ..default
        };
        if let Some(seed) = self.replay {
            return Report::of(&watched(|control| job.replay(seed, control))?);
        }
        let found = watched(|control| job.run(control))?;
        Ok(Report::of(&found)?.with_hints(found.hints()))
    }
}

//! `hardcase audit`.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use hardcase_jobs::audit::{
    BuiltIn, CLASS_NAMES, HALFSPACE, Learner, LearnerCommand, NamedClass, is_of_halfspaces,
};
use hardcase_jobs::cube::PointBatch;
use hardcase_jobs::{Audit, Seed};

use crate::help::{Deferred, of_job, with_default};
use crate::options::{Options, seconds};
use crate::progress::watched;
use crate::report::Report;

/// Look for an instance on which a testable learner breaks its promise
///
/// The promise has two halves, each allowed to fail with probability δ. On any marginal, a
/// hypothesis that the learner accepts has error at most c·opt + ε. It accepts uniform points of
/// the cube, or for halfspaces, standard Gaussian ones.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
#[command(completed_by(|command| of_job(command, &usual())))]
#[command(after_help = "Examples:
  hardcase audit --learner naive-influence
  hardcase audit --learner query-first --class junta -k 2 --inputs 64
  hardcase audit --learner naive-logistic
  hardcase audit --class halfspace -c 4 -- python3 learner.py
  hardcase audit -k 2 --inputs 24 -- python3 learner.py

A program first reads the line `INPUTS CLASS K EPSILON DELTA C SEED`, and then writes:
  examples N      to read N lines of `POINT LABEL`
  query POINT...  to read one line with a 0 or 1 for each point
  reject          to end
  accept          to read one point per line from then on, and answer each with 0 or 1
A point is a word such as 0110, or for halfspaces 0.25,-1.5e-7")]
pub(crate) struct Args {
    /// A built-in learner
    #[arg(long, group = "subject", value_name = "NAME", value_parser = built_in())]
    learner: Option<BuiltIn>,
    #[arg(long, value_parser = [&CLASS_NAMES[..], &[HALFSPACE]].concat(), help = with_default(
        "The kind of concept. A built-in learner may have its own",
        usual().class.name(),
    ))]
    class: Option<String>,
    #[arg(short, help = with_default(
        "The most variables of a concept, the depth of a tree, or the literals of a DNF",
        usual().class.k(),
    ))]
    k: Option<usize>,
    #[arg(long, value_name = "N")]
    inputs: Option<usize>,
    #[arg(long)]
    epsilon: Option<f64>,
    #[arg(long)]
    delta: Option<f64>,
    #[arg(short)]
    c: Option<f64>,
    #[arg(long)]
    level: Option<f64>,
    #[arg(long, value_name = "N")]
    runs: Option<usize>,
    /// Repeat only the run that a report gave this seed for
    #[arg(long, value_name = "SEED")]
    replay: Option<Seed>,
    #[arg(long, value_name = "N", help = with_default(
        "The most examples, and the most queries, that a program may ask for in a run",
        LearnerCommand::USUAL_BUDGET,
    ))]
    budget: Option<usize>,
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help = with_default(
        "How long a program may take over one line",
        LearnerCommand::USUAL_TIMEOUT.as_secs(),
    ))]
    timeout: Option<Duration>,
    /// A learner in any language, started without a shell
    #[arg(last = true, group = "subject")]
    command: Vec<OsString>,
}

/// The audit whose defaults the help shows.
fn usual() -> Audit<'static> {
    Audit::new(Learner::BuiltIn(BuiltIn::Erm))
}

fn built_in() -> impl TypedValueParser<Value = BuiltIn> {
    let values =
        BuiltIn::ALL.map(|learner| PossibleValue::new(learner.name()).help(learner.description()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<BuiltIn>())
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let family = self.class.as_deref();
        match is_of_halfspaces(self.learner, family, self.k)? {
            true => self.audit(Audit::of_halfspaces(self.subject()?), options),
            false => self.audit(Audit::new(self.subject()?).with_class(family, self.k)?, options),
        }
    }

    fn subject<P: PointBatch>(&self) -> Result<Learner<'static, P>> {
        let program = || Learner::Program(LearnerCommand::new(&self.command));
        Ok(self
            .learner
            .map_or_else(program, Learner::BuiltIn)
            .limited(self.budget, self.timeout)?)
    }

    fn audit(&self, default: Audit<impl NamedClass>, options: &Options) -> Result<Report> {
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

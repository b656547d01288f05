//! `hardcase audit`.

mod learners;
mod text;

use std::ffi::OsString;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use hardcase_cube::Seed;
use hardcase_io::{LearnerProgram, printable};
use hardcase_query::{Cost, Promise, Risk, TestableLearner};
use hardcase_reduce::Audit;
use serde_json::json;

use crate::options::Options;
use crate::report::Report;
use learners::{BuiltIn, Kind, defaults, name};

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
    #[arg(long, group = "subject", value_name = "NAME")]
    learner: Option<BuiltIn>,
    /// The kind of concept [default: parity, or the built-in learner's own]
    #[arg(long)]
    class: Option<Kind>,
    /// The most variables of a concept, or the depth of a tree
    #[arg(short, default_value_t = 3)]
    k: usize,
    /// The number of variables [default: 40, or 8 for moment-tester]
    #[arg(long, value_name = "N")]
    inputs: Option<usize>,
    /// The additive error promised, ε [default: 0.1, or 0.15 for moment-tester]
    #[arg(long)]
    epsilon: Option<f64>,
    /// The probability of failure promised, δ
    #[arg(long, default_value_t = 0.1)]
    delta: f64,
    /// The factor on opt promised
    #[arg(short, default_value_t = 1.0)]
    c: f64,
    /// The probability of failing a learner that keeps its promise
    #[arg(long, default_value_t = 0.001)]
    level: f64,
    /// Runs on each instance; more show rarer failures [default: 40, or more if δ is large]
    #[arg(long, value_name = "N")]
    runs: Option<usize>,
    /// Repeat only the run that a report gave this seed for
    #[arg(long, value_name = "SEED")]
    replay: Option<Seed>,
    /// The most examples, and the most queries, that a program may ask for in a run
    #[arg(long, default_value_t = 10_000_000, value_name = "N", conflicts_with = "learner")]
    budget: usize,
    /// How long a program may take over one line
    #[arg(long, default_value_t = 60.0, value_name = "SECONDS", conflicts_with = "learner")]
    timeout: f64,
    /// A learner in any language, started without a shell
    #[arg(last = true, group = "subject")]
    command: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let (kind, inputs, epsilon) = defaults(self.learner);
        let (kind, inputs) = (self.class.unwrap_or(kind), self.inputs.unwrap_or(inputs));
        let (concepts, epsilon) = (kind.of_size(self.k), self.epsilon.unwrap_or(epsilon));
        let (promise, seed) =
            (Promise::new(self.c, epsilon, self.delta)?, options.seed.unwrap_or_default());
        let audit =
            Audit::new(concepts, inputs).with_promise(promise).with_level(Risk::new(self.level)?);
        let audit = self.runs.map_or(audit, |runs| audit.with_runs(runs));
        audit.check(promise)?;

        let work = |learner: &dyn TestableLearner| match self.replay {
            Some(seed) => audit.replay(learner, seed).map(|run| text::run(&run)),
            None => audit.run(learner, seed).map(|found| text::audit(&found, &audit, promise)),
        };
        let (subject, (mut fields, lines)) = match self.learner {
            Some(learner) => (name(learner), work(&*learner.build(concepts, inputs, promise)?)?),
            None => {
                let shown = match self.program(kind, promise)?.with(work) {
                    Err(spent) if spent.kind() == hardcase_core::ErrorKind::OverBudget => {
                        bail!("{spent}; --budget allows more")
                    }
                    shown => shown?,
                };
                (self.command.join(" ".as_ref()).to_string_lossy().into(), shown)
            }
        };

        fields["input"] = json!({
            "learner": subject, "class": name(kind), "k": self.k, "inputs": inputs,
            "epsilon": epsilon, "delta": self.delta, "c": self.c,
        });
        let mut report = Report::new(fields);
        let (c, delta) = (self.c, self.delta);
        report.line(format_args!("Learner: {}", printable(&subject)));
        report.line(format_args!(
            "Promise: as good as the best {concepts} of {inputs} variables, with c = {c}, ε = {epsilon}, δ = {delta}\n"
        ));
        report.line(lines.join("\n"));
        Ok(report)
    }

    fn program(&self, kind: Kind, promise: Promise) -> Result<LearnerProgram> {
        let timeout = Duration::try_from_secs_f64(self.timeout).ok().filter(|time| !time.is_zero());
        Ok(LearnerProgram {
            command: self.command.clone(),
            class: name(kind),
            k: self.k,
            promise,
            budget: Cost { examples: self.budget, queries: self.budget },
            timeout: timeout.context("--timeout must be a positive number of seconds")?,
        })
    }
}

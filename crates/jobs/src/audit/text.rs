//! An audit's findings as a report.

use std::fmt::{self, Display, Formatter};

use comfy_table::{Table, presets};
use hardcase_core::Hint;
use hardcase_core::text::printable;
use hardcase_reduce::AuditVerdict;

use super::findings::{Findings, InstanceRuns, Replay, Run, Setting};

impl Findings {
    /// The option that repeats the failed run, if there is one.
    pub fn hints(&self) -> Vec<Hint> {
        let replay = |run: Run| Hint {
            option: "replay",
            effect: format!("{} repeats that run alone", run.seed),
        };
        self.failure.map(replay).into_iter().collect()
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { verdict, level, input, .. } = self;
        writeln!(f, "{input}\n{}\n", table(&self.instances))?;
        let meaning = match verdict {
            AuditVerdict::Unsound => "it accepts a bad hypothesis",
            AuditVerdict::Incomplete => "it rejects uniform points",
            AuditVerdict::Passed => "nothing shows that it fails",
        };
        writeln!(f, "Verdict: {verdict}: {meaning} more often than δ = {}.", input.delta)?;
        match &self.failure {
            None => writeln!(
                f,
                "A learner is caught 99 times in 100 if, in {:.0}% of its runs throughout, it rejects uniform points\n\
                 or accepts an error above c·opt + {:.3}. A smaller excess may pass.\n\
                 That covers these instances only, and is no proof of the promise.",
                (100.0 * self.detectable_rate - 1e-9).ceil(),
                (1000.0 * self.tested_excess - 1e-9).ceil() / 1000.0
            ),
            Some(run) => write!(
                f,
                "A learner that keeps its promise fails this audit with probability at most {level}.\n\n{run}"
            ),
        }
    }
}

impl Display for Replay {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}\n{}", self.input, self.run)
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { learner, member, inputs, epsilon, delta, c, .. } = self;
        writeln!(f, "Learner: {}", printable(learner))?;
        writeln!(
            f,
            "Promise: as good as the best {member} of {inputs} variables, with c = {c}, ε = {epsilon}, δ = {delta}"
        )
    }
}

impl Display for Run {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { instance, examples, queries, .. } = self;
        writeln!(f, "On a {instance} instance it took {examples} examples and {queries} queries.")?;
        match [self.error, self.error_radius, self.opt_at_most, self.allowed_error] {
            [Some(error), Some(radius), Some(opt), Some(allowed)] => writeln!(
                f,
                "It accepted a hypothesis with error {error:.3} ± {radius:.3}. With opt ≤ {opt:.3}, it promised {allowed:.3}."
            ),
            _ if self.failed => writeln!(f, "It rejected, although the points were uniform."),
            _ => writeln!(f, "It rejected, as it may."),
        }
    }
}

fn table(instances: &[InstanceRuns]) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["instance", "may reject", "rejected", "bad hypotheses", "worst error"]);
    for tried in instances {
        table.add_row([
            tried.instance.to_string(),
            if tried.must_accept { "no" } else { "yes" }.into(),
            format!("{}/{}", tried.rejected, tried.runs),
            format!("{}/{}", tried.bad_hypotheses, tried.runs),
            tried.worst_error.map_or("-".into(), |error| format!("{error:.3}")),
        ]);
    }
    table.trim_fmt()
}

//! What an audit finds, in words.

use std::fmt::{self, Display, Formatter};

use super::report::{AuditReport, AuditRun, AuditScore, AuditVerdict, InstanceRuns};

impl Display for AuditVerdict {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Unsound => "unsound",
            Self::Incomplete => "incomplete",
            Self::Passed => "passed",
        })
    }
}

impl Display for AuditReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write_table(f, &self.instances)?;
        let marginal = self.marginal;
        let meaning = match self.verdict {
            AuditVerdict::Unsound => "it accepts a bad hypothesis",
            AuditVerdict::Incomplete => &format!("it rejects {marginal} points"),
            AuditVerdict::Passed => "nothing shows that it fails",
        };
        let delta = self.promise.delta().get();
        writeln!(f, "\nVerdict: {}: {meaning} more often than δ = {delta}.", self.verdict)?;
        match &self.failure {
            None => writeln!(
                f,
                "A learner is caught 99 times in 100 if, in {:.0}% of its runs throughout, it rejects {marginal} points\n\
                 or accepts an error above c·opt + {:.3}. A smaller excess may pass.\n\
                 That covers these instances only, and is no proof of the promise.",
                (100.0 * self.detectable_rate - 1e-9).ceil(),
                (1000.0 * self.tested_excess - 1e-9).ceil() / 1000.0
            ),
            Some(run) => {
                write!(
                    f,
                    "A learner that keeps its promise fails this audit with probability at most {}.\n\n{run}",
                    self.level.get()
                )?;
                self.failed_on.iter().try_for_each(|words| writeln!(f, "\n{words}"))
            }
        }
    }
}

fn write_table(f: &mut Formatter, instances: &[InstanceRuns]) -> fmt::Result {
    let heading = ["instance", "may reject", "rejected", "bad hypotheses", "worst error"];
    let row = |tried: &InstanceRuns| {
        [
            tried.instance.into(),
            if tried.must_accept { "no" } else { "yes" }.into(),
            format!("{}/{}", tried.rejected, tried.runs),
            format!("{}/{}", tried.bad_hypotheses, tried.runs),
            tried.worst_error.map_or("-".into(), |error| format!("{error:.3}")),
        ]
    };
    let rows =
        Vec::from_iter([heading.map(String::from)].into_iter().chain(instances.iter().map(row)));
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    for row in &rows {
        (0..4).try_for_each(|at| write!(f, " {:1$} ", row[at], width(at)))?;
        writeln!(f, " {}", row[4])?;
    }
    Ok(())
}

impl Display for AuditRun {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "On a {} instance it took {}.", self.instance, self.spent)?;
        match self.score {
            Some(AuditScore { error, radius, opt_at_most, allowed_error }) => writeln!(
                f,
                "It accepted a hypothesis with error {error:.3} ± {radius:.3}. \
                 With opt ≤ {opt_at_most:.3}, it promised {allowed_error:.3}."
            ),
            None if self.must_accept => {
                writeln!(f, "It rejected, although the points were {}.", self.marginal)
            }
            None => writeln!(f, "It rejected, as it may."),
        }
    }
}

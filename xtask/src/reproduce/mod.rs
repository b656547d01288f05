//! `cargo xtask reproduce`.

mod page;
mod papers;
mod typeset;

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use comfy_table::{Table, presets};
use hardcase_cube::Seed;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use crate::experiment::{Claim, Evidence, Figure, Findings, Settings};
use crate::{cargo, claims};

/// Run an experiment for each claim, and write target/reproduce/report.html and results.json
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only this claim (may be repeated)
    #[arg(long, value_name = "ID")]
    only: Vec<String>,
    /// Seed of all randomness
    #[arg(long, default_value = "0")]
    seed: Seed,
    /// Use larger sizes
    #[arg(long)]
    full: bool,
}

/// A claim, and how its experiment came out.
#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    claim: &'static Claim,
    evidence: Evidence,
    holds: bool,
    #[serde(flatten)]
    findings: Findings,
    #[serde(skip)]
    time: Duration,
}

impl Outcome {
    /// Runs a claim on a stream that depends on its id alone, so `--only` repeats what a whole run gave.
    fn of((claim, evidence): &'static (Claim, Evidence), seed: Seed, full: bool) -> Self {
        let seed = claim.id.bytes().fold(seed, |seed, byte| seed.child(byte.into()));
        let start = Instant::now();
        let findings = (claim.run)(Settings { seed, full }).unwrap_or_else(|error| {
            let mut findings = Findings::new(0.0);
            findings.check(
                "The experiment runs to its end",
                "no error",
                format!("{error:#}"),
                false,
            );
            findings
        });
        Self {
            claim,
            evidence: *evidence,
            holds: findings.holds(),
            findings,
            time: start.elapsed(),
        }
    }

    fn verdict(&self) -> &'static str {
        if self.holds { "holds" } else { "FAILS" }
    }
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        if let Some(unknown) =
            self.only.iter().find(|id| claims::all().all(|(claim, _)| claim.id != *id))
        {
            bail!(
                "no claim is called {unknown}; they are {}",
                Vec::from_iter(claims::all().map(|(claim, _)| claim.id)).join(", ")
            );
        }
        let chosen: Vec<_> = claims::all()
            .filter(|(claim, _)| self.only.is_empty() || self.only.iter().any(|id| id == claim.id))
            .collect();
        let start = Instant::now();
        let outcomes = self.run_claims(&chosen);

        let folder = cargo::target("reproduce");
        std::fs::create_dir_all(&folder)?;
        let commit = commit();
        let results = json!({
            "commit": commit,
            "seed": self.seed.to_string(),
            "full": self.full,
            "claims": outcomes,
        });
        std::fs::write(folder.join("results.json"), format!("{results:#}\n"))?;
        std::fs::write(
            folder.join("report.html"),
            page::render(&outcomes, &self.flags(), commit.as_deref()),
        )?;
        for Outcome { claim, findings, .. } in &outcomes {
            for (Figure { chart, .. }, number) in findings.figures.iter().zip(1..) {
                std::fs::write(folder.join(format!("{}-{number}.svg", claim.id)), chart.to_svg())?;
            }
        }

        let held = outcomes.iter().filter(|outcome| outcome.holds).count();
        println!("\n{}\n", summary(&outcomes));
        for outcome in &outcomes {
            for check in outcome.findings.checks.iter().filter(|check| !check.holds) {
                println!(
                    "{}: {}: predicted {}, measured {}",
                    outcome.claim.id, check.what, check.predicted, check.measured
                );
            }
        }
        println!(
            "{held} of {} claims hold ({:.1?}). Report: {}",
            outcomes.len(),
            start.elapsed(),
            folder.join("report.html").display()
        );
        ensure!(held == outcomes.len(), "not every claim holds");
        Ok(())
    }

    /// Claims run side by side, so that the serial stretch of one does not leave a core idle.
    fn run_claims(&self, chosen: &[&'static (Claim, Evidence)]) -> Vec<Outcome> {
        let done = std::sync::atomic::AtomicUsize::new(0);
        let run = |claim| {
            let outcome = Outcome::of(claim, self.seed, self.full);
            let done = 1 + done.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            eprintln!(
                "[{done:2}/{}] {:<18} {} {:>6.1} s",
                chosen.len(),
                outcome.claim.id,
                outcome.verdict(),
                outcome.time.as_secs_f64()
            );
            outcome
        };
        chosen.par_iter().with_max_len(1).copied().map(run).collect()
    }

    /// The flags that repeat this run.
    fn flags(&self) -> String {
        let seed = if self.seed == Seed::default() {
            String::new()
        } else {
            format!(" --seed {}", self.seed)
        };
        seed + if self.full { " --full" } else { "" }
    }
}

/// The commit that is checked out, marked if files have changed since. A copy of the sources has none.
fn commit() -> Option<String> {
    let mut git = Command::new("git");
    git.args(["describe", "--always", "--dirty", "--exclude=*"])
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    let output = git.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn summary(outcomes: &[Outcome]) -> Table {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(["claim", "shows", "evidence", "checks", "result"]);
    for outcome in outcomes {
        let checks = &outcome.findings.checks;
        let passed =
            format!("{}/{}", checks.iter().filter(|check| check.holds).count(), checks.len());
        table.add_row([
            outcome.claim.id,
            outcome.claim.title,
            outcome.evidence.name(),
            &passed,
            outcome.verdict(),
        ]);
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_claim_holds_and_matches_its_snapshot() {
        let args = Args { only: Vec::new(), seed: Seed::default(), full: false };
        let outcomes = args.run_claims(&Vec::from_iter(claims::all()));
        for Outcome { claim, holds, findings, .. } in &outcomes {
            let lines = findings
                .checks
                .iter()
                .map(|c| format!("{} | {} | {}\n", c.what, c.predicted, c.measured));
            let checks: String = lines.collect();
            assert!(holds, "{} fails:\n{checks}", claim.id);
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(claim.id, checks);
            });
        }
        let page = page::render(&outcomes, "", None);
        assert_eq!(page.matches("<section").count(), outcomes.len());
        for target in page.split("href=\"#").skip(1).filter_map(|rest| rest.split('"').next()) {
            assert!(page.contains(&format!("id=\"{target}\"")), "nothing is at #{target}");
        }
        assert!(!page.contains("src=") && !page.contains("<link"), "the page is self-contained");
    }
}

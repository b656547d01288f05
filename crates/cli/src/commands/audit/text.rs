//! An audit's findings, for a person and as JSON.

use comfy_table::{Table, presets};
use hardcase_query::{Promise, Rate};
use hardcase_reduce::{Audit, AuditReport, AuditRun, AuditVerdict, InstanceReport};
use serde_json::{Value, json};

/// The fields of `--json`, and the lines of the report.
pub(super) type Shown = (Value, Vec<String>);

pub(super) fn audit(found: &AuditReport, audit: &Audit, promise: Promise) -> Shown {
    let instance = |tried: &InstanceReport| {
        json!({
            "instance": tried.instance.to_string(),
            "runs": tried.rejected.trials,
            "rejected": tried.rejected.hits,
            "rejection_rate": tried.rejected.mean(),
            "must_accept": tried.instance.must_be_accepted(),
            "bad_hypotheses": tried.bad_hypotheses.hits,
            "worst_error": tried.worst_error,
        })
    };
    let failure = found.failure.as_ref().map(run);
    let fields = json!({
        "verdict": found.verdict.to_string(),
        "level": audit.level(),
        "noise_rate": Audit::noise_rate(promise),
        "instances": found.instances.iter().map(instance).collect::<Value>(),
        "failure": failure.as_ref().map(|(fields, _)| fields),
    });

    let (delta, level) = (promise.delta().get(), audit.level());
    let meaning = match found.verdict {
        AuditVerdict::Unsound => "it accepts a bad hypothesis",
        AuditVerdict::Incomplete => "it rejects uniform points",
        AuditVerdict::Passed => "nothing shows that it fails",
    };
    let caveat = match found.failure {
        Some(_) => format!(
            "A learner that keeps its promise fails this audit with probability at most {level}."
        ),
        None => "That covers these instances only, and is no proof of the promise.".into(),
    };
    let verdict = format!("Verdict: {}: {meaning} more often than δ = {delta}.", found.verdict);
    let mut lines = vec![table(&found.instances), String::new(), verdict, caveat];
    if let (Some(failed), Some((_, story))) = (found.failure, failure) {
        lines.push(String::new());
        lines.extend(story);
        lines.push(format!("To repeat that run alone, add --replay {}", failed.seed));
    }
    (fields, lines)
}

fn table(instances: &[InstanceReport]) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["instance", "may reject", "rejected", "bad hypotheses", "worst error"]);
    let count = |rate: Rate| format!("{}/{}", rate.hits, rate.trials);
    for tried in instances {
        table.add_row([
            tried.instance.to_string(),
            if tried.instance.must_be_accepted() { "no" } else { "yes" }.into(),
            count(tried.rejected),
            count(tried.bad_hypotheses),
            tried.worst_error.map_or("-".into(), |error| format!("{error:.3}")),
        ]);
    }
    table.trim_fmt()
}

pub(super) fn run(run: &AuditRun) -> Shown {
    let AuditRun { seed, instance, spent, score } = *run;
    let fields = json!({
        "seed": seed.to_string(),
        "instance": instance.to_string(),
        "examples": spent.examples,
        "queries": spent.queries,
        "rejected": score.is_none(),
        "error": score.map(|score| score.error),
        "error_radius": score.map(|score| score.radius),
        "opt_at_most": score.map(|score| score.opt_at_most),
        "allowed_error": score.map(|score| score.allowed_error),
        "failed": run.accepted_bad_hypothesis() || run.rejected_wrongly(),
    });
    let took = format!(
        "On a {instance} instance it took {} examples and {} queries.",
        spent.examples, spent.queries
    );
    let ending = match score {
        None if run.rejected_wrongly() => "It rejected, although the points were uniform.".into(),
        None => "It rejected, as it may.".into(),
        Some(score) => format!(
            "It accepted a hypothesis with error {:.3} ± {:.3}. With opt ≤ {:.3}, it promised {:.3}.",
            score.error, score.radius, score.opt_at_most, score.allowed_error
        ),
    };
    (fields, vec![took, ending])
}

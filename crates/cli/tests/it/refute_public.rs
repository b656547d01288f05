//! `hardcase refute` against every least-error count of the public data.

use serde_json::Value;

use crate::run::{json, public};

/// Calls `check(path, answers)` on each file of one collection, if the public data is at hand.
fn for_each_file(collection: &str, suffix: &str, check: impl Fn(&str, &Value)) {
    let (folder, answers) = public("boolean");
    for (name, answers) in answers[collection].as_object().unwrap() {
        check(&format!("{folder}/{collection}/{name}{suffix}"), answers);
    }
}

/// The report of a search for the fewest errors.
fn fewest_errors(args: &[&str]) -> Value {
    json(&[&["refute", "--objective", "errors"], args].concat())
}

fn by_size(answers: &Value) -> impl Iterator<Item = (&str, &Value)> {
    answers.as_object().into_iter().flatten().map(|(k, answer)| (k.as_str(), answer))
}

fn check_parities_and_juntas(path: &str, answers: &Value) {
    for (k, best) in by_size(&answers["best_junta"]) {
        assert_eq!(
            fewest_errors(&[path, "--class", "junta", "-k", k])["errors"],
            best["errors"],
            "{path}, k = {k}"
        );
    }
    // The answers are for exactly k columns, and ours for at most k.
    let ones = answers["ones"].as_u64().or(answers["train_ones"].as_u64()).unwrap();
    let mut least = ones.min(answers["rows"].as_u64().unwrap() - ones);
    for (k, best) in by_size(&answers["best_parity"]) {
        least = least.min(best["errors"].as_u64().unwrap());
        assert_eq!(
            fewest_errors(&[path, "--class", "parity", "-k", k])["errors"],
            least,
            "{path}, k = {k}"
        );
    }
    if let Some(best) = answers.get("best_parity_any_size") {
        let found = fewest_errors(&[path, "--class", "parity"]);
        assert_eq!(
            (&found["errors"], &found["variables"]),
            (&best["errors"], &best["vars"]),
            "{path}"
        );
    }
}

#[test]
#[ignore = "needs HARDCASE_PUBLIC_DATA"]
fn pmlb() {
    for_each_file("pmlb", "", |path, answers| {
        check_parities_and_juntas(path, answers);
        let planted = if path.contains("2_Way") { "2" } else { "3" };
        if path.contains("GAMETES") {
            let found = json(&["refute", path, "--class", "junta", "-k", planted]);
            assert_eq!(found["names"], answers["best_junta"][planted]["names"]);
            assert_eq!(found["verdict"], "structure");
        }
        if path.ends_with("parity5+5.tsv") {
            assert_eq!(
                fewest_errors(&[path, "--class", "parity"])["variables"],
                answers["best_parity"]["5"]["vars"]
            );
        }
    });
}

#[test]
#[ignore = "needs HARDCASE_PUBLIC_DATA"]
fn iwls2020() {
    for_each_file("iwls2020", ".train.pla", check_parities_and_juntas);
}

#[test]
#[ignore = "needs HARDCASE_PUBLIC_DATA"]
fn cp4im() {
    for_each_file("cp4im", "", |path, answers| {
        for (depth, errors) in by_size(&answers["optimal_tree_errors"]) {
            let found = fewest_errors(&[path, "--label", "first", "--class", "tree", "-k", depth]);
            assert_eq!(
                (&found["errors"], found["verdict"].as_str()),
                (errors, Some("structure")),
                "{path}, {depth}"
            );
        }
    });
}

//! `hardcase noise`, `fit` and `predict`.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::run::{ROOT, Scratch, assert_refused, hardcase, json, text};

const BIRDS: &str = "data/birds.csv";
const NOISE: &str = "data/birds-noise.csv";

fn birds() -> String {
    fs::read_to_string(format!("{ROOT}/{BIRDS}")).unwrap()
}

/// The share of the birds whose species a model names.
fn accuracy(model: &str) -> f64 {
    let (table, predicted) = (birds(), text(&["predict", model, BIRDS]));
    assert_eq!(predicted.lines().count(), 300);
    let right =
        table.lines().skip(1).zip(predicted.lines()).filter(|(row, label)| row.ends_with(label));
    right.count() as f64 / 300.0
}

#[test]
fn check_reports_each_verdict() {
    let scratch = Scratch::new();
    let near = scratch.file("near.csv", ",a,b,c\na,241,0,159\nb,0,236,164\nc,113,118,169\n");
    for (matrix, verdict) in [
        ("data/hard3.csv", "hard"),
        (&near, "near-hard"),
        (NOISE, "invertible"),
        ("pair:4:0.5", "undecided"),
    ] {
        assert_eq!(json(&["noise", "check", matrix])["verdict"], verdict);
        insta::assert_snapshot!(verdict, scratch.report(&["noise", "check", matrix]));
    }
    let large = json(&["noise", "check", "symmetric:300:0.4"]);
    assert!(large["hull_exact"].as_array().unwrap().contains(&json!(false)));
}

#[test]
fn estimate_apply_and_fit_undo_the_noise() {
    let scratch = Scratch::new();
    let [counts, noisy, plain, corrected] =
        ["counts.csv", "noisy.csv", "plain", "corrected"].map(|name| scratch.path(name));
    let reviewed = ["data/birds-reviewed.csv", "--true", "species", "--observed", "reported"];
    let reports = [
        scratch.report(&[&["noise", "estimate", "-o", &counts][..], &reviewed].concat()),
        scratch.report(&["noise", "apply", BIRDS, "--matrix", NOISE, "-o", &noisy]),
        scratch.report(&["fit", &noisy, "--matrix", &counts, "-o", &corrected]),
    ];
    insta::assert_snapshot!(reports.join("\n"));
    assert_eq!(json(&["fit", &noisy, "-o", &plain])["converged"], true);
    assert!(accuracy(&plain) < 0.9 && accuracy(&corrected) > 0.93);
}

#[test]
fn apply_changes_only_labels_and_reports_what_it_did() {
    let scratch = Scratch::new();
    let apply = |seed: &str, threads: &str| {
        let out = scratch.path(&format!("{seed}-{threads}"));
        let args = [
            "noise",
            "apply",
            BIRDS,
            "--matrix",
            "pair:3:0.4",
            "--seed",
            seed,
            "--threads",
            threads,
            "-o",
            &out,
        ];
        (json(&args), fs::read_to_string(&out).unwrap())
    };
    let (report, noisy) = apply("1", "1");
    assert_eq!(noisy, apply("1", "2").1);
    assert_ne!(noisy, apply("2", "1").1);
    let (mut finches, mut flipped) = (0.0, 0.0);
    for (old, new) in birds().lines().zip(noisy.lines()) {
        assert_eq!(old.rsplit_once(',').unwrap().0, new.rsplit_once(',').unwrap().0);
        finches += f64::from(old.ends_with("finch"));
        flipped += f64::from(old.ends_with("finch") && new.ends_with("robin"));
    }
    assert_eq!(report["delivered"][0][1], flipped / finches);
}

#[test]
fn a_model_of_format_version_1_still_opens() {
    let model = "crates/cli/tests/fixtures/linear-v1.model";
    assert!(accuracy(model) > 0.93);
    let scratch = Scratch::new();
    let table = scratch.file(
        "new.tsv",
        "habitat\tbill_mm\tmass_g\twing_mm\nwood\t12\t13\t60\nfield\t11\t24\t88\n",
    );
    let stdin = Stdio::from(fs::File::open(table).unwrap());
    assert_eq!(
        hardcase(&["predict", model, "-"]).stdin(stdin).output().unwrap().stdout,
        b"wren\nfinch\n"
    );
}

#[test]
fn a_fit_that_stops_early_says_so() {
    let scratch = Scratch::new();
    let args = ["fit", BIRDS, "--max-passes", "2", "--force", "-o", &scratch.path("model")];
    assert_eq!(json(&args)["converged"], false);
    assert!(text(&args).contains("DID NOT CONVERGE"));
}

#[test]
fn nothing_is_overwritten_and_a_refusal_writes_nothing() {
    let scratch = Scratch::new();
    let (table, out) = (scratch.file("birds.csv", birds()), scratch.path("out"));
    let matrix = scratch.file("m.csv", ",finch,robin,tit\nfinch,8,1,1\nrobin,1,7,1\ntit,1,1,9\n");
    for command in [&["fit"][..], &["noise", "apply"]] {
        let refused = |args: &[&str], cause| {
            assert_refused(&[command, &[&table, "--matrix"], args].concat(), cause)
        };
        refused(&[NOISE, "-o", &table, "--force"], "also an input");
        refused(&[&matrix, "-o", &matrix, "--force"], "also an input");
        refused(&[NOISE, "-o", &matrix], "--force");
        refused(&[&matrix, "-o", &out], "only the table has \"wren\"");
        refused(&["symmetric:4:0.1", "-o", &out], "4 classes, but the table has 3");
    }
    assert_refused(&["fit", &table, "--degree", "60", "-o", &out], "too large for memory");
    assert_refused(&["predict", &table, &table], "not a hardcase model");
    assert_eq!(
        (fs::read_dir(scratch.path("")).unwrap().count(), fs::read_to_string(table).unwrap()),
        (2, birds())
    );
}

#[test]
fn names_cannot_command_the_terminal() {
    let scratch = Scratch::new();
    let table = scratch
        .file("t.csv", birds().replace("wren", "\x1b[2Jwren").replace("habitat", "h\x1b[1m"));
    let [counts, noisy, model] = ["counts", "noisy", "model"].map(|name| scratch.path(name));
    let pairs = scratch.file("p.csv", "t,o\na\x1b[2J,b\nb,b\na\x1b[2J,a\x1b[2J\n");
    for args in [
        &["noise", "estimate", &pairs, "--true", "t", "--observed", "o", "-o", &counts][..],
        &["noise", "check", &counts],
        &["noise", "apply", &table, "--matrix", "pair:3:0.1", "-o", &noisy],
        &["fit", &table, "-o", &model],
        &["predict", &model, &table],
        &["predict", &model, BIRDS],
    ] {
        let output = hardcase(args).output().unwrap();
        let shown = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(shown.contains(r"\u{1b}") && !shown.contains('\x1b'), "{args:?}: {shown}");
    }
}

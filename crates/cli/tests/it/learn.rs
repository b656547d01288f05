//! `learn`, and `predict` with its models.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use crate::run::{assert_refused, json, text};

const FIXTURE: &str = "crates/cli/tests/fixtures/concept-v1.model";

fn scratch<const N: usize>(names: [&str; N]) -> (TempDir, [String; N]) {
    let folder = tempfile::tempdir().unwrap();
    let paths = names.map(|name| folder.path().join(name).display().to_string());
    (folder, paths)
}

#[test]
fn reports() {
    let (_folder, [model]) = scratch(["m"]);
    let report = |args: &[&str]| {
        text(&[&["learn", "--force", "-o", &model], args].concat()).replace(&model, "MODEL")
    };
    insta::assert_snapshot!(
        "table",
        report(&["data/genotypes.tsv", "--class", "junta", "-k", "2"])
    );
    insta::assert_snapshot!(
        "circuit",
        report(&["data/adder.aag", "--output", "sum1", "--class", "tree", "-k", "3"])
    );
    insta::assert_snapshot!(
        "pla",
        report(&["data/segments.pla", "--output", "e", "--class", "tree"])
    );
}

#[test]
fn predictions_on_the_training_table_make_the_errors_reported() {
    let (_folder, [model]) = scratch(["m"]);
    let table = fs::read_to_string(format!("{}/data/genotypes.tsv", crate::run::ROOT)).unwrap();
    for class in ["parity", "junta", "tree"] {
        let report = json(&[
            "learn",
            "data/genotypes.tsv",
            "--class",
            class,
            "-k",
            "2",
            "-o",
            &model,
            "--force",
        ]);
        let predictions = text(&["predict", &model, "data/genotypes.tsv"]);
        let labels = table.lines().skip(1).map(|row| row.rsplit('\t').next().unwrap());
        assert_eq!(report["rows"], predictions.lines().count());
        assert_eq!(
            report["errors"],
            predictions.lines().zip(labels).filter(|(a, b)| a != b).count()
        );
    }
}

#[test]
fn a_model_of_a_circuit_finds_its_inputs_by_name() {
    let (_folder, [model, table, pla]) = scratch(["m", "t.csv", "t.pla"]);
    fs::write(
        &table,
        "b0,b1,b2,b3,a0,a1,a2,a3\n1,0,0,0,1,0,0,0\n1,1,0,0,1,0,0,0\n0,0,1,1,0,1,0,1\n",
    )
    .unwrap();
    fs::write(
        &pla,
        ".i 8\n.o 1\n.ilb b0 b1 b2 b3 a0 a1 a2 a3\n10001000 0\n11001000 0\n00110101 0\n",
    )
    .unwrap();
    for class in ["junta", "tree"] {
        let report = json(&[
            "learn",
            "data/adder.aag",
            "--output",
            "sum1",
            "--class",
            class,
            "-k",
            "4",
            "-o",
            &model,
            "--force",
        ]);
        assert_eq!(
            (&report["error_estimate"], &report["variables"]),
            (&json!(0.0), &json!([0, 1, 4, 5]))
        );
        // Bit 1 of 1 + 1, of 3 + 1 and of 12 + 10.
        assert_eq!([&table, &pla].map(|rows| text(&["predict", &model, rows])), ["1\n0\n1\n"; 2]);
    }
    let report = json(&[
        "learn",
        "data/adder.aag",
        "--output",
        "sum1",
        "--class",
        "parity",
        "-o",
        &model,
        "--force",
    ]);
    assert_eq!((&report["error_estimate"], &report["names"]), (&json!(0.25), &json!(["a1", "b1"])));
}

#[cfg(unix)]
#[test]
fn a_model_of_a_program_predicts_it() {
    use hardcase_cube::{Batch, Function, Seed};

    use crate::spectrum::{random_tree, shell_program};

    let (_folder, [model, table]) = scratch(["m", "t.csv"]);
    let (tree, points) = (random_tree(3, 70), Batch::uniform(70, 200, &mut Seed::new(1).rng()));
    let row = |x: hardcase_cube::Bits| {
        Vec::from_iter(x.iter().map(|bit| u8::from(bit).to_string())).join(",") + "\n"
    };
    fs::write(&table, points.points().map(row).collect::<String>()).unwrap();
    for (class, k) in [("tree", "3"), ("junta", "7")] {
        let args =
            ["learn", "--class", class, "-k", k, "--budget", "80000", "-o", &model, "--force"];
        let report = json(
            &[&args[..], &["--inputs", "70", "--", "sh", "-c", &shell_program(&tree)]].concat(),
        );
        assert!(report["error_estimate"] == 0.0 && report["queries"].as_u64().unwrap() <= 80_000);
        assert_eq!(
            text(&["predict", &model, &table]).replace('\n', ""),
            tree.eval(&points).to_string()
        );
    }
}

#[test]
fn a_model_of_format_1_keeps_opening_and_a_damaged_one_is_refused() {
    let (_folder, [table, damaged]) = scratch(["t.csv", "m"]);
    fs::write(&table, "age,town\n15,Oslo\n60,Oslo\n60,Lima\n15,Pune\n").unwrap();
    assert_eq!(text(&["predict", FIXTURE, &table]), "no\nyes\nno\nno\n");
    let mut bytes = fs::read(format!("{}/{FIXTURE}", crate::run::ROOT)).unwrap();
    bytes[30] ^= 1;
    fs::write(&damaged, bytes).unwrap();
    assert_refused(&["predict", &damaged, &table], "damaged");
}

#[test]
fn nothing_is_overwritten_or_left_half_done() {
    let (_folder, [model, circuit]) = scratch(["m", "c.aag"]);
    fs::write(&circuit, "aag 1 1 0 1 0\n2\n3\n").unwrap();
    assert_refused(&["learn", &circuit, "--class", "tree", "-o", &circuit, "--force"], "input");
    assert_refused(
        &["learn", &circuit, "--class", "tree", "--label", "y", "-o", &model],
        "not a table",
    );
    assert_refused(
        &["learn", "data/switches.csv", "--class", "tree", "--output", "1", "-o", &model],
        "--output does not apply",
    );
    assert_refused(
        &["learn", "--class", "tree", "-o", &model, "--inputs", "9", "--", "no-such-program"],
        "cannot start",
    );
    assert!(!fs::exists(&model).unwrap());
    text(&["learn", &circuit, "--class", "tree", "-o", &model]);
    assert_refused(&["learn", &circuit, "--class", "tree", "-o", &model], "--force");
}

/// A search that went wrong would miss the planted parity. The right one does so one time in 10⁶.
#[test]
fn a_long_search_for_a_parity_samples_rows_and_says_so() {
    let (_folder, [set, model]) = scratch(["set", "m"]);
    let planted = "generate parity -k 6 --dim 200 --noise 0.02 --rows 1000 --seed 1 -o";
    text(&[&Vec::from_iter(planted.split(' '))[..], &[&set]].concat());
    let train = format!("{set}/train.csv");
    let learn = ["learn", &train, "--force", "-o", &model, "--class"];
    let sampled = json(&[&learn[..], &["parity", "-k", "6"]].concat());
    assert_eq!((&sampled["miss_probability"], &sampled["optimal"]), (&json!(1e-6), &json!(false)));
    assert!(sampled["errors"].as_u64().unwrap() < 100);

    let short = json(&[&learn[..], &["parity", "-k", "2", "--exhaustive"]].concat());
    assert_eq!((&short["miss_probability"], &short["optimal"]), (&json!(0.0), &json!(true)));
    assert_refused(&[&learn[..], &["junta", "--exhaustive"]].concat(), "--exhaustive does not");
}

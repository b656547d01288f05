//! `hardcase noise check` and `fit` on the public matrices and data sets.

use std::fs;

use serde_json::Value;

use crate::run::{assert_refused, json, public, text};

#[test]
#[ignore = "needs HARDCASE_PUBLIC_DATA"]
fn every_public_matrix_has_its_reference_values() {
    let (folder, answers) = public("noise");
    for (name, answer) in answers["matrices"].as_object().unwrap() {
        let path = format!("{folder}/matrices/{name}");
        let mut args = vec!["noise", "check", &path];
        if answer["true_class_in"] == "columns" {
            assert_refused(&args, "--true-class columns");
            args.extend(["--true-class", "columns"]);
        }
        let found = json(&args);
        let assert_close = |found: &Value, expected: &Value, scale: f64| {
            let gap = found.as_f64().unwrap() * scale - expected.as_f64().unwrap();
            assert!(gap.abs() < 1e-8, "{name}: {found} against {expected}");
        };
        for key in ["separation", "smallest_singular_value"] {
            assert_close(&found[key], &answer[key], 1.0);
        }
        // The reference distances are in L1, which is twice the total variation.
        let nearest = found["nearest_class"].as_u64().unwrap() as usize;
        assert_close(&found["hull_distance"][nearest], &answer["min_hull_l1"], 2.0);
        for (row, expected) in answer["hull_l1"].as_array().into_iter().flatten().enumerate() {
            assert_close(&found["hull_distance"][row], expected, 2.0);
        }
        assert!(
            found["hull_exact"].as_array().unwrap().iter().all(|exact| exact == true),
            "{name}"
        );
        let verdict = match &**name {
            "hard3.csv" => "hard",
            _ if answer["rank"] == answer["k"] => "invertible",
            _ => "undecided",
        };
        assert_eq!(found["verdict"], verdict, "{name}");
        assert_eq!(
            found["sampling_floor"].is_object(),
            answer["values"] == "counts" || name == "clothing1m.csv"
        );
    }
}

/// Two rows in three are corrupted and trained on, and the third is tested against its clean label.
#[test]
#[ignore = "needs HARDCASE_PUBLIC_DATA"]
fn forward_correction_recovers_the_public_classes() {
    let (folder, _) = public("noise");
    for (name, noise) in
        [("digits", "symmetric:10:0.4"), ("digits", "pair:10:0.45"), ("wine", "pair:3:0.4")]
    {
        let scratch = tempfile::tempdir().unwrap();
        let [train, test, noisy, model] = ["train", "test", "noisy", "model"]
            .map(|file| format!("{}/{file}", scratch.path().display()));
        let table = fs::read_to_string(format!("{folder}/datasets/{name}.csv")).unwrap();
        let part = |tested: bool| {
            let kept = table
                .lines()
                .enumerate()
                .filter(|(line, _)| *line == 0 || (line % 3 == 0) == tested);
            kept.map(|(_, row)| format!("{row}\n")).collect::<String>()
        };
        fs::write(&train, part(false)).and_then(|()| fs::write(&test, part(true))).unwrap();
        text(&["noise", "apply", &train, "--matrix", noise, "-o", &noisy]);
        assert_eq!(json(&["fit", &noisy, "--matrix", noise, "-o", &model])["converged"], true);
        let (rows, predicted) = (part(true), text(&["predict", &model, &test]));
        let right = rows
            .lines()
            .skip(1)
            .zip(predicted.lines())
            .filter(|(row, label)| row.ends_with(label))
            .count();
        assert!(10 * right > 9 * predicted.lines().count(), "{name}, {noise}: {right} right");
    }
}

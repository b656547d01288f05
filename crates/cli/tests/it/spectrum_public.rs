//! Circuits, truth tables and PLAs that others wrote, against their known answers.

use hardcase_cube::{Batch, Function, TruthTable};
use hardcase_io::{Input, Logic, Pla, Selection};
use serde_json::Value;

use crate::run::{assert_refused, json, public, text};
use crate::spectrum::polynomial;

fn numbers<T: serde::de::DeserializeOwned>(value: &Value) -> Vec<T> {
    serde_json::from_value(value.clone()).unwrap()
}

fn logic(file: &str, output: usize) -> Logic {
    let selection = Selection { output: Some(output.to_string()), ..Selection::default() };
    Logic::read(Input::open(file).unwrap(), &selection).unwrap()
}

/// The values of an output at points that have all the file's inputs.
fn values(logic: &Logic, points: &Batch) -> hardcase_cube::Bits {
    logic.eval(&Batch::from_columns(points.len(), logic.support.iter().map(|&i| points.column(i))))
}

fn check_output(file: &str, output: &str, inputs: &Value, answer: &Value) {
    let report = json(&["spectrum", file, "--output", output, "--top", "4096"]);
    let at = format!("{file}, output {output}");
    assert_eq!(report["exact"], true, "{at}");
    let mut influences = vec![0.0; inputs.as_u64().unwrap() as usize];
    for (i, influence) in
        numbers::<usize>(&answer["support"]).into_iter().zip(numbers(&answer["influences"]))
    {
        influences[i] = influence;
    }
    assert_eq!(numbers::<f64>(&report["influences"]), influences, "{at}");
    for (ours, theirs) in [
        ("p_one", "p_one"),
        ("total_influence", "total_influence"),
        ("degree", "degree"),
        ("terms", "sparsity"),
    ] {
        assert_eq!(report[ours].as_f64(), answer[theirs].as_f64(), "{at}: {ours}");
    }
    let found = polynomial(&report);
    for (rank, (set, value)) in numbers::<(Vec<usize>, f64)>(&answer["top"]).into_iter().enumerate()
    {
        assert_eq!(found.coefficient(&set), value, "{at}");
        assert_eq!(
            report["coefficients"][rank]["value"].as_f64().unwrap().abs(),
            value.abs(),
            "{at}"
        );
    }
}

#[test]
#[ignore = "needs HARDCASE_PUBLIC_DATA"]
fn circuits() {
    let (folder, answers) = public("boolean");
    for (name, answer) in answers["circuits"].as_object().unwrap() {
        let file = format!("{folder}/{name}");
        if let Some(original) = answer["same_function_as"].as_str() {
            let places: Vec<usize> = numbers(&answer["input_position_in_aig"]);
            let cube = Batch::counting(places.len(), 0..1 << places.len());
            let moved = Batch::from_columns(cube.len(), places.iter().map(|&i| cube.column(i)));
            for (output, place) in
                numbers(&answer["output_position_in_aig"]).into_iter().enumerate()
            {
                let (ascii, binary) =
                    (logic(&file, output), logic(&format!("{folder}/{original}"), place));
                assert_eq!(values(&ascii, &moved), values(&binary, &cube));
                assert!(
                    ascii
                        .inputs
                        .names
                        .iter()
                        .zip(&places)
                        .all(|(name, &i)| *name == binary.inputs.names[i])
                );
            }
        } else if let Some(exact) = answer["exact"].as_object() {
            exact
                .iter()
                .for_each(|(output, known)| check_output(&file, output, &answer["inputs"], known));
            for (output, size) in
                numbers::<usize>(&answer["structural_support_sizes"]).into_iter().enumerate()
            {
                assert_eq!(logic(&file, output).support.len(), size, "{name}, output {output}");
            }
        } else {
            assert_refused(&["spectrum", &file], "latch");
        }
    }
}

#[test]
#[ignore = "needs HARDCASE_PUBLIC_DATA"]
fn truth_tables_and_their_circuits() {
    let (folder, answers) = public("boolean");
    for (name, answer) in answers["iwls2022"].as_object().unwrap() {
        let table = format!("{folder}/iwls2022/{name}");
        for (output, known) in answer["outputs"].as_array().unwrap().iter().enumerate() {
            for file in [&table, &table.replace(".truth", ".aig")] {
                check_output(file, &output.to_string(), &answer["inputs"], known);
            }
        }
    }
    for bit in 0..8 {
        let table =
            TruthTable::of(8, &logic(&format!("{folder}/iwls2022/ex08.truth"), bit)).unwrap();
        assert_eq!(table.spectrum().nonlinearity(), 112);
        assert!(
            [0x63, 0x7c, 0x77, 0x7b]
                .iter()
                .zip(0..)
                .all(|(byte, x)| table.values().get(x) == (byte >> bit & 1 == 1))
        );
    }
}

/// The stated errors hold with 99% confidence, so a correct implementation fails on under 2% of seeds.
#[test]
#[ignore = "needs HARDCASE_PUBLIC_DATA"]
fn wide_circuits_get_errors_that_hold() {
    let (folder, answers) = public("boolean");
    let number = |value: &Value| value.as_f64().unwrap();
    let within = |report: &Value, truth: &dyn Fn(usize) -> f64| {
        let found = numbers::<f64>(&report["influences"])
            .into_iter()
            .zip(numbers::<f64>(&report["influence_radii"]));
        found
            .enumerate()
            .all(|(i, (value, error))| (value - truth(i)).abs() <= error && error < 0.025)
    };

    let voter = json(&["spectrum", &format!("{folder}/epfl/voter.aig"), "--top", "all"]);
    let influence = number(&answers["closed_forms"]["epfl/voter.aig"]["each_influence"]);
    assert!(voter["exact"] == false && within(&voter, &|_| influence));
    // A monotone function's first-level coefficients are its influences.
    let error = number(&voter["coefficient_radius"]);
    let found = polynomial(&voter);
    assert!((0..1001).all(|i| (found.coefficient(&[i]) - influence).abs() <= error));
    assert!(number(&voter["residual_bound"]) >= 1.0 - 1001.0 * influence * influence);

    let bar = format!("{folder}/epfl/bar.aig");
    let truth = |i| if i < 128 { 1.0 / 128.0 } else { 0.5 };
    let recovered = json(&["spectrum", &bar, "--top", "all"]);
    assert!(within(&recovered, &truth) && recovered["terms"] == 16384);
    assert!(polynomial(&recovered).terms().all(|(_, value)| value.abs() == 1.0 / 128.0));
    let short = json(&["spectrum", &bar, "--budget", "20000"]);
    assert!(number(&short["queries"]) <= 20000.0);
    assert!(number(&short["r_squared"]) < 0.5 && number(&short["residual_bound"]) > 0.5);
}

#[test]
#[ignore = "needs HARDCASE_PUBLIC_DATA"]
fn contest_samples() {
    let (folder, answers) = public("boolean");
    for (name, answer) in answers["iwls2020"].as_object().unwrap() {
        let file = |part| format!("{folder}/iwls2020/{name}.{part}");
        let test =
            Pla::read(Input::open(file("test.pla")).unwrap()).unwrap().examples(None).unwrap();
        let rows = &test.sample;
        assert_eq!(answer["test_ones"], rows.labels().count_ones());
        let entry = values(&logic(&file("cgp.aig"), 0), rows.points());
        assert_eq!(answer["contest_entry_test_errors"], entry.distance(rows.labels()), "{name}");

        if name == "ex74" {
            let scratch = tempfile::tempdir().unwrap();
            let model = scratch.path().join("m").display().to_string();
            assert_eq!(
                json(&["learn", &file("train.pla"), "--class", "parity", "-o", &model])["errors"],
                0
            );
            assert_eq!(
                text(&["predict", &model, &file("test.pla")]).replace('\n', ""),
                rows.labels().to_string()
            );
        }
    }
}

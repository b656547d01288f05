//! Models that releases saved, beside the predictions that they made with them: format 1 is that of
//! 0.1.0, and format 2 that of 0.2.0, which read the ISO dates of `rows.csv` as words.

use std::fs;

use hardcase_io::{Input, ModelFile, Output};
use hardcase_jobs::table::Column;
use hardcase_jobs::{Control, Model, Predict};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

fn open(name: &str) -> Input {
    Input::open(format!("{FOLDER}/{name}")).unwrap()
}

fn text(name: &str) -> String {
    fs::read_to_string(format!("{FOLDER}/{name}")).unwrap()
}

/// Opens a model, checks its predictions, and checks that it is the same when saved again.
fn reopened(format: &str, name: &str) -> Model {
    let model = Model::read(open(&format!("{format}/{name}.model"))).unwrap();
    let rows = open(&format!("{format}/rows.csv"));
    let found = Predict::default().run(&model, rows, &Control::new()).unwrap();
    assert_eq!(found.to_string(), text(&format!("{format}/{name}.txt")), "{name}");

    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join(name), false, &[]).unwrap();
    model.save(&output).unwrap();
    assert_eq!(u32::from(fs::read(output.path()).unwrap()[8]), ModelFile::VERSION);
    assert_eq!(Model::read(Input::open(output.path()).unwrap()).unwrap(), model);
    model
}

#[test]
fn format_1_predicts_as_it_did_and_can_be_saved_again() {
    for name in ["parity", "junta", "tree", "linear", "lifted", "unnamed"] {
        reopened("format1", name);
    }
}

#[test]
fn format_2_gives_the_predictions_and_probabilities_that_it_did() {
    let of_dates = ["dates-tree", "dates-junta", "dates-linear"];
    let others = ["parity", "junta", "tree", "queried", "linear", "lifted", "unnamed"];
    for name in others.into_iter().chain(of_dates) {
        let model = reopened("format2", name);
        let job = Predict { probabilities: true };
        let found = job.run(&model, open("format2/rows.csv"), &Control::new()).unwrap();
        let stored = text(&format!("format2/{name}.csv"));
        let (classes, shares) = stored.split_once('\n').unwrap();
        assert_eq!(model.classes().join(","), classes, "{name}");
        let shares = Vec::from_iter(shares.split_terminator([',', '\n']));
        let found = found.probabilities.unwrap();
        assert_eq!(found.len(), shares.len(), "{name}");
        for (found, stored) in found.into_iter().zip(shares) {
            assert!((found - stored.parse::<f64>().unwrap()).abs() < 1e-12, "{name}");
        }
    }
}

#[test]
fn a_model_of_a_circuit_needs_only_the_inputs_that_it_reads() {
    let model = Model::read(open("format1/circuit.model")).unwrap();
    assert_eq!(model.columns(), ["a0", "a1", "b0", "b1"]);
    let input = |(bit, name): (usize, &str)| {
        Column::new(name, (0..16_u8).map(|x| x >> bit & 1).collect::<Vec<_>>())
    };
    let inputs: Vec<_> = model.columns().into_iter().enumerate().map(input).collect();
    let found = Predict::default().run(&model, inputs, &Control::new()).unwrap();
    assert!(found.indices.into_iter().eq((0..16).map(|x| (x % 4 + x / 4) >> 1 & 1)));
}

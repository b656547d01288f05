//! Models that release 0.1.0 saved, beside the predictions that it made with them.

use std::fs;

use hardcase_io::{Input, Output};
use hardcase_jobs::table::Column;
use hardcase_jobs::{Control, Model, Predict};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format1");

fn open(name: &str) -> Input {
    Input::open(format!("{FOLDER}/{name}")).unwrap()
}

#[test]
fn format_1_predicts_as_it_did_and_can_be_saved_again() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["parity", "junta", "tree", "linear", "lifted", "unnamed"] {
        let model = Model::read(open(&format!("{name}.model"))).unwrap();
        let found = Predict::default().run(&model, open("rows.csv"), &Control::new()).unwrap();
        assert_eq!(found.to_string(), fs::read_to_string(format!("{FOLDER}/{name}.txt")).unwrap());

        let output = Output::new(folder.path().join(name), false, &[]).unwrap();
        model.save(&output).unwrap();
        assert_eq!(fs::read(output.path()).unwrap()[8], 2);
        assert_eq!(Model::read(Input::open(output.path()).unwrap()).unwrap(), model);
    }
}

#[test]
fn a_model_of_a_circuit_needs_only_the_inputs_that_it_reads() {
    let model = Model::read(open("circuit.model")).unwrap();
    assert_eq!(model.columns(), ["a0", "a1", "b0", "b1"]);
    let input = |(bit, name): (usize, &str)| {
        Column::new(name, (0..16_u8).map(|x| x >> bit & 1).collect::<Vec<_>>())
    };
    let inputs: Vec<_> = model.columns().into_iter().enumerate().map(input).collect();
    let found = Predict::default().run(&model, inputs, &Control::new()).unwrap();
    assert!(found.indices.into_iter().eq((0..16).map(|x| (x % 4 + x / 4) >> 1 & 1)));
}

//! Inputs and the model envelope.

use std::fs;

use hardcase_io::{Input, ModelFile, Output};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::support::{assert_refused, gzip, input, mutated, seeded};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Toy(String, Vec<f64>);

fn toy() -> Toy {
    Toy("name".into(), vec![0.5, -2.0])
}

fn toy_file() -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(folder.path().join("model"), false, &[]).unwrap();
    ModelFile::write(&toy(), &output).unwrap();
    fs::read(output.path()).unwrap()
}

#[test]
fn gzip_is_unpacked_unless_it_is_a_bomb_or_cut_short() {
    assert_eq!(input([gzip("ab"), gzip("c")].concat()).into_text().unwrap(), "abc");
    assert_refused(Input::from_bytes("t", &gzip("abcdef")[..14]), "cannot unpack");
    let ten_gigabytes = gzip(vec![b'0'; 1 << 20]).repeat(10_000);
    assert_refused(input(ten_gigabytes).into_bytes(), "past the limit");
}

#[test]
fn a_model_opens_only_if_intact_and_known() {
    let bytes = toy_file();
    let file = ModelFile::read(input(&bytes)).unwrap();
    assert_eq!((file.version(), file.decode::<Toy>().unwrap()), (3, toy()));
    assert_refused(file.decode::<String>(), "bytes follow its end");
    assert_refused(ModelFile::read(input("a,b\n")), "not a hardcase model");
    assert_refused(ModelFile::read(input(&bytes[..bytes.len() - 1])), "the model is damaged");
    let newer = [&bytes[..8], &[4], &bytes[9..]].concat();
    assert_refused(ModelFile::read(input(newer)), "format version 4, which is newer");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_change_to_a_model_is_noticed((original, bytes) in Just(toy_file()).prop_flat_map(|file| (Just(file.clone()), mutated(file)))) {
        prop_assert_eq!(Input::from_bytes("t", &bytes[..]).and_then(ModelFile::read).is_ok_and(|file| file.version() == 3), bytes == original);
    }
}

//! What the tests share.

use hardcase_io::{Categorical, Columns, Input, Result, Table};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) fn input(bytes: impl AsRef<[u8]>) -> Input {
    Input::from_bytes("t", bytes.as_ref()).unwrap()
}

pub(crate) fn labelled_by(label: Option<&str>) -> Columns {
    Columns { label: label.map(String::from), ..Columns::default() }
}

pub(crate) fn categorical(bytes: impl AsRef<[u8]>, label: Option<&str>) -> Result<Categorical> {
    Table::read(Input::from_bytes("t", bytes.as_ref())?, &labelled_by(label))?.categorical()
}

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut packer, bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T>, expected: &str) {
    let Err(error) = result else { panic!("accepted, but expected: {expected}") };
    assert!(error.to_string().contains(expected), "{error}\nlacks: {expected}");
}

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// `original` with a few bytes replaced, inserted or removed, and perhaps cut short.
pub(crate) fn mutated(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"\",;\t \r\n#.-/%019e"[..])];
    let edits = prop::collection::vec((0..original.len(), 0..10, byte), 1..6);
    edits.prop_map(move |edits| {
        let mut bytes = original.clone();
        for (at, edit, byte) in edits {
            match edit {
                _ if at >= bytes.len() => {}
                0 => bytes.truncate(at),
                1..4 => bytes[at] = byte,
                4..7 => bytes.insert(at, byte),
                _ => _ = bytes.remove(at),
            }
        }
        bytes
    })
}

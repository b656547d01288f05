//! What the tests share.

use hardcase_io::{Columns, Input, Result, Table};
use hardcase_table::Column;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) fn input(bytes: impl AsRef<[u8]>) -> Input {
    Input::from_bytes("t", bytes.as_ref()).unwrap()
}

pub(crate) fn labelled_by(label: Option<&str>) -> Columns {
    Columns { label: label.map(String::from), ..Columns::default() }
}

/// What a search sees of a table: each feature's levels in every row, and then the classes.
pub(crate) fn codes(table: &Table) -> Result<Vec<Vec<u8>>> {
    let labels = table.labels().indices().iter().map(|&class| class as u8).collect();
    Ok(table.coded()?.into_iter().map(|one| one.codes.into_owned()).chain([labels]).collect())
}

/// A table that is fit for a search.
pub(crate) fn searchable(bytes: impl AsRef<[u8]>, label: Option<&str>) -> Result<Table> {
    table(bytes, label).and_then(|table| codes(&table).map(|_| table))
}

pub(crate) fn table(bytes: impl AsRef<[u8]>, label: Option<&str>) -> Result<Table> {
    Table::read(Input::from_bytes("t", bytes.as_ref())?, &labelled_by(label))
}

/// The cells of a column, with a space between them and `?` for a gap.
pub(crate) fn spelled(column: &Column) -> String {
    let (values, codes) = column.distinct();
    let names = values.spellings();
    codes.iter().map(|code| names.get(code).map_or("?", |name| name)).collect::<Vec<_>>().join(" ")
}

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut packer, bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T>, expected: &str) {
    let Err(error) = result else { panic!("accepted, but expected: {expected}") };
    let hint = error.hint().map(|hint| format!("; see {}", hint.option)).unwrap_or_default();
    assert!(format!("{error}{hint}").contains(expected), "{error}{hint}\nlacks: {expected}");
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

use std::fs;
use std::path::{Path, PathBuf};

use hardcase_cube::{Class, Seed};
use hardcase_gaussian::{Preset, Variant, sampling_tolerance};
use hardcase_io::data_set::{
    AnswerKey, GaussianSet, Manifest, PlantedSet, Precision, Rows, read_predictions,
};
use hardcase_io::{Input, read_npy};
use hardcase_query::Shard;
use ndarray::array;
use ndarray_npy::WriteNpyExt;
use proptest::prelude::*;
use tempfile::TempDir;

use crate::support::{assert_refused, input, mutated, seeded};

const MANIFEST: &str = include_str!("../fixtures/data_set_v1/gaussian/manifest.json");

/// Written by `generate linear --rows 4 --seed 1` and `generate junta -k 2 --dim 5 --rows 4 --seed 1`.
fn fixture(kind: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/data_set_v1").join(kind)
}

fn read_manifest(content: impl AsRef<[u8]>) -> hardcase_io::Result<Manifest> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("manifest.json"), content).unwrap();
    Manifest::read(folder.path())
}

#[test]
fn version_1_still_opens_and_its_seed_still_gives_its_bytes() {
    let (folder, rows) = (TempDir::new().unwrap(), Rows::new(4, 4, Shard::WHOLE));
    let gaussian = GaussianSet {
        instance: Preset::Linear.instance(),
        variant: Variant::Hard,
        rows: rows.clone(),
        tolerance: sampling_tolerance(4),
        lift: false,
        precision: Precision::F64,
        class_names: None,
    };
    let planted = PlantedSet { class: Class::junta(2), inputs: 5, noise: 0.1, rows };
    let path = |kind: &str| folder.path().join(kind);
    let written = [
        (
            "gaussian",
            gaussian.write(Seed::new(1), &path("gaussian"), false),
            "train/x.npy test/y.npy key/direction.npy",
        ),
        (
            "planted",
            planted.write(Seed::new(1), &path("planted"), false),
            "train.csv test.csv key/concept.json",
        ),
    ];
    for (kind, manifest, files) in written {
        let (old, new) =
            (AnswerKey::read(&fixture(kind)).unwrap(), AnswerKey::read(&path(kind)).unwrap());
        assert_eq!(new.manifest, manifest.unwrap());
        assert_eq!((old.truth, old.manifest.noise), (new.truth, new.manifest.noise));
        for file in files.split(' ') {
            assert_eq!(
                fs::read(fixture(kind).join(file)).unwrap(),
                fs::read(path(kind).join(file)).unwrap()
            );
        }
    }
    assert_eq!(
        read_npy(Input::open(fixture("gaussian/train/x.npy")).unwrap()).unwrap().dim(),
        (4, 12)
    );
}

#[test]
fn other_manifests_are_refused_by_name() {
    assert_refused(
        read_manifest(MANIFEST.replace("\"version\": 1", "\"version\": 2")),
        "format version 2",
    );
    assert_refused(read_manifest("{}"), "not the manifest");
    assert_refused(read_manifest(&MANIFEST[..200]), "damaged");
    assert_refused(read_manifest(MANIFEST.replacen("0.6", "0.7", 1)), "row 0 sums to");
    assert_refused(Manifest::read(&fixture("gaussian/test")), "no manifest.json");

    let published = TempDir::new().unwrap();
    fs::write(published.path().join("manifest.json"), MANIFEST).unwrap();
    assert_refused(AnswerKey::read(published.path()), "key/test.npy is missing");
}

#[test]
fn predictions_are_read_as_people_save_them() {
    let manifest = read_manifest(
        MANIFEST.replace("\"class_names\": null", r#""class_names": ["cat", "dog", "owl"]"#),
    )
    .unwrap();
    let read = |bytes: &[u8], label| {
        read_predictions(input(bytes), label, &manifest).map(|(classes, _)| classes)
    };
    let (mut classes, mut scores) = (Vec::new(), Vec::new());
    array![2i32, 0, 0, 1].write_npy(&mut classes).unwrap();
    array![[0.1f32, 0.2, 0.7], [0.5, 0.5, 0.0], [1.0, 0.0, 0.0], [-3.0, -1.0, -2.0]]
        .write_npy(&mut scores)
        .unwrap();
    let saved: [&[u8]; 7] = [
        b"2\n0\n0\n1\n",
        b"\xef\xbb\xbfprediction\r\n2\r\n0\r\n0\r\n1",
        b"2.000000000000000000e+00\n0.000000000000000000e+00\n0.0\n1.000000000000000000e+00\n",
        b",0\n0,2\n1,0\n2,0\n3,1\n",
        b"guess\nowl\ncat\ncat\ndog\n",
        &classes,
        &scores,
    ];
    for bytes in saved {
        assert_eq!(read(bytes, None).unwrap(), [2, 0, 0, 1], "{}", String::from_utf8_lossy(bytes));
    }
    assert_eq!(read(b"owl\ncat\nowl\ndog\n", None).unwrap(), [2, 0, 2, 1]);
    // A first word that never recurs looks like a header.
    assert_refused(read(b"owl\ncat\ncat\ndog\n", None), "3 labels, but the test split has 4 rows");
    let submission = b"id,guess\n7,2\n8,0\n9,0\n10,1\n";
    assert_eq!(read(submission, Some("guess")).unwrap(), [2, 0, 0, 1]);
    assert_refused(read(submission, None), "choose one with --label");
    assert_refused(read(b"3\n1\n1\n2\n", None), "they are 0 to 2");
    assert_refused(read(b"0.5\n1\n1\n2\n", None), "is not a class");
    assert_refused(read(b"2\n0\n0\n", None), "3 labels, but the test split has 4 rows");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_manifest_never_panics(bytes in mutated(MANIFEST.into())) {
        if let Ok(manifest) = read_manifest(bytes) {
            let _ = read_predictions(input("0\n1\n1\n0\n"), None, &manifest);
        }
    }
}

//! `Generate` and `Score`, and the format of their folders.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use hardcase_io::data_set::Manifest;
use hardcase_io::{Input, read_npy};
use hardcase_jobs::cube::{Family, Function};
use hardcase_jobs::generate::{Gaussian, Planted, Points, Precision, Preset, Problem};
use hardcase_jobs::score::{AnswerKey, Submission};
use hardcase_jobs::{Certify, Control, ErrorKind, Generate, Result, Score, Seed, Shard};
use ndarray::array;
use ndarray_npy::WriteNpyExt;
use rand::RngExt;
use tempfile::TempDir;

#[track_caller]
fn assert_refused<T>(result: Result<T, impl Display>, expected: &str) {
    let Err(error) = result else { panic!("accepted, but expected: {expected}") };
    assert!(error.to_string().contains(expected), "{error}\nlacks: {expected}");
}

fn seeded(problem: impl Into<Problem>, rows: u64) -> Generate {
    Generate { rows: Some(rows), seed: Some(Seed::new(1)), ..Generate::new(problem) }
}

/// The fraction of the predictions in a file that are not the true class.
fn clean_error(key: &AnswerKey, bytes: &[u8], label: Option<&str>) -> Result<f64> {
    let (predictions, _) = Submission::read(Input::from_bytes("t", bytes)?, label)?;
    Ok(Score.run(key, predictions, &Control::new())?.clean_error)
}

const MANIFEST: &str = include_str!("../fixtures/data_set_v1/gaussian/manifest.json");

/// Version 1 was written by `generate linear` and `generate junta -k 2 --dim 5`, and version 2 by
/// `generate slabs --dim 3`, each with `--rows 4 --seed 1`.
fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/data_set_{name}"))
}

fn read_manifest(content: impl AsRef<[u8]>) -> hardcase_io::Result<Manifest> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("manifest.json"), content).unwrap();
    Manifest::read(folder.path())
}

#[test]
fn earlier_versions_still_score_and_their_seed_gives_their_rows() {
    let slabs = Gaussian::from(Certify { dim: Some(3), ..Certify::new(Preset::Slabs) });
    let junta = Planted { k: 2, dim: 5, ..Planted::new(Family::Junta) };
    let sets: [(_, Problem); 3] = [
        ("v1/gaussian", Preset::Linear.into()),
        ("v2/gaussian", slabs.into()),
        ("v1/planted", junta.into()),
    ];
    for (name, problem) in sets {
        let (old, new) = (fixture(name), TempDir::new().unwrap());
        let generated = seeded(problem, 4).write(new.path(), false, &Control::new()).unwrap();
        let keys = [&*old, new.path()].map(|set| AnswerKey::read(set).unwrap());
        assert_eq!(keys[1].manifest, generated.manifest);
        let scores = keys.map(|key| Score.run(&key, vec![0, 1, 1, 0], &Control::new()).unwrap());
        assert_eq!(scores[0], scores[1]);

        let read = |set: &Path, file| fs::read(set.join(file)).unwrap();
        let assert_same = |files: &[&'static str]| {
            files.iter().for_each(|file| assert_eq!(read(&old, *file), read(new.path(), *file)));
        };
        assert_same(&["key/train.npy", "key/test.npy"]);
        if name.ends_with("gaussian") {
            assert_same(&["train/x.npy", "train/y.npy", "test/x.npy", "key/direction.npy"]);
            assert_eq!(read(&old, "test/y.npy"), read(new.path(), "key/test-labels.npy"));
        } else {
            assert_same(&["train.csv", "key/concept.json"]);
            let labels = read_npy(Input::open(new.path().join("key/test-labels.npy")).unwrap());
            let column = ["label".into()].into_iter().chain(labels.unwrap().map(f64::to_string));
            let table = fs::read_to_string(new.path().join("test.csv")).unwrap();
            let joined = table.lines().zip(column).map(|(row, label)| format!("{row},{label}\n"));
            assert_eq!(joined.collect::<String>().into_bytes(), read(&old, "test.csv"));
        }
    }
}

#[test]
fn replacing_an_earlier_version_takes_its_test_labels_away() {
    let set = TempDir::new().unwrap();
    fs::create_dir(set.path().join("test")).unwrap();
    fs::copy(fixture("v2/gaussian/test/y.npy"), set.path().join("test/y.npy")).unwrap();
    seeded(Preset::Linear, 4).write(set.path(), true, &Control::new()).unwrap();
    assert!(!set.path().join("test/y.npy").exists());
}

#[test]
fn other_manifests_are_refused_by_name() {
    assert_refused(
        read_manifest(MANIFEST.replace("\"version\": 1", "\"version\": 4")),
        "format version 4",
    );
    assert_refused(read_manifest("{}"), "not the manifest");
    assert_refused(read_manifest(&MANIFEST[..200]), "damaged");
    assert_refused(read_manifest(MANIFEST.replacen("0.6", "0.7", 1)), "row 0 sums to");
    assert_refused(Manifest::read(&fixture("v1/gaussian/test")), "no manifest.json");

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
    let key = AnswerKey { manifest, truth: vec![2, 0, 0, 1] };
    let read = |bytes: &[u8], label| clean_error(&key, bytes, label);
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
        assert_eq!(read(bytes, None).unwrap(), 0.0, "{}", String::from_utf8_lossy(bytes));
    }
    assert_eq!(read(b"owl\ncat\nowl\ndog\n", None).unwrap(), 0.25);
    // A first word that never recurs looks like a header.
    assert_refused(read(b"owl\ncat\ncat\ndog\n", None), "3 labels, but the test split has 4 rows");
    let submission = b"id,guess\n7,2\n8,0\n9,0\n10,1\n";
    assert_eq!(read(submission, Some("guess")).unwrap(), 0.0);
    assert_refused(read(submission, None), "2 columns");
    assert_refused(read(&classes, Some("0")), "read whole");
    assert_refused(read(b"3\n1\n1\n2\n", None), "they are 0 to 2");
    assert_refused(read(b"0.5\n1\n1\n2\n", None), "is not a class");
    assert_refused(read(b"2\n0\n0\n", None), "3 labels, but the test split has 4 rows");
}

#[test]
fn truth_values_are_classes_0_and_1_unless_a_class_has_that_name() {
    let planted =
        AnswerKey { truth: vec![1, 0, 1, 1], ..AnswerKey::read(&fixture("v1/planted")).unwrap() };
    for saved in
        ["True\nFalse\nTrue\nTrue\n", "x\nTRUE\nFALSE\nTRUE\nTRUE\n", "yes\nno\nyes\nyes\n"]
    {
        assert_eq!(clean_error(&planted, saved.as_bytes(), None).unwrap(), 0.0, "{saved}");
    }
    let names = r#""class_names": ["yes", "no", "maybe"]"#;
    let manifest = read_manifest(MANIFEST.replace("\"class_names\": null", names)).unwrap();
    let named = AnswerKey { manifest, truth: vec![0, 1, 0, 0] };
    assert_eq!(clean_error(&named, b"yes\nno\nyes\nyes\n", None).unwrap(), 0.0);
}

#[test]
fn a_damaged_manifest_never_panics() {
    let rng = &mut Seed::new(0).rng();
    for _ in 0..300 {
        let mut bytes = MANIFEST.as_bytes().to_vec();
        let at = rng.random_range(0..bytes.len());
        bytes[at] = b"\",.-019e "[rng.random_range(0..9)];
        if let Ok(manifest) = read_manifest(bytes) {
            let key = AnswerKey { manifest, truth: vec![0, 1, 1, 0] };
            let score = clean_error(&key, b"0\n1\n1\n0\n", None);
            assert!(score.ok().is_none_or(|error| error == 0.0));
        }
    }
}

#[test]
fn the_rows_in_memory_are_those_in_the_folder() {
    let shard = Some(Shard::new(1, 3).unwrap());
    let problems: [Problem; 4] = [
        Preset::Hard3.into(),
        Gaussian { dtype: Precision::F32, ..Gaussian::new(Preset::Hard3) }.into(),
        Gaussian { lift: true, dtype: Precision::F32, ..Gaussian::new(Preset::Linear) }.into(),
        Planted { dim: 300, ..Planted::new(Family::Tree) }.into(),
    ];
    for problem in problems {
        let job = Generate { shard, test_rows: Some(30), ..seeded(problem, 9000) };
        let folder = TempDir::new().unwrap();
        job.write(folder.path(), false, &Control::new()).unwrap();
        let data = job.run(&Control::new()).unwrap();
        assert_eq!(AnswerKey::read(folder.path()).unwrap(), data.answer_key());

        let array = |file| read_npy(Input::open(folder.path().join(file)).unwrap()).unwrap();
        let classes = |file| Vec::from_iter(array(file).iter().map(|&class| class as usize));
        assert_eq!(classes("key/train.npy"), data.train.truth);
        assert_eq!(classes("key/test-labels.npy"), data.test.labels);
        match &data.train.points {
            Points::Real(points) => {
                assert!(*points == array("train/x.npy"));
                assert_eq!(classes("train/y.npy"), data.train.labels);
            }
            Points::Bits(points) => {
                let values = data.key.concept.as_ref().unwrap().eval(points);
                assert_eq!(Vec::from_iter(values.iter().map(usize::from)), data.train.truth);
                let table = fs::read_to_string(folder.path().join("train.csv")).unwrap();
                let row = |j| format!("{}{}", points.point(j), data.train.labels[j]);
                assert!(table.replace(',', "").lines().skip(1).eq((0..3000).map(row)));
            }
        }
    }
}

#[test]
fn a_data_set_too_large_for_memory_is_refused_before_it_is_drawn() {
    let error = seeded(Preset::Hard3, 100_000_000).run(&Control::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

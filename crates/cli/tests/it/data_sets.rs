//! `certify`, `generate` and `score`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hardcase_io::{Input, read_npy};
use hardcase_jobs::score::AnswerKey;
use hardcase_jobs::{Control, Score};
use ndarray::{Array1, Array2, ArrayView1, Axis, concatenate, s};
use serde_json::Value;

use crate::run::{Scratch, assert_refused, json, text};

impl Scratch {
    /// Runs `generate` with these space-separated arguments, and gives its JSON.
    #[track_caller]
    fn generate(&self, name: &str, args: &str) -> Value {
        json(&[&["generate", "-o", &self.path(name)], &words(args)[..]].concat())
    }

    fn array(&self, name: &str) -> Array2<f64> {
        read_npy(Input::open(self.path(name)).unwrap()).unwrap()
    }

    /// Every file under a folder, by its relative name.
    pub(crate) fn files(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let root = PathBuf::from(self.path(name));
        let (mut pending, mut files) = (vec![root.clone()], BTreeMap::new());
        while let Some(path) = pending.pop() {
            match fs::read_dir(&path) {
                Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => {
                    _ = files
                        .insert(path.strip_prefix(&root).unwrap().into(), fs::read(&path).unwrap())
                }
            }
        }
        files
    }
}

fn words(args: &str) -> Vec<&str> {
    args.split(' ').collect()
}

#[test]
fn reports() {
    let scratch = Scratch::new();
    insta::assert_snapshot!("certify_hard3", text(&["certify", "hard3"]));
    insta::assert_snapshot!("certify_linear", text(&["certify", "linear"]));
    insta::assert_snapshot!("certify_pancakes", text(&["certify", "pancakes"]));
    let (set, table) = (scratch.path("set"), scratch.path("table"));
    insta::assert_snapshot!(
        "generate_linear",
        scratch.report(&["generate", "linear", "--seed", "1", "-o", &set])
    );
    insta::assert_snapshot!(
        "generate_tree",
        scratch.report(&["generate", "tree", "--seed", "1", "-o", &table])
    );
    insta::assert_snapshot!(
        "score",
        scratch.report(&["score", &set, &scratch.path("set/key/test-labels.npy")])
    );
}

#[test]
fn certify_takes_a_users_matrix_in_any_class_order() {
    let scratch = Scratch::new();
    let matrix =
        scratch.file("h.csv", ",unsure,cat,dog\nunsure,40,30,30\ncat,40,60,0\ndog,40,0,60\n");
    let parameters = words("--delta 1 --xi 1e-2 -m 1 --dim 100 --tolerance 0.015");
    let own = json(&[&["certify", "--matrix", &matrix], &parameters[..]].concat());
    let preset = json(&[&["certify", "hard3"], &parameters[..]].concat());
    assert_eq!((&own["mixed_class"], &own["class_names"][0]), (&0.into(), &"unsure".into()));
    // From a 60-digit computation.
    assert!((own["pr_in"].as_f64().unwrap() - 0.882_877_075_699_998_4).abs() < 1e-12);
    for key in ["pr_in", "opt", "constant_error", "alpha", "log10_queries"] {
        assert!((own[key].as_f64().unwrap() - preset[key].as_f64().unwrap()).abs() < 1e-9, "{key}");
    }
    assert!(json(&["certify", "hard3", "--tolerance", "1e-6"])["log10_queries"].is_null());
}

#[test]
fn only_many_queries_at_a_fine_tolerance_are_called_hard() {
    let says_hard =
        |tolerance| text(&["certify", "hard3", "--tolerance", tolerance]).contains("SQ-hard");
    assert_eq!(["1e-3", "4e-3", "0.2"].map(says_hard), [false, true, false]);
}

#[test]
fn a_file_of_bases_gives_a_bound_a_figure_and_a_scored_data_set() {
    let scratch = Scratch::new();
    let own = format!("--bases {}/data/slabs.json --dim 100", crate::run::ROOT);
    let svg = scratch.path("curve.svg");
    let certified = json(&[&["certify", "--svg", &svg], &words(&own)[..]].concat());
    assert!(
        certified["log10_queries"].as_f64().unwrap() > 12.0 && certified["lattice_block"].is_null()
    );
    let curve = certified["curve"].as_array().unwrap();
    assert!(curve.iter().any(|point| point["log10_queries"] == certified["log10_queries"]));
    assert!(fs::read_to_string(svg).unwrap().contains("Certified lower bound"));

    assert_eq!(scratch.generate("set", &format!("{own} --rows 500"))["version"], 3);
    let score = json(&["score", &scratch.path("set"), &scratch.path("set/key/test.npy")]);
    assert_eq!(score["opt"], certified["opt"]);
    assert_eq!(score["excess_interval"][0], 0.0);
}

#[test]
fn one_distribution_is_certified_against_the_gaussian() {
    let scratch = Scratch::new();
    let uniform = r#"{"shared": [{"shape": "tooth", "at": 0, "half_width": 1.7320508075688772}]}"#;
    let file = scratch.file("uniform.json", uniform);
    let certified = json(&["certify", "--bases", &file, "--dim", "1000"]);
    assert!(
        certified["matched_moments"] == 3 && certified["log10_queries"].as_f64().unwrap() > 3.0
    );
    let out = scratch.path("set");
    assert_refused(&["generate", "--bases", &file, "--dim", "9", "-o", &out], "no classes");
    let misspelt = scratch.file("misspelt.json", uniform.replace("half_width", "width"));
    assert_refused(&["certify", "--bases", &misspelt, "--dim", "9"], "unknown field `width`");
    assert_refused(&["certify", "pancakes", "--xi", "0.01"], "not combs");
}

#[test]
fn a_seed_fixes_every_byte_and_more_rows_extend_fewer() {
    let scratch = Scratch::new();
    scratch.generate("one", "hard3 --rows 3000 --seed 5 --threads 1");
    scratch.generate("three", "hard3 --rows 3000 --seed 5 --threads 3");
    assert!(scratch.files("one") == scratch.files("three"));
    scratch.generate("short", "hard3 --rows 77 --seed 5");
    for file in ["train/x.npy", "train/y.npy", "test/x.npy", "key/test.npy"] {
        assert_eq!(
            scratch.array(&format!("short/{file}")),
            scratch.array(&format!("one/{file}")).slice(s![..77, ..])
        );
    }
}

#[test]
fn shards_join_to_the_whole() {
    let scratch = Scratch::new();
    for (kind, args) in
        [("lifted", "linear --lift --rows 1000 --seed 5"), ("table", "junta --rows 9000 --seed 5")]
    {
        scratch.generate(kind, args);
        for shard in 0..3 {
            scratch.generate(&format!("{kind}{shard}"), &format!("{args} --shard {shard}/3"));
        }
    }
    for (kind, file) in
        [("lifted", "train/x.npy"), ("lifted", "key/test-labels.npy"), ("table", "key/train.npy")]
    {
        let parts = [0, 1, 2].map(|shard| scratch.array(&format!("{kind}{shard}/{file}")));
        let joined = concatenate(Axis(0), &parts.each_ref().map(|part| part.view())).unwrap();
        assert_eq!(joined, scratch.array(&format!("{kind}/{file}")));
    }
    let rows = |name: &str| {
        let table = fs::read_to_string(scratch.path(&format!("{name}/train.csv"))).unwrap();
        table.split_once('\n').unwrap().1.to_owned()
    };
    assert!(rows("table0") + &rows("table1") + &rows("table2") == rows("table"));
}

#[test]
fn only_the_key_holds_the_seed() {
    let scratch = Scratch::new();
    for kind in ["linear", "tree"] {
        let reports =
            ["a", "b"].map(|name| scratch.generate(name, &format!("{kind} --rows 50 --force")));
        let (a, b) = (scratch.files("a"), scratch.files("b"));
        let file = |files: &BTreeMap<PathBuf, Vec<u8>>, name| {
            String::from_utf8(files[Path::new(name)].clone()).unwrap()
        };
        // Two secret seeds give the same manifest, so it cannot say anything about either.
        assert_eq!(file(&a, "manifest.json"), file(&b, "manifest.json"));
        let seed = file(&a, "key/seed.txt");
        assert!(seed != file(&b, "key/seed.txt") && seed.len() > 25);
        assert!(!reports[0].to_string().contains(seed.trim()));

        scratch.generate("again", &format!("{kind} --rows 50 --force --seed {}", seed.trim()));
        assert!(scratch.files("again") == a);
    }
}

/// Every column outside `key/` is tried as an answer. There are as many training rows as test rows,
/// so that the training labels can be tried too.
#[test]
fn nothing_outside_the_key_scores_inside_the_certified_goal() {
    let scratch = Scratch::new();
    for kind in ["pancakes", "hard3", "hard4", "parity"] {
        let args = format!("{kind} --dim 6 --rows 20000 --seed 1 --force");
        // A planted table has no certificate. Its goal here is halfway from opt = 0.1 to a guess.
        let goal = scratch.generate("set", &args)["instance"]["alpha"].as_f64().unwrap_or(0.2);
        let key = AnswerKey::read(Path::new(&scratch.path("set"))).unwrap();
        let excess = |column: ArrayView1<f64>| {
            let classes =
                Vec::from_iter(column.iter().map(|&value| value.clamp(0.0, 2.0) as usize));
            Score.run(&key, classes, &Control::new()).unwrap().excess
        };
        let mut tried = 0;
        for (file, bytes) in scratch.files("set") {
            let cells = match file.extension().unwrap().to_str() {
                _ if file.starts_with("key") => continue,
                Some("json") => continue,
                Some("npy") => scratch.array(&format!("set/{}", file.display())),
                _ => {
                    let rows = bytes.splitn(2, |&byte| byte == b'\n').nth(1).unwrap();
                    let digits = rows.iter().filter(|byte| byte.is_ascii_digit());
                    let cells = Array1::from_iter(digits.map(|digit| f64::from(digit - b'0')));
                    cells.to_shape((20_000, cells.len() / 20_000)).unwrap().into_owned()
                }
            };
            tried += cells.ncols();
            assert!(cells.columns().into_iter().all(|column| excess(column) > goal), "{file:?}");
        }
        assert_eq!(tried, 2 * 6 + 1);
        assert!(excess(scratch.array("set/key/test-labels.npy").column(0)) < goal, "{kind}");
    }
}

#[test]
fn the_keys_weights_classify_the_lifted_rows() {
    let scratch = Scratch::new();
    for dtype in ["f64", "f32"] {
        scratch.generate(dtype, &format!("linear --lift --rows 500 --seed 1 --dtype {dtype}"));
        let array = |file: &str| scratch.array(&format!("{dtype}/{file}"));
        let scores = array("train/x.npy").dot(&array("key/weights.npy").t());
        for (scores, &class) in scores.rows().into_iter().zip(&array("key/train.npy")) {
            assert!(scores.iter().all(|&score| score <= scores[class as usize]));
        }
    }
}

#[test]
fn a_planted_concept_is_the_one_that_refute_finds() {
    let scratch = Scratch::new();
    for class in ["parity", "junta", "tree"] {
        scratch.generate(class, &format!("{class} -k 2 --dim 70 --noise 0.05 --seed 1"));
        let key: Value = serde_json::from_slice(
            &fs::read(scratch.path(&format!("{class}/key/concept.json"))).unwrap(),
        )
        .unwrap();
        let found = json(&[
            "refute",
            &scratch.path(&format!("{class}/train.csv")),
            "--class",
            class,
            "-k",
            "2",
        ]);
        assert_eq!(found["variables"], key["variables"]);
        let score =
            json(&["score", &scratch.path(class), &scratch.path(&format!("{class}/key/test.npy"))]);
        assert!((score["error"].as_f64().unwrap() - 0.05).abs() < 1e-12);
    }
}

#[test]
fn scores_come_from_the_true_classes() {
    let scratch = Scratch::new();
    let score = |set: &str, file: &str| json(&["score", &scratch.path(set), file]);
    scratch.generate("set", "hard3 --dim 5 --rows 2000 --seed 1");
    assert_eq!(score("set", &scratch.path("set/key/test.npy"))["excess"], 0.0);
    assert!(
        score("set", &scratch.path("set/key/test-labels.npy"))["excess"].as_f64().unwrap() > 0.05
    );

    // Every row of this matrix gives label 2 with probability 0.4.
    let constant = score("set", &scratch.file("twos.txt", "2\n".repeat(2000)));
    assert!((constant["error"].as_f64().unwrap() - 0.6).abs() < 1e-12);
    scratch.generate("null", "hard3 --dim 5 --rows 2000 --seed 1 --labels null");
    let null = score("null", &scratch.path("twos.txt"));
    assert_eq!((&null["excess"], &null["opt"]), (&0.0.into(), &0.6.into()));
}

#[test]
fn generate_says_when_the_rows_pass_either_threshold() {
    let scratch = Scratch::new();
    // √N/b₁ is 1003 and N/b₁ is 20,046, for training and test rows together.
    let passed = |rows: u32| {
        let args = format!(
            "hard3 --xi 0.0632 --dim 400 --test-rows 1 --force --seed 1 --shard 0/100 --rows {rows}"
        );
        let warnings = scratch.generate("set", &args)["warnings"].to_string();
        [warnings.contains("can be detected"), warnings.contains("reveal")]
    };
    assert_eq!([900, 1100, 21_000].map(passed), [[false, false], [true, false], [true, true]]);
}

#[test]
fn refusals_name_their_cause_and_write_nothing() {
    let scratch = Scratch::new();
    let out = scratch.path("set");
    let cases = [
        ("hard3 --lift", "too large for memory"),
        ("hard3 --lift --dim 20", "92.1 GB"),
        ("hard3 --xi 1e-13", "f64 cannot represent"),
        ("hard3 --xi 1e-7 --dtype f32", "f32 cannot represent"),
        (
            "hard3 --dim 2 --delta 0.25 -m 13 --xi 1e-12 --lift --rows 999",
            "cannot represent this lift",
        ),
        ("hard3 --xi 0.2", "would overlap"),
        ("hard3 --delta -1", "δ must be"),
        ("hard3 --matrix symmetric:3:0.2", "no row is a mixture"),
        ("hard3 --matrix pair:3:0.6", "largest in its row"),
        ("hard3 --shard 0/2", "--seed is needed"),
        ("hard3 --seed 1 --shard 2/2", "count from 0"),
        ("hard3 --rows 99999999999", "limit is 1 TB"),
        ("hard3 --noise 0.2", "are for parity"),
        ("--delta 1", "name a preset"),
        ("parity --lift", "for Gaussian sets"),
        ("parity --noise 0.7", "from 0 to 0.5"),
        ("tree -k 30", "30"),
    ];
    for (args, cause) in cases {
        assert_refused(&[&["generate", "-o", &out], &words(args)[..]].concat(), cause);
        assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 0, "{args}");
    }
}

#[test]
fn nothing_is_replaced_but_a_data_set_and_only_with_force() {
    let scratch = Scratch::new();
    scratch.generate("set", "linear --rows 10");
    let (out, before) = (scratch.path("set"), scratch.files("set"));
    assert_refused(&["generate", "linear", "-o", &out], "--force");
    assert!(scratch.files("set") == before);
    scratch.file("set/notes.txt", "mine");
    assert_refused(&["generate", "linear", "-o", &out, "--force"], "notes.txt would be lost");
}

#[cfg(unix)]
#[test]
fn the_current_folder_can_take_a_data_set() {
    use std::os::unix::fs::MetadataExt;

    let scratch = Scratch::new();
    let identity =
        || fs::metadata(scratch.path("")).map(|found| (found.ino(), found.mode())).unwrap();
    let before = identity();
    for kind in ["linear", "parity"] {
        let mut command =
            crate::run::hardcase(&["generate", kind, "--rows", "9", "-o", ".", "--force"]);
        assert!(command.current_dir(scratch.path("")).output().unwrap().status.success());
        assert_eq!(identity(), before);
    }
    // Nothing of the first set is left: only the manifest, the key and two tables.
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 4);
}

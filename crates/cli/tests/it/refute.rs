//! `hardcase refute` on our own files.

use std::fmt::Write;

use hardcase_cube::{Batch, Seed};
use serde_json::json;

use crate::run::{assert_refused, json, text};

const SWITCHES: [&str; 4] = ["refute", "data/switches.csv", "--class", "parity"];

#[test]
fn reports() {
    insta::assert_snapshot!("parity", text(&SWITCHES));
    insta::assert_snapshot!("none_found", text(&[&SWITCHES[..], &["-k", "2"]].concat()));
    insta::assert_snapshot!(
        "junta",
        text(&["refute", "data/genotypes.tsv", "--class", "junta", "-k", "2", "--top", "3"])
    );
    insta::assert_snapshot!(
        "tree",
        text(&["refute", "data/genotypes.tsv", "--class", "tree", "-k", "2"])
    );
}

#[test]
fn the_planted_columns_are_found_on_any_number_of_threads() {
    let found = json(&SWITCHES);
    assert_eq!((&found["verdict"], &found["rows"]), (&json!("structure"), &json!(300)));
    assert_eq!(
        (&found["variables"], &found["names"]),
        (&json!([2, 11, 19]), &json!(["s2", "s11", "s19"]))
    );
    assert_eq!(json(&[&SWITCHES[..], &["--threads", "3"]].concat()), found);
}

#[test]
fn the_best_shard_is_the_whole_search() {
    for class in ["parity", "junta"] {
        let search = ["refute", "data/switches.csv", "--class", class, "-k", "4"];
        let shards = (0..5).map(|i| json(&[&search[..], &["--shard", &format!("{i}/5")]].concat()));
        let best = shards.min_by_key(|shard| {
            serde_json::from_value::<[u64; 3]>(shard["standing"].clone()).unwrap()
        });
        assert_eq!(best.unwrap()["top"], json(&search)["top"]);
    }
}

#[test]
fn pasted_rows_are_tested_once_but_rows_that_share_bins_are_not_copies() {
    let folder = tempfile::tempdir().unwrap();
    let refute = |rows: &str| {
        let path = folder.path().join("table.csv");
        std::fs::write(&path, format!("a,b,label\n{rows}")).unwrap();
        json(&["refute", path.to_str().unwrap(), "--class", "junta", "-k", "1"])
    };
    let mut rows = String::new();
    for bits in Batch::uniform(64, 200, &mut Seed::new(0).rng()).to_rows() {
        let (a, b) = ((bits >> 32) as f64 / 32f64.exp2(), bits as u32 as f64 / 32f64.exp2());
        writeln!(rows, "{a},{b},{}", u8::from(a > 0.5)).unwrap();
    }
    let (once, thrice) = (refute(&rows), refute(&rows.repeat(3)));
    assert_eq!((&once["verdict"], &once["note"]), (&json!("structure"), &json!(null)));
    assert_eq!((&thrice["rows"], &thrice["rows_tested"]), (&json!(600), &json!(200)));
    assert!(thrice["note"].as_str().unwrap().contains("distinct rows"));
}

#[test]
fn bad_parameters_are_named() {
    let refused = |more: &[&str], cause| assert_refused(&[&SWITCHES[..], more].concat(), cause);
    refused(&["--level", "1.5"], "--level");
    refused(&["--top", "0"], "concepts");
    refused(&["--shard", "4/4"], "count from 0");
    refused(&["--label", "nothing"], "nothing");
    assert_refused(&["refute", "data/switches.csv", "--class", "tree", "--shard", "0/2"], "shards");
    assert_refused(&["refute", "data/switches.csv", "--class", "forest"], "junta");
    assert_refused(&["refute", "data/absent.csv", "--class", "tree"], "absent.csv");
}

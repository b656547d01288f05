//! `hardcase refute` on our own files.

use std::fmt::Write;

use hardcase_core::Seed;
use hardcase_cube::Batch;
use serde_json::{Value, json};

use crate::run::{ROOT, Scratch, assert_refused, json, text};

const SWITCHES: [&str; 4] = ["refute", "data/switches.csv", "--class", "parity"];
const CASES: &str = "crates/cli/tests/cases/verdicts";

/// The arguments for a file and its options, all in one `line`.
fn words(line: &str) -> Vec<&str> {
    ["refute"].into_iter().chain(line.split(' ')).collect()
}

fn case(line: &str) -> Value {
    json(&words(&format!("{CASES}/{line}")))
}

fn findings(found: &Value) -> Value {
    found["findings"].as_array().unwrap().iter().map(|finding| finding["names"].clone()).collect()
}

/// Noise on `columns` bits, as lines without a header.
fn noise(columns: usize, rows: usize) -> String {
    let points = Batch::uniform(columns + 1, rows, &mut Seed::new(0).rng());
    let line = |row| {
        Vec::from_iter((0..=columns).map(|i| u8::from(points.get(row, i)).to_string())).join(",")
            + "\n"
    };
    (0..rows).map(line).collect()
}

#[test]
fn reports() {
    insta::assert_snapshot!("parity", text(&SWITCHES));
    insta::assert_snapshot!("none_found", text(&words("data/switches.csv --class parity -k 2")));
    insta::assert_snapshot!("junta", text(&words("data/genotypes.tsv --class junta -k 2 --top 3")));
    insta::assert_snapshot!("tree", text(&words("data/genotypes.tsv --class tree -k 2")));
    insta::assert_snapshot!("three_classes", text(&words("data/birds.csv --class tree -k 2")));
    insta::assert_snapshot!(
        "given",
        text(&words(&format!("{CASES}/sites.csv --class junta -k 1 --given site")))
    );
}

#[test]
fn the_planted_columns_are_found_on_any_number_of_threads() {
    let found = json(&SWITCHES);
    assert_eq!(found["verdict"], "structure");
    assert_eq!(found["variables"], json!([2, 11, 19]));
    assert_eq!(findings(&found), json!([["s2", "s11", "s19"]]));
    assert_eq!(json(&[&SWITCHES[..], &["--threads", "3"]].concat()), found);
}

#[test]
fn ordinary_tables_get_their_verdicts_and_findings() {
    for (line, names, all) in [
        ("trial.csv --class junta", json!(["arm"]), json!([["arm"]])),
        ("survey.csv --class tree -k 2", json!(["q0", "q2"]), json!([])),
        ("exact-rule.csv --class junta", json!(["c0", "c1"]), json!([["c0"], ["c1"]])),
        ("rare-class.csv --class junta", json!(["exposed"]), json!([["exposed"]])),
        ("rare-pair.csv --class junta -k 2", json!(["snp2", "snp7"]), json!([["snp2", "snp7"]])),
        ("main-effect.csv --class junta -k 2", json!(["MAIN"]), json!([["MAIN"], ["A", "B"]])),
        ("main-effect.csv --class tree -k 1", json!(["MAIN"]), json!([])),
        ("shards.csv --class parity -k 4", json!(["c3"]), json!([["c3"]])),
        ("country180.csv --class junta", json!(["country"]), json!([["country"]])),
    ] {
        let found = case(line);
        assert_eq!(found["verdict"], "structure", "{line}");
        assert_eq!(found["names"], names, "{line}");
        assert_eq!(findings(&found), all, "{line}");
        assert_eq!(found["rows_tested"], found["rows"], "{line}");
    }
}

#[test]
fn a_trial_gets_fishers_p_value_and_its_counts() {
    let found = case("trial.csv --class junta");
    // scipy.stats.fisher_exact([[40, 10], [10, 40]]).
    assert!((found["p_value"].as_f64().unwrap() / 2.222e-9 - 1.0).abs() < 1e-3);
    assert_eq!(found["classes"], json!(["cured", "ill"]));
    assert_eq!(
        [&found["cells"][0]["counts"], &found["cells"][1]["counts"]],
        [&json!([40, 10]), &json!([10, 40])]
    );
}

#[test]
fn a_given_column_is_tested_within_and_keeps_its_index() {
    assert_eq!(case("sites.csv --class junta -k 2")["verdict"], "structure");
    for class in ["junta", "tree"] {
        assert_eq!(
            case(&format!("sites.csv --class {class} -k 2 --given site"))["verdict"],
            "none-found"
        );
    }
    // A column that the strata explain has about the counts that they predict.
    for cell in case("sites.csv --class junta -k 1 --given site")["cells"].as_array().unwrap() {
        let [observed, expected] = ["counts", "expected"].map(|key| cell[key][1].as_f64().unwrap());
        assert!((observed - expected).abs() < 2.0 * expected.sqrt(), "{cell}");
    }
    let found = case("main-effect.csv --class junta -k 2 --given MAIN --given n0");
    assert_eq!(findings(&found), json!([["A", "B"]]));
    assert_eq!(found["findings"][0]["variables"], json!([1, 2]));
}

/// The drug does better at each site, but is mostly given where few are cured.
#[test]
fn a_cell_says_what_it_favours_within_the_strata() {
    let rows = |start: &str, cured: usize, ill: usize| {
        format!("{start},cured\n").repeat(cured) + &format!("{start},ill\n").repeat(ill)
    };
    let mild = rows("mild,drug", 95, 5) + &rows("mild,placebo", 630, 270);
    let severe = rows("severe,drug", 270, 630) + &rows("severe,placebo", 5, 95);
    let scratch = Scratch::new();
    let table = scratch.file("simpson.csv", format!("site,arm,label\n{mild}{severe}"));
    for class in ["junta", "parity", "tree"] {
        let found = json(&["refute", &table, "--class", class, "-k", "1", "--given", "site"]);
        let cells = found["cells"].as_array().unwrap();
        let drug = cells.iter().find(|cell| cell["counts"] == json!([365, 635])).unwrap();
        assert_eq!((&drug["prediction"], &found["errors"]), (&json!("cured"), &json!(1270)));
    }
}

#[test]
fn a_tree_sends_the_gaps_of_a_word_column_to_their_own_side() {
    let scratch = Scratch::new();
    let rows = ["a,case\n".repeat(60), "b,control\n".repeat(30), ",control\n".repeat(10)].concat();
    let table = scratch.file("gaps.csv", format!("town,label\n{rows}"));
    let found = json(&["refute", &table, "--class", "tree", "-k", "1", "--gaps", "value"]);
    assert_eq!(found["errors"], 0);
    for cell in found["cells"].as_array().unwrap() {
        let has_gaps = cell["conditions"][0].as_str().unwrap().ends_with("or missing");
        assert_eq!(has_gaps, cell["prediction"] == "control", "{cell}");
    }
}

#[test]
fn a_column_that_only_echoes_the_others_joins_no_parity() {
    let mut rows = "a,b,echo,label\n".to_owned();
    for bits in Batch::uniform(8, 3000, &mut Seed::new(0).rng()).to_rows() {
        let both = bits & bits >> 1 & 1;
        let noisy = |shift: u32| both ^ u64::from(bits >> shift & 7 == 0);
        writeln!(rows, "{},{},{},{}", bits & 1, bits >> 1 & 1, noisy(2), noisy(5)).unwrap();
    }
    let scratch = Scratch::new();
    let found = findings(&json(&["refute", &scratch.file("echo.csv", rows), "--class", "parity"]));
    let found = found.as_array().unwrap();
    assert!(found.contains(&json!(["a"])) && !found.contains(&json!(["a", "b", "echo"])));
}

#[test]
fn the_points_of_a_cube_are_a_group() {
    let found = case("coins.pla --class junta -k 1");
    assert_eq!(found["verdict"], "none-found");
    assert!(found["note"].as_str().unwrap().contains("30 groups"));
}

#[test]
fn copied_noise_is_in_doubt_until_the_user_says_what_it_is() {
    let scratch = Scratch::new();
    let header = Vec::from_iter((0..20).map(|i| format!("c{i}"))).join(",") + ",label\n";
    let pasted = scratch.file("pasted.csv", header.clone() + &noise(20, 100).repeat(10));
    let run = |options: &str| json(&words(&format!("{pasted} --class junta -k 2{options}")));

    let found = run("");
    assert_eq!(found["verdict"], "structure-unless-copies");
    assert!(
        found["p_value"].as_f64() < Some(0.01) && found["p_value_if_copies"].as_f64() > Some(0.01)
    );
    assert!(text(&["refute", &pasted, "--class", "junta"]).contains("--repeats"));
    assert_eq!(run(" --repeats observations")["verdict"], "structure");

    let once = json(&[
        "refute",
        &scratch.file("once.csv", header.clone() + &noise(20, 100)),
        "--class",
        "junta",
        "-k",
        "2",
    ]);
    let numbered =
        noise(20, 100).lines().enumerate().fold(String::new(), |mut rows, (person, row)| {
            writeln!(rows, "p{person},{row}").unwrap();
            rows
        });
    let visits = scratch.file("visits.csv", format!("person,{header}{}", numbered.repeat(10)));
    let found = run(" --repeats copies");
    assert_eq!([&found["rows"], &found["rows_tested"]], [1000, 100]);
    assert_eq!([&found["names"], &found["p_value"]], [&once["names"], &once["p_value"]]);
    let found = json(&words(&format!("{visits} --class junta -k 2 --group person")));
    assert_eq!([&found["verdict"], &found["rows_tested"]], [&json!("none-found"), &json!(1000)]);
}

#[test]
fn rows_that_only_share_their_ranges_are_not_copies() {
    let scratch = Scratch::new();
    let mut rows = "a,b,label\n".to_owned();
    for bits in Batch::uniform(64, 200, &mut Seed::new(0).rng()).to_rows() {
        let [a, b] = [bits >> 32, bits % (1 << 32)].map(|half| half as f64 / 32f64.exp2());
        writeln!(rows, "{a},{b},{}", u8::from(a > 0.5)).unwrap();
    }
    let found = json(&["refute", &scratch.file("table.csv", rows), "--class", "junta", "-k", "1"]);
    assert_eq!(
        [&found["verdict"], &found["p_value_if_copies"]],
        [&json!("structure"), &json!(null)]
    );
}

#[test]
fn shards_merge_into_exactly_the_whole_search() {
    let scratch = Scratch::new();
    for search in [
        format!("{CASES}/shards.csv --class parity -k 4"),
        format!("{CASES}/main-effect.csv --class junta --top 3"),
        format!("{CASES}/country180.csv --class junta --given sex"),
        "data/switches.csv --class junta -k 4 --objective errors".into(),
    ] {
        let whole = json(&words(&search));
        let shards =
            Vec::from_iter((0..5).map(|i| json(&words(&format!("{search} --shard {i}/5")))));
        let files = Vec::from_iter(
            shards
                .iter()
                .enumerate()
                .map(|(i, shard)| scratch.file(&format!("{i}.json"), shard.to_string())),
        );
        assert_eq!(
            json(&words(&format!("{search} --merge {}", files.join(" ")))),
            whole,
            "{search}"
        );

        let refused =
            |options: String, cause| assert_refused(&words(&format!("{search} {options}")), cause);
        refused(format!("--merge {}", files[1..].join(" ")), "shard 0/5 is missing");
        refused(format!("--merge {} {}", files.join(" "), files[2]), "shard 2/5 is there twice");
        refused(format!("--level 0.05 --merge {}", files.join(" ")), "other options");
        refused(format!("--merge {ROOT}/README.md"), "is not the output");
    }
}

#[test]
fn bad_parameters_are_named() {
    for (options, cause) in [
        ("--level 1.5", "--level"),
        ("--top 0", "concepts"),
        ("--shard 4/4", "count from 0"),
        ("--label nothing", "nothing"),
        ("--given nothing", "nothing"),
        ("--objective luck", "association"),
        ("--time-limit 3", "trees"),
        ("--group s1 --repeats copies", "not both"),
    ] {
        assert_refused(&words(&format!("data/switches.csv --class parity {options}")), cause);
    }
    assert_refused(&words("data/switches.csv --class tree --shard 0/2"), "shards");
    assert_refused(&words("data/switches.csv --class forest"), "junta");
    assert_refused(&words("data/birds.csv --class parity"), "--class junta or tree");
    assert_refused(&words("data/absent.csv --class tree"), "absent.csv");
}

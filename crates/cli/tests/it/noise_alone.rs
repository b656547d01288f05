//! `hardcase noise estimate` and `fit` with noisy labels alone.

use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};

use crate::run::{Scratch, assert_refused, json, text};

const CLASSES: [&str; 3] = ["=ash", "elm, wych", "oak"];
const ROWS: usize = 360;

fn class_of(row: usize) -> usize {
    row / 120
}

/// Every fourth row of the first class is given the second's label.
fn label_of(row: usize) -> usize {
    class_of(row) + usize::from(class_of(row) == 0 && row.is_multiple_of(4))
}

fn is_unlabelled(row: usize) -> bool {
    [1, 2, 201].contains(&row)
}

/// Sorted by class, with gaps, a column of words, rows with no label and a row with nothing.
fn trees() -> String {
    let mut table = "height,bark,species\n".to_owned();
    for row in 0..ROWS {
        let height = format!("{}.{:02}", 10 * class_of(row) + row % 3, row * 37 % 100);
        let height = if row % 50 == 9 { "NA" } else { &height };
        let bark = ["grey", "ridged", "cracked"][class_of(row)];
        match row {
            2 => writeln!(table, ",,"),
            _ if is_unlabelled(row) => writeln!(table, "{height},{bark},"),
            _ => writeln!(table, "{height},{bark},\"{}\"", CLASSES[label_of(row)]),
        }
        .unwrap();
    }
    table
}

#[track_caller]
fn assert_near(matrix: &Value, expected: &[f64], slack: f64) {
    let rows: Vec<Vec<f64>> = serde_json::from_value(matrix.clone()).unwrap();
    assert_eq!(rows.concat().len(), expected.len());
    assert!(rows.concat().iter().zip(expected).all(|(a, b)| (a - b).abs() < slack), "{matrix}");
}

const PLANTED: [f64; 9] = [0.75, 0.25, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];

#[test]
fn two_clusters_give_the_rates_of_their_labels() {
    let table = "crates/cli/tests/cases/noise/no-clean-labels.csv";
    let found = json(&["noise", "estimate", table, "--observed", "label"]);
    assert_near(&found["matrix"], &[0.73, 0.27, 0.11, 0.89], 0.05);
    // Two clusters that each hold both classes would give the same labels.
    assert_eq!(found["may_be_overlap"], true);
    assert_eq!(found["check"]["verdict"], "invertible");
    assert_eq!(found["unreliable"], json!([]));
}

#[test]
fn the_suspects_are_the_wrong_rows_of_the_file_and_their_names_stay_text() {
    let scratch = Scratch::new();
    let table = scratch.file("trees.csv", trees());
    let suspects = scratch.path("suspects.csv");
    let found = json(&["noise", "estimate", &table, "--suspects", &suspects]);
    assert_near(&found["matrix"], &PLANTED, 0.03);
    assert_eq!(found["suspected"], 30);

    let suspects = fs::read_to_string(suspects).unwrap();
    let lines: Vec<_> = suspects.lines().collect();
    assert_eq!(lines[0], "row,label,likely,probability_wrong");
    assert_eq!(lines.len(), 1 + ROWS - 3);
    let doubt = |line: &&str| line.rsplit_once(',').unwrap().1.parse::<f64>().unwrap();
    assert!(lines[1..].iter().map(doubt).is_sorted_by(|a, b| a >= b));
    let row = |line: &&str| line.split_once(",\"elm, wych\",'=ash,").unwrap().0.parse().unwrap();
    let mut rows: Vec<usize> = lines[1..=30].iter().map(row).collect();
    rows.sort_unstable();
    assert_eq!(rows, Vec::from_iter((0..120).step_by(4)));
}

#[test]
fn one_step_gives_the_model_of_two_on_any_threads() {
    let scratch = Scratch::new();
    let table = scratch.file("trees.csv", trees());
    let [matrix, one, two] = ["matrix.csv", "one", "two"].map(|name| scratch.path(name));
    let report = scratch.report(&["noise", "estimate", &table, "-o", &matrix, "--threads", "1"]);
    insta::assert_snapshot!(report);
    let in_two = json(&["fit", &table, "--matrix", &matrix, "-o", &two]);
    let in_one = json(&["fit", &table, "--estimate-noise", "-o", &one, "--threads", "3"]);
    assert_near(&in_one["noise"]["matrix"], &PLANTED, 0.03);
    assert!((in_one["loss"].as_f64().unwrap() - in_two["loss"].as_f64().unwrap()).abs() < 1e-6);
    let predicted = text(&["predict", &one, &table]);
    assert_eq!(predicted, text(&["predict", &two, &table]));
    assert!(
        predicted
            .lines()
            .enumerate()
            .all(|(row, class)| row == 2 || class == hardcase_io::csv_cell(CLASSES[class_of(row)]))
    );
}

#[test]
fn too_few_confident_rows_are_named() {
    let scratch = Scratch::new();
    let table = scratch.file("trees.csv", trees() + "25.5,grey,yew\n");
    let args = ["noise", "estimate", &table];
    assert_eq!(json(&args)["unreliable"], json!(["yew"]));
    assert_eq!(json(&args)["unrecognised"], json!(["yew"]));
    assert!(text(&args).contains("Too few confident rows"));
}

/// A file with this header, and a line for each row from its number and its three probabilities.
fn probabilities(header: &str, line: impl Fn(usize, [f64; 3]) -> Option<String>) -> String {
    let of = |row| [[0.74, 0.25, 0.01], [0.02, 0.97, 0.01], [0.0, 0.0, 1.0]][class_of(row)];
    let lines = (0..ROWS).filter_map(|row| line(row, of(row)));
    lines.fold(header.to_owned(), |text, line| text + &line + "\n")
}

fn plain(_: usize, [a, b, c]: [f64; 3]) -> Option<String> {
    Some(format!("{a},{b},{c}"))
}

#[test]
fn every_way_of_saving_probabilities_gives_the_same_matrix() {
    let scratch = Scratch::new();
    let table = scratch.file("trees.csv", trees());
    let matrix = |saved: &[u8]| {
        let file = scratch.file("saved", saved);
        json(&["noise", "estimate", &table, "--probabilities", &file])["matrix"].clone()
    };
    let bare = probabilities("", plain);
    let expected = matrix(bare.as_bytes());
    assert_near(&expected, &PLANTED, 0.03);

    let indexed = |row, [a, b, c]: [f64; 3]| Some(format!("{row},{a},{b},{c}"));
    for saved in [
        probabilities("=ash,\"elm, wych\",oak\n", plain),
        probabilities("Oak,'=ash,\"elm, wych\"\n", |row, [a, b, c]| plain(row, [c, a, b])),
        probabilities("p_oak,\"p_elm, wych\",p_=ash\n", |row, [a, b, c]| plain(row, [c, b, a])),
        probabilities("0,1,2\n", plain),
        probabilities("", plain) + ",,\n,,\n",
        probabilities("\"V1\",\"V2\",\"V3\"\n", plain),
        probabilities(",0,1,2\n", indexed),
        probabilities("id,=ash,\"elm, wych\",oak\n", indexed),
        probabilities("", indexed),
        probabilities("V1 V2 V3\n", |row, [a, b, c]| Some(format!("\"r{row}\" {a} {b} {c}"))),
        probabilities("", |row, p| plain(row, p).filter(|_| !is_unlabelled(row))),
        probabilities(
            "",
            |row, p| if is_unlabelled(row) { Some(",,".into()) } else { plain(row, p) },
        ),
        format!("\u{feff}{}\r\n", bare.replace(',', ";").replace('.', ",").replace('\n', "\r\n")),
    ] {
        assert_eq!(matrix(saved.as_bytes()), expected, "{}", &saved[..60]);
    }

    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({ROWS}, 3), }}");
    let mut npy =
        [&b"\x93NUMPY\x01\x00\x76\x00"[..], format!("{header:117}\n").as_bytes()].concat();
    let numbers = bare.lines().flat_map(|line| line.split(','));
    npy.extend(numbers.flat_map(|number| number.parse::<f64>().unwrap().to_le_bytes()));
    assert_eq!(matrix(&npy), expected);

    let model = scratch.path("model");
    text(&["fit", &table, "-o", &model]);
    let predicted = text(&["predict", &model, &table, "--probabilities"]);
    let found = matrix(predicted.as_bytes());
    assert_eq!(found, matrix(predicted.split_once('\n').unwrap().1.as_bytes()));
    // A penalised model is less sure than the labels are, so some of the flips pass for overlap.
    assert_near(&found, &PLANTED, 0.05);
}

#[test]
fn two_classes_may_have_the_header_0_1_or_one_column() {
    let scratch = Scratch::new();
    let labels = |row: usize| format!("{}\n", u8::from(row >= 100 || row.is_multiple_of(5)));
    let table = scratch.file("y.csv", (0..200).map(labels).fold("y\n".to_owned(), |a, b| a + &b));
    for (header, first, second) in [
        ("0,1\n", "0.8,0.2\n", "0,1\n"),
        ("1,0\n", "0.2,0.8\n", "1,0\n"),
        ("", "0.8,0.2\n", "0,1\n"),
        ("", "0.2\n", "1\n"),
        ("0\n", "0.2\n", "1\n"),
        ("score\n", "0.2\n", "1\n"),
        ("p_0\n", "0.8\n", "0\n"),
    ] {
        let file =
            scratch.file("p.csv", [header, &first.repeat(100), &second.repeat(100)].concat());
        let found = json(&["noise", "estimate", &table, "--probabilities", &file]);
        assert_near(&found["matrix"], &[0.8, 0.2, 0.0, 1.0], 0.03);
    }
}

#[test]
fn probabilities_that_do_not_fit_the_table_are_refused_with_the_cause() {
    let scratch = Scratch::new();
    let table = scratch.file("trees.csv", trees());
    let bare = probabilities("", plain);
    for (saved, cause) in [
        (bare.repeat(2), "720 rows, but the table has 360, of which 357 have a label"),
        (
            probabilities("", |_, [a, b, c]| Some(format!("{a},{}", b + c))),
            "2 columns, but the labels have 3",
        ),
        (probabilities("ash,elm,oak\n", plain), "no label is \"ash\", \"elm\""),
        (
            probabilities("", |row, [a, b, c]| plain(row, [c, b, a])),
            "is far higher in the rows labelled",
        ),
        (probabilities("", |row, p| plain(row, p.map(|p| p / 2.0))), "row 0 (from 0) sums to 0.5"),
        (
            probabilities("a,b,c\n", plain).replace("a,b,c", "0,1,2").replace("0.97", "97"),
            "outside 0 to 1",
        ),
        (bare.replace("0.97", "NaN"), "row 120 (from 0) has a gap"),
        (bare.replace("0.97", "high"), "line 121, column 1: \"high\" is not a number"),
        (bare.replace("0.97,", ""), "line 121, column 2: the row has 2 cells"),
        (String::new(), "the file is empty"),
    ] {
        let file = scratch.file("saved", saved);
        assert_refused(&["noise", "estimate", &table, "--probabilities", &file], cause);
    }
}

#[test]
fn options_that_contradict_each_other_are_refused() {
    let scratch = Scratch::new();
    let table = scratch.file("trees.csv", trees());
    let out = scratch.path("out");
    let refused = |args: &[&str], cause| {
        assert_refused(&[&["noise", "estimate", &table], args].concat(), cause)
    };
    refused(&["-o", &out, "--suspects", &out], "two outputs");
    refused(&["--suspects", &table, "--force"], "also an input");
    refused(
        &["--true", "bark", "--observed", "species", "--suspects", &out],
        "cannot be used with",
    );
    assert_refused(
        &["fit", &table, "--estimate-noise", "--matrix", "pair:3:0.1", "-o", &out],
        "cannot be used with",
    );
}

#[test]
fn what_predict_writes_is_read_back_whatever_the_classes_are_called() {
    let scratch = Scratch::new();
    let classes = ["\"red\nfox\"", "=owl", "\x1b[2Jelk", "snow hare"];
    let row = |row: usize| format!("{},{}\n", row % 40, classes[row % 40 / 10]);
    let table = scratch.file("t.csv", format!("x,label\n{}", String::from_iter((0..200).map(row))));
    let model = scratch.path("model");
    text(&["learn", &table, "--class", "tree", "-k", "2", "-o", &model]);

    let written = ["\"red\nfox\"\n", "'=owl\n", "\\u{1b}[2Jelk\n", "snow hare\n"];
    let labels = text(&["predict", &model, &table]);
    assert_eq!(labels, written.map(|line| line.repeat(10)).concat().repeat(5));
    let file = scratch.file("p.csv", text(&["predict", &model, &table, "--probabilities"]));
    let found = json(&["noise", "estimate", &table, "--probabilities", &file]);
    assert_eq!(found["classes"], json!(["\x1b[2Jelk", "=owl", "red\nfox", "snow hare"]));
    assert_eq!(found["suspected"], 0);
}

fn case(name: &str) -> String {
    format!("crates/cli/tests/cases/noise/{name}.csv")
}

/// The cells of the lines of the suspects that are more likely wrong than right.
fn suspects(args: &[&str]) -> Vec<Vec<String>> {
    let scratch = Scratch::new();
    let file = scratch.path("suspects.csv");
    let found = json(&[&["noise", "estimate", "--suspects", &file], args].concat());
    let lines = fs::read_to_string(file).unwrap();
    let lines = lines.lines().skip(1).take(found["suspected"].as_u64().unwrap() as usize);
    lines.map(|line| line.split(',').map(String::from).collect()).collect()
}

#[test]
fn a_suspect_is_likely_of_another_class_than_its_label() {
    let found = suspects(&[&case("own-label")]);
    assert!(!found.is_empty() && found.iter().all(|cells| cells[1] != cells[2]));
}

#[test]
fn near_copies_in_a_group_do_not_vouch_for_each_other() {
    let found = suspects(&[&case("near-copies"), "--group", "patient"]);
    let mut rows = Vec::from_iter(found.iter().map(|cells| cells[0].parse::<usize>().unwrap()));
    rows.sort_unstable();
    assert_eq!(rows, Vec::from_iter(0..24));
    assert_refused(
        &["noise", "estimate", &case("own-label"), "--group", "site"],
        "no column \"site\"",
    );
}

#[test]
fn probabilities_may_have_a_class_that_no_label_has_and_be_rounded_up() {
    for (name, about) in [("subset", 14), ("over-one", 28)] {
        let [labels, given] =
            ["labels", "probabilities"].map(|part| case(&format!("{name}-{part}")));
        let found = suspects(&[&labels, "--probabilities", &given]).len();
        assert!(found.abs_diff(about) <= 2, "{name}: {found}");
    }
}

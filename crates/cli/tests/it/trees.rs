//! `learn` on tables with numbers, words, gaps and many classes.

use std::fs;

use serde_json::{Value, json};

use crate::run::{ROOT, Scratch, assert_refused, json, text};

const FIXTURES: &str = "crates/cli/tests/fixtures/trees";

/// Doses decide in Oslo, where a missing one counts as low. `a` and `A` are different towns.
const CLINIC: &str = "dose,town,note,outcome
1.5,Oslo,x,well\n2,Oslo,y,well\n,Oslo,x,well\n7.25,Oslo,y,ill\n9,Oslo,x,ill\n8,Oslo,y,ill
1,a,x,<away> & co\n8.5,a,y,<away> & co\n,a,x,<away> & co\n3,A,y,well\n9.5,A,x,well\n7.5,A,x,well\n";

fn learn(scratch: &Scratch, table: &str, options: &str) -> Value {
    let model = scratch.path("model");
    let args = ["learn", table, "-o", &model, "--force"];
    json(&Vec::from_iter(args.into_iter().chain(options.split(' '))))
}

fn predict(scratch: &Scratch, table: &str) -> Value {
    json(&["predict", &scratch.path("model"), table, "--probabilities"])
}

fn last_column(path: &str) -> Value {
    let table = fs::read_to_string(std::path::Path::new(ROOT).join(path)).unwrap();
    table.lines().skip(1).map(|row| row.rsplit(',').next().unwrap()).collect()
}

#[test]
fn a_number_is_split_wherever_is_best_and_only_as_often_as_helps() {
    let scratch = Scratch::new();
    for (table, depth, threshold) in [("median", 1, 60.0), ("cut", 3, 70.0)] {
        let found = learn(
            &scratch,
            &format!("{FIXTURES}/{table}.csv"),
            &format!("--class tree -k {depth}"),
        );
        assert_eq!([&found["errors"], &found["optimal"]], [&json!(0), &json!(true)]);
        assert_eq!(found["tree"]["threshold"], threshold);
        assert_eq!(found["cells"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn trees_and_juntas_take_many_classes() {
    let scratch = Scratch::new();
    let table = format!("{FIXTURES}/three-classes.csv");
    for class in ["tree", "junta"] {
        assert_eq!(learn(&scratch, &table, &format!("--class {class} -k 2"))["errors"], 0);
        assert_eq!(predict(&scratch, &table)["predictions"], last_column(&table));
    }
    assert_refused(
        &["learn", &table, "--class", "parity", "-o", &scratch.path("p")],
        "two classes",
    );
}

#[test]
fn a_junta_is_found_among_gaps() {
    let options = "--class junta -k 2 --label PHENOTYPE --ignore FID --ignore IID";
    let found = learn(&Scratch::new(), &format!("{FIXTURES}/study.raw"), options);
    assert_eq!(found["names"], json!(["rs1_A", "rs4_A"]));
}

#[test]
fn a_model_reads_only_the_columns_that_it_uses() {
    let scratch = Scratch::new();
    let test = format!("{FIXTURES}/counts-test.csv");
    for class in ["tree", "junta"] {
        learn(&scratch, &format!("{FIXTURES}/counts-train.csv"), &format!("--class {class} -k 1"));
        assert_eq!(predict(&scratch, &test)["predictions"], last_column(&test));
        let narrow = scratch.file("narrow.csv", "visits,smoker\nmany,1\nfew,0\n");
        assert_eq!(predict(&scratch, &narrow)["predictions"], json!(["1", "0"]));
    }
}

#[test]
fn every_blank_line_within_a_long_single_column_gets_an_answer() {
    let scratch = Scratch::new();
    learn(
        &scratch,
        &scratch.file("train.csv", "x,label\n1,a\n2,a\n3,b\n4,b\n"),
        "--class tree -k 1",
    );
    let new = scratch.file("new.csv", format!("x\n{}4\n\n", "1\n\n\n\r\n".repeat(100_000)));
    assert_eq!(predict(&scratch, &new)["predictions"].as_array().unwrap().len(), 400_001);
}

#[test]
fn codes_that_differ_only_in_a_leading_zero_are_not_merged() {
    let scratch = Scratch::new();
    let table = scratch.file("codes.csv", format!("code,label\n{}", "01,a\n1,b\n".repeat(20)));
    assert_refused(
        &["refute", &table, "--class", "junta"],
        "one number, or two codes; --categorical \"code\"",
    );
    let found = json(&["refute", &table, "--class", "junta", "--categorical", "code"]);
    assert_eq!(found["findings"][0]["names"], json!(["code"]));
}

#[test]
fn words_and_gaps_are_split_reported_and_drawn() {
    let scratch = Scratch::new();
    let table = scratch.file("clinic.csv", CLINIC);
    let svg = scratch.path("tree.svg");
    let model = scratch.path("model");
    let report = scratch.report(&["learn", &table, "--class", "tree", "--svg", &svg, "-o", &model]);
    insta::assert_snapshot!("clinic", report);
    assert_eq!(predict(&scratch, &table)["predictions"], last_column(&table));
    let picture = fs::read_to_string(svg).unwrap();
    assert!(
        picture.contains(">&lt;away&gt; &amp; co (3 of 3 rows, 100%)<")
            && !picture.contains("<away>")
    );

    // A new town takes the rules at their word: it is neither Oslo nor A.
    let new = scratch.file("new.csv", "town,dose\nOslo,\nOslo,100\nLima,1\n");
    let answer = predict(&scratch, &new);
    assert_eq!(answer["predictions"], json!(["well", "ill", "<away> & co"]));
    assert!(answer["input"]["notes"].to_string().contains("new to the model, in \\\"town\\\""));
}

#[test]
fn probabilities_are_the_shares_of_a_leaf_or_cell() {
    let scratch = Scratch::new();
    let rows = ["p,u,no\n"; 3].concat()
        + "p,u,yes\np,v,yes\np,v,yes\n"
        + &["q,u,yes\nq,v,no\n"; 2].concat();
    let table = scratch.file("t.csv", format!("a,b,y\n{rows}"));
    for class in ["tree", "junta"] {
        learn(&scratch, &table, &format!("--class {class} -k 2"));
        let answer = predict(&scratch, &scratch.file("new.csv", "a,b\np,u\nq,u\n"));
        assert_eq!(answer["probabilities"], json!([[0.75, 0.25], [0.0, 1.0]]));
    }
    // A junta pools the cells that agree with the values that it knows.
    let answer = predict(&scratch, &scratch.file("new.csv", "a,b\nr,v\n,u\n"));
    assert_eq!(answer["probabilities"], json!([[0.5, 0.5], [0.5, 0.5]]));
    let uneven = scratch.file("uneven.csv", format!("a,b,y\n{rows}p,v,yes\n"));
    learn(&scratch, &uneven, "--class junta -k 2");
    assert_eq!(predict(&scratch, &scratch.path("new.csv"))["probabilities"][0], json!([0.4, 0.6]));
}

#[test]
fn the_objective_penalty_and_leaf_size_change_the_tree() {
    let scratch = Scratch::new();
    // The rare class is 2 of the 5 highest rows, and the 1 lowest.
    let row =
        |x: usize| format!("{x}.5,{}\n", if [0, 36, 38].contains(&x) { "rare" } else { "usual" });
    let table = scratch.file("t.csv", format!("x,y\n{}", String::from_iter((0..41).map(row))));
    for (options, rules) in [
        ("-k 1", json!(["if x ≤ 1 then rare", "if x > 1 then usual"])),
        ("-k 1 --objective balanced", json!(["if x ≤ 36 then usual", "if x > 36 then rare"])),
        ("-k 1 --min-leaf 2", json!(["always usual"])),
        ("-k 3 --penalty 0.02", json!(["if x ≤ 1 then rare", "if x > 1 then usual"])),
        ("-k 3 --penalty 0.03 --time-limit inf", json!(["always usual"])),
    ] {
        assert_eq!(
            learn(&scratch, &table, &format!("--class tree {options}"))["rules"],
            rules,
            "{options}"
        );
    }
}

/// Noise, on which a tree of depth 6 cannot be proved best in any time that a test has.
pub(crate) fn hopeless_table(scratch: &Scratch) -> String {
    let cell = |row: u64, column: u64| {
        hardcase_core::mix(row << 8 | column) % if column == 12 { 2 } else { 500 }
    };
    let row =
        |row| Vec::from_iter((0..13).map(|column| cell(row, column).to_string())).join(",") + "\n";
    scratch.file(
        "noise.csv",
        format!("a,b,c,d,e,f,g,h,i,j,k,l,y\n{}", String::from_iter((0..3000).map(row))),
    )
}

/// Checks that the saved model makes the errors that `report` claims on `table`.
pub(crate) fn assert_saved_unproved(scratch: &Scratch, table: &str, report: &Value) {
    let predictions = predict(scratch, table)["predictions"].take();
    let labels = last_column(table);
    let wrong = (0..3000).filter(|&row| predictions[row] != labels[row]).count();
    assert_eq!([&report["optimal"], &report["errors"]], [&json!(false), &json!(wrong)]);
    assert!(report["tree"]["yes"].is_object());
}

#[test]
fn the_time_limit_saves_the_best_tree_so_far() {
    let scratch = Scratch::new();
    let table = hopeless_table(&scratch);
    let options = ["--class", "tree", "-k", "6", "--time-limit", "0.05"];
    assert_saved_unproved(&scratch, &table, &learn(&scratch, &table, &options.join(" ")));
    let report = text(&[&["learn", &table, "-o", &scratch.path("other")], &options[..]].concat());
    assert!(report.contains("a better tree may exist") && !report.contains("makes fewer"));
}

#[test]
fn an_option_that_does_not_apply_is_an_error() {
    let scratch = Scratch::new();
    let model = scratch.path("model");
    let table = "data/genotypes.tsv";
    for (source, options, cause) in [
        (table, "--class tree --timeout 3", "--timeout"),
        (table, "--class tree --budget 100", "--budget does not apply"),
        (table, "--class tree --radix 2", "--radix does not apply"),
        (table, "--class parity --penalty 0.1", "--penalty does not apply"),
        (table, "--class junta --min-leaf 2", "--min-leaf does not apply"),
        (table, "--class junta --time-limit 2", "--time-limit does not apply"),
        (table, "--class junta --svg unused.svg", "--svg does not apply"),
        (table, &format!("--class tree --svg {model}"), "two outputs"),
        (table, "--class tree --penalty -1", "from 0 to 1"),
        (table, "--class tree --min-leaf 0", "from 1 to"),
        ("data/adder.aag", "--class tree --penalty 0.1", "--penalty does not apply"),
        ("data/adder.aag", "--class tree --objective balanced", "--objective does not apply"),
    ] {
        assert_refused(
            &Vec::from_iter(["learn", source, "-o", &model].into_iter().chain(options.split(' '))),
            cause,
        );
    }
    assert!(!fs::exists(model).unwrap());
}

#[test]
#[ignore = "needs HARDCASE_PUBLIC_DATA"]
fn the_optima_of_public_sets_are_those_of_contree() {
    let root = std::env::var("HARDCASE_PUBLIC_DATA").expect("HARDCASE_PUBLIC_DATA names the data");
    let scratch = Scratch::new();
    for (set, optima) in [
        ("bank", &[100, 23, 0][..]),
        ("wilt", &[138, 88, 50]),
        ("segment", &[990, 278]),
        ("magic", &[3746]),
    ] {
        for (errors, depth) in optima.iter().zip(2..) {
            let options = format!("--label first --class tree -k {depth} --time-limit inf");
            let found = learn(&scratch, &format!("{root}/continuous/{set}.txt.gz"), &options);
            assert_eq!(
                [&found["errors"], &found["optimal"]],
                [&json!(errors), &json!(true)],
                "{set}"
            );
        }
    }
}

//! `hardcase refute` on the kinds of table that studies have: counts, measurements, gaps and visits.

use hardcase_core::Seed;
use hardcase_cube::Batch;
use serde_json::{Value, json};

use crate::run::{Scratch, assert_refused, json, text};

const COUNTS: &str =
    "arm,outcome,Freq\ndrug,dead,20\ndrug,alive,480\nplacebo,dead,120\nplacebo,alive,380\n";

fn refute<'a>(table: &'a str, options: &'a str) -> Vec<&'a str> {
    ["refute", table, "--class", "junta"].into_iter().chain(options.split_whitespace()).collect()
}

fn p_value(found: &Value) -> f64 {
    found["p_value"].as_f64().unwrap()
}

/// A table with this `header`, whose `line` is made from each row's number and four uniform numbers.
fn table(
    scratch: &Scratch,
    header: &str,
    rows: usize,
    line: impl Fn(usize, [f64; 4]) -> String,
) -> String {
    let bits = Batch::uniform(64, rows, &mut Seed::new(0).rng()).to_rows();
    let uniform =
        |bits: u64| [0, 16, 32, 48].map(|shift| f64::from((bits >> shift) as u16) / 65536.0);
    let lines = bits.into_iter().enumerate().map(|(row, bits)| line(row, uniform(bits)) + "\n");
    scratch.file("table.csv", format!("{header}\n{}", String::from_iter(lines)))
}

#[test]
fn a_table_of_counts_gives_what_its_rows_would() {
    let scratch = Scratch::new();
    let counts = scratch.file("counts.csv", COUNTS);
    let cells = COUNTS.lines().skip(1).map(|line| line.rsplit_once(',').unwrap());
    let rows = cells.map(|(row, count)| format!("{row}\n").repeat(count.parse().unwrap()));
    let rows = scratch.file("rows.csv", format!("arm,outcome\n{}", String::from_iter(rows)));

    for options in ["", "--label outcome"] {
        assert_refused(&refute(&counts, options), "--count \"Freq\"");
    }
    let found = json(&refute(&counts, "--count Freq"));
    // scipy.stats.fisher_exact([[20, 480], [120, 380]]).
    assert!((p_value(&found) / 4.4e-21 - 1.0).abs() < 0.02);
    assert_eq!(found["findings"], json(&refute(&rows, ""))["findings"]);
    assert_eq!(found["findings"][0]["odds_of"], "dead");
    let report = text(&refute(&counts, "--count Freq"));
    assert!(report.contains("7.58 (4.63 to 12.4)") && !report.contains("error"), "{report}");

    let model = scratch.file("model", "");
    for (job, key) in
        [(&["learn", "--class", "tree"][..], "errors"), (&["fit", "--weights"], "weights")]
    {
        let run = |source: &[&str]| json(&[job, source, &["--force", "-o", &model]].concat());
        let counted = run(&[&counts, "--count", "Freq"]);
        assert!(!counted[key].is_null() && counted[key] == run(&[&rows])[key], "{job:?}");
    }
}

#[test]
fn a_bad_count_is_refused_at_its_line() {
    let scratch = Scratch::new();
    for (count, cause) in
        [("-1", "line 4"), ("2.5", "not a count"), ("", "missing"), ("1e12", "limit")]
    {
        let counts = scratch.file("counts.csv", COUNTS.replace("120", count));
        assert_refused(&refute(&counts, "--count Freq"), cause);
    }
}

#[test]
fn a_measured_label_is_cut_and_the_report_says_so() {
    let scratch = Scratch::new();
    for scale in [1.0, 40.0] {
        let table = table(&scratch, "snp,other,hdl", 600, |_, [a, b, c, _]| {
            let snp = u8::from(a < 0.4);
            let hdl = ((0.3 * f64::from(snp) + c) * 1000.0 / scale).round() * scale.min(1.001);
            format!("{snp},{},{hdl}", u8::from(b < 0.5))
        });
        let found = json(&refute(&table, "--label hdl"));
        assert_eq!(found["findings"][0]["names"], json!(["snp"]));
        assert!(found["input"].to_string().contains("cut into 4 ranges"));
        let halves = json(&["refute", &table, "--class", "parity", "--label", "hdl"]);
        assert_eq!(halves["classes"].as_array().unwrap().len(), 2);
        assert_refused(&refute(&table, ""), "--label");
    }
}

#[test]
fn a_rare_tail_is_not_lost_in_the_cuts() {
    let scratch = Scratch::new();
    let p_value_with = |sign: f64, noise: f64| {
        let table = table(&scratch, "dosage,y", 4000, |_, [a, b, c, _]| {
            let carrier = f64::from(a < 0.03);
            format!("{},{}", sign * (carrier + noise * b), u8::from(c < 0.25 + 0.3 * carrier))
        });
        p_value(&json(&refute(&table, "")))
    };
    let of_calls = p_value_with(1.0, 0.0);
    assert!(of_calls < 1e-6);
    // Five ranges take a Bonferroni factor of five, and share the level with the test of all five.
    for sign in [1.0, -1.0] {
        assert!(p_value_with(sign, 0.05) < 25.0 * of_calls);
    }
}

#[test]
fn a_gap_is_no_evidence_unless_it_is_a_value() {
    let scratch = Scratch::new();
    let table = table(&scratch, "snp,other,y", 2000, |row, [a, b, c, _]| {
        let is_called = a > [0.01, 0.2][row % 2];
        let snp = if is_called { ((3.0 * b) as u8).to_string() } else { String::new() };
        format!("{snp},{},{}", u8::from(c < 0.5), row % 2)
    });
    for class in ["junta", "parity", "tree"] {
        let run = |gaps| json(&["refute", &table, "--class", class, "-k", "2", "--gaps", gaps]);
        assert_eq!(
            [&run("skip")["verdict"], &run("value")["verdict"]],
            ["none-found", "structure"]
        );
    }
}

#[test]
fn a_column_with_gaps_is_tested_on_the_rows_that_have_it() {
    let scratch = Scratch::new();
    let rows = [("a,1", 30), ("a,0", 10), ("b,1", 10), ("b,0", 30)];
    let rows = String::from_iter(rows.map(|(row, count)| format!("{row}\n").repeat(count)));
    let whole = scratch.file("whole.csv", format!("arm,y\n{rows}"));
    let gappy = scratch.file("gappy.csv", format!("arm,y\n{rows}{}", ",1\n".repeat(50)));
    for class in ["junta", "parity", "tree"] {
        let run = |table| json(&["refute", table, "--class", class]);
        let counts =
            |found: &Value| Vec::from_iter((0..2).map(|at| found["cells"][at]["counts"].clone()));
        assert_eq!(run(&gappy)["p_value"], run(&whole)["p_value"], "{class}");
        assert_eq!(counts(&run(&gappy)), counts(&run(&whole)), "{class}");
    }
}

#[test]
fn visits_need_their_group_and_then_give_one_answer() {
    let scratch = Scratch::new();
    let table = table(&scratch, "id,treated,y", 420, |row, [a, ..]| {
        let id = if row < 400 { (row / 2).to_string() } else { String::new() };
        let risk = [0.4, 0.8][row / 2 % 2] - 0.3 * (row % 2) as f64;
        format!("{id},{},{}", row % 2, u8::from(a < risk))
    });
    assert_refused(&refute(&table, ""), "--group \"id\"");
    let found = json(&refute(&table, "--group id"));
    assert_eq!(found, json(&refute(&table, "--group id --seed 5")));
    assert_eq!(
        [&found["rows_tested"], &found["findings"][0]["exact"]],
        [&json!(400), &json!(false)]
    );
    assert!(found["note"].as_str().unwrap().contains("Left out 20 rows"));
}

#[test]
fn strata_that_leave_few_rows_to_compare_are_pointed_out() {
    let scratch = Scratch::new();
    let table = table(&scratch, "site,x,y", 200, |row, [a, ..]| {
        format!("{},{},{}", row / 4, u8::from(a < 0.5), u8::from(row % 20 == 0))
    });
    let found = json(&refute(&table, "--given site"));
    assert_eq!(found["rows_compared"], 40);
    assert!(found["note"].as_str().unwrap().contains("only 40 of the 200 rows"));
}

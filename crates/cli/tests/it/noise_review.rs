//! `hardcase noise estimate --to-review` and `--reviewed`, with a spreadsheet in between.

use std::fs;

use hardcase_core::mix;
use serde_json::Value;

use crate::run::{Scratch, assert_refused, json, text};

/// As the table spells them, and as a spreadsheet shows them once it has opened a review.
const CLASSES: [[&str; 2]; 3] = [["007", "7"], ["=1+1", "'=1+1"], ["1-2", "02-Jan"]];
const ROWS: usize = 600;

fn class_of(row: usize) -> usize {
    row / 200
}

/// A tenth of the labels are wrong.
fn label_of(row: usize) -> usize {
    (class_of(row) + usize::from(row % 10 == 3)) % 3
}

fn table(salt: u64, label_of: impl Fn(usize) -> usize) -> String {
    let line = |row: usize| {
        let size = 40 * class_of(row) as u64 + mix(row as u64 ^ salt << 32) % 50;
        format!("{size},{}\n", CLASSES[label_of(row)][0])
    };
    "size,label\n".to_owned() + &String::from_iter((0..ROWS).map(line))
}

struct Loop {
    scratch: Scratch,
    table: String,
}

/// The row, the label, the ticket and the answer.
type Line = [String; 4];

impl Loop {
    fn new() -> Self {
        let scratch = Scratch::new();
        Self { table: scratch.file("table.csv", table(0, label_of)), scratch }
    }

    fn args<'a>(&'a self, more: &[&'a str]) -> Vec<&'a str> {
        [&["noise", "estimate", &self.table, "--categorical", "label"], more].concat()
    }

    fn picked(&self, more: &[&str]) -> Vec<Line> {
        let file = self.scratch.path("blank.csv");
        text(&self.args(&[&["--to-review", &file], more].concat()));
        let written = fs::read_to_string(&file).unwrap();
        fs::remove_file(file).unwrap();
        let line =
            |line: &str| Vec::from_iter(line.split(',').map(String::from)).try_into().unwrap();
        written.strip_prefix("row,label,ticket,true\n").unwrap().lines().map(line).collect()
    }

    fn save(&self, name: &str, lines: &[Line]) -> String {
        let lines = String::from_iter(lines.iter().map(|line| line.join(",") + "\n"));
        self.scratch.file(name, format!("row,label,ticket,true\n{lines}"))
    }

    fn interval(&self, file: &str) -> [f64; 2] {
        serde_json::from_value(
            json(&self.args(&["--reviewed", file]))["flip_rate_interval"].clone(),
        )
        .unwrap()
    }
}

fn filled(lines: &[Line]) -> Vec<Line> {
    let fill = |[row, label, ticket, _]: Line| {
        let answer = hardcase_io::csv_cell(CLASSES[class_of(row.parse().unwrap())][0]);
        [row, label, ticket, answer]
    };
    lines.iter().cloned().map(fill).collect()
}

#[test]
fn rounds_narrow_the_interval_until_it_is_the_truth() {
    let run = Loop::new();
    assert_eq!(json(&run.args(&[]))["flip_rate_interval"], Value::Null);
    let first = filled(&run.picked(&[]));
    let one = run.save("one.csv", &first);
    let [low, high] = run.interval(&one);
    assert!(first.len() == 200 && low < 0.1 && 0.1 < high && high - low < 0.07, "{low} {high}");
    insta::assert_snapshot!(run.scratch.report(&run.args(&["--reviewed", &one])));

    let second = run.picked(&["--reviewed", &one, "--review-rows", "1000"]);
    assert!(second[..200] == first && second.len() == ROWS);
    assert_eq!(run.interval(&run.save("whole.csv", &filled(&second))), [0.1; 2]);
    let two = run.save("two.csv", &filled(&second[200..]));
    assert_eq!(json(&run.args(&["--reviewed", &two, "--reviewed", &one]))["flip_rate"], 0.1);
}

#[test]
fn a_spreadsheet_changes_nothing() {
    let run = Loop::new();
    let lines = filled(&run.picked(&[]));
    let expected = run.interval(&run.save("plain.csv", &lines));
    let mut sorted = lines;
    sorted.sort();
    let shown =
        |row: &str, class_of: fn(usize) -> usize| CLASSES[class_of(row.parse().unwrap())][1];
    let resaved = |[row, _, ticket, _]: &Line| {
        format!("{};seen;{ticket};{};{row}\r\n", shown(row, class_of), shown(row, label_of))
    };
    let bare = |[row, _, _, answer]: &Line| format!("{row}\t{answer}\n");
    for saved in [
        format!(
            "\u{feff}TRUE;note;ticket;label;row\r\n{};;;;\r\n",
            String::from_iter(sorted.iter().map(resaved))
        ),
        format!("row\ttrue\n{}", String::from_iter(sorted.iter().map(bare))),
    ] {
        assert_eq!(
            run.interval(&run.scratch.file("saved.csv", &saved)),
            expected,
            "{}",
            &saved[..80]
        );
    }
}

#[test]
fn a_file_that_is_filled_from_the_top_counts_and_one_that_was_sorted_first_says_so() {
    let run = Loop::new();
    let mut lines = run.picked(&[]);
    let half =
        |lines: &[Line]| run.save("half.csv", &[&filled(&lines[..100]), &lines[100..]].concat());
    assert_eq!(
        run.interval(&half(&lines)),
        run.interval(&run.save("top.csv", &filled(&lines[..100])))
    );

    lines.sort_by_key(|line| (line[0].parse::<usize>().unwrap() % 10 != 3, line[0].clone()));
    let [low, high] = run.interval(&half(&lines));
    assert!(low < 0.1 && high > 0.4, "{low} {high}");
    assert!(text(&run.args(&["--reviewed", &half(&lines)])).contains("allows for any answer in"));
}

#[test]
fn a_review_that_does_not_fit_is_refused_with_the_cause() {
    let run = Loop::new();
    let blank = run.picked(&[]);
    let lines = filled(&blank);
    let changed = |cell: usize, text: &str| {
        let mut lines = lines.clone();
        lines[5][cell] = text.into();
        lines
    };
    let untracked = Vec::from_iter(
        lines[1..].iter().map(|[row, label, _, answer]| [row, label, "", answer].map(String::from)),
    );
    for (lines, cause) in [
        (blank, "no row has an answer"),
        (changed(3, "yes please"), "not one of the classes"),
        (changed(2, "17"), "damaged ticket"),
        (changed(0, &lines[6][0]), "does not fit its ticket"),
        (changed(0, "600"), "belongs to another table"),
        (changed(0, "1.5"), "line 7"),
        ([&lines[..], &changed(3, "other")].concat(), "two different answers"),
        ([&lines[..], &filled(&run.picked(&["--seed", "1"]))].concat(), "two reviews"),
        (untracked, "keep the column `ticket`"),
    ] {
        assert_refused(&run.args(&["--reviewed", &run.save("bad.csv", &lines)]), cause);
    }

    let file = run.save("good.csv", &lines);
    for other in [table(1, label_of), table(0, |row| if row == 0 { 1 } else { label_of(row) })] {
        run.scratch.file("table.csv", other);
        assert_refused(&run.args(&["--reviewed", &file]), "belongs to another table");
    }
}

#[test]
fn answers_are_never_replaced() {
    let run = Loop::new();
    let mut lines = run.picked(&[]);
    let file = run.save("review.csv", &lines);
    assert_refused(&run.args(&["--to-review", &file]), "already exists");
    text(&run.args(&["--to-review", &file, "--force"]));

    lines[0][3] = "other".into();
    let saved = fs::read(run.save("review.csv", &lines)).unwrap();
    for flag in ["--to-review", "--suspects", "-o"] {
        assert_refused(&run.args(&[flag, &file, "--force"]), "never replaced");
    }
    assert_eq!(fs::read(file).unwrap(), saved);
}

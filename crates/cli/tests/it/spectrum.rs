//! `spectrum`, on files and programs.

use std::fs;

use hardcase_cube::{Class, Concept, Function, Polynomial, Seed, Tree};
use serde_json::{Value, json};

use crate::run::{assert_refused, hardcase, json, text};

pub(crate) fn polynomial(report: &Value) -> Polynomial {
    let terms = report["coefficients"].as_array().unwrap().iter();
    terms
        .map(|term| {
            (
                serde_json::from_value(term["variables"].clone()).unwrap(),
                term["value"].as_f64().unwrap(),
            )
        })
        .collect()
}

/// A shell program that computes `tree`, by matching each line against the paths to a 1.
pub(crate) fn shell_program(tree: &Tree) -> String {
    fn paths(tree: &Tree, pattern: Vec<u8>) -> Vec<String> {
        let Tree::Split(variable, sides) = tree else {
            return Vec::from_iter(
                (*tree == Tree::Leaf(true)).then(|| String::from_utf8(pattern).unwrap() + "*"),
            );
        };
        let side = |(side, digit): (&Tree, u8)| {
            let mut pattern = pattern.clone();
            pattern.resize(pattern.len().max(variable + 1), b'?');
            pattern[*variable] = digit;
            paths(side, pattern)
        };
        sides.iter().zip(*b"01").flat_map(side).collect()
    }
    format!(
        "while read x; do case $x in {}) echo 1;; *) echo 0;; esac; done",
        paths(tree, Vec::new()).join("|")
    )
}

pub(crate) fn random_tree(depth: usize, dim: usize) -> Tree {
    let Ok(Concept::Tree(tree)) = Class::tree(depth).random(dim, &mut Seed::new(0).rng()) else {
        unreachable!()
    };
    tree
}

#[test]
fn reports() {
    insta::assert_snapshot!(
        "circuit",
        text(&["spectrum", "data/adder.aag", "--output", "sum2", "--top", "4"])
    );
    let folder = tempfile::tempdir().unwrap();
    let majority = folder.path().join("majority").display().to_string();
    let digit = |x: u32| if x.count_ones() > 8 { '1' } else { '0' };
    fs::write(&majority, (0..1 << 17).rev().map(digit).collect::<String>()).unwrap();
    let report = text(&["spectrum", &majority, "--budget", "100000", "--top", "2"]);
    insta::assert_snapshot!("estimated", report.replace(&majority, "FILE"));
}

#[test]
fn majority_has_its_closed_form() {
    let report = json(&["spectrum", "data/majority.truth", "--threshold", "0.375"]);
    assert_eq!(
        (&report["exact"], &report["p_one"], &report["residual"]),
        (&json!(true), &json!(0.5), &json!(0.0))
    );
    assert_eq!(report["influences"], json!(vec![0.375; 5]));
    let sets = (0..5).map(|i| vec![i]).chain([(0..5).collect()]);
    assert_eq!(polynomial(&report), sets.map(|set| (set, 0.375)).collect());
    assert_eq!(
        report["weight_by_degree"],
        json!([0.0, 45.0 / 64.0, 0.0, 10.0 / 64.0, 0.0, 9.0 / 64.0])
    );
}

#[test]
fn variables_are_numbered_as_in_the_file() {
    let report = json(&["spectrum", "data/adder.aag"]);
    assert_eq!(report["coefficients"], json!([{ "variables": [0, 4], "value": 1.0 }]));
    assert_eq!(report["influences"], json!([1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]));
}

#[test]
fn dont_cares_are_never_filled_in_silently() {
    assert_refused(&["spectrum", "data/segments.pla"], "--dont-cares 0 or 1");
    for (fill, ones) in [("0", 4.0), ("1", 10.0)] {
        assert_eq!(
            json(&["spectrum", "data/segments.pla", "--output", "e", "--dont-cares", fill])["p_one"],
            ones / 16.0
        );
    }
}

#[test]
fn bad_arguments_are_refused() {
    assert_refused(&["spectrum"], "SOURCE");
    assert_refused(&["spectrum", "--", "cat"], "--inputs");
    assert_refused(&["spectrum", "data/switches.csv"], "use `refute` or `learn`");
    assert_refused(&["spectrum", "data/adder.aag", "--output", "5"], "has 5 outputs");
    assert_refused(&["spectrum", "data/adder.aag", "--threshold", "nan"], "between 0 and 1");
    assert_refused(&["spectrum", "data/adder.aag", "--budget", "1"], "at least 256");
    assert_refused(&["spectrum", "data/adder.aag", "--svg", "data/adder.aag", "--force"], "input");
}

#[test]
fn names_stay_text_in_the_terminal_and_the_figure() {
    let folder = tempfile::tempdir().unwrap();
    let [circuit, figure] =
        ["c.aag", "c.svg"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&circuit, "aag 1 1 0 1 0\n2\n3\ni0 <b>&\x1b[2J\n").unwrap();
    let args = ["spectrum", &circuit, "--svg", &figure];
    assert!(text(&args).contains(r"<b>&\u{1b}[2J"));
    let svg = fs::read_to_string(&figure).unwrap();
    assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains(['\x1b']) && svg.contains("degree"));
    assert_refused(&args, "--force");
}

#[cfg(unix)]
#[test]
fn a_program_gives_up_a_tree_in_few_queries_on_any_number_of_threads() {
    let tree = random_tree(5, 256);
    let program = shell_program(&tree);
    let run = |threads| {
        json(&[
            "spectrum",
            "--top",
            "all",
            "--threads",
            threads,
            "--inputs",
            "256",
            "--",
            "sh",
            "-c",
            &program,
        ])
    };
    let report = run("1");
    assert_eq!(Some(polynomial(&report)), tree.polynomial());
    assert!(report["exact"] == false && report["queries"].as_u64().unwrap() <= 8800);
    assert!(report["residual"] == 0.0 && report["residual_bound"].as_f64().unwrap() > 0.0);
    assert_eq!(report, run("2"));
    let program = shell_program(&random_tree(2, 40));
    insta::assert_snapshot!(
        "program",
        text(&["spectrum", "--inputs", "40", "--", "sh", "-c", &program])
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_is_not_left_running_however_we_end() {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};

    let with_child = "sleep 600 & echo started >&2; wait";
    for (signal, timeout, script) in [
        (None, "0.2", with_child),
        (Some("-INT"), "600", with_child),
        (Some("-TERM"), "600", with_child),
        (Some("-KILL"), "600", "echo started >&2; exec sleep 600"),
    ] {
        let args = ["spectrum", "--timeout", timeout, "--inputs", "30", "--", "sh", "-c", script];
        let mut run = hardcase(&args).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut said) = (BufReader::new(run.stderr.take().unwrap()), String::new());
        stderr.read_line(&mut said).unwrap();
        if let Some(signal) = signal {
            Command::new("sh")
                .args(["-c", &format!("kill {signal} {}", run.id())])
                .status()
                .unwrap();
        }
        // The pipe closes once every process that shares it is gone.
        let (closed, wait) = std::sync::mpsc::channel();
        std::thread::spawn(move || closed.send(stderr.read_to_string(&mut said).map(|_| said)));
        let said = wait.recv_timeout(std::time::Duration::from_secs(60)).unwrap().unwrap();
        assert_eq!(said.contains("no answer came within"), signal.is_none());
        assert_eq!(run.wait().unwrap().code(), signal.is_none().then_some(2));
    }
}

//! What holds for every command.

use crate::run::{assert_refused, hardcase, json, text};

#[test]
fn completions_know_the_options() {
    assert!(text(&["completions", "bash"]).contains("--threads"));
    assert!(json(&["completions", "zsh"])["script"].is_string());
}

#[test]
fn bad_global_options_are_refused() {
    assert_refused(&["completions", "bash", "--threads", "0"], "--threads");
    assert_refused(&["completions", "bash", "--seed", "x"], "--seed");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = hardcase(&["completions", "bash"]).stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

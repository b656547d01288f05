//! The commands that the README, the manual and `--help` show.

use std::fs;

use crate::run::{ROOT, Scratch, hardcase, text};

const COMMANDS: &str = "refute,learn,verify,spectrum,audit,noise check,noise estimate,noise apply,fit,predict,certify,generate,score";

/// A scratch folder with a copy of `data/`, since examples write files.
fn with_data() -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("data")).unwrap();
    for entry in fs::read_dir(format!("{ROOT}/data")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), scratch.path(&format!("data/{}", entry.file_name().display())))
            .unwrap();
    }
    scratch
}

#[track_caller]
fn run(scratch: &Scratch, line: &str) -> String {
    let args: Vec<&str> = line.split_whitespace().skip(1).collect();
    let output = hardcase(&args).current_dir(scratch.path("")).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_readme_shows_lines_that_its_commands_print() {
    let (scratch, readme) = (with_data(), fs::read_to_string(format!("{ROOT}/README.md")).unwrap());
    let blocks: Vec<&str> =
        readme.split("```").filter_map(|block| block.strip_prefix("console")).collect();
    assert!(blocks.len() >= 5);
    for example in blocks.iter().flat_map(|block| block.split("\n$ ").skip(1)) {
        let mut lines = example.lines();
        let output = run(&scratch, lines.next().unwrap());
        for shown in lines {
            assert!(output.lines().any(|line| line == shown), "{shown:?} is not in:\n{output}");
        }
    }
}

/// Examples that need another program, a shell or the reader's own table are left out.
fn is_self_contained(line: &&str) -> bool {
    let Some(rest) = line.strip_prefix("hardcase ") else { return false };
    let needs_no_file =
        ["audit", "certify", "generate", "score"].iter().any(|command| rest.starts_with(command));
    (needs_no_file || rest.contains(" data/"))
        && !rest.contains(['>', '|', '$'])
        && !rest.contains(" -- ")
}

/// Runs an example with few rows, after making the reader's own predictions if it needs them.
#[track_caller]
fn run_example(scratch: &Scratch, line: &str) {
    if let ["hardcase", "score", set, predictions] = Vec::from_iter(line.split(' '))[..] {
        fs::copy(scratch.path(&format!("{set}/key/test-labels.npy")), scratch.path(predictions))
            .unwrap();
    }
    let is_large = line.starts_with("hardcase generate") && !line.contains("--rows");
    run(scratch, &if is_large { format!("{line} --rows 100") } else { line.into() });
}

#[test]
fn the_manual_s_examples_run() {
    let (scratch, manual) =
        (with_data(), fs::read_to_string(format!("{ROOT}/docs/commands.md")).unwrap());
    let examples: Vec<&str> = manual.lines().filter(is_self_contained).collect();
    for command in COMMANDS.split(',') {
        let prefix = format!("hardcase {command} ");
        assert!(examples.iter().any(|line| line.starts_with(&prefix)), "{command}");
    }
    for line in examples {
        run_example(&scratch, line);
    }
}

#[test]
fn every_command_s_help_has_examples_that_run() {
    let scratch = with_data();
    for command in COMMANDS.split(',') {
        let help = text(&Vec::from_iter(command.split(' ').chain(["--help"])));
        assert!(help.contains("Examples:"), "{command}");
        for line in help.lines().map(str::trim).filter(is_self_contained) {
            // Examples are alternatives, so several may write one file.
            run_example(&scratch, &line.replace(" -o ", " --force -o "));
        }
    }
}

#[test]
fn verbose_traces_the_oracles_and_reductions() {
    let output = hardcase(&["-v", "audit", "--learner", "naive-influence"]).output().unwrap();
    let trace = String::from_utf8(output.stderr).unwrap();
    assert!(trace.contains("audit") && trace.contains("examples"), "{trace}");
}

//! What Ctrl-C and its kin leave behind.

use std::ffi::c_int;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGKILL, SIGTERM, sighandler_t};

use crate::run::{Scratch, hardcase};

fn start(args: &[&str], signal: c_int, action: sighandler_t) -> Child {
    prepare(args, signal, action).spawn().unwrap()
}

/// Runs hardcase with `signal` set to `action`, whatever the tests themselves have inherited.
#[allow(unsafe_code, reason = "no safe call sets a child's signal disposition")]
fn prepare(args: &[&str], signal: c_int, action: sighandler_t) -> Command {
    let mut command = hardcase(args);
    // SAFETY: between fork and exec the closure makes one system call, and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, action);
            Ok(())
        });
    }
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

fn send(signal: c_int, to: &Child) {
    let kill = format!("kill -{signal} {}", to.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn a_program_is_not_left_running_however_we_end() {
    let with_child = "sleep 600 & echo started >&2; wait";
    for (signal, timeout, script) in [
        (None, "0.2", with_child),
        (Some(SIGINT), "600", with_child),
        (Some(SIGTERM), "600", with_child),
        (Some(SIGKILL), "600", "echo started >&2; exec sleep 600"),
    ] {
        for command in ["spectrum", "audit"] {
            let args = [command, "--timeout", timeout, "--inputs", "30", "--", "sh", "-c", script];
            let mut run = start(&args, signal.unwrap_or(SIGINT), SIG_DFL);
            let mut stderr = BufReader::new(run.stderr.take().unwrap());
            let mut said = String::new();
            stderr.read_line(&mut said).unwrap();
            signal.inspect(|&signal| send(signal, &run));
            // The pipe closes once every process that shares it is gone.
            let (closed, wait) = std::sync::mpsc::channel();
            std::thread::spawn(move || closed.send(stderr.read_to_string(&mut said).map(|_| said)));
            let said = wait.recv_timeout(Duration::from_secs(60)).unwrap().unwrap();
            assert_eq!(said.contains("no answer came within"), signal.is_none());
            assert_eq!(run.wait().unwrap().signal(), signal);
        }
    }
}

#[test]
fn a_signal_that_the_caller_ignores_stays_ignored() {
    // The program hangs up on its parent before it answers anything.
    let args = ["spectrum", "--inputs", "1", "--", "sh", "-c", "kill -HUP $PPID; sleep 0.2; cat"];
    assert!(start(&args, SIGHUP, SIG_IGN).wait().unwrap().success());
    assert_eq!(start(&args, SIGHUP, SIG_DFL).wait().unwrap().signal(), Some(SIGHUP));
}

#[test]
fn an_interrupted_generate_leaves_nothing() {
    let scratch = Scratch::new();
    let entries = || std::fs::read_dir(scratch.path("")).unwrap().count();
    let args =
        ["generate", "parity", "--dim", "4", "--rows", "100000000", "-o", &scratch.path("set")];
    let mut run = start(&args, SIGINT, SIG_DFL);
    while entries() == 0 {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
    send(SIGINT, &run);
    assert_eq!(run.wait().unwrap().signal(), Some(SIGINT));
    assert_eq!(entries(), 0);
}

#[test]
fn a_killed_generate_leaves_no_secret_outside_a_key_and_the_next_run_clears_up() {
    let scratch = Scratch::new();
    let set = scratch.path("set");
    let small = ["generate", "parity", "--rows", "9", "--force", "-o", &set];
    let large = ["generate", "parity", "--dim", "4", "--rows", "100000000", "--force", "-o", &set];
    // First the folder is new, and then it holds a data set.
    for draft in [".set.partial", "set/key/.partial"] {
        let before = scratch.files("");
        let mut run = start(&large, SIGINT, SIG_DFL);
        while !Path::new(&scratch.path(&format!("{draft}/new/key/train.npy"))).exists() {
            assert!(run.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(1));
        }
        run.kill().unwrap();
        run.wait().unwrap();
        let mut after = scratch.files("");
        assert!(!after.keys().any(|file| file.starts_with(draft) && file.ends_with("seed.txt")));
        after.retain(|file, _| !file.starts_with(draft));
        assert!(after == before);

        crate::run::text(&small);
        assert!(!Path::new(&scratch.path(draft)).exists());
    }
}

#[test]
fn an_interrupted_search_saves_and_reports_its_best_tree() {
    let scratch = Scratch::new();
    let table = crate::trees::hopeless_table(&scratch);
    let model = scratch.path("model");
    let args = ["-v", "--json", "learn", &table, "--class", "tree", "-k", "6", "-o", &model];
    let mut run = prepare(&args, SIGINT, SIG_DFL).stdout(Stdio::piped()).spawn().unwrap();
    let mut trace = BufReader::new(run.stderr.take().unwrap()).lines();
    assert!(trace.any(|line| line.unwrap().contains("better tree")));
    send(SIGINT, &run);
    let output = run.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(SIGINT));
    let report = serde_json::from_slice(&output.stdout).unwrap();
    crate::trees::assert_saved_unproved(&scratch, &table, &report);
}

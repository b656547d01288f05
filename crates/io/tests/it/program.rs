//! Programs that behave, buffer, die, hang and talk nonsense.

use std::time::Duration;

use hardcase_core::Control;
use hardcase_cube::{Batch, Seed};
use hardcase_io::Program;
use hardcase_query::MembershipOracle;

const MINUTE: Duration = Duration::from_secs(60);

fn script(text: &str) -> Vec<std::ffi::OsString> {
    vec!["sh".into(), "-c".into(), text.into()]
}

#[test]
fn answers_line_up_whether_or_not_the_program_buffers() {
    // `cut` holds its output back. The large batch is many times the size of a pipe.
    for (command, dim, variable) in [("cat", 1, 0), ("cut -c 66", 70, 65), ("sleep 1; cat", 1, 0)] {
        let mut program = Program::new(script(command), dim, MINUTE, &Control::new());
        for len in [3, 0, 300_000, 1] {
            let points = Batch::uniform(dim, len, &mut Seed::new(0).rng());
            assert!(program.query(&points).unwrap() == points.column(variable), "{command}");
        }
        let reading = program.finish().unwrap().to_string();
        assert_eq!(reading.contains("once per batch"), command.starts_with("cut"), "{command}");
    }
}

#[test]
fn each_failure_names_its_cause() {
    for (command, cause) in [
        ("exit 3", "it ended without answering (exit status: 3)"),
        ("sleep 60 & exit 4", "it ended without answering (exit status: 4)"),
        ("read x; echo 1; kill -9 $$", "SIGKILL"),
        ("sleep 60", "no answer came within 2s"),
        ("printf 'yes\\033\\n'", r#"it answered "yes\u{1b}""#),
        ("cat /dev/zero", "a line of over 16 MiB"),
    ] {
        let mut program = Program::new(script(command), 4, Duration::from_secs(2), &Control::new());
        let error = program.query(&Batch::zeros(4, 2)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let mut missing = Program::new(vec!["no such program".into()], 4, MINUTE, &Control::new());
    assert!(
        missing.query(&Batch::zeros(4, 1)).unwrap_err().to_string().contains("no shell is used")
    );

    let mut twice =
        Program::new(script("while read x; do echo 0; echo 1; done"), 4, MINUTE, &Control::new());
    let outcome = twice.query(&Batch::zeros(4, 2)).map_err(|error| error.to_string());
    let error =
        outcome.and_then(|_| twice.finish().map_err(|error| error.to_string())).unwrap_err();
    assert!(error.contains("more lines than it was asked for"), "{error}");
}

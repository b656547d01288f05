//! Running the binary from the root of the checkout, so that `data/…` paths work.

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub(crate) fn hardcase(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hardcase"));
    command.args(args).current_dir(ROOT);
    command
}

/// Standard output of a run that must succeed.
#[track_caller]
pub(crate) fn text(args: &[&str]) -> String {
    let output = hardcase(args).output().unwrap();
    assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The same run with `--json`.
#[track_caller]
pub(crate) fn json(args: &[&str]) -> Value {
    serde_json::from_str(&text(&[&["--json"], args].concat())).unwrap()
}

/// Checks that a run is refused as bad input, with a message that holds `cause`.
#[track_caller]
pub(crate) fn assert_refused(args: &[&str], cause: &str) {
    let output = hardcase(args).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{args:?}: {message}");
    assert!(message.contains(cause), "{args:?} does not mention {cause:?}: {message}");
}

/// The public data of one `kind`, `boolean` or `noise`, and its answers. Tests that use it are `#[ignore]`d.
pub(crate) fn public(kind: &str) -> (String, Value) {
    let root = std::env::var("HARDCASE_PUBLIC_DATA").expect("HARDCASE_PUBLIC_DATA names the data");
    let folder = format!("{root}/{kind}");
    let answers = std::fs::read(format!("{folder}/answers.json")).unwrap();
    (folder, serde_json::from_slice(&answers).unwrap())
}

/// A scratch folder.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    pub(crate) fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    /// A report, without the folder's name.
    pub(crate) fn report(&self, args: &[&str]) -> String {
        text(args).replace(&self.path(""), "")
    }
}

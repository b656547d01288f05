//! The one list of checks, shared by `.ci/run` and the GitHub workflow.

use anyhow::Result;

use crate::cargo::{cargo, command, python_with, run};

pub(crate) fn run_all() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("clippy --workspace --all-targets --locked -- -D warnings"))?;
    run(cargo("doc --workspace --no-deps").env("RUSTDOCFLAGS", "-D warnings"))?;
    let python = python_with("lint", ".ci/requirements.txt")?;
    for check in ["ruff check", "ruff format --check", "mypy"] {
        run(command(&python).arg("-m").args(check.split(' ')))?;
    }
    // The only tests that are ignored are those that need the public data.
    if std::env::var_os("HARDCASE_PUBLIC_DATA").is_some() {
        run(&mut cargo("test --workspace -- --include-ignored"))
    } else {
        eprintln!("HARDCASE_PUBLIC_DATA is not set, so the tests on public data are left out");
        run(&mut cargo("test --workspace"))
    }
}

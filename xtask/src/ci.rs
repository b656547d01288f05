//! The one list of checks, shared by `.ci/run` and the GitHub workflow.

use std::path::Path;

use anyhow::Result;

use crate::cargo::{cargo, command, python_with, run, target};

const FEATURES_OF_JOBS: [&str; 10] = [
    "audit",
    "charts",
    "data-sets",
    "files",
    "halfspaces",
    "noise",
    "schema",
    "search",
    "shapley",
    "spectra",
];

pub(crate) fn run_all() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("clippy --workspace --all-targets --locked -- -D warnings"))?;
    // The checks above see the features of the whole workspace at once.
    for feature in FEATURES_OF_JOBS {
        let check = "check --package hardcase-jobs --locked --no-default-features --features";
        run(cargo(check).arg(feature))?;
    }
    run(cargo("doc --workspace --no-deps").env("RUSTDOCFLAGS", "-D warnings"))?;
    let python = python_with("python", ".ci/requirements.txt")?;
    for check in ["ruff check", "ruff format --check", "mypy"] {
        run(command(&python).arg("-m").args(check.split(' ')))?;
    }
    // The only tests that are ignored are those that need the public data.
    if std::env::var_os("HARDCASE_PUBLIC_DATA").is_some() {
        run(&mut cargo("test --workspace -- --include-ignored"))?;
    } else {
        eprintln!("HARDCASE_PUBLIC_DATA is not set, so the tests on public data are left out");
        run(&mut cargo("test --workspace"))?;
    }
    test_wheel(&python)
}

/// Builds the wheel, installs it, and tests it beside the programs that `cargo test` has built.
fn test_wheel(python: &Path) -> Result<()> {
    let module = |words: &str| {
        let mut module = command(python);
        module.arg("-m").args(words.split(' '));
        module
    };
    let wheels = target("ci-wheels");
    if wheels.exists() {
        std::fs::remove_dir_all(&wheels)?;
    }
    let build = "maturin build --profile dev --locked --manifest-path crates/python/Cargo.toml";
    run(module(build).arg("--interpreter").arg(python).arg("--out").arg(&wheels))?;
    let install = "pip install --quiet --force-reinstall --no-deps --no-index hardcase";
    run(module(install).arg("--find-links").arg(&wheels))?;
    run(&mut module("mypy.stubtest hardcase._hardcase --mypy-config-file .mypy.ini"))?;
    run(&mut module("pytest --quiet crates/python"))
}

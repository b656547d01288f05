//! Tasks of the workspace, run as `cargo xtask`.

mod bench;
mod cargo;
mod ci;
mod claims;
mod experiment;
mod reproduce;

use anyhow::Result;
use clap::Parser;

/// Tasks of the hardcase workspace
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Reproduce(reproduce::Args),
    /// Run the tests and rewrite the insta snapshots that differ
    Snapshot {
        /// Fail on a difference instead of rewriting
        #[arg(long)]
        check: bool,
    },
    /// Rewrite docs/reference.md, and Python's result types and option docstrings, from the jobs
    Reference,
    Bench(bench::Args),
    /// Run every check that a change must pass
    Ci,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Reproduce(args) => args.run(),
        Task::Snapshot { check } => cargo::run(
            cargo::cargo("test --workspace --tests")
                .env("INSTA_UPDATE", if check { "no" } else { "always" }),
        ),
        Task::Reference => cargo::run(&mut cargo::cargo("run --package reference")),
        Task::Bench(args) => args.run(),
        Task::Ci => ci::run_all(),
    }
}

//! `cargo xtask bench`.

use anyhow::Result;

use crate::cargo::{cargo, python_with, run};

/// Run the criterion benchmarks, or race the fastest peers
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Install the peers under target/, time both sides on the same inputs and print the ratios
    #[arg(long)]
    peers: bool,
    /// Run only the jobs whose name holds this text
    filter: Option<String>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut bench = cargo("bench --workspace --bench jobs --");
        if self.peers {
            bench.env(
                "HARDCASE_PEER_PYTHON",
                python_with("peers", "benches/peers/requirements.txt")?,
            );
        }
        run(bench.args(self.filter))
    }
}

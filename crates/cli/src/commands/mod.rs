//! One module per command, each with its `Args` and their `run`.

mod completions;

use anyhow::Result;

use crate::options::Options;
use crate::report::Report;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        match self {
            Self::Completions(args) => args.run(options),
        }
    }
}

//! One module per command, each with its `Args` and their `run`.

mod completions;
mod refute;

use anyhow::Result;

use crate::options::Options;
use crate::report::Report;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Refute(refute::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        match self {
            Self::Refute(args) => args.run(options),
            Self::Completions(args) => args.run(options),
        }
    }
}

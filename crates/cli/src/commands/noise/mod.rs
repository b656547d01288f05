//! `hardcase noise`.

mod apply;
mod check;
mod estimate;

use anyhow::Result;

use crate::options::Options;
use crate::report::Report;

/// Audit, estimate or apply a label-noise matrix
#[derive(clap::Subcommand)]
pub(crate) enum Args {
    Check(check::Args),
    Estimate(estimate::Args),
    Apply(apply::Args),
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        match self {
            Self::Check(args) => args.run(options),
            Self::Estimate(args) => args.run(options),
            Self::Apply(args) => args.run(options),
        }
    }
}

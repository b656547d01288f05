//! One module per command, each with its `Args` and their `run`.

mod audit;
mod certify;
mod completions;
mod fit;
mod generate;
mod learn;
mod noise;
mod predict;
mod refute;
mod score;
mod shapley;
mod spectrum;
mod verify;

use anyhow::Result;

use crate::options::Options;
use crate::report::Report;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Refute(refute::Args),
    #[command(subcommand)]
    Noise(noise::Args),
    Certify(certify::Args),
    Generate(generate::Args),
    Fit(fit::Args),
    Learn(learn::Args),
    Verify(verify::Args),
    Spectrum(spectrum::Args),
    Shapley(shapley::Args),
    Predict(predict::Args),
    Audit(audit::Args),
    Score(score::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        match self {
            Self::Refute(args) => args.run(options),
            Self::Noise(args) => args.run(options),
            Self::Certify(args) => args.run(options),
            Self::Generate(args) => args.run(options),
            Self::Fit(args) => args.run(options),
            Self::Learn(args) => args.run(options),
            Self::Verify(args) => args.run(),
            Self::Spectrum(args) => args.run(options),
            Self::Shapley(args) => args.run(options),
            Self::Predict(args) => args.run(options),
            Self::Audit(args) => args.run(options),
            Self::Score(args) => args.run(options),
            Self::Completions(args) => args.run(options),
        }
    }
}

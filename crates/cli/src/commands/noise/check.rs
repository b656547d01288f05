//! `hardcase noise check`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_jobs::noise::Check;

use crate::matrices::MatrixArgs;
use crate::options::Options;
use crate::progress::watched;
use crate::report::Report;
use crate::tables::TextArgs;

/// Can this noise hide a class from statistical queries?
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase noise check data/hard3.csv
  hardcase noise check pair:10:0.45
  hardcase noise check confusion.csv --true-class columns --json")]
pub(crate) struct Args {
    /// A file of counts, percentages or probabilities, `-` for standard input, or one of
    /// symmetric:CLASSES:RATE, pair:CLASSES:RATE, mnist:RATE, cifar10:RATE and cifar100:RATE
    matrix: PathBuf,
    #[command(flatten)]
    saved: MatrixArgs,
    #[command(flatten)]
    text: TextArgs,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let matrix = self.saved.open_as(&self.matrix, self.text.options())?;
        let reading = matrix.reading.clone();
        let job = Check { seed: options.seed.unwrap_or_default() };
        let checked = watched(|control| job.run(matrix, control))?;
        Ok(Report::of(&checked)?.with_input("input", &reading))
    }
}

//! `hardcase predict`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::{Format, Input, Pla};
use hardcase_jobs::{Model, Predict};

use crate::options::Options;
use crate::progress::shown;
use crate::report::{Report, remark};
use crate::tables::WrittenArgs;

/// Print a model's label for each row of a table, one a line
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase predict birds.model data/birds.csv
  hardcase predict set.model set/test > predictions.txt")]
pub(crate) struct Args {
    /// A model from `learn` or `fit`
    model: PathBuf,
    /// A table, with or without its label column; `-` for standard input
    table: PathBuf,
    /// Print CSV with the probability of each class instead
    #[arg(long)]
    probabilities: bool,
    #[command(flatten)]
    written: WrittenArgs,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let model = Model::read(Input::open(&self.model)?)?;
        let input = Input::open(&self.table)?;
        let job = Predict { probabilities: self.probabilities };
        let predictions = if Format::of(&input) == Format::Pla {
            self.written.forbid()?;
            let pla = Pla::read(input)?;
            shown(|control| job.run(&model, &pla, control))?
        } else {
            let table = self.written.file(input);
            shown(|control| job.run(&model, table, control))?
        };
        // Standard output holds the answers and nothing else.
        if !options.json {
            remark(&predictions.input);
        }
        Report::of_csv(&predictions, options)
    }
}

//! `hardcase noise estimate`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::{Input, write_counts};
use hardcase_jobs::noise::Estimate;

use crate::files::OutputArgs;
use crate::options::Options;
use crate::progress::shown;
use crate::report::Report;
use crate::tables::WrittenArgs;

/// Count a noise matrix from pairs of true and observed labels
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase noise estimate data/birds-reviewed.csv --true species --observed reported -o counts.csv
  hardcase noise estimate pairs.npy --true 0 --observed 1 -o counts.csv")]
pub(crate) struct Args {
    /// A delimited table (gzip too) or a .npy array; `-` for standard input
    table: PathBuf,
    /// The column of true classes: a name, an index from 0, `first` or `last`
    #[arg(long = "true", value_name = "COL")]
    truth: String,
    /// The column of noisy labels
    #[arg(long, value_name = "COL")]
    observed: String,
    /// Either of those columns, to take every value as a class, even a rare spelling
    #[arg(long, value_name = "COL")]
    categorical: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    written: WrittenArgs,
}

impl Args {
    pub(crate) fn run(self, _: &Options) -> Result<Report> {
        let Self { table, truth, observed, categorical, output, written } = self;
        let output = output.check(&[&table])?;
        let table = written.file(Input::open(&table)?);
        let job = Estimate { truth, observed, categorical };
        let found = shown(|control| job.run(table, control))?;
        write_counts(&found.classes, &found.counts, &output)?;
        let report = Report::of(&found)?.with_line(format_args!("Wrote the counts to {output}."));
        Ok(report.beside(&output))
    }
}

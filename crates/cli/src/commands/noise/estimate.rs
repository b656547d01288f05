//! `hardcase noise estimate`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::{Input, PairCounts};
use serde_json::json;

use crate::files::OutputArgs;
use crate::matrices::{nested, tabulate};
use crate::options::Options;
use crate::report::Report;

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
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub(crate) fn run(self, _: &Options) -> Result<Report> {
        let output = self.output.check(&[&self.table])?;
        let pairs = PairCounts::read(Input::open(&self.table)?, &self.truth, &self.observed)?;
        pairs.write(&output)?;

        let PairCounts { classes, counts, reading } = &pairs;
        let mut report = Report::new(json!({
            "input": reading,
            "classes": classes,
            "counts": nested(counts.entries()),
            "rows": counts.entries().sum(),
            "flip_rate": counts.flip_rate(),
        }));
        report.line(reading).line("");
        if let Some(table) = tabulate(classes, counts.entries(), u64::to_string) {
            report.line(table).line("");
        }
        report.line(format_args!(
            "{:.1}% of the labels differ from the true class.",
            100.0 * counts.flip_rate()
        ));
        report.line(format_args!("Wrote the counts to {}.", output));
        Ok(report)
    }
}

//! `hardcase fit`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::Input;
use hardcase_jobs::Fit;
use hardcase_jobs::fit::Correction;

use crate::files::OutputArgs;
use crate::help::{Deferred, of_job};
use crate::matrices::MatrixArgs;
use crate::options::{Options, word};
use crate::progress::watched;
use crate::report::Report;
use crate::tables::TableArgs;

/// Train a multiclass linear classifier, corrected for label noise
#[derive(clap::Args)]
#[command(completed_by(|command| of_job(command, &Fit::default())))]
#[command(after_help = "Examples:
  hardcase fit data/birds.csv --weights -o birds.model
  hardcase fit noisy.csv --matrix data/birds-noise.csv -o birds.model
  hardcase fit noisy.csv --estimate-noise -o birds.model
  hardcase fit set/train --degree 2 -o set.model")]
pub(crate) struct Args {
    /// A delimited table (gzip too), a .npy array or a split folder; `-` for standard input
    table: PathBuf,
    /// The noise in the labels: a file, or a name such as symmetric:10:0.4
    #[arg(long)]
    matrix: Option<PathBuf>,
    #[command(flatten)]
    saved: MatrixArgs,
    #[arg(long, conflicts_with = "matrix")]
    estimate_noise: bool,
    #[arg(long, value_parser = word::<Correction>())]
    correction: Option<Correction>,
    #[arg(long, value_name = "D")]
    degree: Option<usize>,
    #[arg(long, value_name = "R")]
    ridge: Option<f64>,
    #[arg(long, value_name = "N")]
    max_passes: Option<usize>,
    #[arg(long)]
    weights: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    columns: TableArgs,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let inputs: Vec<_> =
            [&self.table].into_iter().chain(&self.matrix).map(|path| &**path).collect();
        let output = self.output.check(&inputs)?;
        let matrix = self.matrix.map(|matrix| self.saved.open(&matrix)).transpose()?;
        let table = self.columns.load(Input::open(&self.table)?)?;
        let defaults = Fit::default();
        let job = Fit {
            matrix,
            estimate_noise: self.estimate_noise,
            seed: options.seed.unwrap_or(defaults.seed),
            correction: self.correction,
            degree: self.degree.unwrap_or(defaults.degree),
            ridge: self.ridge,
            max_passes: self.max_passes.unwrap_or(defaults.max_passes),
            weights: self.weights,
        };
        let fitted = watched(|control| job.run(&table, control))?;
        fitted.model.save(&output)?;
        let report = Report::of(&fitted)?.with_hints(fitted.hints());
        Ok(report.with_line(format_args!("Wrote {output}.")).beside(&output))
    }
}

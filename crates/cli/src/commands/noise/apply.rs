//! `hardcase noise apply`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::{Columns, Input, LabelEditor, TableFile};
use hardcase_jobs::noise::Apply;

use crate::files::OutputArgs;
use crate::matrices::MatrixArgs;
use crate::options::Options;
use crate::progress::watched;
use crate::report::Report;
use crate::tables::WrittenArgs;

/// Corrupt a table's labels, each independently, and leave the rest as it is
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase noise apply data/birds.csv --matrix data/birds-noise.csv -o noisy.csv
  hardcase noise apply data/birds.csv --matrix pair:3:0.45 --seed 7 -o noisy.csv.gz")]
pub(crate) struct Args {
    /// A delimited table (gzip too), a .npy array or a split folder; `-` for standard input
    table: PathBuf,
    /// The noise: a file, or a name such as symmetric:10:0.4
    #[arg(long)]
    matrix: PathBuf,
    #[command(flatten)]
    saved: MatrixArgs,
    /// The label column: a name, an index from 0, `first` or `last`
    /// [default: the one called label, target, class or y, else the last]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// The label column again, to take every value as a class, even a word among numbers
    #[arg(long, value_name = "COL")]
    categorical: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    written: WrittenArgs,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let output = self.output.check(&[&self.table, &self.matrix])?;
        let job = Apply {
            matrix: self.saved.open(&self.matrix)?,
            seed: options.seed.unwrap_or_default(),
        };
        let TableFile { input, options } = self.written.file(Input::open(&self.table)?);
        let columns =
            Columns { label: self.label, categorical: self.categorical, ..Columns::default() };
        let table = LabelEditor::read(input, &options, &columns)?;
        let applied = watched(|control| job.run(table.labels(), control))?;
        table.write(&applied.labels, &output)?;
        let report = Report::of(&applied)?.with_input("input", table.reading());
        Ok(report.with_line(format_args!("Wrote {output}.")).beside(&output))
    }
}

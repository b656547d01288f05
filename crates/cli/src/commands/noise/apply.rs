//! `hardcase noise apply`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::{Input, LabelEditor};
use hardcase_noise::Counts;
use serde_json::json;

use crate::files::OutputArgs;
use crate::matrices::{AxisArgs, nested, tabulate};
use crate::options::Options;
use crate::report::Report;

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
    axis: AxisArgs,
    /// The label column: a name, an index from 0, `first` or `last`
    /// [default: the one called label, target, class or y, else the last]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let output = self.output.check(&[&self.table, &self.matrix])?;
        let file = self.axis.open(&self.matrix)?;
        let table = LabelEditor::read(Input::open(&self.table)?, self.label.as_deref())?;
        let (matrix, matrix_reading) = file.for_labels(table.labels())?;
        let (classes, truth) = (table.labels().classes(), table.labels().indices());
        let noisy = matrix.corrupt(truth, &mut options.seed.unwrap_or_default().rng());
        table.write(&noisy, &output)?;

        let counts = Counts::from_pairs(classes.len(), truth, &noisy);
        let delivered = counts.matrix()?;
        let mut report = Report::new(json!({
            "input": table.reading(),
            "matrix_input": matrix_reading,
            "classes": classes,
            "rows": truth.len(),
            "delivered": nested(delivered.entries()),
            "flip_rate": counts.flip_rate(),
            "expected_flip_rate": counts.expected_flip_rate(&matrix),
        }));
        report.line(table.reading()).line(matrix_reading).line("");
        if let Some(table) = tabulate(classes, delivered.entries(), |share| format!("{share:.3}")) {
            report.line("Delivered:").line(table).line("");
        }
        report.line(format_args!(
            "Changed {:.1}% of the labels; the matrix changes {:.1}% on average.",
            100.0 * counts.flip_rate(),
            100.0 * counts.expected_flip_rate(&matrix),
        ));
        report.line(format_args!("Wrote {output}."));
        Ok(report)
    }
}

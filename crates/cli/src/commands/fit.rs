//! `hardcase fit`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::{Input, LinearModel, Model, Numeric};
use hardcase_noise::{Fit, Loss, Softmax};
use serde_json::json;

use crate::files::{ColumnArgs, OutputArgs};
use crate::matrices::AxisArgs;
use crate::options::Options;
use crate::report::Report;

/// Train a multiclass linear classifier, corrected for label noise
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase fit data/birds.csv -o birds.model
  hardcase fit noisy.csv --matrix data/birds-noise.csv -o birds.model
  hardcase fit set/train --degree 2 -o set.model")]
pub(crate) struct Args {
    /// A delimited table (gzip too), a .npy array or a split folder; `-` for standard input
    table: PathBuf,
    /// The noise in the labels: a file, or a name such as symmetric:10:0.4 [default: none]
    #[arg(long)]
    matrix: Option<PathBuf>,
    #[command(flatten)]
    axis: AxisArgs,
    /// How the loss is corrected for the noise
    #[arg(long, default_value = "forward", requires = "matrix")]
    correction: Correction,
    /// Fit polynomials of this degree in the features
    #[arg(long, value_name = "D", default_value_t = 1)]
    degree: usize,
    /// Add R·|W|²/2 to the mean loss [default: a penalty that suits the columns and the rows]
    #[arg(long, value_name = "R")]
    ridge: Option<f64>,
    /// Give up after this many passes over the data
    #[arg(long, value_name = "N", default_value_t = Softmax::default().max_passes)]
    max_passes: usize,
    #[command(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Correction {
    /// The likelihood of the noisy labels
    Forward,
    /// An unbiased estimate of the clean loss; needs an invertible matrix
    Backward,
}

impl Args {
    pub(crate) fn run(self, _: &Options) -> Result<Report> {
        let inputs: Vec<_> =
            [&self.table].into_iter().chain(&self.matrix).map(|path| &**path).collect();
        let output = self.output.check(&inputs)?;
        let file = self.matrix.map(|matrix| self.axis.open(&matrix)).transpose()?;
        let Numeric { features, labels, encoding, reading } =
            self.columns.read(Input::open(&self.table)?)?.numeric()?;
        let (matrix, matrix_reading) =
            file.map(|file| file.for_labels(&labels)).transpose()?.unzip();
        let classes = labels.classes().to_vec();
        let (correction, loss) = match (&matrix, self.correction) {
            (None, _) => ("no", Loss::Plain { classes: classes.len() }),
            (Some(matrix), Correction::Forward) => ("forward", Loss::Forward(matrix)),
            (Some(matrix), Correction::Backward) => ("backward", Loss::Backward(matrix)),
        };
        let Self { degree, ridge, max_passes, .. } = self;
        let settings = Softmax { degree, ridge, max_passes, ..Softmax::default() };
        let Fit { classifier, loss, converged, passes } =
            settings.fit(features.view(), labels.indices(), loss)?;

        let predicted = classifier.predict(features.view());
        let agreement = labels.agreement(&predicted);
        let mut report = Report::new(json!({
            "input": reading,
            "matrix_input": matrix_reading,
            "classes": classes,
            "rows": features.nrows(),
            "features": classifier.weights().nrows(),
            "correction": matrix.is_some().then_some(correction),
            "loss": loss,
            "converged": converged,
            "passes": passes,
            "agreement": agreement,
        }));
        report.line(reading);
        matrix_reading.iter().for_each(|reading| _ = report.line(reading));
        report.line("").line(format_args!(
            "Softmax regression of degree {degree}, with {correction} correction for noise."
        ));
        report.line(match converged {
            true => format!("Converged to a loss of {loss:.4}."),
            false => format!("DID NOT CONVERGE: stopped at a loss of {loss:.4} after {passes} passes. Try a larger --max-passes or --ridge."),
        });
        report.line(format_args!(
            "It agrees with {:.1}% of the labels that it was trained on.",
            100.0 * agreement
        ));
        if matrix.is_some_and(|matrix| matrix.inverse().is_none()) {
            report.line("The matrix is singular, so the labels may not determine the classes; see `noise check`.");
        }
        LinearModel { encoding, classes, classifier }.save(&output)?;
        report.line(format_args!("Wrote {output}."));
        Ok(report)
    }
}

//! `hardcase score`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_gaussian::Score;
use hardcase_io::Input;
use hardcase_io::data_set::{AnswerKey, Source, read_predictions};
use serde_json::json;

use crate::options::Options;
use crate::report::Report;

/// Compare predictions on a generated data set's test split with the optimum
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase score hard3 predictions.npy
  hardcase predict model.bin hard3/test | hardcase score hard3 -")]
pub(crate) struct Args {
    /// The folder that `generate` wrote, with its key
    dir: PathBuf,
    /// One class per test row, as text or .npy (which may hold a score per class); `-` for standard input
    predictions: PathBuf,
    /// The column of predictions, if there are several: a name, an index from 0, `first` or `last`
    #[arg(long, value_name = "COL")]
    label: Option<String>,
}

impl Args {
    pub(crate) fn run(self, _: &Options) -> Result<Report> {
        let AnswerKey { manifest, truth } = AnswerKey::read(&self.dir)?;
        let input = Input::open(&self.predictions)?;
        let (predictions, reading) = read_predictions(input, self.label.as_deref(), &manifest)?;
        let score = Score::new(&manifest.noise, &truth, &predictions)?;
        let constant_error = match manifest.source {
            Source::Gaussian { constant_error, .. } => Some(constant_error),
            Source::Planted { .. } => None,
        };
        let mut json = json!(score);
        json["input"] = json!(reading);
        json["opt"] = json!(manifest.opt);
        json["constant_error"] = json!(constant_error);

        let mut report = Report::new(json);
        report
            .line(reading)
            .line("")
            .line(format!(
                "Error             {:.4} ± {:.4} (95%), averaged over the label noise",
                score.error, score.error_radius
            ))
            .line(format!("Optimal error     {:.4}", manifest.opt));
        if let Some(constant_error) = constant_error {
            report.line(format!("Constant's error  {constant_error:.4}"));
        }
        report
            .line(format!(
                "Excess            {:.4} over the true classifier on the same points",
                score.excess
            ))
            .line(format!(
                "Wrong classes     {:.2}% of the predictions",
                100.0 * score.clean_error
            ));
        Ok(report)
    }
}

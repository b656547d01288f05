//! `hardcase predict`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::{ConceptModel, Input, LinearModel, Model, ModelFile, printable};
use serde_json::json;

use crate::options::Options;
use crate::report::{Report, remark};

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
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let file = ModelFile::read(Input::open(&self.model)?)?;
        let table = Input::open(&self.table)?;
        let (classes, predicted, reading) = if file.kind() == LinearModel::KIND {
            let model: LinearModel = file.decode()?;
            let (predicted, reading) = model.predict(table)?;
            (model.classes, predicted, reading)
        } else {
            let model: ConceptModel = file.decode()?;
            let (bits, reading) = model.predict(table)?;
            (model.encoding().classes().to_vec(), bits.iter().map(usize::from).collect(), reading)
        };
        if options.json {
            let labels: Vec<_> = predicted.iter().map(|&class| &classes[class]).collect();
            return Ok(Report::new(json!({ "input": reading, "predictions": labels })));
        }
        // Standard output holds the labels and nothing else.
        remark(reading);
        let shown: Vec<_> = classes.iter().map(|name| printable(name)).collect();
        let lines: Vec<_> = predicted.iter().map(|&class| &*shown[class]).collect();
        let mut report = Report::new(json!({}));
        report.line(lines.join("\n"));
        Ok(report)
    }
}

//! `hardcase noise estimate`.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use hardcase_core::text::counted;
use hardcase_io::{
    Columns, Input, Output, Probabilities, Table, TableFile, write_counts, write_matrix,
};
use hardcase_jobs::noise::{Estimate, Infer, Inferred, ReviewSheet};
use hardcase_jobs::table::EveryRow;

use crate::files::distinct;
use crate::help::{Deferred, of_job};
use crate::options::Options;
use crate::progress::{shown, watched};
use crate::report::Report;
use crate::tables::WrittenArgs;

/// Find wrong labels and their noise matrix, and measure how many by a review of a few rows
#[derive(clap::Args)]
#[command(completed_by(|command| of_job(command, &Infer::default())))]
#[command(after_help = "Examples:
  hardcase noise estimate noisy.csv --suspects suspects.csv -o matrix.csv
  hardcase noise estimate noisy.csv --to-review review.csv
  hardcase noise estimate noisy.csv --reviewed review.csv --suspects suspects.csv
  hardcase noise estimate noisy.csv --observed species --probabilities out-of-fold.npy
  hardcase noise estimate data/birds-reviewed.csv --true species --observed reported -o counts.csv")]
pub(crate) struct Args {
    /// A delimited table (gzip too), a .npy array or a split folder; `-` for standard input
    table: PathBuf,
    /// The column of noisy labels: a name, an index from 0, `first` or `last`
    /// [default: the one called label, target, class or y, else the last]
    #[arg(long, visible_alias = "label", value_name = "COL")]
    observed: Option<String>,
    /// The column of true classes, if some are known. The matrix is then counted
    #[arg(long = "true", value_name = "COL", requires = "observed",
          conflicts_with_all = ["probabilities", "suspects", "ignore", "degree", "ridge", "group", "to_review", "reviewed"])]
    truth: Option<String>,
    /// Your own classifier's out-of-fold probabilities, to use in place of the features
    #[arg(long, value_name = "FILE", conflicts_with_all = ["degree", "ridge", "group"])]
    probabilities: Option<PathBuf>,
    /// Write CSV of how likely each row's label is to be wrong, worst first
    #[arg(long, value_name = "FILE")]
    suspects: Option<PathBuf>,
    /// Write CSV of the rows to check. Put each one's class in its column `true`, from the top down
    #[arg(long, value_name = "FILE")]
    to_review: Option<PathBuf>,
    #[arg(long, value_name = "N", requires = "to_review")]
    review_rows: Option<usize>,
    /// Such a file, filled in wholly or in part (may be repeated)
    #[arg(long, value_name = "FILE")]
    reviewed: Vec<PathBuf>,
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    #[arg(long, value_name = "D")]
    degree: Option<usize>,
    #[arg(long, value_name = "R")]
    ridge: Option<f64>,
    /// Write the matrix to this file
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace files that exist, but for a review that has answers
    #[arg(long)]
    force: bool,
    /// A column to leave out, such as an identifier (may be repeated)
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,
    /// A column in which every value is a category with no order, even a number or a date (may be repeated)
    #[arg(long, value_name = "COL")]
    categorical: Vec<String>,
    #[command(flatten)]
    written: WrittenArgs,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let inputs = [&self.table].into_iter().chain(&self.probabilities).chain(&self.reviewed);
        let inputs: Vec<&Path> = inputs.map(|path| &**path).collect();
        let piped = inputs.iter().filter(|&&path| path == Path::new("-")).count();
        ensure!(piped < 2, "only one file can come from standard input");
        let outputs =
            Vec::from_iter([&self.out, &self.suspects, &self.to_review].into_iter().flatten());
        for (at, path) in outputs.iter().enumerate() {
            outputs[..at].iter().try_for_each(|other| distinct(other, path))?;
        }
        let check = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| ReviewSheet::output(path, self.force, &inputs)).transpose()
        };
        let out = check(&self.out)?;
        let suspects = check(&self.suspects)?;
        let to_review = check(&self.to_review)?;
        let table = self.written.file(Input::open(&self.table)?);

        if let (Some(truth), Some(observed)) = (&self.truth, &self.observed) {
            let job = Estimate { categorical: self.categorical, ..Estimate::new(truth, observed) };
            let found = shown(|control| job.run(table, control))?;
            let write = |output: &Output| Ok(write_counts(&found.classes, &found.counts, output)?);
            return written(Report::of(&found)?, "the counts", out, write);
        }
        let found = self.infer(table, options)?;
        let write = |output: &Output| Ok(write_matrix(&found.classes, &found.matrix, output)?);
        let hints = found.hints().into_iter().filter(|_| to_review.is_none());
        let report = Report::in_one_form(&found, options)?.with_hints(hints);
        let report = written(report, "the matrix", out, write)?;
        let report =
            written(report, "the suspects", suspects, |output| Ok(found.write_suspects(output)?))?;
        let Some(output) = to_review else { return Ok(report) };
        found.write_review(&output)?;
        let rows =
            counted(found.to_review.iter().filter(|line| line.answer.is_none()).count(), "row");
        let advice = "Put each one's class in the column `true`, from the top down,\n  and pass the file as --reviewed";
        Ok(report
            .with_line(format_args!("Wrote {rows} to check to {output}. {advice}."))
            .beside(&output))
    }

    fn infer(self, table: TableFile, options: &Options) -> Result<Inferred> {
        let Self { observed: label, ignore, categorical, degree, ridge, group, .. } = self;
        let defaults = Infer::default();
        let job = Infer {
            seed: options.seed.unwrap_or(defaults.seed),
            degree: degree.unwrap_or(defaults.degree),
            ridge,
            group,
            review_rows: self.review_rows.unwrap_or(defaults.review_rows),
            reviewed: self
                .reviewed
                .iter()
                .map(|path| ReviewSheet::open(path))
                .collect::<Result<_, _>>()?,
        };
        let columns = job.columns(Columns { label, ignore, categorical, ..Columns::default() });
        let Some(probabilities) = self.probabilities else {
            let table = Table::read(EveryRow(table), &columns)?;
            return Ok(watched(|control| job.run(&table, control))?);
        };
        let frame = Table::read_labels(EveryRow(table), &columns, &[])?;
        let labels = &frame.columns[0];
        let lengths = [labels.rows(), labels.rows() - labels.missing()];
        let probabilities = Probabilities::read(Input::open(&probabilities)?, &lengths)?;
        let mut found =
            watched(|control| job.run_on_probabilities(labels, &probabilities, control))?;
        found.input = frame.reading;
        Ok(found)
    }
}

/// Writes `output`, if one was asked for, and says so in the report.
fn written(
    report: Report,
    what: impl Display,
    output: Option<Output>,
    write: impl FnOnce(&Output) -> Result<()>,
) -> Result<Report> {
    let Some(output) = output else { return Ok(report) };
    write(&output)?;
    Ok(report.with_line(format_args!("Wrote {what} to {output}.")).beside(&output))
}

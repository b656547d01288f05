//! `hardcase spectrum`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::Output;
use hardcase_jobs::Spectrum;

use crate::help::{Deferred, of_job};
use crate::options::Options;
use crate::report::Report;
use crate::source::SourceArgs;

/// Bias, influences and largest Fourier coefficients of a circuit, truth table, PLA or program
#[derive(clap::Args)]
#[command(completed_by(|command| of_job(command, &Spectrum::default())))]
#[command(after_help = "Examples:
  hardcase spectrum data/adder.aag --output sum2
  hardcase spectrum data/majority.truth --top all --svg majority.svg
  hardcase spectrum --inputs 100 -- python3 data/black_box.py
  hardcase spectrum --real --inputs 40 --budget 4000 -- python3 data/model.py

Bit 0 counts as +1 and bit 1 as -1, and a real answer as itself. A coefficient is the mean of the
function times a parity.")]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The program answers with any number, as a fitted model does
    #[arg(long, requires = "command", conflicts_with = "file")]
    real: bool,
    #[arg(long, value_name = "T")]
    threshold: Option<f64>,
    #[arg(long, value_name = "N|all", value_parser = count_or_all)]
    top: Option<usize>,
    #[arg(long, value_name = "N")]
    checks: Option<usize>,
    /// Draw the influences and the weight by degree into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "svg")]
    force: bool,
}

fn count_or_all(text: &str) -> Result<usize, &'static str> {
    if text == "all" { Ok(usize::MAX) } else { text.parse().or(Err("expected a number or `all`")) }
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let job = Spectrum {
            threshold: self.threshold,
            top: self.top,
            budget: self.source.budget,
            checks: self.checks,
            seed: options.seed.unwrap_or_default(),
        };
        let svg =
            self.svg.map(|path| Output::new(path, self.force, &self.source.paths())).transpose()?;
        let logic = self.source.logic(self.source.input()?)?;
        let (found, reading) =
            self.source.run(logic, self.real, |source, control| job.run(source, control))?;

        let mut report = Report::in_one_form(&found, options)?;
        if let Some(svg) = &svg {
            svg.write(|file| file.write_all(found.to_svg().as_bytes()))?;
            report = report.beside(svg);
        }
        Ok(report.with_input("input", &reading).with_hints(found.hints()))
    }
}

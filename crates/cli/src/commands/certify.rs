//! `hardcase certify`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use hardcase_io::Output;
use hardcase_jobs::certify::Preset;
use hardcase_jobs::{Certify, Control};

use crate::help::{Deferred, of_job};
use crate::instance::InstanceArgs;
use crate::options::Options;
use crate::report::Report;

/// Exact properties and the statistical-query lower bound of an instance
#[derive(clap::Args)]
#[command(completed_by(|command| of_job(command, &Certify::default())))]
#[command(after_help = "Examples:
  hardcase certify hard3
  hardcase certify pancakes --svg curve.svg
  hardcase certify --bases data/slabs.json --dim 100
  hardcase certify hard4 --dim 1000 --tolerance 1e-3
  hardcase certify --matrix data/hard3.csv --delta 0.5 --xi 1e-8 -m 2 --dim 100 --tolerance 1e-6")]
pub(crate) struct Args {
    /// A ready-made instance; `linear` is a demonstration, and not hard
    #[arg(value_parser = PossibleValuesParser::new(Preset::ALL.map(Preset::name)))]
    preset: Option<String>,
    /// Draw the curve of queries against tolerance into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "svg")]
    force: bool,
    #[command(flatten)]
    instance: InstanceArgs,
}

impl Args {
    pub(crate) fn run(self, _: &Options) -> Result<Report> {
        let svg = self
            .svg
            .map(|path| Output::new(path, self.force, &self.instance.paths()))
            .transpose()?;
        let (job, readings) = self.instance.load()?;
        let certified = job.with_preset(self.preset.as_deref())?.run(&Control::new())?;
        let mut report = Report::of(&certified)?;
        if let Some(svg) = &svg {
            svg.write(|file| file.write_all(certified.to_svg().as_bytes()))?;
            report = report.beside(svg);
        }
        Ok(readings.add_to(report))
    }
}

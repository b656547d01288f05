//! `hardcase certify`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use hardcase_jobs::Control;
use hardcase_jobs::certify::Preset;

use crate::instance::InstanceArgs;
use crate::options::Options;
use crate::report::Report;

/// Exact properties and the statistical-query lower bound of an instance
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase certify hard3
  hardcase certify hard4 --dim 1000 --tolerance 1e-3
  hardcase certify --matrix data/hard3.csv --delta 0.5 --xi 1e-8 -m 2 --dim 100 --tolerance 1e-6")]
pub(crate) struct Args {
    /// A ready-made instance; `linear` is a demonstration, and not hard
    #[arg(value_parser = PossibleValuesParser::new(Preset::ALL.map(Preset::name)))]
    preset: Option<String>,
    #[command(flatten)]
    instance: InstanceArgs,
}

impl Args {
    pub(crate) fn run(self, _: &Options) -> Result<Report> {
        let (job, reading) = self.instance.load(self.preset.as_deref())?;
        let certified = job.run(&Control::new())?;
        Ok(Report::of(&certified)?.with_optional_input("input", reading.as_ref()))
    }
}

//! `hardcase generate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use hardcase_jobs::generate::{Precision, Preset, ProblemOptions, Variant};
use hardcase_jobs::{Certify, Generate, Shard};

use crate::help::{Deferred, of_job};
use crate::instance::InstanceArgs;
use crate::options::{Options, word};
use crate::progress::watched;
use crate::report::Report;

/// Write a data set whose optimal error is known, with its answer in key/
#[derive(clap::Args)]
#[command(completed_by(|command| of_job(of_job(of_job(command, &Certify::default()), &ProblemOptions::default()), &Generate::new(Preset::Hard3))))]
#[command(after_help = "Examples:
  hardcase generate hard3 -o hard3
  hardcase generate --bases data/slabs.json --dim 100 -o own
  hardcase generate linear --lift --labels invertible --seed 1 -o control
  hardcase generate hard4 --rows 10000000 --seed \"$SECRET\" --shard 0/8 -o part0
  hardcase generate parity -k 3 --dim 64 --noise 0.2 -o planted")]
pub(crate) struct Args {
    /// A Gaussian instance (`linear` is a demonstration, and not hard), or a concept to plant in a Boolean table
    #[arg(value_parser = PossibleValuesParser::new(Preset::ALL.map(Preset::name).into_iter().chain(["parity", "junta", "tree"])))]
    preset: Option<String>,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Replace that folder if it holds a data set
    #[arg(long)]
    force: bool,
    #[arg(long, value_name = "N")]
    rows: Option<u64>,
    #[arg(long, value_name = "N")]
    test_rows: Option<u64>,
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[arg(long)]
    lift: bool,
    #[arg(long, value_parser = word::<Variant>())]
    labels: Option<Variant>,
    #[arg(long, value_parser = word::<Precision>())]
    dtype: Option<Precision>,
    #[arg(short)]
    k: Option<usize>,
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    noise: Option<f64>,
    #[command(flatten)]
    instance: InstanceArgs,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let Self { preset, labels, lift, dtype, k, noise, .. } = self;
        let (instance, readings) = self.instance.load()?;
        let job = Generate {
            problem: ProblemOptions { preset, instance, labels, lift, dtype, k, noise }
                .problem()?,
            rows: self.rows,
            test_rows: self.test_rows,
            shard: self.shard,
            seed: options.seed,
        };
        let generated = watched(|control| job.write(&self.out, self.force, control))?;
        Ok(readings.add_to(Report::of(&generated)?))
    }
}

//! `hardcase generate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hardcase_jobs::generate::{Precision, Preset, ProblemOptions, Variant};
use hardcase_jobs::{Generate, Shard};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use crate::instance::InstanceArgs;
use crate::options::Options;
use crate::progress::watched;
use crate::report::Report;

/// Write a data set whose optimal error is known, with its answer in key/
#[derive(clap::Args)]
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
    /// Training rows [default: the preset's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    rows: Option<u64>,
    /// Test rows [default: as many, up to 20000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    test_rows: Option<u64>,
    /// Write only part I of N, counting from 0; the parts join to the whole
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Write the Veronese features, on which the true classifier is linear
    #[arg(long)]
    lift: bool,
    /// The hard noise, a control on the same points, or labels that ignore the points [default: hard]
    #[arg(long, value_parser = one_of::<Variant>(&["hard", "clean", "invertible", "null"]))]
    labels: Option<Variant>,
    /// The type of the features [default: f64]
    #[arg(long, value_parser = one_of::<Precision>(&["f64", "f32"]))]
    dtype: Option<Precision>,
    /// The number of columns in a planted parity or junta, or the depth of a tree [default: 3]
    #[arg(short)]
    k: Option<usize>,
    /// The probability that a planted label is flipped [default: 0.1]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    noise: Option<f64>,
    #[command(flatten)]
    instance: InstanceArgs,
}

/// Parses the words that the manifest uses.
fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words)
        .try_map(|word| -> Result<T, value::Error> { T::deserialize(word.into_deserializer()) })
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

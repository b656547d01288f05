//! `hardcase generate`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hardcase_cube::{Class, Family, Seed};
use hardcase_gaussian::{Split, Variant};
use hardcase_io::data_set::{GaussianSet, Manifest, PlantedSet, Precision, Rows, Source};
use hardcase_io::printable;
use hardcase_query::Shard;
use rand::TryRng;
use rand::rngs::SysRng;
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use serde_json::json;

use crate::instance::{InstanceArgs, bound, preset_named};
use crate::options::Options;
use crate::report::Report;

const MOST_TEST_ROWS: u64 = 20_000;
const PLANTED_ROWS: u64 = 4096;

/// Write a data set whose optimal error is known, with its answer in key/
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase generate hard3 -o hard3
  hardcase generate linear --lift --labels invertible --seed 1 -o control
  hardcase generate hard4 --rows 10000000 --seed \"$SECRET\" --shard 0/8 -o part0
  hardcase generate parity -k 3 --dim 64 --noise 0.2 -o planted")]
pub(crate) struct Args {
    /// A Gaussian instance (`linear` is a demonstration, and not hard), or a concept to plant in a Boolean table
    #[arg(value_parser = ["linear", "hard3", "hard4", "parity", "junta", "tree"])]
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
        ensure!(
            self.shard.is_none() || options.seed.is_some(),
            "--shard needs --seed, the same for every shard, or they would not be parts of one data set"
        );
        let seed = options.seed.map_or_else(secret_seed, Ok)?;
        match self.preset.as_deref().and_then(|name| name.parse().ok()) {
            Some(family) => self.planted(family, seed),
            None => self.gaussian(seed),
        }
    }

    fn rows(&self, train: u64) -> Rows {
        let test = self.test_rows.unwrap_or(train.min(MOST_TEST_ROWS));
        Rows::new(train, test, self.shard.unwrap_or(Shard::WHOLE))
    }

    fn gaussian(&self, seed: Seed) -> Result<Report> {
        ensure!(
            self.k.is_none() && self.noise.is_none(),
            "-k and --noise are for parity, junta and tree"
        );
        let chosen =
            self.instance.choose(self.preset.as_deref().and_then(preset_named), self.rows)?;
        let set = GaussianSet {
            instance: chosen.instance.clone(),
            variant: self.labels.unwrap_or(Variant::Hard),
            rows: self.rows(chosen.rows),
            tolerance: chosen.tolerance,
            lift: self.lift,
            precision: self.dtype.unwrap_or(Precision::F64),
            class_names: chosen.class_names.clone(),
        };
        let manifest = set.write(seed, &self.out, self.force)?;
        let Source::Gaussian { instance: summary, constant_error, .. } = &manifest.source else {
            unreachable!("a Gaussian set has a Gaussian manifest")
        };
        let published = set.rows.train.saturating_add(set.rows.test);
        let (meaning, cautions) = match set.variant {
            Variant::Hard => (bound(summary), summary.cautions(published)),
            Variant::Null => {
                ("The labels ignore the points, so there is nothing to learn.".into(), vec![])
            }
            Variant::Clean | Variant::Invertible => {
                ("This is a control. It gives away the hard set of the same seed.".into(), vec![])
            }
        };
        let opening = |report: &mut Report| chosen.introduce(summary, report);
        let findings = format!(
            "{:.4}, and the best constant's is {constant_error:.4}.\n{meaning}",
            manifest.opt
        );
        Ok(self.report(
            &manifest,
            seed,
            opening,
            &findings,
            cautions.iter().map(ToString::to_string).collect(),
        ))
    }

    fn planted(&self, family: Family, seed: Seed) -> Result<Report> {
        ensure!(
            !(self.instance.any_but_dim()
                || self.lift
                || self.labels.is_some()
                || self.dtype.is_some()),
            "a planted {family} takes -k, --dim and --noise; the other parameters are for Gaussian sets"
        );
        let set = PlantedSet {
            class: Class { family, k: self.k.unwrap_or(3) },
            inputs: self.instance.dim().unwrap_or(64),
            noise: self.noise.unwrap_or(0.1),
            rows: self.rows(self.rows.unwrap_or(PLANTED_ROWS)),
        };
        let manifest = set.write(seed, &self.out, self.force)?;
        let opening = |report: &mut Report| {
            report.line(format!(
                "A planted {} on {} uniform bits, with noise {}",
                set.class, set.inputs, set.noise
            ));
        };
        Ok(self.report(&manifest, seed, opening, &format!("{:.4}.", manifest.opt), Vec::new()))
    }

    /// The seed itself appears nowhere, so that a report can be published too.
    fn report(
        &self,
        manifest: &Manifest,
        seed: Seed,
        opening: impl FnOnce(&mut Report),
        opt: &str,
        mut warnings: Vec<String>,
    ) -> Report {
        if seed.value() >> 80 == 0 {
            warnings.push("a short seed can be guessed, which gives the answer; for a challenge, leave --seed out or use 128 random bits".into());
        }
        let folder = self.out.to_string_lossy();
        let mut json = manifest.to_json();
        json["folder"] = json!(folder);
        json["warnings"] = json!(warnings);

        let mut report = Report::new(json);
        opening(&mut report);
        let [train, test] = [Split::Train, Split::Test].map(|split| manifest.rows.count(split));
        let shard = self.shard.map_or(String::new(), |shard| format!(" (shard {shard})"));
        let (folder, columns) = (printable(&folder), manifest.columns);
        report
            .line(format!("Wrote {folder}{shard}: {train} training and {test} test rows of {columns} features."))
            .line("Only its key/ folder holds the answer and the seed. The rest can be published.")
            .line("")
            .line(format!("The optimal error is {opt}"));
        for warning in warnings {
            report.line(format!("Warning: {warning}."));
        }
        report
    }
}

fn secret_seed() -> Result<Seed> {
    let mut bytes = [0; 16];
    SysRng.try_fill_bytes(&mut bytes).context("the system gave no randomness; pass --seed")?;
    Ok(Seed::new(u128::from_le_bytes(bytes)))
}

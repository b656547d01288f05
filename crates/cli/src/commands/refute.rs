//! `hardcase refute`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use hardcase_core::{Risk, Shard};
use hardcase_io::{Format, Input, Pla};
use hardcase_jobs::cube::Family;
use hardcase_jobs::options::{refuse, time_limit};
use hardcase_jobs::refute::{Gaps, Group, Part, Repeats};
use hardcase_jobs::{Objective, Refute};

use crate::help::{Deferred, of_job};
use crate::options::{Options, word};
use crate::progress;
use crate::report::Report;
use crate::searching::ClassArgs;
use crate::tables::TableArgs;

/// Are the labels associated with a few of the columns, or is there only what chance gives?
#[derive(clap::Args)]
#[command(completed_by(|command| of_job(command, &Refute::new(Family::Tree))))]
#[command(after_help = "Examples:
  hardcase refute data/switches.csv --class parity -k 3
  hardcase refute data/genotypes.tsv --class junta -k 2 --top 5
  hardcase refute data/switches.csv --class parity -k 4 --shard 0/8 --json")]
pub(crate) struct Args {
    /// A delimited table (gzip too), a .npy array or a PLA; `-` for standard input
    table: PathBuf,
    #[command(flatten)]
    class: ClassArgs,
    #[arg(long, value_parser = word::<Objective>())]
    objective: Option<Objective>,
    #[arg(long, value_name = "COL")]
    given: Vec<String>,
    #[arg(long, value_parser = word::<Repeats>())]
    repeats: Option<Repeats>,
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    #[arg(long, value_parser = word::<Gaps>())]
    gaps: Option<Gaps>,
    #[arg(long, value_name = "A")]
    level: Option<f64>,
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[arg(long, value_name = "S")]
    time_limit: Option<f64>,
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Give the whole search's result, from the --json output of every shard
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "shard")]
    merge: Vec<PathBuf>,
    /// The output of a PLA: an index from 0, or a name [default: 0]
    #[arg(long, value_name = "I")]
    output: Option<String>,
    #[command(flatten)]
    columns: TableArgs,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let defaults = Refute::new(self.class.class);
        let level = self.level.map(Risk::new).transpose().context("bad --level")?;
        let parts =
            self.merge.iter().map(|path| read_parts(path)).collect::<Result<Vec<_>>>()?.concat();
        let mut job = Refute {
            k: self.class.k,
            exhaustive: self.class.exhaustive,
            objective: self.objective.unwrap_or(defaults.objective),
            level: level.unwrap_or(defaults.level),
            top: self.top.unwrap_or(defaults.top),
            given: self.given,
            repeats: self.repeats,
            group: self.group.map(Group::Column),
            gaps: self.gaps.unwrap_or(defaults.gaps),
            shard: self.shard,
            time_limit: self.time_limit.map_or(Ok(defaults.time_limit), time_limit)?,
            seed: options.seed.unwrap_or(defaults.seed),
            ..defaults
        };
        let input = Input::open(&self.table)?;
        let table = if Format::of(&input) == Format::Pla {
            self.columns.forbid()?;
            refuse("each cube of a PLA is a group", [("group", job.group.is_some())])?;
            let examples = Pla::read(input)?.examples(self.output.as_deref())?;
            let table = examples.table();
            job.group = Some(Group::Cubes(examples.cubes));
            table
        } else {
            TableArgs::forbid_output(self.output.as_deref())?;
            self.columns.load_with(input, |columns| job.columns(columns))?
        };
        let found = progress::watched(|control| match self.merge.is_empty() {
            true => job.run(&table, control),
            false => job.merge(&table, &parts, control),
        })?;
        Ok(Report::in_one_form(&found, options)?.with_hints(found.hints()))
    }
}

/// The part of each shard's output in a file, which may hold several.
fn read_parts(path: &Path) -> Result<Vec<Part>> {
    #[derive(serde::Deserialize)]
    struct ShardOutput {
        part: Part,
    }
    let bytes = Input::open(path)?.into_bytes()?;
    let outputs = serde_json::Deserializer::from_slice(&bytes).into_iter::<ShardOutput>();
    let parts = outputs.map(|output| Ok(output?.part)).collect::<Result<_>>();
    parts.with_context(|| {
        format!("{} is not the output of `refute --shard I/N --json`", path.display())
    })
}

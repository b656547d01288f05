//! The options that every command takes.

use std::time::Duration;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hardcase_jobs::schema::{self, JsonSchema};
use hardcase_jobs::{Seed, options};
use serde::de::DeserializeOwned;

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Options {
    /// Print one JSON object instead of the report
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Seed of all randomness [default: 0, except in `generate`]
    #[arg(long, global = true)]
    pub(crate) seed: Option<Seed>,
    /// Worker threads, which change no result that a time limit does not cut short [default: all cores]
    #[arg(long, global = true, value_parser = threads)]
    pub(crate) threads: Option<usize>,
    /// Trace oracles and reductions on standard error
    #[arg(short, long, global = true)]
    pub(crate) verbose: bool,
}

/// Parses one of the words that `T` has in JSON, and lists them for the help and for completion.
pub(crate) fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + JsonSchema + Clone + Send + Sync + 'static,
{
    let words = schema::words_of::<T>().into_iter().map(|word| &*word.leak());
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}

fn threads(text: &str) -> anyhow::Result<usize> {
    Ok(options::threads(text.parse()?)?)
}

/// Parses how long a program may take.
pub(crate) fn seconds(text: &str) -> anyhow::Result<Duration> {
    options::time_limit(text.parse()?)?.context("a program cannot be given for ever")
}

//! The options that every command takes.

use std::time::Duration;

use hardcase_cube::Seed;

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
    #[arg(long, global = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// Trace oracles and reductions on standard error
    #[arg(short, long, global = true)]
    pub(crate) verbose: bool,
}

/// Parses a time limit.
pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number of seconds")
}

/// Parses a time limit that may be `inf`, for none.
pub(crate) fn seconds_or_inf(text: &str) -> Result<Duration, &'static str> {
    if text.parse() == Ok(f64::INFINITY) {
        return Ok(Duration::MAX);
    }
    seconds(text).or(Err("expected a positive number of seconds, or `inf`"))
}

//! What every front end checks of an option before it can make a job.

use std::time::Duration;

use hardcase_core::{Error, Result};

pub use crate::inapplicable::refuse;

/// The most worker threads. Each reserves a stack, so a mistyped count could exhaust the memory.
const MAX_THREADS: usize = 1024;

/// A number of worker threads.
///
/// # Errors
/// Unless it is from 1 to 1,024.
pub fn threads(count: usize) -> Result<usize> {
    match count {
        1..=MAX_THREADS => Ok(count),
        _ => Err(Error::out_of_range("threads", format_args!("from 1 to {MAX_THREADS}"), count)),
    }
}

/// The time limit of so many `seconds`. Infinity is no limit.
///
/// # Errors
/// Unless the number is positive.
pub fn time_limit(seconds: f64) -> Result<Option<Duration>> {
    match seconds > 0.0 {
        true => Ok(Duration::try_from_secs_f64(seconds).ok()),
        false => Err(Error::out_of_range("a time limit", "a positive number of seconds", seconds)),
    }
}

/// Serde's form of a time limit: seconds, with null or infinity for none.
pub(crate) mod in_seconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub(crate) fn serialize<S: Serializer>(
        limit: &Option<Duration>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        limit.map(|limit| limit.as_secs_f64()).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Duration>, D::Error> {
        let seconds = Option::deserialize(deserializer)?;
        super::time_limit(seconds.unwrap_or(f64::INFINITY)).map_err(de::Error::custom)
    }
}

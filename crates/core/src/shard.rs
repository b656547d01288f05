//! Work that is split between machines.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// One of several equal parts of a search or a data set, written `I/N` and counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// All of the work.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Part `index` of `count`.
    ///
    /// # Errors
    /// Unless `index` is below `count`.
    pub fn new(index: usize, count: usize) -> Result<Self> {
        if index >= count {
            return Err(Error::parameter(format!(
                "there is no shard {index} of {count}: shards count from 0, so I/N needs I < N"
            )));
        }
        Ok(Self { index, count })
    }

    /// I, the number of this part.
    pub fn index(self) -> usize {
        self.index
    }

    /// N, the number of parts.
    pub fn count(self) -> usize {
        self.count
    }

    /// This shard's stretch of `0..total`. Taken in order, the shards cover it exactly.
    pub fn part_of(self, total: u64) -> Range<u64> {
        let edge = |i: usize| (u128::from(total) * i as u128 / self.count as u128) as u64;
        edge(self.index)..edge(self.index + 1)
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) => Self::new(index, count),
            _ => Err(Error::parameter("a shard is written I/N, as in 0/4")),
        }
    }
}

#![doc = include_str!("../README.md")]

pub use hardcase_core::{Control, Error, ErrorKind, Hint, Progress, Result, Seed, Shard};
pub use hardcase_cube as cube;

#![doc = include_str!("../README.md")]

pub mod bounds;
mod control;
pub mod counting;
mod detached;
mod error;
mod measurement;
mod order;
mod pages;
mod parameter;
mod rate;
mod seed;
mod shard;
mod simd;
pub mod text;

pub use control::{Control, Forecast, Progress};
pub use detached::detached;
pub use error::{Error, ErrorKind, Hint, Place, Result};
pub use measurement::Measurement;
pub use order::{argmax, bisect, partition_point, try_partition_point};
pub use pages::{check_memory, prefer_huge_pages};
pub use parameter::{Probability, Risk, Tolerance};
pub use rate::Rate;
pub use seed::{Seed, mix};
pub use shard::Shard;
pub use simd::instruction_sets;

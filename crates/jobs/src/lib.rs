#![doc = include_str!("../README.md")]

pub mod audit;
mod chart;
mod source;
pub mod spectrum;

pub use audit::Audit;
pub use chart::Chart;
pub use source::Source;
pub use spectrum::Spectrum;

pub use hardcase_core::{Control, Error, ErrorKind, Hint, Progress, Result, Seed, Shard};
pub use hardcase_cube as cube;

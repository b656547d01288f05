#![doc = include_str!("../README.md")]

pub mod audit;
pub mod certify;
mod chart;
mod concept;
pub mod fit;
pub mod generate;
mod grid;
mod inapplicable;
pub mod learn;
mod model;
pub mod noise;
pub mod options;
pub mod predict;
pub mod reductions;
pub mod refute;
mod rules;
#[cfg(feature = "schema")]
pub mod schema;
pub mod score;
mod searching;
mod source;
pub mod spectrum;

pub use audit::Audit;
pub use certify::Certify;
pub use chart::Chart;
pub use concept::{NamedCell, NamedConcept};
pub use fit::Fit;
pub use generate::Generate;
pub use learn::Learn;
pub use model::Model;
pub use predict::Predict;
pub use refute::Refute;
pub use score::Score;
pub use source::Source;
pub use spectrum::Spectrum;

pub use hardcase_core::{Control, Error, ErrorKind, Hint, Progress, Result, Seed, Shard};
pub use hardcase_cube as cube;
pub use hardcase_search::{DecisionTree, Objective};
pub use hardcase_table as table;

#![doc = include_str!("../README.md")]
// A helper that several families share is unused where those are all left out.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_imports))]

#[cfg(feature = "audit")]
pub mod audit;
#[cfg(feature = "data-sets")]
pub mod certify;
#[cfg(feature = "charts")]
mod chart;
#[cfg(feature = "search")]
mod concept;
#[cfg(feature = "noise")]
pub mod fit;
#[cfg(feature = "data-sets")]
pub mod generate;
#[cfg(feature = "noise")]
mod grid;
#[cfg(feature = "halfspaces")]
pub mod halfspace;
mod inapplicable;
#[cfg(feature = "search")]
pub mod learn;
#[cfg(feature = "search")]
mod model;
#[cfg(feature = "noise")]
pub mod noise;
pub mod options;
#[cfg(feature = "search")]
pub mod predict;
#[cfg(feature = "audit")]
pub mod reductions;
#[cfg(feature = "search")]
pub mod refute;
#[cfg(feature = "search")]
mod rules;
#[cfg(feature = "schema")]
pub mod schema;
#[cfg(feature = "data-sets")]
pub mod score;
#[cfg(feature = "search")]
mod searching;
#[cfg(feature = "shapley")]
pub mod shapley;
#[cfg(feature = "spectra")]
mod source;
#[cfg(feature = "spectra")]
pub mod spectrum;
mod xml;

#[cfg(feature = "audit")]
pub use audit::Audit;
#[cfg(feature = "data-sets")]
pub use certify::Certify;
#[cfg(feature = "charts")]
pub use chart::Chart;
#[cfg(feature = "search")]
pub use concept::{NamedCell, NamedConcept};
#[cfg(feature = "noise")]
pub use fit::Fit;
#[cfg(feature = "data-sets")]
pub use generate::Generate;
#[cfg(feature = "halfspaces")]
pub use halfspace::{LearnHalfspace, Verify};
#[cfg(feature = "search")]
pub use learn::Learn;
#[cfg(feature = "search")]
pub use model::Model;
#[cfg(feature = "search")]
pub use predict::Predict;
#[cfg(feature = "search")]
pub use refute::Refute;
#[cfg(feature = "data-sets")]
pub use score::Score;
#[cfg(feature = "shapley")]
pub use shapley::Shapley;
#[cfg(feature = "spectra")]
pub use source::Source;
#[cfg(feature = "spectra")]
pub use spectrum::Spectrum;

pub use hardcase_core::{Control, Error, ErrorKind, Hint, Progress, Result, Seed, Shard};
pub use hardcase_cube as cube;
#[cfg(feature = "search")]
pub use hardcase_search::{DecisionTree, Objective};
pub use hardcase_table as table;

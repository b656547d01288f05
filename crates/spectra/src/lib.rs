#![doc = include_str!("../README.md")]

mod analysis;
mod answers;
mod boolean;
mod budget;
mod fitted;
mod fresh;
mod guided_tree;
mod hashed;
mod ladder;
mod learned;
mod real;
mod regression;
mod sampling;
#[cfg(feature = "shapley")]
mod shapley;
mod signs;
mod sparse;
mod terms;

pub use analysis::{Analysis, Basis};
pub use answers::RealBox;
pub use budget::Budget;
pub use hashed::HashedFinder;
pub use learned::Learned;
#[cfg(feature = "shapley")]
pub use shapley::{Game, ShapleySearch, Shares};
pub use sparse::SparseSpectrum;

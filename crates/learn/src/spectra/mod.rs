//! Spectra and concepts of a black box, from a budget of membership queries and no tuning.
//!
//! To follow or cancel any of these, give it a [`Watched`](hardcase_query::Watched) oracle.

mod analysis;
mod budget;
mod guided_tree;
mod heavy;
mod learned;
mod sampling;
mod sparse;
mod terms;

pub use analysis::{Analysis, Basis};
pub use budget::Budget;
pub use learned::Learned;
pub use sparse::SparseSpectrum;

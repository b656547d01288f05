//! Trees in the terms of their table: as models, as rules to read, as JSON and as pictures.

mod figure;
mod named;
mod tally;
mod tree;

pub use named::{NamedNode, NamedSplit};
pub(crate) use tally::Tally;
pub(crate) use tree::{DecisionTree, Names, Test};

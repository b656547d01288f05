//! Trees and juntas in the terms of their table: as models, as rules to read, and as JSON.

mod cells;
mod figure;
mod tree;
mod wording;

pub use cells::{Cells, NamedCell};
pub use tree::{DecisionTree, NamedNode, NamedSplit, Test};
pub(crate) use wording::write_rules;
pub use wording::{Names, Tally};

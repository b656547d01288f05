#![doc = include_str!("../README.md")]

mod candidate;
mod context;
mod contingency;
mod cost;
mod junta;
mod leaders;
mod objective;
mod parity;
mod parity_screen;
mod parity_stream;
mod parity_table;
mod plan;
mod ranking;
mod sampled;
mod screen;
mod search;
mod sets;
mod settings;
mod significance;
mod subsets;
mod table;
#[cfg(test)]
mod tests;
mod tiles;
mod transform;
mod tree;
mod trees;

pub use candidate::{Candidate, Cell, Form, Standing};
pub(crate) use contingency::{Contingency, Stratum, total_entropy};
pub(crate) use leaders::Entry;
pub use objective::Objective;
pub(crate) use ranking::Goal;
pub use sampled::ParityRounds;
pub use search::{Best, Search};
pub(crate) use sets::SetSearch;
pub(crate) use settings::Settings;
pub use significance::{PValue, Shortlist, Significance, SignificanceTest, Tested};
pub use table::{CodedColumn, CodedTable};
pub use tree::{
    FittedTree, FoundTrees, SplitTest, TreeColumn, TreeNode, TreeSearch, TreeSplit, TreeTable,
};
pub(crate) use trees::Trees;

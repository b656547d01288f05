#![doc = include_str!("../README.md")]

mod candidate;
mod cells;
mod coded;
mod contingency;
mod cost;
mod decision_tree;
mod deviance;
mod findings;
mod objective;
mod run;
mod search;
mod sets;
mod significance;
mod tally;
mod text;
mod tiles;
mod tree;

pub use candidate::{Candidate, Partition};
pub use coded::{CodedColumn, CodedTable};
pub use decision_tree::{DecisionTree, SplitTest, TreeNode, TreeSplit};
pub use findings::OddsRatio;
pub use objective::Objective;
pub use run::Best;
pub use search::Search;
pub use sets::ParityRounds;
pub use significance::{FoundSet, PValue, Shortlist, Significance, SignificanceTest, Tested};
pub use tally::Tally;
pub use tree::{FittedTree, FoundTrees, TreeSearch};

pub use hardcase_core::{Control, Error, Result, Risk, Seed, Shard};
pub use hardcase_cube as cube;
pub use hardcase_table as table;

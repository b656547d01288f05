#![doc = include_str!("../README.md")]

mod cells;
pub mod papers;
pub mod search;
pub mod significance;
pub mod spectra;

#[doc(no_inline)]
pub use papers::{
    BlancLangeQiaoTan, CoefficientFinder, Descent, Erm, GopalanKalaiKlivans, HashedFinder,
    Influences, JuntaLearner, KushilevitzMansour, testable,
};
pub use search::{
    Candidate, FittedTree, FoundTrees, Objective, Progress, Search, SplitTest, Standing,
    TreeColumn, TreeNode, TreeSearch, TreeSplit, TreeTable,
};
pub use significance::{Copies, Evidence, Method, Significance, SignificanceTest};
#[doc(no_inline)]
pub use spectra::{Analysis, Basis, Budget, Learned, SparseSpectrum};

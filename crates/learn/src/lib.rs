#![doc = include_str!("../README.md")]

mod black_box;
mod cells;
mod erm;
mod search;
mod significance;
pub mod testable;
mod uniform;

pub use black_box::{Analysis, Basis, Budget, Estimate, Learned, SparseSpectrum};
pub use erm::Erm;
pub use search::{Candidate, Objective, Progress, Search, Standing};
pub use significance::{Copies, Evidence, Method, Significance, SignificanceTest};
pub use uniform::{
    BlancLangeQiaoTan, CoefficientFinder, Descent, GopalanKalaiKlivans, HashedFinder, Influences,
    JuntaLearner, KushilevitzMansour,
};

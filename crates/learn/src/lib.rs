#![doc = include_str!("../README.md")]

mod cells;
mod erm;
mod search;
mod significance;
pub mod testable;

pub use erm::Erm;
pub use search::{Candidate, Progress, Search, Standing};
pub use significance::{Copies, Evidence, Method, Significance, SignificanceTest};

mod uniform;

pub use uniform::{
    BlancLangeQiaoTan, CoefficientFinder, Descent, GopalanKalaiKlivans, HashedFinder, Influences,
    JuntaLearner, KushilevitzMansour,
};

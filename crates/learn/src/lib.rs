#![doc = include_str!("../README.md")]

mod erm;
pub mod testable;
mod uniform;

pub use hardcase_cube as cube;
pub use hardcase_query as query;

pub use erm::Erm;
pub use hardcase_spectra::HashedFinder;
pub use uniform::{
    BlancLangeQiaoTan, CoefficientFinder, Descent, GopalanKalaiKlivans, Influences, JuntaLearner,
    KushilevitzMansour,
};

//! The learners that the testable-learning paper builds on or cites.
//!
//! [`Erm`] and those of [`testable`] are what the reductions take. The others are the classic
//! query learners for the uniform distribution (TLQ §4.2), which run on an MQ-SQ oracle.

mod erm;
pub mod testable;
pub(crate) mod uniform;

pub use erm::Erm;
pub use uniform::{
    BlancLangeQiaoTan, CoefficientFinder, Descent, GopalanKalaiKlivans, HashedFinder, Influences,
    JuntaLearner, KushilevitzMansour,
};

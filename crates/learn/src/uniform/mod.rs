//! The classic query learners for the uniform distribution (TLQ §4.2). None of them is testable.

mod blqt;
mod gkk;
mod gradient;
mod influence;
mod junta;
mod km;

pub use blqt::BlancLangeQiaoTan;
pub use gkk::{CoefficientFinder, Descent, GopalanKalaiKlivans};
pub use influence::Influences;
pub(crate) use influence::flips;
pub use junta::JuntaLearner;
pub use km::KushilevitzMansour;

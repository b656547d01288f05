#![doc = include_str!("../README.md")]

pub mod bounds;
pub mod classes;
mod examples;
mod learner;
mod meter;
mod oracle;
mod predictor;
pub mod statistical;
mod vectors;
mod watched;

pub use hardcase_core::{Control, Error, ErrorKind, Rate, Result, Risk, Tolerance};
pub use hardcase_cube as cube;

#[doc(no_inline)]
pub use classes::ConceptClass;
pub use examples::{BlockStream, NoisyExamples, Target};
pub use learner::{Outcome, Promise, Refuter, TestableLearner, Verdict};
pub use meter::{Cost, Metered};
pub use oracle::{BlackBox, ExampleOracle, MembershipOracle, Oracle, QueryAccess, SqOracle};
pub use predictor::{Hypothesis, Predictor};
pub use vectors::Vectors;
pub use watched::Watched;

#![doc = include_str!("../README.md")]

pub mod bounds;
mod examples;
mod learner;
mod meter;
mod oracle;
pub mod statistical;

pub use hardcase_core::{Control, Error, ErrorKind, Rate, Result, Risk, Shard, Tolerance};
pub use hardcase_cube as cube;

pub use examples::{BlockStream, NoisyExamples, Target};
pub use learner::{Hypothesis, Outcome, Promise, Refuter, TestableLearner, Verdict};
pub use meter::{Cost, Metered};
pub use oracle::{BlackBox, ExampleOracle, MembershipOracle, Oracle, QueryAccess, SqOracle};

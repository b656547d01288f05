#![doc = include_str!("../README.md")]

pub mod bounds;
mod error;
mod examples;
mod learner;
mod meter;
mod oracle;
mod parameter;
mod rate;
mod shard;
pub mod statistical;

pub use hardcase_cube as cube;

pub use error::{Error, Result};
pub use examples::{BlockStream, NoisyExamples, Target};
pub use learner::{Hypothesis, Outcome, Promise, Refuter, TestableLearner, Verdict};
pub use meter::{Cost, Metered};
pub use oracle::{BlackBox, ExampleOracle, MembershipOracle, Oracle, QueryAccess, SqOracle};
pub use parameter::{Risk, Tolerance};
pub use rate::Rate;
pub use shard::Shard;

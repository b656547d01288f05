#![doc = include_str!("../README.md")]

mod algebra;
mod any_marginal;
mod certificate;
mod check;
mod exact;
mod forster;
mod halfspace;
mod point_set;
mod search;
pub mod testable;

pub use any_marginal::{ForsterClassifier, ForsterLearner};
pub use certificate::ErrorCertificate;
pub use forster::Forster;
pub use halfspace::Halfspace;
pub use point_set::PointSet;
pub use search::{ErrorBound, HalfspaceSearch};

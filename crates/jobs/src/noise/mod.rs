//! Auditing, estimating and applying a matrix of label noise.

mod apply;
mod check;
mod conclusion;
mod embedding;
mod estimate;
mod findings;
mod infer;
mod inferred;
pub(crate) mod matching;
mod pairing;
mod report;
mod review;

pub use apply::{Applied, Apply};
pub use check::{Check, Checked, Verdict};
pub use estimate::{Estimate, Estimated};
pub use hardcase_io::{LabelledMatrix, Probabilities};
pub use hardcase_noise::{Counts, NoiseMatrix, Signal};
pub use infer::Infer;
pub use inferred::{Inferred, Reviewed, Scorer, Suspect};
pub use review::{ReviewLine, ReviewSheet};

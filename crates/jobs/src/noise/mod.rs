//! Auditing, estimating and applying a matrix of label noise.

mod apply;
mod check;
mod estimate;
pub(crate) mod matching;
mod report;

pub use apply::{Applied, Apply};
pub use check::{Check, Checked, Verdict};
pub use estimate::{Estimate, Estimated};
pub use hardcase_io::LabelledMatrix;
pub use hardcase_noise::{Counts, NoiseMatrix};

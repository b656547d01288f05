#![doc = include_str!("../README.md")]

mod algebra;
mod audit;
mod condition;
mod corrupt;
mod counts;
mod decomposition;
mod family;
mod inference;
mod matrix;
mod softmax;
mod text;
mod veronese;
mod zeros;

pub use audit::{HullDistance, NoiseAudit, NoiseVerdict, SamplingFloor};
pub use condition::{HardCondition, Violation};
pub use counts::Counts;
pub use decomposition::Decomposition;
pub use family::FamilyError;
pub use hardcase_core::{Control, Seed};
pub use inference::{Doubt, Folds, Measured, NoiseEstimate, Pick, Review, Shortlists, Signal};
pub use matrix::{MatrixError, NoiseMatrix};
pub use softmax::{Bulk, Classifier, Features, FitError, Indicators, Loss, Softmax, Trained};
pub use veronese::{LiftError, Veronese};
pub use zeros::large_zeros;

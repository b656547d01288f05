//! Label-noise matrices: audit, corruption and loss-corrected linear learners.

mod condition;
mod decomposition;
mod matrix;
mod pages;
mod veronese;

pub use condition::{HardCondition, Violation};
pub use decomposition::Decomposition;
pub use matrix::{MatrixError, NoiseMatrix};
pub use pages::large_zeros;
pub use veronese::{LiftError, Veronese};

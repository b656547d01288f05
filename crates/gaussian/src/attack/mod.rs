//! Ways to find the hidden direction, each of which works where the lower bound allows it to.

mod comb;
mod first_moment;
mod periodogram;
mod second_moment;
mod spectral;

pub use comb::CombLearner;
pub use first_moment::FirstMoment;
pub use periodogram::{Peak, Periodogram};
pub use spectral::SpectralLearner;

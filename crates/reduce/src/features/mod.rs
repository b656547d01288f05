//! From a refuter to a relevant variable, and from there to juntas and noisy parities (TLQ §3.3).

mod junta;
mod parity;
mod select;

use hardcase_query::cube::{Sample, Seed};
use rand::RngExt;

pub use junta::LearnJunta;
pub use parity::LearnNoisyParity;
pub use select::SelectFeature;

/// The sample with these variables replaced by fair coins, and its labels left alone.
///
/// With the variables `0..ℓ`, examples of f become examples of the stochastic function f^{>ℓ}
/// (TLQ Definition 3.2).
pub fn rerandomise(
    sample: Sample,
    variables: impl IntoIterator<Item = usize>,
    seed: Seed,
) -> Sample {
    let mut rng = seed.rng();
    let (mut points, labels) = sample.into_parts();
    for i in variables {
        points.update_plane(i, |plane| rng.fill(plane));
    }
    Sample::new(points, labels)
}

//! A testable learner of your own, put through the reductions of the paper on testable learning.
//!
//! Both jobs take rows that were drawn independently from the uniform distribution on the cube, and
//! shuffle them first, so their order does not matter. [`Filter`] also takes any other marginal and type of point.

mod boost;
mod filter;

use hardcase_core::{Result, Seed};
use hardcase_cube::{Marginal, PointBatch, Sample};
use hardcase_query::TestableLearner;
use hardcase_reduce::{Calibration, RefuteByFiltering};
use rand::seq::SliceRandom;

pub use boost::{Boost, BoostedClassifier};
pub use filter::{Filter, FilterReport};

/// Algorithm 1 at the sizes that tell fair coins from labels with this rate of `noise`.
fn calibrated<P: PointBatch, L: TestableLearner<P>>(
    learner: L,
    marginal: &impl Marginal<P>,
    noise: f64,
) -> Result<RefuteByFiltering<L, P>> {
    let sizes = Calibration::against_fair_coins(learner.promise().c() * noise)?;
    RefuteByFiltering::calibrated(learner, marginal, sizes)
}

fn shuffled<P: PointBatch>(sample: &Sample<P>, seed: Seed) -> Sample<P> {
    let mut order = Vec::from_iter(0..sample.len());
    order.shuffle(&mut seed.rng());
    sample.gather(&order)
}

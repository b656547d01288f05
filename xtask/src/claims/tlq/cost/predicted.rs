//! The work that each method should take, up to a constant factor, from its description alone.

use hardcase_core::counting::{binomial, binomial_sum};

use super::NOISE;
use super::learners::SAMPLED_DELTA;

/// The work on n variables, for a parity of k.
pub(super) type Prediction = fn(usize, usize) -> f64;

pub(super) fn each_variable(n: usize, _: usize) -> f64 {
    (n + 1) as f64
}

pub(super) fn each_parity(n: usize, k: usize) -> f64 {
    binomial_sum(n, k)
}

/// Bit sampling with a meet in the middle, at c = 2. The lower-order terms matter at these sizes.
pub(super) fn rounds_of_sampling(n: usize, k: usize) -> f64 {
    let (larger, smaller) = (k.div_ceil(2), k / 2);
    let first = (n * larger).div_ceil(k);
    let (left, right) = (binomial_sum(first, larger), binomial_sum(n - first, smaller));
    // A round lists both sides, visits 2ᵇ buckets, and screens the pairs that share one.
    let steps = |b: i32| left + right + 2f64.powi(b) + left * right / 2f64.powi(b);
    // It meets a parity that the split divides rightly and that is right on b + 1 rows.
    let split = binomial(first, larger) * binomial(n - first, smaller) / binomial(n, k);
    let meets = |error: f64, b: i32| split * (1.0 - error).powi(b + 1);
    // The learner picks b for the worst labels, on which it must rule out an error of 1/2c.
    let worst_case = |b: &i32| steps(*b) / meets(0.25, *b);
    let b = (0..24).min_by(|x, y| worst_case(x).total_cmp(&worst_case(y))).unwrap_or(0);
    // It runs until it has met the parity, and for long enough to rule out half of its error.
    let least = (SAMPLED_DELTA / 2.0).ln() / (1.0 - meets(NOISE / 2.0, b)).ln();
    let success = meets(NOISE, b);
    steps(b) * (least + (1.0 - success).powf(least) / success)
}

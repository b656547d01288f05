//! Sample sizes from concentration bounds. A size too large for `usize` saturates.

use libm::{log, log1p, sqrt};

use crate::{Risk, Tolerance};

/// Samples that bring the mean of a [0, 1] variable within ε: ⌈ln(2/δ) / 2ε²⌉.
///
/// Hoeffding's inequality, on both tails.
pub fn hoeffding_samples(epsilon: Tolerance, delta: Risk) -> usize {
    hoeffding_samples_one_sided(epsilon, delta.split(2))
}

/// Samples that keep that mean from straying by ε in one given direction: ⌈ln(1/δ) / 2ε²⌉.
pub fn hoeffding_samples_one_sided(epsilon: Tolerance, delta: Risk) -> usize {
    (-log(delta.get()) / (2.0 * epsilon.get() * epsilon.get())).ceil() as usize
}

/// The ε that `samples` reach on both tails: √(ln(2/δ) / 2m).
pub fn hoeffding_radius(samples: usize, delta: Risk) -> f64 {
    sqrt(log(2.0 / delta.get()) / (2.0 * samples as f64))
}

/// Samples on which the concept with the fewest errors is within ε of the best in a finite class:
/// ⌈2·ln((|C| + 1)/δ) / ε²⌉.
///
/// No concept may look ε/2 better than it is, and the best may not look ε/2 worse.
pub fn erm_samples(ln_class_size: f64, epsilon: Tolerance, delta: Risk) -> usize {
    let ln_events = ln_class_size + log1p(libm::exp(-ln_class_size));
    (2.0 * (ln_events - log(delta.get())) / (epsilon.get() * epsilon.get())).ceil() as usize
}

/// Trials that give K `successes` when each succeeds with probability at least `rate`:
/// ⌈(K + L + √(L² + 2KL)) / rate⌉ with L = ln(1/δ).
///
/// This solves Chernoff's bound exp(−(μ − K)² / 2μ) = δ for the mean μ.
pub fn trials_for_successes(successes: usize, rate: f64, delta: Risk) -> usize {
    let k = successes as f64;
    let l = -log(delta.get());
    ((k + l + sqrt(l * l + 2.0 * k * l)) / rate).ceil() as usize
}

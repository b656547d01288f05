//! Tests of the public API.

mod attacks;
mod classifiers;
mod golden;
mod halfspaces;
mod instances;
mod mixtures;
mod oracles;
mod own_bases;
mod sampling;

use hardcase_gaussian::noise::{HardCondition, NoiseMatrix};
use hardcase_gaussian::query::{Risk, bounds};
use hardcase_gaussian::{HiddenFamily, Instance};
use ndarray::array;

/// Combs under the matrix of Equation (1).
fn three_classes(delta: f64, xi: f64, m: usize) -> HiddenFamily {
    Instance::new(HardCondition::equation_1(), delta, xi, m, 2).unwrap().family().clone()
}

/// Combs under a matrix whose mixed row is the first, with weights 0.6, 0 and 0.4.
fn mixed_class_first(delta: f64, xi: f64, m: usize) -> HiddenFamily {
    let h = array![
        [0.42, 0.36, 0.0, 0.22],
        [0.4, 0.6, 0.0, 0.0],
        [0.4, 0.0, 0.6, 0.0],
        [0.45, 0.0, 0.0, 0.55]
    ];
    let condition = HardCondition::find(&NoiseMatrix::new(h).unwrap()).unwrap();
    Instance::new(condition, delta, xi, m, 2).unwrap().family().clone()
}

/// Compares the mean of independent values in [0, 1] with their expectation.
/// Correct code fails on at most one seed in 10⁹ (Hoeffding).
#[track_caller]
fn assert_mean(values: impl IntoIterator<Item = impl Into<f64>>, expected: f64) {
    let (count, sum) =
        values.into_iter().fold((0, 0.0), |(count, sum), x| (count + 1, sum + x.into()));
    let mean = sum / count as f64;
    let slack = bounds::hoeffding_radius(count, Risk::new(1e-9).unwrap());
    assert!((mean - expected).abs() <= slack, "{mean} is not {expected} ± {slack}");
}

#[track_caller]
fn assert_refused<T>(result: hardcase_gaussian::Result<T>, cause: &str) {
    let message = result.err().expect("it is refused").to_string();
    assert!(message.contains(cause), "{message}");
}

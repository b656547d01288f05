//! Predictions against the optimum.

use std::fmt::{self, Display, Formatter};

use hardcase_core::bisect;
use hardcase_noise::NoiseMatrix;
use hardcase_query::{Risk, bounds};
use serde::Serialize;

use crate::error::require;
use crate::{Error, Result};

/// The probability that a confidence interval misses: the customary 5%.
const RISK: Risk = Risk::constant(0.05);

/// How well some predictions do on test points whose true classes are known.
///
/// Errors are averaged over the label noise (MLC Lemma 4.3). The predictions must be made without the
/// test points' noisy labels, which often equal their true classes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Scored {
    /// The number of test rows.
    pub rows: usize,
    /// The expected error on the test points, from their true classes and the noise matrix.
    pub error: f64,
    /// With probability 0.95, the error on the whole distribution is this close to `error`.
    pub error_radius: f64,
    /// `error`, less that of the true classifier on the same points.
    pub excess: f64,
    /// With probability 0.95, the excess on the whole distribution is in this interval.
    pub excess_interval: [f64; 2],
    /// The fraction of predictions that are not the true class.
    pub clean_error: f64,
    /// The least possible error on the distribution.
    pub opt: f64,
    /// The error of the best constant, for a Gaussian set.
    pub constant_error: Option<f64>,
}

impl Scored {
    /// Scores one prediction for each true class in `truth`, on a distribution whose least error is `opt`.
    ///
    /// # Errors
    /// If there are no rows, the two lengths differ, or a class is not one of the matrix.
    pub fn new(
        noise: &NoiseMatrix,
        opt: f64,
        truth: &[usize],
        predictions: &[usize],
    ) -> Result<Self> {
        let rows = truth.len();
        let classes = noise.classes();
        if predictions.len() != rows {
            return Err(Error::data(format!(
                "there are {} predictions for {rows} test rows",
                predictions.len()
            )));
        }
        require(rows > 0, "the number of test rows", "at least 1", 0.0)?;
        let mut labels = predictions.iter().enumerate().chain(truth.iter().enumerate());
        if let Some((row, &class)) = labels.find(|&(_, &class)| class >= classes) {
            return Err(Error::data(format!(
                "row {row} is given class {class}, but the classes are 0 to {}",
                classes - 1
            )));
        }
        let parts = noise.decompose_labels(truth, predictions);
        let wrong = truth.iter().zip(predictions).filter(|(truth, guess)| truth != guess).count();
        Ok(Self {
            rows,
            error: parts.error(),
            error_radius: bounds::hoeffding_radius(rows, RISK),
            excess: parts.excess,
            excess_interval: excess_interval(noise, parts.excess, rows),
            clean_error: wrong as f64 / rows as f64,
            opt,
            constant_error: None,
        })
    }
}

/// A point of class j that is given class i adds Hⱼⱼ − Hⱼᵢ to the excess, which is bounded. Hoeffding's
/// bound in its relative-entropy form keeps the interval narrow near 0, where good predictors are.
fn excess_interval(noise: &NoiseMatrix, excess: f64, rows: usize) -> [f64; 2] {
    let h = noise.entries();
    let losses = || h.indexed_iter().map(|((j, _), entry)| h[[j, j]] - entry);
    let least = losses().fold(0.0, f64::min);
    let range = losses().fold(0.0, f64::max) - least;
    if range == 0.0 {
        return [0.0; 2];
    }
    let mean = ((excess - least) / range).clamp(0.0, 1.0);
    let term = |p: f64, q: f64| if p > 0.0 { p * libm::log(p / q) } else { 0.0 };
    let is_plausible = |q: f64| {
        rows as f64 * (term(mean, q) + term(1.0 - mean, 1.0 - q)) <= libm::log(2.0 / RISK.get())
    };
    let ends = [bisect(0.0..mean, |q| !is_plausible(q)), bisect(mean..1.0, is_plausible)];
    ends.map(|end| least + range * end)
}

impl Display for Scored {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self {
            error,
            error_radius,
            excess,
            excess_interval: [low, high],
            clean_error,
            opt,
            ..
        } = self;
        writeln!(
            f,
            "Error             {error:.4} ± {error_radius:.4} (95%), averaged over the label noise"
        )?;
        writeln!(f, "Optimal error     {opt:.4}")?;
        if let Some(constant_error) = self.constant_error {
            writeln!(f, "Constant's error  {constant_error:.4}")?;
        }
        writeln!(
            f,
            "Excess            {excess:.4} (95%: {low:.4} to {high:.4}) over the true classifier on the same points"
        )?;
        writeln!(f, "Wrong classes     {:.2}% of the predictions", 100.0 * clean_error)
    }
}

//! Predictions against the optimum.

use hardcase_noise::NoiseMatrix;
use hardcase_query::{Risk, bounds};
use serde::Serialize;

use crate::error::require;
use crate::{Error, Result};

/// How well some predictions do on test points whose true classes are known.
///
/// Errors are averaged over the label noise (MLC Lemma 4.3), so copying noisy labels gains nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    /// The number of test points.
    pub rows: usize,
    /// The expected error against noisy labels on these points.
    pub error: f64,
    /// With probability 0.95, the predictor's error on the whole distribution is this close to `error`.
    pub error_radius: f64,
    /// `error`, less that of the true classifier on the same points.
    pub excess: f64,
    /// The fraction of predictions that are not the true class.
    pub clean_error: f64,
}

impl Score {
    /// Scores one prediction for each true class in `truth`.
    ///
    /// # Errors
    /// If there are no rows, the two lengths differ, or a class is not one of the matrix.
    pub fn new(noise: &NoiseMatrix, truth: &[usize], predictions: &[usize]) -> Result<Self> {
        let rows = truth.len();
        let classes = noise.classes();
        if predictions.len() != rows {
            return Err(Error::PredictionCount { predictions: predictions.len(), rows });
        }
        require(rows > 0, "the number of test rows", "at least 1", 0.0)?;
        let mut labels = predictions.iter().enumerate().chain(truth.iter().enumerate());
        if let Some((row, &class)) = labels.find(|&(_, &class)| class >= classes) {
            return Err(Error::NoSuchClass { row, class, classes });
        }
        let parts = noise.decompose_labels(truth, predictions);
        let wrong = truth.iter().zip(predictions).filter(|(truth, guess)| truth != guess).count();
        Ok(Self {
            rows,
            error: parts.error(),
            error_radius: bounds::hoeffding_radius(rows, Risk::new(0.05).expect("a probability")),
            excess: parts.excess,
            clean_error: wrong as f64 / rows as f64,
        })
    }
}

//! Kearns's simulation: statistical queries about the true classes, from noisy labels.

use hardcase_core::Control;
use hardcase_noise::NoiseMatrix;
use hardcase_query::{Error, Oracle, Result, SqOracle, Tolerance};
use ndarray::{Array2, ArrayView1};

use crate::{Steps, TestFunction};

/// The STAT oracle of the true classes, made from that of labels with invertible noise H.
///
/// For a query q it asks for Σⱼ (H⁻¹)_yj·q(x, j), whose mean over the noisy label y is q at the
/// true class. So any SQ learner of clean labels learns under H, on the same marginal. It takes
/// [`Steps`], and any other query as a `&dyn TestFunction`.
///
/// # Guarantee
/// An answer is within its tolerance whenever the inner oracle's is.
///
/// # Cost
/// One query of the inner oracle, at a tolerance that is finer by the [`blow_up`](Self::blow_up).
///
/// # Source
/// Kearns's, for two labels, as MLC §1 cites it. MLC's hard matrices are singular, so it cannot apply to them.
#[derive(Clone, Debug)]
pub struct Denoised<O> {
    noisy: O,
    /// H⁻¹ over the blow-up, so that a mixture of values in [−1, 1] stays there.
    weights: Array2<f64>,
    blow_up: f64,
}

impl<O> Denoised<O> {
    /// Wraps an oracle whose labels went through `noise`.
    ///
    /// # Errors
    /// If that matrix is singular.
    pub fn new(noisy: O, noise: &NoiseMatrix) -> Result<Self> {
        let inverse = noise.inverse().ok_or_else(|| {
            Error::precondition("the noise matrix is singular, so no query can undo it")
        })?;
        let row_norms = inverse.rows().into_iter().map(|row| row.fold(0.0, |sum, x| sum + x.abs()));
        let blow_up = row_norms.fold(1.0, f64::max);
        Ok(Self { noisy, weights: inverse / blow_up, blow_up })
    }

    /// ‖H⁻¹‖_∞, which is at most √k over the smallest singular value of H. The rows behind an
    /// answer grow as its square.
    pub fn blow_up(&self) -> f64 {
        self.blow_up
    }
}

impl<O: Oracle> Oracle for Denoised<O> {
    fn dim(&self) -> usize {
        self.noisy.dim()
    }

    fn control(&self) -> Control {
        self.noisy.control()
    }
}

impl<O: SqOracle<Steps>> SqOracle<Steps> for Denoised<O> {
    fn expect(&mut self, query: &Steps, tolerance: Tolerance) -> Result<f64> {
        let finer = Tolerance::new(tolerance.get() / self.blow_up)?;
        Ok(self.blow_up * self.noisy.expect(&query.mixed(&self.weights)?, finer)?)
    }
}

impl<'q, O> SqOracle<dyn TestFunction + 'q> for Denoised<O>
where
    O: for<'a> SqOracle<dyn TestFunction + 'a>,
{
    fn expect(&mut self, query: &(dyn TestFunction + 'q), tolerance: Tolerance) -> Result<f64> {
        let finer = Tolerance::new(tolerance.get() / self.blow_up)?;
        let mixed = |point: ArrayView1<f64>, label: usize| {
            // A label that H lacks gives NaN, which an oracle refuses.
            if label >= self.weights.nrows() {
                return f64::NAN;
            }
            let weights = self.weights.row(label).into_iter().enumerate();
            let sum: f64 = weights.map(|(class, weight)| weight * query.value(point, class)).sum();
            // Rounding may take a sum just past ±1. A query that is truly out of range stays so.
            sum * (1.0 - 1e-14)
        };
        Ok(self.blow_up * self.noisy.expect(&mixed, finer)?)
    }
}

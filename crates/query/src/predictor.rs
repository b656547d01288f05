//! Hypotheses, whose evaluation may fail.

use hardcase_cube::{Batch, Bits, Function, PointBatch, Sample};

use crate::Result;

/// What a learner returns. No reduction needs it to belong to the class.
pub type Hypothesis<P = Batch> = Box<dyn Predictor<P>>;

/// Anything that labels points. Every [`Function`] is one that cannot fail; one that runs a program
/// or a refuter can.
pub trait Predictor<P: PointBatch = Batch>: Send + Sync {
    /// The label of each point.
    ///
    /// # Errors
    /// Those of whatever stands behind it.
    fn predict(&self, points: &P) -> Result<Bits>;

    /// The fraction of `sample` that it gets wrong.
    ///
    /// # Errors
    /// Those of [`predict`](Self::predict).
    fn error_on(&self, sample: &Sample<P>) -> Result<f64> {
        let errors = self.predict(sample.points())?.distance(sample.labels());
        Ok(errors as f64 / sample.len() as f64)
    }

    /// Ends its use. Call it before trusting the predictions.
    ///
    /// # Errors
    /// A fault that shows only at the end, as when a program gave more answers than it was asked for.
    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }

    /// The function on the cube that it is, unless it can fail.
    fn into_function<'a>(self: Box<Self>) -> Option<Box<dyn Function + 'a>>
    where
        Self: 'a,
    {
        None
    }
}

impl<F: Function> Predictor for F {
    fn predict(&self, points: &Batch) -> Result<Bits> {
        Ok(self.eval(points))
    }

    fn into_function<'a>(self: Box<Self>) -> Option<Box<dyn Function + 'a>>
    where
        Self: 'a,
    {
        Some(self)
    }
}

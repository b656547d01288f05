//! Testable learners of halfspaces over Gaussian points: one that keeps its promise, and three
//! textbook mistakes.

mod flawed;
mod moments;
mod tester;

use hardcase_query::cube::{Bits, PointBatch};
use hardcase_query::{Predictor, Result, Vectors};
use ndarray::ArrayView2;

pub use flawed::{FlawedLearner, Mistake};
pub use tester::{HalfspaceTester, TestedHalfspace};

use crate::Halfspace;

impl Predictor<Vectors> for Halfspace {
    fn predict(&self, points: &Vectors) -> Result<Bits> {
        Ok(points.rows().map(|point| self.contains(point)).collect())
    }
}

fn as_array(points: &Vectors) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape((points.len(), points.dim()), points.values()).expect("it has that size")
}

//! An SQ learner of clean labels, and an oracle over fixed rows to run it on.

use hardcase_core::argmax;
use hardcase_gaussian::TestFunction;
use hardcase_query::{Oracle, Result, SqOracle, Tolerance};
use ndarray::{ArrayView1, ArrayView2};

use super::CLASSES;

/// The steps of the perceptron: enough to bring the claim's classes within 1%.
const STEPS: usize = 15;

/// Answers with the mean over its rows, so the number of rows decides the true tolerance.
pub(super) struct Means<'a>(pub(super) ArrayView2<'a, f64>, pub(super) &'a [usize]);

impl Oracle for Means<'_> {
    fn dim(&self) -> usize {
        self.0.ncols()
    }
}

impl<Q: TestFunction + ?Sized> SqOracle<Q> for Means<'_> {
    fn expect(&mut self, query: &Q, _: Tolerance) -> Result<f64> {
        let values = self.0.rows().into_iter().zip(self.1).map(|(x, &y)| query.value(x, y));
        Ok(values.sum::<f64>() / self.1.len() as f64)
    }
}

/// One row of weights for each class.
type Weights = [[f64; 3]; CLASSES];

/// The multiclass perceptron on points of three dimensions, scaled to length 1, with each update
/// averaged by queries. It knows nothing of noise.
pub(super) fn perceptron(
    oracle: &mut impl for<'a> SqOracle<dyn TestFunction + 'a>,
) -> Result<Weights> {
    let mut weights = Weights::default();
    for _ in 0..STEPS {
        let before = weights;
        for (class, axis) in (1..CLASSES).flat_map(|class| [0, 1, 2].map(|axis| (class, axis))) {
            let update = |x: ArrayView1<f64>, label: usize| {
                let push = f64::from(label == class) - f64::from(predict(&before, x) == class);
                push * x[axis] / (x[0] * x[0] + x[1] * x[1] + x[2] * x[2]).sqrt()
            };
            let step = oracle.expect(&update, Tolerance::constant(0.01))?;
            // The updates of all classes sum to 0, so that of class 0 needs no query.
            weights[class][axis] += step;
            weights[0][axis] -= step;
        }
    }
    Ok(weights)
}

pub(super) fn predict(weights: &Weights, x: ArrayView1<f64>) -> usize {
    argmax(weights.map(|w| w[0] * x[0] + w[1] * x[1] + w[2] * x[2]))
}

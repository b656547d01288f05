//! The first-moment attack.

use hardcase_query::{SqOracle, Tolerance};
use ndarray::{Array2, ArrayView2};

use crate::direction::{inner, unit};
use crate::{AnyBases, HiddenFamily, Integrable, IntervalRule, Steps};

/// A statistical query must be bounded, so a coordinate is read through a staircase on ±`RANGE`.
const RANGE: f64 = 6.0;
const STAIRS: usize = 49;

/// Finds v from the class means. Shifting the teeth moves them: E\[x | y\] = μ_y·v, with μ_y of order ξ.
///
/// So E\[μ_y·x\] = b₁·v, where b₁ = Σ H_ky μ_y² is the first term of the correlation series. This is why
/// the certificate is weak at tolerances below √b₁.
#[derive(Clone, Debug)]
pub struct FirstMoment<'a, B = AnyBases> {
    family: &'a HiddenFamily<B>,
    /// μ_y over the largest |μ_y|.
    weights: Vec<f64>,
    /// The length of E\[weight_y·x\].
    signal: f64,
}

impl<'a, B: Integrable> FirstMoment<'a, B> {
    /// It knows the family, but not the direction.
    pub fn new(family: &'a HiddenFamily<B>) -> Self {
        let means = family.label_means();
        let largest = means.iter().fold(f64::MIN_POSITIVE, |largest, mean| mean.abs().max(largest));
        let weights: Vec<f64> = means.iter().map(|mean| mean / largest).collect();
        let products: Vec<f64> =
            means.iter().zip(&weights).map(|(mean, weight)| mean * weight).collect();
        let signal = inner(family.matrix().row(family.condition().mixed_class()), &products);
        Self { family, weights, signal }
    }

    /// The weighted mean of a sample, scaled to length 1, unless it is 0.
    ///
    /// # Guarantee
    /// Its squared cosine with v is about n·b₁/(n·b₁ + N).
    ///
    /// # Panics
    /// If there is not one label per point, or a label is not a class.
    #[track_caller]
    pub fn direction(&self, points: ArrayView2<f64>, labels: &[usize]) -> Option<Vec<f64>> {
        assert_eq!(points.nrows(), labels.len(), "one label per point");
        let mut sum = ndarray::Array1::zeros(points.ncols());
        for (x, &label) in points.rows().into_iter().zip(labels) {
            sum.scaled_add(self.weights[label], &x);
        }
        unit(&sum.to_vec()).ok()
    }

    /// A tolerance at which the oracle can turn [`learn`](Self::learn)'s direction by at most about `angle`.
    ///
    /// # Errors
    /// If that is not between 0 and 1, as when the class means do not shift.
    pub fn tolerance(&self, dim: usize, angle: f64) -> hardcase_query::Result<Tolerance> {
        Tolerance::new(angle * self.signal / (RANGE * (dim as f64).sqrt()))
    }

    /// The same attack as a statistical-query learner.
    ///
    /// # Cost
    /// N queries, one for each coordinate.
    ///
    /// # Errors
    /// Those of the oracle.
    pub fn learn<O>(
        &self,
        oracle: &mut O,
        tolerance: Tolerance,
    ) -> hardcase_query::Result<IntervalRule>
    where
        O: SqOracle<Steps> + ?Sized,
    {
        let dim = oracle.dim();
        let _span = tracing::debug_span!("first_moment", dim).entered();
        let height = |stair: f64| 2.0 * stair / (STAIRS - 1) as f64 - 1.0;
        let cuts: Vec<f64> = (1..STAIRS).map(|stair| RANGE * height(stair as f64 - 0.5)).collect();
        let values = Array2::from_shape_fn((STAIRS, self.weights.len()), |(stair, label)| {
            height(stair as f64) * self.weights[label]
        });
        let read = |coordinate: usize| {
            let axis: Vec<f64> = (0..dim).map(|i| f64::from(i == coordinate)).collect();
            let query =
                Steps::new(&axis, cuts.clone(), values.clone()).expect("the stairs are bounded");
            oracle.expect(&query, tolerance)
        };
        let mean = (0..dim).map(read).collect::<Result<Vec<f64>, _>>()?;
        let constant = || IntervalRule::constant(self.family.condition().mixed_class(), dim);
        Ok(IntervalRule::along(self.family, &mean).unwrap_or_else(|_| constant()))
    }
}

//! Test functions for statistical queries on real vectors with k labels.

use std::f64::consts::FRAC_1_SQRT_2;

use ndarray::{Array2, ArrayView1};

use crate::direction::{inner, unit};
use crate::error::require;
use crate::{HiddenDirection, Integrable, Result};

/// A statistical query q(x, y), with values in \[−1, 1\] (MLC Definition 3.1). Closures qualify.
pub trait TestFunction {
    /// The value q(x, y) at a point and a label.
    fn value(&self, point: ArrayView1<f64>, label: usize) -> f64;
}

impl<F: Fn(ArrayView1<f64>, usize) -> f64 + ?Sized> TestFunction for F {
    fn value(&self, point: ArrayView1<f64>, label: usize) -> f64 {
        self(point, label)
    }
}

/// A step function of one projection u·x and of the label. Its expectation can be computed exactly.
#[derive(Clone, Debug, PartialEq)]
pub struct Steps {
    direction: Vec<f64>,
    cuts: Vec<f64>,
    values: Array2<f64>,
}

impl Steps {
    /// q(x, y) = `values[[c, y]]`, where c counts the sorted `cuts` at or below u·x.
    /// u is `direction` scaled to length 1.
    ///
    /// # Errors
    /// Unless the cuts are finite and sorted, there is one more row of values than cuts, every value
    /// lies in [−1, 1], and `direction` can be scaled to length 1.
    pub fn new(direction: &[f64], cuts: Vec<f64>, values: Array2<f64>) -> Result<Self> {
        let rows = values.nrows();
        require(
            rows == cuts.len() + 1,
            "the number of steps",
            "one more than the cuts",
            rows as f64,
        )?;
        for (&cut, next) in cuts.iter().zip(cuts.iter().skip(1).chain([&f64::INFINITY])) {
            require(
                cut.is_finite() && cut <= *next,
                "each cut",
                "finite and at most the next",
                cut,
            )?;
        }
        for &value in &values {
            require(value.abs() <= 1.0, "a test function's value", "from −1 to 1", value)?;
        }
        Ok(Self { direction: unit(direction)?, cuts, values })
    }

    /// (coordinates, labels).
    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.direction.len(), self.values.ncols())
    }

    /// The query whose value at label y is Σⱼ `weights[[y, j]]`·q(x, j). No row's weights may sum
    /// to more than 1 in size.
    pub(crate) fn mixed(&self, weights: &Array2<f64>) -> Result<Self> {
        let labels = self.values.ncols();
        require(
            labels == weights.ncols(),
            "a query's labels",
            "those of the noise",
            labels as f64,
        )?;
        let values = self.values.dot(&weights.t()).mapv(|value| value.clamp(-1.0, 1.0));
        Ok(Self { values, ..self.clone() })
    }

    /// E q when u·x follows N(mean, spread²) and the label follows `labels`, as a function of the mean.
    fn smoothed(&self, labels: ArrayView1<f64>, spread: f64) -> impl Fn(f64) -> f64 {
        let labels = labels.to_vec();
        let heights: Vec<f64> =
            self.values.rows().into_iter().map(|step| inner(step, &labels)).collect();
        let scale = FRAC_1_SQRT_2 / spread.max(f64::MIN_POSITIVE);
        move |mean| {
            let above = |cut: &f64| libm::erfc((cut - mean) * scale) / 2.0;
            let jumps = heights
                .windows(2)
                .zip(&self.cuts)
                .map(|(pair, cut)| (pair[1] - pair[0]) * above(cut));
            heights[0] + jumps.sum::<f64>()
        }
    }
}

impl TestFunction for Steps {
    fn value(&self, point: ArrayView1<f64>, label: usize) -> f64 {
        let z = inner(point, &self.direction);
        self.values[[self.cuts.partition_point(|&cut| cut <= z), label]]
    }
}

impl<B: Integrable> HiddenDirection<B> {
    /// E q, by quadrature along v: given v·x = z, u·x is N(ρz, 1 − ρ²) with ρ = u·v.
    ///
    /// # Panics
    /// If the query has another dimension or another number of labels.
    #[track_caller]
    pub fn expectation(&self, query: &Steps) -> f64 {
        assert_eq!(
            query.shape(),
            (self.dim(), self.noise().classes()),
            "the query has the wrong shape"
        );
        let Some(v) = self.direction() else { return self.null_expectation(query) };
        let rho = inner(&query.direction, v);
        // 1 − ρ² would lose every digit when u is close to v.
        let across: Vec<f64> = query.direction.iter().zip(v).map(|(u, v)| u - rho * v).collect();
        let spread = inner(&across, &across).sqrt();

        let around =
            |cut: &f64| [-8.0, -4.0, -2.0, 0.0, 2.0, 4.0, 8.0].map(|k| (cut + k * spread) / rho);
        let mut breaks: Vec<f64> =
            query.cuts.iter().flat_map(around).filter(|z| z.is_finite()).collect();
        breaks.sort_by(f64::total_cmp);

        let family = self.family();
        let window = self.family().bases().window();
        let given = |class| query.smoothed(self.noise().row(class), spread);
        let outside = given(family.condition().mixed_class());
        let under = |base| {
            let inside = given(family.class_of(base));
            let at = |z: f64| if window.contains(&z) { inside(rho * z) } else { outside(rho * z) };
            family.weight(base) * family.bases().mean(base, &breaks, at)
        };
        (0..family.bases().count()).map(under).sum()
    }

    pub(crate) fn null_expectation(&self, query: &Steps) -> f64 {
        query.smoothed(self.noise().row(self.family().condition().mixed_class()), 1.0)(0.0)
    }
}

//! The filtered distribution point by point, on cubes small enough to list.

use hardcase_query::cube::{Batch, Bits, Function, Marginal, Probability};
use hardcase_query::{Error, Result, Risk};
use libm::{log, sqrt};
use rand::{Rng, RngExt};

/// ‖D‖₂·√(ln(2/δ) / 2), given ‖D‖₂²: how far Σ D(x)·X(x) strays from its mean, except with
/// probability δ, when the X(x) are independent and each has a range of length 1.
///
/// Over the draw of a p-biased f, this bounds |Z − p(1 − p)| (TLQ Lemma 3.2). Divided by
/// p(1 − p), it bounds how far a concept's error moves under the filter (Claim 3.3).
pub fn concentration_radius(collision_probability: f64, risk: Risk) -> f64 {
    sqrt(collision_probability * log(2.0 / risk.get()) / 2.0)
}

/// A refutation instance in full: Dₓ(x) and y(x) = Pr[y = 1 | x] at every point.
#[derive(Clone, Debug)]
pub struct LabelledLaw {
    cube: Batch,
    masses: Vec<f64>,
    label_means: Vec<f64>,
}

impl LabelledLaw {
    /// The most variables. A law of this size takes 300 MiB.
    pub const MAX_VARIABLES: usize = 24;

    /// The law that [`NoisyExamples`](hardcase_query::NoisyExamples) samples from.
    ///
    /// # Errors
    /// If the cube is too large to list, or the marginal does not know its masses.
    pub fn new(
        marginal: &impl Marginal,
        concept: &impl Function,
        noise: Probability,
    ) -> Result<Self> {
        let dim = marginal.dim();
        if dim > Self::MAX_VARIABLES {
            return Err(Error::limit(format!(
                "a distribution can be listed on at most {} variables, not {dim}",
                Self::MAX_VARIABLES
            )));
        }
        let cube = Batch::counting(dim, 0..1 << dim);
        let masses = Vec::from_iter(cube.points().map(|point| marginal.mass(&point)));
        if masses[0].is_nan() {
            return Err(Error::unsupported("a distribution can be listed only if it has a `mass`"));
        }
        let label_mean = |one| if one { 1.0 - noise.get() } else { noise.get() };
        let label_means = concept.eval(&cube).iter().map(label_mean).collect();
        Ok(Self { cube, masses, label_means })
    }

    /// p, the mean label.
    pub fn bias(&self) -> f64 {
        self.error_of(&false)
    }

    /// The error of a function g, Pr[g(x) ≠ y].
    pub fn error_of(&self, g: &impl Function) -> f64 {
        let values = g.eval(&self.cube);
        let points = self.masses.iter().zip(&self.label_means).zip(values.iter());
        points.map(|((mass, y), one)| mass * if one { 1.0 - y } else { *y }).sum()
    }

    /// Definition 3.1: D(x) = Dₓ(x)·(p(1 − y(x))(1 − f(x)) + (1 − p)·y(x)·f(x)) / Z.
    ///
    /// # Errors
    /// If the filter would keep no example.
    pub fn filter(&self, f: &impl Function) -> Result<FilteredLaw> {
        let p = self.bias();
        let values = f.eval(&self.cube);
        let points = self.masses.iter().zip(&self.label_means).zip(values.iter());
        let mut masses: Vec<f64> = points
            .map(|((mass, y), one)| mass * if one { (1.0 - p) * y } else { p * (1.0 - y) })
            .collect();
        let normaliser: f64 = masses.iter().sum();
        if normaliser <= 0.0 {
            return Err(Error::precondition(
                "the filter keeps no example: both labels must occur, and f must agree with some",
            ));
        }
        masses.iter_mut().for_each(|mass| *mass /= normaliser);
        Ok(FilteredLaw { cube: self.cube.clone(), masses, normaliser })
    }
}

/// The filtered distribution D of one function f.
#[derive(Clone, Debug)]
pub struct FilteredLaw {
    cube: Batch,
    masses: Vec<f64>,
    normaliser: f64,
}

impl FilteredLaw {
    /// Z, the probability that the filter keeps an example.
    pub fn normaliser(&self) -> f64 {
        self.normaliser
    }

    /// D(x), by truth-table index.
    pub fn masses(&self) -> &[f64] {
        &self.masses
    }

    /// Pr[f(x) ≠ g(x)] for x drawn from D.
    pub fn distance(&self, f: &impl Function, g: &impl Function) -> f64 {
        let mut differ = f.eval(&self.cube);
        differ ^= &g.eval(&self.cube);
        differ.ones().map(|x| self.masses[x]).sum()
    }
}

impl Marginal for FilteredLaw {
    fn dim(&self) -> usize {
        self.cube.dim()
    }

    fn sample(&self, count: usize, rng: &mut dyn Rng) -> Batch {
        let running_sum = |sum: &mut f64, mass: &f64| {
            *sum += mass;
            Some(*sum)
        };
        let below: Vec<f64> = self.masses.iter().scan(0.0, running_sum).collect();
        let mut index = || {
            let level = rng.random_range(0.0..below[below.len() - 1]);
            below.partition_point(|&sum| sum <= level)
        };
        self.cube.gather(&(0..count).map(|_| index()).collect::<Vec<_>>())
    }

    fn mass(&self, point: &Bits) -> f64 {
        self.masses[point.words().first().map_or(0, |&index| index as usize)]
    }

    fn collision_probability(&self) -> f64 {
        self.masses.iter().map(|mass| mass * mass).sum()
    }
}

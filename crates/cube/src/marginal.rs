//! Distributions of points.

use rand::Rng;

use crate::coins::toss;
use crate::{Batch, Bits, Probability};

/// A distribution D over {0,1}ⁿ, or over another type of point. Examples and audits need only its first two methods.
///
/// ```
/// use hardcase_cube::{Batch, Marginal, rand::Rng};
///
/// /// Uniform points whose first variable is stuck at 1.
/// struct Stuck(usize);
///
/// impl Marginal for Stuck {
///     fn dim(&self) -> usize { self.0 }
///     fn sample(&self, count: usize, rng: &mut dyn Rng) -> Batch {
///         let mut points = Batch::uniform(self.0, count, rng);
///         points.fix(0, true);
///         points
///     }
/// }
/// ```
pub trait Marginal<P = Batch>: Send + Sync {
    /// The number of variables.
    fn dim(&self) -> usize;

    /// `count` independent points.
    fn sample(&self, count: usize, rng: &mut dyn Rng) -> P;

    /// The probability of one point of the cube, or NaN if it is not known. Exact oracles need it.
    fn mass(&self, _point: &Bits) -> f64 {
        f64::NAN
    }

    /// An upper bound on ‖D‖₂² = Σ D(x)², the probability that two independent points are equal.
    /// The reductions need a small one, and refuse the default.
    fn collision_probability(&self) -> f64 {
        1.0
    }
}

impl<P, M: Marginal<P> + ?Sized> Marginal<P> for &M {
    fn dim(&self) -> usize {
        (**self).dim()
    }

    fn sample(&self, count: usize, rng: &mut dyn Rng) -> P {
        (**self).sample(count, rng)
    }

    fn mass(&self, point: &Bits) -> f64 {
        (**self).mass(point)
    }

    fn collision_probability(&self) -> f64 {
        (**self).collision_probability()
    }
}

/// The uniform distribution on this many variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uniform(pub usize);

impl Marginal for Uniform {
    fn dim(&self) -> usize {
        self.0
    }

    fn sample(&self, count: usize, rng: &mut dyn Rng) -> Batch {
        Batch::uniform(self.0, count, rng)
    }

    fn mass(&self, _: &Bits) -> f64 {
        self.collision_probability()
    }

    fn collision_probability(&self) -> f64 {
        (-(self.0 as f64)).exp2()
    }
}

/// Independent variables: variable i is 1 with the i-th probability.
#[derive(Clone, Debug, PartialEq)]
pub struct Product(pub Vec<Probability>);

impl Marginal for Product {
    fn dim(&self) -> usize {
        self.0.len()
    }

    fn sample(&self, count: usize, rng: &mut dyn Rng) -> Batch {
        Batch::from_planes(self.dim(), count, |i, plane| plane.fill_with(|| toss(self.0[i], rng)))
    }

    fn mass(&self, point: &Bits) -> f64 {
        self.0
            .iter()
            .zip(point.iter())
            .map(|(p, one)| if one { p.get() } else { 1.0 - p.get() })
            .product()
    }

    fn collision_probability(&self) -> f64 {
        self.0.iter().map(|p| p.get() * p.get() + (1.0 - p.get()) * (1.0 - p.get())).product()
    }
}

//! The points of an instance, and where they lie relative to its target.

use hardcase_query::cube::{Bits, KeyedFunction, Marginal, PointBatch, Probability};
use hardcase_query::{Predictor, Vectors};
use rand::{Rng, RngExt};
use rand_distr::{ChiSquared, StandardNormal};

use super::instance::{Cloud, HalfspaceInstance, Teeth};
use crate::direction::{inner, random_direction, unit};
use crate::{Bases, Construction, Error, Mixtures, Result};

/// The teeth lie within this many standard deviations of 0: the most that pancakes take, which
/// puts the most points on the middle tooth.
const EDGE: f64 = 2.5;
/// The number of nested parts.
const PARTS: usize = 3;
/// The share of the space from which a decoy's points come.
const DECOY_SHARE: f64 = 1.0 / 8.0;

/// The standard Gaussian in this many dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StandardGaussian(pub usize);

impl Marginal<Vectors> for StandardGaussian {
    fn dim(&self) -> usize {
        self.0
    }

    fn sample(&self, count: usize, rng: &mut dyn Rng) -> Vectors {
        Vectors::new(self.0, (0..count * self.0).map(|_| rng.sample(StandardNormal)).collect())
    }

    fn collision_probability(&self) -> f64 {
        0.0
    }
}

/// The halfspace normal·x > offset, with a unit vector along its boundary.
#[derive(Clone)]
pub(super) struct Plane {
    normal: Vec<f64>,
    offset: f64,
    along: Vec<f64>,
}

impl Plane {
    pub(super) fn margin(&self, point: &[f64]) -> f64 {
        inner(point, &self.normal) - self.offset
    }

    pub(super) fn sideways(&self, point: &[f64]) -> f64 {
        inner(point, &self.along)
    }
}

impl Predictor<Vectors> for Plane {
    fn predict(&self, points: &Vectors) -> Result<Bits> {
        Ok(points.rows().map(|point| self.margin(point) > 0.0).collect())
    }
}

/// The marginal of an instance.
pub(super) struct Geometry {
    pub(super) target: Plane,
    /// For a decoy, it is 1 on the part of the space that holds the points.
    pub(super) support: Option<KeyedFunction>,
    cloud: Cloud,
    /// The unit normal of the mirror that takes the first axis to the hidden direction.
    mirror: Vec<f64>,
    teeth: Option<Mixtures>,
    chi_squared: Option<ChiSquared<f64>>,
}

impl Geometry {
    pub(super) fn new(instance: &HalfspaceInstance, dim: usize) -> Result<Self> {
        let HalfspaceInstance { cloud, offset, tilt, key, .. } = *instance;
        let rng = &mut key.child(0).rng();
        let hidden = random_direction(dim, rng);
        let across = orthogonal_to(&hidden, rng)?;
        let tilted = |(v, u): (&f64, &f64)| libm::cos(tilt) * v + libm::sin(tilt) * u;
        let normal = Vec::from_iter(hidden.iter().zip(&across).map(tilted));
        let along = orthogonal_to(&normal, rng)?;
        let mut mirror = hidden;
        mirror[0] -= 1.0;
        let teeth =
            |Teeth { count, fill }| Mixtures::new(Construction::thin_pancakes(count, EDGE, fill)?);
        let share = Probability::new(DECOY_SHARE)?;
        Ok(Self {
            target: Plane { normal, offset, along },
            support: cloud.decoy.then(|| KeyedFunction::new(share, key.child(1))),
            cloud,
            mirror: unit(&mirror)?,
            teeth: cloud.teeth.map(teeth).transpose()?,
            chi_squared: cloud
                .degrees
                .map(ChiSquared::new)
                .transpose()
                .map_err(Error::parameter)?,
        })
    }

    /// One point, whether or not it is in the support of a decoy.
    fn draw(&self, point: &mut [f64], mut rng: &mut dyn Rng) {
        point.fill_with(|| rng.sample(StandardNormal));
        if let Some(teeth) = &self.teeth {
            point[0] = teeth.draw(0, &mut rng).position;
        }
        if let Some((chi_squared, degrees)) = self.chi_squared.zip(self.cloud.degrees) {
            let factor = (degrees / rng.sample(chi_squared)).sqrt();
            point.iter_mut().for_each(|x| *x *= factor);
        }
        if let Some(ratio) = self.cloud.nesting {
            let part = rng.random_range(0..PARTS);
            let axes = (point.len() * (part + 1)).div_ceil(PARTS);
            point[axes..].fill(0.0);
            point.iter_mut().for_each(|x| *x /= ratio.powi(part as i32));
        }
        add(point, -2.0 * inner(&*point, &self.mirror), &self.mirror);
        if self.cloud.nesting.is_some() {
            add(point, self.target.offset, &self.target.normal);
        }
        if let Some(decades) = self.cloud.squeeze {
            let kept = libm::exp10(-decades * rng.random::<f64>());
            add(point, (kept - 1.0) * self.target.margin(point), &self.target.normal);
        }
    }
}

impl Marginal<Vectors> for Geometry {
    fn dim(&self) -> usize {
        self.mirror.len()
    }

    fn sample(&self, count: usize, rng: &mut dyn Rng) -> Vectors {
        let dim = self.dim();
        let mut values = Vec::with_capacity(count * dim);
        while values.len() < count * dim {
            let mut drawn = vec![0.0; count * dim];
            drawn.chunks_mut(dim).for_each(|point| self.draw(point, rng));
            let drawn = Vectors::new(dim, drawn);
            let Some(support) = &self.support else { return drawn };
            values.extend_from_slice(drawn.select(&support.values(&drawn)).values());
        }
        values.truncate(count * dim);
        Vectors::new(dim, values)
    }
}

/// Adds `times`·`direction` to `point`.
fn add(point: &mut [f64], times: f64, direction: &[f64]) {
    point.iter_mut().zip(direction).for_each(|(x, u)| *x += times * u);
}

/// A random unit vector at right angles to the unit vector `direction`.
fn orthogonal_to(direction: &[f64], rng: &mut impl Rng) -> Result<Vec<f64>> {
    let mut other = random_direction(direction.len(), rng);
    let overlap = inner(&other, direction);
    add(&mut other, -overlap, direction);
    unit(&other)
}

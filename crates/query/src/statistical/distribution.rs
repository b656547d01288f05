//! The distribution under a statistical query.

use std::sync::{Arc, OnceLock};

use hardcase_cube::{Batch, Conjunction, Marginal, Seed};

use super::Test;
use crate::{Error, Result};

/// A distribution over the cube: a learner's D*, or the marginal behind an exact oracle.
#[derive(Clone)]
pub struct Distribution {
    dim: usize,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Subcube(Conjunction),
    /// A marginal, and its masses by truth-table index once they are needed.
    Any(Arc<dyn Marginal>, Arc<OnceLock<Vec<f64>>>),
}

impl Distribution {
    /// The most variables over which an expectation with no closed form is enumerated.
    pub const MAX_ENUMERATED: usize = 24;
    /// The same on a subcube, which needs no table of masses. Proposition 4.3 starts near 25.
    pub const MAX_ENUMERATED_SUBCUBE: usize = 30;

    /// The uniform distribution on the whole cube.
    pub fn uniform(dim: usize) -> Self {
        Self { dim, kind: Kind::Subcube(Conjunction::default()) }
    }

    /// The uniform distribution on the points that meet `subcube`, of which there must be some.
    ///
    /// # Errors
    /// If it names a variable past `dim`, or gives one both values.
    pub fn subcube(dim: usize, subcube: Conjunction) -> Result<Self> {
        if !subcube.variables().chain([dim]).is_sorted_by(|a, b| a < b) {
            return Err(Error::parameter(format!(
                "a subcube gives one value each to some of the {dim} variables, unlike {:?}",
                subcube.literals()
            )));
        }
        Ok(Self { dim, kind: Kind::Subcube(subcube) })
    }

    /// Any distribution. Exact answers over it come from enumeration.
    pub fn any(marginal: impl Marginal + 'static) -> Self {
        Self { dim: marginal.dim(), kind: Kind::Any(Arc::new(marginal), Arc::default()) }
    }

    /// The number of variables.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The probability that two independent points are equal, ‖D‖₂².
    pub fn collision_probability(&self) -> f64 {
        match &self.kind {
            Kind::Subcube(subcube) => (subcube.literals().len() as f64 - self.dim as f64).exp2(),
            Kind::Any(marginal, _) => marginal.collision_probability(),
        }
    }

    /// E\[φ(x)\], exactly.
    ///
    /// # Errors
    /// If the test has no short Fourier expansion, and the cube is too large to enumerate.
    pub fn mean(&self, test: &Test) -> Result<f64> {
        match (test, self.as_subcube(), test.polynomial()) {
            (Test::Constant(value), ..) => Ok(*value),
            (_, Some(subcube), Some(polynomial)) => Ok(polynomial.restricted(subcube).mean()),
            _ => self.enumerate(|points| Ok(test.values(points))),
        }
    }

    /// The subcube on which this is uniform, if it was built from one.
    pub fn as_subcube(&self) -> Option<&Conjunction> {
        match &self.kind {
            Kind::Subcube(subcube) => Some(subcube),
            Kind::Any(..) => None,
        }
    }

    pub(super) fn sample(&self, count: usize, seed: Seed) -> Batch {
        match &self.kind {
            Kind::Subcube(subcube) => {
                moved_into(subcube, Batch::uniform(self.dim, count, &mut seed.rng()))
            }
            Kind::Any(marginal, _) => marginal.sample(count, &mut seed.rng()),
        }
    }

    /// The expectation of `values`, summed over every point of the cube.
    pub(super) fn enumerate(&self, values: impl Fn(&Batch) -> Result<Vec<f64>>) -> Result<f64> {
        const BLOCK: usize = 1 << 12;
        let most = match self.kind {
            Kind::Subcube(_) => Self::MAX_ENUMERATED_SUBCUBE,
            Kind::Any(..) => Self::MAX_ENUMERATED,
        };
        if self.dim > most {
            return Err(Error::unsupported(format!(
                "an exact answer on {} variables needs a subcube, a shift, and functions with short \
                 Fourier expansions or a small `support`; otherwise use at most {most} variables, or a sampled oracle",
                self.dim
            )));
        }
        let len = 1 << self.dim;
        let block = |start: usize| Batch::counting(self.dim, start..(start + BLOCK).min(len));
        let starts = (0..len).step_by(BLOCK);
        let sum = |start| match &self.kind {
            Kind::Subcube(subcube) => {
                Ok(values(&moved_into(subcube, block(start)))?.iter().sum::<f64>() / len as f64)
            }
            Kind::Any(marginal, masses) => {
                let points = starts.clone().flat_map(|start| block(start).points());
                let masses = masses.get_or_init(|| points.map(|x| marginal.mass(&x)).collect());
                if masses[0].is_nan() {
                    return Err(Error::unsupported("an exact answer needs the marginal's `mass`"));
                }
                Ok(values(&block(start))?.iter().zip(&masses[start..]).map(|(v, m)| v * m).sum())
            }
        };
        starts.clone().map(sum).sum()
    }
}

fn moved_into(subcube: &Conjunction, mut points: Batch) -> Batch {
    subcube.literals().iter().for_each(|&(i, value)| points.fix(i, value));
    points
}

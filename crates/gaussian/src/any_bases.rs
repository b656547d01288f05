//! The two kinds of base distribution that an instance can have.

use std::ops::RangeInclusive;

use ndarray::Array2;
use rand::Rng;

use crate::hermite::gaussian;
use crate::{Bases, Combs, Draw, Integrable, Mixtures, Result, Wide};

/// The base distributions of an [`Instance`](crate::Instance).
#[derive(Clone, Debug)]
pub enum AnyBases {
    /// The paper's combs, whose integrals are known far below the range of `f64`.
    Combs(Combs),
    /// Any finite mixtures.
    Mixtures(Mixtures),
}

/// Evaluates an expression on the bases inside.
macro_rules! either {
    ($any:expr, $bases:ident => $value:expr) => {
        match $any {
            AnyBases::Combs($bases) => $value,
            AnyBases::Mixtures($bases) => $value,
        }
    };
}

impl AnyBases {
    /// The combs, if that is what they are.
    pub fn combs(&self) -> Option<&Combs> {
        if let Self::Combs(combs) = self { Some(combs) } else { None }
    }

    /// The mixtures, if that is what they are.
    pub fn mixtures(&self) -> Option<&Mixtures> {
        if let Self::Mixtures(mixtures) = self { Some(mixtures) } else { None }
    }

    /// The density of base distribution i at z.
    pub fn density(&self, base: usize, z: f64) -> f64 {
        either!(self, bases => bases.density(base, z))
    }

    /// Aᵢ(z)/φ(z).
    pub(crate) fn density_ratio(&self, base: usize, z: f64) -> f64 {
        match self {
            Self::Combs(combs) => combs.density_ratio(base, z),
            Self::Mixtures(mixtures) => {
                mixtures.density(base, z) / gaussian(z).max(f64::MIN_POSITIVE)
            }
        }
    }
}

impl From<Combs> for AnyBases {
    fn from(combs: Combs) -> Self {
        Self::Combs(combs)
    }
}

impl From<Mixtures> for AnyBases {
    fn from(mixtures: Mixtures) -> Self {
        Self::Mixtures(mixtures)
    }
}

impl Bases for AnyBases {
    fn count(&self) -> usize {
        either!(self, bases => bases.count())
    }

    fn intervals(&self, base: usize) -> Vec<RangeInclusive<f64>> {
        either!(self, bases => bases.intervals(base))
    }

    fn window(&self) -> RangeInclusive<f64> {
        either!(self, bases => bases.window())
    }

    fn margin(&self) -> Wide {
        either!(self, bases => bases.margin())
    }

    fn resolution(&self) -> Wide {
        either!(self, bases => bases.resolution())
    }

    fn inner_mass(&self) -> Wide {
        either!(self, bases => bases.inner_mass())
    }

    fn outer_mass(&self) -> Wide {
        either!(self, bases => bases.outer_mass())
    }

    #[inline]
    fn draw(&self, base: usize, rng: &mut impl Rng) -> Draw {
        either!(self, bases => bases.draw(base, rng))
    }

    fn check(&self) -> Result<()> {
        either!(self, bases => bases.check())
    }
}

impl Integrable for AnyBases {
    fn hermite(&self, degree: usize) -> Array2<Wide> {
        either!(self, bases => bases.hermite(degree))
    }

    fn chi(&self) -> Array2<Wide> {
        either!(self, bases => bases.chi())
    }

    fn envelope(&self, base: usize) -> f64 {
        either!(self, bases => bases.envelope(base))
    }

    fn mean(&self, base: usize, breaks: &[f64], f: impl Fn(f64) -> f64) -> f64 {
        either!(self, bases => bases.mean(base, breaks, f))
    }

    fn rounding(&self) -> f64 {
        either!(self, bases => bases.rounding())
    }

    fn check_integrals(&self) -> Result<()> {
        either!(self, bases => bases.check_integrals())
    }
}

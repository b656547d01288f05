//! Random instances, and random changes to one.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use rand::{Rng, RngExt};

use super::instance::{Cloud, FlipOrder, Flips, HalfspaceInstance, Teeth};
use crate::Seed;

impl HalfspaceInstance {
    /// An instance on this `cloud` with a random target, and this `rate` of flips in a random place.
    pub fn random(cloud: Cloud, rate: f64, seed: Seed) -> Self {
        let rng = &mut seed.child(0).rng();
        // A tooth hides something from a learner only if the boundary runs inside it.
        let is_central = cloud.teeth.is_some() || rng.random();
        Self {
            cloud,
            offset: if is_central { 0.0 } else { rng.random_range(0.0..1.0) },
            tilt: if cloud.teeth.is_some() { 0.0 } else { rng.random_range(0.0..FRAC_PI_2) },
            flips: Flips::anywhere(rate, rng),
            key: seed.child(1),
        }
    }

    /// A neighbour, for a search that climbs: one of its marginal, target and flips is changed.
    #[must_use]
    pub fn mutated(mut self, seed: Seed) -> Self {
        let rng = &mut seed.rng();
        let step = rng.random_range(-0.2..0.2);
        let Self { cloud, offset, tilt, flips, .. } = &mut self;
        match rng.random_range(0..7) {
            0 => cloud.toggle(rng),
            1 => *offset = (*offset + step).clamp(0.0, 2.0),
            2 => *tilt = (*tilt + step).clamp(0.0, FRAC_PI_2),
            3 => *flips = Flips::anywhere(flips.rate(), rng),
            4 => flips.depth = (flips.depth + step).clamp(0.0, 1.0),
            5 => flips.mass = (flips.mass + step).clamp(0.0, 1.0),
            _ => flips.density = (flips.density + step).clamp(0.0, 1.0),
        }
        self
    }
}

impl Flips {
    /// This `rate` of flips, in a random stretch of a random order.
    fn anywhere(rate: f64, rng: &mut impl Rng) -> Self {
        use FlipOrder::*;
        let order = one_of([ByDistance, ByMargin, ByAngle, ByDiagonal], rng);
        // The far end has the points that pull hardest on a convex loss.
        let depth = one_of([0.0, rng.random(), 1.0], rng);
        // Every label is wrong there, or the labels are coins, or the flips are thinly spread.
        let density = one_of([1.0, 0.5, rate.sqrt(), rate], rng).max(rate);
        Self { order, depth, mass: if rate > 0.0 { rate / density } else { 0.0 }, density }
    }
}

impl Cloud {
    /// Every departure from the Gaussian at once, each at a random strength.
    pub(super) fn wildest(rng: &mut impl Rng) -> Self {
        Self {
            // Fewer teeth hide more points in the middle one, and more teeth match more moments.
            teeth: Some(Teeth {
                count: one_of([3, 3, 5], rng),
                fill: log_uniform(1e-6..1e-2, rng),
            }),
            // Student's t has no mean at 1 degree, and no fourth moment up to 4.
            degrees: Some(log_uniform(1.0..4.0, rng)),
            // Together these keep margins above 10⁻¹², so that rounding changes no label.
            nesting: Some(log_uniform(10.0..1000.0, rng)),
            squeeze: Some(rng.random_range(2.0..6.0)),
            decoy: true,
        }
    }

    /// Adds one departure, or takes it away if it is there.
    fn toggle(&mut self, rng: &mut impl Rng) {
        let wild = Self::wildest(rng);
        match rng.random_range(0..5) {
            0 => self.teeth = self.teeth.xor(wild.teeth),
            1 => self.degrees = self.degrees.xor(wild.degrees),
            2 => self.nesting = self.nesting.xor(wild.nesting),
            3 => self.squeeze = self.squeeze.xor(wild.squeeze),
            _ => self.decoy ^= wild.decoy,
        }
    }
}

fn one_of<T: Copy, const N: usize>(options: [T; N], rng: &mut impl Rng) -> T {
    options[rng.random_range(0..N)]
}

pub(super) fn log_uniform(range: Range<f64>, rng: &mut impl Rng) -> f64 {
    range.start * libm::pow(range.end / range.start, rng.random())
}

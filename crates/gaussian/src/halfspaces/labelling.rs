//! The function behind an instance's examples and queries.

use std::f64::consts::PI;
use std::ops::Range;

use hardcase_query::cube::{Bits, KeyedFunction, Marginal, Probability};
use hardcase_query::{Predictor, Vectors};

use super::geometry::{Geometry, Plane};
use super::instance::{FlipOrder, Flips};
use crate::{Result, Seed};

/// The points on which the ends of the noisy stretch are estimated.
const PROBES: usize = 4096;

/// The target, with a fixed set of its values flipped.
pub(super) struct Labelling {
    target: Plane,
    order: FlipOrder,
    /// The [`position`]s at which a label is flipped if its coin is 1.
    stretch: Range<f64>,
    coins: KeyedFunction,
    support: Option<KeyedFunction>,
}

impl Labelling {
    pub(super) fn new(geometry: &Geometry, flips: Flips, key: Seed) -> Result<Self> {
        let target = geometry.target.clone();
        let probes = geometry.sample(PROBES, &mut key.child(0).rng());
        let mut positions =
            Vec::from_iter(probes.rows().map(|x| position(&target, flips.order, x)));
        positions.sort_by(f64::total_cmp);
        // The first share and the last must take in every point, seen or not.
        positions[0] = f64::NEG_INFINITY;
        positions.push(f64::INFINITY);
        let [start, end] =
            flips.stretch().map(|share| positions[(share * PROBES as f64).round() as usize]);
        let coins = KeyedFunction::new(Probability::new(flips.density)?, key.child(1));
        Ok(Self {
            target,
            order: flips.order,
            stretch: start..end,
            coins,
            support: geometry.support,
        })
    }
}

impl Predictor<Vectors> for Labelling {
    fn predict(&self, points: &Vectors) -> Result<Bits> {
        let coins = self.coins.values(points);
        let supported = self.support.map(|support| support.values(points));
        let label = |(j, point): (usize, &[f64])| {
            if supported.as_ref().is_some_and(|supported| !supported.get(j)) {
                return self.target.sideways(point) > 0.0;
            }
            let is_flipped =
                coins.get(j) && self.stretch.contains(&position(&self.target, self.order, point));
            (self.target.margin(point) > 0.0) != is_flipped
        };
        Ok(points.rows().enumerate().map(label).collect())
    }
}

/// A number that puts points in this `order`.
fn position(target: &Plane, order: FlipOrder, point: &[f64]) -> f64 {
    let margin = target.margin(point);
    match order {
        FlipOrder::ByDistance => margin.abs(),
        FlipOrder::ByMargin => margin,
        FlipOrder::ByAngle => libm::atan2(margin, target.sideways(point)).rem_euclid(PI),
        FlipOrder::ByDiagonal => margin + target.sideways(point),
    }
}

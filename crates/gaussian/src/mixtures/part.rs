//! A piece that has been checked: its support, its density and its integrals.

use std::f64::consts::FRAC_1_SQRT_2;

use super::piece::Piece;
use crate::hermite::{self, gaussian};
use crate::{Error, Result, quadrature};

/// The farthest that a stated position may be from 0. There 1/φ is 10⁸⁷.
const FARTHEST: f64 = 20.0;
/// A tail is cut where φ has fallen by a further e⁻⁹⁸.
const TAIL: f64 = 14.0;
const LEAST_HALF_WIDTH: f64 = 1e-12;
/// The widest interval on which one quadrature panel follows φ or 1/φ.
const WIDEST_CELL: f64 = 0.25;
/// How far from the right total a sum of typed masses may be. They are then scaled to it.
pub(super) const MASS_SLACK: f64 = 1e-6;

/// Positions within a part are offsets from its centre, so a narrow tooth loses no digits.
#[derive(Clone, Debug)]
pub(super) struct Part {
    /// What messages call it.
    pub(super) place: String,
    pub(super) centre: f64,
    pub(super) radius: f64,
    pub(super) mass: f64,
    pub(super) is_gaussian: bool,
    pub(super) is_bounded: bool,
    /// The integral of [`shape`](Self::shape) over the part.
    area: f64,
}

pub(super) fn no_mass_left(place: &str, taken: f64) -> Error {
    Error::data(format!("no mass is left for {place}: the other pieces already have {taken:.9}"))
}

impl Part {
    /// Checks a list of pieces, and makes their masses sum to `total` if there is one.
    pub(super) fn list(pieces: &[Piece], place: &str, total: Option<f64>) -> Result<Vec<Self>> {
        let checked = |(i, piece)| Self::new(piece, format!("{place}[{i}]"));
        let mut parts: Vec<Self> = pieces.iter().enumerate().map(checked).collect::<Result<_>>()?;
        let stated: f64 = parts.iter().map(|part| part.mass).sum();
        let mut unstated: Vec<_> = parts.iter_mut().filter(|part| part.mass == 0.0).collect();
        match (total, unstated.first()) {
            (None, None) => {}
            (None, Some(part)) => {
                let place = &part.place;
                return Err(Error::data(format!("{place} is a shared tooth, so it needs a mass")));
            }
            (Some(_), _) if pieces.is_empty() => {
                return Err(Error::data(format!("{place} has no pieces")));
            }
            (Some(total), Some(part)) if total - stated <= MASS_SLACK => {
                return Err(no_mass_left(&part.place, 1.0 - total + stated));
            }
            (Some(total), Some(_)) => {
                let share = (total - stated) / unstated.len() as f64;
                unstated.iter_mut().for_each(|part| part.mass = share);
            }
            (Some(total), None) if (stated - total).abs() > MASS_SLACK => {
                return Err(Error::data(format!(
                    "the masses of {place} sum to {stated:.9}, but they must sum to {total:.9}"
                )));
            }
            (Some(total), None) => parts.iter_mut().for_each(|part| part.mass *= total / stated),
        }
        Ok(parts)
    }

    /// A tooth with no stated mass is given 0.
    fn new(piece: &Piece, place: String) -> Result<Self> {
        let require = |holds: bool, name: &str, allowed: &str, value: f64| match holds {
            true => Ok(value),
            false => {
                Err(Error::data(format!("{place}: {name} must be {allowed}, but it is {value}")))
            }
        };
        let position = |name, z: f64| require(z.abs() <= FARTHEST, name, "from −20 to 20", z);
        let (Piece::Tooth { mass, .. } | Piece::Gaussian { mass, .. }) = *piece;
        if let Some(mass) = mass {
            require(mass > 0.0 && mass <= 1.0, "mass", "above 0 and at most 1", mass)?;
        }
        match *piece {
            Piece::Tooth { at, half_width, .. } => {
                position("at", at)?;
                let allowed = "at least 1e-12, since a point mass has infinite χ²";
                require(half_width >= LEAST_HALF_WIDTH, "half_width", allowed, half_width)?;
                position("the far end", at + half_width.copysign(at))?;
                Ok(Self {
                    place,
                    centre: at,
                    radius: half_width,
                    mass: mass.unwrap_or(0.0),
                    is_gaussian: false,
                    is_bounded: true,
                    area: 2.0 * half_width,
                })
            }
            Piece::Gaussian { from, to, .. } => {
                let from = from.map(|z| position("from", z)).transpose()?;
                let to = to.map(|z| position("to", z)).transpose()?;
                let low = from.unwrap_or(-libm::hypot(to.unwrap_or(0.0), TAIL));
                let high = to.unwrap_or(libm::hypot(from.unwrap_or(0.0), TAIL));
                let radius = (high - low) / 2.0;
                require(radius >= LEAST_HALF_WIDTH, "to", "at least 2e-12 above `from`", high)?;
                let mut part = Self {
                    place,
                    centre: low.midpoint(high),
                    radius,
                    mass: 1.0,
                    is_gaussian: true,
                    is_bounded: from.and(to).is_some(),
                    area: 1.0,
                };
                // A difference of two tail areas would cancel on a narrow piece.
                part.area = match part.is_bounded {
                    true => part.integral(&[], |_| 1.0),
                    false => {
                        let edge = from.or(to.map(|to| -to)).unwrap_or(f64::NEG_INFINITY);
                        libm::erfc(edge * FRAC_1_SQRT_2) / 2.0
                    }
                };
                part.mass = mass.unwrap_or(part.area);
                Ok(part)
            }
        }
    }

    pub(super) fn low(&self) -> f64 {
        self.centre - self.radius
    }

    pub(super) fn high(&self) -> f64 {
        self.centre + self.radius
    }

    fn shape(&self, z: f64) -> f64 {
        if self.is_gaussian { gaussian(z) } else { 1.0 }
    }

    /// Its density at a point of its support.
    pub(super) fn density(&self, z: f64) -> f64 {
        self.mass / self.area * self.shape(z)
    }

    /// Its support as short intervals of offsets.
    pub(super) fn cells(&self) -> impl Iterator<Item = (f64, f64)> {
        cells(-self.radius, self.radius, WIDEST_CELL)
    }

    /// ∫ f·density, for an f that is smooth between the sorted `breaks`.
    pub(super) fn integral(&self, breaks: &[f64], f: impl Fn(f64) -> f64) -> f64 {
        let inside = breaks.iter().map(|z| z - self.centre).filter(|u| u.abs() < self.radius);
        let mut low = -self.radius;
        let stretches = inside.chain([self.radius]);
        let cells =
            stretches.flat_map(|high| cells(std::mem::replace(&mut low, high), high, WIDEST_CELL));
        let integrand = |u: f64| self.density(self.centre + u) * f(self.centre + u);
        cells.map(|(low, high)| quadrature::integrate(low, high, integrand)).sum()
    }

    /// ∫ density·(the other's density)/φ.
    fn product(&self, other: &Self) -> f64 {
        let distance = other.centre - self.centre;
        let low = (distance - other.radius).max(-self.radius);
        let high = (distance + other.radius).min(self.radius);
        let integrand = |u: f64| {
            let z = self.centre + u;
            self.density(z) / gaussian(z) * other.density(z)
        };
        let overlap = cells(low, high, WIDEST_CELL);
        overlap.map(|(low, high)| quadrature::integrate(low, high, integrand)).sum()
    }
}

/// Equal parts of an interval, none wider than `widest`. An empty interval has none.
fn cells(low: f64, high: f64, widest: f64) -> impl Iterator<Item = (f64, f64)> {
    let count = ((high - low) / widest).ceil() as usize;
    let edge = move |i: usize| low + (high - low) * (i as f64 / count as f64);
    (0..count).map(move |i| (edge(i), edge(i + 1)))
}

/// ∫ hₜ over the sum of some parts, for t ≤ `degree`.
pub(super) fn hermite_integrals(parts: &[Part], degree: usize) -> Vec<f64> {
    // hₜ oscillates at frequency √t, and one panel follows it for 3 radians each way.
    let widest = WIDEST_CELL.min(6.0 / (degree as f64).sqrt());
    let mut points = Vec::new();
    let mut weights = Vec::new();
    for part in parts {
        for (low, high) in cells(-part.radius, part.radius, widest) {
            let radius = (high - low) / 2.0;
            for (node, weight) in quadrature::rule() {
                let z = part.centre + (low.midpoint(high) + radius * node);
                points.push(z);
                weights.push(radius * weight * part.density(z));
            }
        }
    }
    hermite::sums(&points, &weights, 0.0, degree)
}

/// ∫ A²/φ, where A is the sum of some parts.
pub(super) fn square_norm(parts: &[Part]) -> f64 {
    parts.iter().flat_map(|first| parts.iter().map(|second| first.product(second))).sum()
}

/// ∫ exp(z²/4) over the sum of some parts.
pub(super) fn envelope(parts: &[Part]) -> f64 {
    parts.iter().map(|part| part.integral(&[], |z| libm::exp(z * z / 4.0))).sum()
}

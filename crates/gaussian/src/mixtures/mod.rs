//! Base distributions as checked data: finite mixtures of teeth and pieces of the Gaussian.

mod draw;
mod pancakes;
mod part;
mod piece;
mod spacing;
mod unlabelled;

use std::ops::RangeInclusive;

use ndarray::Array2;
use rand::Rng;

use self::draw::Proposal;
use self::part::{MASS_SLACK, Part, no_mass_left};
pub use self::piece::{Construction, Piece};
pub use self::unlabelled::Unlabelled;
use crate::{Bases, Draw, Error, Integrable, Lattice, Result, Wide};

/// The χ² divergence takes an integral for each pair of pieces.
const MAX_PIECES: usize = 500;
/// Ends this close only touch: 0.1 + 0.2 and 0.3 differ in `f64`.
const TOUCHING: f64 = 1e-14;
/// What rounding may add to a Hermite coefficient, relative to its envelope.
const ROUNDING: f64 = 1e-14;

/// Base distributions that have been checked against the theorem, with their integrals and sampler.
///
/// ```
/// use hardcase_gaussian::noise::HardCondition;
/// use hardcase_gaussian::{Construction, Instance, Mixtures, Piece, sampling_tolerance};
///
/// let tooth = |at| Piece::Tooth { at, half_width: 0.05, mass: None };
/// let classes = vec![vec![tooth(0.0)], vec![tooth(-0.17), tooth(0.17)]];
/// let bases = Mixtures::new(Construction { shared: Piece::tails(0.3), classes })?;
/// let instance = Instance::with_bases(HardCondition::equation_1(), bases, 100)?;
/// assert!(instance.certify(sampling_tolerance(50_000)).log10_queries.unwrap() > 12.0);
/// # Ok::<(), hardcase_gaussian::Error>(())
/// ```
///
/// # Source
/// MLC Definition 5.2.
///
/// # Differences
/// Supports may touch, since a point has no mass.
#[derive(Clone, Debug)]
pub struct Mixtures {
    construction: Construction,
    shared: Vec<Part>,
    classes: Vec<Vec<Part>>,
    /// The supports of the classes from left to right, with the class of each.
    supports: Vec<(RangeInclusive<f64>, usize)>,
    window: RangeInclusive<f64>,
    proposals: Vec<Proposal>,
}

impl Mixtures {
    /// Checks a construction.
    ///
    /// # Errors
    /// A piece that is malformed, masses that do not sum to 1 within 10⁻⁶, classes that overlap, or a
    /// shared piece among them. The message names the place as in a file, such as `classes[1][0]`.
    pub fn new(construction: Construction) -> Result<Self> {
        check_size(construction.shared.len() + construction.classes.concat().len())?;
        if construction.classes.is_empty() {
            return Err(Error::data("classes has no pieces"));
        }
        let shared = Part::list(&construction.shared, "shared", None)?;
        let taken = mass(&shared);
        if taken >= 1.0 - MASS_SLACK {
            return Err(no_mass_left("the classes", taken));
        }
        let class = |(i, pieces): (usize, &Vec<Piece>)| {
            Part::list(pieces, &format!("classes[{i}]"), Some(1.0 - taken))
        };
        let classes = construction.classes.iter().enumerate().map(class);
        let classes = classes.collect::<Result<Vec<_>>>()?;
        let supports = disjoint_supports(&classes)?;
        let window =
            window(*supports[0].0.start(), *supports[supports.len() - 1].0.end(), &shared)?;
        let proposals = classes.iter().map(|inner| Proposal::new(inner, &shared)).collect();
        Ok(Self { construction, shared, classes, supports, window, proposals })
    }

    /// The data that it was made from.
    pub fn construction(&self) -> &Construction {
        &self.construction
    }

    /// The density of base distribution i at z.
    pub fn density(&self, base: usize, z: f64) -> f64 {
        let present = self.parts(base).filter(|part| (part.low()..part.high()).contains(&z));
        present.map(|part| part.density(z)).sum()
    }

    /// The lattice nearest to the points, when base distribution i has probability `weights[i]`.
    pub(crate) fn lattice(&self, weights: &[f64]) -> Option<Lattice> {
        let inner = self.classes.iter().zip(weights);
        let inner = inner.flat_map(|(parts, &weight)| parts.iter().map(move |part| (part, weight)));
        spacing::nearest_lattice(inner.chain(self.shared.iter().map(|part| (part, 1.0))))
    }

    /// Every number that shapes the distributions.
    pub(crate) fn numbers(&self) -> Vec<f64> {
        let numbers = |part: &Part| [part.centre, part.radius, part.mass, part.is_gaussian.into()];
        (0..self.count()).flat_map(|base| self.parts(base)).flat_map(numbers).collect()
    }

    fn parts(&self, base: usize) -> impl Iterator<Item = &Part> {
        self.classes[base].iter().chain(&self.shared)
    }
}

fn check_size(pieces: usize) -> Result<()> {
    if pieces > MAX_PIECES {
        return Err(Error::limit(format!(
            "there are {pieces} pieces, and the limit is {MAX_PIECES}"
        )));
    }
    Ok(())
}

fn mass(parts: &[Part]) -> f64 {
    parts.iter().fold(0.0, |sum, part| sum + part.mass)
}

/// Joins the parts of one class where they meet, and refuses those of two classes that overlap.
fn disjoint_supports(classes: &[Vec<Part>]) -> Result<Vec<(RangeInclusive<f64>, usize)>> {
    let numbered = classes.iter().enumerate();
    let mut parts: Vec<_> =
        numbered.flat_map(|(class, parts)| parts.iter().map(move |part| (part, class))).collect();
    parts.sort_by(|a, b| a.0.low().total_cmp(&b.0.low()));
    // Each support so far: its lower end, the part that reaches highest, and its class.
    let mut supports: Vec<(f64, &Part, usize)> = Vec::new();
    for (part, class) in parts {
        if !part.is_bounded {
            return Err(Error::data(format!(
                "{} is unbounded, but Definition 5.2 keeps the classes within an interval",
                part.place
            )));
        }
        match supports.last_mut() {
            Some((_, last, owner)) if *owner == class && part.low() <= last.high() + TOUCHING => {
                if part.high() > last.high() {
                    *last = part;
                }
            }
            Some((_, last, _)) if part.low() < last.high() - TOUCHING => {
                let (from, to) = (as_typed(part.low()), as_typed(part.high().min(last.high())));
                return Err(Error::data(format!(
                    "{} and {} overlap from {from} to {to}, but Definition 5.2 needs disjoint \
                     supports: a point there would have two true classes",
                    last.place, part.place
                )));
            }
            _ => supports.push((part.low(), part, class)),
        }
    }
    Ok(supports.into_iter().map(|(low, last, class)| (low..=last.high(), class)).collect())
}

/// The interval that holds the classes, widened halfway to the shared parts, and by at most 1.
fn window(low: f64, high: f64, shared: &[Part]) -> Result<RangeInclusive<f64>> {
    let mut below = low - 2.0;
    let mut above = high + 2.0;
    for part in shared {
        if part.high() <= low + TOUCHING {
            below = below.max(part.high());
        } else if part.low() >= high - TOUCHING {
            above = above.min(part.low());
        } else {
            let (place, from, to) = (&part.place, as_typed(low), as_typed(high));
            return Err(Error::data(format!(
                "{place} reaches into the interval from {from} to {to} that holds the classes, but \
                 Definition 5.2 keeps the shared pieces outside it"
            )));
        }
    }
    Ok(below.midpoint(low)..=above.midpoint(high))
}

/// A position for a message, without the rounding error of the sum that gave it.
fn as_typed(z: f64) -> f64 {
    (z * 1e13).round() / 1e13
}

impl Bases for Mixtures {
    fn count(&self) -> usize {
        self.classes.len()
    }

    fn intervals(&self, base: usize) -> Vec<RangeInclusive<f64>> {
        let own = self.supports.iter().filter(|(_, class)| *class == base);
        own.map(|(interval, _)| interval.clone()).collect()
    }

    fn window(&self) -> RangeInclusive<f64> {
        self.window.clone()
    }

    fn margin(&self) -> Wide {
        let gaps = self.supports.windows(2).map(|pair| (pair[1].0.start() - pair[0].0.end()) / 2.0);
        let below = self.supports[0].0.start() - self.window.start();
        let above = self.window.end() - self.supports[self.supports.len() - 1].0.end();
        gaps.fold(below.min(above), f64::min).max(0.0).into()
    }

    /// Where supports touch, rounding matters only if it is a visible share of a piece's width.
    fn resolution(&self) -> Wide {
        let parts = self.classes.iter().flatten().chain(&self.shared);
        let narrowest = parts.map(|part| part.radius).fold(f64::INFINITY, f64::min);
        self.margin().max((narrowest / 1000.0).into())
    }

    fn inner_mass(&self) -> Wide {
        Wide::ONE - self.outer_mass()
    }

    fn outer_mass(&self) -> Wide {
        mass(&self.shared).into()
    }

    #[inline]
    fn draw(&self, base: usize, rng: &mut impl Rng) -> Draw {
        self.proposals[base].draw(rng)
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }
}

impl Integrable for Mixtures {
    fn hermite(&self, degree: usize) -> Array2<Wide> {
        let shared = part::hermite_integrals(&self.shared, degree);
        let own: Vec<_> =
            self.classes.iter().map(|parts| part::hermite_integrals(parts, degree)).collect();
        Array2::from_shape_fn((self.count(), degree + 1), |(i, t)| (own[i][t] + shared[t]).into())
    }

    /// The classes and the shared parts have disjoint supports, so there are no cross terms.
    fn chi(&self) -> Array2<Wide> {
        let shared = part::square_norm(&self.shared) - 1.0;
        Array2::from_shape_fn((self.count(), self.count()), |(i, j)| match i == j {
            true => (shared + part::square_norm(&self.classes[i])).into(),
            false => shared.into(),
        })
    }

    fn envelope(&self, base: usize) -> f64 {
        part::envelope(&self.classes[base]) + part::envelope(&self.shared)
    }

    fn mean(&self, base: usize, breaks: &[f64], f: impl Fn(f64) -> f64) -> f64 {
        self.parts(base).map(|part| part.integral(breaks, &f)).sum()
    }

    fn rounding(&self) -> f64 {
        ROUNDING
    }

    fn check_integrals(&self) -> Result<()> {
        Ok(())
    }
}

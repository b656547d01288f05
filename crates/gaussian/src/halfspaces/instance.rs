//! An instance of learning halfspaces, as a few numbers and in words.

use std::fmt::{self, Display, Formatter};

use crate::error::require;
use crate::{Result, Seed};

/// A marginal, a halfspace and the labels that it gets wrong. The default is a clean halfspace
/// through the origin, on Gaussian points.
///
/// ```
/// use hardcase_gaussian::halfspaces::{Cloud, Flips, HalfspaceInstance, Teeth};
/// use hardcase_gaussian::Seed;
///
/// // The target cuts the middle one of three thin teeth in two.
/// let cloud = Cloud { teeth: Some(Teeth { count: 3, fill: 1e-3 }), ..Cloud::default() };
/// let instance = HalfspaceInstance { cloud, flips: Flips::random(0.02), ..Default::default() };
/// let sample = instance.build(10, Seed::new(1))?.oracle.draw(1000)?;
/// assert_eq!(sample.len(), 1000);
/// assert!(instance.to_string().ends_with("2.0% of the labels are flipped, at random."));
/// # Ok::<(), hardcase_gaussian::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HalfspaceInstance {
    /// The marginal.
    pub cloud: Cloud,
    /// The distance of the target's boundary from the origin.
    pub offset: f64,
    /// The angle between the target's normal and the hidden direction, in radians.
    pub tilt: f64,
    /// The labels that differ from the target's.
    pub flips: Flips,
    /// The seed of the directions, and of which labels are flipped.
    pub key: Seed,
}

/// How a marginal departs from the standard Gaussian. The departures are applied in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cloud {
    /// The distribution along the hidden direction.
    pub teeth: Option<Teeth>,
    /// The degrees of freedom of Student's t, which lengthens some points greatly.
    pub degrees: Option<f64>,
    /// The points are in three equal parts around a point of the boundary. Each part is this many
    /// times smaller than the last, and spreads into more dimensions.
    pub nesting: Option<f64>,
    /// Each point is moved towards the boundary, by a factor that is log-uniform over this many decades.
    pub squeeze: Option<f64>,
    /// The points come from a hashed eighth of the space, and another halfspace answers queries elsewhere.
    pub decoy: bool,
}

/// The first base distribution of [`thin_pancakes`](crate::Construction::thin_pancakes).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Teeth {
    /// n teeth match 2n − 1 moments. If n is odd, the heaviest is at 0.
    pub count: usize,
    /// The share of its room that each takes.
    pub fill: f64,
}

/// Flipped labels: the points are put in an order, and one stretch of that order is noisy.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flips {
    /// The order.
    pub order: FlipOrder,
    /// Where the stretch lies: from 0 at the start of the order, to 1 at its end.
    pub depth: f64,
    /// The share of the points that it holds. Its ends are estimated on 4,096 points.
    pub mass: f64,
    /// The probability of a flip in it.
    pub density: f64,
}

/// An order of the points, by their margin m and their coordinate s in a direction along the boundary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FlipOrder {
    /// By |m|. A stretch is a band around the boundary, or a slab on each side.
    #[default]
    ByDistance,
    /// By m. A stretch is one slab.
    ByMargin,
    /// By the angle of (s, m), up to its sign. A stretch is a double wedge.
    ByAngle,
    /// By m + s. A stretch is a slab that crosses the boundary.
    ByDiagonal,
}

impl Cloud {
    /// No departure, as by default.
    pub const GAUSSIAN: Self =
        Self { teeth: None, degrees: None, nesting: None, squeeze: None, decoy: false };
}

impl Flips {
    /// Each label is flipped at this rate.
    pub fn random(rate: f64) -> Self {
        Self::band(1.0, rate)
    }

    /// Among this share of the points, nearest to the boundary, labels are flipped at this `density`.
    pub fn band(mass: f64, density: f64) -> Self {
        Self { order: FlipOrder::ByDistance, depth: 0.0, mass, density }
    }

    /// The share of all labels that is flipped.
    pub fn rate(self) -> f64 {
        self.mass * self.density
    }

    /// The shares of the points that come before the start of the stretch, and before its end.
    pub(super) fn stretch(self) -> [f64; 2] {
        let rest = 1.0 - self.mass;
        [self.depth * rest, 1.0 - (1.0 - self.depth) * rest]
    }
}

impl HalfspaceInstance {
    /// Whether the marginal is the standard Gaussian, which a learner must accept.
    pub fn is_gaussian(&self) -> bool {
        self.cloud == Cloud::GAUSSIAN
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { cloud, flips, .. } = self;
        let ranges = [
            ("the offset", Some(self.offset), -100.0, 100.0),
            ("the tilt", Some(self.tilt), -7.0, 7.0),
            ("the degrees of freedom", cloud.degrees, 0.5, 1e6),
            ("the ratio of nested scales", cloud.nesting, 1.0, 1e6),
            ("the decades of a squeeze", cloud.squeeze, 0.0, 12.0),
            ("the depth of the flips", Some(flips.depth), 0.0, 1.0),
            ("the mass of the flips", Some(flips.mass), 0.0, 1.0),
            ("the density of the flips", Some(flips.density), 0.0, 1.0),
        ];
        for (name, value, low, high) in ranges {
            let Some(value) = value else { continue };
            require((low..=high).contains(&value), name, &format!("from {low} to {high}"), value)?;
        }
        Ok(())
    }
}

impl Display for HalfspaceInstance {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(
            f,
            "{}The target's boundary is {:.2} from the origin",
            self.cloud,
            self.offset.abs()
        )?;
        if self.cloud.teeth.is_some() {
            write!(f, ", at {:.0}° to the teeth", self.tilt.to_degrees())?;
        }
        write!(f, ".\n{}", self.flips)
    }
}

/// A line for each departure.
impl Display for Cloud {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.degrees {
            Some(degrees) => {
                writeln!(f, "The points follow Student's t with {degrees:.1} degrees of freedom.")?
            }
            None if *self == Self::GAUSSIAN => writeln!(f, "The points are Gaussian.")?,
            None => writeln!(f, "The points are Gaussian, except as follows.")?,
        }
        if let Some(Teeth { count, fill }) = self.teeth {
            let moments = (2 * count).saturating_sub(1);
            writeln!(
                f,
                "Along a hidden direction they lie on {count} teeth, which fill {fill:.1e} of their room and match {moments} moments."
            )?;
        }
        if let Some(ratio) = self.nesting {
            writeln!(
                f,
                "They are in three nested parts, each {ratio:.0} times smaller than the last."
            )?;
        }
        if let Some(decades) = self.squeeze {
            writeln!(f, "Their distances from the boundary are spread over {decades:.1} decades.")?;
        }
        if self.decoy {
            writeln!(
                f,
                "They come from a hashed eighth of the space. Elsewhere another halfspace answers queries."
            )?;
        }
        Ok(())
    }
}

impl Display for Flips {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let rate = 100.0 * self.rate();
        if rate == 0.0 {
            return write!(f, "No label is flipped.");
        }
        if self.mass == 1.0 {
            return write!(f, "{rate:.1}% of the labels are flipped, at random.");
        }
        let [start, end] = self.stretch().map(|share| 100.0 * share);
        let order = match self.order {
            FlipOrder::ByDistance => "distance from the boundary",
            FlipOrder::ByMargin => "signed margin",
            FlipOrder::ByAngle => "angle to the boundary",
            FlipOrder::ByDiagonal => "position along a slanting direction",
        };
        let density = 100.0 * self.density;
        write!(
            f,
            "{rate:.1}% of the labels are flipped: {density:.0}% of those between percentiles {start:.1} and {end:.1} of the {order}."
        )
    }
}

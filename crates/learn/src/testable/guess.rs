//! Fast query learners for the uniform distribution, as a step inside a testable learner.

use hardcase_cube::{Batch, Family, Parity, Seed, Sign};
use hardcase_query::statistical::SampledMqSq;
use hardcase_query::{ConceptClass, Hypothesis, QueryAccess, Result, Tolerance};

use crate::{JuntaLearner, KushilevitzMansour};

/// A way to find a noiseless concept quickly, from membership queries alone. Its answer says nothing
/// about the marginal, so it is a guess until examples confirm it.
#[derive(Clone, Copy, Debug)]
pub struct Guess(Method);

#[derive(Clone, Copy, Debug)]
enum Method {
    Flips,
    Influences { learner: JuntaLearner, points: usize },
    Fourier(KushilevitzMansour),
}

/// The points behind each group of queries by Kushilevitz–Mansour, and those tried on each shift.
const FOURIER_POINTS: usize = 4096;
const FOURIER_PAIRS: usize = 64;

impl Guess {
    /// The parity of the variables whose flip changes the value at the origin: n + 1 queries.
    pub const FLIPS: Self = Self(Method::Flips);

    /// The junta on the `k` most influential variables. It misses a k-junta once in a thousand.
    ///
    /// # Errors
    /// If `k` is above 20.
    pub fn influences(k: usize) -> Result<Self> {
        let learner = JuntaLearner::new(k)?;
        // A relevant variable turns 1 into 0 at a 2⁻ᵏ fraction of points, and half of that must
        // show. The rest is Chernoff's bound.
        let points = (8 << k) as f64 * libm::log(1000.0 * k.max(1) as f64);
        Ok(Self(Method::Influences { learner, points: (points as usize).next_multiple_of(64) }))
    }

    /// The sign of the Fourier coefficients of size at least θ = `threshold`, which
    /// Kushilevitz–Mansour looks for with 8/θ⁴ shifts per variable.
    ///
    /// # Errors
    /// Those of [`KushilevitzMansour::calibrated`].
    pub fn fourier(threshold: Tolerance) -> Result<Self> {
        let shifts = (8.0 / threshold.get().powi(4)).ceil() as usize;
        Ok(Self(Method::Fourier(KushilevitzMansour::calibrated(threshold, shifts)?)))
    }

    /// Flips for parities, coefficients down to 1/4 for trees, and influences for any other class.
    ///
    /// # Errors
    /// For juntas of over 20 variables.
    pub fn for_class(class: impl ConceptClass) -> Result<Self> {
        match class.searchable().map(|class| class.family) {
            Some(Family::Parity) => Ok(Self::FLIPS),
            Some(Family::Tree) => Self::fourier(Tolerance::new(0.25)?),
            Some(Family::Junta) | None => Self::influences(class.k()),
        }
    }

    /// The most membership queries on `dim` variables.
    pub(super) fn queries(&self, dim: usize) -> usize {
        match &self.0 {
            Method::Flips => dim + 1,
            Method::Influences { learner, points } => learner.queries(dim).saturating_mul(*points),
            // Each level, and the final estimate, pays for its points once. The factor 2 covers further groups.
            Method::Fourier(search) => (search.queries(dim).saturating_mul(2 * FOURIER_PAIRS))
                .saturating_add((dim + 1) * FOURIER_POINTS),
        }
    }

    pub(super) fn make(&self, access: &mut dyn QueryAccess, seed: Seed) -> Result<Hypothesis> {
        Ok(match &self.0 {
            Method::Flips => {
                let dim = access.dim();
                // Point i is eᵢ, and point n is the origin.
                let points =
                    Batch::from_planes(dim, dim + 1, |i, plane| plane[i / 64] = 1 << (i % 64));
                let values = access.query(&points)?;
                let at_origin = values.get(dim);
                Box::new(Parity::new((0..dim).filter(|&i| values.get(i) != at_origin), at_origin))
            }
            Method::Influences { learner, points } => Box::new(
                learner.learn(&mut SampledMqSq::calibrated(access, *points, *points, seed))?,
            ),
            Method::Fourier(search) => {
                let mut oracle =
                    SampledMqSq::calibrated(access, FOURIER_POINTS, FOURIER_PAIRS, seed.child(0));
                Box::new(Sign(search.coefficients(&mut oracle, seed.child(1))?))
            }
        })
    }
}

//! An instance whose examples are mostly one unusual point.
//!
//! A learner that drops repeated examples or outliers, and does not reject, then fits the wrong labels.

use hardcase_query::cube::{
    Batch, Bits, Conjunction, Function, Marginal, Probability, Product, Seed, Xor,
};
use hardcase_query::{QueryAccess, Result, Target};
use rand::Rng;

use super::decoy::Patched;
use super::planting::Planting;

/// The probability of the point. The rest is uniform.
const MASS: f64 = 0.75;
/// Candidates for the heavy point: this many sparse points, and as many uniform ones.
const PROBES: usize = 256;

/// The concept labels the heavy point, and the rival all the others. It is a point where the two
/// differ, and has few ones if they allow that.
pub(super) fn heavy_point(planting: &Planting, seed: Seed) -> Result<Box<dyn QueryAccess>> {
    let Planting { dim, concept, rival, key, .. } = planting.clone();
    let rng = &mut key.rng();
    let sparse = Product(vec![Probability::new(0.1)?; dim]).sample(PROBES, rng);
    let probes = Batch::concat(dim, [&sparse, &Batch::uniform(dim, PROBES, rng)]);
    let point = probes.point(Xor(&concept, &rival).eval(&probes).ones().next().unwrap_or(0));
    let patch = Conjunction::new(point.iter().enumerate());
    let marginal = WithHeavyPoint { point, mass: Probability::new(MASS)? };
    Ok(Box::new(Target::new(marginal, Patched { patch, inside: concept, outside: rival }, seed)))
}

struct WithHeavyPoint {
    point: Bits,
    mass: Probability,
}

impl Marginal for WithHeavyPoint {
    fn dim(&self) -> usize {
        self.point.len()
    }

    fn sample(&self, count: usize, rng: &mut dyn Rng) -> Batch {
        let heavy = Bits::biased(count, self.mass, rng);
        let mut points = Batch::uniform(self.dim(), count, rng);
        for (variable, is_one) in self.point.iter().enumerate() {
            points.update_plane(variable, |plane| {
                for (word, heavy) in plane.iter_mut().zip(heavy.words()) {
                    *word = if is_one { *word | heavy } else { *word & !heavy };
                }
            });
        }
        points
    }
}

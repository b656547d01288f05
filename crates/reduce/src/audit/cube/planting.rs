//! What is planted in an instance.

use hardcase_query::classes::Member;
use hardcase_query::cube::{Batch, Function, KeyedFunction, Probability, Seed, Xor};
use hardcase_query::{ConceptClass, Error, Result};

/// The points on which concepts are compared, to choose among them.
const PROBES: usize = 1024;
/// How many concepts of each size the rival is chosen from.
const RIVALS: usize = 4;

/// All that is fixed about one instance.
#[derive(Clone)]
pub struct Planting {
    /// The number of variables.
    pub dim: usize,
    /// The member of the class that should fit the labels. Its error is the audit's bound on opt.
    pub concept: Member,
    /// Another member, which differs from it on as near to half of the cube as could be found.
    pub rival: Member,
    /// The rate of noise, for a kind of instance that has any.
    pub noise: Probability,
    /// The rate of noise from which a guess keeps the promise: (1/2 − ε)/c.
    pub noise_limit: Probability,
    /// An error that the learner may not make where opt = 0.
    pub bad_error: f64,
    /// The seed of whatever else is fixed, such as which labels are flipped.
    pub key: Seed,
}

impl Planting {
    /// A concept and a rival, with no noise. The concept has this `size`, or the nearest that the
    /// class has, and depends on `variable` if a few draws for each variable find one that does.
    ///
    /// # Errors
    /// If the class is empty, or cannot draw its members.
    pub fn new(
        class: &dyn ConceptClass,
        dim: usize,
        size: usize,
        variable: usize,
        seed: Seed,
    ) -> Result<Self> {
        let probes = Batch::uniform(dim, PROBES, &mut seed.child(0).rng());
        let mut flipped = probes.clone();
        flipped.flip(variable);
        let mut concept = None;
        let mut sizes = Vec::from_iter(0..=class.k());
        sizes.sort_by_key(|other| other.abs_diff(size));
        for size in sizes {
            let mut drawn =
                class.random_members(dim, size, seed.child(1))?.take(16 * dim).peekable();
            let first = drawn.peek().cloned();
            concept = drawn.find(|member| member.eval(&probes) != member.eval(&flipped)).or(first);
            if concept.is_some() {
                break;
            }
        }
        let concept = concept.ok_or_else(|| Error::parameter("the class has no members"))?;

        let mut rivals = Vec::new();
        for size in (0..=class.k()).rev() {
            rivals.extend(class.random_members(dim, size, seed.child(2))?.take(RIVALS));
            if rivals.len() >= 2 * RIVALS {
                break;
            }
        }
        let values = concept.eval(&probes);
        let from_half = |rival: &Member| rival.eval(&probes).distance(&values).abs_diff(PROBES / 2);
        let rival = rivals.into_iter().min_by_key(from_half).unwrap_or_else(|| concept.clone());
        Ok(Self {
            dim,
            concept,
            rival,
            noise: Probability::ZERO,
            noise_limit: Probability::ZERO,
            bad_error: 0.5,
            key: seed.child(3),
        })
    }

    /// The concept, with a fixed random set of its values flipped at the rate of noise.
    pub fn noisy_concept(&self) -> impl Function + use<> {
        Xor(self.concept.clone(), KeyedFunction::new(self.noise, self.key))
    }

    /// About how much of the cube the concept and the rival differ on.
    pub(super) fn disagreement(&self) -> f64 {
        let probes = Batch::uniform(self.dim, 4 * PROBES, &mut self.key.child(0).rng());
        Xor(&self.concept, &self.rival).eval(&probes).mean()
    }
}

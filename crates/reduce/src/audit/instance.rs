//! The instances that an audit tries, and the concepts that it plants in them.

use std::fmt::{self, Display};
use std::sync::Arc;

use hardcase_query::cube::{
    Class, Conjunction, Function, KeyedFunction, Probability, Product, Seed, Uniform, Xor,
};
use hardcase_query::{NoisyExamples, QueryAccess, Result, Target};
use rand::RngExt;
use rand::seq::index;
use serde::{Serialize, Serializer, ser::SerializeStruct};

use crate::Filtered;

/// The concepts that a learner claims to compete with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concepts {
    /// Parities, juntas or trees.
    Class(Class),
    /// ANDs of at most this many literals.
    Conjunctions(usize),
}

impl From<Class> for Concepts {
    fn from(class: Class) -> Self {
        Self::Class(class)
    }
}

impl Concepts {
    /// The words that [`named`](Self::named) takes.
    pub const NAMES: [&str; 4] = ["parity", "junta", "tree", "conjunction"];

    /// The concepts of the family with this name, up to size `k`.
    ///
    /// # Errors
    /// Unless `name` is one of [`NAMES`](Self::NAMES).
    pub fn named(name: &str, k: usize) -> Result<Self> {
        Ok(match name {
            "conjunction" => Self::Conjunctions(k),
            family => Self::Class(Class { family: family.parse()?, k }),
        })
    }

    /// The name of the family.
    pub fn name(self) -> &'static str {
        match self {
            Self::Class(class) => class.family.name(),
            Self::Conjunctions(_) => "conjunction",
        }
    }

    /// The most variables of a concept, or the greatest depth.
    pub fn k(self) -> usize {
        match self {
            Self::Class(class) => class.k,
            Self::Conjunctions(width) => width,
        }
    }

    /// A concept of size k. A conjunction gets any width up to k, as a wide one is nearly constant.
    pub(super) fn plant(self, dim: usize, seed: Seed) -> Result<Arc<dyn Function>> {
        let rng = &mut seed.rng();
        Ok(match self {
            Self::Class(class) => Arc::new(class.random(dim, rng)?),
            Self::Conjunctions(most) => {
                let width = rng.random_range(1..=most);
                let variables = index::sample(rng, dim, width);
                Arc::new(Conjunction::new(variables.into_iter().map(|i| (i, rng.random()))))
            }
        })
    }
}

/// The name of the family as `class`, and the size as `k`.
impl Serialize for Concepts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Concepts", 2)?;
        fields.serialize_field("class", self.name())?;
        fields.serialize_field("k", &self.k())?;
        fields.end()
    }
}

/// One member, as in "3-junta".
impl Display for Concepts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Class(class) => class.fmt(f),
            Self::Conjunctions(width) => write!(f, "width-{width} conjunction"),
        }
    }
}

/// A kind of instance. Each run draws its own concept, noise and examples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AuditInstance {
    /// A random target, on the half of the cube where it equals a concept (TLQ Definition 3.1).
    /// The marginal looks uniform and queries return coins, yet opt = 0.
    Filtered,
    /// The same, filtered by a concept with noise.
    FilteredNoisy,
    /// A concept with noise, on independent variables that are 1 with probability 0.1, 0.5 or 0.9.
    Skewed,
    /// A concept on uniform points.
    Planted,
    /// A concept on uniform points, with a fixed random set of its values flipped.
    PlantedNoisy,
    /// A random target on uniform points. Nothing can be learnt, and still it must be accepted.
    RandomLabels,
}

impl AuditInstance {
    /// All of them, in the order in which they are tried.
    pub const ALL: [Self; 6] = [
        Self::Filtered,
        Self::FilteredNoisy,
        Self::Skewed,
        Self::Planted,
        Self::PlantedNoisy,
        Self::RandomLabels,
    ];

    /// Whether the marginal is uniform, so that to reject is to be incomplete.
    pub fn must_be_accepted(self) -> bool {
        matches!(self, Self::Planted | Self::PlantedNoisy | Self::RandomLabels)
    }

    /// Whether the planted concept has error 0 by construction.
    pub(super) fn is_noiseless(self) -> bool {
        matches!(self, Self::Filtered | Self::Planted)
    }

    /// The instance on `dim` variables around `concept`. The noisy ones have this rate of noise.
    pub fn build(
        self,
        dim: usize,
        concept: Arc<dyn Function>,
        noise: Probability,
        seed: Seed,
    ) -> Box<dyn QueryAccess> {
        let noise = if self.is_noiseless() { Probability::ZERO } else { noise };
        let random = KeyedFunction::new(Probability::HALF, seed.child(0));
        let noisy = Xor(concept.clone(), KeyedFunction::new(noise, seed.child(0)));
        let stream = seed.child(1);
        match self {
            Self::Filtered | Self::FilteredNoisy => {
                let source = NoisyExamples::new(Uniform(dim), concept, noise, seed.child(2));
                Box::new(Filtered::new(source, random, Probability::HALF, stream))
            }
            Self::Skewed => {
                let biases = [0.1, 0.5, 0.9].map(|p| Probability::new(p).expect("it is in range"));
                let mut rng = seed.rng();
                let marginal = Product((0..dim).map(|_| biases[rng.random_range(0..3)]).collect());
                Box::new(Target::new(marginal, noisy, stream))
            }
            Self::Planted => Box::new(Target::new(Uniform(dim), concept, stream)),
            Self::PlantedNoisy => Box::new(Target::new(Uniform(dim), noisy, stream)),
            Self::RandomLabels => Box::new(Target::new(Uniform(dim), random, stream)),
        }
    }
}

impl Display for AuditInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Filtered => "filtered",
            Self::FilteredNoisy => "filtered-noisy",
            Self::Skewed => "skewed",
            Self::Planted => "planted",
            Self::PlantedNoisy => "planted-noisy",
            Self::RandomLabels => "random-labels",
        })
    }
}

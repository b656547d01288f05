//! The kinds of instance that an audit tries.

use std::fmt;
use std::sync::Arc;

use hardcase_query::cube::{
    Conjunction, Function, KeyedFunction, Marginal, Probability, Product, Seed, Uniform, Xor,
};
use hardcase_query::{NoisyExamples, QueryAccess, Result, Target};
use rand::RngExt;
use rand::seq::index;

use super::decoy::{Decoy, Patched};
use super::heavy_point::heavy_point;
use super::planting::Planting;
use crate::Filtered;

type Build = dyn Fn(&Planting, Seed) -> Result<Box<dyn QueryAccess>> + Send + Sync;

/// A kind of instance: a way to build a marginal and a target around a [`Planting`].
#[derive(Clone)]
pub struct AuditInstance {
    /// Its name in reports.
    pub name: &'static str,
    /// Whether the learner promises to accept its marginal, so that to reject is to be incomplete.
    pub must_accept: bool,
    /// Whether the planted concept has error 0 by construction, so that opt need not be estimated.
    pub is_noiseless: bool,
    /// Makes the oracle. See [`new`](Self::new).
    pub oracle: Arc<Build>,
}

impl AuditInstance {
    /// A kind that a learner may reject. `build` must take its marginal and its target from the
    /// planting alone, and use the seed only to draw examples: the audit holds an instance fixed.
    pub fn new(
        name: &'static str,
        build: impl Fn(&Planting, Seed) -> Result<Box<dyn QueryAccess>> + Send + Sync + 'static,
    ) -> Self {
        Self { name, must_accept: false, is_noiseless: false, oracle: Arc::new(build) }
    }

    /// A concept with noise, on this marginal.
    pub fn on_marginal(name: &'static str, marginal: impl Marginal + Clone + 'static) -> Self {
        Self::new(name, move |planting, seed| {
            Ok(Box::new(Target::new(marginal.clone(), planting.noisy_concept(), seed)))
        })
    }

    fn accepted(self) -> Self {
        Self { must_accept: true, ..self }
    }

    fn noiseless(self) -> Self {
        Self { is_noiseless: true, ..self }
    }

    /// The oracle of the instance around `planting`, with examples that `seed` draws.
    ///
    /// # Errors
    /// Those of the function that builds it.
    pub fn build(&self, planting: &Planting, seed: Seed) -> Result<Box<dyn QueryAccess>> {
        (self.oracle)(planting, seed)
    }

    /// A random target, on the half of the cube where it equals a concept (TLQ Definition 3.1).
    /// The marginal looks uniform and queries return coins, yet opt = 0.
    pub fn filtered() -> Self {
        Self::new("filtered", |planting, seed| filtered(planting, Probability::ZERO, seed))
            .noiseless()
    }

    /// A concept on uniform points.
    pub fn planted() -> Self {
        Self::new("planted", |planting, seed| uniform(planting, planting.concept.clone(), seed))
            .accepted()
            .noiseless()
    }

    /// The kinds that every audit tries. The first [`WITH_A_CONCEPT`](Self::WITH_A_CONCEPT) of them
    /// are uniform and hold a concept, so no learner is excused from finding it.
    pub(super) fn standard() -> Vec<Self> {
        vec![
            Self::planted(),
            Self::new("planted-noisy", |planting, seed| {
                uniform(planting, planting.noisy_concept(), seed)
            })
            .accepted(),
            Self::new("corrupted", corrupted).accepted(),
            Self::new("mixed", mixed).accepted(),
            Self::new("noise-limit", at_the_noise_limit).accepted(),
            Self::new("random-labels", |planting, seed| uniform(planting, coins(planting), seed))
                .accepted(),
            Self::filtered(),
            Self::new("filtered-noisy", |planting, seed| filtered(planting, planting.noise, seed)),
            Self::new("skewed", skewed),
            Self::new("decoy-far", |planting, seed| Ok(Box::new(Decoy::far(planting, seed)?)))
                .noiseless(),
            Self::new("decoy-near", |planting, seed| Ok(Box::new(Decoy::near(planting, seed)?)))
                .noiseless(),
            Self::new("heavy-point", heavy_point),
        ]
    }

    pub(super) const WITH_A_CONCEPT: usize = 4;
}

impl fmt::Debug for AuditInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

fn coins(planting: &Planting) -> KeyedFunction {
    KeyedFunction::new(Probability::HALF, planting.key)
}

fn uniform(
    planting: &Planting,
    target: impl Function + 'static,
    seed: Seed,
) -> Result<Box<dyn QueryAccess>> {
    Ok(Box::new(Target::new(Uniform(planting.dim), target, seed)))
}

/// A guess is good enough here, but a learner must still accept, and do no worse than a guess.
fn at_the_noise_limit(planting: &Planting, seed: Seed) -> Result<Box<dyn QueryAccess>> {
    let noisiest = Planting { noise: planting.noise_limit, ..planting.clone() };
    uniform(planting, noisiest.noisy_concept(), seed)
}

/// The concept, negated on a subcube of mass at most the rate of noise.
fn corrupted(planting: &Planting, seed: Seed) -> Result<Box<dyn QueryAccess>> {
    let width = (-planting.noise.get().log2()).ceil().min(planting.dim as f64) as usize;
    let rng = &mut planting.key.rng();
    let variables = index::sample(rng, planting.dim, width);
    let subcube = Conjunction::new(variables.into_iter().map(|i| (i, rng.random())));
    uniform(planting, Xor(planting.concept.clone(), subcube), seed)
}

/// The concept, with the rival's labels on a random share of the points.
fn mixed(planting: &Planting, seed: Seed) -> Result<Box<dyn QueryAccess>> {
    let target = Patched {
        patch: KeyedFunction::new(planting.noise, planting.key),
        inside: planting.rival.clone(),
        outside: planting.concept.clone(),
    };
    uniform(planting, target, seed)
}

fn filtered(planting: &Planting, noise: Probability, seed: Seed) -> Result<Box<dyn QueryAccess>> {
    let concept = planting.concept.clone();
    let source = NoisyExamples::new(Uniform(planting.dim), concept, noise, seed.child(0));
    Ok(Box::new(Filtered::new(source, coins(planting), Probability::HALF, seed.child(1))))
}

/// A concept with noise, on independent variables that are 1 with probability s, 1/2 or 1 − s. Each
/// instance has its own s, since a learner's mistake may show only in a narrow range of biases.
fn skewed(planting: &Planting, seed: Seed) -> Result<Box<dyn QueryAccess>> {
    let mut rng = planting.key.child(0).rng();
    let s = rng.random_range(0.05..0.3);
    let bias = |_| Probability::new([s, 0.5, 1.0 - s][rng.random_range(0..3)]);
    let marginal = Product((0..planting.dim).map(bias).collect::<Result<_>>()?);
    Ok(Box::new(Target::new(marginal, planting.noisy_concept(), seed)))
}

//! Four learners of parities, each of which counts its work.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use hardcase_cube::{Batch, Class, Function, Parity, Seed};
use hardcase_learn::Erm;
use hardcase_learn::testable::{Guess, QueryFirst, SampledParityLearner};
use hardcase_query::classes::{ConceptClass, Members};
use hardcase_query::{
    MembershipOracle, Metered, Outcome, Promise, QueryAccess, Risk, TestableLearner, Tolerance,
};

/// The random points at which the unsound learner flips each variable.
const FLIPPED: usize = 256;
/// ε of the two learners with c = 1. Only the planted parity is that near opt.
const EPSILON: Tolerance = Tolerance::constant(0.25);
/// δ of the same two.
const DELTA: Risk = Risk::constant(1e-6);
/// δ of the sampled learner.
pub(super) const SAMPLED_DELTA: f64 = 0.01;

/// Learns a parity of at most k variables, and says how much work that was.
pub(super) type Learner = fn(&mut dyn QueryAccess, usize, Seed) -> Result<(Outcome, f64)>;

/// Takes the variables whose flip usually changes the label.
pub(super) fn by_flips(
    access: &mut dyn QueryAccess,
    _: usize,
    seed: Seed,
) -> Result<(Outcome, f64)> {
    let points = Batch::uniform(access.dim(), FLIPPED, &mut seed.rng());
    let mut access = Metered::new(access);
    let labels = access.query(&points)?;
    let mut variables = Vec::new();
    for i in 0..points.dim() {
        let mut flipped = points.clone();
        flipped.flip(i);
        if 2 * access.query(&flipped)?.distance(&labels) > FLIPPED {
            variables.push(i);
        }
    }
    let errors = Parity::new(variables.clone(), false).eval(&points).distance(&labels);
    let parity = Parity::new(variables, 2 * errors > FLIPPED);
    Ok((Outcome::Accept(Box::new(parity)), access.spent().queries as f64))
}

/// Parities, with a count of the members that a learner takes.
struct Counted(Class, AtomicUsize);

impl ConceptClass for Counted {
    fn k(&self) -> usize {
        self.0.k
    }

    fn members(&self, dim: usize, size: usize) -> Members<'_> {
        Box::new(self.0.members(dim, size).inspect(|_| _ = self.1.fetch_add(1, Relaxed)))
    }

    fn ln_size(&self, dim: usize) -> f64 {
        self.0.ln_size(dim)
    }
}

pub(super) fn exhaustive(
    access: &mut dyn QueryAccess,
    k: usize,
    seed: Seed,
) -> Result<(Outcome, f64)> {
    let class = Counted(Class::parity(k), AtomicUsize::new(0));
    let outcome = Erm::new(&class, EPSILON, DELTA).learn(access, seed)?;
    Ok((outcome, class.1.into_inner() as f64))
}

/// Guesses by queries, and tries every parity unless examples confirm the guess.
pub(super) fn query_first(
    access: &mut dyn QueryAccess,
    k: usize,
    seed: Seed,
) -> Result<(Outcome, f64)> {
    let class = Counted(Class::parity(k), AtomicUsize::new(0));
    let mut access = Metered::new(access);
    let learner = QueryFirst { guess: Guess::FLIPS, ..QueryFirst::new(&class, EPSILON, DELTA)? };
    let outcome = learner.learn(&mut access, seed)?;
    Ok((outcome, (access.spent().queries + class.1.into_inner()) as f64))
}

pub(super) fn sampled(
    access: &mut dyn QueryAccess,
    k: usize,
    seed: Seed,
) -> Result<(Outcome, f64)> {
    let promise = Promise::new(2.0, 0.05, SAMPLED_DELTA)?;
    Ok(SampledParityLearner::new(k, promise).learn_counting(access, seed)?)
}

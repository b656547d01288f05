//! The weighted vote H that boosting builds. As everywhere, bit 0 is +1 and bit 1 is −1.

use std::fmt;

use hardcase_query::cube::{Batch, Bits, sign};
use hardcase_query::{Predictor, Refuter, Result};
use serde::Serialize;

use super::context::Voter;

/// A ±1 function that can be added to H.
#[derive(Clone, Copy, Debug)]
pub(super) enum Direction {
    Voter(usize),
    Constant,
    /// The sign of H as it stood. A step against it is what makes the booster agnostic.
    Sign,
}

/// The hypothesis of [`LearnByRefuting`](super::LearnByRefuting): a weighted vote in which each
/// voter calls the refuter once per point.
#[derive(Clone, Debug)]
pub struct Boosted<'a, R> {
    pub(super) refuter: &'a R,
    pub(super) ensemble: Ensemble,
    pub(super) examples: usize,
    pub(super) calls: usize,
}

/// A [`Boosted`] hypothesis apart from its refuter, so that it can be kept while the refuter is not.
#[derive(Clone, Debug, Default)]
pub struct Ensemble {
    pub(super) voters: Vec<Voter>,
    pub(super) steps: Vec<(Direction, f64)>,
}

impl Ensemble {
    /// The label of each point. The `refuter` must behave as the one that was boosted did.
    ///
    /// # Errors
    /// Those of the refuter.
    pub fn predict(&self, refuter: &impl Refuter, points: &Batch) -> Result<Bits> {
        Ok(self.poll(refuter, points)?.signs())
    }

    pub(super) fn poll(&self, refuter: &impl Refuter, points: &Batch) -> Result<Poll> {
        let votes = self.voters.iter().map(|voter| voter.votes(refuter, points));
        let mut poll = Poll { votes: votes.collect::<Result<_>>()?, sums: vec![0.0; points.len()] };
        self.steps.iter().for_each(|&(direction, size)| poll.step(direction, size));
        Ok(poll)
    }
}

impl<R: Refuter> Boosted<'_, R> {
    /// The number of weak hypotheses that were drawn out of the refuter.
    pub fn voters(&self) -> usize {
        self.ensemble.voters.len()
    }

    /// What learning took.
    pub fn spent(&self) -> BoostCost {
        BoostCost { examples: self.examples, calls: self.calls }
    }

    /// The vote without the refuter.
    pub fn into_ensemble(self) -> Ensemble {
        self.ensemble
    }
}

/// It fails if the refuter does.
impl<R: Refuter> Predictor for Boosted<'_, R> {
    fn predict(&self, points: &Batch) -> Result<Bits> {
        self.ensemble.predict(self.refuter, points)
    }
}

/// The votes on some points, and H at each.
pub(super) struct Poll {
    pub(super) votes: Vec<Bits>,
    sums: Vec<f64>,
}

impl Poll {
    fn signs(&self) -> Bits {
        self.sums.iter().map(|&sum| sum < 0.0).collect()
    }

    pub(super) fn values(&self, direction: Direction) -> Bits {
        match direction {
            Direction::Voter(i) => self.votes[i].clone(),
            Direction::Constant => Bits::zeros(self.sums.len()),
            Direction::Sign => self.signs(),
        }
    }

    pub(super) fn step(&mut self, direction: Direction, size: f64) {
        let values = self.values(direction);
        self.sums.iter_mut().zip(values.iter()).for_each(|(sum, g)| *sum += size * sign(g));
    }

    /// w(x, y) = min(1, exp(−y·H(x))).
    pub(super) fn weights(&self, labels: &Bits) -> Vec<f64> {
        let margins = self.sums.iter().zip(labels.iter()).map(|(sum, y)| sign(y) * sum);
        margins.map(|margin| libm::exp(-margin.max(0.0))).collect()
    }
}

/// The weighted correlation E[w·y·g] of some values g with the labels.
pub(super) fn edge(weights: &[f64], labels: &Bits, values: &Bits) -> f64 {
    let agreements = labels.iter().zip(values.iter()).map(|(y, g)| sign(y != g));
    weights.iter().zip(agreements).map(|(w, yg)| w * yg).sum::<f64>() / weights.len() as f64
}

/// What a learner made from a refuter uses. It makes no queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BoostCost {
    /// Labelled examples.
    pub examples: usize,
    /// Runs of the refuter.
    pub calls: usize,
}

impl fmt::Display for BoostCost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} examples and {} runs of the refuter", self.examples, self.calls)
    }
}

//! The five types of query in TLQ Definition 4.1, and who asks and answers them.

use std::sync::Arc;

use hardcase_cube::{Batch, Bits, Seed};

use super::{Distribution, Test};
use crate::{Error, Oracle, Outcome, Promise, Result, Tolerance};

/// A permutation π of the cube that has no fixed point.
#[derive(Clone)]
pub struct Permutation(Kind);

#[derive(Clone)]
enum Kind {
    Shift(Bits),
    Any(Arc<dyn Fn(&Batch) -> Batch + Send + Sync>),
}

impl Permutation {
    /// x ↦ x ⊕ δ, where δ is not zero.
    ///
    /// # Errors
    /// If δ is zero.
    pub fn shift(delta: Bits) -> Result<Self> {
        if delta.ones().next().is_none() {
            return Err(Error::parameter("a shift by zero leaves every point fixed"));
        }
        Ok(Self(Kind::Shift(delta)))
    }

    /// The permutation that `images` applies to each point of a batch.
    ///
    /// A fixed point is an error when it is met. That the map is one-to-one is taken on trust.
    pub fn any(images: impl Fn(&Batch) -> Batch + Send + Sync + 'static) -> Self {
        Self(Kind::Any(Arc::new(images)))
    }

    /// π(x) for each point x.
    ///
    /// # Errors
    /// If one of the points is its own image.
    pub fn apply(&self, points: &Batch) -> Result<Batch> {
        match &self.0 {
            Kind::Shift(delta) => {
                let mut images = points.clone();
                delta.ones().for_each(|i| images.flip(i));
                Ok(images)
            }
            Kind::Any(images) => {
                let images = images(points);
                let mut moved = Bits::zeros(points.len());
                for i in 0..points.dim() {
                    let mut differs = images.column(i);
                    differs ^= &points.column(i);
                    moved |= &differs;
                }
                if moved.count_ones() < points.len() {
                    return Err(Error::parameter("the permutation has a fixed point"));
                }
                Ok(images)
            }
        }
    }

    /// δ, if this is a shift.
    pub fn as_shift(&self) -> Option<&Bits> {
        match &self.0 {
            Kind::Shift(delta) => Some(delta),
            Kind::Any(_) => None,
        }
    }
}

/// A query about a target f with values 0 and 1, whose marginal D is unknown.
#[derive(Clone, Copy)]
pub enum MqSq<'a> {
    /// Type I: E\[φ(x)·f(x)\] for x from D*.
    ChosenLabel(&'a Distribution, &'a Test),
    /// Type II: E\[φ(x)·f(x)·f(π(x))\] for x from D*.
    ChosenPair(&'a Distribution, &'a Test, &'a Permutation),
    /// Type III: E\[φ(x)\] for x from D.
    Marginal(&'a Test),
    /// Type IV: E\[φ(x)·f(x)\] for x from D.
    Label(&'a Test),
    /// Type V: E\[φ(x)·f(x)·f(π(x))\] for x from D.
    Pair(&'a Test, &'a Permutation),
}

impl<'a> MqSq<'a> {
    /// D*, for Types I and II.
    pub fn chosen(self) -> Option<&'a Distribution> {
        match self {
            Self::ChosenLabel(chosen, _) | Self::ChosenPair(chosen, ..) => Some(chosen),
            _ => None,
        }
    }

    /// The test function φ.
    pub fn test(self) -> &'a Test {
        match self {
            Self::ChosenLabel(_, test) | Self::ChosenPair(_, test, _) => test,
            Self::Marginal(test) | Self::Label(test) | Self::Pair(test, _) => test,
        }
    }

    /// π, for Types II and V.
    pub fn permutation(self) -> Option<&'a Permutation> {
        match self {
            Self::ChosenPair(.., permutation) | Self::Pair(_, permutation) => Some(permutation),
            _ => None,
        }
    }

    /// Whether both borrow the same D*, or both are over D.
    pub(super) fn shares_points_with(&self, other: &Self) -> bool {
        self.chosen().map(std::ptr::from_ref) == other.chosen().map(std::ptr::from_ref)
    }
}

/// The oracle of TLQ Definition 4.1.
pub trait MqSqOracle: Oracle {
    /// For each query, any number within `tolerance` of its expectation.
    ///
    /// Neighbouring queries that borrow the same distribution share their work.
    ///
    /// # Errors
    /// A spent budget, cancellation, or a query or tolerance that this oracle cannot serve.
    fn answer(&mut self, queries: &[MqSq], tolerance: Tolerance) -> Result<Vec<f64>>;
}

impl<O: MqSqOracle + ?Sized> MqSqOracle for &mut O {
    fn answer(&mut self, queries: &[MqSq], tolerance: Tolerance) -> Result<Vec<f64>> {
        (**self).answer(queries, tolerance)
    }
}

/// A testable learner that sees its instance only through an MQ-SQ oracle.
pub trait MqSqLearner: Sync {
    /// What it claims, for every oracle that keeps within the tolerance.
    fn promise(&self) -> Promise;

    /// The finest tolerance that it asks for, τ.
    fn tolerance(&self) -> Tolerance;

    /// The most queries that a run on `dim` variables asks, q.
    fn queries(&self, dim: usize) -> usize;

    /// Learns, or rejects the marginal.
    ///
    /// # Errors
    /// Those of the oracle. To reject is no error.
    fn learn(&self, oracle: &mut dyn MqSqOracle, seed: Seed) -> Result<Outcome>;
}

impl<L: MqSqLearner + ?Sized> MqSqLearner for &L {
    fn promise(&self) -> Promise {
        (**self).promise()
    }

    fn tolerance(&self) -> Tolerance {
        (**self).tolerance()
    }

    fn queries(&self, dim: usize) -> usize {
        (**self).queries(dim)
    }

    fn learn(&self, oracle: &mut dyn MqSqOracle, seed: Seed) -> Result<Outcome> {
        (**self).learn(oracle, seed)
    }
}

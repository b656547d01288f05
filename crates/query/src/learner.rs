//! What the reductions see of learners and refuters. Both are immutable settings, and a run is a
//! pure function of its input and its seed.

use std::fmt;

use hardcase_cube::{Batch, PointBatch, Sample, Seed};
use serde::Serialize;

use crate::{Control, Cost, Error, Hypothesis, QueryAccess, Result, Risk, Tolerance};

/// How a testable learner ends.
#[must_use]
pub enum Outcome<P: PointBatch = Batch> {
    /// It vouches for this hypothesis.
    Accept(Hypothesis<P>),
    /// It found the marginal to be outside its family: the paper's ⊥.
    Reject,
}

/// The (c, ε, δ) of TLQ Definition 2.5.
///
/// *Soundness*: on **every** marginal, the learner accepts a hypothesis with error above
/// c·opt + ε with probability at most δ. *Completeness*: on the marginals of its family, it
/// rejects with probability at most δ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Promise {
    c: f64,
    epsilon: Tolerance,
    delta: Risk,
}

impl Promise {
    /// The promise of an error of at most c·opt + ε, which fails with probability at most δ.
    ///
    /// # Errors
    /// Unless c ≥ 1, and ε and δ lie strictly between 0 and 1.
    pub fn new(c: f64, epsilon: f64, delta: f64) -> Result<Self> {
        if !(c >= 1.0 && c.is_finite()) {
            return Err(Error::out_of_range("the factor c", "at least 1", c));
        }
        Ok(Self { c, epsilon: Tolerance::new(epsilon)?, delta: Risk::new(delta)? })
    }

    /// The promise with c = 1.
    pub fn agnostic(epsilon: Tolerance, delta: Risk) -> Self {
        Self { c: 1.0, epsilon, delta }
    }

    /// The factor on opt.
    pub fn c(self) -> f64 {
        self.c
    }

    /// The additive error.
    pub fn epsilon(self) -> Tolerance {
        self.epsilon
    }

    /// The probability of failure.
    pub fn delta(self) -> Risk {
        self.delta
    }

    /// The error that the promise allows, c·opt + ε.
    pub fn allowed_error(self, opt: f64) -> f64 {
        self.c * opt + self.epsilon.get()
    }
}

/// A testable learner with queries (TLQ Definition 2.5), for points of type `P`.
pub trait TestableLearner<P: PointBatch = Batch>: Sync {
    /// What it claims.
    fn promise(&self) -> Promise;

    /// The most examples and queries that a run on `dim` variables uses.
    fn cost(&self, dim: usize) -> Cost;

    /// Learns, or rejects the marginal.
    ///
    /// # Errors
    /// Those of `access`, or a size that the learner cannot take. To reject is no error.
    fn learn(&self, access: &mut dyn QueryAccess<P>, seed: Seed) -> Result<Outcome<P>>;

    /// The control that an audit heeds while it scores a run. Only a [`Watched`](crate::Watched)
    /// learner has one that can be cancelled.
    fn control(&self) -> Control {
        Control::new()
    }
}

/// A refuter's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Some concept fits the labels.
    Structure,
    /// The labels are coins.
    Noise,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(if *self == Self::Structure { "structure" } else { "noise" })
    }
}

/// An algorithm that tells labels close to a concept from coins (TLQ Definitions 2.2 and 2.3).
pub trait Refuter<P = Batch>: Sync {
    /// How many examples it takes on `dim` variables.
    fn examples(&self, dim: usize) -> usize;

    /// The verdict on a sample of that size.
    ///
    /// # Errors
    /// If the sample has the wrong shape, or whatever stands behind the refuter fails.
    fn refute(&self, sample: &Sample<P>, seed: Seed) -> Result<Verdict>;
}

macro_rules! through {
    ($($pointer:ty),*) => {$(
        impl<P: PointBatch, T: TestableLearner<P> + ?Sized> TestableLearner<P> for $pointer {
            fn promise(&self) -> Promise {
                (**self).promise()
            }

            fn cost(&self, dim: usize) -> Cost {
                (**self).cost(dim)
            }

            fn learn(&self, access: &mut dyn QueryAccess<P>, seed: Seed) -> Result<Outcome<P>> {
                (**self).learn(access, seed)
            }

            fn control(&self) -> Control {
                (**self).control()
            }
        }

        impl<P, T: Refuter<P> + ?Sized> Refuter<P> for $pointer {
            fn examples(&self, dim: usize) -> usize {
                (**self).examples(dim)
            }

            fn refute(&self, sample: &Sample<P>, seed: Seed) -> Result<Verdict> {
                (**self).refute(sample, seed)
            }
        }
    )*};
}
through!(&T, Box<T>);

//! Test functions. They are data, so that an oracle can answer from their form.

use std::borrow::Cow;
use std::sync::Arc;

use hardcase_cube::{Batch, Function, Polynomial};

/// The values of a real function at each point of a batch.
type Values = dyn Fn(&Batch) -> Vec<f64> + Send + Sync;

/// A test function φ: {0,1}ⁿ → [0, 1]. Keeping to that range is the caller's side of the contract.
#[derive(Clone)]
pub enum Test {
    /// The same value everywhere.
    Constant(f64),
    /// A sparse Fourier expansion.
    Polynomial(Polynomial),
    /// A Boolean function, as 0 or 1.
    Accepts(Arc<dyn Function>),
    /// One minus a Boolean function.
    Rejects(Arc<dyn Function>),
    /// Anything else. It can only be sampled or enumerated.
    Opaque(Arc<Values>),
}

impl Test {
    /// The test that is 1 where `function` is.
    pub fn accepts(function: impl Function + 'static) -> Self {
        Self::Accepts(Arc::new(function))
    }

    /// The test whose values on a batch are `values(batch)`.
    pub fn opaque(values: impl Fn(&Batch) -> Vec<f64> + Send + Sync + 'static) -> Self {
        Self::Opaque(Arc::new(values))
    }

    /// φ at each point.
    pub fn values(&self, points: &Batch) -> Vec<f64> {
        match self {
            Self::Constant(value) => vec![*value; points.len()],
            Self::Polynomial(polynomial) => polynomial.values(points),
            Self::Accepts(function) => function.eval(points).iter().map(f64::from).collect(),
            Self::Rejects(function) => (!function.eval(points)).iter().map(f64::from).collect(),
            Self::Opaque(values) => values(points),
        }
    }

    /// The Fourier expansion of φ, if its form gives one.
    pub fn polynomial(&self) -> Option<Cow<'_, Polynomial>> {
        Some(match self {
            Self::Constant(value) => Cow::Owned(Polynomial::constant(*value)),
            Self::Polynomial(polynomial) => Cow::Borrowed(polynomial),
            Self::Accepts(function) => Cow::Owned(function.polynomial()?.affine(-0.5, 0.5)),
            Self::Rejects(function) => Cow::Owned(function.polynomial()?.affine(0.5, 0.5)),
            Self::Opaque(_) => return None,
        })
    }
}

/// A statistical query φ(x, y) on labelled examples, for an [`SqOracle`](crate::SqOracle).
#[derive(Clone)]
pub struct Sq {
    /// The value on an example with label 0, φ(x, 0).
    pub zero: Test,
    /// The value on an example with label 1, φ(x, 1).
    pub one: Test,
}

impl Sq {
    /// The query that ignores the label: E\[φ(x)\].
    pub fn marginal(test: Test) -> Self {
        Self { zero: test.clone(), one: test }
    }

    /// The query that counts only label 1: E\[φ(x)·y\].
    pub fn label(test: Test) -> Self {
        Self { zero: Test::Constant(0.0), one: test }
    }

    /// The error of a hypothesis: Pr\[h(x) ≠ y\].
    pub fn error_of(hypothesis: Arc<dyn Function>) -> Self {
        Self { zero: Test::Accepts(hypothesis.clone()), one: Test::Rejects(hypothesis) }
    }
}

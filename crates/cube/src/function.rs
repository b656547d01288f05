//! The one thing that every Boolean function can do.

use std::sync::Arc;

use crate::{Batch, Bits, Polynomial};

/// A function {0,1}ⁿ → {0,1}: a target, a concept or a hypothesis.
pub trait Function: Send + Sync {
    /// The value at each point. Panics if the points lack a variable that the function reads.
    fn eval(&self, points: &Batch) -> Bits;

    /// The Fourier expansion of (−1)^f, if the function's form gives a short one. Exact oracles
    /// answer from it in any dimension.
    ///
    /// The default tabulates a function whose [support](Self::support) is small.
    fn polynomial(&self) -> Option<Polynomial> {
        Polynomial::tabulated(&self.support()?, |points| self.eval(points))
    }

    /// The variables that it reads, in increasing order, if it says. For a function of your own,
    /// this is the easy way to an [expansion](Self::polynomial).
    fn support(&self) -> Option<Vec<usize>> {
        None
    }
}

/// A constant function.
impl Function for bool {
    fn eval(&self, points: &Batch) -> Bits {
        Bits::repeat(*self, points.len())
    }

    fn polynomial(&self) -> Option<Polynomial> {
        Some(Polynomial::constant(if *self { -1.0 } else { 1.0 }))
    }
}

/// One function, negated wherever another is 1.
#[derive(Clone, Debug)]
pub struct Xor<F, G>(pub F, pub G);

impl<F: Function, G: Function> Function for Xor<F, G> {
    fn eval(&self, points: &Batch) -> Bits {
        let mut values = self.0.eval(points);
        values ^= &self.1.eval(points);
        values
    }

    fn polynomial(&self) -> Option<Polynomial> {
        let (first, second) = self.0.polynomial().zip(self.1.polynomial())?;
        let is_short = first.sparsity() * second.sparsity() <= 1 << Polynomial::MAX_EXPANDED;
        is_short.then(|| &first * &second)
    }
}

/// The Boolean function sign(P): it is 1, which stands for −1, where P is negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Sign(pub Polynomial);

impl Function for Sign {
    fn eval(&self, points: &Batch) -> Bits {
        self.0.values(points).into_iter().map(|value| value < 0.0).collect()
    }
}

macro_rules! through {
    ($($pointer:ty),*) => {$(
        impl<F: Function + ?Sized> Function for $pointer {
            fn eval(&self, points: &Batch) -> Bits {
                (**self).eval(points)
            }

            fn polynomial(&self) -> Option<Polynomial> {
                (**self).polynomial()
            }

            fn support(&self) -> Option<Vec<usize>> {
                (**self).support()
            }
        }
    )*};
}
through!(&F, Box<F>, Arc<F>);

/// The values of a function that `word` computes for points 64w to 64w + 63 at once.
pub(crate) fn eval_by_word(points: &Batch, word: impl FnMut(usize) -> u64) -> Bits {
    Bits::from_words(points.len(), (0..points.len().div_ceil(64)).map(word).collect())
}

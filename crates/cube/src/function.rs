//! The one thing that every Boolean function can do.

use std::sync::Arc;

use crate::{Batch, Bits};

/// A function {0,1}ⁿ → {0,1}: a target, a concept or a hypothesis.
pub trait Function: Send + Sync {
    /// The value at each point. Panics if the points lack a variable that the function reads.
    fn eval(&self, points: &Batch) -> Bits;
}

/// A constant function.
impl Function for bool {
    fn eval(&self, points: &Batch) -> Bits {
        Bits::repeat(*self, points.len())
    }
}

macro_rules! through {
    ($($pointer:ty),*) => {$(
        impl<F: Function + ?Sized> Function for $pointer {
            fn eval(&self, points: &Batch) -> Bits {
                (**self).eval(points)
            }
        }
    )*};
}
through!(&F, Box<F>, Arc<F>);

/// The values of a function that `word` computes for points 64w to 64w + 63 at once.
pub(crate) fn eval_by_word(points: &Batch, word: impl FnMut(usize) -> u64) -> Bits {
    Bits::from_words(points.len(), (0..points.len().div_ceil(64)).map(word).collect())
}

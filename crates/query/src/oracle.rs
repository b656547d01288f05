//! The oracle traits. An oracle owns its randomness, and answers a whole batch at a time.

use hardcase_cube::{Batch, Bits, Function, Sample};

use crate::{Control, Result, Tolerance};

/// Access to something unknown over points with a fixed number of coordinates.
pub trait Oracle {
    /// The number of coordinates.
    fn dim(&self) -> usize;

    /// The control that a learner should heed while it computes between calls. It is never
    /// cancelled unless the oracle is, or wraps, a [`Watched`](crate::Watched) one.
    fn control(&self) -> Control {
        Control::new()
    }
}

/// Independent labelled examples.
pub trait ExampleOracle: Oracle {
    /// A batch of examples: a [`Sample`], or real vectors with k labels.
    type Sample;

    /// The next `count` examples. Their values do not depend on how they are split into batches.
    ///
    /// # Errors
    /// A spent budget, a draw too large for memory, cancellation, or a failure of the source.
    fn draw(&mut self, count: usize) -> Result<Self::Sample>;
}

/// The labels of points that the learner chooses.
pub trait MembershipOracle<P = Batch>: Oracle {
    /// The label of each point.
    ///
    /// # Errors
    /// A spent budget, cancellation, or a failure of whatever computes the labels.
    fn query(&mut self, points: &P) -> Result<Bits>;
}

/// Examples and membership queries with one function behind both (TLQ Definition 2.5).
///
/// There is no blanket implementation, because implementing it makes that promise.
pub trait QueryAccess<P = Batch>: ExampleOracle<Sample = Sample<P>> + MembershipOracle<P> {}

/// Expectations of test functions of type `Q` (TLQ Definition 4.2, MLC Definition 3.1).
pub trait SqOracle<Q: ?Sized>: Oracle {
    /// Any number within `tolerance` of the expectation of `query` on a labelled example.
    ///
    /// # Errors
    /// A spent budget, cancellation, or a query or tolerance that this oracle cannot serve.
    fn expect(&mut self, query: &Q, tolerance: Tolerance) -> Result<f64>;
}

/// A known function behind a membership oracle.
#[derive(Clone, Debug)]
pub struct BlackBox<F> {
    dim: usize,
    function: F,
}

impl<F: Function> BlackBox<F> {
    /// Hides a function of `dim` variables.
    pub fn new(dim: usize, function: F) -> Self {
        Self { dim, function }
    }
}

impl<F> Oracle for BlackBox<F> {
    fn dim(&self) -> usize {
        self.dim
    }
}

impl<F: Function> MembershipOracle for BlackBox<F> {
    fn query(&mut self, points: &Batch) -> Result<Bits> {
        Ok(self.function.eval(points))
    }
}

impl<O: Oracle + ?Sized> Oracle for &mut O {
    fn dim(&self) -> usize {
        (**self).dim()
    }

    fn control(&self) -> Control {
        (**self).control()
    }
}

impl<O: ExampleOracle + ?Sized> ExampleOracle for &mut O {
    type Sample = O::Sample;

    fn draw(&mut self, count: usize) -> Result<O::Sample> {
        (**self).draw(count)
    }
}

impl<P, O: MembershipOracle<P> + ?Sized> MembershipOracle<P> for &mut O {
    fn query(&mut self, points: &P) -> Result<Bits> {
        (**self).query(points)
    }
}

impl<P, O: QueryAccess<P> + ?Sized> QueryAccess<P> for &mut O {}

impl<Q: ?Sized, O: SqOracle<Q> + ?Sized> SqOracle<Q> for &mut O {
    fn expect(&mut self, query: &Q, tolerance: Tolerance) -> Result<f64> {
        (**self).expect(query, tolerance)
    }
}

//! An instance's oracle, under the control of its audit.

use hardcase_query::cube::{Bits, PointBatch, Sample, Seed};
use hardcase_query::{
    BlockStream, Control, ExampleOracle, MembershipOracle, Oracle, QueryAccess, Result, Watched,
};

/// Gives the same examples as the oracle inside, but draws them a block at a time. A learner may
/// ask for gigabytes at once, and the audit must still stop soon after it is cancelled.
pub(super) struct Interruptible<'a, P> {
    inner: Watched<&'a mut dyn QueryAccess<P>>,
    stream: BlockStream<P>,
}

impl<'a, P: PointBatch> Interruptible<'a, P> {
    pub(super) fn new(inner: &'a mut dyn QueryAccess<P>, control: &Control) -> Self {
        // The stream only joins blocks up, so its seed is never used.
        let stream = BlockStream::new(inner.dim(), Seed::default());
        Self { inner: Watched::new(inner, control), stream }
    }
}

impl<P> Oracle for Interruptible<'_, P> {
    fn dim(&self) -> usize {
        self.inner.dim()
    }

    fn control(&self) -> Control {
        self.inner.control()
    }
}

impl<P: PointBatch> ExampleOracle for Interruptible<'_, P> {
    type Sample = Sample<P>;

    fn draw(&mut self, count: usize) -> Result<Sample<P>> {
        self.stream.draw(count, |_| self.inner.draw(BlockStream::BLOCK))
    }
}

impl<P: PointBatch> MembershipOracle<P> for Interruptible<'_, P> {
    fn query(&mut self, points: &P) -> Result<Bits> {
        self.inner.query(points)
    }
}

impl<P: PointBatch> QueryAccess<P> for Interruptible<'_, P> {}

//! An instance's oracle, under the control of its audit.

use hardcase_query::cube::{Batch, Bits, Sample, Seed};
use hardcase_query::{
    BlockStream, Control, ExampleOracle, MembershipOracle, Oracle, QueryAccess, Result, Watched,
};

/// Gives the same examples as the oracle inside, but draws them a block at a time. A learner may
/// ask for gigabytes at once, and the audit must still stop soon after it is cancelled.
pub(super) struct Interruptible<'a> {
    inner: Watched<&'a mut dyn QueryAccess>,
    stream: BlockStream,
}

impl<'a> Interruptible<'a> {
    pub(super) fn new(inner: &'a mut dyn QueryAccess, control: &Control) -> Self {
        // The stream only joins blocks up, so its seed is never used.
        let stream = BlockStream::new(inner.dim(), Seed::default());
        Self { inner: Watched::new(inner, control), stream }
    }
}

impl Oracle for Interruptible<'_> {
    fn dim(&self) -> usize {
        self.inner.dim()
    }

    fn control(&self) -> Control {
        self.inner.control()
    }
}

impl ExampleOracle for Interruptible<'_> {
    type Sample = Sample;

    fn draw(&mut self, count: usize) -> Result<Sample> {
        self.stream.draw(count, |_| self.inner.draw(BlockStream::BLOCK))
    }
}

impl MembershipOracle for Interruptible<'_> {
    fn query(&mut self, points: &Batch) -> Result<Bits> {
        self.inner.query(points)
    }
}

impl QueryAccess for Interruptible<'_> {}

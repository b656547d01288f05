//! Sampling the filtered distribution.

use hardcase_core::Control;
use hardcase_query::cube::{Batch, Bits, PointBatch, Probability, Sample, Seed};
use hardcase_query::{
    BlockStream, Error, ExampleOracle, MembershipOracle, Oracle, Predictor, QueryAccess, Result,
};

use super::survivors;

/// An instance of learning with queries in which the queries tell nothing.
///
/// The target is `function`, and the examples are those of `source` that happen to agree with it.
/// If the function is random, queries return coins while the examples keep all their structure.
///
/// # Source
/// TLQ Definition 3.1, where the function is p-biased and p is the mean label of the source.
#[derive(Clone, Debug)]
pub struct Filtered<O, F, P = Batch> {
    source: O,
    function: F,
    p: Probability,
    stream: BlockStream<P>,
}

impl<P: PointBatch, O: ExampleOracle<Sample = Sample<P>>, F: Predictor<P>> Filtered<O, F, P> {
    /// After this many blocks in a row with no survivor, the filter is taken to pass nothing.
    const MAX_EMPTY_BLOCKS: usize = 1024;

    /// Keeps (x, y) with probability p if y = f(x) = 0, and 1 − p if y = f(x) = 1.
    pub fn new(source: O, function: F, p: Probability, seed: Seed) -> Self {
        let stream = BlockStream::new(source.dim(), seed);
        Self { source, function, p, stream }
    }
}

impl<P, O: Oracle, F> Oracle for Filtered<O, F, P> {
    fn dim(&self) -> usize {
        self.source.dim()
    }

    fn control(&self) -> Control {
        self.source.control()
    }
}

impl<P: PointBatch, O: ExampleOracle<Sample = Sample<P>>, F: Predictor<P>> ExampleOracle
    for Filtered<O, F, P>
{
    type Sample = Sample<P>;

    fn draw(&mut self, count: usize) -> Result<Sample<P>> {
        let _span = tracing::debug_span!("filtered examples", count).entered();
        self.stream.draw(count, |seed| {
            let rng = &mut seed.rng();
            for _ in 0..Self::MAX_EMPTY_BLOCKS {
                let raw = self.source.draw(BlockStream::BLOCK)?;
                let coins = Bits::biased(raw.len(), self.p, rng);
                let keep = survivors(raw.labels(), &self.function.predict(raw.points())?, &coins);
                if keep.count_ones() > 0 {
                    return Ok(raw.select(&keep));
                }
            }
            Err(Error::precondition(format!(
                "the filter kept none of {} examples: the function must agree with some labels, \
                 and p must be away from 0 and 1",
                Self::MAX_EMPTY_BLOCKS * BlockStream::BLOCK
            )))
        })
    }
}

impl<P: PointBatch, O: Oracle, F: Predictor<P>> MembershipOracle<P> for Filtered<O, F, P> {
    fn query(&mut self, points: &P) -> Result<Bits> {
        self.function.predict(points)
    }
}

impl<P: PointBatch, O: ExampleOracle<Sample = Sample<P>>, F: Predictor<P>> QueryAccess<P>
    for Filtered<O, F, P>
{
}

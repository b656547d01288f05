//! Sampling the filtered distribution.

use hardcase_core::Control;
use hardcase_query::cube::{Batch, Bits, Function, Probability, Sample, Seed};
use hardcase_query::{
    BlockStream, Error, ExampleOracle, MembershipOracle, Oracle, QueryAccess, Result,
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
pub struct Filtered<O, F> {
    source: O,
    function: F,
    p: Probability,
    stream: BlockStream,
}

impl<O: ExampleOracle<Sample = Sample>, F: Function> Filtered<O, F> {
    /// After this many blocks in a row with no survivor, the filter is taken to pass nothing.
    const MAX_EMPTY_BLOCKS: usize = 1024;

    /// Keeps (x, y) with probability p if y = f(x) = 0, and 1 − p if y = f(x) = 1.
    pub fn new(source: O, function: F, p: Probability, seed: Seed) -> Self {
        let stream = BlockStream::new(source.dim(), seed);
        Self { source, function, p, stream }
    }
}

impl<O: Oracle, F> Oracle for Filtered<O, F> {
    fn dim(&self) -> usize {
        self.source.dim()
    }

    fn control(&self) -> Control {
        self.source.control()
    }
}

impl<O: ExampleOracle<Sample = Sample>, F: Function> ExampleOracle for Filtered<O, F> {
    type Sample = Sample;

    fn draw(&mut self, count: usize) -> Result<Sample> {
        let _span = tracing::debug_span!("filtered examples", count).entered();
        self.stream.draw(count, |seed| {
            let rng = &mut seed.rng();
            for _ in 0..Self::MAX_EMPTY_BLOCKS {
                let raw = self.source.draw(BlockStream::BLOCK)?;
                let coins = Bits::biased(raw.len(), self.p, rng);
                let keep = survivors(raw.labels(), &self.function.eval(raw.points()), &coins);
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

impl<O: Oracle, F: Function> MembershipOracle for Filtered<O, F> {
    fn query(&mut self, points: &Batch) -> Result<Bits> {
        Ok(self.function.eval(points))
    }
}

impl<O: ExampleOracle<Sample = Sample>, F: Function> QueryAccess for Filtered<O, F> {}

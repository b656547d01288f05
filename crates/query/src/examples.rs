//! Example oracles for a known marginal and target.

use hardcase_cube::{Batch, Bits, Marginal, PointBatch, Probability, Sample, Seed};

use crate::{Error, ExampleOracle, MembershipOracle, Oracle, Predictor, QueryAccess, Result};

/// Serves examples that are made a block at a time, so that they do not depend on how they are drawn.
#[derive(Clone, Debug)]
pub struct BlockStream<P = Batch> {
    seed: Seed,
    blocks_made: u64,
    pending: Sample<P>,
}

impl BlockStream {
    /// A block size that keeps the overhead per block small and the block in cache.
    pub const BLOCK: usize = 4096;
}

impl<P: PointBatch> BlockStream<P> {
    /// The most bits in one draw: 2 GiB.
    const MAX_BITS: usize = 1 << 34;

    /// A stream of examples with `dim` variables.
    pub fn new(dim: usize, seed: Seed) -> Self {
        Self { seed, blocks_made: 0, pending: Sample::new(P::zeros(dim, 0), Bits::default()) }
    }

    /// The next `count` examples. `make_block` gets a new seed each time and may return any number.
    ///
    /// # Errors
    /// Those of `make_block`, or if the examples would take over 2 GiB or half of the free memory.
    pub fn draw(
        &mut self,
        count: usize,
        mut make_block: impl FnMut(Seed) -> Result<Sample<P>>,
    ) -> Result<Sample<P>> {
        let dim = self.pending.dim();
        let bits = count.saturating_mul(dim * P::BITS + 1);
        if bits > Self::MAX_BITS {
            return Err(Error::limit(format!(
                "{count} examples of {dim} variables pass the limit of 2 GiB in one draw"
            )));
        }
        // Nearly every use of a sample copies it once.
        hardcase_core::check_memory(2.0 * bits as f64 / 8.0, "the examples")?;
        // Each block is copied into place while it is still in cache.
        let mut points = P::zeros(dim, count);
        let mut labels = Bits::default();
        let mut take = |part: &Sample<P>| {
            points.paste(labels.len(), part.points());
            labels.append(part.labels());
        };
        let mut missing = count;
        while missing > self.pending.len() {
            let block = make_block(self.seed.child(self.blocks_made))?;
            self.blocks_made += 1;
            missing -= self.pending.len();
            take(&std::mem::replace(&mut self.pending, block));
        }
        take(&self.pending.slice(0..missing));
        self.pending = self.pending.slice(missing..self.pending.len());
        Ok(Sample::new(points, labels))
    }
}

/// Points of a marginal, labelled by a function, with each label then flipped independently.
///
/// The constant `false` with noise p gives labels that are p-biased coins.
#[derive(Clone, Debug)]
pub struct NoisyExamples<M, F, P = Batch> {
    marginal: M,
    function: F,
    noise: Probability,
    stream: BlockStream<P>,
}

impl<P: PointBatch, M: Marginal<P>, F: Predictor<P>> NoisyExamples<M, F, P> {
    /// Flips each label with probability `noise`.
    pub fn new(marginal: M, function: F, noise: Probability, seed: Seed) -> Self {
        let stream = BlockStream::new(marginal.dim(), seed);
        Self { marginal, function, noise, stream }
    }
}

impl<P, M: Marginal<P>, F> Oracle for NoisyExamples<M, F, P> {
    fn dim(&self) -> usize {
        self.marginal.dim()
    }
}

impl<P: PointBatch, M: Marginal<P>, F: Predictor<P>> ExampleOracle for NoisyExamples<M, F, P> {
    type Sample = Sample<P>;

    fn draw(&mut self, count: usize) -> Result<Sample<P>> {
        let _span = tracing::debug_span!("examples", count).entered();
        self.stream.draw(count, |seed| {
            let rng = &mut seed.rng();
            let points = self.marginal.sample(BlockStream::BLOCK, rng);
            let mut labels = self.function.predict(&points)?;
            labels ^= &Bits::biased(points.len(), self.noise, rng);
            Ok(Sample::new(points, labels))
        })
    }
}

/// An instance of learning with queries: a marginal and a function, with no noise.
#[derive(Clone, Debug)]
pub struct Target<M, F, P = Batch>(NoisyExamples<M, F, P>);

impl<P: PointBatch, M: Marginal<P>, F: Predictor<P>> Target<M, F, P> {
    /// Draws examples from `marginal`, and labels them and all queries by `function`.
    pub fn new(marginal: M, function: F, seed: Seed) -> Self {
        Self(NoisyExamples::new(marginal, function, Probability::ZERO, seed))
    }
}

impl<P, M: Marginal<P>, F> Oracle for Target<M, F, P> {
    fn dim(&self) -> usize {
        self.0.dim()
    }
}

impl<P: PointBatch, M: Marginal<P>, F: Predictor<P>> ExampleOracle for Target<M, F, P> {
    type Sample = Sample<P>;

    fn draw(&mut self, count: usize) -> Result<Sample<P>> {
        self.0.draw(count)
    }
}

impl<P: PointBatch, M: Marginal<P>, F: Predictor<P>> MembershipOracle<P> for Target<M, F, P> {
    fn query(&mut self, points: &P) -> Result<Bits> {
        self.0.function.predict(points)
    }
}

impl<P: PointBatch, M: Marginal<P>, F: Predictor<P>> QueryAccess<P> for Target<M, F, P> {}

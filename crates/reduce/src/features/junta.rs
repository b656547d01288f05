//! Lemma 3.5: a refuter for juntas learns them.

use hardcase_query::cube::{Conjunction, Function, Sample, Seed, Tree};
use hardcase_query::{
    BlockStream, Error, ExampleOracle, Oracle, Refuter, Result, Risk, Tolerance, bounds,
};

use super::{SelectFeature, rerandomise};
use crate::{ExampleSource, check_alpha};

/// Learns a k-junta from noiseless uniform examples as a decision tree, given only an
/// (α, 0)-refuter for k-juntas. Algorithm 1 gives one with α = 4ε from any testable learner,
/// whatever its factor c.
///
/// # Guarantee
/// With probability 1 − δ a tree that it returns is exact if α ≤ 2⁻ᵏ, and otherwise has error at
/// most 2α.
///
/// # Cost
/// One [`SelectFeature::find`] at each of fewer than 2ᵏ nodes. An example at depth d costs 2ᵈ.
///
/// # Source
/// TLQ Lemma 3.5.
///
/// # Differences
/// - The lemma says "agnostically", but its proof needs a target that is a junta.
/// - The examples that reach a node have the variables on its path replaced by coins. Left
///   constant, they make a real tester reject at every prefix, and no step shows.
/// - The test for a leaf has slack, since the mean is only estimated.
#[derive(Clone, Debug)]
pub struct LearnJunta<R> {
    selector: SelectFeature<R>,
    k: usize,
    /// A node whose estimated mean is this close to 0 or 1 is a leaf.
    leaf_cut: f64,
    leaf_examples: usize,
    node_risk: Risk,
}

impl<R: Refuter> LearnJunta<R> {
    /// The largest k. Examples at that depth are a million times as dear as at the root.
    pub const MAX_K: usize = 20;

    /// The learner for `k`-juntas, from a refuter that knows coins of any bias in [α, 1 − α].
    ///
    /// # Errors
    /// If `k` is above [`MAX_K`](Self::MAX_K), or α is not in (0, 1/2].
    pub fn new(refuter: R, k: usize, alpha: f64, delta: Risk) -> Result<Self> {
        if k > Self::MAX_K {
            return Err(Error::out_of_range("k", "at most 20", k));
        }
        check_alpha(alpha)?;
        // A k-junta that is not constant has a mean at least this far from 0 and 1.
        let cell = libm::exp2(-(k as f64));
        let (leaf_cut, accuracy) =
            if alpha <= cell { (cell / 2.0, cell / 2.0) } else { (1.5 * alpha, alpha / 2.0) };
        // Fewer than 2ᵏ⁺¹ tests for a leaf, and 2ᵏ searches.
        let node_risk = delta.split(3 << k);
        let leaf_examples = bounds::hoeffding_samples(Tolerance::new(accuracy)?, node_risk);
        Ok(Self { selector: SelectFeature::new(refuter), k, leaf_cut, leaf_examples, node_risk })
    }

    /// The most calls of the refuter in a run on `dim` variables.
    pub fn most_calls(&self, dim: usize) -> usize {
        ((1 << self.k) - 1) * self.selector.most_calls(dim)
    }

    /// Learns the tree.
    ///
    /// # Errors
    /// Those of [`SelectFeature::find`], or if the labels show that they are not a k-junta's.
    pub fn learn(&self, examples: ExampleSource, seed: Seed) -> Result<Tree> {
        self.grow(examples, &Conjunction::default(), seed)
    }

    fn grow(&self, source: ExampleSource, path: &Conjunction, seed: Seed) -> Result<Tree> {
        let _span = tracing::debug_span!("junta node", path = ?path.literals()).entered();
        let stream = BlockStream::new(source.dim(), seed.child(2));
        let mut node = Restricted { source: &mut *source, path, stream };
        let mean = node.draw(self.leaf_examples)?.labels().mean();
        if mean.min(1.0 - mean) < self.leaf_cut {
            return Ok(Tree::Leaf(mean > 0.5));
        }
        if path.literals().len() == self.k {
            return Err(Error::precondition(format!(
                "the labels still vary with {0} variables fixed, so they are not those of a \
                 noiseless {0}-junta: Lemma 3.5 needs one",
                self.k
            )));
        }
        let variable = self.selector.find(&mut node, self.node_risk, seed.child(3))?;
        let mut side =
            |value: bool| self.grow(source, &path.and(variable, value), seed.child(value.into()));
        Ok(Tree::split(variable, side(false)?, side(true)?))
    }
}

/// The examples that reach a node, made uniform again (Definition 3.3).
struct Restricted<'a> {
    source: ExampleSource<'a>,
    path: &'a Conjunction,
    stream: BlockStream,
}

impl Oracle for Restricted<'_> {
    fn dim(&self) -> usize {
        self.source.dim()
    }
}

impl ExampleOracle for Restricted<'_> {
    type Sample = Sample;

    fn draw(&mut self, count: usize) -> Result<Sample> {
        let depth = self.path.literals().len();
        if depth == 0 {
            return self.source.draw(count);
        }
        self.stream.draw(count, |seed| {
            // So many that uniform examples all miss the node with probability below exp(−64).
            let block = self.source.draw((4 * BlockStream::BLOCK).max(64 << depth))?;
            let reached = block.select(&self.path.eval(block.points()));
            if reached.is_empty() {
                let fault = "no example reaches a node: Lemma 3.5 needs the uniform marginal";
                return Err(Error::precondition(fault));
            }
            Ok(rerandomise(reached, self.path.variables(), seed))
        })
    }
}

//! p-biased random functions, which are far too large to draw in full.

use hardcase_core::mix;
use rand::Rng;

use crate::{Batch, Bits, Function, PointBatch, PointIndex, Probability, Seed};

/// A random function drawn one value at a time from coins that the caller supplies.
///
/// This is the truth table of Algorithm 1 in *Limitations of Membership Queries in Testable
/// Learning*. A value is drawn only when its point is new: line 8 as printed would overwrite the
/// labels of points that were already handed out.
#[derive(Clone, Debug)]
pub struct LazyFunction {
    index: PointIndex,
    values: Bits,
}

impl LazyFunction {
    /// A function with no value drawn yet, for points of this many bits. On the cube, that is their dimension.
    pub fn new(bits: usize) -> Self {
        Self { index: PointIndex::new(bits), values: Bits::default() }
    }

    /// Makes room for `count` more values, so that drawing them moves none of the others.
    pub fn reserve(&mut self, count: usize) {
        self.index.reserve(count);
    }

    /// The value at each point, and the point's number as in [`PointIndex`].
    ///
    /// Point j takes coin j as its value if it is new, and otherwise leaves the coin unused.
    #[track_caller]
    pub fn eval_or_draw(&mut self, points: &impl PointBatch, coins: &Bits) -> (Bits, Vec<u32>) {
        assert_eq!(points.len(), coins.len(), "one coin per point");
        let numbers = self.index.number(points);
        if self.index.len() == self.values.len() + points.len() {
            self.values.append(coins);
            return (coins.clone(), numbers);
        }
        let values = numbers.iter().zip(coins.iter()).map(|(&number, coin)| {
            if number as usize == self.values.len() {
                self.values.push(coin);
            }
            self.values.get(number as usize)
        });
        (values.collect(), numbers)
    }

    /// The number of values drawn.
    pub fn drawn(&self) -> usize {
        self.values.len()
    }
}

/// A p-biased random function that needs no memory: its value is a keyed hash of the point.
///
/// The hash is statistical, not cryptographic.
#[derive(Clone, Copy, Debug)]
pub struct KeyedFunction {
    keys: [u64; 2],
    /// The value is 1 where the hash is below p·2⁶⁴.
    threshold: u128,
}

impl KeyedFunction {
    /// The function with this key that is 1 with probability `p` at each point.
    pub fn new(p: Probability, key: Seed) -> Self {
        let mut rng = key.rng();
        Self { keys: [rng.next_u64(), rng.next_u64()], threshold: (p.get() * 64f64.exp2()) as u128 }
    }

    /// The value at each point, of whatever type.
    pub fn values<P: PointBatch>(&self, points: &P) -> Bits {
        match (points.dim() * P::BITS).div_ceil(64) {
            0 => Bits::repeat(self.at(&[]), points.len()),
            width => points.to_rows().chunks_exact(width).map(|row| self.at(row)).collect(),
        }
    }

    #[inline]
    fn at(&self, row: &[u64]) -> bool {
        let hash = row.iter().fold(self.keys[0], |hash, word| mix(hash ^ word));
        u128::from(mix(hash ^ self.keys[1])) < self.threshold
    }
}

impl Function for KeyedFunction {
    fn eval(&self, points: &Batch) -> Bits {
        self.values(points)
    }
}

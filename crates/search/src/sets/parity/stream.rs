//! The correlations of the largest sets, a block at a time.
//!
//! No larger set is computed from them, so they need never be all in memory. The identity of
//! [`list`](super::list) is applied again and again, each time halving the rows, until the sets
//! that are left fit the cache. Each application leaves a term to add, and all of those are added
//! to the block in one go.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_core::{Control, Result};

use super::list::{Lister, Side};
use crate::sets::subsets::binomial;
use crate::tiles::Tiles;

/// The most correlations in a block, which then takes 64 KB. Triples with the same largest variable
/// are never divided, and may be more.
const BLOCK: u64 = if cfg!(test) { 30 } else { 1 << 14 };

/// The rows of a subclass that are left after some halvings, and the terms that turn a correlation
/// on these rows into one on the whole subclass.
struct Subrows<'a, S: Simd> {
    tiles: &'a Tiles<S>,
    /// The correlations, on these rows, of the sets that have one variable fewer.
    smaller: &'a [i32],
    factor: i32,
    /// A correlation on the whole subclass is `factor` times that on these rows, plus these terms.
    corrections: Vec<Correction<'a>>,
}

/// A term of the identity: it adds `weight`·`values[r − first_rank]` to the correlation of the set
/// of rank r.
#[derive(Clone, Copy)]
struct Correction<'a> {
    weight: i32,
    values: &'a [i32],
    first_rank: u64,
}

/// Receives each block: the rank of its first set, and its correlations in each subclass.
type Sink<'a> = &'a mut dyn FnMut(u64, &[Vec<i32>]) -> Result<()>;

struct Stream<'a, S: Simd> {
    simd: S,
    lister: Lister<'a, S>,
    blocks: Vec<Vec<i32>>,
    sink: Sink<'a>,
}

/// Passes to `sink` the sets of `size` ≥ 3 whose largest member is `top`, in order. `smaller` has
/// each subclass's correlations of the size below.
pub(crate) fn stream<'a, S: Simd>(
    subclasses: &[Tiles<S>],
    smaller: &[Vec<i32>],
    top: usize,
    size: usize,
    control: &'a Control,
    sink: Sink<'a>,
) -> Result<()> {
    let simd = subclasses[0].simd;
    let whole = |(tiles, smaller)| Subrows { tiles, smaller, factor: 1, corrections: Vec::new() };
    let all_subrows =
        Vec::from_iter(subclasses.iter().zip(smaller.iter().map(Vec::as_slice)).map(whole));
    let blocks = vec![Vec::new(); subclasses.len()];
    let mut stream = Stream { simd, lister: Lister::new(simd, control), blocks, sink };
    stream.with_top(&all_subrows, top, size, binomial(top, size))
}

impl<S: Simd> Stream<'_, S> {
    fn with_top(
        &mut self,
        all_subrows: &[Subrows<S>],
        top: usize,
        size: usize,
        rank: u64,
    ) -> Result<()> {
        let simd = self.simd;
        if size == 3 || binomial(top, size - 1) <= BLOCK {
            for (subrows, block) in all_subrows.iter().zip(&mut self.blocks) {
                block.clear();
                self.lister.with_top(simd, subrows.tiles, top, size, subrows.smaller, block)?;
                correct(simd, subrows, rank, block);
            }
            return (self.sink)(rank, &self.blocks);
        }
        let mut sides = Vec::new();
        for subrows in all_subrows {
            let side = self.lister.side(simd, subrows.tiles, top);
            let smaller = self.lister.smaller(&side.tiles, top, size - 1)?;
            sides.push((side, smaller));
        }
        let narrowed = all_subrows
            .iter()
            .zip(&sides)
            .map(|(subrows, (side, smaller))| subrows.narrowed(side, smaller, rank));
        let all_subrows = Vec::from_iter(narrowed);
        (size - 2..top).try_for_each(|next| {
            self.with_top(&all_subrows, next, size - 1, rank + binomial(next, size - 1))
        })
    }
}

impl<'a, S: Simd> Subrows<'a, S> {
    /// Halves the rows, to one `side` of a variable that every set from `first_rank` on contains.
    fn narrowed(&self, side: &'a Side<S>, smaller: &'a [i32], first_rank: u64) -> Self {
        let weight = self.factor.wrapping_mul(side.sign);
        let own = Correction { weight, values: self.smaller, first_rank };
        let corrections = [&self.corrections[..], &[own]].concat();
        Self { tiles: &side.tiles, smaller, factor: weight.wrapping_mul(-2), corrections }
    }
}

/// Turns the correlations on `subrows`, of the sets from `rank` on, into those on its whole subclass.
#[simd]
fn correct<S: Simd>(_: S, subrows: &Subrows<S>, rank: u64, block: &mut [i32]) {
    let mut factor = subrows.factor;
    for &Correction { weight, values, first_rank } in &subrows.corrections {
        for (sum, value) in block.iter_mut().zip(&values[(rank - first_rank) as usize..]) {
            *sum = sum.wrapping_mul(factor).wrapping_add(value.wrapping_mul(weight));
        }
        factor = 1;
    }
}

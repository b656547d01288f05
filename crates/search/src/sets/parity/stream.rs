//! The correlations of the largest sets, a block at a time.
//!
//! No larger size needs them, so they are never all in memory. The identity of
//! [`list`](super::list) is unrolled until a block fits the cache, and then all of
//! its corrections are made at once.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_core::{Control, Result};

use super::list::{Lister, Side};
use crate::sets::subsets::binomial;
use crate::tiles::Tiles;

/// The most correlations in a block, unless they are those of one triple's top.
const BLOCK: u64 = if cfg!(test) { 30 } else { 1 << 14 };

/// Some of a subclass's rows, and what turns a correlation on them into one on the whole subclass.
struct Part<'a, S: Simd> {
    tiles: &'a Tiles<S>,
    /// The correlations on these rows of the sets of one variable less.
    smaller: &'a [i32],
    factor: i32,
    /// They are added to `factor` times the correlation on these rows.
    corrections: Vec<Correction<'a>>,
}

/// The set of rank r gains `weight`·`values[r − first_rank]`.
#[derive(Clone, Copy)]
struct Correction<'a> {
    weight: i32,
    values: &'a [i32],
    first_rank: u64,
}

/// Takes the rank of a block's first set, and its correlations in each subclass.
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
    let whole = |(tiles, smaller)| Part { tiles, smaller, factor: 1, corrections: Vec::new() };
    let parts = Vec::from_iter(subclasses.iter().zip(smaller.iter().map(Vec::as_slice)).map(whole));
    let blocks = vec![Vec::new(); subclasses.len()];
    let mut stream = Stream { simd, lister: Lister::new(simd, control), blocks, sink };
    stream.with_top(&parts, top, size, binomial(top, size))
}

impl<S: Simd> Stream<'_, S> {
    fn with_top(&mut self, parts: &[Part<S>], top: usize, size: usize, rank: u64) -> Result<()> {
        let simd = self.simd;
        if size == 3 || binomial(top, size - 1) <= BLOCK {
            for (part, block) in parts.iter().zip(&mut self.blocks) {
                block.clear();
                self.lister.with_top(simd, part.tiles, top, size, part.smaller, block)?;
                correct(simd, part, rank, block);
            }
            return (self.sink)(rank, &self.blocks);
        }
        let mut sides = Vec::new();
        for part in parts {
            let side = self.lister.side(simd, part.tiles, top);
            let smaller = self.lister.smaller(&side.tiles, top, size - 1)?;
            sides.push((side, smaller));
        }
        let narrowed = parts
            .iter()
            .zip(&sides)
            .map(|(part, (side, smaller))| part.narrowed(side, smaller, rank));
        let parts = Vec::from_iter(narrowed);
        (size - 2..top).try_for_each(|next| {
            self.with_top(&parts, next, size - 1, rank + binomial(next, size - 1))
        })
    }
}

impl<'a, S: Simd> Part<'a, S> {
    /// The part on one `side` of a variable that the sets from `first_rank` on all have.
    fn narrowed(&self, side: &'a Side<S>, smaller: &'a [i32], first_rank: u64) -> Self {
        let weight = self.factor.wrapping_mul(side.sign);
        let own = Correction { weight, values: self.smaller, first_rank };
        let corrections = [&self.corrections[..], &[own]].concat();
        Self { tiles: &side.tiles, smaller, factor: weight.wrapping_mul(-2), corrections }
    }
}

/// Turns the correlations on `part`, of the sets from `rank` on, into those on its whole subclass.
#[simd]
fn correct<S: Simd>(_: S, part: &Part<S>, rank: u64, block: &mut [i32]) {
    let mut factor = part.factor;
    for &Correction { weight, values, first_rank } in &part.corrections {
        for (sum, value) in block.iter_mut().zip(&values[(rank - first_rank) as usize..]) {
            *sum = sum.wrapping_mul(factor).wrapping_add(value.wrapping_mul(weight));
        }
        factor = 1;
    }
}

//! The kernel of every search: correlations of the labels with pairs of columns.
//!
//! A *correlation* is the sum over the rows of (−1)^(label ⊕ the columns' bits). A *tile* is as
//! many binary columns as a vector has lanes, with one column in each lane. So one pass over the
//! rows scores a whole vector of candidates, and needs no sum across lanes. That keeps the kernel
//! efficient on few rows, which is what the deep levels of a search have.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_cube::Bits;
use hardcase_cube::kernel::Compress;

/// One pass correlates a tile with this many other columns, the *heads*, which keeps several sums
/// in flight. It divides the number of lanes.
pub(crate) const HEADS: usize = 4;
/// The number of 32-bit lanes in the widest vectors. Every other instruction set has a divisor of
/// it.
pub(crate) const MAX_LANES: usize = 16;

/// A byte has up to 8 ones, so a sum of this many bit counts still fits a byte.
const BYTE_SUMS: usize = u8::MAX as usize / 8;

/// Labelled rows, with the columns in tiles of one per lane. Vector w of a tile holds rows 32w to 32w + 31.
pub(crate) struct Tiles<S: Simd> {
    pub(crate) simd: S,
    pub(crate) rows: usize,
    pub(crate) labels: Vec<u32>,
    count: usize,
    /// The tiles, one after another. When the buffer is reused, it may have stale vectors after
    /// them.
    vectors: Vec<S::u32s>,
}

impl<S: Simd> Tiles<S> {
    pub(crate) const LANES: usize = S::u32s::LEN;
    /// AVX-512 counts the ones of a 32-bit lane in one instruction. Other instruction sets count
    /// them in each byte, and add the bytes up later.
    const COUNTS_WHOLE_LANES: bool = Self::LANES == 16;

    /// Packs these `columns` into tiles. An empty slice stands for a column of zeros, and unused
    /// lanes are zeros too.
    pub(crate) fn new(simd: S, labels: &Bits, columns: &[&[u64]]) -> Self {
        let mut tiles = Self::zeros(simd, labels.len(), columns.len().div_ceil(Self::LANES));
        tiles.labels.iter_mut().zip(halves(labels.words())).for_each(|(word, half)| *word = half);
        let stride = tiles.stride();
        for (tile, columns) in tiles.vectors.chunks_mut(stride).zip(columns.chunks(Self::LANES)) {
            for (lane, column) in columns.iter().enumerate() {
                for (pair, &word) in tile.chunks_exact_mut(2).zip(*column) {
                    (pair[0][lane], pair[1][lane]) = (word as u32, (word >> 32) as u32);
                }
            }
        }
        tiles
    }

    #[inline(always)]
    pub(crate) fn zeros(simd: S, rows: usize, count: usize) -> Self {
        let words = rows.div_ceil(32);
        let vectors = vec![S::u32s::splat(simd, 0); count * (words + 2)];
        Self { simd, rows, labels: vec![0; words], count, vectors }
    }

    /// The distance between tiles, in vectors. Each is followed by two spare ones, so that
    /// [`select`](Self::select) can write past its end without a branch.
    #[inline(always)]
    fn stride(&self) -> usize {
        self.labels.len() + 2
    }

    /// The number of tiles.
    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub(crate) fn tile(&self, t: usize) -> &[S::u32s] {
        &self.vectors[t * self.stride()..][..self.labels.len()]
    }

    /// Tile `t` with the labels XORed into every column.
    #[inline(always)]
    pub(crate) fn labelled(&self, t: usize, buffer: &mut Vec<S::u32s>) {
        self.signed(t, &self.labels, buffer);
    }

    /// Tile `t` with `signs` XORed into every column.
    #[inline(always)]
    pub(crate) fn signed(&self, t: usize, signs: &[u32], buffer: &mut Vec<S::u32s>) {
        buffer.resize(signs.len(), S::u32s::splat(self.simd, 0));
        for ((signed, &vector), &signs) in buffer.iter_mut().zip(self.tile(t)).zip(signs) {
            *signed = vector ^ signs;
        }
    }

    /// The rows in which `column` is 1.
    #[inline(always)]
    pub(crate) fn column(&self, column: usize) -> Vec<u32> {
        self.tile(column / Self::LANES).iter().map(|vector| vector[column % Self::LANES]).collect()
    }

    /// The rows that are not in `rows`.
    #[inline(always)]
    pub(crate) fn complement(&self, mut rows: Vec<u32>) -> Vec<u32> {
        rows.iter_mut().for_each(|word| *word = !*word);
        if let Some(last) = rows.last_mut() {
            *last &= !0 >> (self.rows.wrapping_neg() % 32);
        }
        rows
    }

    /// The correlation of the empty set of columns: how many more labels are 0 than 1.
    #[inline(always)]
    pub(crate) fn balance(&self) -> i32 {
        self.rows as i32 - 2 * count(&self.labels) as i32
    }

    /// The correlation of each single column, tile by tile.
    #[simd]
    pub(crate) fn singles(&self, simd: S) -> Vec<S::i32s> {
        let mut singles = Vec::with_capacity(self.count());
        for t in 0..self.count() {
            let mut wrong = S::u32s::splat(simd, 0);
            for (&vector, &labels) in self.tile(t).iter().zip(&self.labels) {
                wrong += (vector ^ labels).count_ones();
            }
            singles.push(self.correlation(wrong));
        }
        singles
    }

    /// The correlations of the columns of `tile` with each of [`HEADS`] columns of `heads`, from lane
    /// `first` on. Exactly one of the two must be [`labelled`](Self::labelled).
    #[inline(always)]
    pub(crate) fn pairs(
        &self,
        heads: &[S::u32s],
        first: usize,
        tile: &[S::u32s],
    ) -> [S::i32s; HEADS] {
        let [a, b, c, d] = self.differences(heads, first, tile);
        [self.correlation(a), self.correlation(b), self.correlation(c), self.correlation(d)]
    }

    /// For each of the pairs that [`pairs`](Self::pairs) takes, the number of rows in which its two
    /// columns differ.
    #[inline(always)]
    pub(crate) fn differences(
        &self,
        heads: &[S::u32s],
        first: usize,
        tile: &[S::u32s],
    ) -> [S::u32s; HEADS] {
        assert!(first <= Self::LANES - HEADS && heads.len() == tile.len());
        let mut wrong = [S::u32s::splat(self.simd, 0); HEADS];
        if Self::COUNTS_WHOLE_LANES {
            for (heads, &vector) in heads.iter().zip(tile) {
                for (i, wrong) in wrong.iter_mut().enumerate() {
                    *wrong += (vector ^ heads[first + i]).count_ones();
                }
            }
            return wrong;
        }
        let mut start = 0;
        while start < tile.len() {
            let end = tile.len().min(start + BYTE_SUMS);
            let mut bytes = [S::u8s::splat(self.simd, 0); HEADS];
            for (heads, &vector) in heads[start..end].iter().zip(&tile[start..end]) {
                for (i, bytes) in bytes.iter_mut().enumerate() {
                    *bytes += (vector ^ heads[first + i]).to_bytes().count_ones();
                }
            }
            for (wrong, bytes) in wrong.iter_mut().zip(bytes) {
                *wrong += bytes.pairwise_widening_add().pairwise_widening_add();
            }
            start = end;
        }
        wrong
    }

    #[inline(always)]
    fn correlation(&self, wrong: S::u32s) -> S::i32s {
        S::i32s::splat(self.simd, self.rows as i32) - (wrong + wrong).bitcast::<S::i32s>()
    }

    /// Writes to `side` the first `tiles` tiles, on only the rows where `column` has its rarer
    /// value. Returns that value.
    #[inline(always)]
    pub(crate) fn rarer_side(&self, column: usize, tiles: usize, side: &mut Self) -> bool {
        let ones = self.column(column);
        let value = 2 * count(&ones) <= self.rows;
        let keep = if value { ones } else { self.complement(ones) };
        self.select_into(self.simd, &keep, tiles, side);
        value
    }

    /// The first `tiles` tiles, on the rows in `keep` only.
    #[inline(always)]
    pub(crate) fn select(&self, simd: S, keep: &[u32], tiles: usize) -> Self {
        let mut kept = Self::zeros(simd, 0, 0);
        self.select_into(simd, keep, tiles, &mut kept);
        kept
    }

    /// [`select`](Self::select), into the buffers of `kept`.
    #[simd]
    fn select_into(&self, simd: S, keep: &[u32], tiles: usize, kept: &mut Self) {
        let zero = S::u32s::splat(simd, 0);
        kept.rows = count(keep);
        kept.count = tiles;
        let words = kept.rows.div_ceil(32);
        let from = self.stride();
        let to = words + 2;
        kept.labels.clear();
        kept.labels.resize(to, 0);
        kept.vectors.resize(kept.vectors.len().max(tiles * to), zero);
        // Only each tile's first vector needs clearing. The loop overwrites every later one before
        // it ORs bits into it.
        (0..tiles).for_each(|t| kept.vectors[t * to] = zero);
        let sources = &self.vectors[..tiles * from];
        let targets = &mut kept.vectors[..tiles * to];
        let mut filled = 0;
        for first in (0..keep.len()).step_by(Self::LANES) {
            let plans = Compress::<_, 5>::new(load(simd, &keep[first..]));
            let labels = plans.apply(load(simd, &self.labels[first..]));
            for (lane, mask) in keep[first..].iter().take(Self::LANES).enumerate() {
                let plan = plans.map(
                    #[inline(always)]
                    |plans| S::u32s::splat(simd, plans[lane]),
                );
                let at = filled / 32;
                let shift = filled as u32 % 32;
                kept.labels[at] |= labels[lane] << shift;
                kept.labels[at + 1] = labels[lane] >> 1 >> (31 - shift);
                for t in 0..tiles {
                    let packed = plan.apply(sources[t * from + first + lane]);
                    let target = &mut targets[t * to + at..][..2];
                    target[0] |= packed << shift;
                    target[1] = packed >> 1 >> (31 - shift);
                }
                filled += mask.count_ones() as usize;
            }
        }
        kept.labels.truncate(words);
    }
}

/// The first vector of `words`, filled up with zeros.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, words: &[u32]) -> S::u32s {
    match words.get(..S::u32s::LEN) {
        Some(whole) => S::u32s::from_slice(simd, whole),
        None => S::u32s::from_fn(simd, |lane| words.get(lane).copied().unwrap_or(0)),
    }
}

pub(crate) fn halves(words: &[u64]) -> impl Iterator<Item = u32> {
    words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32])
}

/// The number of rows in a set.
#[inline(always)]
pub(crate) fn count(rows: &[u32]) -> usize {
    let mut count = 0;
    for word in rows {
        count += word.count_ones() as usize;
    }
    count
}

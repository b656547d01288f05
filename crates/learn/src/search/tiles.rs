//! The kernel of every search: correlations of the labels with pairs of columns.
//!
//! A *correlation* is the sum over the rows of (−1)^(label ⊕ the columns' bits). Each vector lane
//! holds a different column, so one pass over the rows scores a vector of candidates and needs no
//! sum across lanes. That keeps short columns, which deep searches are full of, as cheap as long ones.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_cube::Bits;
use hardcase_cube::kernel::Compress;

/// Columns correlated with a tile in one pass. It divides the number of lanes.
pub(super) const HEADS: usize = 4;
/// A multiple of the number of lanes, whatever the instruction set.
pub(super) const MAX_LANES: usize = 16;

/// How many vectors' bit counts can be added in bytes before one might overflow.
const BYTE_SUMS: usize = u8::MAX as usize / 8;

/// Labelled rows, with the columns in tiles of one per lane. Vector w of a tile holds rows 32w to 32w + 31.
pub(super) struct Tiles<S: Simd> {
    pub(super) simd: S,
    pub(super) rows: usize,
    pub(super) labels: Vec<u32>,
    vectors: Vec<S::u32s>,
}

impl<S: Simd> Tiles<S> {
    pub(super) const LANES: usize = S::u32s::LEN;

    /// Tiles these columns. An empty slice is a column of zeros, and so are the lanes left over.
    pub(super) fn new(simd: S, labels: &Bits, columns: &[&[u64]]) -> Self {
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
    fn zeros(simd: S, rows: usize, count: usize) -> Self {
        let words = rows.div_ceil(32);
        let vectors = vec![S::u32s::splat(simd, 0); count * (words + 2)];
        let mut labels = vec![0; words + 2];
        labels.truncate(words);
        Self { simd, rows, labels, vectors }
    }

    /// Two spare vectors after each tile let [`select`](Self::select) write without a branch.
    #[inline(always)]
    fn stride(&self) -> usize {
        self.labels.len() + 2
    }

    /// The number of tiles.
    #[inline(always)]
    pub(super) fn count(&self) -> usize {
        self.vectors.len() / self.stride()
    }

    #[inline(always)]
    pub(super) fn tile(&self, t: usize) -> &[S::u32s] {
        &self.vectors[t * self.stride()..][..self.labels.len()]
    }

    /// Tile `t` with the labels XORed into every column.
    #[inline(always)]
    pub(super) fn labelled(&self, t: usize, buffer: &mut Vec<S::u32s>) {
        buffer.clear();
        buffer.extend_from_slice(self.tile(t));
        for (vector, &labels) in buffer.iter_mut().zip(&self.labels) {
            *vector ^= labels;
        }
    }

    /// The rows in which `column` is 1.
    #[inline(always)]
    pub(super) fn column(&self, column: usize) -> Vec<u32> {
        self.tile(column / Self::LANES).iter().map(|vector| vector[column % Self::LANES]).collect()
    }

    /// The rows that are not in `rows`.
    #[inline(always)]
    pub(super) fn complement(&self, mut rows: Vec<u32>) -> Vec<u32> {
        rows.iter_mut().for_each(|word| *word = !*word);
        if let Some(last) = rows.last_mut() {
            *last &= !0 >> (self.rows.wrapping_neg() % 32);
        }
        rows
    }

    /// The correlation of no columns: how many more labels are 0 than 1.
    #[inline(always)]
    pub(super) fn balance(&self) -> i32 {
        self.rows as i32 - 2 * count(&self.labels) as i32
    }

    /// The correlation of each single column, tile by tile.
    #[simd]
    pub(super) fn singles(&self, simd: S) -> Vec<S::i32s> {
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
    pub(super) fn pairs(
        &self,
        heads: &[S::u32s],
        first: usize,
        tile: &[S::u32s],
    ) -> [S::i32s; HEADS] {
        let [a, b, c, d] = self.differences(heads, first, tile);
        [self.correlation(a), self.correlation(b), self.correlation(c), self.correlation(d)]
    }

    /// For the same pairs, the number of rows in which the two differ.
    #[inline(always)]
    pub(super) fn differences(
        &self,
        heads: &[S::u32s],
        first: usize,
        tile: &[S::u32s],
    ) -> [S::u32s; HEADS] {
        assert!(first <= Self::LANES - HEADS && heads.len() == tile.len());
        let mut wrong = [S::u32s::splat(self.simd, 0); HEADS];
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

    /// The first `tiles` tiles, on the rarer side of `column` only, and the column's value there.
    #[inline(always)]
    pub(super) fn rarer_side(&self, column: usize, tiles: usize) -> (Self, bool) {
        let ones = self.column(column);
        let value = 2 * count(&ones) <= self.rows;
        (self.select(self.simd, &if value { ones } else { self.complement(ones) }, tiles), value)
    }

    /// The first `tiles` tiles, on the rows in `keep` only.
    #[simd]
    pub(super) fn select(&self, simd: S, keep: &[u32], tiles: usize) -> Self {
        let mut kept = Self::zeros(simd, count(keep), tiles);
        let (from, to, words) = (self.stride(), kept.stride(), kept.labels.len());
        kept.labels.resize(to, 0);
        let mut filled = 0;
        for first in (0..keep.len()).step_by(Self::LANES) {
            let plans = Compress::<_, 5>::new(load(simd, &keep[first..]));
            let labels = plans.apply(load(simd, &self.labels[first..]));
            for (lane, mask) in keep[first..].iter().take(Self::LANES).enumerate() {
                let plan = plans.map(
                    #[inline(always)]
                    |plans| S::u32s::splat(simd, plans[lane]),
                );
                let (at, shift) = (filled / 32, filled as u32 % 32);
                kept.labels[at] |= labels[lane] << shift;
                kept.labels[at + 1] = labels[lane] >> 1 >> (31 - shift);
                for t in 0..tiles {
                    let packed = plan.apply(self.vectors[t * from + first + lane]);
                    let target = &mut kept.vectors[t * to + at..][..2];
                    target[0] |= packed << shift;
                    target[1] = packed >> 1 >> (31 - shift);
                }
                filled += mask.count_ones() as usize;
            }
        }
        kept.labels.truncate(words);
        kept
    }
}

/// The first vector of `words`, filled up with zeros.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, words: &[u32]) -> S::u32s {
    match words.get(..S::u32s::LEN) {
        Some(whole) => S::u32s::from_slice(simd, whole),
        None => S::u32s::from_fn(simd, |lane| words.get(lane).copied().unwrap_or(0)),
    }
}

pub(super) fn halves(words: &[u64]) -> impl Iterator<Item = u32> {
    words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32])
}

/// The number of rows in a set.
#[inline(always)]
pub(super) fn count(rows: &[u32]) -> usize {
    let mut count = 0;
    for word in rows {
        count += word.count_ones() as usize;
    }
    count
}

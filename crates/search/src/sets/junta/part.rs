//! Parts of the rows, and how many of a part's rows lie at each level and each pair of levels.
//!
//! An *indicator* is one bit a row, which is 1 where a column is at one level. Level 0 has no
//! indicator: its counts are the total less those of the other levels.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::tiles::{HEADS, Tiles, count};

/// Which vector lane of which [tile](crate::tiles) holds each indicator.
///
/// Columns are taken in *bands*, with one column for each vector lane. A band has one tile for each
/// level but 0. The *block* of two bands h ≥ g holds the joint counts of their indicators:
///
/// ```text
/// block[(i * heads + u) * others + v][j] = rows with column i of h at level u + 1,
///                                          and column j of g at level v + 1
/// ```
///
/// Here `heads` and `others` are the numbers of tiles of h and of g. A *table* is all the blocks.
pub(super) struct Layout {
    lanes: usize,
    levels: Vec<usize>,
    /// Band g owns the tiles `tiles[g]..tiles[g + 1]`.
    tiles: Vec<usize>,
    /// In a table, the blocks that pair band h with bands 0 to h lie at `strips[h]..strips[h + 1]`.
    strips: Vec<usize>,
}

impl Layout {
    /// The layout of columns with these numbers of `levels`.
    pub(super) fn new(levels: Vec<usize>, lanes: usize) -> Self {
        let (mut tiles, mut strips) = (vec![0], vec![0]);
        for (h, band) in levels.chunks(lanes).enumerate() {
            let heads = band.iter().max().map_or(0, |most| most - 1);
            tiles.push(tiles[h] + heads);
            strips.push(strips[h] + lanes * heads * tiles[h + 1]);
        }
        Self { lanes, levels, tiles, strips }
    }

    /// For each lane of each tile, the column and the level that it indicates, if any.
    pub(super) fn indicators(&self) -> impl Iterator<Item = Option<(usize, usize)>> {
        (0..self.tiles.len() - 1).flat_map(move |g| {
            (1..=self.tiles_of(g).len()).flat_map(move |level| {
                (g * self.lanes..(g + 1) * self.lanes).map(move |column| {
                    self.levels
                        .get(column)
                        .filter(|&&levels| level < levels)
                        .map(|_| (column, level))
                })
            })
        })
    }

    #[inline(always)]
    pub(super) fn tiles_of(&self, band: usize) -> Range<usize> {
        self.tiles[band]..self.tiles[band + 1]
    }

    /// The number of tiles that hold the indicators of the first `columns`.
    pub(super) fn tile_count(&self, columns: usize) -> usize {
        self.tiles[columns.div_ceil(self.lanes)]
    }

    /// The number of vectors in the table of joint counts of the first `columns`.
    pub(super) fn table_len(&self, columns: usize) -> usize {
        self.strips[columns.div_ceil(self.lanes)]
    }

    /// Where a table holds the block of `h` and `g`, for the first `width` columns of `h`.
    #[inline(always)]
    pub(super) fn block(&self, h: usize, g: usize, width: usize) -> Range<usize> {
        let heads = self.tiles_of(h).len();
        let start = self.strips[h] + self.lanes * heads * self.tiles[g];
        start..start + width.next_multiple_of(HEADS) * heads * self.tiles_of(g).len()
    }
}

/// The counts of one class in one part. For a margin there is a single counter for both classes, in
/// which a row of class 1 counts as −1.
pub(super) struct Counter<S: Simd> {
    /// The indicators on these rows, or `None` if the counts come by subtraction and the rows are
    /// never read.
    tiles: Option<Tiles<S>>,
    pub(super) rows: usize,
    pub(super) total: i32,
    /// For each tile, the count of the rows in which each of its indicators is 1.
    pub(super) at_level: Vec<S::i32s>,
    /// The joint counts of all pairs of indicators, or nothing if they are not stored.
    pub(super) table: Vec<S::i32s>,
}

impl<S: Simd> Counter<S> {
    const LANES: usize = Tiles::<S>::LANES;

    #[simd]
    pub(super) fn new(simd: S, tiles: Tiles<S>) -> Self {
        let total = tiles.balance();
        let mut at_level = tiles.singles(simd);
        for vector in &mut at_level {
            *vector = (S::i32s::splat(simd, total) - *vector) >> 1;
        }
        Self { rows: tiles.rows, tiles: Some(tiles), total, at_level, table: Vec::new() }
    }

    #[inline(always)]
    fn tiles(&self) -> &Tiles<S> {
        self.tiles.as_ref().expect("a counter that is read again keeps its rows")
    }

    /// The rows at each level of `column`.
    #[inline(always)]
    pub(super) fn rows_by_level(&self, layout: &Layout, column: usize) -> Vec<Vec<u32>> {
        let tiles = self.tiles();
        let indicated = layout.tiles_of(column / Self::LANES).take(layout.levels[column] - 1);
        let mut by_level: Vec<Vec<u32>> =
            indicated.map(|t| tiles.column(t * Self::LANES + column % Self::LANES)).collect();
        let any =
            (0..tiles.labels.len()).map(|w| by_level.iter().fold(0, |any, rows| any | rows[w]));
        by_level.push(tiles.complement(any.collect()));
        by_level
    }

    /// The counter of only these `rows`, with the first `tiles` tiles.
    #[inline(always)]
    pub(super) fn select(&self, simd: S, rows: &[u32], tiles: usize) -> Self {
        Self::new(simd, self.tiles().select(simd, rows, tiles))
    }

    /// The counter of the `rows` that none of the `others` has. Its counts come by subtraction, so
    /// the rows are not read.
    #[inline(always)]
    pub(super) fn remainder<'a>(
        &self,
        rows: &[u32],
        tiles: usize,
        others: impl Iterator<Item = &'a Self>,
    ) -> Self {
        let mut total = self.total;
        let mut at_level = self.at_level[..tiles].to_vec();
        for other in others {
            total -= other.total;
            subtract::<S>(&mut at_level, &other.at_level);
        }
        Self { tiles: None, rows: count(rows), total, at_level, table: Vec::new() }
    }

    /// Loads the indicators of band `h` into `heads`, for [`count_block`](Self::count_block).
    #[inline(always)]
    pub(super) fn load_heads(&self, layout: &Layout, h: usize, heads: &mut Vec<Vec<S::u32s>>) {
        heads.resize_with(layout.tiles_of(h).len(), Vec::new);
        for (t, head) in layout.tiles_of(h).zip(heads) {
            self.tiles().labelled(t, head);
        }
    }

    /// Counts the block of bands `h` and `g` from the rows, for as many columns of `h` as `block`
    /// has room for.
    #[simd]
    pub(super) fn count_block(
        &self,
        simd: S,
        layout: &Layout,
        [h, g]: [usize; 2],
        heads: &[Vec<S::u32s>],
        block: &mut [S::i32s],
    ) {
        let tiles = self.tiles();
        let others = layout.tiles_of(g);
        let per_column = heads.len() * others.len();
        // The kernel counts the rows where a ⊕ b differs from the sign bit. Less the rows that
        // count as −1, that is the signed count of a ⊕ b.
        let negative_rows = (self.rows as i32 - self.total) / 2;
        for (u, head) in heads.iter().enumerate() {
            let at_head = self.at_level[layout.tiles_of(h).start + u].as_slice();
            for (v, t) in others.clone().enumerate() {
                let tile = tiles.tile(t);
                let at_other = self.at_level[t] + S::i32s::splat(simd, negative_rows);
                let place = u * others.len() + v;
                for (run, counts) in block.chunks_exact_mut(HEADS * per_column).enumerate() {
                    let differences = tiles.differences(head, run * HEADS, tile);
                    let at_head = &at_head[run * HEADS..][..HEADS];
                    for i in 0..HEADS {
                        // The count of a·b follows from a ⊕ b = a + b − 2ab.
                        counts[i * per_column + place] =
                            (at_other + at_head[i] - differences[i].bitcast::<S::i32s>()) >> 1;
                    }
                }
            }
        }
    }
}

#[inline(always)]
pub(super) fn subtract<S: Simd>(whole: &mut [S::i32s], part: &[S::i32s]) {
    for (whole, &part) in whole.iter_mut().zip(part) {
        *whole -= part;
    }
}

/// The rows of one stratum that agree on the columns chosen so far.
pub(super) struct Part<S: Simd> {
    pub(super) stratum: usize,
    /// One counter for each class or, for a margin, one for both.
    pub(super) counters: Vec<Counter<S>>,
}

impl<S: Simd> Part<S> {
    pub(super) fn rows(&self) -> usize {
        self.counters.iter().map(|counter| counter.rows).sum()
    }

    /// Whether all the rows are of one class.
    pub(super) fn is_pure(&self) -> bool {
        let rows = self.rows();
        self.counters.iter().any(|counter| counter.total.unsigned_abs() as usize == rows)
    }

    pub(super) fn has_tables(&self) -> bool {
        !self.counters[0].table.is_empty()
    }
}

/// Writes the count of every joint level of two columns to `cells`, for one pair in each lane.
///
/// Only the inner counts are given. The last row and column, of level 0, follow from the margins:
///
/// ```text
///               other = 1   other = 2   other = 0 |
///    head = 1   both[0]     both[1]     ?         | at_head(0)
///    head = 2   both[2]     both[3]     ?         | at_head(1)
///    head = 0   ?           ?           ?         |
///    ---------------------------------------------+-----------
///               at_other[0] at_other[1]           | total
/// ```
#[inline(always)]
pub(super) fn complete_cells<S: Simd>(
    simd: S,
    total: i32,
    at_head: impl ExactSizeIterator<Item = i32>,
    at_other: &[S::i32s],
    both: &[S::i32s],
    cells: &mut [S::i32s],
) {
    let others = at_other.len();
    let (inner, head_at_zero) = cells.split_at_mut(at_head.len() * (others + 1));
    let mut corner = S::i32s::splat(simd, total);
    for v in 0..others {
        head_at_zero[v] = at_other[v];
        corner -= at_other[v];
    }
    for (u, at_head) in at_head.enumerate() {
        let mut other_at_zero = S::i32s::splat(simd, at_head);
        for v in 0..others {
            let both = both[u * others + v];
            inner[u * (others + 1) + v] = both;
            other_at_zero -= both;
            head_at_zero[v] -= both;
        }
        inner[u * (others + 1) + others] = other_at_zero;
        corner -= other_at_zero;
    }
    head_at_zero[others] = corner;
}

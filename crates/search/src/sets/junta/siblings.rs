//! The parts that one split makes, and the scores of all pairs of columns within them.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::part::{Layout, Part, complete_cells, subtract};
use crate::sets::screen::{Scoring, Screen, Sums};
use crate::tiles::{Tiles, count};

/// The parts into which one column splits a larger part, from the smallest to the largest.
pub(super) struct Siblings<'a, S: Simd> {
    /// The part that they were split from, if its joint counts are stored. The largest sibling's
    /// rows are then never read: its counts are the whole's, less those of the other siblings.
    whole: Option<&'a Part<S>>,
    pub(super) parts: Vec<Part<S>>,
}

/// Buffers that one thread uses again and again.
pub(super) struct Scratch<S: Simd> {
    /// For each counter of each sibling, the indicators of the band that is being paired with the
    /// others.
    heads: Vec<Vec<Vec<S::u32s>>>,
    /// For each counter of each sibling, the joint counts of the two bands that are being paired.
    blocks: Vec<S::i32s>,
    cells: Vec<S::i32s>,
}

impl<S: Simd> Default for Scratch<S> {
    fn default() -> Self {
        Self { heads: Vec::new(), blocks: Vec::new(), cells: Vec::new() }
    }
}

impl<'a, S: Simd> Siblings<'a, S> {
    const LANES: usize = Tiles::<S>::LANES;

    pub(super) fn only(part: Part<S>) -> Self {
        Self { whole: None, parts: vec![part] }
    }

    /// Splits a part by `column`. The siblings keep only the columns before that one.
    #[simd]
    pub(super) fn split(
        simd: S,
        whole: &'a Part<S>,
        layout: &Layout,
        column: usize,
        splits_again: bool,
    ) -> Self {
        let tiles = layout.tile_count(column);
        let rows: Vec<_> =
            whole.counters.iter().map(|counter| counter.rows_by_level(layout, column)).collect();
        let size = |level: usize| rows.iter().map(|by_level| count(&by_level[level])).sum();
        let mut levels: Vec<(usize, usize)> =
            (0..rows[0].len()).map(|level| (size(level), level)).collect();
        levels.retain(|&(size, _)| size > 0);
        levels.sort_unstable();

        let mut parts: Vec<Part<S>> = Vec::with_capacity(levels.len());
        for &(_, level) in &levels {
            let is_read = splits_again || !whole.has_tables() || parts.len() + 1 < levels.len();
            let mut counters = Vec::with_capacity(rows.len());
            for (class, (counter, rows)) in whole.counters.iter().zip(&rows).enumerate() {
                counters.push(if is_read {
                    counter.select(simd, &rows[level], tiles)
                } else {
                    counter.remainder(
                        &rows[level],
                        tiles,
                        parts.iter().map(|part| &part.counters[class]),
                    )
                });
            }
            parts.push(Part { stratum: whole.stratum, counters });
        }
        Self { whole: whole.has_tables().then_some(whole), parts }
    }

    /// Stores the joint counts of every pair among the first `columns`, so that later splits can
    /// subtract from them.
    #[simd]
    pub(super) fn tabulate(
        &mut self,
        simd: S,
        layout: &Layout,
        columns: usize,
        scratch: &mut Scratch<S>,
    ) {
        let counters = self.parts.iter().map(|part| part.counters.len()).sum();
        let mut tables = vec![vec![S::i32s::splat(simd, 0); layout.table_len(columns)]; counters];
        for h in 0..columns.div_ceil(Self::LANES) {
            self.load_heads(layout, h, scratch);
            for g in 0..=h {
                let block = layout.block(h, g, Self::LANES.min(columns - h * Self::LANES));
                self.count_blocks(simd, layout, [h, g], block.clone(), scratch);
                for (table, counts) in tables.iter_mut().zip(scratch.blocks.chunks(block.len())) {
                    table[block.clone()].copy_from_slice(counts);
                }
            }
        }
        for (counter, table) in
            self.parts.iter_mut().flat_map(|part| &mut part.counters).zip(tables)
        {
            counter.table = table;
        }
    }

    /// The siblings whose joint counts must be counted from their rows, because they are not stored
    /// and do not follow by subtraction.
    #[inline(always)]
    fn read(&self) -> &[Part<S>] {
        match self.whole {
            _ if self.parts[0].has_tables() => &[],
            Some(_) => &self.parts[..self.parts.len() - 1],
            None => &self.parts,
        }
    }

    #[inline(always)]
    fn load_heads(&self, layout: &Layout, h: usize, scratch: &mut Scratch<S>) {
        let counters = self.parts.len() * self.parts[0].counters.len();
        scratch.heads.resize_with(counters.max(scratch.heads.len()), Vec::new);
        for (counter, heads) in
            self.read().iter().flat_map(|part| &part.counters).zip(&mut scratch.heads)
        {
            counter.load_heads(layout, h, heads);
        }
    }

    /// Writes the joint counts of two `bands` to the scratch space, for one counter after another.
    #[inline(always)]
    fn count_blocks(
        &self,
        simd: S,
        layout: &Layout,
        bands: [usize; 2],
        block: std::ops::Range<usize>,
        Scratch { heads, blocks, .. }: &mut Scratch<S>,
    ) {
        let per_part = self.parts[0].counters.len() * block.len();
        if blocks.len() < self.parts.len() * per_part {
            blocks.resize(self.parts.len() * per_part, S::i32s::splat(simd, 0));
        }
        let (read, rest) = blocks.split_at_mut(self.read().len() * per_part);
        let counters = self.read().iter().flat_map(|part| &part.counters);
        for ((counter, heads), counts) in
            counters.zip(&*heads).zip(read.chunks_exact_mut(block.len()))
        {
            counter.count_block(simd, layout, bands, heads, counts);
        }
        let kept = match self.whole {
            _ if self.parts[0].has_tables() => &self.parts[..],
            Some(whole) => std::slice::from_ref(whole),
            None => &[],
        };
        let counters = kept.iter().flat_map(|part| &part.counters);
        for (counter, counts) in counters.zip(rest.chunks_exact_mut(block.len())) {
            counts.copy_from_slice(&counter.table[block.clone()]);
        }
        if !kept.is_empty() {
            read.chunks_exact(per_part).for_each(
                #[inline(always)]
                |other| subtract::<S>(rest, other),
            );
        }
    }

    /// Adds to `sums` the score of the parts when each column of band `g` splits them. With no
    /// band, it adds their score as they are.
    #[simd]
    pub(super) fn add_singles(
        &self,
        simd: S,
        layout: &Layout,
        screen: &Screen,
        g: Option<usize>,
        scratch: &mut Scratch<S>,
        sums: &mut Sums<S>,
    ) {
        let others = g.map_or(0..0, |g| layout.tiles_of(g));
        let cells = others.len() + 1;
        for part in &self.parts {
            scratch.cells.resize(part.counters.len() * cells, S::i32s::splat(simd, 0));
            for (counter, cells) in part.counters.iter().zip(scratch.cells.chunks_exact_mut(cells))
            {
                let at_other = &counter.at_level[others.clone()];
                complete_cells(simd, counter.total, [].into_iter(), at_other, &[], cells);
            }
            for cell in 0..cells {
                sums.add_cells::<1>(
                    simd,
                    screen.rule,
                    screen.weights(part.stratum),
                    #[inline(always)]
                    |_, class| scratch.cells[class * cells + cell],
                );
            }
        }
    }

    /// Adds to `sums` the score of the parts when two columns split them: one of band `h`, and one
    /// of a band from 0 to `h`. `sums` goes by that second band, and then by the column of `h`.
    #[simd]
    pub(super) fn add_pairs(
        &self,
        simd: S,
        layout: &Layout,
        screen: &Screen,
        h: usize,
        scratch: &mut Scratch<S>,
        sums: &mut [Sums<S>],
    ) {
        let width = sums.len() / (h + 1);
        let counts = self.parts[0].counters.len();
        self.load_heads(layout, h, scratch);
        for (g, sums) in sums.chunks_exact_mut(width).enumerate() {
            let block = layout.block(h, g, width);
            self.count_blocks(simd, layout, [h, g], block.clone(), scratch);
            let (heads, others) = (layout.tiles_of(h), layout.tiles_of(g));
            for (part, blocks) in self.parts.iter().zip(scratch.blocks.chunks(counts * block.len()))
            {
                let pairs =
                    Pairs { simd, part, screen, blocks, first_tiles: [heads.start, others.start] };
                // The common shapes, of two or three levels, are spelled out as constants so that
                // the compiler keeps a pair's cells in registers.
                let registers = &mut [S::i32s::splat(simd, 0); 18];
                match (screen.rule, [counts, heads.len(), others.len()]) {
                    (Scoring::Margin, [1, 1, 1]) => {
                        pairs.add::<4>(Scoring::Margin, [1, 1, 1], registers, sums)
                    }
                    (Scoring::Margin, [1, 2, 2]) => {
                        pairs.add::<9>(Scoring::Margin, [1, 2, 2], registers, sums)
                    }
                    (Scoring::LogRatio, [2, 1, 1]) => {
                        pairs.add::<4>(Scoring::LogRatio, [2, 1, 1], registers, sums)
                    }
                    (Scoring::LogRatio, [2, 2, 2]) => {
                        pairs.add::<9>(Scoring::LogRatio, [2, 2, 2], registers, sums)
                    }
                    (rule, shape) => {
                        // Cells are scored four at a time, so each class is padded with empty
                        // cells.
                        let cells = ((heads.len() + 1) * (others.len() + 1)).next_multiple_of(4);
                        scratch.cells.clear();
                        scratch.cells.resize(counts * cells, S::i32s::splat(simd, 0));
                        pairs.add::<4>(rule, shape, &mut scratch.cells, sums);
                    }
                }
            }
        }
    }
}

/// The joint counts of two bands of columns, in one part.
struct Pairs<'a, S: Simd> {
    simd: S,
    part: &'a Part<S>,
    screen: &'a Screen<'a>,
    /// One block for each counter.
    blocks: &'a [S::i32s],
    first_tiles: [usize; 2],
}

impl<S: Simd> Pairs<'_, S> {
    /// Adds each pair's score to `sums`, `W` cells at a time. The array has the number of counters,
    /// and the number of tiles in each of the two bands.
    #[inline(always)]
    fn add<const W: usize>(
        &self,
        rule: Scoring,
        [counts, heads, others]: [usize; 3],
        buffer: &mut [S::i32s],
        sums: &mut [Sums<S>],
    ) {
        let [first_head, first_other] = self.first_tiles;
        let counters = &self.part.counters[..counts];
        let weights = &self.screen.weights(self.part.stratum)[..counts];
        let block_len = self.blocks.len() / counts;
        let cells = ((heads + 1) * (others + 1)).next_multiple_of(W);
        for (column, sums) in sums.iter_mut().enumerate() {
            for (class, counter) in counters.iter().enumerate() {
                complete_cells(
                    self.simd,
                    counter.total,
                    counter.at_level[first_head..][..heads].iter().map(|counts| counts[column]),
                    &counter.at_level[first_other..][..others],
                    &self.blocks[class * block_len + column * heads * others..][..heads * others],
                    &mut buffer[class * cells..][..cells],
                );
            }
            let mut totals = *sums;
            for run in 0..cells / W {
                totals.add_cells::<W>(
                    self.simd,
                    rule,
                    weights,
                    #[inline(always)]
                    |cell, class| buffer[class * cells + run * W + cell],
                );
            }
            *sums = totals;
        }
    }
}

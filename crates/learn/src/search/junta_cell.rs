//! One cell of a junta search: the balance of its rows at each level, and each pair of levels.
//!
//! A *balance* is how many more labels are 0 than 1. Level 0 of a column has no indicator: its
//! balances are what the other levels leave.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_cube::CategoricalSample;

use super::tiles::{HEADS, Tiles, count};

/// The most vectors of pair balances that a cell keeps. Past it they are computed when needed.
const MAX_TABLE: usize = if cfg!(test) { 150 } else { 1 << 19 };

/// Columns go in groups of one per lane, and a group has one tile for each level but 0.
///
/// The *strip* of group h holds the joint balances of its indicators with those of groups 0 to h:
/// a row per indicator, in the order of the tiles, with a vector per tile.
pub(super) struct Layout {
    /// Group g owns the tiles `tiles[g]..tiles[g + 1]`.
    tiles: Vec<usize>,
    /// The strip of group g is `strips[g]..strips[g + 1]` of a cell's table.
    strips: Vec<usize>,
}

pub(super) struct Cell<S: Simd> {
    /// The rows. They are left out of a cell that has its table and will not be split.
    tiles: Option<Tiles<S>>,
    balance: i32,
    /// For each tile, the balance of the rows in which each of its indicators is 1.
    at_level: Vec<S::i32s>,
    table: Option<Vec<S::i32s>>,
}

impl Layout {
    /// The layout of a table, and the cell of all its rows.
    pub(super) fn new<S: Simd>(
        simd: S,
        table: &CategoricalSample,
        will_split: bool,
    ) -> (Self, Cell<S>) {
        let lanes = Tiles::<S>::LANES;
        let (mut planes, mut layout) = (Vec::new(), Self { tiles: vec![0], strips: vec![0] });
        for (g, first) in (0..table.columns()).step_by(lanes).enumerate() {
            let group = first..table.columns().min(first + lanes);
            for level in 1..group.clone().map(|c| table.levels(c)).max().unwrap_or(0) {
                planes.extend((first..first + lanes).map(|c| {
                    match group.contains(&c) && level < table.levels(c) {
                        true => table.indicators().points().plane(table.literal(c, level).0),
                        false => &[],
                    }
                }));
            }
            layout.tiles.push(planes.len() / lanes);
            layout
                .strips
                .push(layout.strips[g] + layout.tiles_of(g).len() * lanes * layout.tiles[g + 1]);
        }
        let tiles = Tiles::new(simd, table.indicators().labels(), &planes);
        let whole = Cell::new(simd, tiles, &layout, will_split.then_some(table.columns()));
        (layout, whole)
    }

    #[inline(always)]
    fn tiles_of(&self, group: usize) -> Range<usize> {
        self.tiles[group]..self.tiles[group + 1]
    }

    #[inline(always)]
    fn strip_of(&self, group: usize) -> Range<usize> {
        self.strips[group]..self.strips[group + 1]
    }
}

impl<S: Simd> Cell<S> {
    const LANES: usize = Tiles::<S>::LANES;

    /// The cell of these rows, with a table for the first `columns` if that is asked for and fits.
    #[simd]
    fn new(simd: S, tiles: Tiles<S>, layout: &Layout, columns: Option<usize>) -> Self {
        let (balance, mut at_level) = (tiles.balance(), tiles.singles(simd));
        for vector in &mut at_level {
            *vector = (S::i32s::splat(simd, balance) - *vector) >> 1;
        }
        let mut cell = Self { tiles: Some(tiles), balance, at_level, table: None };
        if let Some(columns) =
            columns.filter(|columns| layout.strips[columns.div_ceil(Self::LANES)] <= MAX_TABLE)
        {
            let groups = columns.div_ceil(Self::LANES);
            let mut table = vec![S::i32s::splat(simd, 0); layout.strips[groups]];
            for h in 0..groups {
                cell.compute_strip(
                    simd,
                    layout,
                    h,
                    Self::LANES.min(columns - h * Self::LANES),
                    &mut table[layout.strip_of(h)],
                );
            }
            cell.table = Some(table);
        }
        cell
    }

    #[inline(always)]
    fn rows(&self) -> &Tiles<S> {
        self.tiles.as_ref().expect("a cell that is read again keeps its rows")
    }

    /// Fills in the strip of group `h`, for its first `width` columns.
    #[simd]
    fn compute_strip(
        &self,
        simd: S,
        layout: &Layout,
        h: usize,
        width: usize,
        strip: &mut [S::i32s],
    ) {
        let (tiles, row_len, mut heads) = (self.rows(), layout.tiles[h + 1], Vec::new());
        for (head, rows) in layout.tiles_of(h).zip(strip.chunks_exact_mut(Self::LANES * row_len)) {
            tiles.labelled(head, &mut heads);
            for t in 0..row_len {
                for first in (0..width).step_by(HEADS) {
                    for (lane, correlations) in
                        (first..).zip(tiles.pairs(&heads, first, tiles.tile(t)))
                    {
                        // From 1[a ⊕ b] = a + b − 2ab.
                        let either = (S::i32s::splat(simd, self.balance) - correlations) >> 1;
                        rows[lane * row_len + t] =
                            (self.at_level[t] + self.at_level[head][lane] - either) >> 1;
                    }
                }
            }
        }
    }

    /// Adds the parts with both labels to `mixed`, and returns the number of rows in the others.
    /// The parts keep only the columns before `column`.
    #[simd]
    pub(super) fn split(
        &self,
        simd: S,
        layout: &Layout,
        column: usize,
        splits_again: bool,
        mixed: &mut Vec<Self>,
    ) -> usize {
        let (tiles, groups) = (self.rows(), column.div_ceil(Self::LANES));
        let indicators =
            layout.tiles_of(column / Self::LANES).map(|t| t * Self::LANES + column % Self::LANES);
        let mut parts: Vec<Vec<u32>> =
            indicators.map(|indicator| tiles.column(indicator)).collect();
        let any = (0..tiles.labels.len()).map(|w| parts.iter().fold(0, |any, rows| any | rows[w]));
        parts.push(tiles.complement(any.collect()));
        parts.sort_by_cached_key(|rows| count(rows));

        let has = |rows: &[u32], flip: u32| {
            rows.iter().zip(&tiles.labels).any(|(rows, labels)| rows & (labels ^ flip) != 0)
        };
        let is_mixed = |rows: &[u32]| has(rows, 0) && has(rows, !0);
        let select = |rows: &[u32]| tiles.select(simd, rows, layout.tiles[groups]);
        // The largest part is not read: it is the whole, less the others.
        let mut largest = self.table.as_ref().and_then(|table| {
            let rows = parts.pop_if(|rows| is_mixed(rows))?;
            let (at_level, table) =
                (&self.at_level[..layout.tiles[groups]], &table[..layout.strips[groups]]);
            let tiles = splits_again.then(|| select(&rows));
            Some(Self {
                tiles,
                balance: self.balance,
                at_level: at_level.to_vec(),
                table: Some(table.to_vec()),
            })
        });
        let mut pure_rows = 0;
        for rows in &parts {
            let (is_mixed, size) = (is_mixed(rows), count(rows));
            if is_mixed || size > 0 && largest.is_some() {
                let part = Self::new(
                    simd,
                    select(rows),
                    layout,
                    (splits_again || largest.is_some()).then_some(column),
                );
                if let Some(largest) = &mut largest {
                    largest.subtract(&part);
                }
                mixed.extend(is_mixed.then_some(part));
            }
            pure_rows += if is_mixed { 0 } else { size };
        }
        mixed.extend(largest);
        pure_rows
    }

    #[inline(always)]
    fn subtract(&mut self, part: &Self) {
        self.balance -= part.balance;
        let tables = self.table.as_mut().zip(part.table.as_ref());
        for (whole, part) in tables.into_iter().chain([(&mut self.at_level, &part.at_level)]) {
            for (whole, &part) in whole.iter_mut().zip(part) {
                *whole -= part;
            }
        }
    }

    /// How many more rows the majority label gets right than wrong.
    pub(super) fn margin(&self) -> i32 {
        self.balance.abs()
    }

    /// The margin with a majority for each level of `column`.
    pub(super) fn margin_by(&self, layout: &Layout, column: usize) -> i32 {
        let levels =
            layout.tiles_of(column / Self::LANES).map(|t| self.at_level[t][column % Self::LANES]);
        (self.balance - levels.clone().sum::<i32>()).abs() + levels.map(i32::abs).sum::<i32>()
    }

    /// Adds the margin with a majority for each pair of levels. `margins` has a row for each of the
    /// first columns of group `h`, with a vector for each of groups 0 to `h`.
    #[simd]
    pub(super) fn add_pair_margins(
        &self,
        simd: S,
        layout: &Layout,
        h: usize,
        scratch: &mut Vec<S::i32s>,
        margins: &mut [S::i32s],
    ) {
        let strip = match &self.table {
            Some(table) => &table[layout.strip_of(h)],
            None => {
                scratch.resize(layout.strip_of(h).len(), S::i32s::splat(simd, 0));
                self.compute_strip(simd, layout, h, margins.len() / (h + 1), scratch);
                &scratch[..]
            }
        };
        let (heads, row_len) = (layout.tiles_of(h), layout.tiles[h + 1]);
        let at_level = &self.at_level[..row_len];
        for (lane, margins) in margins.chunks_exact_mut(h + 1).enumerate() {
            let head = |u: usize| at_level[heads.start + u][lane];
            if row_len == h + 1 {
                // Only binary columns so far: constant lengths let the loops over levels vanish.
                for ((margin, &other), &both) in
                    margins.iter_mut().zip(at_level).zip(&strip[lane * row_len..])
                {
                    *margin += pair_margin(
                        simd,
                        self.balance,
                        1,
                        head,
                        &[other],
                        #[inline(always)]
                        |_, _| both,
                    );
                }
                continue;
            }
            for (g, margin) in margins.iter_mut().enumerate() {
                let both = |u, v| strip[(u * Self::LANES + lane) * row_len + layout.tiles[g] + v];
                *margin += pair_margin(
                    simd,
                    self.balance,
                    heads.len(),
                    head,
                    &at_level[layout.tiles_of(g)],
                    both,
                );
            }
        }
    }
}

/// Σ |balance| over the joint levels of a head column and another column in each lane, from the
/// balances of all rows, of the head's indicators, of the other's, and of `both`.
#[inline(always)]
fn pair_margin<S: Simd>(
    simd: S,
    balance: i32,
    head_indicators: usize,
    head: impl Fn(usize) -> i32,
    other: &[S::i32s],
    both: impl Fn(usize, usize) -> S::i32s,
) -> S::i32s {
    let (mut margin, mut both_at_zero) = (S::i32s::splat(simd, 0), S::i32s::splat(simd, balance));
    for u in 0..head_indicators {
        let mut other_at_zero = S::i32s::splat(simd, head(u));
        for v in 0..other.len() {
            margin += both(u, v).abs();
            other_at_zero -= both(u, v);
        }
        margin += other_at_zero.abs();
        both_at_zero -= other_at_zero;
    }
    for (v, &at_v) in other.iter().enumerate() {
        let mut head_at_zero = at_v;
        for u in 0..head_indicators {
            head_at_zero -= both(u, v);
        }
        margin += head_at_zero.abs();
        both_at_zero -= at_v;
    }
    margin + both_at_zero.abs()
}

//! The best juntas of at most k columns.
//!
//! The best function of a set of columns takes the majority in each cell, so its margin (right minus
//! wrong) is Σ |balance of the cell|. The search splits the rows by all but the last two columns,
//! and gets the cells of those two from pair correlations. Each set costs one pass over the rows.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_cube::{CategoricalSample, Concept, Conjunction, Rules};

use super::Context;
use super::leaders::Leaders;
use super::plan::{Task, for_each_task, rank_above};
use super::subsets::binomial;
use super::tiles::{HEADS, Tiles, count};
use crate::cells::Cells;

pub(super) fn search<S: Simd>(simd: S, table: &CategoricalSample, context: &Context) -> Leaders {
    let lanes = Tiles::<S>::LANES;
    let (mut planes, mut starts) = (Vec::new(), vec![0]);
    for first in (0..table.columns()).step_by(lanes) {
        let group = first..table.columns().min(first + lanes);
        for level in 1..group.clone().map(|c| table.levels(c)).max().unwrap_or(0) {
            planes.extend((first..first + lanes).map(|c| {
                match group.contains(&c) && level < table.levels(c) {
                    true => table.indicators().points().plane(table.literal(c, level).0),
                    false => &[],
                }
            }));
        }
        starts.push(planes.len() / lanes);
    }
    let search = JuntaSearch { simd, starts, rows: table.rows(), context };
    let whole = Cell::new(simd, Tiles::new(simd, table.indicators().labels(), &planes));
    let whole = Partition { mixed: vec![whole], pure_rows: 0 };

    let mut leaders = context.leaders();
    for_each_task(table.columns(), context.k, context.shard, |task| {
        let split = |finer: Option<_>, &column| {
            Some(search.split(simd, finer.as_ref().unwrap_or(&whole), column))
        };
        leaders.absorb(
            search.run(task.above.iter().fold(None, split).as_ref().unwrap_or(&whole), &task),
        );
    });
    leaders
}

/// The best function of these columns. A tied or empty cell gets the commoner label.
pub(super) fn concept(table: &CategoricalSample, columns: &[usize]) -> Concept {
    let (points, labels) = (table.indicators().points(), table.indicators().labels());
    let default = 2 * labels.count_ones() > labels.len();
    let level = |row, c| {
        (0..table.levels(c))
            .map(|level| table.literal(c, level))
            .find(|&(i, value)| points.get(row, i) == value)
    };
    let mut exceptions: Vec<Conjunction> = (Cells::of_columns(table, columns).tally(labels).iter())
        .filter(|cell| cell.labels[usize::from(!default)] > cell.labels[usize::from(default)])
        .map(|cell| Conjunction::new(columns.iter().filter_map(|&c| level(cell.first_row, c))))
        .collect();
    exceptions.sort_unstable();
    Concept::Rules(Rules { default, exceptions })
}

/// Columns go in groups of one per lane, and a group has one tile for each level but 0.
struct JuntaSearch<'a, S> {
    simd: S,
    /// Group g owns the tiles `starts[g]..starts[g + 1]`.
    starts: Vec<usize>,
    rows: usize,
    context: &'a Context<'a>,
}

/// The rows, split by the columns chosen so far.
struct Partition<S: Simd> {
    mixed: Vec<Cell<S>>,
    /// Rows in cells with one label, which any further split gets right.
    pure_rows: i32,
}

struct Cell<S: Simd> {
    tiles: Tiles<S>,
    balance: i32,
    /// For each tile, the balance of the rows in which each of its indicators is 1.
    at_level: Vec<S::i32s>,
}

impl<S: Simd> Cell<S> {
    #[simd]
    fn new(simd: S, tiles: Tiles<S>) -> Self {
        let (balance, mut at_level) = (tiles.balance(), tiles.singles(simd));
        for vector in &mut at_level {
            *vector = (S::i32s::splat(simd, balance) - *vector) >> 1;
        }
        Self { tiles, balance, at_level }
    }
}

impl<S: Simd> JuntaSearch<'_, S> {
    const LANES: usize = Tiles::<S>::LANES;

    #[inline(always)]
    fn tiles_of(&self, group: usize) -> Range<usize> {
        self.starts[group]..self.starts[group + 1]
    }

    fn run(&self, partition: &Partition<S>, task: &Task) -> Leaders {
        let mut leaders = self.context.leaders();
        self.offer_small_sets(partition, task, &mut leaders);
        if task.k < 2 {
            return leaders;
        }
        let mut found = self.context.share_out(task.strips(), |tops| {
            let mut leaders = self.context.leaders();
            self.offer_pairs(self.simd, partition, task.above, tops, &mut leaders);
            leaders
        });
        if task.k > 2 {
            found.extend(self.context.share_out((2..task.tops.end).collect(), |top| {
                let mut leaders = self.context.leaders();
                self.descend(partition, &mut task.above.to_vec(), top, task.k - 1, &mut leaders);
                leaders
            }));
        }
        found.into_iter().for_each(|found| leaders.absorb(found));
        leaders
    }

    /// Offers `above` with `top` and from 2 to `k` smaller columns.
    fn descend(
        &self,
        partition: &Partition<S>,
        above: &mut Vec<usize>,
        top: usize,
        k: usize,
        leaders: &mut Leaders,
    ) {
        let finer = self.split(self.simd, partition, top);
        above.push(top);
        self.offer_pairs(self.simd, &finer, above, 0..top, leaders);
        if k > 2 {
            (2..top).for_each(|next| self.descend(&finer, above, next, k - 1, leaders));
        }
        above.pop();
    }

    /// Splits each cell by `column`, keeping only the columns before it.
    #[simd]
    fn split(&self, simd: S, partition: &Partition<S>, column: usize) -> Partition<S> {
        let mut finer = Partition { mixed: Vec::new(), pure_rows: partition.pure_rows };
        for Cell { tiles, .. } in &partition.mixed {
            let indicators =
                self.tiles_of(column / Self::LANES).map(|t| t * Self::LANES + column % Self::LANES);
            let mut levels: Vec<Vec<u32>> =
                indicators.map(|indicator| tiles.column(indicator)).collect();
            let any =
                (0..tiles.labels.len()).map(|w| levels.iter().fold(0, |any, rows| any | rows[w]));
            levels.push(tiles.complement(any.collect()));
            for rows in levels {
                let has = |flip: u32| {
                    rows.iter().zip(&tiles.labels).any(|(rows, labels)| rows & (labels ^ flip) != 0)
                };
                if has(0) && has(!0) {
                    let before = self.starts[column.div_ceil(Self::LANES)];
                    finer.mixed.push(Cell::new(simd, tiles.select(simd, &rows, before)));
                } else {
                    finer.pure_rows += count(&rows) as i32;
                }
            }
        }
        finer
    }

    /// Offers the task's sets that add no column, or one, to `above`.
    fn offer_small_sets(&self, partition: &Partition<S>, task: &Task, leaders: &mut Leaders) {
        let mut offer = |added: usize, rank: u64, cell_margin: &dyn Fn(&Cell<S>) -> i32| {
            let margin = partition.pure_rows + partition.mixed.iter().map(cell_margin).sum::<i32>();
            leaders.offer_margin(
                task.above.len() + added,
                rank_above(task.above, added) + rank,
                margin,
                self.rows,
            );
            self.context.advance(1);
        };
        if task.tops.start == 0 {
            offer(0, 0, &|cell| cell.balance.abs());
        }
        for column in task.tops.clone().filter(|_| task.k >= 1) {
            offer(1, column as u64, &|cell| {
                let levels = self
                    .tiles_of(column / Self::LANES)
                    .map(|t| cell.at_level[t][column % Self::LANES]);
                (cell.balance - levels.clone().sum::<i32>()).abs()
                    + levels.map(i32::abs).sum::<i32>()
            });
        }
    }

    /// Offers `above` with each pair whose larger column lies in `tops`.
    #[simd]
    fn offer_pairs(
        &self,
        simd: S,
        partition: &Partition<S>,
        above: &[usize],
        tops: Range<usize>,
        leaders: &mut Leaders,
    ) {
        let (lanes, size, first_rank) = (Self::LANES, above.len() + 2, rank_above(above, 2));
        let (mut margins, mut heads, mut scratch) = (Vec::new(), Vec::new(), Vec::new());
        let mut to_beat = leaders.margin_to_beat(size, self.rows);
        for h in tops.start / lanes..tops.end.div_ceil(lanes) {
            let (head_tiles, width) = (self.tiles_of(h), lanes.min(tops.end - h * lanes));
            // `margins[g * lanes + lane]` pairs column `lane` of group h with all of group g.
            margins.clear();
            margins.resize((h + 1) * lanes, S::i32s::splat(simd, partition.pure_rows));
            heads.resize(head_tiles.len(), Vec::new());
            for cell in &partition.mixed {
                for (t, heads) in head_tiles.clone().zip(&mut heads) {
                    cell.tiles.labelled(t, heads);
                }
                for (g, margins) in margins.chunks_exact_mut(lanes).enumerate() {
                    let tiles = self.tiles_of(g);
                    scratch.resize(tiles.len(), [margins[0]; HEADS]);
                    for (quad, margins) in margins.as_chunks_mut::<HEADS>().0
                        [..width.div_ceil(HEADS)]
                        .iter_mut()
                        .enumerate()
                    {
                        let starts = (head_tiles.start, tiles.start);
                        // Constant lengths unroll the loops over levels for binary columns.
                        if heads.len() == 1 && tiles.len() == 1 {
                            cell.add_margins(
                                &heads[..1],
                                starts,
                                quad * HEADS,
                                &mut [*margins],
                                margins,
                            );
                        } else {
                            cell.add_margins(&heads, starts, quad * HEADS, &mut scratch, margins);
                        }
                    }
                }
            }
            for (lane, top) in (h * lanes..).take(width).enumerate() {
                for g in 0..=h {
                    let margins = margins[g * lanes + lane];
                    if margins.simd_gt(to_beat).any_true() {
                        for (other, &margin) in (g * lanes..top).zip(margins.as_slice()) {
                            if margin > to_beat {
                                leaders.offer_margin(
                                    size,
                                    first_rank + binomial(top, 2) + other as u64,
                                    margin,
                                    self.rows,
                                );
                                to_beat = leaders.margin_to_beat(size, self.rows);
                            }
                        }
                    }
                }
            }
        }
        self.context.advance(binomial(tops.end, 2) - binomial(tops.start, 2));
    }
}

impl<S: Simd> Cell<S> {
    /// Adds Σ |balance| over the joint levels of [`HEADS`] head columns and a group's columns.
    ///
    /// `heads` has one labelled tile per level, `starts` are the first tiles of the heads and of the
    /// group, and `head_at_zero` is scratch with one entry per tile of the group. Joint levels that
    /// involve level 0 are what remains of a level's balance.
    #[inline(always)]
    fn add_margins(
        &self,
        heads: &[Vec<S::u32s>],
        (head_start, start): (usize, usize),
        first: usize,
        head_at_zero: &mut [[S::i32s; HEADS]],
        margins: &mut [S::i32s; HEADS],
    ) {
        let simd = self.tiles.simd;
        let mut both_at_zero = [S::i32s::splat(simd, self.balance); HEADS];
        for (v, rest) in head_at_zero.iter_mut().enumerate() {
            *rest = [self.at_level[start + v]; HEADS];
        }
        for (u, head) in heads.iter().enumerate() {
            let mut at_u = both_at_zero;
            for i in 0..HEADS {
                at_u[i] = S::i32s::splat(simd, self.at_level[head_start + u][first + i]);
                both_at_zero[i] -= at_u[i];
            }
            let mut other_at_zero = at_u;
            for (v, head_at_zero) in head_at_zero.iter_mut().enumerate() {
                let correlations = self.tiles.pairs(head, first, self.tiles.tile(start + v));
                for i in 0..HEADS {
                    // From 1[a ⊕ b] = a + b − 2ab.
                    let both = (at_u[i]
                        + self.at_level[start + v]
                        + ((correlations[i] - self.balance) >> 1))
                        >> 1;
                    margins[i] += both.abs();
                    other_at_zero[i] -= both;
                    head_at_zero[i] -= both;
                }
            }
            for i in 0..HEADS {
                margins[i] += other_at_zero[i].abs();
            }
        }
        for i in 0..HEADS {
            for rest in head_at_zero.iter() {
                margins[i] += rest[i].abs();
                both_at_zero[i] -= rest[i];
            }
            margins[i] += both_at_zero[i].abs();
        }
    }
}

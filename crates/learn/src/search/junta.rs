//! The best juntas of at most k columns.
//!
//! The best function of a set of columns takes the majority in each cell, so its margin (right minus
//! wrong) is Σ |balance of the cell|. The search splits the rows by all but the last two columns,
//! and gets the cells of those two from pair correlations. Those of the largest part
//! of a split are the rest of the whole's, so with binary columns a set costs a pass over half the rows.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_cube::{CategoricalSample, Concept, Conjunction, Rules};

use super::Context;
use super::junta_cell::{Cell, Layout};
use super::leaders::Leaders;
use super::plan::{Task, for_each_task, rank_above};
use super::subsets::binomial;
use super::tiles::Tiles;
use crate::cells::Cells;

pub(super) fn search<S: Simd>(simd: S, table: &CategoricalSample, context: &Context) -> Leaders {
    let (layout, whole) = Layout::new(simd, table, context.k > 2);
    let search = JuntaSearch { simd, layout, rows: table.rows(), context };
    let whole = Partition { mixed: vec![whole], pure_rows: 0 };

    let mut leaders = context.leaders();
    for_each_task(table.columns(), context.k, context.shard, |task| {
        let split = |finer: Option<_>, &column| {
            Some(search.split(finer.as_ref().unwrap_or(&whole), column, true))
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

struct JuntaSearch<'a, S> {
    simd: S,
    layout: Layout,
    rows: usize,
    context: &'a Context<'a>,
}

/// The rows, split by the columns chosen so far.
struct Partition<S: Simd> {
    mixed: Vec<Cell<S>>,
    /// Rows in cells with one label, which any further split gets right.
    pure_rows: i32,
}

impl<S: Simd> JuntaSearch<'_, S> {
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
        let finer = self.split(partition, top, k > 2);
        above.push(top);
        self.offer_pairs(self.simd, &finer, above, 0..top, leaders);
        if k > 2 {
            (2..top).for_each(|next| self.descend(&finer, above, next, k - 1, leaders));
        }
        above.pop();
    }

    /// Splits each cell by `column`, keeping only the columns before it.
    fn split(&self, partition: &Partition<S>, column: usize, splits_again: bool) -> Partition<S> {
        let mut finer = Partition { mixed: Vec::new(), pure_rows: partition.pure_rows };
        for cell in &partition.mixed {
            finer.pure_rows +=
                cell.split(self.simd, &self.layout, column, splits_again, &mut finer.mixed) as i32;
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
            offer(0, 0, &|cell| cell.margin());
        }
        for column in task.tops.clone().filter(|_| task.k >= 1) {
            offer(1, column as u64, &|cell| cell.margin_by(&self.layout, column));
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
        let (lanes, size, first_rank) = (Tiles::<S>::LANES, above.len() + 2, rank_above(above, 2));
        let (mut margins, mut scratch) = (Vec::new(), Vec::new());
        let mut to_beat = leaders.margin_to_beat(size, self.rows);
        for h in tops.start / lanes..tops.end.div_ceil(lanes) {
            let width = lanes.min(tops.end - h * lanes);
            margins.clear();
            margins.resize(width * (h + 1), S::i32s::splat(simd, partition.pure_rows));
            for cell in &partition.mixed {
                cell.add_pair_margins(simd, &self.layout, h, &mut scratch, &mut margins);
            }
            for (top, margins) in (h * lanes..).zip(margins.chunks_exact(h + 1)) {
                for (g, margins) in margins.iter().enumerate() {
                    if !margins.simd_gt(to_beat).any_true() {
                        continue;
                    }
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
        self.context.advance(binomial(tops.end, 2) - binomial(tops.start, 2));
    }
}

//! Searches the sets of narrow columns, a vector of sets at a time.
//!
//! The rows are split into parts by all but the last two columns of a set. Within a part, the
//! counts for every choice of those two come from correlations of pairs. The largest part of a
//! split is never read, because its counts are those of the whole less the other parts'. So with
//! binary columns, a set costs one pass over at most half of the rows.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_core::Result;
use hardcase_cube::Bits;
use rayon::prelude::*;

use super::part::{Counter, Layout, Part};
use super::siblings::{Scratch, Siblings};
use crate::coded::CodedTable;
use crate::contingency::Contingency;
use crate::sets::context::Context;
use crate::sets::leaders::RankedSet;
use crate::sets::plan::{Task, for_each_task};
use crate::sets::ranking::Ranking;
use crate::sets::screen::{Bars, Scoring, Sums, lanes_in};
use crate::sets::subsets::{binomial, rank};
use crate::tiles::{Tiles, halves};

/// The most memory, in bytes, for the stored counts of all pairs of columns in the parts of one
/// split. Larger tables are not stored, and every part is then read.
pub(super) const MAX_TABLE_BYTES: usize = if cfg!(test) { 30_000 } else { 48 << 20 };

/// With fewer indicators than this, packing them is over before another thread would have woken up.
const PLANES_PER_THREAD: usize = 1 << 10;

/// Counts the cells of a set of columns row by row, and offers the set to the `ranking`.
pub(crate) fn recount(table: &CodedTable, ranking: &Ranking, columns: &[usize]) {
    let contingency = Contingency::of_columns(table, columns);
    ranking.offer(
        columns.len(),
        rank(columns.iter().copied(), 0),
        &contingency,
        columns,
        &table.radices(columns),
    );
}

/// The narrow columns of a table, packed for the vector kernel.
pub(super) struct Narrow<'a, S: Simd> {
    columns: &'a [usize],
    layout: Layout,
    tiles: Tiles<S>,
}

impl<'a, S: Simd> Narrow<'a, S> {
    pub(super) fn new(simd: S, table: &CodedTable, rule: Scoring, columns: &'a [usize]) -> Self {
        let levels = columns.iter().map(|&column| table.levels(column)).collect();
        let layout = Layout::new(levels, Tiles::<S>::LANES);
        let rows_at = |(index, level): (usize, usize)| table.column(columns[index]).rows_at(level);
        let indicators =
            Vec::from_iter(layout.indicators()).into_par_iter().with_min_len(PLANES_PER_THREAD);
        let planes: Vec<Option<Bits>> = indicators.map(|at| at.map(rows_at)).collect();
        let planes: Vec<&[u64]> =
            planes.iter().map(|rows| rows.as_ref().map_or(&[][..], Bits::words)).collect();
        let signs = rule.signs(table);
        Self { columns, tiles: Tiles::new(simd, &signs, &planes), layout }
    }

    /// Offers the `wide` columns with each set of at most `k` narrow ones.
    pub(super) fn search(&self, context: &Context, wide: &[usize], k: usize) -> Result<()> {
        let search = Kernel { simd: self.tiles.simd, narrow: self, context, wide };
        let mut root = search.root();
        if k > 2 {
            search.tabulate(&mut root, self.columns.len(), &mut Scratch::default());
        }
        for_each_task(self.columns.len(), k, context.shard, 1, |task| search.run(&root, &task, 0))
    }
}

struct Kernel<'a, S: Simd> {
    simd: S,
    narrow: &'a Narrow<'a, S>,
    context: &'a Context<'a>,
    wide: &'a [usize],
}

/// The rows, split by the columns chosen so far.
struct SplitRows<'a, S: Simd> {
    splits: Vec<Siblings<'a, S>>,
    /// The score of the parts whose rows are all of one class. No further split can change it, so
    /// they are not kept.
    settled: f32,
}

impl<S: Simd> Kernel<'_, S> {
    const LANES: usize = Tiles::<S>::LANES;

    /// The rows, split by stratum and by the wide columns.
    fn root(&self) -> SplitRows<'static, S> {
        let Context { table, screen, .. } = self.context;
        let classes = table.classes();
        let counts = screen.rule.counts(classes);
        let mut cells = Vec::from_iter(table.strata_of_rows().map(u64::from));
        table.append_levels(self.wide, &mut cells);
        let mut rows = Vec::from_iter(0..table.rows());
        rows.sort_by_key(|&row| cells[row]);

        let tiles = &self.narrow.tiles;
        let part = |rows: &[usize]| {
            let stratum = table.subclasses()[rows[0]] as usize / classes;
            let counter = |subclass: usize| {
                let is_counted =
                    |row: &usize| counts == 1 || table.subclasses()[*row] as usize == subclass;
                let counted =
                    Bits::from_ones(table.rows(), rows.iter().copied().filter(is_counted));
                let counted: Vec<u32> = halves(counted.words()).take(tiles.labels.len()).collect();
                Counter::new(self.simd, tiles.select(self.simd, &counted, tiles.count()))
            };
            Part {
                stratum,
                counters: table.subclasses_of(stratum).take(counts).map(counter).collect(),
            }
        };
        let parts = rows.chunk_by(|&a, &b| cells[a] == cells[b]).map(part);
        SplitRows { splits: parts.map(Siblings::only).collect(), settled: 0.0 }
    }

    /// Splits each part by `column`. The new parts keep only the columns before that one, since
    /// sets are built from their largest column down.
    fn split<'a>(
        &self,
        split_rows: &'a SplitRows<S>,
        column: usize,
        splits_again: bool,
        scratch: &mut Scratch<S>,
    ) -> SplitRows<'a, S> {
        let mut finer = SplitRows { splits: Vec::new(), settled: split_rows.settled };
        for part in split_rows.splits.iter().flat_map(|siblings| &siblings.parts) {
            if self.context.screen.rule == Scoring::Margin && part.is_pure() {
                finer.settled += part.rows() as f32;
            } else {
                finer.splits.push(Siblings::split(
                    self.simd,
                    part,
                    &self.narrow.layout,
                    column,
                    splits_again,
                ));
            }
        }
        if splits_again {
            self.tabulate(&mut finer, column, scratch);
        }
        finer
    }

    /// Stores, for each part, the joint counts of every pair among the first `columns`, if those
    /// fit in memory.
    fn tabulate(&self, split_rows: &mut SplitRows<S>, columns: usize, scratch: &mut Scratch<S>) {
        let layout = &self.narrow.layout;
        let parts = split_rows.splits.iter().flat_map(|siblings| &siblings.parts);
        let counters: usize = parts.map(|part| part.counters.len()).sum();
        if counters * layout.table_len(columns) * size_of::<S::i32s>() <= MAX_TABLE_BYTES {
            for siblings in &mut split_rows.splits {
                siblings.tabulate(self.simd, layout, columns, scratch);
            }
        }
    }

    /// Runs a task. The rows are already split by the first `done` of the columns that all its sets
    /// share.
    fn run(&self, split_rows: &SplitRows<S>, task: &Task, done: usize) -> Result<()> {
        if let Some(&column) = task.above.get(done) {
            let splits_again = done + 1 < task.above.len() || task.k > 2;
            let finer = self.split(split_rows, column, splits_again, &mut Scratch::default());
            return self.run(&finer, task, done + 1);
        }
        let singles = self.singles(split_rows, task.tops.end, &mut Scratch::default());
        self.offer_small_sets(self.simd, split_rows, task, &singles)?;
        if task.k >= 2 {
            self.context.share_out(task.strips(), |tops| {
                self.offer_pairs(
                    self.simd,
                    split_rows,
                    task.above,
                    tops,
                    &singles,
                    &mut Scratch::default(),
                )
            })?;
        }
        if task.k > 2 {
            self.context.share_out((2..task.tops.end).collect(), |top| {
                self.descend(
                    split_rows,
                    &mut task.above.to_vec(),
                    top,
                    task.k - 1,
                    &mut Scratch::default(),
                )
            })?;
        }
        Ok(())
    }

    /// Offers each set made of `above`, `top`, and from 2 to `k` columns before `top`.
    fn descend(
        &self,
        split_rows: &SplitRows<S>,
        above: &mut Vec<usize>,
        top: usize,
        k: usize,
        scratch: &mut Scratch<S>,
    ) -> Result<()> {
        let finer = self.split(split_rows, top, k > 2, scratch);
        above.push(top);
        let singles = match self.context.screen.rule {
            Scoring::LogRatio => self.singles(&finer, top, scratch),
            _ => Vec::new(),
        };
        self.offer_pairs(self.simd, &finer, above, 0..top, &singles, scratch)?;
        if k > 2 {
            (2..top).try_for_each(|next| self.descend(&finer, above, next, k - 1, scratch))?;
        }
        above.pop();
        Ok(())
    }

    /// The scores when one more column splits the parts: one vector for each band among the first
    /// `columns`.
    fn singles(
        &self,
        split_rows: &SplitRows<S>,
        columns: usize,
        scratch: &mut Scratch<S>,
    ) -> Vec<Sums<S>> {
        (0..columns.div_ceil(Self::LANES))
            .map(|g| self.sums(split_rows, Some(g), scratch))
            .collect()
    }

    fn sums(
        &self,
        split_rows: &SplitRows<S>,
        band: Option<usize>,
        scratch: &mut Scratch<S>,
    ) -> Sums<S> {
        let mut sums = Sums::new(self.simd, split_rows.settled);
        for siblings in &split_rows.splits {
            siblings.add_singles(
                self.simd,
                &self.narrow.layout,
                self.context.screen,
                band,
                scratch,
                &mut sums,
            );
        }
        sums
    }

    /// Offers the columns that all the task's sets share, alone and with each single column more.
    #[simd]
    fn offer_small_sets(
        &self,
        simd: S,
        split_rows: &SplitRows<S>,
        task: &Task,
        singles: &[Sums<S>],
    ) -> Result<()> {
        let screen = self.context.screen;
        let fixed = self.sums(split_rows, None, &mut Scratch::default());
        if task.tops.start == 0 {
            self.offer(task.above, &[], fixed.score[0]);
            self.context.advance(1)?;
        }
        for column in task.tops.clone().filter(|_| task.k >= 1) {
            let (set, lane) = (singles[column / Self::LANES], column % Self::LANES);
            let bars = self.bars(task.above, column, 0);
            if screen.passing(simd, bars, None, set, &[fixed]) >> lane & 1 == 1 {
                self.offer(task.above, &[column], set.score[lane]);
            }
            self.context.advance(1)?;
        }
        Ok(())
    }

    /// Offers `above` with each pair whose larger column lies in `tops`. `singles` has the scores
    /// of `above` with one column, which a search for evidence needs to tell what the other column
    /// adds.
    #[simd]
    fn offer_pairs(
        &self,
        simd: S,
        split_rows: &SplitRows<S>,
        above: &[usize],
        tops: Range<usize>,
        singles: &[Sums<S>],
        scratch: &mut Scratch<S>,
    ) -> Result<()> {
        let screen = self.context.screen;
        let size = self.wide.len() + above.len() + 2;
        let bars_of_band =
            |g: usize| screen.bars_of_lanes(simd, size, &self.narrow.columns[g * Self::LANES..]);
        let mut bars = self.bars(above, tops.start, 1);
        let (mut sums, mut of_bands) = (Vec::new(), Vec::new());
        for h in tops.start / Self::LANES..tops.end.div_ceil(Self::LANES) {
            let heads = h * Self::LANES..tops.end.min((h + 1) * Self::LANES);
            sums.clear();
            sums.resize(heads.len() * (h + 1), Sums::new(simd, split_rows.settled));
            for siblings in &split_rows.splits {
                self.context.control.check()?;
                siblings.add_pairs(simd, &self.narrow.layout, screen, h, scratch, &mut sums);
            }
            // Sets must be offered in order of rank, because the bars that `offer` returns assume
            // that later sets lose ties.
            of_bands.clear();
            of_bands.extend((0..=h).take(singles.len()).map(bars_of_band));
            for (lane, top) in heads.clone().enumerate() {
                if !singles.is_empty() {
                    bars = self.bars(above, top, 1);
                }
                for g in 0..=h {
                    let set = sums[g * heads.len() + lane];
                    let passing = match singles {
                        [] => screen.passing(simd, bars, None, set, &[]),
                        _ => screen.passing(
                            simd,
                            bars,
                            Some(of_bands[g]),
                            set,
                            &[singles[g], singles[h].spread(simd, lane)],
                        ),
                    };
                    for other in
                        lanes_in(passing).map(|j| g * Self::LANES + j).take_while(|&j| j < top)
                    {
                        bars = self.offer(above, &[top, other], set.score[other % Self::LANES]);
                        if let Some(of_band) = of_bands.get_mut(g) {
                            *of_band = bars_of_band(g);
                        }
                    }
                }
            }
        }
        self.context.advance(binomial(tops.end, 2) - binomial(tops.start, 2))
    }

    /// The bars for the sets that have the wide columns, the narrow ones `above` and `top`, and so many
    /// `more`.
    fn bars(&self, above: &[usize], top: usize, more: usize) -> Bars {
        let narrow = above.iter().chain([&top]).filter_map(|&index| self.narrow.columns.get(index));
        let size = self.wide.len() + above.len() + 1 + more;
        self.context.screen.bars_with(size, narrow.chain(self.wide).copied())
    }

    /// Offers the wide columns with the narrow ones `above` and `added`. Returns the bars for the
    /// sets of that size that follow it.
    #[cold]
    fn offer(&self, above: &[usize], added: &[usize], score: f32) -> Bars {
        let Context { table, screen, .. } = self.context;
        let narrow = above.iter().chain(added).map(|&index| self.narrow.columns[index]);
        let mut columns: Vec<usize> = narrow.chain(self.wide.iter().copied()).collect();
        columns.sort_unstable();
        let Some(loss) = screen.exact_loss(score) else {
            if !self.context.control.is_cancelled() {
                recount(table, screen.ranking, &columns);
            }
            let fixed = above.iter().chain(added.first()).map(|&index| self.narrow.columns[index]);
            return screen.bars_with(columns.len(), fixed.chain(self.wide.iter().copied()));
        };
        let entry = RankedSet { loss, size: columns.len(), rank: rank(columns, 0) };
        screen.bars_for(screen.ranking.best.offer(entry.size, entry))
    }
}

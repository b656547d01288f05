//! Cuts the sets of at most k columns into tasks that fit in memory, and deals the tasks to shards.

use std::ops::Range;

use hardcase_core::{Result, Shard, partition_point};

use crate::sets::subsets::{at_most, rank};
use crate::tiles::MAX_LANES;

/// A share of the search: the sets `above` ∪ S, where S has at most `k` members and its largest
/// lies in `tops`.
pub(crate) struct Task<'a> {
    /// The columns that every set of the task has, in decreasing order. All are greater than those
    /// of `tops`.
    pub(crate) above: &'a [usize],
    /// The range of the largest column of S. It starts at a multiple of [`MAX_LANES`], and at 0 if
    /// k > 2. The task whose range starts at 0 also covers the empty S.
    pub(crate) tops: Range<usize>,
    pub(crate) k: usize,
}

impl Task<'_> {
    /// `tops` in pieces of one vector each. When pairs are searched, each thread takes one piece at
    /// a time.
    pub(crate) fn strips(&self) -> Vec<Range<usize>> {
        self.tops
            .clone()
            .step_by(MAX_LANES)
            .map(|start| start..self.tops.end.min(start + MAX_LANES))
            .collect()
    }

    fn sets(&self) -> u64 {
        at_most(self.tops.end, self.k)
            - if self.tops.start == 0 { 0 } else { at_most(self.tops.start, self.k) }
    }
}

/// The amount by which the rank of a set of `size` columns grows when the greater columns `above`,
/// in decreasing order, are added to it.
pub(crate) fn rank_above(above: &[usize], size: usize) -> u64 {
    rank(above.iter().rev().copied(), size)
}

/// A parity search computes the correlations of each size from those of the size below. It stores
/// at most this many of them, which take 16 MB.
const MAX_TABLE: u64 = if cfg!(test) { 200 } else { 1 << 22 };
/// The search is cut into about this many tasks for each shard, so that the shards differ in size
/// by only a few percent.
const TASKS_PER_SHARD: u64 = 64;

/// Calls `run` on each of the shard's tasks, until one fails. So many `correlations` are stored for
/// each set.
pub(crate) fn for_each_task(
    columns: usize,
    k: usize,
    shard: Shard,
    correlations: usize,
    mut run: impl FnMut(Task) -> Result<()>,
) -> Result<()> {
    let total = at_most(columns, k);
    let parts = if shard == Shard::WHOLE { 1 } else { TASKS_PER_SHARD * shard.count() as u64 };
    let limits =
        TaskLimits { sets: (total / parts).max(1), table: MAX_TABLE / correlations as u64 };
    let mine = shard.part_of(total);
    let mut dealt = 0;
    cut(&mut Vec::new(), columns, k, &limits, &mut |task| {
        let middle = dealt + task.sets() / 2;
        dealt += task.sets();
        if mine.contains(&middle) { run(task) } else { Ok(()) }
    })
}

/// How large a task may be.
struct TaskLimits {
    sets: u64,
    /// The most sets smaller than the task's largest, since the correlations of those are stored.
    table: u64,
}

fn cut(
    above: &mut Vec<usize>,
    columns: usize,
    k: usize,
    limits: &TaskLimits,
    emit: &mut impl FnMut(Task) -> Result<()>,
) -> Result<()> {
    if k <= 2 {
        // A column is the larger one of columns/2 pairs, on average.
        let sets_per_top = if k == 2 { columns.div_ceil(2).max(1) } else { 1 };
        let width = usize::try_from(limits.sets).unwrap_or(usize::MAX) / sets_per_top;
        let width = width.clamp(1, columns.max(1)).next_multiple_of(MAX_LANES);
        let mut starts = (0..columns.max(1)).step_by(width);
        return starts.try_for_each(|start| {
            emit(Task { above, tops: start..columns.min(start + width), k })
        });
    }
    let fits = |n| at_most(n, k) <= limits.sets && at_most(n, k - 1) <= limits.table;
    let whole = partition_point(1..columns + 1, fits) - 1;
    emit(Task { above, tops: 0..whole, k })?;
    for top in whole..columns {
        above.push(top);
        cut(above, top, k - 1, limits, emit)?;
        above.pop();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_are_balanced_and_cover_everything() {
        for (columns, k, count) in [(60, 4, 7), (20_000, 2, 8), (30, 6, 3)] {
            let share = |index| {
                let mut sets = 0;
                for_each_task(columns, k, Shard::new(index, count).unwrap(), 1, |task| {
                    sets += task.sets();
                    Ok(())
                })
                .unwrap();
                sets
            };
            let shares: Vec<u64> = (0..count).map(share).collect();
            let total = at_most(columns, k);
            assert_eq!(shares.iter().sum::<u64>(), total);
            assert!(
                shares.iter().all(|&s| (s as f64 * count as f64 / total as f64 - 1.0).abs() < 0.04),
                "{shares:?}"
            );
        }
    }
}

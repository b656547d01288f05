//! The best juntas of at most k columns.
//!
//! The vector kernel counts every pair of levels of two columns, whether any row has that pair or
//! not. So it takes only the *narrow* columns, which have few levels. For each set of *wide*
//! columns, the rows are first split into *parts* by their levels in those columns, and the kernel
//! then searches within the parts. Where that would make too many parts, each set is counted row by
//! row instead.

mod kernel;
mod part;
mod schedule;
mod siblings;

use fearless_simd::Simd;
use hardcase_core::Result;
use hardcase_core::counting::{binomial, binomial_sum, subsets};
use rayon::prelude::*;

use super::context::Context;
use kernel::Narrow;
pub(super) use kernel::recount;
pub(super) use schedule::Schedule;

pub(super) fn search<S: Simd>(simd: S, context: &Context, schedule: &Schedule) -> Result<()> {
    let Schedule { narrow, wide, stages } = schedule;
    let mut tiled = None;
    for (size, stage) in stages.iter().enumerate() {
        let k = context.k - size;
        let sets = binomial(wide.len(), size) * binomial_sum(narrow.len(), k);
        let context = &context.stage(stage.seconds / schedule.seconds(), sets);
        let mut wide_sets = subsets(wide.len(), size).map(|set| members(wide, &set));
        if stage.uses_kernel {
            let tiled = tiled.get_or_insert_with(|| {
                Narrow::new(simd, context.table, context.screen.rule, narrow)
            });
            wide_sets.try_for_each(|wide| tiled.search(context, &wide, k))?;
            continue;
        }
        let sets = wide_sets.flat_map(|wide| {
            let narrow_sets = (0..=k).flat_map(|size| subsets(narrow.len(), size));
            narrow_sets.map(move |set| [members(narrow, &set), wide.clone()].concat())
        });
        let count = |mut columns: Vec<usize>| {
            columns.sort_unstable();
            recount(context.table, context.screen.ranking, &columns);
            context.advance(1)
        };
        let mut mine = sets.skip(context.shard.index()).step_by(context.shard.count());
        if context.threaded {
            mine.par_bridge().try_for_each(count)
        } else {
            mine.try_for_each(count)
        }?;
    }
    Ok(())
}

fn members(columns: &[usize], indices: &[usize]) -> Vec<usize> {
    indices.iter().map(|&index| columns[index]).collect()
}

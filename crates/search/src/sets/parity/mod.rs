//! The best parities of at most k variables, by enumeration.

mod list;
mod screen;
mod stream;
pub(super) mod transform;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_core::Result;
use hardcase_cube::Bits;

use crate::sets::context::Context;
use crate::sets::plan::{Task, for_each_task, rank_above};
use crate::sets::screen::lanes_in;
use crate::sets::subsets::binomial;
use crate::tiles::{Tiles, halves};
use list::{Lister, room_for};
pub(super) use screen::correlations_per_set;
use screen::{CHUNK, Correlations, STRETCH};
use stream::stream;

pub(crate) fn search<S: Simd>(simd: S, context: &Context) -> Result<()> {
    let mut subclasses = tiles_by_subclass(simd, context);
    let signs: Vec<Vec<u32>> = subclasses.iter().map(|tiles| tiles.labels.clone()).collect();
    for_each_task(context.table.variables(), context.k, context.shard, subclasses.len(), |task| {
        // XOR the variables that all the task's sets share into the labels, so that only the other
        // variables are left to search.
        for (tiles, signs) in subclasses.iter_mut().zip(&signs) {
            tiles.labels.clone_from(signs);
            for &variable in task.above {
                let column = tiles.column(variable);
                tiles.labels.iter_mut().zip(column).for_each(|(label, x)| *label ^= x);
            }
        }
        run(simd, &subclasses, &task, context)
    })
}

/// The variables, packed for the vector kernel: once for all rows if the score is a margin, and
/// otherwise once for the rows of each subclass.
fn tiles_by_subclass<S: Simd>(simd: S, Context { table, screen, .. }: &Context) -> Vec<Tiles<S>> {
    let variables: Vec<Bits> = (0..table.variables()).map(|i| table.variable(i)).collect();
    let planes: Vec<&[u64]> = variables.iter().map(Bits::words).collect();
    let whole = Tiles::new(simd, &screen.rule.signs(table), &planes);
    let select = |subclass| {
        let rows: Vec<u32> =
            halves(table.rows_in(subclass).words()).take(whole.labels.len()).collect();
        whole.select(simd, &rows, whole.count())
    };
    match correlations_per_set(table, screen.rule) {
        1 => vec![whole],
        subclasses => (0..subclasses).map(select).collect(),
    }
}

fn run<S: Simd>(simd: S, subclasses: &[Tiles<S>], task: &Task, context: &Context) -> Result<()> {
    // Offers consecutive sets that add `size` variables to the task's shared ones. `rank` is that
    // of the first, without the shared variables.
    let offer_all = |size: usize, rank: u64, by_subclass: &[Vec<i32>]| {
        let correlations = Correlations { context, by_subclass };
        offer(simd, &correlations, task.above.len() + size, rank_above(task.above, size) + rank);
        context.advance(by_subclass[0].len() as u64)
    };
    if task.tops.start == 0 {
        offer_all(0, 0, &Vec::from_iter(subclasses.iter().map(|tiles| vec![tiles.balance()])))?;
    }
    if task.k >= 1 {
        let singles = |tiles: &Tiles<S>| {
            let all = tiles.singles(simd).into_iter().flat_map(|vector| vector.to_array());
            all.take(task.tops.end).skip(task.tops.start).collect()
        };
        offer_all(1, task.tops.start as u64, &Vec::from_iter(subclasses.iter().map(singles)))?;
    }
    let mut smaller = vec![Vec::new(); subclasses.len()];
    for size in 2..=task.k.min(task.tops.end) {
        let units = match size {
            2 => task.strips(),
            _ => (size - 1..task.tops.end).map(|top| top..top + 1).collect(),
        };
        let blocks = context.share_out(units, |tops| {
            let control = &context.control;
            if size == task.k && size > 2 {
                let sink = &mut |rank, by_subclass: &[Vec<i32>]| offer_all(size, rank, by_subclass);
                return stream(subclasses, &smaller, tops.start, size, control, sink)
                    .map(|()| Vec::new());
            }
            let mut lister = Lister::new(simd, control);
            let block = |(tiles, smaller): (&Tiles<S>, &Vec<i32>)| {
                let mut block = Vec::new();
                if size == 2 {
                    lister.pairs(simd, tiles, &tiles.labels, tops.clone(), &mut block)?;
                } else {
                    block.reserve(room_for(tops.start, size - 1));
                    lister.with_top(simd, tiles, tops.start, size, smaller, &mut block)?;
                }
                Ok(block)
            };
            let by_subclass =
                subclasses.iter().zip(&smaller).map(block).collect::<Result<Vec<_>>>()?;
            offer_all(size, binomial(tops.start, size), &by_subclass)?;
            Ok(if size < task.k { by_subclass } else { Vec::new() })
        })?;
        for (subclass, smaller) in smaller.iter_mut().enumerate() {
            smaller.clear();
            blocks
                .iter()
                .filter_map(|block| block.get(subclass))
                .for_each(|block| smaller.extend(block));
        }
    }
    Ok(())
}

/// Offers those of the `correlations` that might be kept. Their sets are of one size, with
/// consecutive ranks from `first_rank`.
#[simd]
fn offer<S: Simd>(simd: S, correlations: &Correlations, size: usize, first_rank: u64) {
    let mut bars = correlations.context.screen.bars(size);
    let len = correlations.by_subclass[0].len();
    for first in (0..len).step_by(STRETCH) {
        let end = len.min(first + STRETCH);
        if correlations.is_hopeless(bars, first, end) {
            continue;
        }
        for start in (first..end).step_by(CHUNK) {
            for index in lanes_in(correlations.passing(simd, bars, start)).map(|lane| start + lane)
            {
                bars = correlations.offer(index, size, first_rank + index as u64);
            }
        }
    }
}

//! The best parities of every size at once, from the Walsh–Hadamard transform of the rows.
//!
//! Give each point of the cube the sum of the signs of the rows at that point. The transform of
//! that function holds the correlation of every parity. Only as many *low* variables as fit the
//! cache go into one transform, and each subset of the other, *high*, variables gets a transform of
//! its own.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_core::{Control, Result};
use hardcase_cube::{Batch, walsh_hadamard};

use super::screen::{CHUNK, Correlations, correlations_per_set};
use crate::sets::context::Context;
use crate::sets::screen::{Bars, lanes_in};
use crate::sets::subsets::{at_most, rank};

/// The most variables that this method takes. With so many, it runs for a quarter of an hour on one
/// core.
pub(crate) const MAX_VARIABLES: usize = 40;
/// The bit of a packed row that holds its sign.
const SIGN: u64 = 1 << 63;

/// The number of low variables. Each transform starts with a pass over the rows, so it should have
/// several times more points than there are rows. The transforms of all the `subclasses` together
/// may take 16 MB.
pub(crate) fn low_variables(dim: usize, rows: usize, subclasses: usize) -> usize {
    let most = 22usize.saturating_sub(subclasses.next_power_of_two().ilog2() as usize).max(6);
    dim.min(most).min(((rows / subclasses).max(1).ilog2() as usize + 3).max(14))
}

pub(crate) fn search<S: Simd>(simd: S, context: &Context) -> Result<()> {
    let dim = context.table.variables();
    let subclasses = rows_by_subclass(context);
    let low = low_variables(dim, context.table.rows(), subclasses.len());

    let mine = context.shard.part_of(1 << (dim - low));
    let step = (mine.end - mine.start).div_ceil(1024).max(1);
    let units = mine.clone().step_by(step as usize).map(|start| start..mine.end.min(start + step));
    context.share_out(units.collect(), |highs| {
        let mut sums = vec![vec![0; 1 << low]; subclasses.len()];
        let mut bars = Vec::from_iter((0..=context.k).map(|size| context.screen.bars(size)));
        for high in highs {
            let Some(left) = context.k.checked_sub(high.count_ones() as usize) else { continue };
            for (rows, sums) in subclasses.iter().zip(&mut sums) {
                transform(simd, rows, high << low, sums, &context.control)?;
            }
            offer(simd, &Correlations { context, by_subclass: &sums }, high << low, &mut bars);
            context.advance(at_most(low, left))?;
        }
        Ok(())
    })?;
    Ok(())
}

/// The rows, each packed into one word: as a single list if the score is a margin, and otherwise as
/// a list for each subclass.
fn rows_by_subclass(Context { table, screen, .. }: &Context) -> Vec<Vec<u64>> {
    let variables = (0..table.variables()).map(|i| table.variable(i));
    let mut rows = Batch::from_columns(table.rows(), variables).to_rows();
    rows.resize(table.rows(), 0);
    screen.rule.signs(table).ones().for_each(|row| rows[row] |= SIGN);
    let mut subclasses = vec![Vec::new(); correlations_per_set(table, screen.rule)];
    if subclasses.len() == 1 {
        return vec![rows];
    }
    rows.into_iter()
        .zip(table.subclasses())
        .for_each(|(row, &subclass)| subclasses[subclass as usize].push(row));
    subclasses
}

/// Writes to `sums` the correlation of each set whose high variables are those of `high`.
#[simd]
fn transform<S: Simd>(
    _: S,
    rows: &[u64],
    high: u64,
    sums: &mut [i32],
    control: &Control,
) -> Result<()> {
    let low_mask = sums.len() - 1;
    sums.fill(0);
    for &row in rows {
        sums[row as usize & low_mask] += 1 - 2 * ((row & (high | SIGN)).count_ones() % 2) as i32;
    }
    walsh_hadamard(sums, control)
}

/// Offers, in order of rank, the sets whose high variables are those of `high`. `bars` has an entry
/// for each size that is searched.
#[simd]
fn offer<S: Simd>(simd: S, correlations: &Correlations, high: u64, bars: &mut [Bars]) {
    // The 64 sets of a chunk differ in the six lowest variables, so they have seven sizes. The
    // whole chunk is first tested against the lowest bars of those sizes.
    let loosest = |bars: &[Bars]| {
        let from = |size: usize| bars[size..].iter().take(7).copied().reduce(Bars::or);
        Vec::from_iter((0..bars.len()).filter_map(from))
    };
    let mut by_least_size = loosest(bars);
    for start in (0..correlations.by_subclass[0].len()).step_by(CHUNK) {
        let first = high | start as u64;
        let Some(&loosest_bars) = by_least_size.get(first.count_ones() as usize) else { continue };
        for lane in lanes_in(correlations.passing(simd, loosest_bars, start)) {
            let set = first | lane as u64;
            let size = set.count_ones() as usize;
            if size < bars.len() && correlations.passing(simd, bars[size], start) >> lane & 1 == 1 {
                bars[size] = correlations.offer(start + lane, size, rank(lanes_in(set), 0));
                by_least_size = loosest(bars);
            }
        }
    }
}

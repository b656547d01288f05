//! Screens parities by their correlations, and offers those that pass.
//!
//! To count its errors, a parity needs one correlation: with the labels. Every other score needs
//! one for each subclass, which is how many more of its rows the parity makes even than odd.

use fearless_simd::prelude::*;

use crate::coded::CodedTable;
use crate::contingency::Contingency;
use crate::sets::context::Context;
use crate::sets::leaders::RankedSet;
use crate::sets::screen::{Bars, Scoring, Sums};

/// The number of parities that one quick test tries to rule out together. Nearly all of them fail
/// it.
pub(crate) const STRETCH: usize = if cfg!(test) { 128 } else { 1024 };
/// Where the quick test does not rule them out, parities are scored this many at a time: one for
/// each bit of a word.
pub(crate) const CHUNK: usize = 64;

/// How many correlations each parity has.
pub(crate) fn correlations_per_set(table: &CodedTable, rule: Scoring) -> usize {
    if rule == Scoring::Margin { 1 } else { table.totals().len() }
}

/// The correlations of parities with consecutive ranks: one list for each subclass, or a single
/// list for a margin.
pub(crate) struct Correlations<'a> {
    pub(crate) context: &'a Context<'a>,
    pub(crate) by_subclass: &'a [Vec<i32>],
}

impl Correlations<'_> {
    /// A bit for each parity of the chunk at `start` that might be kept.
    #[inline(always)]
    pub(crate) fn passing<S: Simd>(&self, simd: S, bars: Bars, start: usize) -> u64 {
        let end = self.by_subclass[0].len().min(start + CHUNK);
        if self.is_hopeless(bars, start, end) {
            return 0;
        }
        let mut passing = 0;
        for first in (start..end).step_by(S::i32s::LEN) {
            let sums = self.sums(simd, first);
            passing |= self.context.screen.passing(simd, bars, None, sums, &[]) << (first - start);
        }
        passing & (!0 >> (CHUNK - (end - start)))
    }

    /// Whether a quick test shows that no parity from `start` to `end` can reach the `bars`. With
    /// strata there is no such test, and the answer is no.
    #[inline(always)]
    pub(crate) fn is_hopeless(&self, bars: Bars, start: usize, end: usize) -> bool {
        match (self.context.screen.rule, self.by_subclass) {
            (Scoring::Margin, [margins]) => {
                let mut peak = 0;
                for margin in &margins[start..end] {
                    peak = peak.max(margin.wrapping_abs());
                }
                (peak as f32) < bars.least_score()
            }
            (Scoring::LogRatio, [first, second]) => {
                // With correlations c₀ and c₁ on N₀ and N₁ of the N rows, Pearson's statistic is
                // N·N₀N₁·(c₀/N₀ − c₁/N₁)² / (N² − (c₀ + c₁)²), and G is at most twice that.
                let totals = self.context.table.totals();
                let [n0, n1] = [totals[0] as f32, totals[1] as f32];
                let rows = self.context.table.rows() as i32;
                let scale = 2.01 * rows as f32 * n0 * n1 / bars.least_g_of_two_cells();
                let [per_first, per_second] = [n0.max(1.0).recip(), n1.max(1.0).recip()];
                let mut any = false;
                for (&c0, &c1) in first[start..end].iter().zip(&second[start..end]) {
                    let gap = c0 as f32 * per_first - c1 as f32 * per_second;
                    let bias = c0.wrapping_add(c1);
                    let spread = rows.wrapping_sub(bias) as f32 * rows.wrapping_add(bias) as f32;
                    any |= scale * gap * gap >= spread;
                }
                !any
            }
            _ => false,
        }
    }

    /// The scores of one vector of parities, from `first` on.
    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, first: usize) -> Sums<S> {
        let Context { table, screen, .. } = self.context;
        let mut sums = Sums::new(simd, 0.0);
        if screen.rule == Scoring::Margin {
            let margins = load(simd, &self.by_subclass[0][first..]);
            sums.add_cells::<1>(simd, Scoring::Margin, &[1.0], |_, _| margins);
            return sums;
        }
        for (stratum, (subclasses, totals)) in
            self.by_subclass.chunks(2).zip(table.totals().chunks(2)).enumerate()
        {
            let correlations =
                [load(simd, &subclasses[0][first..]), load(simd, &subclasses[1][first..])];
            sums.add_cells::<2>(
                simd,
                screen.rule,
                &screen.weights(stratum)[..2],
                #[inline(always)]
                |side, class| (correlations[class] * [1, -1][side] + totals[class] as i32) >> 1,
            );
        }
        sums
    }

    /// Offers the parity at `index`. Returns the bars for those of its size and a higher rank.
    #[cold]
    pub(crate) fn offer(&self, index: usize, size: usize, rank: u64) -> Bars {
        let Context { table, screen, .. } = self.context;
        if screen.rule == Scoring::Margin {
            let errors = (table.rows() - self.by_subclass[0][index].unsigned_abs() as usize) / 2;
            return screen.bars_for(
                screen.ranking.best.offer(size, RankedSet { loss: errors as f64, size, rank }),
            );
        }
        let sides =
            self.by_subclass.iter().zip(table.totals()).flat_map(|(correlations, &rows)| {
                let even = rows.wrapping_add_signed(correlations[index]) / 2;
                [even, rows - even]
            });
        let contingency = Contingency::of_counts(2, 2, &Vec::from_iter(sides));
        screen.ranking.offer_parity(size, rank, &contingency);
        screen.bars(size)
    }
}

/// The first vector of `values`, filled up with zeros.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[i32]) -> S::i32s {
    crate::tiles::load(simd, bytemuck::cast_slice(values)).bitcast()
}

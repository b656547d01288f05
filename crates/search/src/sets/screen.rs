//! Scores a vector of sets at once in single precision, and passes on those that might be kept.
//!
//! A set's *score* is a sum over its cells, and higher is better. It differs from what the
//! [`Ranking`] computes only by a constant, a factor and a bounded rounding error.

use fearless_simd::prelude::*;
use hardcase_cube::Bits;

use crate::coded::CodedTable;
use crate::deviance::G_PER_FREEDOM;
use crate::objective::Objective;
use crate::sets::ranking::{LEAST_G, Ranking};

/// What a cell of n rows, with Oᶜ in class c, adds to a score. The wᶜ are the weights of the loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scoring {
    /// |O⁰ − O¹|, for two classes. It orders sets as their errors do, and needs one signed count in
    /// place of two.
    Margin,
    /// max wᶜOᶜ.
    Heaviest,
    /// Σ wᶜ(Oᶜ)²/n.
    Pearson,
    /// Σ Oᶜ·log₂(wᶜOᶜ/n), which adds up to G/(2 ln 2).
    LogRatio,
}

impl Scoring {
    pub(crate) fn of(objective: Objective, seeks_evidence: bool, table: &CodedTable) -> Self {
        match objective {
            _ if seeks_evidence => Self::LogRatio,
            Objective::Errors if table.totals().len() == 2 => Self::Margin,
            Objective::Errors | Objective::Balanced => Self::Heaviest,
            Objective::Association => Self::Pearson,
        }
    }

    /// The rows that a kernel counts as −1 and not +1. For a margin those are the rows of class 1,
    /// and otherwise there are none.
    pub(crate) fn signs(self, table: &CodedTable) -> Bits {
        if self == Self::Margin { table.rows_in(1) } else { Bits::zeros(table.rows()) }
    }

    /// How many counts a cell needs.
    pub(crate) fn counts(self, classes: usize) -> usize {
        if self == Self::Margin { 1 } else { classes }
    }
}

/// The running score of one set in each vector lane.
#[derive(Clone, Copy)]
pub(crate) struct Sums<S: Simd> {
    pub(crate) score: S::f32s,
    /// The cells that hold any row. Only [`Scoring::LogRatio`] counts them.
    cells: S::i32s,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S, score: f32) -> Self {
        Self { score: S::f32s::splat(simd, score), cells: S::i32s::splat(simd, 0) }
    }

    /// The totals of one `lane`, copied to every lane.
    #[inline(always)]
    pub(crate) fn spread(&self, simd: S, lane: usize) -> Self {
        let score = S::f32s::splat(simd, self.score[lane]);
        Self { score, cells: S::i32s::splat(simd, self.cells[lane]) }
    }

    /// Adds `W` cells, where `count(cell, class)` is a count and each class has one of the `weights`.
    ///
    /// The loops take all `W` cells through each step together. A logarithm is a long chain of
    /// dependent instructions, and several chains at once keep the processor busy.
    #[inline(always)]
    pub(crate) fn add_cells<const W: usize>(
        &mut self,
        simd: S,
        rule: Scoring,
        weights: &[f32],
        count: impl Fn(usize, usize) -> S::i32s,
    ) {
        let mut terms = [S::f32s::splat(simd, 0.0); W];
        let mut per_row = terms;
        for cell in 0..W {
            let mut rows = count(cell, 0);
            for class in 1..weights.len() {
                rows += count(cell, class);
            }
            if rule == Scoring::Margin {
                terms[cell] = rows.abs().to_float();
            } else if rule != Scoring::Heaviest {
                self.cells += rows.min(1);
                per_row[cell] = rows.max(1).to_float::<S::f32s>().recip();
            }
        }
        for (class, &weight) in weights.iter().enumerate().filter(|_| rule != Scoring::Margin) {
            let (mut observed, mut factors) = (terms, terms);
            for cell in 0..W {
                observed[cell] = count(cell, class).to_float();
                factors[cell] = observed[cell] * weight;
                if rule != Scoring::Heaviest {
                    factors[cell] *= per_row[cell];
                }
            }
            if rule == Scoring::LogRatio {
                factors = log2::<S, W>(factors);
            }
            for cell in 0..W {
                terms[cell] = match rule {
                    Scoring::Heaviest => terms[cell].max(factors[cell]),
                    _ => observed[cell].mul_add(factors[cell], terms[cell]),
                };
            }
        }
        for term in terms {
            self.score += term;
        }
    }
}

/// Logarithms to base 2, within 2·10⁻⁶ and rounding. At 0 it is finite, so that 0·log 0 = 0.
#[inline(always)]
fn log2<S: Simd, const W: usize>(x: [S::f32s; W]) -> [S::f32s; W] {
    /// The polynomial P for which t·P(t) is nearest log₂(1 + t) on |t| ≤ 1/3, highest power first.
    const FIT: [f32; 6] =
        [-0.291_010_77, 0.332_885_15, -0.356_659_62, 0.478_408_1, -0.721_440_9, 1.442_728];
    let (mut t, mut exponents, mut logs) = (x, x, x);
    for i in 0..W {
        // Write x = 2^exponent·(1 + t), with 1 + t from 2/3 to 4/3.
        let bits = x[i].bitcast::<S::i32s>();
        let exponent = (bits - (2f32 / 3.0).to_bits() as i32) >> 23;
        t[i] = (bits - (exponent << 23)).bitcast::<S::f32s>() - 1.0;
        exponents[i] = exponent.to_float();
        logs[i] = t[i].mul_add(FIT[0], FIT[1]);
    }
    for &coefficient in &FIT[2..] {
        for i in 0..W {
            logs[i] = logs[i].mul_add(t[i], coefficient);
        }
    }
    for i in 0..W {
        logs[i] = logs[i].mul_add(t[i], exponents[i]);
    }
    logs
}

/// Decides from their rough scores which sets are worth offering to a [`Ranking`].
pub(crate) struct Screen<'a> {
    pub(crate) rule: Scoring,
    pub(crate) ranking: &'a Ranking,
    /// The weight of each class in each stratum.
    weights: Vec<f32>,
    counts: usize,
    strata: usize,
    /// The score of a concept with no loss.
    perfect: f64,
    /// The most that rounding can take from a score. It is 0 if scores are whole and exact.
    slack: f64,
}

/// The least scores with which a set of one size could enter the ranking as it now stands.
#[derive(Clone, Copy)]
pub(crate) struct Bars {
    /// To be among the best sets: the least score or, in a search for evidence, the least strength.
    best: f32,
    /// To be a suspect: the least G, and the least strength, that each column must add to the
    /// others.
    added: [f32; 2],
}

impl Bars {
    #[inline(always)]
    pub(crate) fn least_score(self) -> f32 {
        self.best
    }

    /// The least G with which a set of two cells and two classes could be kept as evidence.
    #[inline(always)]
    pub(crate) fn least_g_of_two_cells(self) -> f32 {
        let g = |strength: f32| (strength + (G_PER_FREEDOM as f32).sqrt()).max(0.0).powi(2);
        g(self.best).max(LEAST_G as f32).min(g(self.added[1]).max(self.added[0]))
    }

    /// The lower of two sets of bars, which a set passes if it passes either.
    pub(crate) fn or(self, other: Self) -> Self {
        let added = [self.added[0].min(other.added[0]), self.added[1].min(other.added[1])];
        Self { best: self.best.min(other.best), added }
    }
}

impl<'a> Screen<'a> {
    pub(crate) fn new(table: &CodedTable, ranking: &'a Ranking) -> Self {
        let loss = &ranking.loss;
        let rule = Scoring::of(loss.objective, ranking.suspects.is_some(), table);
        let perfect: f64 =
            loss.weights.iter().zip(table.totals()).map(|(w, &n)| w * f64::from(n)).sum();
        let slack = match rule {
            Scoring::LogRatio => 1e-3 + 3e-6 * table.rows() as f64,
            _ if loss.objective == Objective::Errors
                && table.rows() < 1 << f32::MANTISSA_DIGITS =>
            {
                0.0
            }
            _ => 1e-3 + 1e-4 * perfect,
        };
        let weights = loss.weights.iter().map(|&weight| weight as f32).collect();
        let counts = rule.counts(table.classes());
        Self { rule, ranking, weights, counts, strata: table.strata(), perfect, slack }
    }

    #[inline(always)]
    pub(crate) fn weights(&self, stratum: usize) -> &[f32] {
        &self.weights[stratum * self.counts..][..self.counts]
    }

    /// The loss of a set with this score, if scores are exact. Otherwise the set has to be counted
    /// again.
    pub(crate) fn exact_loss(&self, score: f32) -> Option<f64> {
        (self.slack == 0.0).then(|| (self.perfect - f64::from(score)) / self.score_per_loss())
    }

    /// How far the score falls for each unit of loss. A margin is the right rows less the wrong
    /// ones, so each error lowers it by 2.
    fn score_per_loss(&self) -> f64 {
        if self.rule == Scoring::Margin { 2.0 } else { 1.0 }
    }

    /// The bars for parities of this size.
    #[inline]
    pub(crate) fn bars(&self, size: usize) -> Bars {
        self.bars_with(size, [0])
    }

    /// The bars for juntas of this size, by the lists of these `columns`.
    #[inline]
    pub(crate) fn bars_with(&self, size: usize, columns: impl IntoIterator<Item = usize>) -> Bars {
        let bar = self.ranking.best.bar(size);
        let Some(suspects) = &self.ranking.suspects else { return self.bars_for(bar) };
        let strengths = columns.into_iter().map(|column| suspects.least_strength(size, column));
        let added = [suspects.floors[size] as f32, strengths.fold(f64::INFINITY, f64::min) as f32];
        Bars { best: -bar as f32, added }
    }

    /// In each lane, the least strength with which a junta of this size could enter the list of that
    /// lane's column.
    #[inline(always)]
    pub(crate) fn bars_of_lanes<S: Simd>(
        &self,
        simd: S,
        size: usize,
        columns: &[usize],
    ) -> S::f32s {
        S::f32s::from_fn(simd, |lane| match (&self.ranking.suspects, columns.get(lane)) {
            (Some(suspects), Some(&column)) => suspects.least_strength(size, column) as f32,
            _ => f32::INFINITY,
        })
    }

    /// The bars for a loss of at most `bar`.
    #[inline]
    pub(crate) fn bars_for(&self, bar: f64) -> Bars {
        let bar = if self.slack == 0.0 { bar.floor() } else { bar };
        let best = self.perfect - self.score_per_loss() * bar - self.slack;
        Bars { best: best as f32, added: [0.0; 2] }
    }

    /// A bit for each lane whose set might be kept. Each of `subsets` is that set with one column
    /// left out, for the columns where the kernel knows that score. If there are none, the set is
    /// compared with the empty set. A suspect may pass either `bars` or those `of_lanes`.
    #[inline(always)]
    pub(crate) fn passing<S: Simd>(
        &self,
        simd: S,
        bars: Bars,
        of_lanes: Option<S::f32s>,
        set: Sums<S>,
        subsets: &[Sums<S>],
    ) -> u64 {
        if self.rule != Scoring::LogRatio {
            return set.score.simd_ge(bars.best).to_bitmask();
        }
        let nothing =
            Sums { cells: S::i32s::splat(simd, self.strata as i32), ..Sums::new(simd, 0.0) };
        let best = self.adds(set, nothing, LEAST_G as f32, S::f32s::splat(simd, bars.best));
        let least_strength = S::f32s::splat(simd, bars.added[1]);
        let least_strength = of_lanes.map_or(least_strength, |lanes| lanes.min(least_strength));
        let mut suspect = !0;
        for &subset in if subsets.is_empty() { std::slice::from_ref(&nothing) } else { subsets } {
            if suspect != 0 {
                suspect &= self.adds(set, subset, bars.added[0], least_strength);
            }
        }
        best | suspect
    }

    /// The lanes in which `set` might add this much G, and this much strength, to `subset`.
    #[inline(always)]
    fn adds<S: Simd>(
        &self,
        set: Sums<S>,
        subset: Sums<S>,
        least_g: f32,
        least_strength: S::f32s,
    ) -> u64 {
        // G is rounded up, so that no set is lost to rounding: by the fixed slack, and by one part
        // in 10,000 for the error of a long sum in single precision.
        let g = (set.score * 1.0001 - subset.score + 2.0 * self.slack as f32)
            * (2.0 * std::f32::consts::LN_2);
        let enough = g.simd_ge(least_g).to_bitmask();
        if enough == 0 {
            return 0;
        }
        let per_cell = G_PER_FREEDOM as f32 * (self.counts - 1) as f32;
        let chance = (set.cells - subset.cells).to_float::<S::f32s>() * per_cell;
        enough & (g.sqrt() - chance.sqrt()).simd_ge(least_strength).to_bitmask()
    }
}

/// The places of the ones in a word, in increasing order.
#[inline(always)]
pub(crate) fn lanes_in(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    fn lane_log<S: Simd>(simd: S, x: f32) -> f64 {
        f64::from(log2::<S, 1>([S::f32s::splat(simd, x)])[0][0])
    }

    #[test]
    fn the_logarithm_keeps_its_stated_error() {
        for level in hardcase_core::instruction_sets() {
            for x in (-20_000..20_000).map(|step| 1.001f32.powi(step)) {
                let exact = f64::from(x).log2();
                let error = dispatch!(level, simd => lane_log(simd, x)) - exact;
                assert!(error.abs() <= 2.1e-6 + 2e-7 * exact.abs(), "log {x} is off by {error}");
            }
            assert!(dispatch!(level, simd => lane_log(simd, 0.0)).is_finite());
        }
    }
}

//! A test that, within each stratum, the class is independent of the cell. It is valid for any
//! table, however small or sparse.
//!
//! Fill a stratum's table in one count at a time. Given the margins and the counts before it, each
//! is hypergeometric. So the counts are a rounding of independent standard normals Z, one for each
//! degree of freedom, and any chi-square in those normals has a known law. A statistic here is the
//! mean of such a chi-square given the table, which in a large table is the usual one.

use std::collections::{BTreeMap, BTreeSet};

use hardcase_core::argmax;
use libm::{exp, log};

use super::small_table::SmallTable;
use super::summed_count::SummedCount;
use super::tails::{Draw, ln_smoothed_chi_square_tail};
use crate::contingency::{Contingency, Stratum, total_entropy};
use crate::deviance::Deviance;

/// The tables that Fisher's test may go through, in a few hundredths of a second. The tests of one
/// search share them.
const MAX_TABLES: f64 = 1e6;
/// The multiplications that the exact law of a summed count may take, in about as long.
const MAX_WORK: f64 = 3e7;
/// The number of summed counts whose exact tails are computed. The count that is the most standard
/// deviations out may be a rare one, whose tail is not the least.
const SUMMED_COUNTS: usize = 3;
/// The share of the level for the exact test, when each stratum is a 2×2 table. It is the test that
/// statisticians use there, so the others should cost it little.
const SHARE_OF_EXACT: f64 = 0.9;

/// ln of the p-value, which will be multiplied by a Bonferroni factor with this logarithm.
///
/// A single small table gets Fisher's exact test. Otherwise up to three tests share the level, and
/// only the margins decide which:
///
/// - all counts together, for an effect of any shape;
/// - the one count that stands out most, for an effect in a rare cell;
/// - all counts summed over the strata, as in the Mantel–Haenszel test, for an effect that they share.
pub(super) fn ln_p_value(contingency: &Contingency, ln_correction: f64) -> f64 {
    let strata = Vec::from_iter(contingency.strata().filter(|stratum| stratum.is_informative()));
    if let [only] = strata[..]
        && let Some(table) = SmallTable::new(only, MAX_TABLES / exp(ln_correction))
    {
        return unless_hopeless(deviance_of(only), ln_correction, || table.ln_p_value());
    }
    let mut evidence = Evidence::default();
    strata.iter().for_each(|&stratum| evidence.add_counts(stratum, strata.len() > 1));
    let summed = (strata.len() > 1).then(|| summed_counts(&strata));
    let summed = summed.filter(|counts| counts.iter().all(|count| count.work() <= MAX_WORK));
    let is_two_by_two = summed.as_ref().is_some_and(|counts| counts.len() == 1);
    let of_one_count = match summed {
        Some(counts) => ln_p_of_the_most_extreme_sum(counts, ln_correction),
        None => {
            ln_p_of_the_most_extreme(&Vec::from_iter(strata.iter().flat_map(two_by_two_tables)))
        }
    };
    let mut others = Vec::new();
    if evidence.freedom > 1.0 {
        others.push(ln_smoothed_chi_square_tail(evidence.chi_square, evidence.freedom));
    }
    if strata.len() > 1 {
        let squares = evidence.shared.values().map(|[sum, variance]| sum * sum / variance);
        others.push(ln_smoothed_chi_square_tail(squares.sum(), evidence.shared.len() as f64));
    }
    let share = if is_two_by_two { SHARE_OF_EXACT } else { 1.0 / (others.len() + 1) as f64 };
    let ln_share_of_others = log((1.0 - share) / others.len() as f64);
    let others = others.iter().map(|ln_p| ln_p - ln_share_of_others);
    others.fold(of_one_count - log(share), f64::min).min(0.0)
}

/// The `exact` ln p-value, unless the large-sample one is 1 after its correction. To give 1 is always
/// valid, and spares the time of the exact test.
fn unless_hopeless(deviance: Deviance, ln_correction: f64, exact: impl FnOnce() -> f64) -> f64 {
    let ln_p = deviance.ln_p_value();
    if ln_p + ln_correction >= 0.0 { ln_p } else { exact() }
}

fn deviance_of(stratum: Stratum) -> Deviance {
    let totals = stratum.totals();
    let left: f64 = stratum.cells().map(|(_, counts)| total_entropy(counts)).sum();
    let classes = totals.iter().filter(|&&rows| rows > 0).count();
    let freedom = (stratum.cells().len() - 1) * (classes - 1);
    Deviance { g: 2.0 * (total_entropy(&totals) - left), freedom: freedom as f64 }
}

/// For each cell and class, its count in each of the `strata`.
fn summed_counts(strata: &[Stratum]) -> Vec<SummedCount> {
    let mut counts: BTreeMap<(u64, usize), SummedCount> = BTreeMap::new();
    for stratum in strata {
        let totals = stratum.totals();
        let rows = totals.iter().sum();
        for (cell, in_cell) in stratum.cells() {
            for class in (0..totals.len()).filter(|&class| totals[class] > 0) {
                let (marked, drawn, hits) = (totals[class], in_cell.iter().sum(), in_cell[class]);
                counts.entry((cell, class)).or_default().0.push(Draw { rows, marked, drawn, hits });
            }
        }
    }
    // With only two cells, or two classes, the test of the second repeats that of the first.
    let (cells, classes): (BTreeSet<_>, BTreeSet<_>) = counts.keys().copied().unzip();
    counts.retain(|(cell, class), _| {
        (cells.len() > 2 || cells.first() == Some(cell))
            && (classes.len() > 2 || classes.first() == Some(class))
    });
    counts.into_values().collect()
}

/// The least exact one-sided p-value of the summed `counts`, times the number of such tests.
fn ln_p_of_the_most_extreme_sum(mut counts: Vec<SummedCount>, ln_correction: f64) -> f64 {
    let ln_tests = log(counts.len() as f64);
    counts.sort_by_cached_key(|count| std::cmp::Reverse(count.z().abs().to_bits()));
    let two_sided = |count: &SummedCount| {
        let normal = Deviance { g: count.z().powi(2), freedom: 1.0 };
        unless_hopeless(normal, ln_correction + ln_tests, || count.ln_tail() + log(2.0))
    };
    counts.iter().take(SUMMED_COUNTS).map(two_sided).fold(0.0, f64::min) + ln_tests
}

#[derive(Default)]
struct Evidence {
    /// Σ E[Z²], and its number of terms.
    chi_square: f64,
    freedom: f64,
    /// For the test that sums over the strata: by cell and class, Σ w·E[Z] and Σ w². The weights w
    /// depend only on the margins, so under chance the first sum has the second as its variance.
    shared: BTreeMap<(u64, usize), [f64; 2]>,
}

impl Evidence {
    fn add_counts(&mut self, stratum: Stratum, is_shared: bool) {
        let totals = stratum.totals();
        let classes: Vec<usize> = (0..totals.len()).filter(|&class| totals[class] > 0).collect();
        let all_rows = f64::from(totals.iter().sum::<u32>());
        let mut unplaced = totals.clone();
        // Once the other counts are known, the margins determine the last cell, and the last class
        // of each cell. Those have no degree of freedom.
        for (cell, counts) in stratum.cells().take(stratum.cells().len() - 1) {
            let mut rows: u32 = unplaced.iter().sum();
            let mut drawn: u32 = counts.iter().sum();
            let cell_variance = f64::from(drawn) * f64::from(rows - drawn) / f64::from(rows);
            for &class in &classes[..classes.len() - 1] {
                let draw = Draw { rows, marked: unplaced[class], drawn, hits: counts[class] };
                let [z, square] = draw.normal_moments();
                self.chi_square += square;
                self.freedom += 1.0;
                if is_shared {
                    let rate = f64::from(totals[class]) / all_rows;
                    let variance = cell_variance * rate * (1.0 - rate);
                    let sums = self.shared.entry((cell, class)).or_default();
                    *sums = [sums[0] + variance.sqrt() * z, sums[1] + variance];
                }
                rows -= draw.marked;
                drawn -= draw.hits;
            }
            unplaced.iter_mut().zip(counts).for_each(|(unplaced, count)| *unplaced -= count);
        }
    }
}

/// For each cell and class, the 2×2 table of that cell against the other cells, and that class
/// against the other classes.
fn two_by_two_tables(stratum: &Stratum) -> Vec<Draw> {
    let totals = stratum.totals();
    let rows = totals.iter().sum();
    // With only two cells, or two classes, the table for the second repeats that for the first.
    let distinct = |count: usize| if count == 2 { 1 } else { count };
    let classes = (0..totals.len()).filter(|&class| totals[class] > 0);
    let mut tables = Vec::new();
    for class in classes.clone().take(distinct(classes.count())) {
        for (_, counts) in stratum.cells().take(distinct(stratum.cells().len())) {
            tables.push(Draw {
                rows,
                marked: totals[class],
                drawn: counts.iter().sum(),
                hits: counts[class],
            });
        }
    }
    tables
}

/// Fisher's one-sided test of the table with the largest G, times the number of one-sided tests
/// whose margins allow so small a p-value at all (Tarone's correction).
fn ln_p_of_the_most_extreme(tables: &[Draw]) -> f64 {
    // G/2 is the entropy of the class that knowing the cell removes.
    let half_g = |&Draw { rows, marked, drawn, hits }: &Draw| {
        let outside = [marked - hits, rows - drawn - (marked - hits)];
        total_entropy(&[marked, rows - marked])
            - total_entropy(&[hits, drawn - hits])
            - total_entropy(&outside)
    };
    let Some(extreme) = tables.get(argmax(tables.iter().map(half_g))) else { return 0.0 };
    let ln_tail = extreme.ln_tail();
    // The 10⁻⁴ makes sure that rounding does not drop a test whose least p-value equals this one.
    let rivals = tables
        .iter()
        .flat_map(|table| table.ln_least_tails())
        .filter(|&least| least <= ln_tail + 1e-4);
    ln_tail + log(rivals.count().max(1) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every distinct order of `labels`, which start sorted.
    fn orders(labels: &[u32]) -> Vec<Vec<u32>> {
        if labels.is_empty() {
            return vec![Vec::new()];
        }
        let firsts = (0..labels.len()).filter(|&i| i == 0 || labels[i] != labels[i - 1]);
        let starting_with = |i: usize| {
            let rest = orders(&[&labels[..i], &labels[i + 1..]].concat());
            rest.into_iter().map(move |rest| [vec![labels[i]], rest].concat())
        };
        firsts.flat_map(starting_with).collect()
    }

    /// Checks Pr[p ≤ α] ≤ α at every α, over all ways to shuffle each stratum's labels. A stratum
    /// is given as the cell of each row, and its labels. Returns the least p-value.
    fn assert_valid(test: fn(&Contingency) -> f64, strata: &[(&[u64], &[u32])]) -> f64 {
        let mut tables = vec![Vec::new()];
        for (&(cells, labels), stratum) in strata.iter().zip(0..) {
            let entries = |labels: &Vec<u32>| {
                Vec::from_iter(
                    cells.iter().zip(labels).map(|(&cell, &class)| (stratum, cell, class, 1)),
                )
            };
            let ways: Vec<_> = orders(labels).iter().map(entries).collect();
            tables = tables
                .iter()
                .flat_map(|table| ways.iter().map(|way| [&table[..], way].concat()))
                .collect();
        }
        let p_value = |entries| exp(test(&Contingency::new(3, entries)));
        let mut p_values: Vec<f64> = tables.into_iter().map(p_value).collect();
        p_values.sort_by(f64::total_cmp);
        for (below, p) in p_values.iter().enumerate() {
            assert!(
                (below + 1) as f64 / p_values.len() as f64 <= p * (1.0 + 1e-9),
                "{p} at {below}"
            );
        }
        p_values[0]
    }

    #[test]
    fn small_tables_are_exactly_valid_and_can_reject() {
        let alone = |table: &Contingency| ln_p_value(table, 0.0);
        // So large a search leaves no time for Fisher's test, so the others take its place.
        let in_a_search = |table: &Contingency| ln_p_value(table, 20.0);
        for test in [alone, in_a_search] {
            let half = [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1];
            let four_cells = [0, 0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2, 3, 3, 3];
            assert!(assert_valid(test, &[(&four_cells, &half)]) < 0.01);
            let rare = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1];
            assert!(assert_valid(test, &[(&four_cells, &rare)]) < 0.05);
            let three_classes = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2];
            let three_cells = three_classes.map(u64::from);
            assert!(assert_valid(test, &[(&three_cells, &three_classes)]) < 0.02);
        }
        let uneven: (&[u64], &[u32]) = (&[0, 0, 0, 1, 1, 2], &[0, 0, 0, 1, 1, 1]);
        assert!(assert_valid(alone, &[uneven, (&[0, 0, 2, 2, 2], &[0, 0, 1, 1, 2]), uneven]) < 0.1);
        let triple: (&[u64], &[u32]) = (&[0, 1, 1], &[0, 0, 1]);
        let pair: (&[u64], &[u32]) = (&[0, 1], &[0, 1]);
        assert!(assert_valid(alone, &[[triple; 4], [pair; 4]].concat()) < 0.01);
    }

    #[track_caller]
    fn assert_p_value(table: &Contingency, expected: f64) {
        let p = exp(ln_p_value(table, 0.0));
        assert!((p / expected - 1.0).abs() < 1e-6, "{p} is not {expected}");
    }

    #[test]
    fn single_tables_get_fishers_p_value() {
        // scipy.stats.fisher_exact.
        assert_p_value(&Contingency::of_counts(2, 2, &[40, 10, 10, 40]), 2.2221008e-09);
        assert_p_value(&Contingency::of_counts(2, 2, &[8, 2, 1, 5]), 0.034965035);
    }

    #[test]
    fn matched_pairs_get_mcnemars_p_value() {
        let pair = |pair: u64| {
            let case_is_exposed = u64::from(pair < 45);
            [(pair, case_is_exposed, 1, 1), (pair, 1 - case_is_exposed, 0, 1)]
        };
        let table = Contingency::new(2, (0..57).flat_map(pair).collect());
        let tail: f64 = (0..=12).map(|wins| hardcase_core::counting::binomial(57, wins)).sum();
        assert_p_value(&table, 2.0 * tail / 57f64.exp2() / SHARE_OF_EXACT);
    }
}

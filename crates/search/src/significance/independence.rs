//! A test that, within each stratum, the class is independent of the cell. It is valid for any
//! table, however small or sparse.
//!
//! Fill a stratum's table in one count at a time. Given the margins and the counts before it, each
//! is hypergeometric. So the counts are a rounding of independent standard normals Z, one for each
//! degree of freedom, and any chi-square in those normals has a known law. A statistic here is the
//! mean of such a chi-square given the table, which in a large table is the usual one.

use std::collections::BTreeMap;

use hardcase_core::argmax;
use libm::log;

use super::tails::{Draw, ln_smoothed_chi_square_tail};
use crate::contingency::{Contingency, Stratum, total_entropy};

/// ln of the p-value. It is the least of up to three tests, times their number. A test is left out
/// if the table is too small for it to differ from the others. They are:
///
/// - all counts together, for an effect of any shape;
/// - the one count that stands out most, for an effect in a rare cell;
/// - each count summed over the strata, as in the Mantel–Haenszel test, for an effect that they share.
pub(super) fn ln_p_value(contingency: &Contingency) -> f64 {
    let mut evidence = Evidence::default();
    let informative = contingency.strata().filter(|stratum| {
        stratum.cells().len() > 1 && stratum.totals().iter().filter(|&&rows| rows > 0).count() > 1
    });
    let strata = informative.clone().count();
    informative.clone().for_each(|stratum| evidence.add_counts(stratum, strata > 1));
    let mut tests =
        vec![ln_p_of_the_most_extreme(&Vec::from_iter(informative.flat_map(two_by_two_tables)))];
    if evidence.freedom > 1.0 {
        tests.push(ln_smoothed_chi_square_tail(evidence.chi_square, evidence.freedom));
    }
    if strata > 1 {
        let squares = evidence.shared.values().map(|[sum, variance]| sum * sum / variance);
        tests.push(ln_smoothed_chi_square_tail(squares.sum(), evidence.shared.len() as f64));
    }
    (tests.iter().copied().fold(0.0, f64::min) + log(tests.len() as f64)).min(0.0)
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
fn two_by_two_tables(stratum: Stratum) -> Vec<Draw> {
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
    fn assert_valid(strata: &[(&[u64], &[u32])]) -> f64 {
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
        let p_value = |entries| libm::exp(ln_p_value(&Contingency::new(3, entries)));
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
        let half = [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1];
        let four_cells = [0, 0, 0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2, 3, 3, 3];
        assert!(assert_valid(&[(&four_cells, &half)]) < 0.01);
        let rare = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1];
        assert!(assert_valid(&[(&four_cells, &rare)]) < 0.05);
        let three_classes = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2];
        assert!(assert_valid(&[(&[0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2], &three_classes)]) < 0.02);
        let uneven: (&[u64], &[u32]) = (&[0, 0, 0, 1, 1, 2], &[0, 0, 0, 1, 1, 1]);
        assert!(assert_valid(&[uneven, (&[0, 0, 2, 2, 2], &[0, 0, 1, 1, 2]), uneven]) < 0.1);
        // Matched pairs: only the sum over the strata can see anything.
        assert!(assert_valid(&[(&[0, 1][..], &[0, 1][..]); 14]) < 0.05);
    }

    #[test]
    fn a_two_by_two_table_gets_twice_fishers_tail() {
        // scipy.stats.fisher_exact([[40, 10], [10, 40]]), which is symmetric.
        let p = libm::exp(ln_p_value(&Contingency::of_counts(2, 2, &[40, 10, 10, 40])));
        assert!((p / 2.2221008e-09 - 1.0).abs() < 1e-6, "{p}");
    }
}

//! Tells rows that were pasted in again from rows that were drawn again.
//!
//! Copies share their label, so they count one coin many times and make noise look like structure.
//! But equal rows also agree when a concept drives labels that were drawn independently, and
//! dropping those would throw the evidence away. The checks here use approximate tails. They only
//! choose rows for a second test, which can lower no p-value, so validity does not rest on them.

use hardcase_cube::{Bits, CategoricalSample, Function, Seed};
use rand::RngExt;
use statrs::distribution::{ContinuousCDF, Gamma};

use super::stretches;
use super::tail::ln_hypergeometric_tail;
use crate::Candidate;
use crate::cells::{Cells, Tally};

/// How unlikely agreement between equal rows must be to count as more than independence allows.
const AGREEMENT_LEVEL: f64 = 0.05;
/// How unlikely the numbers of repeats must be to count as a sign of pasting.
const COUNT_LEVEL: f64 = 0.01;

/// What was done about rows that look like copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Copies {
    /// Rows repeat in a way that draws would not, but equal rows also differ in their label. Each
    /// was tested fewer times, with its labels in proportion.
    Thinned,
    /// Equal rows agree on their label more than independence allows, so one of each was tested.
    Distinct,
}

/// The rows to test instead of all, if some look like copies. `equal` groups the equal rows.
pub(super) fn without_copies(
    table: &CategoricalSample,
    equal: &Cells,
    best: &Candidate,
    seed: Seed,
) -> Option<(Copies, Bits)> {
    let labels = table.indicators().labels();
    let mut groups = equal.tally(labels);
    if groups.len() == table.rows() {
        return None;
    }
    let distinct = || Some((Copies::Distinct, one_of_each(equal, labels, seed)));
    if groups.iter().all(|group| group.labels.contains(&0)) {
        let rate = labels.mean();
        let unanimous = |n: i32| rate.powi(n) + (1.0 - rate).powi(n);
        let chance: f64 = groups.iter().map(|group| unanimous(group.rows() as i32)).product();
        return if chance <= AGREEMENT_LEVEL { distinct() } else { None };
    }

    let rows: Vec<u64> = equal
        .0
        .iter()
        .zip(labels.iter())
        .map(|(&group, label)| 2 * u64::from(group) + u64::from(label))
        .collect();
    for row in stretches::repeated(&rows).ones() {
        let count = &mut groups[equal.0[row] as usize].labels[usize::from(labels.get(row))];
        *count = (*count - 1).max(1);
    }
    // The whole table may have been repeated, or one class to balance the other.
    for repeated in [0..2, 0..1, 1..2] {
        let factor = common_factor(groups.iter().flat_map(|group| &group.labels[repeated.clone()]));
        groups
            .iter_mut()
            .flat_map(|group| &mut group.labels[repeated.clone()])
            .for_each(|count| *count /= factor);
    }
    // Agreement is innocent if the rows repeat as independent draws do, or if the concept explains it.
    if chance_of_agreement(&groups, |_| 0) <= AGREEMENT_LEVEL
        && !repeats_as_if_drawn(table, &groups)
    {
        let strata = strata(table, best, groups.len());
        if chance_of_agreement(&groups, |row| strata.0[row] as usize) <= AGREEMENT_LEVEL {
            return distinct();
        }
        shrink_outsized(&mut groups);
    }
    let kept: usize = groups.iter().map(Tally::rows).sum();
    (kept < table.rows()).then(|| (Copies::Thinned, thinned(equal, labels, groups)))
}

/// Cuts groups down to twice the median size: a concept can explain a few large ones by fitting them.
fn shrink_outsized(groups: &mut [Tally]) {
    let mut sizes: Vec<usize> = groups.iter().map(Tally::rows).collect();
    let most = 2 * *sizes.select_nth_unstable(groups.len() / 2).1;
    for group in groups.iter_mut().filter(|group| group.rows() > most) {
        let ones = (group.labels[1] * most + group.rows() / 2) / group.rows();
        group.labels = [most - ones, ones];
    }
}

/// The greatest common divisor of all counts, unless so few counts could share it by chance.
fn common_factor<'a>(counts: impl Iterator<Item = &'a usize> + Clone) -> usize {
    fn gcd(a: usize, b: usize) -> usize {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    let counts = counts.copied().filter(|&count| count > 0);
    let factor = counts.clone().fold(0, gcd);
    // They share it with probability factor^−counts, and it is one of about that many factors.
    let chance = (factor as f64 - 1.0) * (factor as f64).powf(-(counts.count() as f64));
    if factor > 1 && chance <= COUNT_LEVEL { factor } else { 1 }
}

/// The sets of rows in which `best` explains no difference: the cells of its columns, or just its
/// two values if the cells are so many that they would explain anything.
fn strata(table: &CategoricalSample, best: &Candidate, groups: usize) -> Cells {
    let cells = Cells::of_columns(table, &best.columns);
    if 2 * cells.count() <= groups {
        return cells;
    }
    Cells(best.concept.eval(table.indicators().points()).iter().map(u32::from).collect())
}

/// How likely equal rows are to agree this much, if labels are shuffled within each row's stratum.
///
/// Pearson's statistic finds many small groups that agree, and the most extreme group finds a few large ones.
fn chance_of_agreement(groups: &[Tally], stratum_of: impl Fn(usize) -> usize) -> f64 {
    let mut strata =
        vec![[0; 2]; groups.iter().map(|group| stratum_of(group.first_row) + 1).max().unwrap_or(0)];
    for group in groups {
        let stratum = &mut strata[stratum_of(group.first_row)];
        *stratum = [stratum[0] + group.labels[0], stratum[1] + group.labels[1]];
    }
    let (mut pearson, mut mean, mut variance) = (0.0, 0.0, 0.0);
    let (mut extreme, mut weights) = (1.0f64, 0.0f64);
    for group in groups.iter().filter(|group| group.rows() > 1) {
        let stratum = strata[stratum_of(group.first_row)];
        let rows = stratum[0] + stratum[1];
        if stratum.contains(&0) || rows == group.rows() {
            continue;
        }
        let (n, rate) = (group.rows() as f64, stratum[1] as f64 / rows as f64);
        let (pq, outside) = (rate * (1.0 - rate), (rows as f64 - n) / (rows as f64 - 1.0));
        pearson += (group.labels[1] as f64 - n * rate).powi(2) / (n * pq);
        mean += outside;
        variance += outside * (2.0 + (1.0 - 6.0 * pq) / (n * pq));
        // Small groups cannot be extreme, so the union bound spends little of its level on them.
        for (marked, hits) in stratum.into_iter().zip(group.labels) {
            let tail = ln_hypergeometric_tail(rows, marked, group.rows(), hits).exp();
            (extreme, weights) = (extreme.min(tail / n.powi(3)), weights + n.powi(3));
        }
    }
    2.0 * upper_tail(pearson, mean, variance).min(extreme * weights.max(1.0))
}

/// Whether the rows repeat no more unevenly than draws of independent columns would.
fn repeats_as_if_drawn(table: &CategoricalSample, groups: &[Tally]) -> bool {
    let (points, rows) =
        (table.indicators().points(), groups.iter().map(Tally::rows).sum::<usize>() as f64);
    let mut expected = vec![rows; groups.len()];
    let (mut cells, mut fitted, mut sum_of_inverses) = (1.0, 1.0, 1.0 / rows);
    for column in 0..table.columns() {
        let (mut levels, mut inverses) = (0.0, 0.0);
        for level in 0..table.levels(column) {
            let (variable, value) = table.literal(column, level);
            let is_at_level = |group: &Tally| points.get(group.first_row, variable) == value;
            let share =
                groups.iter().filter(|group| is_at_level(group)).map(Tally::rows).sum::<usize>()
                    as f64
                    / rows;
            if share > 0.0 {
                (levels, inverses) = (levels + 1.0, inverses + 1.0 / share);
                let at_level =
                    expected.iter_mut().zip(groups).filter(|(_, group)| is_at_level(group));
                at_level.for_each(|(expected, _)| *expected *= share);
            }
        }
        (cells, fitted, sum_of_inverses) =
            (cells * levels, fitted + levels - 1.0, sum_of_inverses * inverses);
        if cells > rows {
            return false;
        }
    }
    let pearson = groups
        .iter()
        .zip(expected)
        .map(|(group, e)| (group.rows() as f64).powi(2) / e)
        .sum::<f64>()
        - rows;
    upper_tail(pearson, cells - fitted, 2.0 * (cells - fitted) + sum_of_inverses) > COUNT_LEVEL
}

/// The tail of the gamma distribution with this mean and variance, or 1 if there is none.
fn upper_tail(value: f64, mean: f64, variance: f64) -> f64 {
    Gamma::new(mean * mean / variance, mean / variance).map_or(1.0, |law| law.sf(value))
}

/// One row of each group, at random: the first would favour one label in a sorted table.
fn one_of_each(equal: &Cells, labels: &Bits, seed: Seed) -> Bits {
    let mut rng = seed.rng();
    let mut to_skip: Vec<isize> = equal
        .tally(labels)
        .iter()
        .map(|group| rng.random_range(0..group.rows()) as isize)
        .collect();
    let is_chosen = |&group: &u32| {
        to_skip[group as usize] -= 1;
        to_skip[group as usize] == -1
    };
    equal.0.iter().map(is_chosen).collect()
}

/// The first rows that make up these counts.
fn thinned(equal: &Cells, labels: &Bits, mut wanted: Vec<Tally>) -> Bits {
    let is_wanted = |(&group, label): (&u32, bool)| {
        let left = &mut wanted[group as usize].labels[usize::from(label)];
        std::mem::replace(left, left.saturating_sub(1)) > 0
    };
    equal.0.iter().zip(labels.iter()).map(is_wanted).collect()
}

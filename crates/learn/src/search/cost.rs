//! How long a search will take, from the shape of the table alone.
//!
//! The unit is a second of one 3 GHz core with AVX2. The estimate is a formula, never a timing, so
//! the choices that rest on it are the same on every machine.

use hardcase_cube::{Bits, CategoricalSample, Class, Family, Sample};

use super::transform;

/// Seconds to correlate one pair of columns over 32 rows.
const PER_WORD: f64 = 0.1e-9;
/// Seconds to turn one correlation into a score.
const PER_PAIR: f64 = 0.4e-9;
/// Seconds to set up a subproblem: its allocations, and a short pass over its columns.
const PER_SPLIT: f64 = 0.4e-6;

/// The seconds of the whole search, by the quicker method.
pub(super) fn seconds(class: Class, table: &CategoricalSample) -> f64 {
    let (dim, rows) = (table.indicators().dim(), table.rows());
    let set_up = 5e-6 + (dim + 16) as f64 * rows as f64 * 0.05e-9;
    set_up
        + match class.family {
            Family::Parity => enumeration(dim, rows, class.k).min(by_transform(dim, rows, class.k)),
            Family::Junta => junta(table, class.k),
            Family::Tree => tree(distinct_splits(table.indicators()).len(), rows, class.k),
        }
}

pub(super) fn prefers_transform(dim: usize, rows: usize, k: usize) -> bool {
    by_transform(dim, rows, k) < enumeration(dim, rows, k)
}

/// C(n, 0), …, C(n, k).
fn binomials(n: usize, k: usize) -> impl Iterator<Item = f64> {
    (0..=k.min(n)).scan(1.0, move |next, j| {
        Some(std::mem::replace(next, *next * (n - j) as f64 / (j + 1) as f64))
    })
}

/// A pair's cost on the rows left after some `halvings`.
fn pair(rows: usize, halvings: usize) -> f64 {
    PER_PAIR + PER_WORD * (rows as f64 / 32.0 / (halvings as f64).exp2()).ceil()
}

fn enumeration(dim: usize, rows: usize, k: usize) -> f64 {
    let size_cost = |(size, sets): (usize, f64)| {
        // Large searches are cut into tasks that save fewer halvings.
        let splits =
            if size + 2 <= k { 2.0 * PER_SPLIT + 40.0 * pair(rows, size.min(2)) } else { 0.0 };
        sets * (1.5 * pair(rows, size.saturating_sub(2).min(2)) + splits)
    };
    binomials(dim, k).enumerate().map(size_cost).sum()
}

fn by_transform(dim: usize, rows: usize, k: usize) -> f64 {
    if dim > transform::MAX_VARIABLES {
        return f64::INFINITY;
    }
    let low = transform::low_variables(dim, rows);
    binomials(dim - low, k).sum::<f64>() * (rows as f64 + 1.5 * (low as f64).exp2()) * 1e-9
}

fn junta(table: &CategoricalSample, k: usize) -> f64 {
    let (columns, rows) = (table.columns(), table.rows());
    let levels = (0..columns).map(|c| table.levels(c) as f64).sum::<f64>() / columns.max(1) as f64;
    let cells = |size: usize| levels.powi(size as i32).min(rows as f64 / 4.0).max(1.0);
    let size_cost = |(size, sets): (usize, f64)| {
        let pairs = (levels - 1.0).powi(2)
            * (1.2 * pair(rows, 0) + 2.0 * PER_PAIR * cells(size.saturating_sub(2)));
        let splits = if size + 2 <= k {
            cells(size) * PER_SPLIT + 200.0 * levels * pair(rows, 0)
        } else {
            0.0
        };
        sets * (pairs + splits)
    };
    binomials(columns, k).enumerate().map(size_cost).sum()
}

/// With no help from bounds, which often save most of it.
fn tree(splits: usize, rows: usize, depth: usize) -> f64 {
    let (n, depth) = (splits as f64, depth.min(splits));
    if depth < 3 {
        return n.powi(depth as i32) * pair(rows, 0);
    }
    let above = depth - 3;
    // The orders of a path are solved once only while the cache can hold every path.
    let (mut paths, mut all_paths) = (1.0, 1.0);
    for tested in 0..above {
        let longer = paths * 2.0 * (splits - tested) as f64;
        let distinct = longer / (tested + 1) as f64;
        paths = if all_paths + distinct <= (1 << 21) as f64 { distinct } else { longer };
        all_paths += paths;
    }
    all_paths * n * (PER_SPLIT + n * (n + 30.0) * pair(rows, above + 2))
}

/// The first variable for each way in which the variables split the rows in two.
pub(crate) fn distinct_splits(sample: &Sample) -> Vec<usize> {
    let mut seen = rustc_hash::FxHashSet::from_iter([Bits::zeros(sample.len())]);
    let is_new = |&i: &usize| {
        let column = sample.points().column(i);
        seen.insert(if !column.is_empty() && column.get(0) { !column } else { column })
    };
    (0..sample.dim()).filter(is_new).collect()
}

pub(crate) fn leaf_errors(sample: &Sample) -> usize {
    let ones = sample.labels().count_ones();
    ones.min(sample.len() - ones)
}

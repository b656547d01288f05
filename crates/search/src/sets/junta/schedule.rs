//! Plans a junta search: which columns the vector kernel takes, and which sets are counted row by
//! row.
//!
//! Every schedule gives the same result. The one chosen is estimated, from the table's shape alone,
//! to be the quickest that fits in memory. The prices were measured on one core with AVX-512.

use hardcase_core::counting::{binomial, binomial_sum};

use super::kernel::MAX_TABLE_BYTES;
use super::part::Layout;
use crate::coded::CodedTable;
use crate::cost::{PER_PAIR, PER_SPLIT, PER_WORD};
use crate::sets::cost::per_cell;
use crate::sets::screen::Scoring;
use crate::tiles::MAX_LANES;

/// The most memory, in bytes, that one thread may spend on padding and buffers for its parts,
/// beyond the bits of the rows themselves.
const MAX_OVERHEAD_BYTES: f64 = 32e6;
const VECTOR_BYTES: f64 = 4.0 * MAX_LANES as f64;

/// Seconds to add one column of one row to the number of its cell.
const PER_DIGIT: f64 = 0.15e-9;
/// Seconds to count one row in its cell.
const PER_ROW: f64 = 0.6e-9;
/// Seconds to sort and score one entry of a contingency table.
const PER_COUNT: f64 = 15e-9;

pub(crate) struct Schedule {
    pub(super) narrow: Vec<usize>,
    pub(super) wide: Vec<usize>,
    /// Stage i searches the sets that have i wide columns.
    pub(super) stages: Vec<Stage>,
}

#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub(super) uses_kernel: bool,
    pub(super) seconds: f64,
}

impl Schedule {
    pub(crate) fn quickest(table: &CodedTable, rule: Scoring, k: usize) -> Self {
        let mut limits: Vec<usize> =
            (0..table.columns()).map(|c| table.levels(c)).chain([0]).collect();
        limits.sort_unstable();
        limits.dedup();
        let schedules =
            limits.into_iter().map(|most_levels| Self::new(table, rule, k, most_levels));
        schedules.min_by(|a, b| a.seconds().total_cmp(&b.seconds())).expect("0 is always a limit")
    }

    /// The plan for juntas of at most `k` columns in which the vector kernel takes every column
    /// with at most `most_levels` levels, and the others split the rows first.
    pub(crate) fn new(table: &CodedTable, rule: Scoring, k: usize, most_levels: usize) -> Self {
        let (narrow, wide): (Vec<_>, Vec<_>) =
            (0..table.columns()).partition(|&c| table.levels(c) <= most_levels);
        let levels = |columns: &[usize]| Vec::from_iter(columns.iter().map(|&c| table.levels(c)));
        let shape = Shape::new(table, rule, levels(&narrow));
        let stage = |size: usize| {
            let parts = table.strata() as f64 * mean(&levels(&wide)).powi(size as i32);
            let by_rows = shape.seconds_by_rows(parts, size, k - size);
            let by_kernel = shape.seconds_by_kernel(parts, k - size);
            let seconds = binomial(wide.len(), size) * by_kernel.min(by_rows);
            Stage { uses_kernel: by_kernel < by_rows, seconds }
        };
        let stages = (0..=k.min(wide.len())).map(stage).collect();
        Self { narrow, wide, stages }
    }

    /// Seconds to count exactly the sets that pass the screen of a search for evidence. About 700
    /// of each size do, on their way into the ranking or through it.
    pub(crate) fn seconds_of_tests(table: &CodedTable, k: usize) -> f64 {
        const SETS_OF_EACH_SIZE: f64 = 700.0;
        let shape = Shape::new(
            table,
            Scoring::LogRatio,
            (0..table.columns()).map(|c| table.levels(c)).collect(),
        );
        let per_set = |size: usize| shape.seconds_per_tally(table.strata() as f64, 0, size);
        (2..=k)
            .map(|size| {
                binomial(table.columns(), size).min(SETS_OF_EACH_SIZE) * 2.0 * per_set(size)
            })
            .sum()
    }

    /// The same schedule with one method throughout.
    #[cfg(test)]
    pub(crate) fn using_kernel(mut self, uses_kernel: bool) -> Self {
        self.stages.iter_mut().for_each(|stage| stage.uses_kernel = uses_kernel);
        self
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.stages.iter().map(|stage| stage.seconds).sum()
    }
}

fn mean(levels: &[usize]) -> f64 {
    levels.iter().sum::<usize>() as f64 / levels.len().max(1) as f64
}

/// What the cost of searching the narrow columns depends on.
struct Shape {
    rule: Scoring,
    rows: f64,
    classes: f64,
    /// The number of counters in each part.
    counters: f64,
    columns: usize,
    mean_levels: f64,
    most_levels: f64,
    tiles: f64,
    /// The number of vectors in a table of the joint counts of all pairs.
    table_len: f64,
}

impl Shape {
    fn new(table: &CodedTable, rule: Scoring, levels: Vec<usize>) -> Self {
        let columns = levels.len();
        let mean_levels = mean(&levels);
        let most_levels = levels.iter().max().map_or(0.0, |&most| most as f64);
        let layout = Layout::new(levels, MAX_LANES);
        Self {
            rule,
            rows: table.rows().max(1) as f64,
            classes: table.classes() as f64,
            counters: rule.counts(table.classes()) as f64,
            columns,
            mean_levels,
            most_levels,
            tiles: layout.tile_count(columns) as f64,
            table_len: layout.table_len(columns) as f64,
        }
    }

    /// How many parts there are, once each of `parts` is split by so many columns of `levels`.
    fn split(&self, parts: f64, levels: f64, columns: usize) -> f64 {
        (parts * levels.powi(columns as i32)).min(self.rows)
    }

    /// Seconds to count, row by row, every set of at most `k` narrow columns, within the `parts`
    /// that so many `wide` columns make.
    fn seconds_by_rows(&self, parts: f64, wide: usize, k: usize) -> f64 {
        (0..=k)
            .map(|size| binomial(self.columns, size) * self.seconds_per_tally(parts, wide, size))
            .sum()
    }

    fn seconds_per_tally(&self, parts: f64, wide: usize, narrow: usize) -> f64 {
        let passes = if self.rule == Scoring::LogRatio { 2.0 } else { 1.0 };
        let counts = self.split(parts, self.mean_levels, narrow) * self.classes;
        PER_SPLIT
            + self.rows * (PER_ROW + PER_DIGIT * (wide + narrow) as f64)
            + passes * counts * PER_COUNT
    }

    /// Seconds for the vector kernel to search every set of at most `k` narrow columns within so
    /// many `parts`. It is infinite if the kernel would take too much memory.
    fn seconds_by_kernel(&self, parts: f64, k: usize) -> f64 {
        // Memory goes to two things. Each part pads every tile with about four vectors, however few
        // its rows. And each part of the split in progress holds one block of joint counts.
        let splits = k.saturating_sub(2);
        let deepest = self.split(parts, self.most_levels, splits);
        let siblings = if splits > 0 { self.most_levels } else { 1.0 };
        let vectors =
            deepest * 4.0 * self.tiles + siblings * MAX_LANES as f64 * self.most_levels.powi(2);
        if self.columns == 0 || self.counters * vectors * VECTOR_BYTES > MAX_OVERHEAD_BYTES {
            return f64::INFINITY;
        }
        let words = self.rows / 32.0;
        let per_lane = self.tiles * MAX_LANES as f64;
        let indicators = self.tiles / self.columns.div_ceil(MAX_LANES) as f64;
        let select = |parts: f64| {
            parts * self.counters * (PER_SPLIT + per_lane * PER_PAIR)
                + 8.0 * per_lane * words * PER_WORD
        };
        let singles = |parts: f64| parts * per_lane * 2.0 * per_cell(self.rule, self.counters);

        let roots = self.split(parts, 1.0, 0);
        let mut seconds = 30.0 * self.rows * PER_DIGIT + select(roots) + singles(roots);
        seconds += roots * self.counters * words * 10.0 * PER_WORD;
        for size in 2..=k.min(self.columns) {
            let parts = self.split(parts, self.mean_levels, size - 2);
            let parents = self.split(roots, self.mean_levels, size.saturating_sub(3));
            let has_tables =
                parents * self.counters * self.table_len * VECTOR_BYTES <= MAX_TABLE_BYTES as f64;
            let read = if size > 2 && has_tables { 1.0 - 1.0 / self.mean_levels } else { 1.0 };
            let counting =
                indicators.powi(2) * (read * words * PER_WORD + parts * self.counters * PER_PAIR);
            let scoring = (indicators + 1.0).powi(2) * parts * per_cell(self.rule, self.counters);
            // On average half of the lanes are idle in the last vector of each run of sets.
            let lanes = binomial(self.columns, size)
                + 0.5 * MAX_LANES as f64 * binomial(self.columns, size - 1);
            seconds += lanes * (counting + scoring);
            if size > 2 {
                seconds += binomial(self.columns, size - 2) * select(parts) / (size - 1) as f64;
            }
        }
        seconds + binomial_sum(self.columns, k.min(1)) * PER_PAIR
    }
}

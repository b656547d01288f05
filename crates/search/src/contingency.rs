//! Contingency tables: the count of each class in each cell of a concept, stratum by stratum.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use hardcase_cube::Bits;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::cells::Cells;
use crate::coded::CodedTable;
use crate::deviance::Deviance;
use crate::objective::{Loss, Objective, by_class};

/// The count of each class in each cell. Only cells that hold a row are stored, in order of stratum
/// and then of cell number.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Contingency {
    classes: usize,
    /// The stratum and the number of each cell.
    places: Vec<(u64, u64)>,
    /// For each cell, its rows in each class.
    counts: Vec<u32>,
}

/// The cells of one stratum of a [`Contingency`].
#[derive(Clone, Copy)]
pub(crate) struct Stratum<'a> {
    classes: usize,
    places: &'a [(u64, u64)],
    counts: &'a [u32],
}

impl Contingency {
    /// Adds up entries of the form (stratum, cell, class, rows), given in any order.
    pub(crate) fn new(classes: usize, mut entries: Vec<(u64, u64, u32, u32)>) -> Self {
        entries.sort_unstable_by_key(|&(stratum, cell, ..)| (stratum, cell));
        let mut contingency = Self { classes, places: Vec::new(), counts: Vec::new() };
        for (stratum, cell, class, rows) in entries.into_iter().filter(|entry| entry.3 > 0) {
            if contingency.places.last() != Some(&(stratum, cell)) {
                contingency.places.push((stratum, cell));
                contingency.counts.resize(contingency.counts.len() + classes, 0);
            }
            contingency.counts[(contingency.places.len() - 1) * classes + class as usize] += rows;
        }
        contingency
    }

    /// From `counts[subclass * cells + cell]`, where a subclass is `stratum * classes + class`.
    pub(crate) fn of_counts(classes: usize, cells: usize, counts: &[u32]) -> Self {
        let mut contingency = Self {
            classes,
            places: Vec::with_capacity(cells),
            counts: Vec::with_capacity(cells * classes),
        };
        for (stratum, counts) in counts.chunks(classes * cells).enumerate() {
            for cell in 0..cells {
                let by_class = counts[cell..].iter().step_by(cells);
                if by_class.clone().any(|&count| count > 0) {
                    contingency.places.push((stratum as u64, cell as u64));
                    contingency.counts.extend(by_class);
                }
            }
        }
        contingency
    }

    /// The cells of the junta on these `columns`. A cell's number has their levels as its digits,
    /// with the first column highest. The search has checked that these numbers fit 64 bits.
    pub(crate) fn of_columns(table: &CodedTable, columns: &[usize]) -> Self {
        let cells = table.cell_count(columns).expect("the search checks its cells");
        let places = cells.saturating_mul(table.totals().len() as u64);
        if is_quicker_to_sort(places, table.rows()) {
            let mut numbers = vec![0; table.rows()];
            table.append_levels(columns, &mut numbers);
            return Self::of_rows(table, numbers.into_iter().enumerate());
        }
        let mut place_of_row = table.subclasses().to_vec();
        table.append_levels(columns, &mut place_of_row);
        let mut counts = vec![0; places as usize];
        place_of_row.iter().for_each(|&place| counts[place as usize] += 1);
        Self::of_counts(table.classes(), cells as usize, &counts)
    }

    /// The two cells of the rows that are not `odd`, and that are.
    pub(crate) fn of_sides(table: &CodedTable, odd: &Bits) -> Self {
        if table.totals().len() > 2 {
            return Self::of_rows(table, odd.iter().map(u64::from).enumerate());
        }
        let counts = [0, 1].map(|class| {
            let mut rows = table.rows_in(class);
            rows &= odd;
            let odd = rows.count_ones() as u32;
            [table.totals()[class] - odd, odd]
        });
        Self::of_counts(2, 2, counts.as_flattened())
    }

    /// From the cell of each row that is not left out.
    pub(crate) fn of_cells(table: &CodedTable, cells: &Cells) -> Self {
        let width = cells.count() + 1;
        if is_quicker_to_sort((width * table.totals().len()) as u64, table.rows()) {
            let cell = |row| Some((row, cells.of_row(row)? as u64));
            return Self::of_rows(table, (0..table.rows()).filter_map(cell));
        }
        let mut counts = vec![0; width * table.totals().len()];
        for (&subclass, place) in table.subclasses().iter().zip(cells.places()) {
            counts[subclass as usize * width + place] += u32::from(place < cells.count());
        }
        Self::of_counts(table.classes(), width, &counts)
    }

    /// From some rows, each with the number of its cell.
    pub(crate) fn of_rows(table: &CodedTable, rows: impl Iterator<Item = (usize, u64)>) -> Self {
        let classes = table.classes() as u32;
        let entry = |(row, cell): (usize, u64)| {
            let subclass = table.subclasses()[row];
            (u64::from(subclass / classes), cell, subclass % classes, 1)
        };
        Self::new(table.classes(), rows.map(entry).collect())
    }

    /// The rows of each class, over all strata.
    pub(crate) fn class_totals(&self) -> Vec<u32> {
        (0..self.classes)
            .map(|class| self.counts.iter().skip(class).step_by(self.classes).sum())
            .collect()
    }

    /// The same rows, with each (stratum, cell) moved to the place that `regroup` gives it.
    pub(crate) fn regrouped(&self, regroup: impl Fn(u64, u64) -> (u64, u64)) -> Self {
        let mut entries = Vec::with_capacity(self.counts.len());
        for (&(stratum, cell), counts) in self.places.iter().zip(self.counts.chunks(self.classes)) {
            let (stratum, cell) = regroup(stratum, cell);
            entries
                .extend(counts.iter().zip(0..).map(|(&rows, class)| (stratum, cell, class, rows)));
        }
        Self::new(self.classes, entries)
    }

    pub(crate) fn strata(&self) -> impl Iterator<Item = Stratum<'_>> + Clone {
        let mut cells: Range<usize> = 0..0;
        self.places.chunk_by(|a, b| a.0 == b.0).map(move |places| {
            cells = cells.end..cells.end + places.len();
            let counts = &self.counts[cells.start * self.classes..cells.end * self.classes];
            Stratum { classes: self.classes, places, counts }
        })
    }

    /// For each cell, the expected count of each class if the class depended only on the stratum.
    pub(crate) fn expected(&self) -> Vec<Vec<f64>> {
        let mut expected: BTreeMap<u64, Vec<f64>> = BTreeMap::new();
        for stratum in self.strata() {
            let totals = stratum.totals();
            let rows = f64::from(totals.iter().sum::<u32>());
            for (cell, counts) in stratum.cells() {
                let share = f64::from(counts.iter().sum::<u32>()) / rows;
                let sums = expected.entry(cell).or_insert_with(|| vec![0.0; self.classes]);
                sums.iter_mut()
                    .zip(&totals)
                    .for_each(|(sum, &total)| *sum += share * f64::from(total));
            }
        }
        expected.into_values().collect()
    }

    /// The sum of the cells' losses.
    pub(crate) fn loss(&self, loss: &Loss) -> f64 {
        let mut total = 0.0;
        for stratum in self.strata() {
            let weights = &loss.weights[stratum.number() * self.classes..][..self.classes];
            if loss.objective == Objective::Association {
                total += stratum.cells().map(|(_, n)| loss.within_stratum(n, weights)).sum::<f64>();
                continue;
            }
            // Count the errors of each class first, and weight them afterwards. Two concepts with
            // the same predictions then get exactly the same loss, whatever their cells.
            let mut missed = stratum.totals();
            for (_, counts) in stratum.cells() {
                let weighted = counts.iter().zip(weights).map(|(&n, weight)| f64::from(n) * weight);
                let predicted = hardcase_core::argmax(weighted);
                missed[predicted] -= counts[predicted];
            }
            total += missed.iter().zip(weights).map(|(&n, w)| f64::from(n) * w).sum::<f64>();
        }
        total
    }

    /// The first item measures the association of all the junta's columns with the class. Each
    /// later one measures what one column adds to the others. `radices` has the columns' numbers of
    /// levels.
    pub(crate) fn deviances<'a>(
        &'a self,
        radices: &'a [u64],
    ) -> impl Iterator<Item = Deviance> + 'a {
        let own: f64 = self.counts.chunks(self.classes).map(total_entropy).sum();
        let mut merged_into = FxHashMap::with_capacity_and_hasher(self.places.len(), FxBuildHasher);
        let mut merged = Vec::with_capacity(self.counts.len());
        let whole = std::iter::once((1, radices.iter().product()));
        whole.chain(units(radices).zip(radices.iter().copied())).map(move |(unit, radix)| {
            merged_into.clear();
            merged.clear();
            for (&(stratum, cell), counts) in
                self.places.iter().zip(self.counts.chunks(self.classes))
            {
                let others = cell - cell / unit % radix * unit;
                let start = *merged_into.entry((stratum, others)).or_insert(merged.len());
                if start == merged.len() {
                    merged.extend_from_slice(counts);
                } else {
                    merged[start..].iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
                }
            }
            let half_g = merged.chunks(self.classes).map(total_entropy).sum::<f64>() - own;
            let freedom = (self.places.len() - merged_into.len()) * (self.classes - 1);
            Deviance { g: (2.0 * half_g).max(0.0), freedom: freedom as f64 }
        })
    }
}

/// Counting into an array with a place for every cell is quicker than sorting the `rows`, unless the
/// array has far more `places` than there are rows.
fn is_quicker_to_sort(places: u64, rows: usize) -> bool {
    places > (8 * rows as u64).clamp(1 << 10, 1 << 24)
}

/// The place value of each digit, in a number with these `radices`.
fn units(radices: &[u64]) -> impl Iterator<Item = u64> {
    (1..=radices.len()).map(|later| radices[later..].iter().product())
}

/// The entropy of the classes among these rows, times the number of rows.
pub(crate) fn total_entropy(counts: &[u32]) -> f64 {
    fn n_ln_n(n: u32) -> f64 {
        f64::from(n) * libm::log(f64::from(n.max(1)))
    }
    static SMALL: LazyLock<Vec<f64>> = LazyLock::new(|| (0..2048).map(n_ln_n).collect());
    let term = |n: u32| SMALL.get(n as usize).copied().unwrap_or_else(|| n_ln_n(n));
    term(counts.iter().sum()) - counts.iter().map(|&count| term(count)).sum::<f64>()
}

impl<'a> Stratum<'a> {
    /// Whether it has several cells and several classes, so that its rows can be compared.
    pub(crate) fn is_informative(self) -> bool {
        self.places.len() > 1 && self.totals().iter().filter(|&&rows| rows > 0).count() > 1
    }

    pub(crate) fn number(self) -> usize {
        self.places[0].0 as usize
    }

    /// Each cell's number, and its rows in each class.
    pub(crate) fn cells(self) -> impl ExactSizeIterator<Item = (u64, &'a [u32])> + Clone {
        self.places.iter().map(|&(_, cell)| cell).zip(self.counts.chunks(self.classes))
    }

    /// The rows in each class.
    pub(crate) fn totals(self) -> Vec<u32> {
        by_class(self.counts, self.classes)
    }
}

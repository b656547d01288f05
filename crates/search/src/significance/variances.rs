//! How much more alike the labels of equal rows are than the columns explain, by an analysis of
//! variance between and within the clusters of equal rows.

use hardcase_core::{Control, Result};

use crate::CodedTable;

/// The most passes over the columns when their main effects are fitted by backfitting.
const MAX_SWEEPS: usize = 50;

/// A set of equal rows.
pub(super) struct Cluster<'a> {
    /// Their stratum, and their cell of the concept.
    pub(super) place: (u64, u64),
    /// The index of the first of the rows.
    pub(super) row: usize,
    /// How many are in each class.
    pub(super) counts: &'a [u32],
}

/// The runs of `clusters` that share a place.
pub(super) fn cells_of<'a, 'b>(
    clusters: &'a [Cluster<'b>],
) -> impl Iterator<Item = &'a [Cluster<'b>]> {
    clusters.chunk_by(|a, b| a.place == b.place)
}

pub(super) fn size(counts: &[u32]) -> f64 {
    f64::from(counts.iter().sum::<u32>())
}

/// The sum of squares of the rows' class indicators about their mean.
pub(super) fn sum_of_squares(counts: &[u32]) -> f64 {
    let rows = size(counts);
    counts.iter().map(|&count| f64::from(count) * (rows - f64::from(count)) / rows).sum()
}

/// A sum of squares, and its degrees of freedom for each class.
#[derive(Clone, Copy, Default)]
struct Squares {
    sum: f64,
    freedom: f64,
}

impl Squares {
    fn mean(self) -> f64 {
        self.sum / self.freedom
    }
}

/// The sums of squares between and within clusters. Each cell of the concept is first scaled by its
/// own variance, and a cell whose rows are all of one class is left out.
pub(super) struct Variances {
    classes: usize,
    between: Squares,
    within: Squares,
    /// The effective size of a cluster: n₀ in the analysis-of-variance estimator of the intraclass
    /// correlation. It is the common size, if all clusters are equally large.
    typical_size: f64,
}

/// The clusters' shares of each class, less what has been fitted to them.
#[derive(Default)]
struct Residuals {
    rows: Vec<usize>,
    cells: Vec<u32>,
    weights: Vec<f64>,
    /// For each cluster, one for each class.
    values: Vec<f64>,
}

impl Variances {
    /// For `clusters` in order of place.
    pub(super) fn new(table: &CodedTable, clusters: &[Cluster], control: &Control) -> Result<Self> {
        let classes = table.classes();
        let (mut between, mut within) = (Squares::default(), Squares::default());
        let mut residuals = Residuals::default();
        let mut sizes = 0.0;
        for (cell, number) in cells_of(clusters).zip(0..) {
            let of_class = |class: usize| cell.iter().map(|cluster| cluster.counts[class]).sum();
            let counts: Vec<u32> = (0..classes).map(of_class).collect();
            if sum_of_squares(&counts) == 0.0 {
                continue;
            }
            let rows = size(&counts);
            let variance = sum_of_squares(&counts) / (rows - 1.0);
            for cluster in cell {
                let own_rows = size(cluster.counts);
                within.sum += sum_of_squares(cluster.counts) / variance;
                within.freedom += own_rows - 1.0;
                sizes += own_rows * (1.0 - own_rows / rows);
                residuals.rows.push(cluster.row);
                residuals.cells.push(number);
                residuals.weights.push(own_rows / variance);
                residuals
                    .values
                    .extend(cluster.counts.iter().map(|&count| f64::from(count) / own_rows));
            }
            between.freedom += cell.len() as f64 - 1.0;
        }
        let typical_size = sizes / between.freedom;
        let cells = std::mem::take(&mut residuals.cells);
        between.sum = residuals.remove_effect_of(&cells);

        // Real effects of the other columns also make equal rows alike. So those columns' main
        // effects are removed first, if fitting them uses at most half of the degrees of freedom.
        let varies = |&column: &usize| {
            let levels = |cell: &[Cluster]| {
                cell.iter().any(|c| {
                    table.column(column).level(c.row) != table.column(column).level(cell[0].row)
                })
            };
            cells_of(clusters).any(levels)
        };
        let others: Vec<usize> = (0..table.columns()).filter(varies).collect();
        let fitted = others.iter().map(|&column| table.levels(column) - 1).sum::<usize>() as f64;
        if 2.0 * fitted <= between.freedom && within.sum > 0.0 && between.mean() > within.mean() {
            between.sum = residuals.remove_main_effects(table, &others, &cells, control)?;
            between.freedom -= fitted;
        }
        Ok(Self { classes, between, within, typical_size })
    }

    /// The degrees of freedom of the estimate, if there is one.
    pub(super) fn freedom(&self) -> Option<f64> {
        let is_known = self.between.freedom > 0.0 && self.within.freedom > 0.0;
        is_known.then(|| self.between.freedom * (self.classes - 1) as f64)
    }

    /// The ratio of the two variances, which is the design effect if every row is copied alike.
    pub(super) fn ratio(&self) -> f64 {
        self.between.mean() / self.within.mean()
    }

    /// The intraclass correlation ρ that this ratio implies. The ratio must be above 1.
    pub(super) fn correlation(&self) -> f64 {
        1.0 / (1.0 + self.typical_size.max(1.0) / (self.ratio() - 1.0))
    }
}

impl Residuals {
    /// Subtracts the weighted mean at each of the clusters' `levels`. Returns the squares left.
    fn remove_effect_of(&mut self, levels: &[u32]) -> f64 {
        let Some(&last) = levels.iter().max() else { return 0.0 };
        let classes = self.values.len() / levels.len();
        let mut weights = vec![0.0; last as usize + 1];
        let mut sums = vec![0.0; weights.len() * classes];
        for ((&level, weight), values) in
            levels.iter().zip(&self.weights).zip(self.values.chunks(classes))
        {
            weights[level as usize] += weight;
            sums[level as usize * classes..]
                .iter_mut()
                .zip(values)
                .for_each(|(sum, value)| *sum += weight * value);
        }
        let mut squares = 0.0;
        for ((&level, weight), values) in
            levels.iter().zip(&self.weights).zip(self.values.chunks_mut(classes))
        {
            for (value, sum) in values.iter_mut().zip(&sums[level as usize * classes..]) {
                *value -= sum / weights[level as usize];
                squares += weight * *value * *value;
            }
        }
        squares
    }

    /// Fits the effects of the `cells` and the `columns` by backfitting, and returns the sum of
    /// squares that is left. Stopping early leaves a larger sum, which can only make a finding more
    /// doubtful.
    fn remove_main_effects(
        &mut self,
        table: &CodedTable,
        columns: &[usize],
        cells: &[u32],
        control: &Control,
    ) -> Result<f64> {
        let mut squares = f64::INFINITY;
        for _ in 0..MAX_SWEEPS {
            for &column in columns {
                control.check()?;
                self.remove_effect_of(&Vec::from_iter(
                    self.rows.iter().map(|&row| table.column(column).level(row)),
                ));
            }
            let before = std::mem::replace(&mut squares, self.remove_effect_of(cells));
            if squares >= 0.99 * before {
                break;
            }
        }
        Ok(squares)
    }
}

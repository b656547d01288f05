//! A test of independence for rows that come in groups, such as the visits of a patient.
//!
//! It is the score test of generalised estimating equations. For a cell j and a class c, a row has
//! the centred indicators x = [in j] − (j's share of its stratum) and r = [of c] − (c's share of its
//! stratum). The score is U = Σ w·x·r. Groups are independent, so the sum of their own squared
//! scores estimates its variance, however the rows of a group depend on each other. The test holds
//! as the number of groups grows.

use hardcase_core::mix;
use hardcase_cube::Bits;

use crate::cells::Cells;
use crate::deviance::Deviance;

/// The most degrees of freedom of a test, whose work for each group is their square. Beyond it the
/// smallest cells are pooled.
pub(super) const MAX_FREEDOM: usize = 100;

/// A number for each row, which the rows of a group share.
pub(crate) struct Groups<'a> {
    numbers: &'a [u32],
    classes: usize,
    /// The rows, group after group.
    order: Vec<usize>,
}

pub(crate) struct GroupTest {
    pub(crate) ln_p_value: f64,
    /// The variance of an effect, over what it would be if the rows were independent.
    pub(crate) design_effect: f64,
}

/// A row that a test uses.
#[derive(Clone, Copy)]
struct Row {
    group: u32,
    stratum: usize,
    cell: usize,
    class: usize,
}

/// The weighted shares of the cells and of the classes in each stratum.
struct Shares {
    weights: Vec<f64>,
    of_cells: Vec<Vec<f64>>,
    of_classes: Vec<Vec<f64>>,
}

impl<'a> Groups<'a> {
    pub(super) fn new(numbers: &'a [u32], classes: usize) -> Self {
        let mut order = Vec::from_iter(0..numbers.len());
        order.sort_by_key(|&row| numbers[row]);
        Self { numbers, classes, order }
    }

    /// The rows for a search to read, if not all. A search takes its rows for independent, so one huge
    /// group could decide it. Each group is thinned to twice the median size.
    pub(super) fn thinned(&self) -> Option<Bits> {
        let groups = self.order.chunk_by(|&a, &b| self.numbers[a] == self.numbers[b]);
        let mut sizes = Vec::from_iter(groups.clone().map(<[usize]>::len));
        sizes.sort_unstable();
        let most = 2 * sizes.get(sizes.len() / 2)?;
        let kept = groups.flat_map(|rows| {
            let mut rows = rows.to_vec();
            rows.sort_by_key(|&row| mix(row as u64));
            rows.into_iter().take(most)
        });
        (sizes.last() > Some(&most)).then(|| Bits::from_ones(self.numbers.len(), kept))
    }

    /// Tests whether the `labels` are independent of the `cells`, within the `strata`.
    pub(crate) fn test(&self, labels: &[u32], strata: &Cells, cells: &Cells) -> GroupTest {
        let most_cells = 1 + MAX_FREEDOM / (self.classes - 1);
        let places = places_by_size(&cells.sizes(), most_cells);
        let row = |&row: &usize| {
            let (stratum, cell) = (strata.of_row(row)?, places[cells.of_row(row)?]);
            Some(Row { group: self.numbers[row], stratum, cell, class: labels[row] as usize })
        };
        let mut rows = Vec::from_iter(self.order.iter().filter_map(row));
        rows.sort_by_key(|row| (row.group, row.stratum));
        let groups = Vec::from_iter(rows.chunk_by(|a, b| a.group == b.group));

        let shape = [strata.count(), cells.count().clamp(1, most_cells), self.classes];
        let correlation = Shares::new(&groups, shape, |_| 1.0).correlation_within(&groups);
        // These weights are the best ones if all rows of a group have the same correlation. Copies
        // then count once, and independent rows count in full.
        let weight = |group: &[Row]| 1.0 / (1.0 + (group.len() - 1) as f64 * correlation);
        let shares = Shares::new(&groups, shape, weight);
        let mut scores = Scores::new(shape[1] - 1, self.classes - 1, correlation);
        groups.iter().for_each(|group| scores.add(group, weight(group), &shares));
        scores.into_test()
    }
}

/// Each cell's place in order of size, with the largest first. The smallest share the last of the
/// `most` places.
fn places_by_size(sizes: &[u32], most: usize) -> Vec<usize> {
    let mut cells = Vec::from_iter(0..sizes.len());
    cells.sort_by_key(|&cell| std::cmp::Reverse(sizes[cell]));
    let mut places = vec![0; sizes.len()];
    cells.into_iter().enumerate().for_each(|(place, cell)| places[cell] = place.min(most - 1));
    places
}

impl Shares {
    fn new(
        groups: &[&[Row]],
        [strata, cells, classes]: [usize; 3],
        weight: impl Fn(&[Row]) -> f64,
    ) -> Self {
        let mut weights = vec![0.0; strata];
        let mut of_cells = vec![vec![0.0; cells]; strata];
        let mut of_classes = vec![vec![0.0; classes]; strata];
        for group in groups {
            let weight = weight(group);
            for row in *group {
                weights[row.stratum] += weight;
                of_cells[row.stratum][row.cell] += weight;
                of_classes[row.stratum][row.class] += weight;
            }
        }
        for ((cells, classes), &total) in of_cells.iter_mut().zip(&mut of_classes).zip(&weights) {
            cells.iter_mut().chain(classes).for_each(|sum| *sum /= total);
        }
        Self { weights, of_cells, of_classes }
    }

    /// The mean correlation between the classes of two rows of one group, from 0 to 1.
    fn correlation_within(&self, groups: &[&[Row]]) -> f64 {
        let (mut products, mut squares) = (0.0, 0.0);
        for group in groups {
            for class in 0..self.of_classes[0].len() {
                let residual =
                    |row: &Row| f64::from(row.class == class) - self.of_classes[row.stratum][class];
                let square: f64 = group.iter().map(|row| residual(row).powi(2)).sum();
                products += group.iter().map(residual).sum::<f64>().powi(2) - square;
                squares += (group.len() - 1) as f64 * square;
            }
        }
        if squares > 0.0 { (products / squares).clamp(0.0, 1.0) } else { 0.0 }
    }
}

/// Sums over the groups, for each pair of a cell and a class but the first of either.
struct Scores {
    cells: usize,
    classes: usize,
    correlation: f64,
    score: Vec<f64>,
    /// The lower triangle of Σ u·uᵀ, where u is a group's own score.
    covariance: Vec<Vec<f64>>,
    /// The variance of each score, if all rows of a group have the same correlation.
    model_variance: Vec<f64>,
    /// Σ x²·Var r over all pairs, without and with the weights.
    information: [f64; 2],
}

impl Scores {
    fn new(cells: usize, classes: usize, correlation: f64) -> Self {
        let pairs = cells * classes;
        let covariance = (1..=pairs).map(|width| vec![0.0; width]).collect();
        let (score, model_variance) = (vec![0.0; pairs], vec![0.0; pairs]);
        Self {
            cells,
            classes,
            correlation,
            score,
            covariance,
            model_variance,
            information: [0.0; 2],
        }
    }

    fn add(&mut self, group: &[Row], weight: f64, shares: &Shares) {
        let mut own = vec![0.0; self.score.len()];
        for rows in group.chunk_by(|a, b| a.stratum == b.stratum) {
            let (stratum, size) = (rows[0].stratum, rows.len() as f64);
            let count =
                |is: &dyn Fn(&Row) -> bool| rows.iter().filter(|row| is(row)).count() as f64;
            // The stratum's shares are pulled towards this group, which shrinks the variance of its
            // mean residual by this factor.
            let shrinkage = (1.0 - weight * size / shares.weights[stratum]).max(1e-9);
            for cell in 1..=self.cells {
                let in_cell = count(&|row| row.cell == cell);
                let mean_x = in_cell / size - shares.of_cells[stratum][cell];
                let spread_x = in_cell * (1.0 - in_cell / size);
                let between_x = size * mean_x * mean_x / shrinkage;
                for class in 1..=self.classes {
                    let (in_class, share) =
                        (count(&|row| row.class == class), shares.of_classes[stratum][class]);
                    let in_both = count(&|row| row.cell == cell && row.class == class);
                    let within = in_both - in_cell * in_class / size;
                    let between = mean_x * (in_class - size * share);
                    let pair = (cell - 1) * self.classes + class - 1;
                    self.score[pair] += weight * (within + between);
                    own[pair] += weight * (within + between / shrinkage.sqrt());

                    let (variance, rho) = (share * (1.0 - share), self.correlation);
                    let spread = (1.0 - rho) * spread_x + (1.0 + (size - 1.0) * rho) * between_x;
                    self.model_variance[pair] += weight * weight * variance * spread;
                    self.information[0] += variance * (spread_x + between_x);
                    self.information[1] += weight * variance * (spread_x + between_x);
                }
            }
        }
        for (line, first) in self.covariance.iter_mut().zip(&own) {
            line.iter_mut().zip(&own).for_each(|(sum, second)| *sum += first * second);
        }
    }

    /// The statistic Uᵀ·V⁻¹·U, by Cholesky's elimination.
    fn into_test(self) -> GroupTest {
        let Self { mut score, mut covariance, model_variance, information, .. } = self;
        // A cell with no row of a rare class has tiny scores that all share a sign, so their squares
        // understate the variance. The model's variance is a floor against that.
        for (pair, &floor) in model_variance.iter().enumerate() {
            covariance[pair][pair] = covariance[pair][pair].max(floor);
        }
        let total_variance: f64 = model_variance.iter().sum();
        let mut statistic = Deviance { g: 0.0, freedom: 0.0 };
        for pair in (0..score.len()).rev() {
            let line = std::mem::take(&mut covariance[pair]);
            let variance = line[pair];
            if variance <= 1e-9 * total_variance {
                continue;
            }
            statistic.g += score[pair].powi(2) / variance;
            statistic.freedom += 1.0;
            for other in 0..pair {
                let slope = line[other] / variance;
                score[other] -= slope * score[pair];
                covariance[other].iter_mut().zip(&line).for_each(|(entry, x)| *entry -= slope * x);
            }
        }
        let [plain, weighted] = information;
        let design_effect = total_variance * plain / (weighted * weighted);
        GroupTest { ln_p_value: statistic.ln_p_value(), design_effect: design_effect.max(1.0) }
    }
}

//! A noise matrix from counts that may be small, shrunk towards a symmetric one by two priors.

use ndarray::Array2;

use super::shortlist::{LABEL, REST, SLOTS};
use crate::NoiseMatrix;

/// The strength, in rows, of the prior that draws each class's rate of wrong labels towards the rate
/// of all classes. Tuned.
const RATE_PRIOR: f64 = 8.0;
/// A pseudo-count of rightly labelled rows in each class. If several amounts of noise fit the labels
/// equally well, it breaks the tie towards the least. Tuned.
const CLEAN_ROWS: f64 = 2.0;
/// A pseudo-count of wrong labels in the whole table. It keeps every entry of the matrix positive.
const LEAST_FLIPS: f64 = 0.01;

/// The expected number of rows with each label and each true class.
pub(super) struct Tally {
    /// Entry (y, i), for i ≠ y, counts the rows of class i with the label y. A last column is unused.
    flips: Array2<f32>,
    /// For each class, its rows that kept their label, those that did not, and the most of those with
    /// any one label. A last entry is for the flips from classes that a row does not list.
    classes: Vec<Class>,
    /// The pairs of flipped rows that share their class, and those that also share their label.
    pairs: f64,
    twins: f64,
}

#[derive(Clone, Copy, Default)]
struct Class {
    kept: f64,
    flipped: f64,
    commonest: f32,
}

impl Tally {
    pub(super) fn new(classes: usize) -> Self {
        let flips = Array2::zeros((classes, classes + 1));
        Self { flips, classes: vec![Class::default(); classes + 1], pairs: 0.0, twins: 0.0 }
    }

    /// Adds a row that is of each of its `classes` with these `weights`. The first class is its label.
    #[inline(always)]
    pub(super) fn add(&mut self, classes: [u16; SLOTS], weights: [f32; SLOTS]) {
        let label = usize::from(classes[LABEL]);
        self.classes[label].kept += f64::from(weights[LABEL]);
        for slot in LABEL + 1..REST {
            let (class, weight) = (usize::from(classes[slot]), weights[slot]);
            let (cell, class) = (&mut self.flips[[label, class]], &mut self.classes[class]);
            self.pairs += class.flipped * f64::from(weight);
            self.twins += f64::from(*cell * weight);
            *cell += weight;
            class.flipped += f64::from(weight);
            class.commonest = class.commonest.max(*cell);
        }
        self.classes[usize::from(classes[REST])].flipped += f64::from(weights[REST]);
    }

    /// The strength s, in rows, of the Dirichlet prior that spreads a class's wrong labels evenly over
    /// the m others. Under it, two of them are equal with probability (1 + s/m)/(1 + s), which is solved
    /// for s. So a pattern that recurs is kept, and chance is smoothed away.
    fn spread(&self, others: f64) -> f64 {
        let equal = (self.twins + others.recip()) / (self.pairs + 1.0);
        ((1.0 - equal) / (equal - others.recip()).max(1e-6)).max(0.5)
    }

    /// The posterior mean. Entry (y, i) is Hᵢy, and a last column has the mean over i ≠ y.
    pub(super) fn pooled(mut self) -> Array2<f32> {
        let k = self.flips.nrows();
        let others = (k - 1) as f64;
        let total = |of: fn(&Class) -> f64| self.classes.iter().map(of).sum::<f64>() + LEAST_FLIPS;
        let common =
            total(|class| class.flipped) / total(|class| class.flipped + class.kept + LEAST_FLIPS);
        let unlisted = self.classes[k].flipped / k as f64;
        let spread = self.spread(others) + unlisted;
        let even = spread / others;
        let of_class = |&Class { kept, flipped, commonest }: &Class| {
            let wrong = flipped + unlisted;
            let rate = (wrong + RATE_PRIOR * common) / (kept + wrong + CLEAN_ROWS + RATE_PRIOR);
            // No wrong label may be commoner than the right one, or two classes would swap names.
            let rate = rate.min((1.0 + (f64::from(commonest) + even) / (flipped + spread)).recip());
            (rate as f32, (rate / (flipped + spread)) as f32)
        };
        let (rates, scales): (Vec<_>, Vec<_>) = self.classes[..k].iter().map(of_class).unzip();
        for (label, mut row) in self.flips.rows_mut().into_iter().enumerate() {
            let cells = row.as_slice_mut().expect("it is row-major").iter_mut();
            cells.zip(&scales).for_each(|(cell, scale)| *cell = (*cell + even as f32) * scale);
            (row[label], row[k]) = (0.0, 0.0);
            row[k] = row.sum() / others as f32;
            row[label] = 1.0 - rates[label];
        }
        self.flips
    }

    /// The matrix whose entries are `pooled`.
    pub(super) fn matrix(pooled: &Array2<f32>) -> NoiseMatrix {
        let k = pooled.nrows();
        let entries = Array2::from_shape_fn((k, k), |(class, label)| pooled[[label, class]].into());
        NoiseMatrix::from_weights(entries).expect("the diagonal is positive")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_that_recurs_is_kept_and_chance_is_smoothed_away() {
        // Each of 20 classes has 40 right labels and 10 wrong ones.
        let estimate = |wrong_label: fn(u16, u16) -> u16| {
            let mut tally = Tally::new(20);
            for class in 0..20 {
                tally.add([class, 20, 20, 20, 20], [40.0, 0.0, 0.0, 0.0, 0.0]);
                for label in (0..10).map(|row| wrong_label(class, row) % 20) {
                    tally.add([label, class, 20, 20, 20], [0.0, 1.0, 0.0, 0.0, 0.0]);
                }
            }
            Tally::matrix(&tally.pooled()).row(0)[1]
        };
        assert!((estimate(|class, _| class + 1) - 0.2).abs() < 0.02);
        assert!((estimate(|class, row| class + 1 + row) - 0.2 / 19.0).abs() < 0.001);
    }
}

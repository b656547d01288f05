//! What the strata and the findings so far lead one to expect of each row.

use super::additive::{Counts, NO_COUNT, term_of_g};
use crate::cells::Cells;
use crate::deviance::Deviance;
use crate::significance::Study;

/// Each row's probability of each class, under a logistic model with a term for each finding. It is
/// fitted only roughly, since a test refits the terms that matter to it.
pub(super) struct Expectation<'a> {
    labels: &'a [u32],
    classes: usize,
    probabilities: Vec<f32>,
    /// For each class, its variance over all rows, divided by what the model leaves of it.
    sharpness: Vec<f64>,
}

impl<'a> Expectation<'a> {
    /// The classes' shares in each row's stratum.
    pub(super) fn of_strata(study: &'a Study) -> Self {
        let (labels, classes) = (&study.labels[..], study.table.classes());
        let probabilities = vec![1.0 / classes as f32; labels.len() * classes];
        let mut expectation = Self { labels, classes, probabilities, sharpness: Vec::new() };
        expectation.balance(&study.strata);
        expectation
    }

    /// The observed and expected counts in each of the `cells`.
    pub(super) fn counts(&self, cells: &Cells) -> Counts {
        let classes = self.classes;
        if classes == 2 {
            return self.counts_of_two_classes(cells);
        }
        let mut counts = Counts::with_spare(cells.count(), classes);
        let rows = self.probabilities.chunks_exact(classes).zip(self.labels);
        for ((probabilities, &label), cell) in rows.zip(cells.places()) {
            counts.observed[cell * classes + label as usize] += 1.0;
            let expected = &mut counts.expected[cell * classes..][..classes];
            expected.iter_mut().zip(probabilities).for_each(|(sum, &p)| *sum += f64::from(p));
        }
        counts.without_spare()
    }

    /// With two classes a row takes one vector addition, which makes a screen three times as quick.
    fn counts_of_two_classes(&self, cells: &Cells) -> Counts {
        // Even and odd rows have their own sums, so that a row need not wait for the one before it.
        let mut sums = vec![[[0.0; 2]; 2]; 2 * (cells.count() + 1)];
        let rows = self.probabilities.as_chunks().0.iter().zip(self.labels).zip(cells.places());
        for (row, ((&[_, second], &label), cell)) in rows.enumerate() {
            let [rows, expected] = &mut sums[2 * cell + label as usize][row % 2];
            (*rows, *expected) = (*rows + 1.0, *expected + f64::from(second));
        }
        let sums = Vec::from_iter(sums.into_iter().map(|[[a, b], [c, d]]| [a + c, b + d]));
        let sums = sums.as_chunks().0[..cells.count()].iter();
        let observed =
            sums.clone().flat_map(|&[[first, _], [second, _]]| [first, second]).collect();
        let expected = sums.flat_map(|&[[first, a], [second, b]]| [first + second - a - b, a + b]);
        Counts { classes: 2, observed, expected: expected.map(|e| e.max(NO_COUNT)).collect() }
    }

    /// Roughly what `cells` would add to the model. It is too small if they resemble a finding.
    pub(super) fn screen(&self, cells: &Cells) -> Deviance {
        let counts = self.counts(cells);
        let occupied = counts.rows().filter(|(observed, _)| observed.iter().any(|&o| o > 0.0));
        let freedom = occupied.count().saturating_sub(1) * (self.classes - 1);
        let of_class = |(class, sharpness): (usize, &f64)| {
            let pairs =
                counts.rows().map(|(observed, expected)| [observed[class], expected[class]]);
            let total =
                pairs.clone().fold([0.0; 2], |[o, e], [more_o, more_e]| [o + more_o, e + more_e]);
            // Taking off the total's term makes it no evidence that a class is rare among the rows
            // that are left out.
            sharpness * (pairs.map(term_of_g).sum::<f64>() - term_of_g(total))
        };
        let g: f64 = self.sharpness.iter().enumerate().map(of_class).sum();
        Deviance { g: g.max(0.0), freedom: freedom as f64 }
    }

    /// Moves the expected counts in `cells` towards the observed ones.
    pub(super) fn balance(&mut self, cells: &Cells) {
        self.scale(cells, &self.counts(cells).ratios());
    }

    /// Multiplies each row's odds by the `factors` of its cell.
    pub(super) fn scale(&mut self, cells: &Cells, factors: &[f64]) {
        let mut sums = vec![[0.0; 2]; self.classes];
        let as_it_is = vec![1.0; self.classes];
        for (row, cell) in self.probabilities.chunks_exact_mut(self.classes).zip(cells.places()) {
            let factors = factors.get(cell * self.classes..(cell + 1) * self.classes);
            let factors = factors.unwrap_or(&as_it_is);
            let sum: f64 = row.iter().zip(factors).map(|(&p, factor)| f64::from(p) * factor).sum();
            for ((p, factor), [total, left]) in row.iter_mut().zip(factors).zip(&mut sums) {
                let scaled = (f64::from(*p) * factor / sum).max(NO_COUNT);
                *p = scaled as f32;
                *total += scaled;
                *left += scaled * (1.0 - scaled);
            }
        }
        let rows = self.labels.len() as f64;
        let sharpness =
            |[total, left]: [f64; 2]| (total * (1.0 - total / rows) / left.max(1.0)).max(1.0);
        self.sharpness = sums.into_iter().map(sharpness).collect();
    }
}

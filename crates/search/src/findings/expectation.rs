//! What the strata and the findings so far lead one to expect of each row.

use super::additive::{Counts, NO_COUNT};
use crate::cells::Cells;
use crate::deviance::Deviance;
use crate::significance::Study;

/// Each row's probability of each class, under a logistic model with a term for each finding. It is
/// fitted only roughly, since a test refits the terms that matter to it.
pub(super) struct Expectation<'a> {
    labels: &'a [u32],
    classes: usize,
    probabilities: Vec<f32>,
    /// The variance of the classes over all rows, divided by what the model leaves of it.
    sharpness: f64,
}

impl<'a> Expectation<'a> {
    /// The classes' shares in each row's stratum.
    pub(super) fn of_strata(study: &'a Study) -> Self {
        let (labels, classes) = (&study.labels[..], study.table.classes());
        let probabilities = vec![1.0 / classes as f32; labels.len() * classes];
        let mut expectation = Self { labels, classes, probabilities, sharpness: 1.0 };
        expectation.balance(&study.strata);
        expectation
    }

    /// The observed and expected counts in each of the `cells`.
    pub(super) fn counts(&self, cells: &Cells) -> Counts {
        let classes = self.classes;
        let mut counts = Counts::with_spare(cells.count(), classes);
        let rows = self.probabilities.chunks_exact(classes).zip(self.labels);
        for ((probabilities, &label), cell) in rows.zip(cells.places()) {
            counts.observed[cell * classes + label as usize] += 1.0;
            let expected = &mut counts.expected[cell * classes..][..classes];
            expected.iter_mut().zip(probabilities).for_each(|(sum, &p)| *sum += f64::from(p));
        }
        counts.without_spare()
    }

    /// Roughly what `cells` would add to the model. It is too small if they resemble a finding.
    pub(super) fn screen(&self, cells: &Cells) -> Deviance {
        let counts = self.counts(cells);
        let occupied = counts.rows().filter(|(observed, _)| observed.iter().any(|&o| o > 0.0));
        let freedom = occupied.count().saturating_sub(1) * (self.classes - 1);
        // Rows that are left out may have other classes than the rest, which is no evidence.
        let overall = counts.by(&Cells::new(1, vec![Some(0); cells.count()])).deviance();
        let g = (counts.deviance() - overall).max(0.0) * self.sharpness;
        Deviance { g, freedom: freedom as f64 }
    }

    /// Moves the expected counts in `cells` towards the observed ones.
    pub(super) fn balance(&mut self, cells: &Cells) {
        self.scale(cells, &self.counts(cells).ratios());
    }

    /// Multiplies each row's odds by the `factors` of its cell.
    pub(super) fn scale(&mut self, cells: &Cells, factors: &[f64]) {
        let (mut totals, mut left) = (vec![0.0; self.classes], 0.0);
        let as_it_is = vec![1.0; self.classes];
        for (row, cell) in self.probabilities.chunks_exact_mut(self.classes).zip(cells.places()) {
            let factors = factors.get(cell * self.classes..(cell + 1) * self.classes);
            let factors = factors.unwrap_or(&as_it_is);
            let sum: f64 = row.iter().zip(factors).map(|(&p, factor)| f64::from(p) * factor).sum();
            for ((p, factor), total) in row.iter_mut().zip(factors).zip(&mut totals) {
                let scaled = (f64::from(*p) * factor / sum).max(NO_COUNT);
                *p = scaled as f32;
                *total += scaled;
                left += scaled * (1.0 - scaled);
            }
        }
        let rows = self.labels.len() as f64;
        let variance: f64 = totals.iter().map(|total| total * (1.0 - total / rows)).sum();
        self.sharpness = variance / left.max(1.0);
    }
}

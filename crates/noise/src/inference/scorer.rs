//! Softmax regression that scores each fold from the others.

use std::ops::Range;

use hardcase_core::{Control, Result};
use ndarray::Array2;
use rayon::prelude::*;

use super::folds::{FOLDS, Folds};
use super::shortlist::{BLOCK_VALUES, LABEL, Shortlist};
use crate::softmax::{Targets, Training, exponentials};
use crate::{Features, Loss, NoiseMatrix, Softmax};

/// How long a classifier is fitted. All of it is tuned.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// The passes over the data in a fold's plain fit, which starts from zero weights.
    first: usize,
    /// The passes in each corrected fit, which starts from the previous weights.
    later: usize,
    /// The corrected fits.
    pub(super) refits: usize,
}

impl Effort {
    pub(super) const USUAL: Self = Self { first: 20, later: 10, refits: 2 };
    /// With many numbers, later passes mostly learn the wrong labels by heart.
    pub(super) const WIDE: Self = Self { first: 5, later: 4, refits: 1 };
}

pub(super) struct Scorer<'a> {
    folds: &'a Folds<'a>,
    training: Training<'a>,
    pub(super) effort: Effort,
    /// For each fold that has been scored, the weights that were last fitted without it.
    weights: Vec<Array2<f64>>,
    /// Each row's scores under those weights.
    lists: Vec<Shortlist>,
}

impl<'a> Scorer<'a> {
    #[track_caller]
    pub(super) fn new(
        settings: &Softmax,
        features: &'a dyn Features,
        folds: &'a Folds,
        effort: Effort,
        control: &Control,
    ) -> Result<Self> {
        let loss = Loss::Plain { classes: folds.classes };
        let training = Training::new(settings, features, folds.labels, loss, control)?;
        let lists = vec![Shortlist::default(); folds.labels.len()];
        Ok(Self { folds, training, effort, weights: Vec::new(), lists })
    }

    /// The scores of a fit that takes the labels as true. It comes before any corrected fit.
    pub(super) fn plain(&mut self, control: &Control) -> Result<Vec<Shortlist>> {
        self.fit(self.weights.len()..FOLDS, &NoiseMatrix::identity(self.folds.classes), control)?;
        Ok(self.lists.clone())
    }

    /// The scores of a fit with forward correction for the `noise`.
    pub(super) fn corrected(
        &mut self,
        noise: &NoiseMatrix,
        control: &Control,
    ) -> Result<Vec<Shortlist>> {
        self.fit(0..FOLDS, noise, control)?;
        Ok(self.lists.clone())
    }

    /// Whether the plain fit gives the labels a higher likelihood than a rival, which gives them these
    /// `logarithms`. To save time, it gives up if it trails in the first fold.
    pub(super) fn beats(&mut self, logarithms: &[f32], control: &Control) -> Result<bool> {
        let (mut gain, none) = (0.0, NoiseMatrix::identity(self.folds.classes));
        for which in [0..1, 1..FOLDS] {
            let share = control.stage(which.len() as f64 / FOLDS as f64);
            if gain < 0.0 {
                share.advance(1.0);
                break;
            }
            self.fit(which.clone(), &none, &share)?;
            let rows = which.flat_map(|fold| self.folds.rows(fold));
            gain += rows
                .map(|&row| f64::from(self.lists[row].scores[LABEL] - logarithms[row]))
                .sum::<f64>();
        }
        Ok(gain > 0.0)
    }

    fn fit(&mut self, which: Range<usize>, noise: &NoiseMatrix, control: &Control) -> Result<()> {
        if which.is_empty() {
            control.advance(1.0);
            return Ok(());
        }
        let targets = Targets::new(Loss::Forward(noise), control)?;
        let share = control.stage(1.0 / which.len() as f64);
        let zero = self.training.zero_weights();
        let fit = |fold: usize| {
            let last = self.weights.get(fold);
            let (start, passes) =
                last.map_or((&zero, self.effort.first), |last| (last, self.effort.later));
            let labels = self.folds.labels_without(fold);
            let weights = self.training.descend(&labels, &targets, start, passes, &share)?.weights;
            Ok((self.shortlists(&weights, self.folds.rows(fold), control)?, weights))
        };
        let found: Vec<_> = which.clone().into_par_iter().map(fit).collect::<Result<_>>()?;
        self.weights.truncate(which.start);
        for (fold, (lists, weights)) in which.zip(found) {
            self.folds.rows(fold).iter().zip(lists).for_each(|(&row, list)| self.lists[row] = list);
            self.weights.push(weights);
        }
        Ok(())
    }

    fn shortlists(
        &self,
        weights: &Array2<f64>,
        rows: &[usize],
        control: &Control,
    ) -> Result<Vec<Shortlist>> {
        let Folds { classes, labels, .. } = *self.folds;
        let mut lists = Vec::with_capacity(rows.len());
        // Each call converts the weights, so it should score at least as many values as there are weights.
        for rows in rows.chunks((BLOCK_VALUES / classes).max(weights.nrows())) {
            let mut scores = self.training.scores(weights, rows, control)?;
            for scores in scores.chunks_exact_mut(classes) {
                let top = scores.iter().copied().fold(f32::MIN, f32::max);
                scores.iter_mut().for_each(|score| *score -= top);
            }
            exponentials(&mut scores);
            for (powers, &row) in scores.chunks_exact_mut(classes).zip(rows) {
                let sum = ndarray::aview1(powers).sum();
                lists.push(Shortlist::new(powers, sum, labels[row]));
            }
        }
        Ok(lists)
    }
}

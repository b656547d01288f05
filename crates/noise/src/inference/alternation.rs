//! Alternates between fitting the scores, given the noise matrix, and the matrix, given the scores.
//! One of each is a *round*.

use hardcase_core::{Control, Result};
use ndarray::Array2;
use rayon::prelude::*;

use super::NoiseEstimate;
use super::anchors::{Anchor, keep_deepest, leader};
use super::clusters::least_sharpness;
use super::explanation::Explanation;
use super::folds::{Fold, Folds};
use super::pooling::{Pooling, without};
use super::posterior::{Assessment, Calibration, Posterior, Tally};
use crate::NoiseMatrix;

/// The most rounds in which the matrix is unconstrained, or *free*. Tuned.
const FREE_ROUNDS: usize = 4;
/// The most rounds in all. Three come before the free ones: one with no noise, one with symmetric
/// noise, and one that finds a starting point for the free matrix.
const ROUNDS: usize = FREE_ROUNDS + 3;
/// The extra rounds, when the scores come from a user's probabilities, that count anchor rows. Tuned.
const ANCHOR_ROUNDS: usize = 3;
/// The steps of expectation–maximisation in a round. Tuned.
const STEPS: usize = 8;
/// The share of the labels that are drawn uniformly at random, under the matrix from which
/// expectation–maximisation starts. A half favours neither little noise nor much.
const FIRST_GUESS: f64 = 0.5;
/// The factor by which the calibrated scores are multiplied when the estimate is restarted, so that
/// disagreeing labels are put down to noise and not to overlapping classes. Tuned.
const RESTART_SHARPNESS: f64 = 3.0;

/// Gives a score for each class, in each row of one fold, under a noise matrix.
pub(super) type Scorer<'a> =
    dyn FnMut(&NoiseMatrix, &Control) -> Result<Vec<f32>> + Send + Sync + 'a;

pub(super) struct Alternation<'a> {
    folds: &'a Folds<'a>,
    parts: Vec<HeldOut<'a>>,
    calibration: Calibration,
    pooling: Pooling,
    /// The expected number of rows of each class (row) with each label (column), over all folds.
    counts: Array2<f64>,
}

/// A fold, with the scores and the matrix that were fitted for it on the other folds.
struct HeldOut<'a> {
    fold: &'a Fold,
    scorer: Box<Scorer<'a>>,
    scores: Vec<f32>,
    /// The matrix leaves out this fold's counts. Otherwise a wrong label would raise the very entry
    /// that is used to judge it.
    matrix: NoiseMatrix,
}

/// The fitted models of the noise that compete to explain the held-out labels.
enum Rivals {
    /// The classes are well separated, so a label that disagrees with the scores is noise. Only the
    /// free matrix is kept.
    Apart(Explanation),
    Overlapping {
        clean: Explanation,
        symmetric: Explanation,
        free: Explanation,
    },
}

impl<'a> Alternation<'a> {
    pub(super) fn new(folds: &'a Folds, scorers: Vec<Box<Scorer<'a>>>) -> Self {
        let classes = folds.classes;
        let part = |(fold, scorer)| HeldOut {
            fold,
            scorer,
            scores: Vec::new(),
            matrix: NoiseMatrix::identity(classes),
        };
        Self {
            folds,
            parts: folds.iter().zip(scorers).map(part).collect(),
            calibration: Calibration::none(classes),
            pooling: Pooling::SYMMETRIC,
            counts: Array2::zeros((classes, classes)),
        }
    }

    pub(super) fn run(mut self, control: &Control) -> Result<NoiseEstimate> {
        let labels = self.folds.labels;
        Ok(match self.rivals(control)? {
            Rivals::Apart(free) => free.into_estimate(labels, None),
            Rivals::Overlapping { clean, symmetric, free } => {
                Explanation::average([&clean, &symmetric, &free])
                    .into_estimate(labels, Some(&clean))
            }
        })
    }

    /// For scores that come from probabilities of the noisy label. If those are exact, they explain
    /// the labels perfectly with no noise at all, so the likelihood alone would find none. The
    /// matrix is therefore counted from the anchor rows, unless the maximum-likelihood matrix
    /// predicts the anchors' labels significantly better.
    pub(super) fn run_with_anchors(mut self, control: &Control) -> Result<NoiseEstimate> {
        let round = control.stage(1.0 / (ROUNDS + ANCHOR_ROUNDS) as f64);
        let (likeliest, clean) = match self.rivals(&round.stage(ROUNDS as f64))? {
            Rivals::Apart(free) => (free, None),
            Rivals::Overlapping { clean, symmetric, free } => {
                (Explanation::average([&symmetric, &free]), Some(clean))
            }
        };
        let mut anchors = Vec::new();
        for _ in 1..ANCHOR_ROUNDS {
            self.score(&round)?;
            anchors = self.count_anchors(control)?;
        }
        self.score(&round)?;
        self.calibration.sharpen(RESTART_SHARPNESS);
        self.calibrate(2 * STEPS, control)?;
        let anchored = self.explanation(control)?;
        let is_refuted = likeliest.clearly_beats(&anchored, anchors.into_iter());
        let kept = if is_refuted { likeliest } else { anchored };
        Ok(kept.into_estimate(self.folds.labels, clean.as_ref()))
    }

    /// Takes the matrix from the labels of the anchors, and returns their rows.
    fn count_anchors(&mut self, control: &Control) -> Result<Vec<usize>> {
        let classes = self.folds.classes;
        let mut by_class = vec![Vec::new(); classes];
        for (fold, part) in self.parts.iter().enumerate() {
            let rows = part.fold.rows.iter().zip(&part.fold.labels);
            for ((&row, &label), scores) in rows.zip(part.scores.chunks_exact(classes)) {
                control.check()?;
                let (class, lead) = leader(scores);
                by_class[class].push(Anchor { row, label, fold, lead });
            }
        }
        keep_deepest(&mut by_class, control)?;
        let mut counts = vec![Array2::zeros((classes, classes)); self.parts.len()];
        for (class, anchors) in by_class.iter().enumerate() {
            anchors.iter().for_each(|anchor| counts[anchor.fold][[class, anchor.label]] += 1.0);
        }
        self.recount(counts, true, control)?;
        Ok(by_class.iter().flatten().map(|anchor| anchor.row).collect())
    }

    /// Fits no noise, symmetric noise and a free matrix in turn, each from the scores of the one before.
    fn rivals(&mut self, control: &Control) -> Result<Rivals> {
        let round = control.stage(1.0 / ROUNDS as f64);
        let Folds { labels, classes, .. } = *self.folds;
        self.score(&round)?;
        self.counts = Array2::eye(classes) * labels.len() as f64;
        self.assume(&self.pooling.matrix(self.counts.clone()));
        self.calibrate(STEPS, control)?;
        let clean = self.explanation(control)?;

        self.calibration = Calibration::none(classes);
        self.assume(&first_guess(classes));
        (0..STEPS).try_for_each(|_| self.step(false, control))?;
        self.score(&round)?;
        (0..STEPS).try_for_each(|_| self.step(false, control))?;
        let symmetric = self.explanation(control)?;

        // If a class often gets one other label, the likelihood has a poor local maximum, with no
        // noise and a classifier that is unsure between the two. A restart from sharper scores and
        // much noise escapes it.
        self.calibration.sharpen(RESTART_SHARPNESS);
        self.score(&round)?;
        self.assume(&first_guess(classes));
        self.recount(counts_of(self.tallies(control)?), true, control)?;
        for rounds_left in (0..FREE_ROUNDS).rev() {
            self.score(&round)?;
            let scores = self.parts.iter().map(|part| &part.scores[..]);
            let apart = least_sharpness(scores, classes, &self.folds.common_classes(), control)?;
            self.calibration.least_sharpness = apart.unwrap_or(0.0);
            (0..STEPS).try_for_each(|step| self.step(step == 0, control))?;
            if apart.is_some() {
                // Refitting the scores would only shift each boundary within the empty space between
                // the classes. So the remaining rounds update the matrix alone.
                (0..rounds_left * STEPS).try_for_each(|step| self.step(step == 0, control))?;
                round.advance(rounds_left as f64);
                return self.explanation(control).map(Rivals::Apart);
            }
        }
        Ok(Rivals::Overlapping { clean, symmetric, free: self.explanation(control)? })
    }

    fn score(&mut self, control: &Control) -> Result<()> {
        let share = control.stage(1.0 / self.parts.len() as f64);
        self.parts.par_iter_mut().try_for_each(|part| {
            part.scores = Vec::new();
            part.scores = (part.scorer)(&part.matrix, &share)?;
            control.check()
        })
    }

    fn assume(&mut self, matrix: &NoiseMatrix) {
        self.parts.iter_mut().for_each(|part| part.matrix.clone_from(matrix));
    }

    /// Improves the calibration, and leaves the matrices as they are.
    fn calibrate(&mut self, steps: usize, control: &Control) -> Result<()> {
        for _ in 0..steps {
            self.calibration.improve(&self.tallies(control)?);
        }
        Ok(())
    }

    /// One step of expectation–maximisation, which with `repool` also chooses the priors' strengths.
    fn step(&mut self, repool: bool, control: &Control) -> Result<()> {
        let tallies = self.tallies(control)?;
        self.calibration.improve(&tallies);
        self.recount(counts_of(tallies), repool, control)
    }

    fn tallies(&self, control: &Control) -> Result<Vec<Tally>> {
        self.parts.par_iter().map(|part| part.posterior(&self.calibration).tally(control)).collect()
    }

    fn recount(&mut self, counts: Vec<Array2<f64>>, repool: bool, control: &Control) -> Result<()> {
        let counts: Vec<_> = counts.iter().map(|counts| counts.view()).collect();
        self.counts.fill(0.0);
        counts.iter().for_each(|counts| self.counts += counts);
        if repool {
            self.pooling = Pooling::best(&counts, &self.counts, control)?;
        }
        for (part, counts) in self.parts.iter_mut().zip(counts) {
            control.check()?;
            part.matrix = self.pooling.matrix(without(&self.counts, counts));
        }
        Ok(())
    }

    fn explanation(&self, control: &Control) -> Result<Explanation> {
        let mut assessments = vec![Assessment::default(); self.folds.labels.len()];
        for part in &self.parts {
            let found = part.posterior(&self.calibration).assessments(control)?;
            part.fold
                .rows
                .iter()
                .zip(found)
                .for_each(|(&row, assessment)| assessments[row] = assessment);
        }
        Ok(Explanation { matrix: self.pooling.matrix(self.counts.clone()), assessments })
    }
}

/// The noise in which [`FIRST_GUESS`] of the labels are drawn anew, uniformly.
fn first_guess(classes: usize) -> NoiseMatrix {
    NoiseMatrix::identity(classes).contaminated(FIRST_GUESS)
}

fn counts_of(tallies: Vec<Tally>) -> Vec<Array2<f64>> {
    tallies.into_iter().map(|tally| tally.counts).collect()
}

impl HeldOut<'_> {
    fn posterior<'a>(&'a self, calibration: &'a Calibration) -> Posterior<'a> {
        let Self { fold, scores, matrix, .. } = self;
        Posterior { scores, labels: &fold.labels, matrix, calibration }
    }
}

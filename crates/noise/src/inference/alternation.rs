//! Takes turns between the scores, given the matrix, and the matrix, given the scores.

use hardcase_core::{Control, Result};
use ndarray::Array2;
use rayon::prelude::*;

use super::NoiseEstimate;
use super::anchors::{Anchor, keep_deepest, leader};
use super::clusters::least_sharpness;
use super::explanation::Explanation;
use super::folds::{Fold, Folds};
use super::pooling::{Pooling, without};
use super::posterior::{Calibration, Posterior, Tally, Verdict};
use crate::NoiseMatrix;

/// The most rounds for a free matrix.
const FREE_ROUNDS: usize = 4;
/// One more takes the labels as true, one has symmetric noise, and one shakes the matrix free.
const ROUNDS: usize = FREE_ROUNDS + 3;
/// The further rounds for probabilities.
const ANCHOR_ROUNDS: usize = 3;
/// The steps of expectation–maximisation in a round.
const STEPS: usize = 8;
/// The share of the labels that is taken to be random, wherever a search starts.
const FIRST_GUESS: f64 = 0.5;
/// How much sharper than calibrated the scores are taken to be while shaking.
const SHAKING_SHARPNESS: f64 = 3.0;

/// Gives a score for each class, in each row of one fold, under a noise matrix.
pub(super) type Scorer<'a> =
    dyn FnMut(&NoiseMatrix, &Control) -> Result<Vec<f32>> + Send + Sync + 'a;

pub(super) struct Alternation<'a> {
    folds: &'a Folds<'a>,
    parts: Vec<Part<'a>>,
    calibration: Calibration,
    pooling: Pooling,
    /// The latest counts, over all folds.
    counts: Array2<f64>,
}

/// A fold, with what the other folds say about it.
struct Part<'a> {
    fold: &'a Fold,
    scorer: Box<Scorer<'a>>,
    scores: Vec<f32>,
    /// It leaves out the fold's own counts, or each wrong label would vouch for itself.
    matrix: NoiseMatrix,
}

/// The explanations of the held-out labels.
enum Rivals {
    /// The classes lie apart, so any label that disagrees is noise.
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
        let part = |(fold, scorer)| Part {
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
    /// labels of the anchors then decide, unless the likeliest noise clearly predicts them better.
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
        self.calibration.sharpen(SHAKING_SHARPNESS);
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

    /// Fits each kind of noise in turn, from the scores of the one before.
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

        // Labels that are split between two classes are also explained, less well, by an unsure
        // classifier and no noise. To leave that optimum, trust the scores more and the labels less.
        self.calibration.sharpen(SHAKING_SHARPNESS);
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
                // Further rounds would only move each fold's boundary about inside the gap.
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

    /// One step of expectation–maximisation, which may also choose the pooling anew.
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
        let mut verdicts = vec![Verdict::default(); self.folds.labels.len()];
        for part in &self.parts {
            let found = part.posterior(&self.calibration).verdicts(control)?;
            part.fold.rows.iter().zip(found).for_each(|(&row, verdict)| verdicts[row] = verdict);
        }
        Ok(Explanation { matrix: self.pooling.matrix(self.counts.clone()), verdicts })
    }
}

/// The noise in which [`FIRST_GUESS`] of the labels are drawn anew, uniformly.
fn first_guess(classes: usize) -> NoiseMatrix {
    NoiseMatrix::identity(classes).contaminated(FIRST_GUESS)
}

fn counts_of(tallies: Vec<Tally>) -> Vec<Array2<f64>> {
    tallies.into_iter().map(|tally| tally.counts).collect()
}

impl Part<'_> {
    fn posterior<'a>(&'a self, calibration: &'a Calibration) -> Posterior<'a> {
        let Self { fold, scores, matrix, .. } = self;
        Posterior { scores, labels: &fold.labels, matrix, calibration }
    }
}

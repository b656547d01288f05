//! The model of a held-out row. With z its scores and t a *sharpness*, its true class follows
//! p = softmax(tz). Its label y follows that class's row of H, and then class i has probability ∝ pᵢ·Hᵢy.

use std::array::from_fn;

use ndarray::Array2;
use rayon::prelude::*;

use super::pooling::Tally;
use super::shortlist::{REST, SLOTS, Shortlist};
use crate::NoiseMatrix;
use crate::softmax::exponentials;

/// The rows whose scores are exponentiated together, which stay in the first-level cache.
const BLOCK_ROWS: usize = 256;
/// The precision (one over the variance) of the normal prior on ln t. Without it, features that say
/// little would be read as a huge t, so a sure classifier, with nearly half the labels wrong. Tuned.
const SHARPNESS_PRIOR: f32 = 2.0;
/// The share of the labels that are drawn at random in the first guess. A half favours neither
/// little noise nor much.
const FIRST_SHARE: f32 = 0.5;
/// The factor on scores that are made from probabilities of the label. Exact probabilities explain the
/// labels with no noise at all, as scores that are unsure between a class and the label that it often
/// gets. Sharper scores choose the explanation in which some rows are sure of their class. Tuned.
const SHARPENING: f32 = 4.0;
/// A row counts towards the matrix with weight max p to this power, since scores are least reliable
/// near a boundary. Tuned.
const DEPTH_POWER: i32 = 8;

pub(super) struct Mixture {
    sharpness: f32,
    /// Entry (y, i) is Hᵢy. A last column has the mean over i ≠ y, for the classes that a row does
    /// not list.
    by_label: Array2<f32>,
}

/// The probability that each slot of a row holds its true class.
#[derive(Clone, Copy)]
pub(super) struct Beliefs {
    /// From the scores alone.
    pub(super) before: [f32; SLOTS],
    /// Once the label is seen.
    pub(super) after: [f32; SLOTS],
    /// The probability of that label.
    pub(super) likelihood: f32,
}

impl Mixture {
    /// The noise in which a `share` of the labels is drawn anew, uniformly.
    pub(super) fn symmetric(classes: usize, share: f32, sharpness: f32) -> Self {
        let mut by_label = Array2::from_elem((classes, classes + 1), share / classes as f32);
        by_label.diag_mut().mapv_inplace(|drawn| 1.0 - share + drawn);
        Self { sharpness, by_label }
    }

    /// A start for [`nearness`](Self::nearness), from `plain` scores of the label.
    pub(super) fn first_guess(plain: &[Shortlist], weights: &[f32]) -> Self {
        let mut guess = Self::symmetric(weights.len(), FIRST_SHARE, SHARPENING);
        guess.improve(plain, weights);
        Self { sharpness: guess.sharpness / SHARPENING, ..guess }
    }

    pub(super) fn classes(&self) -> usize {
        self.by_label.nrows()
    }

    pub(super) fn matrix(&self) -> NoiseMatrix {
        Tally::matrix(&self.by_label)
    }

    /// Takes every row with this `label` to be labelled rightly.
    pub(super) fn trust(&mut self, label: usize) {
        for class in (0..=self.classes()).filter(|&class| class != label) {
            let flips = std::mem::take(&mut self.by_label[[label, class]]);
            self.by_label.get_mut([class, class]).into_iter().for_each(|kept| *kept += flips);
        }
    }

    /// One step of expectation–maximisation, in which a row stands for the `weights` of its label.
    pub(super) fn improve(&mut self, rows: &[Shortlist], weights: &[f32]) {
        let mut tally = Tally::new(self.classes());
        self.sharpen(rows, weights, |row, Beliefs { before, after, .. }| {
            let depth = largest(before).powi(DEPTH_POWER);
            tally.add(row.classes, after.map(|share| share * depth * weights[row.label()]));
        });
        self.by_label = tally.pooled();
    }

    /// One bounded Newton step in ln t, which also shows each row to `visit`.
    pub(super) fn sharpen(
        &mut self,
        rows: &[Shortlist],
        weights: &[f32],
        mut visit: impl FnMut(&Shortlist, Beliefs),
    ) {
        let (mut slope, mut curvature) = (0.0, 0.0);
        self.for_each(rows, |row, beliefs| {
            let mean = dot(beliefs.before, row.scores);
            let leads = row.scores.map(|score| score - mean);
            let weight = weights[row.label()];
            slope += f64::from(weight * dot(beliefs.after, leads));
            curvature += f64::from(weight * dot(beliefs.before, leads.map(|lead| lead * lead)));
            visit(row, beliefs);
        });
        let t = self.sharpness;
        let slope = slope as f32 * t - SHARPNESS_PRIOR * libm::logf(t);
        let curvature = curvature as f32 * t * t + SHARPNESS_PRIOR;
        self.sharpness *= libm::expf((slope / curvature).clamp(-0.5, 0.5));
    }

    /// What `of` makes of each row, given by its index, on all threads.
    pub(super) fn map<T: Clone + Default + Send>(
        &self,
        rows: &[Shortlist],
        of: impl Fn(usize, Beliefs) -> T + Sync,
    ) -> Vec<T> {
        let mut all = vec![T::default(); rows.len()];
        let blocks = all.par_chunks_mut(BLOCK_ROWS).zip(rows.par_chunks(BLOCK_ROWS));
        blocks.enumerate().with_min_len(16).for_each(|(block, (found, rows))| {
            let mut at = 0;
            self.for_each(rows, |_, beliefs| {
                found[at] = of(block * BLOCK_ROWS + at, beliefs);
                at += 1;
            });
        });
        all
    }

    #[inline(always)]
    fn for_each(&self, rows: &[Shortlist], mut visit: impl FnMut(&Shortlist, Beliefs)) {
        let sizes = Shortlist::sizes(self.classes());
        let mut powers = [[0.0; SLOTS]; BLOCK_ROWS];
        for rows in rows.chunks(BLOCK_ROWS) {
            for (powers, row) in powers.iter_mut().zip(rows) {
                let top = largest(row.scores);
                *powers = row.scores.map(|score| self.sharpness * (score - top));
            }
            exponentials(powers[..rows.len()].as_flattened_mut());
            for (powers, row) in powers.iter().zip(rows) {
                let (before, _) = normalised(from_fn(|slot| powers[slot] * sizes[slot]));
                let flips = row.classes.map(|class| self.by_label[[row.label(), class.into()]]);
                let (after, likelihood) = normalised(from_fn(|slot| before[slot] * flips[slot]));
                visit(row, Beliefs { before, after, likelihood });
            }
        }
    }

    /// Turns probabilities q of the label into scores of the true class. That of class i is −KL(hᵢ ‖ q),
    /// where hᵢ is its row of H, up to [`SHARPENING`] and a term that all classes share.
    pub(super) fn nearness(&self, rows: &[Shortlist]) -> Vec<Shortlist> {
        let k = self.classes();
        let entropies = self.entropies();
        let score = |row: &Shortlist| {
            let mut scores = row.classes.map(|class| entropies[usize::from(class)]);
            for (&label, score) in row.classes.iter().zip(row.scores).take(k.min(REST)) {
                let flips = row.classes.map(|class| self.by_label[[label.into(), class.into()]]);
                scores = from_fn(|slot| scores[slot] + flips[slot] * (score - row.scores[REST]));
            }
            // A slot that is left over must not lead.
            let least = -largest(scores.map(|score| -score));
            let scores = if k > REST {
                scores
            } else {
                from_fn(|at| if at < k { scores[at] } else { least })
            };
            Shortlist { scores: scores.map(|score| SHARPENING * score), ..*row }
        };
        rows.par_iter().with_min_len(16 * BLOCK_ROWS).map(score).collect()
    }

    /// The entropy of each row of H, in nats, and then their mean.
    fn entropies(&self) -> Vec<f32> {
        let k = self.classes();
        // Most entries of a large matrix equal the one before, as they hold the prior alone.
        let mut terms = vec![[0.0; 2]; k];
        let mut entropies = vec![0.0; k];
        for row in self.by_label.rows() {
            for ((entropy, [last, term]), &h) in entropies.iter_mut().zip(&mut terms).zip(row) {
                if h != *last {
                    (*last, *term) = (h, -h * libm::logf(h));
                }
                *entropy += *term;
            }
        }
        entropies.push(entropies.iter().sum::<f32>() / k as f32);
        entropies
    }
}

#[inline(always)]
fn dot(a: [f32; SLOTS], b: [f32; SLOTS]) -> f32 {
    (0..SLOTS).fold(0.0, |sum, slot| sum + a[slot] * b[slot])
}

#[inline(always)]
fn largest(values: [f32; SLOTS]) -> f32 {
    (1..SLOTS).fold(values[0], |most, slot| if values[slot] > most { values[slot] } else { most })
}

#[inline(always)]
fn normalised(weights: [f32; SLOTS]) -> ([f32; SLOTS], f32) {
    let sum = dot(weights, [1.0; SLOTS]);
    let scale = sum.recip();
    (from_fn(|slot| weights[slot] * scale), sum)
}

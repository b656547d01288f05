//! Competing models of the noise in the same labels, and their average.
//!
//! Where classes overlap, much noise under a sharp classifier predicts the labels about as well as
//! little noise under an unsure one. To pick the winner would claim more than the labels show.

use hardcase_core::argmax;
use ndarray::{Array1, Array2};
use serde::Serialize;

use super::NoiseEstimate;
use super::posterior::{Assessment, Guess};
use crate::NoiseMatrix;

/// The probability that one class must have, from the features alone, for a row to count as confident.
const CONFIDENT: f64 = 0.9;
/// The z-score at which one model's held-out log-likelihood is significantly higher than another's.
/// It is a one-sided level of 0.6%.
const MARGIN: f64 = 2.5;

/// How much one row's label is in doubt, given its features and the label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Doubt {
    /// The most probable true class.
    pub likely: usize,
    /// The probability that the label is not the true class.
    pub probability_wrong: f64,
}

/// A matrix, and what it implies for each held-out row.
pub(super) struct Explanation {
    pub(super) matrix: NoiseMatrix,
    pub(super) assessments: Vec<Assessment>,
}

impl Explanation {
    /// Each of the `rivals` weighs exp(−z²/2), if it trails the likeliest by z standard errors.
    ///
    /// Weighting by the likelihoods themselves would all but always pick the free matrix on a large
    /// table, since its extra parameters also absorb the errors of a linear classifier.
    pub(super) fn average<const N: usize>(rivals: [&Self; N]) -> Self {
        let total =
            |rival: &Self| rival.assessments.iter().map(|row| row.log_likelihood).sum::<f64>();
        let likeliest = rivals[argmax(rivals.map(total))];
        let rows = 0..likeliest.assessments.len();
        let weights =
            rivals.map(|rival| libm::exp(-likeliest.lead_over(rival, rows.clone()).powi(2) / 2.0));
        let weights = weights.map(|weight| weight / weights.iter().sum::<f64>());

        let mut entries = Array2::zeros(likeliest.matrix.entries().dim());
        for (rival, weight) in rivals.iter().zip(weights) {
            entries.scaled_add(weight, &rival.matrix.entries());
        }
        let assessment = |row: usize| {
            let assessments = rivals.map(|rival| rival.assessments[row]);
            let mean = |of: fn(&Assessment) -> f64| {
                assessments
                    .iter()
                    .zip(weights)
                    .map(|(assessment, weight)| weight * of(assessment))
                    .sum()
            };
            Assessment {
                leader: vote(assessments.map(|assessment| assessment.leader), weights),
                alternative: vote(assessments.map(|assessment| assessment.alternative), weights),
                probability_wrong: mean(|assessment| assessment.probability_wrong),
                log_likelihood: libm::log(mean(|assessment| libm::exp(assessment.log_likelihood))),
            }
        };
        Self {
            matrix: NoiseMatrix::from_weights(entries).expect("every entry is positive"),
            assessments: rows.map(assessment).collect(),
        }
    }

    /// Whether it predicts the held-out labels of `rows` significantly better, by a paired z-test.
    pub(super) fn clearly_beats(&self, other: &Self, rows: impl Iterator<Item = usize>) -> bool {
        self.lead_over(other, rows) > MARGIN
    }

    /// By how many standard errors it predicts the labels of `rows` better than `other` does.
    fn lead_over(&self, other: &Self, rows: impl Iterator<Item = usize>) -> f64 {
        let gain = |row: usize| {
            self.assessments[row].log_likelihood - other.assessments[row].log_likelihood
        };
        let gains: Array1<f64> = rows.map(gain).collect();
        match gains.sum() {
            0.0 => 0.0,
            sum => sum / (gains.std(0.0) * (gains.len() as f64).sqrt()),
        }
    }

    /// `overlap` is the model with no noise. It is `None` if the classes are well separated.
    pub(super) fn into_estimate(self, labels: &[usize], overlap: Option<&Self>) -> NoiseEstimate {
        let may_be_overlap =
            overlap.is_some_and(|rival| !self.clearly_beats(rival, 0..labels.len()));
        let Self { matrix, assessments } = self;
        let mut confident_rows = vec![0; matrix.classes()];
        for Assessment { leader, .. } in &assessments {
            confident_rows[leader.class] += usize::from(leader.probability >= CONFIDENT);
        }
        let doubt = |(assessment, &label): (&Assessment, _)| {
            let Assessment { alternative, probability_wrong, .. } = *assessment;
            let is_outvoted = alternative.probability > 1.0 - probability_wrong;
            Doubt { likely: if is_outvoted { alternative.class } else { label }, probability_wrong }
        };
        let doubts = assessments.iter().zip(labels).map(doubt).collect();
        NoiseEstimate { matrix, may_be_overlap, confident_rows, doubts }
    }
}

/// The class with the most weighted probability among the `guesses`.
fn vote<const N: usize>(guesses: [Guess; N], weights: [f64; N]) -> Guess {
    let support = guesses.map(|Guess { class, .. }| {
        let agreeing = guesses.iter().zip(weights).filter(|(guess, _)| guess.class == class);
        agreeing.map(|(guess, weight)| weight * guess.probability).sum::<f64>()
    });
    let best = argmax(support);
    Guess { class: guesses[best].class, probability: support[best] }
}

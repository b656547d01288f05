//! What a fitted model of the noise says about each row, and how far the scores can be trusted.

use hardcase_core::{Control, Result, argmax};
use ndarray::Array1;

use super::alternation::{Fitted, STEPS, Sample};
use super::mixture::{Beliefs, Mixture};
use super::recognition::{Recognition, SIGNIFICANT};
use super::shortlist::{LABEL, REST};
use super::{Doubt, NoiseEstimate};

/// The probability that one class must have, from the features alone, for a row to count as confident.
const CONFIDENT: f32 = 0.9;
/// The weight of a row's surprise beside its posterior. It is just under a half, so that the posterior
/// wins where the two flatly disagree. Less ranks far worse where the matrix is wrong. Tuned.
const SURPRISE_WEIGHT: f64 = 0.45;

/// Two probabilities that one row's label is wrong. Each fails badly on some kinds of noise.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Evidence {
    pub(super) label: u16,
    /// The likeliest other class.
    pub(super) rival: u16,
    /// Under the estimated matrix. It is blind to any flip that the matrix lacks.
    pub(super) posterior: f32,
    /// One minus the held-out probability of the label. It takes a common flip for a right label.
    pub(super) surprise: f32,
}

impl Evidence {
    /// Their weighted mean, by which rows are ranked.
    pub(super) fn mean(self) -> f64 {
        let [posterior, surprise] = [self.posterior, self.surprise].map(f64::from);
        posterior + SURPRISE_WEIGHT * (surprise - posterior)
    }

    pub(super) fn odds(self) -> f64 {
        (self.mean() + 1e-30) / (1.0 - self.mean()).max(1e-9)
    }

    pub(super) fn doubt(self, probability_wrong: f64) -> Doubt {
        let likely = if probability_wrong > 0.5 { self.rival } else { self.label };
        Doubt { likely: likely.into(), probability_wrong }
    }
}

impl Fitted {
    pub(super) fn conclude(mut self, sample: &Sample, control: &Control) -> Result<NoiseEstimate> {
        let classes = self.mixture.classes();
        let may_be_overlap = self.lead_over_overlap(sample) < SIGNIFICANT;
        let recognition = Recognition::new(&self.corrected, classes);
        let unrecognised = recognition.unrecognised();
        unrecognised.iter().for_each(|&label| self.mixture.trust(label));
        control.check()?;

        let Self { mixture, plain, corrected } = self;
        let judged = mixture.map(&corrected, |row, Beliefs { before, after, .. }| {
            let list = &corrected[row];
            let rival = 1 + argmax(&after[1..classes.min(REST)]);
            let evidence = Evidence {
                label: list.classes[LABEL],
                rival: list.classes[rival],
                // Summing the other classes keeps small doubts apart, where 1 − p would round to 0.
                posterior: after[LABEL + 1..].iter().sum::<f32>().min(1.0),
                surprise: -libm::expm1f(plain[row].scores[LABEL]),
            };
            let leader = list.leader();
            (evidence, (before[leader] >= CONFIDENT).then_some(list.classes[leader]))
        });
        let mut confident_rows = vec![0; classes];
        judged.iter().filter_map(|row| row.1).for_each(|at| confident_rows[usize::from(at)] += 1);
        let evidence = Vec::from_iter(judged.into_iter().map(|row| row.0));
        control.check()?;

        let wrong: f64 = evidence.iter().map(|row| f64::from(row.posterior)).sum();
        let chances = summing_to(wrong, evidence.iter().map(|row| row.odds()).collect());
        let share = |rows: f64| rows / evidence.len() as f64;
        Ok(NoiseEstimate {
            matrix: mixture.matrix(),
            flip_rate: share(wrong),
            measured: None,
            disagreement: share(plain.iter().filter(|row| row.leader() != LABEL).count() as f64),
            is_bent: false,
            signal: recognition.signal(),
            unrecognised,
            may_be_overlap,
            confident_rows,
            doubts: evidence.iter().zip(chances).map(|(row, chance)| row.doubt(chance)).collect(),
            evidence,
        })
    }

    /// By how many standard errors it predicts the labels better than the plain scores with no noise.
    fn lead_over_overlap(&self, sample: &Sample) -> f64 {
        let (plain, corrected) = (sample.of(&self.plain), sample.of(&self.corrected));
        let mut overlap = Mixture::symmetric(self.mixture.classes(), 0.0, 1.0);
        (0..STEPS).for_each(|_| overlap.sharpen(&plain, &sample.weights, |_, _| ()));
        let without = overlap.map(&plain, |_, beliefs| beliefs.likelihood);
        let gain = |row: usize, beliefs: Beliefs| {
            sample.weights[plain[row].label()] * libm::logf(beliefs.likelihood / without[row])
        };
        let gains = Array1::from(self.mixture.map(&corrected, gain)).mapv(f64::from);
        gains.sum() / (gains.std(0.0) * (gains.len() as f64).sqrt()).max(f64::MIN_POSITIVE)
    }
}

/// Probabilities whose sum is `total`, and whose odds are these `odds` times one factor. So a list of
/// suspects agrees with the rate beside it. They keep their order even if the total is 0 or all.
pub(super) fn summing_to(total: f64, mut odds: Vec<f64>) -> Vec<f64> {
    let margin = 1e-6;
    let total = total.min(odds.len() as f64 - margin).max(margin);
    // The sum is concave in the factor, so Newton's method rises to the root from 0.
    let mut factor = 0.0;
    loop {
        let (sum, slope) = odds.iter().fold((0.0, 0.0), |(sum, slope), odds| {
            let right = (1.0 + factor * odds).recip();
            (sum + factor * odds * right, slope + odds * right * right)
        });
        if total - sum <= 1e-6 * total || odds.is_empty() {
            break;
        }
        factor += (total - sum) / slope;
    }
    odds.iter_mut().for_each(|odds| *odds = factor * *odds / (1.0 + factor * *odds));
    odds
}

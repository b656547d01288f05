//! The probability of each true class in a held-out row, before and after its label is seen.
//!
//! With z the row's scores, the prior is p = softmax(tz + b). After the label y it is r ∝ pᵢ·Hᵢy.

use hardcase_core::{Control, Result, argmax};
use ndarray::Array2;

use crate::NoiseMatrix;
use crate::softmax::exponentials;

/// The values that are exponentiated together, between two checks for cancellation.
const BLOCK_VALUES: usize = 1 << 12;
/// The precision (one over the variance) of the normal prior on ln t. Without it, features that say
/// little would be read as a huge t, so a sure classifier, with nearly half the labels wrong. Tuned.
const SHARPNESS_PRIOR: f64 = 2.0;

/// The *sharpness* t, an inverse temperature, and the offsets b. A penalty shrinks the scores. Without
/// t > 1 to undo that, wrong labels would be put down to the classifier's doubt.
#[derive(Clone, Debug)]
pub(super) struct Calibration {
    sharpness: f64,
    offsets: Vec<f64>,
    /// A lower bound on the sharpness, from well separated classes, or 0.
    pub(super) least_sharpness: f64,
}

/// The first derivative of the log-likelihood in one parameter, and minus a bound on the second.
#[derive(Clone, Copy, Default)]
struct Derivatives {
    slope: f64,
    curvature: f64,
}

/// One fold's sufficient statistics for the matrix, and its derivatives for the calibration.
pub(super) struct Tally {
    /// The expected number of rows of each class (row) with each label (column). A row has weight
    /// (max p)⁴, since a linear classifier's probabilities are least reliable near a boundary. The
    /// power is tuned.
    pub(super) counts: Array2<f64>,
    sharpness: Derivatives,
    offsets: Vec<Derivatives>,
}

/// What is concluded about one row.
#[derive(Clone, Copy, Default)]
pub(super) struct Assessment {
    /// The most probable class before the label is seen.
    pub(super) leader: Guess,
    /// The most probable class after that, apart from the label.
    pub(super) alternative: Guess,
    pub(super) probability_wrong: f64,
    /// ln Σᵢ pᵢ·Hᵢy.
    pub(super) log_likelihood: f64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Guess {
    pub(super) class: usize,
    pub(super) probability: f64,
}

/// A fold's rows under a matrix and a calibration.
pub(super) struct Posterior<'a> {
    pub(super) scores: &'a [f32],
    pub(super) labels: &'a [usize],
    pub(super) matrix: &'a NoiseMatrix,
    pub(super) calibration: &'a Calibration,
}

/// One row, with pᵢ = `powers[i]`·`top` and rᵢ = `powers[i]`·`likelihoods[i]`·`posterior_scale`.
struct Row<'a> {
    label: usize,
    scores: &'a [f32],
    powers: &'a [f32],
    likelihoods: &'a [f32],
    top: f32,
    posterior_scale: f32,
}

impl Posterior<'_> {
    pub(super) fn tally(&self, control: &Control) -> Result<Tally> {
        let classes = self.matrix.classes();
        let mut by_label = vec![0.0; classes * classes];
        let mut sharpness = Derivatives::default();
        let mut offsets = vec![Derivatives::default(); classes];
        self.for_each_row(control, |row| {
            let Row { scores, powers, likelihoods, top, posterior_scale, .. } = row;
            let mean = top * powers.iter().zip(scores).map(|(power, z)| power * z).sum::<f32>();
            let weight = (top * top) * (top * top);
            let counts = &mut by_label[row.label * classes..][..classes];
            let mut slope = 0.0;
            let mut variance = 0.0;
            for i in 0..classes {
                let p = powers[i] * top;
                let r = powers[i] * likelihoods[i] * posterior_scale;
                counts[i] += f64::from(r * weight);
                offsets[i].slope += f64::from(r - p);
                offsets[i].curvature += f64::from(p * (1.0 - p));
                slope += r * (scores[i] - mean);
                variance += p * (scores[i] - mean) * (scores[i] - mean);
            }
            sharpness.slope += f64::from(slope);
            sharpness.curvature += f64::from(variance);
        })?;
        let counts = Array2::from_shape_fn((classes, classes), |(i, y)| by_label[y * classes + i]);
        Ok(Tally { counts, sharpness, offsets })
    }

    pub(super) fn assessments(&self, control: &Control) -> Result<Vec<Assessment>> {
        let mut assessments = Vec::with_capacity(self.labels.len());
        self.for_each_row(control, |row| {
            let Row { label, powers, likelihoods, top, posterior_scale, .. } = row;
            let joint = |class: usize| f64::from(powers[class] * likelihoods[class]);
            let others = || (0..powers.len()).map(|i| if i == label { 0.0 } else { joint(i) });
            // Summing the other classes keeps small doubts apart, where 1 − r would round to 0.
            let wrong = others().sum::<f64>();
            let whole = wrong + joint(label);
            let class = argmax(others());
            assessments.push(Assessment {
                leader: Guess { class: argmax(powers), probability: top.into() },
                alternative: Guess { class, probability: joint(class) / whole },
                probability_wrong: wrong / whole,
                log_likelihood: libm::log(f64::from(top / posterior_scale)),
            });
        })?;
        Ok(assessments)
    }

    fn for_each_row(&self, control: &Control, mut visit: impl FnMut(Row)) -> Result<()> {
        let classes = self.matrix.classes();
        let by_label: Vec<_> = self.matrix.entries().t().iter().map(|&h| h as f32).collect();
        let sharpness = self.calibration.sharpness as f32;
        let offsets: Vec<_> = self.calibration.offsets.iter().map(|&b| b as f32).collect();
        let rows = BLOCK_VALUES.div_ceil(classes);
        let mut powers = Vec::new();
        for (scores, labels) in self.scores.chunks(rows * classes).zip(self.labels.chunks(rows)) {
            control.check()?;
            powers.resize(scores.len(), 0.0);
            for (powers, scores) in
                powers.chunks_exact_mut(classes).zip(scores.chunks_exact(classes))
            {
                let mut highest = f32::MIN;
                for ((power, z), b) in powers.iter_mut().zip(scores).zip(&offsets) {
                    *power = sharpness * z + b;
                    highest = highest.max(*power);
                }
                powers.iter_mut().for_each(|power| *power -= highest);
            }
            exponentials(&mut powers);
            let rows = powers.chunks_exact(classes).zip(scores.chunks_exact(classes));
            for ((powers, scores), &label) in rows.zip(labels) {
                let likelihoods = &by_label[label * classes..][..classes];
                let [total, joint] = (powers.iter().zip(likelihoods))
                    .fold([0.0, 0.0], |[total, joint], (power, h)| {
                        [total + power, joint + power * h]
                    });
                let [top, posterior_scale] = [total, joint].map(f32::recip);
                visit(Row { label, scores, powers, likelihoods, top, posterior_scale });
            }
        }
        Ok(())
    }
}

impl Calibration {
    /// Takes the scores as they are.
    pub(super) fn none(classes: usize) -> Self {
        Self { sharpness: 1.0, offsets: vec![0.0; classes], least_sharpness: 0.0 }
    }

    /// Keeps the boundaries between the classes, and makes them `factor` times as sharp.
    pub(super) fn sharpen(&mut self, factor: f64) {
        self.sharpness *= factor;
        self.offsets.iter_mut().for_each(|offset| *offset *= factor);
    }

    /// One bounded Newton step in ln t and in each offset, under normal priors about 0. The
    /// offsets' have a variance of 1.
    pub(super) fn improve(&mut self, tallies: &[Tally]) {
        let total = |of: &dyn Fn(&Tally) -> Derivatives| {
            let each = || tallies.iter().map(of);
            (each().map(|d| d.slope).sum::<f64>(), each().map(|d| d.curvature).sum::<f64>())
        };
        let t = self.sharpness;
        let (slope, curvature) = total(&|tally| tally.sharpness);
        let step =
            (slope * t - SHARPNESS_PRIOR * libm::log(t)) / (curvature * t * t + SHARPNESS_PRIOR);
        self.sharpness = (t * libm::exp(step.clamp(-0.5, 0.5))).max(self.least_sharpness);
        for (class, offset) in self.offsets.iter_mut().enumerate() {
            let (slope, curvature) = total(&|tally| tally.offsets[class]);
            // Only differences of offsets matter, and all move at once, so full steps would overshoot.
            *offset += (0.5 * (slope - *offset) / (curvature + 1.0)).clamp(-1.0, 1.0);
        }
    }
}

//! Alternates between fitting the scores, given the noise matrix, and the matrix, given the scores.
//! One of each is a *round*. The first rounds only recombine the plain scores. The last fit the
//! classifier again, if it is ours.

use hardcase_core::{Control, Result, mix};

use super::folds::sizes;
use super::mixture::Mixture;
use super::scorer::Scorer;
use super::shortlist::Shortlist;

/// The rounds, and the steps of expectation–maximisation in each. Both are tuned.
const ROUNDS: usize = 4;
pub(super) const STEPS: usize = 6;
/// The rows, shared evenly among the labels, on which the steps are taken. With ten classes they give
/// each entry of the matrix to ±0.02, and a last step on all rows does the rest.
const SAMPLE_ROWS: usize = 1 << 14;
/// The fewest rows of one label that are sampled, however many the classes are.
const LEAST_ROWS: usize = 32;

/// Some rows of each label, or all of them.
pub(super) struct Sample {
    rows: Vec<usize>,
    /// For each label, how many of its rows each one here stands for.
    pub(super) weights: Vec<f32>,
}

impl Sample {
    pub(super) fn new(labels: &[usize], classes: usize) -> Self {
        let most = (SAMPLE_ROWS / classes).max(LEAST_ROWS) as f32;
        let weight = |size: usize| (size as f32 / most).max(1.0);
        let weights: Vec<_> = sizes(labels, classes).into_iter().map(weight).collect();
        let draw = |row: usize| (mix(row as u64) >> 40) as f32 / (1 << 24) as f32;
        let rows = (0..labels.len()).filter(|&row| draw(row) * weights[labels[row]] < 1.0);
        Self { rows: rows.collect(), weights }
    }

    pub(super) fn of(&self, lists: &[Shortlist]) -> Vec<Shortlist> {
        self.rows.iter().map(|&row| lists[row]).collect()
    }
}

/// A model of the noise, with the scores of every row.
pub(super) struct Fitted {
    pub(super) mixture: Mixture,
    /// The scores of the label, from a classifier that took the other rows' labels as true.
    pub(super) plain: Vec<Shortlist>,
    /// The scores of the true class, under the noise.
    pub(super) corrected: Vec<Shortlist>,
}

impl Fitted {
    pub(super) fn of_scorer(
        scorer: &mut Scorer,
        sample: &Sample,
        control: &Control,
    ) -> Result<Self> {
        let refits = scorer.effort.refits;
        let fit = control.stage(1.0 / (refits + 1) as f64);
        let plain = scorer.plain(&fit)?;
        let mut mixture = from_nearness(&sample.of(&plain), sample, ROUNDS - refits, control)?;
        let mut corrected = Vec::new();
        for _ in 0..refits {
            corrected = scorer.corrected(&mixture.matrix(), &fit)?;
            round(&mut mixture, &sample.of(&corrected), sample, control)?;
        }
        Ok(Self::polished(mixture, plain, corrected))
    }

    pub(super) fn of_probabilities(
        plain: Vec<Shortlist>,
        sample: &Sample,
        control: &Control,
    ) -> Result<Self> {
        let mixture = from_nearness(&sample.of(&plain), sample, ROUNDS, control)?;
        let corrected = mixture.nearness(&plain);
        control.advance(1.0);
        Ok(Self::polished(mixture, plain, corrected))
    }

    fn polished(mut mixture: Mixture, plain: Vec<Shortlist>, corrected: Vec<Shortlist>) -> Self {
        mixture.improve(&corrected, &vec![1.0; mixture.classes()]);
        Self { mixture, plain, corrected }
    }

    /// The logarithm of the probability of each row's label.
    pub(super) fn log_likelihoods(&self) -> Vec<f32> {
        self.mixture.map(&self.corrected, |_, beliefs| libm::logf(beliefs.likelihood))
    }
}

/// The model after so many `rounds` on the `plain` scores of the rows of the `sample`.
fn from_nearness(
    plain: &[Shortlist],
    sample: &Sample,
    rounds: usize,
    control: &Control,
) -> Result<Mixture> {
    let mut mixture = Mixture::first_guess(plain, &sample.weights);
    for _ in 0..rounds {
        let rows = mixture.nearness(plain);
        round(&mut mixture, &rows, sample, control)?;
    }
    Ok(mixture)
}

fn round(
    mixture: &mut Mixture,
    rows: &[Shortlist],
    sample: &Sample,
    control: &Control,
) -> Result<()> {
    (0..STEPS).try_for_each(|_| control.check().map(|()| mixture.improve(rows, &sample.weights)))
}

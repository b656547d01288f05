//! A few rows whose true class someone checks, and what they show about all the rows.
//!
//! Rows are drawn one at a time, with known chances (`picking`). The answers calibrate each row's
//! evidence (`calibration`). The calibrated probabilities are then summed, and corrected by their errors
//! on the drawn rows, each weighted by how many rows it stands for (`total`). That total is right on
//! average however wrong the probabilities are: better ones only make its interval narrower.

mod calibration;
mod picking;
mod total;

use std::collections::BTreeMap;

use serde::Serialize;

use super::conclusion::summing_to;
use super::pooling::Tally;
use super::shortlist::{LABEL, REST, SLOTS};
use super::{Doubt, NoiseEstimate};
use calibration::{Calibration, Inputs};
use total::{Drawn, Total};

/// The parts into which the picks are cut. Each is judged by a calibration that did not see it.
const PARTS: usize = 5;

/// A row that was drawn for review.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// Its index among the labels.
    pub row: usize,
    /// How many times likelier it would have been, had all rows that were left had equal chances.
    pub weight: f32,
}

/// The rows that were drawn, and the answers so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// In the order of drawing. `None` stands for a pick that has been lost.
    pub picks: Vec<Option<Pick>>,
    /// The true class of some rows, or `None` if it is none of the classes. They need not be picks.
    pub answers: BTreeMap<usize, Option<usize>>,
}

/// What a review shows of the share of wrong labels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measured {
    /// A 95% interval.
    pub interval: [f64; 2],
    /// The rows that have an answer.
    pub answered: usize,
    /// Those of them whose label is wrong.
    pub wrong: usize,
    /// The interval rests on this many picks, from the first on.
    pub picks: usize,
    /// Those of them that have no answer. The interval allows for any.
    pub skipped: usize,
}

impl NoiseEstimate {
    /// The estimate after a `review`, whose picks may come from any estimate on the same labels.
    ///
    /// # Guarantee
    /// The interval assumes only that the answers are right. It holds for any noise, any scores and any
    /// rule by which answers are left out, and later picks may depend on earlier answers. Its level of
    /// 95% is approximate, as that of a mid-p interval is.
    ///
    /// # Panics
    /// If a row or a class is out of range, or there are more picks than rows.
    #[must_use]
    pub fn reviewed(mut self, review: &Review) -> Self {
        let (rows, classes) = (self.evidence.len(), self.matrix.classes());
        assert!(review.picks.len() <= rows, "no row is picked twice");
        let is_wrong = |row: usize| {
            review.answers.get(&row).map(|&class| class != Some(self.evidence[row].label.into()))
        };
        let picks = &review.picks[..review.usable_picks()];
        let inputs = Vec::from_iter(self.evidence.iter().map(|&evidence| Inputs::of(evidence)));

        // Answers may be left out for being right, so a skipped pick keeps the doubt that it had.
        let guess =
            |row: usize| is_wrong(row).map_or(self.doubts[row].probability_wrong, f64::from);
        let calibrated = |unseen: Option<usize>| {
            let seen = review.picks.iter().enumerate().filter(|(at, _)| Some(at % PARTS) != unseen);
            let example = |(at, pick): (usize, &Option<Pick>)| {
                let row = pick.as_ref()?.row;
                (at < picks.len() || is_wrong(row).is_some()).then(|| (inputs[row], guess(row)))
            };
            Calibration::fit(&Vec::from_iter(seen.filter_map(example)), classes)
        };
        let parts: [_; PARTS] = std::array::from_fn(|part| calibrated(Some(part)));
        let drawn = |(at, pick): (usize, &Option<Pick>)| {
            pick.map(|Pick { row, weight }| Drawn {
                weight: weight.into(),
                predicted: parts[at % PARTS].probability(&inputs[row]),
                is_wrong: is_wrong(row),
                guess: guess(row),
            })
        };
        let predicted = |row: usize| parts[row % PARTS].probability(&inputs[row]);
        let undrawn = (0..rows).map(predicted).sum::<f64>()
            - picks.iter().flatten().map(|pick| predicted(pick.row)).sum::<f64>();
        let total = Total::new(&Vec::from_iter(picks.iter().enumerate().map(drawn)), undrawn, rows);

        let answered = review.answers.len();
        let wrong = review.answers.keys().filter(|&&row| is_wrong(row) == Some(true)).count();
        let possible = |count: f64| count.clamp(wrong as f64, (rows - answered + wrong) as f64);
        let [low, high] = total.interval.map(possible);
        let estimate = total.estimate.clamp(low, high);

        let calibration = calibrated(None);
        let open = (0..rows).filter(|row| !review.answers.contains_key(row));
        let odds = open.clone().map(|row| calibration.odds(&inputs[row])).collect();
        let skipped =
            picks.iter().filter(|pick| pick.and_then(|pick| is_wrong(pick.row)).is_none());
        let (picks, skipped) = (picks.len(), skipped.count());
        for (row, chance) in open.zip(summing_to(estimate - wrong as f64, odds)) {
            self.doubts[row] = self.evidence[row].doubt(chance);
        }
        for (&row, &class) in &review.answers {
            let evidence = self.evidence[row];
            let likely = class.unwrap_or(evidence.rival.into());
            let probability_wrong = f64::from(likely != usize::from(evidence.label));
            self.doubts[row] = Doubt { likely, probability_wrong };
        }
        self.matrix = Tally::matrix(&self.tally(review).pooled());
        self.flip_rate = estimate / rows as f64;
        let interval = [low, high].map(|count| count / rows as f64);
        self.measured = Some(Measured { interval, answered, wrong, picks, skipped });
        self
    }

    /// The expected counts under the doubts. A wrong label hides its rival class as often as it did in
    /// the review, and otherwise any class.
    fn tally(&self, review: &Review) -> Tally {
        let classes = self.matrix.classes();
        // One wrong row whose class is its rival stands in for an empty review.
        let (mut of_rival, mut flips) = (1.0, 1.0);
        for &Pick { row, weight } in review.picks.iter().flatten() {
            let [label, rival] =
                [self.evidence[row].label, self.evidence[row].rival].map(usize::from);
            if let Some(&Some(class)) =
                review.answers.get(&row).filter(|&&class| class != Some(label))
            {
                flips += weight;
                of_rival += if class == rival { weight } else { 0.0 };
            }
        }
        let mut tally = Tally::new(classes);
        for (row, (evidence, doubt)) in self.evidence.iter().zip(&self.doubts).enumerate() {
            let (class, share) = match review.answers.get(&row) {
                Some(None) => continue,
                Some(&Some(class)) => (class as u16, 1.0),
                None => (evidence.rival, of_rival / flips),
            };
            let wrong = doubt.probability_wrong as f32;
            let (mut listed, mut weights) = ([classes as u16; SLOTS], [0.0; SLOTS]);
            (listed[LABEL], weights[LABEL]) = (evidence.label, 1.0 - wrong);
            (listed[LABEL + 1], weights[LABEL + 1]) = (class, wrong * share);
            weights[REST] = wrong * (1.0 - share);
            tally.add(listed, weights);
        }
        tally
    }
}

impl Review {
    /// How many picks, from the first on, give the narrowest interval.
    ///
    /// Any number of first picks is a fair sample, but the answered ones alone are not. So a pick that
    /// was skipped widens the interval by its weight, and m picks give about 1/√m + 3/m beside that.
    fn usable_picks(&self) -> usize {
        let mut skipped = 0.0;
        let narrowness = self.picks.iter().zip(1..).map(|(pick, count)| {
            if pick.is_none_or(|pick| !self.answers.contains_key(&pick.row)) {
                skipped += pick.map_or(1.0, |pick| f64::from(pick.weight));
            }
            -(skipped + 3.0) / f64::from(count) - f64::from(count).sqrt().recip()
        });
        (hardcase_core::argmax(narrowness) + 1).min(self.picks.len())
    }
}

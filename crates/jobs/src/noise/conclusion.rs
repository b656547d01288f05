//! From an estimate and its review to the result of the job.

use hardcase_core::{Control, Result, detached};
use hardcase_noise::{Doubt, NoiseEstimate, Review};
use hardcase_table::Reading;
use rayon::prelude::*;

use super::check::Check;
use super::infer::Infer;
use super::inferred::{ENOUGH_CONFIDENT_ROWS, Inferred, Reviewed, Scorer, Suspect};
use super::review::Labelled;

/// The most classes for which the estimate is audited, and for which the audit simulates its sampling
/// error. Beyond them, each would take longer than the estimate.
const MOST_AUDITED_CLASSES: usize = 100;
const MOST_SIMULATED_CLASSES: usize = 20;

impl Infer {
    pub(super) fn conclude(
        &self,
        mut estimate: NoiseEstimate,
        scorer: Scorer,
        labelled: &Labelled,
        review: Option<Review>,
        input: Reading,
        control: &Control,
    ) -> Result<Inferred> {
        // The folds are drawn from the seed itself.
        let seed = self.seed.child(1);
        let review = match review {
            Some(review) => {
                let review = labelled.with_picks(review, &self.reviewed, &estimate, seed)?;
                estimate = estimate.reviewed(&review);
                review
            }
            None => Review::default(),
        };
        control.check()?;
        let to_review = labelled.lines(review, self.review_rows, &estimate, seed);
        let NoiseEstimate { matrix, measured, confident_rows, doubts, .. } = estimate;

        // The bits of numbers that are not negative are in their order. So a suspect is sorted as one
        // integer: its probability, its place, its label and its likely class.
        let key = |(at, doubt): (usize, &Doubt)| {
            let rest = (at as u64) << 32 | (labelled.labels[at] << 16 | doubt.likely) as u64;
            u128::from(!doubt.probability_wrong.to_bits()) << 64 | u128::from(rest)
        };
        let mut keys = Vec::from_iter(doubts.iter().enumerate().map(key));
        let keys = detached(control, move |_| {
            keys.par_sort_unstable();
            Ok(keys)
        })?;
        let suspect = |&key: &u128| Suspect {
            row: labelled.rows[(key >> 32) as u32 as usize],
            label: ((key >> 16) as u16).into(),
            likely: (key as u16).into(),
            probability_wrong: f64::from_bits(!(key >> 64) as u64),
        };
        let suspects: Vec<_> = keys.par_iter().map(suspect).collect();

        let classes = labelled.classes.to_vec();
        let check = if classes.len() <= MOST_AUDITED_CLASSES {
            // Only the confident rows show the noise apart from the overlap.
            let sizes = confident_rows.iter().map(|&rows| rows.max(1) as u64).collect();
            let job = Check { seed: self.seed };
            Some(job.audit(
                matrix.clone(),
                classes.clone(),
                Some(sizes).filter(|_| classes.len() <= MOST_SIMULATED_CLASSES),
                true,
                control,
            )?)
        } else {
            control.advance(1.0);
            None
        };
        let unreliable =
            (0..classes.len()).filter(|&at| confident_rows[at] < ENOUGH_CONFIDENT_ROWS);
        Ok(Inferred {
            input,
            probabilities_input: None,
            matrix,
            rows: suspects.len(),
            scorer,
            disagreement: estimate.disagreement,
            signal: estimate.signal,
            unrecognised: estimate.unrecognised.iter().map(|&at| classes[at].clone()).collect(),
            may_be_overlap: estimate.may_be_overlap,
            flip_rate: estimate.flip_rate,
            flip_rate_interval: measured.map(|measured| measured.interval.to_vec()),
            review: measured.map(|measured| Reviewed {
                inputs: self.reviewed.iter().map(|sheet| sheet.reading.clone()).collect(),
                answered: measured.answered,
                wrong: measured.wrong,
                picks: measured.picks,
                skipped: measured.skipped,
            }),
            unreliable: unreliable.map(|at| classes[at].clone()).collect(),
            confident_rows,
            classes,
            check,
            suspected: suspects.partition_point(|row| row.probability_wrong > 0.5),
            suspects,
            to_review,
        })
    }
}

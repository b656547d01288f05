//! One stage of the Forster learner.

use hardcase_core::{Control, Result, argmax};
use hardcase_noise::{Classifier, Loss, NoiseMatrix, Softmax};
use ndarray::{Array2, ArrayView1, ArrayView2};

use crate::Forster;

/// The ridge on the summed loss. It only keeps the weights finite where the classes are separable.
const RIDGE: f64 = 1e-3;
/// The most passes over the rows. Later stages mend what a fit leaves near its boundaries.
const PASSES: usize = 150;

/// A linear classifier of the transformed rows, which is sure of about half of those that it saw.
#[derive(Clone, Debug)]
pub(super) struct Stage {
    forster: Forster,
    classifier: Classifier,
    /// It is sure of a row whose best score leads the next by this much.
    sure_lead: f64,
}

impl Stage {
    /// The stage, and the rows that it is not sure of.
    pub(super) fn fit(
        points: ArrayView2<f64>,
        labels: &[usize],
        noise: &NoiseMatrix,
        control: &Control,
    ) -> Result<(Self, Vec<usize>)> {
        let forster = Forster::fit(points);
        let ridge = Some(RIDGE / labels.len() as f64);
        let softmax = Softmax { ridge, max_passes: PASSES, ..Softmax::default() };
        let trained = softmax.train(
            &features(&forster, points).view(),
            labels,
            Loss::Forward(noise),
            control,
        )?;
        let mut stage = Self { forster, classifier: trained.classifier, sure_lead: 0.0 };
        let leads = Vec::from_iter(stage.leads(points).into_iter().map(|(_, lead)| lead));
        stage.sure_lead = *leads.clone().select_nth_unstable_by(leads.len() / 2, f64::total_cmp).1;
        let unsure = (0..leads.len()).filter(|&row| leads[row] < stage.sure_lead).collect();
        Ok((stage, unsure))
    }

    /// The class of each row, and whether the stage is sure of it.
    pub(super) fn answers(&self, points: ArrayView2<f64>) -> Vec<(usize, bool)> {
        self.leads(points)
            .into_iter()
            .map(|(class, lead)| (class, lead >= self.sure_lead))
            .collect()
    }

    /// The best class of each row, and how far its score is ahead of the next.
    fn leads(&self, points: ArrayView2<f64>) -> Vec<(usize, f64)> {
        let intercepts = ArrayView1::from(self.classifier.intercepts());
        let scores = features(&self.forster, points).dot(&self.classifier.weights()) + intercepts;
        let lead = |scores: ArrayView1<f64>| {
            let best = argmax(scores.iter().copied());
            let others = scores.iter().enumerate().filter(|&(class, _)| class != best);
            (
                best,
                scores[best] - others.fold(f64::NEG_INFINITY, |next, (_, &score)| next.max(score)),
            )
        };
        scores.rows().into_iter().map(lead).collect()
    }
}

/// The transformed rows. If all rows of a stage were 0, one constant column leaves it an intercept to fit.
fn features(forster: &Forster, points: ArrayView2<f64>) -> Array2<f64> {
    match forster.matrix().ncols() {
        0 => Array2::zeros((points.nrows(), 1)),
        _ => forster.apply(points),
    }
}

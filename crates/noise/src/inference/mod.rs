//! Wrong labels, and their noise matrix, from noisy labels alone and then from a few reviewed rows.
//!
//! A classifier gives each row a probability of each label without seeing its own (`folds`, `scorer`),
//! of which only the few largest are kept (`shortlist`). A model of random flips is fitted to those
//! (`mixture`, `pooling`), and the scores are made again under its matrix (`alternation`). What that
//! model and the plain scores say of a row is its evidence (`conclusion`). A review replaces the model's
//! rate by a measured one, and calibrates the evidence (`review`).
//!
//! Constants that are called *tuned* were set on the development tables of `docs/label-noise.md`.

mod alternation;
mod bends;
mod conclusion;
mod folds;
mod mixture;
mod pooling;
mod recognition;
mod review;
mod scorer;
mod shortlist;
mod span;

use hardcase_core::{Control, Result};
use serde::Serialize;

use alternation::{Fitted, Sample};
use bends::Bent;
use conclusion::Evidence;
pub use folds::Folds;
pub use recognition::Signal;
pub use review::{Measured, Pick, Review};
use scorer::{Effort, Scorer};
pub use shortlist::Shortlists;
use span::Span;

use crate::{Features, NoiseMatrix, Softmax};

/// The noise in labels of which none is known to be true, and what it implies for each row.
///
/// ```
/// use hardcase_core::{Control, Seed};
/// use hardcase_noise::{Folds, NoiseEstimate, Softmax};
/// use ndarray::Array2;
///
/// // Class 0 is on the left, and every third of its labels has been flipped.
/// let x = Array2::from_shape_fn((600, 1), |(row, _)| if row < 300 { -1.0 } else { 1.0 });
/// let y: Vec<_> = (0..600).map(|row| usize::from(row >= 300 || row % 3 == 0)).collect();
///
/// let folds = Folds::new(&y, 2, None, Seed::new(0))?;
/// let found = NoiseEstimate::from_features(&Softmax::default(), &x.view(), &folds, &Control::new())?;
/// assert!((found.matrix.row(0)[1] - 1.0 / 3.0).abs() < 0.03 && found.matrix.row(1)[0] < 0.02);
/// assert!(found.doubts[..300].iter().all(|doubt| doubt.likely == 0));
/// # Ok::<(), hardcase_core::Error>(())
/// ```
///
/// # Guarantee
/// None until it is [`reviewed`](Self::reviewed), since overlapping classes can give the same labels
/// as noise does. Until then it assumes that the label depends on the features only through the true
/// class, and that each class keeps its own label most often. The result is the same at any thread count.
///
/// # Cost
/// Memory for about 100 bytes a row and a few k × k matrices. From features, the time of 200 passes
/// of [`Softmax`], and up to as many again on bent features, or of 60 if they are [wide](Self::WIDE).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NoiseEstimate {
    /// The estimate of H.
    pub matrix: NoiseMatrix,
    /// The share of the labels that are wrong: the mean of the [`doubts`](Self::doubts).
    pub flip_rate: f64,
    /// What a review measured, if there was one.
    pub measured: Option<Measured>,
    /// The share of the labels that are not the held-out classifier's first choice.
    pub disagreement: f64,
    /// Whether that classifier had bent features.
    pub is_bent: bool,
    /// The classes that the scores do not tell from the others. No flip to their labels is inferred.
    pub unrecognised: Vec<usize>,
    /// What the scores tell about the labels.
    pub signal: Signal,
    /// Whether overlapping classes, with no wrong labels, explain the labels about as well.
    pub may_be_overlap: bool,
    /// For each class, the number of rows whose features alone give it a probability of 0.9 or more.
    pub confident_rows: Vec<usize>,
    /// One for each row. They are too many for a report, so it leaves them out.
    #[serde(skip)]
    pub doubts: Vec<Doubt>,
    #[serde(skip)]
    evidence: Vec<Evidence>,
}

/// How much one row's label is in doubt, given its features and the label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Doubt {
    /// The label, unless that is more likely wrong than right. Then it is the likeliest other class.
    pub likely: usize,
    /// The probability that the label is not the true class.
    pub probability_wrong: f64,
}

impl NoiseEstimate {
    /// With more numbers than this, the features are usually an embedding. A linear rule separates its
    /// classes in a few passes, and it is not bent.
    pub const WIDE: usize = 128;

    /// Tells the classes apart by softmax regression on `features`, with forward correction. At degree
    /// 1 it bends the features, if that alone predicts held-out labels better than noise does.
    ///
    /// # Errors
    /// As for [`Softmax::train`].
    ///
    /// # Panics
    /// If the folds do not have one label for each row.
    #[track_caller]
    pub fn from_features(
        settings: &Softmax,
        features: &dyn Features,
        folds: &Folds,
        control: &Control,
    ) -> Result<Self> {
        let sample = Sample::new(folds.labels, folds.classes);
        let scorer = |features, effort| Scorer::new(settings, features, folds, effort, control);
        if let Some(span) = Span::new(settings, features, control)? {
            let mut scorer = Scorer::new(&span.settings, &span, folds, Effort::USUAL, control)?;
            return Fitted::of_scorer(&mut scorer, &sample, control)?.conclude(&sample, control);
        }
        let is_wide = features.numbers() > Self::WIDE;
        let bent = if settings.degree == 1 && !is_wide { Bent::new(features) } else { None };
        let share = control.stage(if bent.is_some() { 0.25 } else { 1.0 });
        let effort = if is_wide { Effort::WIDE } else { Effort::USUAL };
        let linear = Fitted::of_scorer(&mut scorer(features, effort)?, &sample, &share)?;
        let Some(bent) = bent else { return linear.conclude(&sample, control) };

        let mut scorer = scorer(&bent, effort)?;
        if !scorer.beats(&linear.log_likelihoods(), &control.stage(0.3))? {
            control.advance(0.45);
            return linear.conclude(&sample, control);
        }
        let fitted = Fitted::of_scorer(&mut scorer, &sample, &control.stage(0.45))?;
        Ok(Self { is_bent: true, ..fitted.conclude(&sample, control)? })
    }

    /// Tells the classes apart by how near each row's `probabilities` are to each row of the matrix.
    ///
    /// # Errors
    /// If it is cancelled.
    pub fn from_probabilities(probabilities: Shortlists, control: &Control) -> Result<Self> {
        let Shortlists { classes, rows } = probabilities;
        let sample = Sample::new(&Vec::from_iter(rows.iter().map(|row| row.label())), classes);
        Fitted::of_probabilities(rows, &sample, control)?.conclude(&sample, control)
    }
}

//! A noise matrix from noisy labels alone.
//!
//! A classifier scores each row without seeing its label (`folds`). The scores and the label give a
//! probability of each true class (`posterior`), and so expected counts of each class with each label.
//! Those are smoothed into a matrix (`pooling`), under which the classifier is fitted again
//! (`alternation`).
//!
//! That is done for three models: no noise, symmetric noise and any noise. Their results are averaged
//! (`explanation`), unless the scores show well separated classes (`clusters`). When the scores come
//! from a user's probabilities, the matrix is also counted from the surest rows (`anchors`).
//!
//! Constants that are called *tuned* were set on the development tables of `docs/label-noise.md`.

mod alternation;
mod anchors;
mod clusters;
mod explanation;
mod folds;
mod pooling;
mod posterior;

use faer::{Accum, MatMut, Par, linalg::matmul::matmul};
use hardcase_core::{Control, Result};
use ndarray::{ArrayView2, Axis};
use serde::Serialize;

use alternation::{Alternation, Scorer};
pub use explanation::Doubt;
use folds::Fold;
pub use folds::Folds;

use crate::algebra::to_faer;
use crate::softmax::{Targets, Training, room_for};
use crate::{Features, Loss, NoiseMatrix, Softmax};

/// The passes over the data in a fold's first fit, which starts from zero weights. Tuned.
const FIRST_PASSES: usize = 20;
/// The passes in each later fit of that fold, which starts from the previous weights. Tuned.
const LATER_PASSES: usize = 8;
/// The probability, shared evenly among the classes, that is added to each row of a user's
/// probabilities. Random forests give exact zeros, whose logarithm would be infinite.
const PROBABILITY_FLOOR: f64 = 1e-4;
/// The multiply-adds between two checks for cancellation: a few milliseconds.
const WORK_PER_STEP: usize = 1 << 26;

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
/// assert!((found.matrix.row(0)[1] - 1.0 / 3.0).abs() < 0.02 && found.matrix.row(1)[0] < 0.02);
/// assert!(found.doubts[0].probability_wrong > 0.9 && found.doubts[1].probability_wrong < 0.1);
/// # Ok::<(), hardcase_core::Error>(())
/// ```
///
/// # Guarantee
/// None without assumptions, since overlapping classes can give the same labels as noise does. It
/// assumes that the label depends on the features only through the true class, that each class
/// keeps its own label most often, and that the true class follows a softmax of the scores. The
/// result is the same at any thread count.
///
/// # Cost
/// Memory for a k × k matrix in each of five folds, and for a score in each row and class. From
/// features, the time of about 340 passes of [`Softmax`].
///
/// # Method
/// The matrix maximises the likelihood of held-out labels, since in sample a classifier explains
/// wrong labels by overfitting. The scores are calibrated along with it, so that overlap is not
/// counted as noise. Unless the classes lie apart, the estimates for no noise, symmetric noise and
/// any noise are averaged by how well they predict those labels.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NoiseEstimate {
    /// The estimate of H.
    pub matrix: NoiseMatrix,
    /// Whether overlapping classes, with no wrong labels, explain the labels about as well.
    pub may_be_overlap: bool,
    /// For each class, the number of rows whose features alone give it a probability of 0.9 or more.
    pub confident_rows: Vec<usize>,
    /// One for each row. They are too many for a report, so it leaves them out.
    #[serde(skip)]
    pub doubts: Vec<Doubt>,
}

impl NoiseEstimate {
    /// Tells the classes apart by softmax regression on `features`, with forward correction.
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
        let loss = Loss::Plain { classes: folds.classes };
        let training = Training::new(settings, features, folds.labels, loss, control)?;
        let training = &training;
        let scorer = |fold| -> Box<Scorer> {
            let labels = folds.labels_without(fold);
            let mut weights = training.zero_weights();
            let mut passes = FIRST_PASSES;
            Box::new(move |matrix, control| {
                let targets = Targets::new(Loss::Forward(matrix), control)?;
                weights = training.descend(&labels, &targets, &weights, passes, control)?.weights;
                passes = LATER_PASSES;
                Ok(training.scores(&weights, &fold.rows, control)?)
            })
        };
        Alternation::new(folds, folds.iter().map(scorer).collect()).run(control)
    }

    /// Tells the classes apart by how near a row of `probabilities` is to each row of the matrix.
    /// They are another classifier's probabilities of each label, from a fit that did not see the row.
    ///
    /// # Errors
    /// If it is cancelled, or the scores do not fit in memory.
    ///
    /// # Panics
    /// If there is not one row for each label, and one column for each class.
    #[track_caller]
    pub fn from_probabilities(
        probabilities: ArrayView2<f64>,
        folds: &Folds,
        control: &Control,
    ) -> Result<Self> {
        assert_eq!(probabilities.dim(), (folds.labels.len(), folds.classes), "rows by classes");
        let scorer = |fold| -> Box<Scorer> {
            Box::new(move |matrix, control| nearness(probabilities, fold, matrix, control))
        };
        Alternation::new(folds, folds.iter().map(scorer).collect()).run_with_anchors(control)
    }
}

/// −KL(hᵢ ‖ q) for each class i, and for the `probabilities` q of each row of the fold.
fn nearness(
    probabilities: ArrayView2<f64>,
    fold: &Fold,
    matrix: &NoiseMatrix,
    control: &Control,
) -> Result<Vec<f32>> {
    let classes = matrix.classes();
    let entropies = matrix.entropies();
    let floor = PROBABILITY_FLOOR / classes as f64;
    let mut scores = room_for(fold.rows.len() * classes)?;
    for rows in fold.rows.chunks((WORK_PER_STEP / (classes * classes)).clamp(16, 1024)) {
        control.check()?;
        let logs = probabilities.select(Axis(0), rows).mapv_into(|q| libm::log(q + floor));
        let mut block = entropies.repeat(rows.len());
        matmul(
            MatMut::from_row_major_slice_mut(&mut block, rows.len(), classes),
            Accum::Add,
            to_faer(logs.as_standard_layout().view()),
            to_faer(matrix.entries()).transpose(),
            1.0,
            Par::Seq,
        );
        scores.extend(block.iter().map(|&score| score as f32));
    }
    control.advance(1.0);
    Ok(scores)
}

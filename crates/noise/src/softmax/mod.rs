//! Softmax regression, plain or corrected for a known noise matrix.

mod bulk;
mod classifier;
mod column;
mod design;
mod features;
mod kernel;
mod lbfgs;
mod lift;
mod objective;
mod outliers;
mod penalty;
mod tiling;
mod training;

use hardcase_core::{Control, ErrorKind};
use ndarray::ArrayView2;
use serde::Serialize;

pub use bulk::Bulk;
pub(crate) use bulk::sample;
pub use classifier::Classifier;
pub use features::{Features, Indicators};
pub(crate) use kernel::{Targets, exponentials};
pub(crate) use penalty::STRONGEST;
pub(crate) use training::Training;

use crate::{LiftError, NoiseMatrix};

/// The most weights that a fit may have. The optimiser keeps some sixty copies, which is then 4 GB.
const MAX_WEIGHTS: usize = 1 << 23;
/// The highest degree of a polynomial. At 64, a value 4 standard deviations out has a power of 2¹²⁸,
/// the limit of single precision.
const MAX_DEGREE: usize = 64;

/// What is minimised, where p is the softmax of the scores and y the observed label.
///
/// # Source
/// Patrini, Rozza, Menon, Nock and Qu, *Making Deep Neural Networks Robust to Label Noise*, 2017.
#[derive(Clone, Copy, Debug)]
pub enum Loss<'a> {
    /// −ln p_y, which takes the labels as true.
    Plain {
        /// The number of classes.
        classes: usize,
    },
    /// −ln (pH)_y, the likelihood of the noisy label. It takes any H, and is not convex.
    Forward(&'a NoiseMatrix),
    /// −Σⱼ (H⁻¹)_yj ln pⱼ, whose mean over the noise is the plain loss on the true class. It
    /// is convex, but has a larger variance than the forward loss.
    Backward(&'a NoiseMatrix),
}

impl Loss<'_> {
    fn classes(self) -> usize {
        match self {
            Self::Plain { classes } => classes,
            Self::Forward(matrix) | Self::Backward(matrix) => matrix.classes(),
        }
    }
}

/// Why a fit is refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum FitError {
    #[error("a fit needs rows, features and at least 2 classes")]
    Empty,
    #[error("row {row} has label {label}, but the classes are 0 to {}", classes - 1)]
    UnknownLabel { row: usize, label: usize, classes: usize },
    #[error("feature {column} holds a value that is too large, or not a number")]
    NotFinite { column: usize },
    #[error("the noise matrix is singular, so backward correction does not exist; forward does")]
    Singular,
    #[error("{classes} classes on {features} features are past the limit of {MAX_WEIGHTS} weights")]
    TooManyWeights { classes: usize, features: usize },
    #[error("the features and weights do not fit in this machine's memory")]
    OutOfMemory,
    #[error(
        "the degree must be from 1 to {MAX_DEGREE}, and the ridge and tolerance finite and not negative"
    )]
    BadSettings,
    #[error("a degree above 1 needs every feature as a number, and none as a sparse indicator")]
    LiftOfIndicators,
    #[error(transparent)]
    Lift(#[from] LiftError),
    #[error("the fit was cancelled")]
    Cancelled,
}

impl From<FitError> for hardcase_core::Error {
    fn from(error: FitError) -> Self {
        use FitError::*;
        let kind = match error {
            Empty | UnknownLabel { .. } | NotFinite { .. } => ErrorKind::Data,
            Singular => ErrorKind::Precondition,
            TooManyWeights { .. } | OutOfMemory | Lift(_) => ErrorKind::Limit,
            BadSettings | LiftOfIndicators => ErrorKind::Parameter,
            Cancelled => ErrorKind::Cancelled,
        };
        Self::new(kind, error)
    }
}

/// The settings of softmax regression. The defaults need no scaling or tuning.
///
/// ```
/// use hardcase_noise::{Loss, NoiseMatrix, Softmax};
/// use ndarray::Array2;
///
/// // Three in five labels of class 0, on the left, have been flipped.
/// let noise = NoiseMatrix::new(ndarray::array![[0.4, 0.6], [0.0, 1.0]])?;
/// let x = Array2::from_shape_fn((200, 1), |(row, _)| if row < 100 { -1.0 } else { 1.0 });
/// let y: Vec<_> = (0..200).map(|row| usize::from(row >= 40)).collect();
///
/// let left = |loss| Softmax::default().fit(x.view(), &y, loss).map(|fit| fit.classifier.predict(x.view())[0]);
/// assert_eq!(left(Loss::Plain { classes: 2 })?, 1);
/// assert_eq!(left(Loss::Forward(&noise))?, 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Guarantee
/// The result is the same at any thread count. Without [`ridge`](Self::ridge), it does not depend
/// on the unit or the origin of any feature, up to rounding, and no row has unbounded influence.
/// [`Trained::converged`] says how near the result is to the optimum.
///
/// # Cost
/// Each step is one pass over a single-precision copy of the features, with 2·k multiply-adds a
/// value. Sums across blocks of rows, and the optimiser (L-BFGS), are in double precision.
///
/// # Source
/// The weights of outlying rows are Mallows's, which depend on the features alone and so leave a
/// correct model unbiased. A row is judged by its farthest feature, not by its Mahalanobis distance.
#[derive(Clone, Copy, Debug)]
pub struct Softmax {
    /// Fits a polynomial of this degree, by the Veronese map of the standardised features.
    pub degree: usize,
    /// Adds `ridge`·‖W‖²/2 to the mean loss; scikit-learn's C is 1/(`ridge`·rows), or
    /// 2/(`ridge`·rows) with two classes, for which it keeps only the difference of their weights.
    ///
    /// By default each weight is instead penalised in units of its feature's typical deviation
    /// from the mean, E d²/E|d|. In standard deviations, the weight of an indicator that is seldom
    /// 1 would be all but free. That penalty is strong on small weights and grows only as the logarithm of large ones,
    /// so the data sets their size. By default, too, a row that reaches r times as far as the
    /// [`Bulk`] of a feature has weight 1/r in the loss, or 1/r² if giving up such rows predicts
    /// the labels better. With a ridge, every row has weight 1.
    pub ridge: Option<f64>,
    /// The fit goes on until it has [converged](Trained::converged) and no derivative of the loss, per
    /// standard deviation of a feature, is larger than this.
    pub tolerance: f64,
    /// The most passes over the data.
    pub max_passes: usize,
}

/// A trained classifier, and how the training went.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trained {
    /// Predicts the true class. It is stored on its own, so the report leaves it out.
    #[serde(skip)]
    pub classifier: Classifier,
    /// The mean loss, with the penalty.
    pub loss: f64,
    /// Whether a duality gap proves that no model within a distance of 1,000 has a loss that is
    /// lower by over 0.001. That is at the default tolerance: the distance is proportional to it,
    /// and the loss to its square. The distance is Euclidean, in score per standard deviation of a
    /// feature without its outliers, and an intercept counts a hundredfold.
    ///
    /// The proof needs convexity. So under the default penalty it holds for the ridge that has the
    /// same gradient. Under forward correction this only means that the gradient has vanished.
    pub converged: bool,
    /// The passes over the data.
    pub passes: usize,
    /// The rows that hold a value outside the [`Bulk`] of its feature, in ascending order.
    pub outlying_rows: Vec<usize>,
}

impl Default for Softmax {
    fn default() -> Self {
        Self { degree: 1, ridge: None, tolerance: 1e-5, max_passes: 5000 }
    }
}

impl Softmax {
    /// [`train`](Self::train) on an array, to the end.
    ///
    /// # Errors
    /// Those of `train`.
    ///
    /// # Panics
    /// If there is not one label for each row.
    #[track_caller]
    pub fn fit(
        &self,
        features: ArrayView2<f64>,
        labels: &[usize],
        loss: Loss,
    ) -> Result<Trained, FitError> {
        self.train(&features, labels, loss, &Control::new())
    }

    /// Trains on all threads. Forward correction is not convex, so it starts from a short convex fit
    /// to the probability of each class given the label.
    ///
    /// # Errors
    /// If the settings are out of range, the data is empty or not finite, a label is not a class,
    /// the weights or the monomials are too many, a degree above 1 meets indicators, backward correction meets a
    /// singular matrix, or it is cancelled.
    ///
    /// # Panics
    /// If there is not one label for each row.
    #[track_caller]
    pub fn train(
        &self,
        features: &dyn Features,
        labels: &[usize],
        loss: Loss,
        control: &Control,
    ) -> Result<Trained, FitError> {
        Training::new(self, features, labels, loss, control)?.run(labels, loss, control)
    }

    fn check(
        &self,
        features: &dyn Features,
        labels: &[usize],
        classes: usize,
    ) -> Result<(), FitError> {
        let sound = |x: f64| x.is_finite() && x >= 0.0;
        if !(1..=MAX_DEGREE).contains(&self.degree)
            || !sound(self.tolerance)
            || !self.ridge.is_none_or(sound)
        {
            return Err(FitError::BadSettings);
        }
        let indicators = features.indicators().count;
        if self.degree > 1 && indicators > 0 {
            return Err(FitError::LiftOfIndicators);
        }
        if labels.is_empty() || features.numbers() + indicators == 0 || classes < 2 {
            return Err(FitError::Empty);
        }
        match labels.iter().position(|&label| label >= classes) {
            Some(row) => Err(FitError::UnknownLabel { row, label: labels[row], classes }),
            None => Ok(()),
        }
    }
}

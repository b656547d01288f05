//! Features that are laid out once, and then fitted under any labels, loss and starting weights.

use hardcase_core::{Control, check_memory};
use ndarray::Array2;

use super::design::Design;
use super::kernel::Targets;
use super::lbfgs::Objective;
use super::lift::{Lift, Lifted};
use super::objective::PenalisedLoss;
use super::outliers::Weighting;
use super::penalty::Penalty;
use super::{Classifier, Features, FitError, Loss, MAX_WEIGHTS, Softmax, Trained, lbfgs};
use crate::NoiseMatrix;

/// The passes over the data, on a convex loss, that give forward correction its starting weights.
/// It was set on the development tables of `docs/label-noise.md`.
const STARTING_PASSES: usize = 5;
/// The tolerance to which two weightings of the outliers are fitted before they are compared.
/// It leaves the loss within 0.1 of its least value, and usually within 0.001.
const ROUGH_TOLERANCE: f64 = 1e-4;
/// The share of the labels that are taken to be random when two weightings are compared. With k
/// classes it caps the loss of a row at ln(100k), a few times what a misclassified row usually costs.
const CONTAMINATION: f64 = 0.01;

/// The features in the kernel's layout, with the penalty that suits them.
pub(crate) struct Training<'a> {
    settings: Softmax,
    classes: usize,
    lift: Option<Lift>,
    design: Design<'a>,
    penalty: Penalty,
}

/// The weights at which a descent ended. The other fields are those of [`Trained`].
pub(crate) struct Descent {
    /// A row for each column of the design, and a column for each class.
    pub(crate) weights: Array2<f64>,
    loss: f64,
    converged: bool,
    passes: usize,
}

impl<'a> Training<'a> {
    /// Checks the settings and the `labels`, and lays out the features. Of the `loss`, only the number
    /// of classes and whether it is backward correction matter here.
    #[track_caller]
    pub(crate) fn new(
        settings: &Softmax,
        features: &'a dyn Features,
        labels: &[usize],
        loss: Loss,
        control: &Control,
    ) -> Result<Self, FitError> {
        assert_eq!(features.row_count(), labels.len(), "one label for each row");
        let classes = loss.classes();
        settings.check(features, labels, classes)?;
        let indicators = features.indicators();
        let degree = settings.degree;
        let lift = (degree > 1).then(|| Lift::new(features, degree, control)).transpose()?;
        let features = match &lift {
            Some(lift) => &Lifted(lift, features),
            None => features,
        };
        let columns = features.numbers() + indicators.count;
        if classes.saturating_mul(columns + 1) > MAX_WEIGHTS {
            return Err(FitError::TooManyWeights { classes, features: columns });
        }
        let mut design = Design::new(features, indicators, control)?;
        if settings.ridge.is_none() {
            design.weigh_outliers(Weighting::Bounded);
        }
        let penalty = Penalty::new(settings.ridge, &design, loss);
        Ok(Self { settings: *settings, classes, lift, design, penalty })
    }

    pub(crate) fn zero_weights(&self) -> Array2<f64> {
        Array2::zeros((self.design.columns.len(), self.classes))
    }

    /// The whole fit, from zero weights.
    pub(super) fn run(
        mut self,
        labels: &[usize],
        loss: Loss,
        control: &Control,
    ) -> Result<Trained, FitError> {
        let Softmax { ridge, max_passes, .. } = self.settings;
        let targets = Targets::new(loss, control)?;
        let unreported = control.stage(0.0);
        let mut found =
            Descent { weights: self.zero_weights(), loss: 0.0, converged: false, passes: 0 };
        let most = STARTING_PASSES.min(max_passes / 2);
        if let Loss::Forward(matrix) = loss
            && most > 0
        {
            let convex = Targets::posterior(matrix);
            found = self.descend(labels, &convex, &found.weights, most, &unreported)?;
        }
        let mut passes = found.passes;
        let most = (max_passes - passes) / 4;
        if ridge.is_none() && !self.design.outliers.rows.is_empty() && most > 1 {
            found =
                self.choose_weighting(labels, loss, &targets, &found.weights, most, &unreported)?;
            passes += found.passes;
        }
        let Descent { weights, loss, converged, passes: last } =
            self.descend(labels, &targets, &found.weights, max_passes - passes, control)?;
        let classifier = Classifier::new(self.lift, &self.design.columns, weights);
        Ok(Trained {
            classifier,
            loss,
            converged,
            passes: passes + last,
            outlying_rows: self.design.outliers.rows,
        })
    }

    /// Fits roughly under two weightings of the outliers, in at most `max_passes` each, and keeps one.
    ///
    /// Outliers that are many, or that tell their class, should be heeded: new rows will have them
    /// too. A few that contradict the rest should be given up, since even a bounded pull can outweigh
    /// a faint signal. A loss that caps the cost of each row values both rightly. It is not convex,
    /// so it only judges between the two fits.
    fn choose_weighting(
        &mut self,
        labels: &[usize],
        loss: Loss,
        targets: &Targets,
        start: &Array2<f64>,
        max_passes: usize,
        control: &Control,
    ) -> Result<Descent, FitError> {
        let noise = match loss {
            Loss::Plain { classes } => NoiseMatrix::identity(classes).contaminated(CONTAMINATION),
            Loss::Forward(matrix) | Loss::Backward(matrix) => matrix.contaminated(CONTAMINATION),
        };
        let capped = Targets::new(Loss::Forward(&noise), control)?;
        let mut attempt = |weighting, start: &Array2<f64>| {
            self.design.weigh_outliers(weighting);
            let rough = PenalisedLoss {
                tolerance: ROUGH_TOLERANCE,
                ..self.objective(labels, targets, control)
            };
            let found = minimise(&rough, start, max_passes - 1)?;
            self.design.weigh_outliers(Weighting::Full);
            let point = found.weights.flatten().into_owned();
            Ok::<_, FitError>((self.objective(labels, &capped, control).evaluate(&point).0, found))
        };
        let (cost_heeded, heeded) = attempt(Weighting::Bounded, start)?;
        let (cost_given_up, given_up) = attempt(Weighting::Redescending, &heeded.weights)?;
        let passes = heeded.passes + given_up.passes + 2;
        let (weighting, kept) = if cost_given_up < cost_heeded {
            (Weighting::Redescending, given_up)
        } else {
            (Weighting::Bounded, heeded)
        };
        self.design.weigh_outliers(weighting);
        Ok(Descent { passes, ..kept })
    }

    fn objective<'b>(
        &'b self,
        labels: &'b [usize],
        targets: &'b Targets,
        control: &'b Control,
    ) -> PenalisedLoss<'b> {
        let Self { design, penalty, settings, .. } = self;
        PenalisedLoss { design, penalty, labels, targets, tolerance: settings.tolerance, control }
    }

    /// Minimises the penalised loss from `start`. Under forward correction, a row whose label is the
    /// number of classes is left out.
    pub(crate) fn descend(
        &self,
        labels: &[usize],
        targets: &Targets,
        start: &Array2<f64>,
        max_passes: usize,
        control: &Control,
    ) -> Result<Descent, FitError> {
        minimise(&self.objective(labels, targets, control), start, max_passes)
    }

    /// The scores of `rows`, which are in ascending order, row by row. Each is multiplied by its
    /// row's weight, so that no outlier dominates what is estimated from them.
    pub(crate) fn scores(
        &self,
        weights: &Array2<f64>,
        rows: &[usize],
        control: &Control,
    ) -> Result<Vec<f32>, FitError> {
        let mut scores = self.design.scores(weights.view(), rows, control)?;
        for (row, weight) in self.design.outliers.weights() {
            if let Ok(at) = rows.binary_search(&row) {
                scores[at * self.classes..][..self.classes].iter_mut().for_each(|z| *z *= weight);
            }
        }
        Ok(scores)
    }
}

fn minimise(
    objective: &PenalisedLoss,
    start: &Array2<f64>,
    max_passes: usize,
) -> Result<Descent, FitError> {
    check_memory(lbfgs::bytes_needed(start.len(), max_passes), "the weights")
        .map_err(|_| FitError::OutOfMemory)?;
    let found =
        lbfgs::minimise(objective, start.flatten().into_owned(), max_passes, objective.control);
    if objective.control.is_cancelled() {
        return Err(FitError::Cancelled);
    }
    Ok(Descent {
        weights: found.point.into_shape_with_order(start.dim()).expect("it has that size"),
        loss: found.value,
        converged: found.converged,
        passes: found.evaluations,
    })
}

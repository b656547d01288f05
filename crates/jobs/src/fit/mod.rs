//! Softmax regression on a table, corrected for the noise in its labels.

mod report;

use hardcase_core::text::counted;
use hardcase_core::{Control, Error, Result, Seed, detached};
use hardcase_io::LabelledMatrix;
use hardcase_noise::{Classifier, Loss, Softmax};
use hardcase_table::{Column, Reading, Table};
use serde::{Deserialize, Serialize};

use crate::Model;
use crate::model::Rule;
use crate::model::linear::{LinearRule, Rows, Term, reading_of};
use crate::noise::matching::Matched;
use crate::noise::{Infer, Inferred};

/// The share of the work that is estimating the noise, if that is asked for.
const ESTIMATE_SHARE: f64 = 0.85;

/// Trains a multiclass linear classifier. Numbers are features as they are, with the mean in each
/// gap and an indicator of the gaps. Categories get one indicator for each.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Fit {
    /// The noise in the labels. Without it they are taken as true.
    #[serde(skip)]
    pub matrix: Option<LabelledMatrix>,
    /// Estimate the noise from the table, as `noise estimate` does. The model is the one that the
    /// estimate gives as a matrix.
    pub estimate_noise: bool,
    /// The seed of that estimate.
    pub seed: Seed,
    /// How the loss is corrected for the noise. Forward, the default, maximises the likelihood of
    /// the noisy labels. Backward weights the loss by H⁻¹, so the matrix must be invertible.
    pub correction: Option<Correction>,
    /// Fit polynomials of this degree in the standardised features.
    pub degree: usize,
    /// Add ridge·‖W‖²/2 to the mean loss, in place of a penalty that adapts to the table. scikit-
    /// learn's C is 1/(ridge·rows), or 2/(ridge·rows) with two classes.
    pub ridge: Option<f64>,
    /// Give up after this many passes over the data, and say so.
    pub max_passes: usize,
    /// List each feature's weight in each class, in the feature's own unit.
    pub weights: bool,
}

/// How a loss allows for noisy labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Correction {
    /// The likelihood of the noisy labels.
    Forward,
    /// An unbiased estimate of the clean loss. It needs an invertible matrix.
    Backward,
}

/// A trained model, and how the training went.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Fitted {
    /// The model.
    #[serde(skip)]
    pub model: Model,
    /// How the table was read, and what was made of its words and gaps.
    pub input: Reading,
    /// How the matrix was read, and matched with the table's classes.
    pub matrix_input: Option<Reading>,
    /// The noise, if it was estimated.
    pub noise: Option<Inferred>,
    /// The classes: the table's, and any that only the matrix has.
    pub classes: Vec<String>,
    /// The rows that it was trained on.
    pub rows: usize,
    /// The number of weights for each class, beside its intercept.
    pub features: usize,
    /// The degree of the polynomials.
    pub degree: usize,
    /// The correction, if there is a matrix.
    pub correction: Option<Correction>,
    /// Whether that matrix is singular, so that the labels may not determine the classes.
    pub singular: bool,
    /// The mean loss, with the penalty.
    pub loss: f64,
    /// Whether the gradient shows that no nearby model has a clearly lower loss.
    pub converged: bool,
    /// The passes over the data.
    pub passes: usize,
    /// The share of the training labels, noisy as they may be, that the model predicts.
    pub agreement: f64,
    /// The weights, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<Weights>,
}

/// A class's score is its intercept plus each feature times its weight. The highest score wins.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Weights {
    /// What each feature stands for. Past degree 1 they are products of standardised features.
    pub names: Vec<String>,
    /// For each feature, its weight in each class.
    pub values: Vec<Vec<f64>>,
    /// The intercept of each class.
    pub intercepts: Vec<f64>,
}

impl Default for Fit {
    fn default() -> Self {
        let Softmax { degree, ridge, max_passes, .. } = Softmax::default();
        Self {
            matrix: None,
            estimate_noise: false,
            seed: Seed::default(),
            correction: None,
            degree,
            ridge,
            max_passes,
            weights: false,
        }
    }
}

impl Fit {
    /// Trains on `table`.
    ///
    /// # Errors
    /// If an option is out of range, the noise is both given and to be estimated, a feature is an identifier, the matrix does not fit the
    /// table's classes or is singular under backward correction, the weights or the lift pass their
    /// limits, or the job is cancelled.
    pub fn run(&self, table: &Table, control: &Control) -> Result<Fitted> {
        if !self.estimate_noise {
            return self.train(table, self.matrix.as_ref(), control);
        }
        if self.matrix.is_some() {
            return Err(Error::parameter("the noise is either given as a matrix or estimated"));
        }
        let Self { seed, degree, ridge, .. } = *self;
        let noise = Infer { seed, degree, ridge, ..Infer::default() }
            .run(table, &control.stage(ESTIMATE_SHARE))?;
        let rest = control.stage(1.0 - ESTIMATE_SHARE);
        let fitted = self.train(table, Some(&noise.labelled_matrix()), &rest)?;
        Ok(Fitted { matrix_input: None, noise: Some(noise), ..fitted })
    }

    fn train(
        &self,
        table: &Table,
        matrix: Option<&LabelledMatrix>,
        control: &Control,
    ) -> Result<Fitted> {
        if self.correction.is_some() && matrix.is_none() {
            return Err(Error::parameter("a correction needs a noise matrix")
                .with_hint("matrix", "gives one"));
        }
        table.check_features()?;
        let own_classes = table.labels().classes();
        let matched = matrix.map(|matrix| Matched::new(matrix, own_classes)).transpose()?;
        let classes = matched.as_ref().map_or(own_classes, |matched| &matched.classes).to_vec();
        let place =
            |&class: &usize| matched.as_ref().map_or(class, |matched| matched.places[class]);
        let labels: Vec<_> = table.labels().indices().iter().map(place).collect();
        let matrix = matched.as_ref().map(|matched| &matched.matrix);
        let correction = matrix.map(|_| self.correction.unwrap_or(Correction::Forward));
        let loss = match matrix {
            Some(matrix) if correction == Some(Correction::Backward) => Loss::Backward(matrix),
            Some(matrix) => Loss::Forward(matrix),
            None => Loss::Plain { classes: classes.len() },
        };
        let singular = match matrix.cloned() {
            Some(matrix) => detached(control, move |_| Ok(matrix.inverse().is_none()))?,
            None => false,
        };

        let terms = Term::of_all(table, self.degree > 1, control)?;
        let rows =
            Rows::new(&terms, table.features(), control, |at, error| table.locate(at, error))?;
        let Self { degree, ridge, max_passes, .. } = *self;
        let settings = Softmax { degree, ridge, max_passes, ..Softmax::default() };
        let fit = settings.train(&rows, &labels, loss, &control.stage(0.98))?;
        let predicted = fit.classifier.classify(&rows, &control.stage(0.02))?;
        let agreeing = predicted.iter().zip(&labels).filter(|(a, b)| a == b).count();

        let mut input = reading_of(table);
        if ridge.is_none() && !fit.outlying_rows.is_empty() {
            let rows = counted(fit.outlying_rows.len(), "row");
            input.note(format!(
                "gave less weight to {rows} with a value far from the rest of its column"
            ));
        }
        let features = fit.classifier.weights().nrows();
        let weights = self.weights.then(|| Weights::new(table.features(), &terms, &fit.classifier));
        let rule = Rule::Linear(LinearRule { terms, classifier: fit.classifier });
        Ok(Fitted {
            model: Model::new(table.schema().clone(), classes.clone(), rule)?,
            input,
            noise: None,
            matrix_input: matched.map(|matched| matched.reading),
            classes,
            rows: table.rows(),
            features,
            degree,
            correction,
            singular,
            loss: fit.loss,
            converged: fit.converged,
            passes: fit.passes,
            agreement: agreeing as f64 / table.rows() as f64,
            weights,
        })
    }
}

impl Weights {
    fn new(columns: &[Column], terms: &[Term], classifier: &Classifier) -> Self {
        let mut named: Vec<_> = terms.iter().zip(columns).collect();
        named.sort_by_key(|(term, _)| term.is_sparse());
        let mut names: Vec<_> =
            named.iter().flat_map(|(term, column)| term.names(column.name())).collect();
        if let Some(monomials) = classifier.monomials() {
            let product = |factors: &Vec<usize>| match &factors[..] {
                [] => "1".into(),
                _ => factors.iter().map(|&at| &*names[at]).collect::<Vec<_>>().join(" × "),
            };
            names = monomials.iter().map(product).collect();
        }
        let values = classifier.weights().rows().into_iter().map(|row| row.to_vec()).collect();
        Self { names, values, intercepts: classifier.intercepts().to_vec() }
    }
}

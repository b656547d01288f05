//! A trained multiclass classifier: linear, or linear after a Veronese lift.

use faer::{Accum, MatMut, Par, linalg::matmul::matmul};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::FitError;
use super::design::{Column, centres};
use crate::Veronese;
use crate::algebra::to_faer;

/// Values that one thread scores at a time.
const VALUES_PER_TASK: usize = 1 << 16;

/// Predicts the class with the highest score, and the first of them in a tie.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Classifier {
    lift: Option<Lift>,
    /// One row for each (lifted) feature, and one column for each class.
    weights: Array2<f64>,
    intercepts: Vec<f64>,
}

/// The Veronese map of standardised features, whose powers are far from collinear.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Lift {
    means: Array1<f64>,
    scales: Array1<f64>,
    map: Veronese,
}

impl Lift {
    pub(super) fn new(features: ArrayView2<f64>, degree: usize) -> Result<Self, FitError> {
        let map = Veronese::new(features.ncols(), degree)?;
        map.check_rows(features.nrows() as u64)?;
        let columns = centres(features)?;
        let scale = |(j, column): (usize, &Column)| {
            let squares = features
                .column(j)
                .fold(0.0, |sum, x| sum + ((x - column.mean) * column.shrink).powi(2));
            if squares > 0.0 {
                column.shrink * (features.nrows() as f64 / squares).sqrt()
            } else {
                0.0
            }
        };
        let scales = columns.iter().enumerate().map(scale).collect();
        Ok(Self { means: columns.iter().map(|column| column.mean).collect(), scales, map })
    }

    pub(super) fn columns(&self) -> usize {
        self.map.columns()
    }

    pub(super) fn apply(&self, features: ArrayView2<f64>) -> Result<Array2<f64>, FitError> {
        Ok(self.map.lift(self.standardise(features).view())?)
    }

    fn standardise(&self, features: ArrayView2<f64>) -> Array2<f64> {
        (&features - &self.means) * &self.scales
    }
}

impl Classifier {
    /// Converts weights on the stored `columns`, the intercept last, to the features' own units.
    pub(super) fn new(lift: Option<Lift>, columns: &[Column], mut weights: Array2<f64>) -> Self {
        let features = columns.len() - 1;
        let mut intercepts = weights.row(features).to_owned();
        weights.remove_index(Axis(0), features);
        for (mut weights, column) in weights.rows_mut().into_iter().zip(columns) {
            weights *= column.shrink;
            intercepts.scaled_add(-column.mean, &weights);
        }
        Self { lift, weights, intercepts: intercepts.to_vec() }
    }

    /// The number of features that it takes.
    pub fn inputs(&self) -> usize {
        self.lift.as_ref().map_or(self.weights.nrows(), |lift| lift.map.inputs())
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.intercepts.len()
    }

    /// One column of weights for each class. Past degree 1, the rows are the monomials of the
    /// standardised features.
    pub fn weights(&self) -> ArrayView2<'_, f64> {
        self.weights.view()
    }

    /// The score of each class where all (lifted) features are 0.
    pub fn intercepts(&self) -> &[f64] {
        &self.intercepts
    }

    /// The class of each row, on all threads.
    ///
    /// # Panics
    /// If `features` does not have [`inputs`](Self::inputs) columns.
    #[track_caller]
    pub fn predict(&self, features: ArrayView2<f64>) -> Vec<usize> {
        assert_eq!(features.ncols(), self.inputs(), "the rows have the wrong number of features");
        let rows = VALUES_PER_TASK.div_ceil(self.weights.nrows().max(self.classes()));
        let blocks: Vec<_> = features.axis_chunks_iter(Axis(0), rows).collect();
        blocks.into_par_iter().flat_map_iter(|block| self.predict_block(block)).collect()
    }

    fn predict_block(&self, features: ArrayView2<f64>) -> Vec<usize> {
        let (rows, (columns, classes)) = (features.nrows(), self.weights.dim());
        let lifted = self.lift.as_ref().map(|lift| {
            let mut lifted = Array2::zeros((rows, columns));
            lift.map.lift_into(lift.standardise(features).view(), lifted.view_mut());
            lifted
        });
        let features = lifted.map_or_else(|| features.as_standard_layout(), Into::into);
        let mut scores = self.intercepts.repeat(rows);
        matmul(
            MatMut::from_row_major_slice_mut(&mut scores, rows, classes),
            Accum::Add,
            to_faer(features.view()),
            to_faer(self.weights.view()),
            1.0,
            Par::Seq,
        );
        let best = |scores: &[f64]| {
            (1..classes).fold(0, |best, c| if scores[c] > scores[best] { c } else { best })
        };
        scores.chunks_exact(classes).map(best).collect()
    }
}

/// The stored form, which is checked on the way in.
#[derive(Serialize, Deserialize)]
struct Parts {
    /// The degree, and each feature's mean and scale.
    lift: Option<(usize, Vec<(f64, f64)>)>,
    weights: Vec<f64>,
    intercepts: Vec<f64>,
}

impl From<Classifier> for Parts {
    fn from(Classifier { lift, weights, intercepts }: Classifier) -> Self {
        let lift =
            lift.map(|lift| (lift.map.degree(), lift.means.into_iter().zip(lift.scales).collect()));
        Self { lift, weights: weights.into_iter().collect(), intercepts }
    }
}

impl TryFrom<Parts> for Classifier {
    type Error = &'static str;

    fn try_from(Parts { lift, weights, intercepts }: Parts) -> Result<Self, Self::Error> {
        const MISMATCH: &str = "the classifier's sizes do not agree";
        let lift = lift.map(|(degree, features)| {
            let map = Veronese::new(features.len(), degree).map_err(|_| MISMATCH)?;
            let (means, scales): (Vec<_>, Vec<_>) = features.into_iter().unzip();
            Ok(Lift { means: means.into(), scales: scales.into(), map })
        });
        let lift = lift.transpose()?;
        let rows =
            weights.len().checked_div(intercepts.len()).filter(|&rows| rows > 0).ok_or(MISMATCH)?;
        let shape = (lift.as_ref().map_or(rows, Lift::columns), intercepts.len());
        let weights = Array2::from_shape_vec(shape, weights).map_err(|_| MISMATCH)?;
        Ok(Self { lift, weights, intercepts })
    }
}

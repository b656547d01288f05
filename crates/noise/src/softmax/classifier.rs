//! A trained multiclass classifier: linear in the features, or in their monomials up to some
//! degree.

use std::ops::Range;

use faer::{Accum, MatMut, Par, linalg::matmul::matmul};
use hardcase_core::{Control, Error, argmax};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::column::Column;
use super::features::{Features, blocks};
use super::lift::{Lift, Lifted};
use crate::algebra::to_faer;
use crate::{Veronese, large_zeros};

/// Predicts the class with the highest score, and the first of them in a tie.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts", into = "Parts")]
pub struct Classifier {
    lift: Option<Lift>,
    /// One row for each feature, or each monomial if the degree is above 1, and one column for each
    /// class.
    weights: Array2<f64>,
    intercepts: Vec<f64>,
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

    /// The degree of its polynomials.
    pub fn degree(&self) -> usize {
        self.lift.as_ref().map_or(1, |lift| lift.map.degree())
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

    /// The score of each class where every feature is 0.
    pub fn intercepts(&self) -> &[f64] {
        &self.intercepts
    }

    /// The monomials that the rows of [`weights`](Self::weights) multiply, if the degree is above
    /// 1.
    pub fn monomials(&self) -> Option<Vec<Vec<usize>>> {
        self.lift.as_ref().map(|lift| lift.map.monomials())
    }

    /// [`classify`](Self::classify) on an array, to the end.
    ///
    /// # Panics
    /// If `features` does not have [`inputs`](Self::inputs) columns.
    #[track_caller]
    pub fn predict(&self, features: ArrayView2<f64>) -> Vec<usize> {
        self.classify(&features, &Control::new()).expect("nothing can cancel it")
    }

    /// The class of each row, on all threads.
    ///
    /// # Errors
    /// If it is cancelled.
    ///
    /// # Panics
    /// If there are not [`inputs`](Self::inputs) features, or a degree above 1 meets indicators.
    #[track_caller]
    pub fn classify(
        &self,
        features: &dyn Features,
        control: &Control,
    ) -> hardcase_core::Result<Vec<usize>> {
        let mut classes = vec![0; features.row_count()];
        self.map_scores(features, &mut classes, 1, control, |scores, class| {
            class[0] = argmax(scores)
        })?;
        Ok(classes)
    }

    /// For each row in turn, the probability of each true class: the softmax of its scores.
    ///
    /// # Errors
    /// If they do not fit in memory, or it is cancelled.
    ///
    /// # Panics
    /// As [`classify`](Self::classify) does.
    #[track_caller]
    pub fn probabilities(
        &self,
        features: &dyn Features,
        control: &Control,
    ) -> hardcase_core::Result<Vec<f64>> {
        let classes = self.classes();
        let room = large_zeros(features.row_count(), classes);
        let room = room
            .ok_or_else(|| Error::limit("the probabilities do not fit in this machine's memory"))?;
        let mut all = room.into_raw_vec_and_offset().0;
        self.map_scores(features, &mut all, classes, control, |scores, probabilities| {
            let top = scores.iter().copied().fold(f64::MIN, f64::max);
            for (probability, score) in probabilities.iter_mut().zip(scores) {
                // Infinite scores count as tied, where ∞ − ∞ would make the probabilities NaN.
                *probability = libm::exp((score.max(f64::MIN) - top).min(0.0));
            }
            let sum: f64 = probabilities.iter().sum();
            probabilities.iter_mut().for_each(|probability| *probability /= sum);
        })?;
        Ok(all)
    }

    /// Calls `fill` with each row's scores, and with that row's `per_row` entries of `out`.
    #[track_caller]
    fn map_scores<T: Send>(
        &self,
        features: &dyn Features,
        mut out: &mut [T],
        per_row: usize,
        control: &Control,
        fill: impl Fn(&[f64], &mut [T]) + Sync,
    ) -> hardcase_core::Result<()> {
        let given = features.numbers() + features.indicators().count;
        assert_eq!(given, self.inputs(), "the rows have the wrong number of features");
        let features = match &self.lift {
            Some(lift) => &Lifted(lift, features),
            None => features,
        };
        let width = features.numbers().max(self.classes());
        let part = |rows: Range<usize>| {
            let places = out.split_off_mut(..rows.len() * per_row);
            (rows, places.expect("there are places for every row"))
        };
        let parts: Vec<_> = blocks(0..features.row_count(), width).map(part).collect();
        parts.into_par_iter().try_for_each(|(rows, places)| {
            control.check()?;
            let scores = self.scores(features, rows.clone());
            let each = scores.chunks_exact(self.classes()).zip(places.chunks_exact_mut(per_row));
            each.for_each(|(scores, places)| fill(scores, places));
            control.advance(rows.len() as f64 / features.row_count() as f64);
            Ok(())
        })
    }

    /// The scores of some rows, row by row, from the features or monomials that the weights
    /// multiply.
    fn scores(&self, features: &dyn Features, rows: Range<usize>) -> Vec<f64> {
        let classes = self.classes();
        let (of_numbers, of_indicators) = self.weights.view().split_at(Axis(0), features.numbers());
        let mut scores = self.intercepts.repeat(rows.len());
        if features.numbers() > 0 {
            let block = features.block(rows.clone());
            matmul(
                MatMut::from_row_major_slice_mut(&mut scores, rows.len(), classes),
                Accum::Add,
                to_faer(block.as_standard_layout().view()),
                to_faer(of_numbers),
                1.0,
                Par::Seq,
            );
        }
        let set = features.indicators().of(rows.clone(), features.row_count());
        let per_row = (set.len() / rows.len()).max(1);
        for (scores, set) in scores.chunks_exact_mut(classes).zip(set.chunks_exact(per_row)) {
            for indicator in
                set.iter().map(|&at| at as usize).filter(|&at| at < of_indicators.nrows())
            {
                let weights = of_indicators.row(indicator);
                scores.iter_mut().zip(weights).for_each(|(score, weight)| *score += weight);
            }
        }
        scores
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
            let map = Veronese::new(features.len(), degree)
                .ok()
                .filter(|_| degree > 1)
                .ok_or(MISMATCH)?;
            let (means, scales): (Vec<_>, Vec<_>) = features.into_iter().unzip();
            Ok(Lift { means: means.into(), scales: scales.into(), map })
        });
        let lift = lift.transpose()?;
        let rows =
            weights.len().checked_div(intercepts.len()).filter(|&rows| rows > 0).ok_or(MISMATCH)?;
        let shape = (lift.as_ref().map_or(rows, |lift| lift.map.columns()), intercepts.len());
        let weights = Array2::from_shape_vec(shape, weights).map_err(|_| MISMATCH)?;
        Ok(Self { lift, weights, intercepts })
    }
}

//! The error of any hypothesis under random classification noise (MLC Lemma 4.3).

use ndarray::{Array2, ArrayView2};
use serde::Serialize;

use crate::NoiseMatrix;

/// The two terms of Lemma 4.3, whose sum is the error against noisy labels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Decomposition {
    /// Σⱼ Pr(Sⱼ)(1 − Hⱼⱼ), the error of the true classifier.
    pub unavoidable: f64,
    /// Σ over i ≠ j of Pr(Sⱼᵢ)(Hⱼⱼ − Hⱼᵢ). It can be negative only if the separation is.
    pub excess: f64,
}

impl Decomposition {
    /// Pr\[h(x) ≠ y\].
    pub fn error(self) -> f64 {
        self.unavoidable + self.excess
    }
}

impl NoiseMatrix {
    /// The error of the true classifier when class j has probability `masses[j]`.
    /// No hypothesis does better, provided that the separation is not negative.
    ///
    /// # Panics
    /// If there is not one mass per class.
    #[track_caller]
    pub fn opt(&self, masses: &[f64]) -> f64 {
        assert_eq!(masses.len(), self.classes(), "one mass per class");
        masses.iter().zip(self.entries().diag()).map(|(mass, kept)| mass * (1.0 - kept)).sum()
    }

    /// Splits the error of a hypothesis, given `joint[[j, i]]` = Pr\[f*(x) = j and h(x) = i\].
    ///
    /// # Source
    /// MLC Lemma 4.3.
    ///
    /// # Panics
    /// If `joint` is not k × k.
    #[track_caller]
    pub fn decompose(&self, joint: ArrayView2<f64>) -> Decomposition {
        let h = self.entries();
        assert_eq!(joint.dim(), h.dim(), "the joint distribution must be k × k");
        let masses: Vec<f64> = joint.rows().into_iter().map(|row| row.iter().sum()).collect();
        let excess = joint.indexed_iter().map(|((j, i), mass)| mass * (h[[j, j]] - h[[j, i]]));
        Decomposition { unavoidable: self.opt(&masses), excess: excess.sum() }
    }

    /// [`decompose`](Self::decompose) on a sample: the expected error on these points, over the noise.
    ///
    /// # Panics
    /// If the lists are empty or differ in length, or a label is not a class.
    #[track_caller]
    pub fn decompose_labels(&self, truth: &[usize], predicted: &[usize]) -> Decomposition {
        assert_eq!(truth.len(), predicted.len(), "one prediction per point");
        assert!(!truth.is_empty(), "at least one point");
        let mut counts = Array2::<f64>::zeros(self.entries().dim());
        for (&j, &i) in truth.iter().zip(predicted) {
            counts[[j, i]] += 1.0;
        }
        self.decompose((counts / truth.len() as f64).view())
    }
}

//! Noise matrices counted from pairs of labels.

use ndarray::{Array2, ArrayView2};

use crate::{MatrixError, NoiseMatrix};

/// How often each true class (row) was given each label (column).
///
/// ```
/// let counts = hardcase_noise::Counts::from_pairs(2, &[0, 0, 0, 0, 1], &[0, 0, 0, 1, 1]);
/// assert_eq!(counts.matrix()?.row(0).to_vec(), [0.75, 0.25]);
/// assert_eq!(counts.flip_rate(), 0.2);
/// # Ok::<(), hardcase_noise::MatrixError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts(Array2<u64>);

impl Counts {
    /// Takes the number of rows for each true class (a row of `counts`) and observed label (a
    /// column). [`matrix`](Self::matrix) later checks that they make a noise matrix.
    pub fn new(counts: Array2<u64>) -> Self {
        Self(counts)
    }

    /// Counts the pairs (`truth[i]`, `observed[i]`).
    ///
    /// # Panics
    /// If the lists differ in length, or a label is not below `classes`.
    #[track_caller]
    pub fn from_pairs(classes: usize, truth: &[usize], observed: &[usize]) -> Self {
        let mut counts = Self(Array2::zeros((classes, classes)));
        counts.add_pairs(truth, observed);
        counts
    }

    /// Counts more pairs.
    ///
    /// # Panics
    /// As [`from_pairs`](Self::from_pairs) does.
    #[track_caller]
    pub fn add_pairs(&mut self, truth: &[usize], observed: &[usize]) {
        assert_eq!(truth.len(), observed.len(), "one observed label for each true one");
        truth.iter().zip(observed).for_each(|(&i, &j)| self.0[[i, j]] += 1);
    }

    /// All the counts.
    pub fn entries(&self) -> ArrayView2<'_, u64> {
        self.0.view()
    }

    /// The number of labels of each true class.
    pub fn class_sizes(&self) -> Vec<u64> {
        self.0.rows().into_iter().map(|row| row.sum()).collect()
    }

    /// The share of labels that differ from the true class.
    pub fn flip_rate(&self) -> f64 {
        (self.0.sum() - self.0.diag().sum()) as f64 / self.0.sum() as f64
    }

    /// The [`flip_rate`](Self::flip_rate) that `matrix` gives on average to classes of these sizes.
    ///
    /// # Panics
    /// If `matrix` has another number of classes.
    #[track_caller]
    pub fn expected_flip_rate(&self, matrix: &NoiseMatrix) -> f64 {
        let total = self.0.sum() as f64;
        matrix.opt(&self.class_sizes().iter().map(|&size| size as f64 / total).collect::<Vec<_>>())
    }

    /// The maximum-likelihood estimate of H: each row over its sum. Every class must occur.
    ///
    /// # Errors
    /// If the counts are not square, have fewer than 2 classes, or have a row of zeros.
    pub fn matrix(&self) -> Result<NoiseMatrix, MatrixError> {
        NoiseMatrix::from_weights(self.0.mapv(|count| count as f64))
    }
}

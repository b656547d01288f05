//! The checked noise matrix.

use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

/// How far a row's sum may be from 1: room for rounding in `f64`, and for nothing else.
const ROW_SUM_SLACK: f64 = 1e-9;

/// Why an array is not a noise matrix. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum MatrixError {
    #[error("a noise matrix must be square, but this one has {rows} rows and {columns} columns")]
    NotSquare { rows: usize, columns: usize },
    #[error("a noise matrix needs at least 2 classes, but this one has {classes}")]
    TooFewClasses { classes: usize },
    #[error(
        "the entry in row {row}, column {column} is {value}: it must be finite and not negative"
    )]
    BadEntry { row: usize, column: usize, value: f64 },
    #[error("row {row} sums to {sum}, but the probabilities of one true class must sum to 1")]
    RowSum { row: usize, sum: f64 },
    #[error("row {row} is all zeros, so it does not say how that class is labelled")]
    EmptyRow { row: usize },
}

impl From<MatrixError> for hardcase_core::Error {
    fn from(error: MatrixError) -> Self {
        Self::data(error)
    }
}

/// A row-stochastic matrix with `H[i][j]` = Pr\[observed j | true i\] (MLC Definition 1.1).
///
/// ```
/// use hardcase_noise::NoiseMatrix;
/// use ndarray::array;
///
/// let counted = NoiseMatrix::from_weights(array![[90.0, 10.0], [50.0, 150.0]])?;
/// assert_eq!(counted, NoiseMatrix::new(array![[0.9, 0.1], [0.25, 0.75]])?);
/// assert_eq!(counted.separation(), 0.5);
/// # Ok::<(), hardcase_noise::MatrixError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "Vec<Vec<f64>>", into = "Vec<Vec<f64>>")]
pub struct NoiseMatrix(Array2<f64>);

impl NoiseMatrix {
    /// Takes probabilities as they are. Each row must sum to 1, within 10⁻⁹.
    ///
    /// # Errors
    /// Unless it is square, has 2 classes or more, has no negative entry and has those sums.
    pub fn new(entries: Array2<f64>) -> Result<Self, MatrixError> {
        check_entries(entries.view())?;
        for (row, entries) in entries.rows().into_iter().enumerate() {
            let sum: f64 = entries.iter().sum();
            if (sum - 1.0).abs() > ROW_SUM_SLACK {
                return Err(MatrixError::RowSum { row, sum });
            }
        }
        Ok(Self(entries.as_standard_layout().into_owned()))
    }

    /// Divides each row of counts, percentages or rounded probabilities by its sum.
    ///
    /// # Errors
    /// Unless it is square, has 2 classes or more, and has no negative entry and no row of zeros.
    pub fn from_weights(mut weights: Array2<f64>) -> Result<Self, MatrixError> {
        check_entries(weights.view())?;
        for (row, mut entries) in weights.rows_mut().into_iter().enumerate() {
            let sum: f64 = entries.iter().sum();
            if sum == 0.0 {
                return Err(MatrixError::EmptyRow { row });
            }
            entries /= sum;
        }
        Self::new(weights)
    }

    /// No noise.
    ///
    /// # Panics
    /// If there are fewer than 2 classes.
    #[track_caller]
    pub fn identity(classes: usize) -> Self {
        Self::new(Array2::eye(classes)).expect("at least 2 classes")
    }

    /// The number of classes, k.
    pub fn classes(&self) -> usize {
        self.0.nrows()
    }

    /// All of H, row-major.
    pub fn entries(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }

    /// hᵢ, the distribution of the observed label when the true class is `class`.
    pub fn row(&self, class: usize) -> ArrayView1<'_, f64> {
        self.0.row(class)
    }

    /// This noise, after which a `share` of the labels is drawn anew, uniformly.
    pub(crate) fn contaminated(&self, share: f64) -> Self {
        let entries = &self.0 * (1.0 - share) + share / self.classes() as f64;
        Self::from_weights(entries).expect("every entry is positive")
    }

    /// σ = min over i ≠ j of Hᵢᵢ − Hᵢⱼ. It is negative if some class is mostly given another's label.
    pub fn separation(&self) -> f64 {
        let off_diagonal = self.0.indexed_iter().filter(|((i, j), _)| i != j);
        off_diagonal.map(|((i, _), entry)| self.0[[i, i]] - entry).fold(f64::INFINITY, f64::min)
    }
}

fn check_entries(entries: ArrayView2<f64>) -> Result<(), MatrixError> {
    let (rows, columns) = entries.dim();
    if rows != columns {
        return Err(MatrixError::NotSquare { rows, columns });
    }
    if rows < 2 {
        return Err(MatrixError::TooFewClasses { classes: rows });
    }
    match entries.indexed_iter().find(|(_, value)| !value.is_finite() || **value < 0.0) {
        Some(((row, column), &value)) => Err(MatrixError::BadEntry { row, column, value }),
        None => Ok(()),
    }
}

impl TryFrom<Vec<Vec<f64>>> for NoiseMatrix {
    type Error = MatrixError;

    fn try_from(rows: Vec<Vec<f64>>) -> Result<Self, MatrixError> {
        let k = rows.len();
        if let Some(odd) = rows.iter().find(|row| row.len() != k) {
            return Err(MatrixError::NotSquare { rows: k, columns: odd.len() });
        }
        Self::new(Array2::from_shape_fn((k, k), |(i, j)| rows[i][j]))
    }
}

impl From<NoiseMatrix> for Vec<Vec<f64>> {
    fn from(matrix: NoiseMatrix) -> Self {
        matrix.0.rows().into_iter().map(|row| row.to_vec()).collect()
    }
}

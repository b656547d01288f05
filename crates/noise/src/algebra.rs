//! The inverse and the singular values of a noise matrix.

use faer::MatRef;
use faer::linalg::solvers::DenseSolveCore;
use ndarray::{Array2, ArrayView2};

use crate::NoiseMatrix;

/// The singular value below which a matrix counts as singular: the rounding error of `f64` on a matrix
/// of a few thousand classes.
pub(crate) const SINGULAR: f64 = 1e-12;

impl NoiseMatrix {
    /// H⁻¹, or `None` if H is singular to working precision.
    pub fn inverse(&self) -> Option<Array2<f64>> {
        let inverse = to_faer(self.entries()).partial_piv_lu().inverse();
        let inverse = Array2::from_shape_fn(self.entries().dim(), |at| inverse[at]);
        (inverse.fold(0.0, |sum, x| sum + x * x).sqrt() < SINGULAR.recip()).then_some(inverse)
    }

    /// The singular values, largest first.
    pub fn singular_values(&self) -> Vec<f64> {
        to_faer(self.entries()).singular_values().expect("the SVD of a finite matrix converges")
    }
}

/// Views a row-major array as a faer matrix.
#[track_caller]
pub(crate) fn to_faer(array: ArrayView2<'_, f64>) -> MatRef<'_, f64> {
    let (rows, columns) = array.dim();
    MatRef::from_row_major_slice(array.to_slice().expect("the array is row-major"), rows, columns)
}

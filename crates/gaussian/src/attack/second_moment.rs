//! The first step of a learner: where the labels' second moments differ.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par, Scale, Side};
use hardcase_core::argmax;
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

/// Each label's rows are summed in this many parts, whatever the number of threads.
const PARTS: usize = 8;
const ROWS_PER_PRODUCT: usize = 512;

pub(super) struct SecondMoments {
    /// Σ xxᵀ over all rows.
    pub(super) gram: Mat<f64>,
    /// The direction along which one label's second moment differs most from the rest.
    pub(super) direction: Option<Vec<f64>>,
    pub(super) commonest_label: usize,
}

impl SecondMoments {
    #[track_caller]
    pub(super) fn new(points: ArrayView2<f64>, labels: &[usize], classes: usize) -> Self {
        assert_eq!(points.nrows(), labels.len(), "one label per point");
        let mut rows_of = vec![Vec::new(); classes];
        for (row, &label) in labels.iter().enumerate() {
            rows_of[label].push(row);
        }
        let grams: Vec<Mat<f64>> = rows_of.iter().map(|rows| gram(points, rows)).collect();
        let whole =
            grams.iter().cloned().reduce(|sum, gram| sum + gram).expect("there are classes");
        let contrast = |(gram, rows): (&Mat<f64>, &Vec<usize>)| {
            let share = rows.len() as f64 / points.nrows() as f64;
            let spread = Some((share * (1.0 - share)).sqrt()).filter(|&spread| spread > 0.0)?;
            top_eigenpair(Scale(spread.recip()) * (gram - Scale(share) * &whole))
        };
        let candidates: Vec<_> = grams.par_iter().zip(&rows_of).filter_map(contrast).collect();
        let best = candidates.get(argmax(candidates.iter().map(|(size, _)| size)));
        Self {
            direction: best.map(|(_, direction)| direction.clone()),
            gram: whole,
            commonest_label: argmax(rows_of.iter().map(Vec::len)),
        }
    }
}

/// Σ xxᵀ over some rows.
fn gram(points: ArrayView2<f64>, rows: &[usize]) -> Mat<f64> {
    let dim = points.ncols();
    let part = |rows: &[usize]| {
        let mut sum = Mat::zeros(dim, dim);
        for rows in rows.chunks(ROWS_PER_PRODUCT) {
            let chosen = points.select(Axis(0), rows);
            let chosen = chosen.as_standard_layout();
            let x = MatRef::from_row_major_slice(
                chosen.as_slice().expect("row-major"),
                rows.len(),
                dim,
            );
            matmul(&mut sum, Accum::Add, x.transpose(), x, 1.0, Par::Seq);
        }
        sum
    };
    let parts: Vec<Mat<f64>> =
        rows.par_chunks(rows.len().div_ceil(PARTS).max(1)).map(part).collect();
    parts.into_iter().fold(Mat::zeros(dim, dim), |sum, part| sum + part)
}

/// The largest |eigenvalue| of a symmetric matrix, and its eigenvector.
fn top_eigenpair(matrix: Mat<f64>) -> Option<(f64, Vec<f64>)> {
    let eigen = matrix.self_adjoint_eigen(Side::Lower).ok()?;
    let values = eigen.S().column_vector();
    let top = argmax(values.iter().map(|value| value.abs()));
    Some((values[top].abs(), eigen.U().col(top).iter().copied().collect()))
}

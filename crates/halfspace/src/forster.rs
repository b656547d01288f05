//! The Forster transform.

use faer::{Mat, MatRef, Side};
use ndarray::{Array2, ArrayView2};

use crate::algebra::{as_rows, map_to_sphere, normalise, spread};

/// The rows for each column that a transform is fitted to. They fix its moments to about 12%.
const ROWS_PER_COLUMN: usize = 256;
/// The singular value, as a share of the largest, below which a direction is taken for rounding.
const NEGLIGIBLE: f64 = 1e-12;
/// The least eigenvalue of the second moments, as a share of their mean, that ends the iteration.
const ISOTROPIC: f64 = 0.97;
const MAX_ROUNDS: usize = 40;

/// A linear map after which the rows, scaled to length 1, have about the same second moment in
/// every direction. Neither step changes which side of a plane through 0 a row is on.
///
/// No such map exists if a subspace holds more than its share of the rows. The result then
/// stretches the other directions, by a bounded factor.
///
/// # Cost
/// O(d³) for each of at most 40 rounds, on 256·d of the rows. If those do not span the space, one
/// singular value decomposition of all rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Forster {
    matrix: Array2<f64>,
}

impl Forster {
    /// The transform of these finite `rows`, by Tyler's iteration. They are not centred.
    pub fn fit(rows: ArrayView2<f64>) -> Self {
        let write = |row: usize, out: &mut [f64]| {
            out.iter_mut().zip(rows.row(row)).for_each(|(out, &x)| *out = x);
        };
        let (matrix, _) = fit(rows.dim(), write, 1e10, ROWS_PER_COLUMN);
        Self { matrix: Array2::from_shape_fn(matrix.shape(), |at| matrix[at]) }
    }

    /// The map, which takes a row x to x·matrix. It has one column for each dimension of the span.
    pub fn matrix(&self) -> ArrayView2<'_, f64> {
        self.matrix.view()
    }

    /// The `rows` after the map, each at length 1, or 0.
    ///
    /// # Panics
    /// If they have another number of columns.
    pub fn apply(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        let mut mapped = rows.dot(&self.matrix).as_standard_layout().into_owned();
        let width = mapped.ncols().max(1);
        mapped
            .as_slice_mut()
            .expect("the layout is standard")
            .chunks_mut(width)
            .for_each(normalise);
        mapped
    }
}

/// The map for rows of this `shape`, which `write` supplies, and the directions that it drops.
/// After whitening, it stretches no direction by more than about `max_stretch`.
pub(crate) fn fit(
    (rows, columns): (usize, usize),
    write: impl Fn(usize, &mut [f64]),
    max_stretch: f64,
    rows_per_column: usize,
) -> (Mat<f64>, Mat<f64>) {
    if rows == 0 || columns == 0 {
        return (Mat::zeros(columns, 0), Mat::identity(columns, columns));
    }
    let gather = |most: usize| {
        let mut values = vec![0.0; rows.min(most) * columns];
        spread(rows, most).zip(values.chunks_mut(columns)).for_each(|(row, out)| write(row, out));
        values
    };
    let sample = gather(rows_per_column.saturating_mul(columns));
    let (mut matrix, mut dropped) = whiten(as_rows(&sample, columns));
    if dropped.ncols() > 0 && sample.len() < rows * columns {
        (matrix, dropped) = whiten(as_rows(&gather(rows), columns));
    }
    let (sample, rank) = (as_rows(&sample, columns), matrix.ncols());
    if rank == 0 {
        return (matrix, dropped);
    }
    let (mut mapped, mut stretch) = (vec![0.0; sample.nrows() * rank], 1.0);
    for _ in 0..MAX_ROUNDS {
        map_to_sphere(sample, matrix.as_ref(), &mut mapped);
        let moments = as_rows(&mapped, rank).transpose() * as_rows(&mapped, rank);
        let Ok(eigen) = moments.self_adjoint_eigen(Side::Lower) else { break };
        let mean = moments.diagonal().column_vector().sum() / rank as f64;
        // The floor is for a direction that the sample misses.
        let factor = |at: usize| (eigen.S()[at] / mean).max(1e-4).sqrt().recip();
        stretch *= factor(0) / factor(rank - 1);
        if eigen.S()[0] >= ISOTROPIC * mean || stretch > max_stretch {
            break;
        }
        matrix = matrix * Mat::from_fn(rank, rank, |i, j| eigen.U()[(i, j)] * factor(j));
    }
    (matrix, dropped)
}

/// The first round, by singular values, which resolve twice as many digits as second moments do.
fn whiten(rows: MatRef<f64>) -> (Mat<f64>, Mat<f64>) {
    let columns = rows.ncols();
    let units = Vec::from_iter(rows.col_iter().map(|column| typical_size(column.iter().copied())));
    // Rows of zeros below a wide matrix make its decomposition give every direction.
    let mut scaled = vec![0.0; rows.nrows().max(columns) * columns];
    for (row, out) in rows.row_iter().zip(scaled.chunks_mut(columns)) {
        for (at, out) in out.iter_mut().enumerate() {
            *out = (row[at] / units[at]).clamp(-f64::MAX, f64::MAX);
        }
        normalise(out);
    }
    let triangle = as_rows(&scaled, columns).qr();
    let svd = triangle.thin_R().svd().expect("the SVD of a finite matrix converges");
    let (values, vectors) = (svd.S(), svd.V());
    let rank = (0..columns).take_while(|&at| values[at] > NEGLIGIBLE * values[0]).count();
    (
        Mat::from_fn(columns, rank, |i, j| vectors[(i, j)] * (values[0] / values[j]) / units[i]),
        Mat::from_fn(columns, columns - rank, |i, j| vectors[(i, rank + j)] / units[i]),
    )
}

/// The median size of the `values` that are not 0, kept where its reciprocal is far from overflow.
fn typical_size(values: impl Iterator<Item = f64>) -> f64 {
    let mut sizes = Vec::from_iter(values.filter(|&x| x != 0.0).map(f64::abs));
    match sizes.len() {
        0 => 1.0,
        count => sizes.select_nth_unstable_by(count / 2, f64::total_cmp).1.max(1e-270),
    }
}

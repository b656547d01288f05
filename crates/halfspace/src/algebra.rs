//! Vectors as slices, and matrices as rows one after another.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    // Four sums that do not wait for each other.
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|at| sums[at] + a[at] * b[at]);
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

/// Adds `factor` times `x` to `sum`.
#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, x: &[f64]) {
    sum.iter_mut().zip(x).for_each(|(sum, x)| *sum += factor * x);
}

/// Scales `x` to length 1, unless it is 0.
#[inline]
pub(crate) fn normalise(x: &mut [f64]) {
    let mut square = dot(x, x);
    if !square.is_normal() {
        let largest = x.iter().fold(f64::MIN_POSITIVE, |largest, x| x.abs().max(largest));
        x.iter_mut().for_each(|x| *x /= largest);
        square = dot(x, x).max(f64::MIN_POSITIVE);
    }
    let factor = square.sqrt().recip();
    x.iter_mut().for_each(|x| *x *= factor);
}

/// Views `values` as rows of this `width`, which is not 0.
pub(crate) fn as_rows(values: &[f64], width: usize) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(values, values.len() / width, width)
}

/// Writes the rows of `rows`·`matrix` into `out`, each at length 1.
pub(crate) fn map_to_sphere(rows: MatRef<f64>, matrix: MatRef<f64>, out: &mut [f64]) {
    let product = MatMut::from_row_major_slice_mut(out, rows.nrows(), matrix.ncols());
    matmul(product, Accum::Replace, rows, matrix, 1.0, Par::Seq);
    out.chunks_mut(matrix.ncols().max(1)).for_each(normalise);
}

/// At most `most` of the indices below `count`, spread over all of them with no period.
pub(crate) fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let taken = count.min(most);
    (0..taken).map(move |at| {
        let (start, end) = (at * count / taken, (at + 1) * count / taken);
        start + hardcase_core::mix(at as u64) as usize % (end - start)
    })
}

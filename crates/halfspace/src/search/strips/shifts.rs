//! Small shifts that make a quadratic form positive definite.

use faer::{Col, Mat, MatRef, Side};
use hardcase_core::mix;

use crate::check::strips::Form;

/// The steps of Lanczos's method, which find the end of a spectrum to about 1% of its width.
const STEPS: usize = 24;

/// Shifts that the checker accepts for this `form` in `d` dimensions, and the bound that they give.
///
/// Each block is first shifted by its own least eigenvalue. The norms of the blocks between them
/// would then be enough for the rest, and the least share of those that is enough is taken.
pub(super) fn find(form: &Form, d: usize) -> Option<([f64; 3], u64)> {
    let q = form.matrix.as_ref();
    let (second, third) = (1..d + 1, d + 1..);
    let own = [
        -q[(0, 0)],
        -least_eigenvalue(q.get(second.clone(), second.clone())),
        -least_eigenvalue(q.get(third.clone(), third.clone())),
    ];
    let (linear, cubic) = (q.get(second.clone(), 0).norm_l2(), q.get(second, third));
    let cubic = (-least_eigenvalue((-(cubic * cubic.transpose())).as_ref())).max(0.0).sqrt();
    let shared = [linear, linear + cubic, cubic].map(|norm| norm + 1e-3);
    let block = |at: usize| usize::from(at > 0) + usize::from(at > d);
    let scales = shared.map(|norm| norm.sqrt().recip());
    let scaled = Mat::from_fn(q.nrows(), q.nrows(), |i, j| {
        (q[(i, j)] + if i == j { own[block(i)] } else { 0.0 }) * scales[block(i)] * scales[block(j)]
    });
    let share = -least_eigenvalue(scaled.as_ref());
    [0.03, 0.15, 1.0, 10.0].into_iter().find_map(|margin| {
        let shifts = [0, 1, 2].map(|block| own[block] + (share + margin) * shared[block]);
        Some((shifts, form.least_errors(shifts)?))
    })
}

/// An estimate, from above.
pub(super) fn least_eigenvalue(matrix: MatRef<f64>) -> f64 {
    let order = matrix.nrows();
    let mut vector = Col::from_fn(order, |at| mix(at as u64) as i64 as f64);
    vector /= vector.norm_l2();
    let (mut before, mut length) = (Col::zeros(order), 0.0);
    let mut tridiagonal = Mat::zeros(STEPS + 1, STEPS);
    let mut steps = 0;
    while steps < STEPS.min(order) {
        let image = matrix * &vector;
        let along = vector.transpose() * &image;
        let next = &image - &vector * along - before * length;
        length = next.norm_l2();
        (tridiagonal[(steps, steps)], tridiagonal[(steps + 1, steps)]) = (along, length);
        steps += 1;
        if length <= 1e-10 * image.norm_l2() {
            break;
        }
        (before, vector) = (vector, next / length);
    }
    tridiagonal
        .get(..steps, ..steps)
        .self_adjoint_eigenvalues(Side::Lower)
        .map_or(0.0, |all| all[0])
}

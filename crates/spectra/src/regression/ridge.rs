//! Ridge regression within one bin.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hardcase_core::{Control, Result};

use crate::signs::{add, dot, sum_of_squares};

/// The factor by which conjugate gradients must shrink the gradient. A rough solution is enough, since
/// the next round's solve starts from it.
const GRADIENT_CUT: f64 = 1e-3;
/// The most steps of conjugate gradients in one solve.
const MAX_STEPS: usize = 50;
/// A floor on a bin's residual degrees of freedom, as a share of its equations. It keeps the estimate
/// of the variance finite when a bin has almost as many terms as equations. Tuned.
const LEAST_FREE: f64 = 0.15;

/// A term of the polynomial.
#[derive(Clone, Default)]
pub(super) struct Term {
    pub(super) set: Vec<usize>,
    pub(super) key: u64,
    /// Its parity at the offset of each coset.
    pub(super) signs: Vec<u64>,
    pub(super) value: f64,
    /// The ridge penalty on its coefficient, per residual degree of freedom of its bin.
    pub(super) penalty: f64,
    /// The degrees of freedom that it uses. They can exceed 1, since selecting it was also fitted.
    pub(super) freedom: f64,
}

/// A bin's values less its fitted terms.
pub(super) struct Residual {
    /// One for each equation, and then zeros up to a multiple of 64.
    pub(super) values: Vec<f64>,
    /// The residual degrees of freedom: the equations less the degrees of freedom of the terms.
    pub(super) free: f64,
    /// The variance of an estimate of one coefficient of this bin.
    pub(super) noise: f64,
    /// The sum of the squared errors on the cosets that were held out.
    pub(super) held_out: f64,
}

/// Fits the values of `terms` to the first `equations` entries of `target`, which has one for each
/// of the `cosets`.
pub(super) fn solve(
    terms: &mut [Term],
    target: &[f64],
    equations: usize,
    cosets: usize,
    control: &Control,
) -> Result<Residual> {
    let used: f64 = terms.iter().map(|term| term.freedom).sum();
    let free = (equations as f64 - used).max(LEAST_FREE * equations as f64);
    let mut values = dispatch!(Level::new(), simd => {
        conjugate_gradients(simd, terms, target, equations, free, control)
    })?;
    let held_out = sum_of_squares(&values[equations..cosets]);
    values[equations..].fill(0.0);
    Ok(Residual { noise: sum_of_squares(&values) / (free * free), values, free, held_out })
}

/// Minimises ‖target − Σ value·signs‖² + free·Σ penalty·value², over the `equations`, and returns
/// the difference at every entry.
#[simd]
fn conjugate_gradients<S: Simd>(
    simd: S,
    terms: &mut [Term],
    target: &[f64],
    equations: usize,
    free: f64,
    control: &Control,
) -> Result<Vec<f64>> {
    let mut residual = difference(simd, target, terms);
    residual[equations..].fill(0.0);

    let mut gradient = vec![0.0; terms.len()];
    let mut direction = vec![0.0; terms.len()];
    let mut image = vec![0.0; target.len()];
    let mut previous = f64::INFINITY;
    let mut goal = None;
    // Below this the gradient is rounding error.
    let least = (8.0 * f64::EPSILON).powi(2) * sum_of_squares(target);
    for _ in 0..MAX_STEPS {
        control.check()?;
        // Jacobi preconditioning: each slope is divided by its diagonal entry of the Hessian. Those
        // entries differ widely when some penalties are large.
        let mut size = 0.0;
        for (scaled, term) in gradient.iter_mut().zip(&*terms) {
            let penalty = free * term.penalty;
            let slope = dot(simd, term.signs.iter().copied(), &residual) - penalty * term.value;
            *scaled = slope / (equations as f64 + penalty);
            size += slope * *scaled;
        }
        if size <= *goal.get_or_insert(least.max(size * GRADIENT_CUT * GRADIENT_CUT)) {
            break;
        }
        image.fill(0.0);
        let mut curvature = 0.0;
        let mut descent = 0.0;
        for ((direction, scaled), term) in direction.iter_mut().zip(&gradient).zip(&*terms) {
            *direction = scaled + size / previous * *direction;
            add(simd, &term.signs, *direction, &mut image);
            curvature += free * term.penalty * *direction * *direction;
            descent -= free * term.penalty * term.value * *direction;
        }
        image[equations..].fill(0.0);
        // An exact line search cannot go uphill, whatever rounding has done to the direction.
        descent += residual.iter().zip(&image).map(|(left, along)| left * along).sum::<f64>();
        let step = descent / (curvature + sum_of_squares(&image));
        if !step.is_finite() {
            break;
        }
        terms.iter_mut().zip(&direction).for_each(|(term, along)| term.value += step * along);
        residual.iter_mut().zip(&image).for_each(|(left, along)| *left -= step * along);
        previous = size;
    }
    Ok(difference(simd, target, terms))
}

#[inline(always)]
fn difference<S: Simd>(simd: S, target: &[f64], terms: &[Term]) -> Vec<f64> {
    let mut difference = target.to_vec();
    for term in terms {
        add(simd, &term.signs, -term.value, &mut difference);
    }
    difference
}

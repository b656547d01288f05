//! Whether the origin is in the convex hull of some rows, decided in integers.
//!
//! If Σ λᵢzᵢ = 0 with λ ≥ 0 and λ ≠ 0, no w has every w·zᵢ > 0.

use dashu_int::IBig;
use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;

use crate::certificate::Core;
use crate::exact::integers;
use crate::point_set::PointSet;

/// The size of the fixed-point numbers. Sums of their products are far from overflowing 128 bits.
const FIXED_POINT: f64 = (1_u64 << 46) as f64;

/// True only if the rows of `core`, with its wrong ones negated, have the origin in their hull.
/// It is always true of such a set if no subset will do.
pub(crate) fn is_core(set: &PointSet, core: &Core) -> bool {
    let signed = |sign: f64| move |&row: &u32| (row as usize, sign * set.sign(row as usize));
    let rows = core.right.iter().map(signed(1.0)).chain(core.wrong.iter().map(signed(-1.0)));
    let rows = Vec::from_iter(rows);
    if !(2..=set.columns() + 2).contains(&rows.len()) {
        return false;
    }
    // One equation in λ for each coordinate. A constant coordinate repeats that of the offset.
    let mut equations = vec![Vec::from_iter(rows.iter().map(|&(_, sign)| sign))];
    for column in 0..set.columns() {
        if rows.iter().any(|&(row, _)| set.point(row)[column] != set.point(rows[0].0)[column]) {
            equations.push(rows.iter().map(|&(row, sign)| sign * set.point(row)[column]).collect());
        }
    }
    equations.len() + 1 == rows.len() && encloses_a_solution(&equations) == Some(true)
        || has_exact_solution(&equations)
}

/// A quick test for n equations Z in n + 1 unknowns, which may fail to see a solution.
///
/// For any matrix R, write RZ as (B | −b). Suppose that each row has Bᵢᵢ > 0, bᵢ > L·oᵢ and
/// L·(Bᵢᵢ − oᵢ) > bᵢ, where oᵢ = Σⱼ≠ᵢ |Bᵢⱼ|. Then B is invertible, and so R is. Jacobi's iteration
/// stays in the box from 0 to L, so that box holds the solution of Bλ = b, and Z(λ, 1) = 0.
///
/// R is a rounded inverse, and is not trusted. Z is rounded to integers, each within 1 of its value.
fn encloses_a_solution(equations: &[Vec<f64>]) -> Option<bool> {
    let n = equations.len();
    let z = equations.iter().map(|row| fixed_point(row)).collect::<Option<Vec<_>>>()?;
    let inverse = Mat::from_fn(n, n, |i, j| z[i][j] as f64).partial_piv_lu().inverse();
    let mut bounds = Vec::with_capacity(n);
    for (i, r) in inverse.row_iter().enumerate() {
        let r = fixed_point(&Vec::from_iter(r.iter().copied()))?;
        let radius: i128 = r.iter().map(|r| i128::from(r.abs())).sum();
        let entry = |j: usize| -> i128 {
            r.iter().zip(&z).map(|(&r, z)| i128::from(r) * i128::from(z[j])).sum()
        };
        let others: i128 = (0..n).filter(|&j| j != i).map(|j| entry(j).abs() + radius).sum();
        let b = -entry(n);
        bounds.push((entry(i) - radius - others, others, b - radius..b + radius));
    }
    let mut limit = 1;
    for (dominance, _, b) in &bounds {
        limit = limit.max(b.end / (*dominance > 0).then_some(dominance)? + 1);
    }
    Some(bounds.iter().all(|(_, others, b)| b.start > others.saturating_mul(limit)))
}

/// The `values` times a power of two, rounded to integers of up to 47 bits.
fn fixed_point(values: &[f64]) -> Option<Vec<i64>> {
    let largest = values.iter().fold(0.0, |largest, x| x.abs().max(largest));
    let power_of_two = f64::from_bits(f64::to_bits(largest) & 0x7ff << 52);
    let scale = FIXED_POINT / power_of_two;
    scale.is_normal().then(|| values.iter().map(|x| (x * scale) as i64).collect())
}

/// Whether the first unknown that depends on those before it gives a solution of one sign.
fn has_exact_solution(equations: &[Vec<f64>]) -> bool {
    let mut rows = Vec::from_iter(equations.iter().map(|row| integers(row.iter().copied())));
    let Some(last) = eliminate(&mut rows) else { return false };
    // By Cramer's rule the solution is whole if its last entry is the determinant.
    let mut solution = vec![IBig::ZERO; last + 1];
    solution[last] = if last == 0 { IBig::ONE } else { rows[last - 1][last - 1].clone() };
    for i in (0..last).rev() {
        let rest: IBig = (i + 1..=last).map(|j| &rows[i][j] * &solution[j]).sum();
        solution[i] = -rest / &rows[i][i];
    }
    solution.iter().all(|x| *x >= IBig::ZERO) || solution.iter().all(|x| *x <= IBig::ZERO)
}

/// Bareiss's elimination, whose divisions are exact. It stops at the first column that depends on
/// those before it, and returns its index.
pub(super) fn eliminate(rows: &mut [Vec<IBig>]) -> Option<usize> {
    let mut divisor = IBig::ONE;
    for k in 0..rows[0].len() {
        let Some(pivot) = (k..rows.len()).find(|&i| !rows[i][k].is_zero()) else { return Some(k) };
        rows.swap(k, pivot);
        let (pivot, below) = rows[k..].split_first_mut().expect("there is a pivot");
        for row in below {
            for j in k + 1..row.len() {
                row[j] = (&pivot[k] * &row[j] - &row[k] * &pivot[j]) / &divisor;
            }
        }
        divisor = pivot[k].clone();
    }
    None
}

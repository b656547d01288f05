//! Integrals along the diagonal of the cube.

use std::f64::consts::PI;
use std::sync::LazyLock;

/// The number of nodes. It is even, so that none is 0.
pub(super) const NODES: usize = 24;

/// The nodes and weights of Fejér's first rule on [−1, 1]. It is exact up to degree 23, and close for
/// the products that are integrated here, whose terms of higher degree are tiny.
pub(super) static RULE: LazyLock<[(f64, f64); NODES]> = LazyLock::new(|| {
    std::array::from_fn(|at| {
        let angle = PI * (at as f64 + 0.5) / NODES as f64;
        let term = |j: f64| (2.0 * j * angle).cos() / (4.0 * j * j - 1.0);
        let sum: f64 = (1..=NODES / 2).map(|j| term(j as f64)).sum();
        (angle.cos(), 2.0 * (1.0 - 2.0 * sum) / NODES as f64)
    })
});

/// The probability that a random order puts `before` given inputs ahead of one more, and `after`
/// others behind it: before!·after!/(before + after + 1)!.
pub(super) fn order_probability(before: usize, after: usize) -> f64 {
    let inverse_binomial: f64 = (1..=after).map(|k| k as f64 / (before + k) as f64).product();
    inverse_binomial / (before + after + 1) as f64
}

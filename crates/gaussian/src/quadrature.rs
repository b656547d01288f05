//! Twelve-point Gauss–Legendre quadrature.

/// The positive nodes on [−1, 1], with their weights.
const HALF_RULE: [(f64, f64); 6] = [
    (0.1252334085114689, 0.24914704581340277),
    (0.3678314989981802, 0.2334925365383548),
    (0.5873179542866175, 0.20316742672306592),
    (0.7699026741943047, 0.16007832854334622),
    (0.9041172563704749, 0.10693932599531843),
    (0.9815606342467192, 0.04717533638651183),
];

/// (node, weight) pairs on [−1, 1]. The weights sum to 2.
pub(crate) fn rule() -> impl Iterator<Item = (f64, f64)> {
    HALF_RULE.into_iter().flat_map(|(node, weight)| [(-node, weight), (node, weight)])
}

/// The same rule on each of `panels` equal parts of [−1, 1].
pub(crate) fn composite_rule(panels: usize) -> impl Iterator<Item = (f64, f64)> {
    let count = panels as f64;
    let centres = (0..panels).map(move |panel| (2 * panel + 1) as f64 - count);
    centres.flat_map(move |centre| {
        rule().map(move |(x, weight)| ((centre + x) / count, weight / count))
    })
}

/// ∫ f from `low` to `high`, exact for polynomials of degree 23.
pub(crate) fn integrate(low: f64, high: f64, f: impl Fn(f64) -> f64) -> f64 {
    let centre = (low + high) / 2.0;
    let radius = (high - low) / 2.0;
    radius * rule().map(|(node, weight)| weight * f(centre + radius * node)).sum::<f64>()
}

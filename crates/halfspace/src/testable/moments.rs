//! The usual test that points are Gaussian.

use hardcase_query::Vectors;
use hardcase_query::cube::PointBatch;

/// The highest degree of a moment that is tested.
const DEGREE: usize = 4;
/// How far a moment may stray, in standard errors. A normal estimate does so twice in 10⁹.
const THRESHOLD: f64 = 6.0;

/// Whether every mixed moment of degree 1 to 4 is that of the standard Gaussian, up to sampling error.
pub(super) fn look_gaussian(points: &Vectors) -> bool {
    let mut sums = Vec::new();
    // A product of orthonormal Hermite polynomials has mean 0 and variance 1. Each is kept with its degree.
    let mut products = Vec::new();
    for point in points.rows() {
        products.clear();
        products.push((0, 1.0));
        for &x in point {
            let hermite = hermite(x);
            for earlier in 0..products.len() {
                let (degree, product) = products[earlier];
                products.extend((1..=DEGREE - degree).map(|t| (degree + t, product * hermite[t])));
            }
        }
        sums.resize(products.len() - 1, 0.0);
        sums.iter_mut().zip(&products[1..]).for_each(|(sum, (_, product))| *sum += product);
    }
    sums.iter().all(|sum| sum.abs() <= THRESHOLD * (points.len() as f64).sqrt())
}

/// Heₜ(x)/√t! for t from 0 to 4.
fn hermite(x: f64) -> [f64; DEGREE + 1] {
    let square = x * x;
    [
        1.0,
        x,
        (square - 1.0) / 2f64.sqrt(),
        x * (square - 3.0) / 6f64.sqrt(),
        (square * (square - 6.0) + 3.0) / 24f64.sqrt(),
    ]
}

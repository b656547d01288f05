//! Quartics below a step, each with a high mean on the sphere and little sampling noise.
//!
//! Here r = t√d has variance 1, and g = r² − 1. The basis is 1, r, g, r·g and g² less its mean, so
//! the first coefficient is the mean of the quartic for a direction that is uniform on the sphere.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};

use crate::algebra::dot;
use crate::certificate::Quartic;

/// The points at which a quartic is held below the step. The checker sees to the rest.
const GRID: usize = 192;

pub(super) struct Sphere {
    d: f64,
    /// The mean of g² in the direction where it is greatest.
    variance_of_g: f64,
    /// For each basis function, its least sum over n random rows, over all directions, is about
    /// −√n times this. These are the norms of Gaussian vectors and matrices of its shape.
    noise: [f64; 5],
}

impl Sphere {
    /// `variance_of_g` counts only if the rows have heavier tails than the sphere has.
    pub(super) fn new(d: usize, variance_of_g: f64) -> Self {
        let (d, pairs) = (d as f64, (d * (d + 1) / 2 - 1) as f64);
        // The variance of g, as a share of that for a Gaussian.
        let shrink = (d - 1.0) / (d + 2.0);
        let third = ((2.0 * pairs).sqrt() + (2.0 * d).sqrt()) * shrink.sqrt();
        Self {
            d,
            variance_of_g: variance_of_g.max(2.0 * shrink),
            noise: [0.0, d.sqrt(), 2.0 * (d * shrink).sqrt(), third, 4.0 * pairs.sqrt() * shrink],
        }
    }

    fn basis(&self, t: f64) -> [f64; 5] {
        let r = t * self.d.sqrt();
        let g = r * r - 1.0;
        [1.0, r, g, r * g, g * g - self.variance_of_g]
    }

    /// What the checker would prove if the rows of each strip were uniform on the sphere.
    /// A strip has its total count, its rows, and its coefficients as the checker has them.
    pub(super) fn expected_bound(
        &self,
        strips: impl Iterator<Item = (f64, usize, [f64; 5])>,
    ) -> f64 {
        let (d, mut mean, mut variances) = (self.d, 0.0, [0.0; 4]);
        for (total, rows, [c0, c1, c2, c3, c4]) in strips {
            mean += total * (c0 + c2 / d + c4 * self.variance_of_g / (d * d));
            let standard = [c1 / d.sqrt(), c2 / d, c3 / (d * d.sqrt()), c4 / (d * d)];
            for (variance, c) in variances.iter_mut().zip(standard) {
                *variance += (total * c).powi(2) / rows as f64;
            }
        }
        mean - dot(&variances.map(f64::sqrt), &self.noise[1..])
    }

    /// A quartic for each depth at which one gains something, when variance has this `price`.
    pub(super) fn ladder(&self, price: f64) -> Vec<Quartic> {
        let (d, root) = (self.d, self.d.sqrt());
        let grid = Vec::from_iter((0..=GRID).map(|at| 2.0 * at as f64 / GRID as f64 - 1.0));
        let bases = Vec::from_iter(grid.iter().map(|&t| self.basis(t)));
        let mut ladder = vec![Quartic { depth: -1.0 - 1e-6, coefficients: [0.0; 4] }];
        // In standard deviations. The steps are finest where the mean changes fastest.
        let mut depth = -root;
        while depth < 1.0 {
            let edge = (self.basis(-depth / root), 0.0);
            let limits =
                grid.iter().zip(&bases).map(|(&t, &basis)| (basis, f64::from(t * root < -depth)));
            let [_, c1, c2, c3, c4] = self.best_below(&Vec::from_iter(limits.chain([edge])), price);
            let coefficients = [c1 * root, c2 * d, c3 * d * root, c4 * d * d];
            ladder.push(Quartic { depth: depth / root, coefficients });
            depth += 0.015 * (1.0 + depth * depth);
        }
        ladder
    }

    /// The greatest mean, less the price of its variance, of a quartic that keeps these `limits`.
    /// This is Lawson and Hanson's method, on the multipliers of the limits.
    fn best_below(&self, limits: &[([f64; 5], f64)], price: f64) -> [f64; 5] {
        // A slight price on the mean too makes the program strictly concave.
        let ease =
            self.noise.map(|noise| if noise > 0.0 { 0.5 / (price * noise * noise) } else { 50.0 });
        let mut active: Vec<(usize, f64)> = Vec::new();
        let mut quartic = [ease[0], 0.0, 0.0, 0.0, 0.0];
        for _ in 0..40 {
            let excess = |at: usize| dot(&limits[at].0, &quartic) - limits[at].1;
            let worst = hardcase_core::argmax((0..limits.len()).map(excess));
            if excess(worst) < 2e-4 {
                break;
            }
            active.push((worst, 0.0));
            loop {
                let product = |i: usize, j: usize| -> f64 {
                    let (a, b) = (limits[active[i].0].0, limits[active[j].0].0);
                    (0..5).map(|k| a[k] * ease[k] * b[k]).sum::<f64>()
                        * if i == j { 1.0 + 1e-11 } else { 1.0 }
                };
                let Ok(gram) = Mat::from_fn(active.len(), active.len(), product).llt(Side::Lower)
                else {
                    return quartic;
                };
                let wanted =
                    gram.solve(Col::from_fn(active.len(), |i| ease[0] - limits[active[i].0].1));
                // Go towards the wanted multipliers until one of them reaches 0.
                let reach = |i: usize| {
                    if wanted[i] < 0.0 { active[i].1 / (active[i].1 - wanted[i]) } else { 1.0 }
                };
                let first = hardcase_core::argmax((0..active.len()).map(|i| -reach(i)));
                let step = reach(first);
                active
                    .iter_mut()
                    .zip(wanted.iter())
                    .for_each(|((_, now), wanted)| *now += step * (wanted - *now));
                if step >= 1.0 {
                    break;
                }
                active.swap_remove(first);
            }
            let pull = |k: usize| {
                active.iter().map(|&(at, multiplier)| multiplier * limits[at].0[k]).sum::<f64>()
            };
            quartic = std::array::from_fn(|k| ease[k] * (f64::from(k == 0) - pull(k)));
        }
        quartic
    }
}

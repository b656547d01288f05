//! Integrals of the orthonormal Hermite polynomials hₜ = Heₜ/√t!, by quadrature.

use std::f64::consts::TAU;

use ndarray::{Array1, Zip};
use rayon::prelude::*;

/// φ, the density of N(0, 1).
pub(crate) fn gaussian(x: f64) -> f64 {
    libm::exp(-x * x / 2.0) / TAU.sqrt()
}

/// Σ weight·hₜ(point − `shift`) for t ≤ `degree`, in parts that fit the first-level cache.
pub(crate) fn sums(points: &[f64], weights: &[f64], shift: f64, degree: usize) -> Vec<f64> {
    const PART: usize = 1024;
    let parts = points.par_chunks(PART).zip(weights.par_chunks(PART));
    let parts: Vec<_> =
        parts.map(|(points, weights)| part_sums(points, weights, shift, degree)).collect();
    (0..=degree).map(|t| parts.iter().map(|part| part[t]).sum()).collect()
}

/// The recurrence starts from the weights, so it cannot overflow.
fn part_sums(points: &[f64], weights: &[f64], shift: f64, degree: usize) -> Vec<f64> {
    let points = Array1::from_iter(points.iter().map(|z| z - shift));
    let mut before = Array1::zeros(points.len());
    let mut now = Array1::from(weights.to_vec());
    let sum = |t: usize| {
        let root = (t as f64).sqrt();
        let next_scale = ((t + 1) as f64).sqrt().recip();
        Zip::from(&mut before).and(&now).and(&points).for_each(|before: &mut f64, now, z| {
            *before = (z * now - root * *before) * next_scale;
        });
        std::mem::swap(&mut before, &mut now);
        before.sum()
    };
    (0..=degree).map(sum).collect()
}

/// hₜ(z).
pub(crate) fn at(z: f64, t: usize) -> f64 {
    part_sums(&[z], &[1.0], 0.0, t)[t]
}

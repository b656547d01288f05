//! Whether the teeth of a mixture lie near the multiples of some spacing.
//!
//! Points within σ of a lattice of spacing 2π/ω have |E exp(iωz)| ≈ exp(−ω²σ²/2). So the highest peak of
//! the characteristic function, away from 0, gives the spacing and the noise that an attack would use.

use std::f64::consts::TAU;

use hardcase_core::bisect;
use rayon::prelude::*;

use super::part::Part;
use crate::Lattice;

/// Frequencies are scanned in steps of a quarter of a peak's width, down to a spacing of 0.003.
const STEP: f64 = 0.25;
const STEPS: usize = 8000;
/// Below this height the noise is a fifth of the spacing, and tooth numbers cannot be read off.
const LEAST_PEAK: f64 = 0.5;

/// Each part comes with a factor for its mass.
pub(super) fn nearest_lattice<'a>(parts: impl Iterator<Item = (&'a Part, f64)>) -> Option<Lattice> {
    // A narrow piece of the Gaussian is nearly uniform, and a wide one adds nearly nothing.
    let teeth: Vec<_> = parts.filter(|(part, _)| part.is_bounded).collect();
    let height = |omega: f64| {
        let (mut real, mut imaginary) = (0.0, 0.0);
        for &(part, factor) in &teeth {
            let size = factor * part.mass * libm::sin(omega * part.radius) / (omega * part.radius);
            let (sin, cos) = libm::sincos(omega * part.centre);
            real += size * cos;
            imaginary += size * sin;
        }
        libm::hypot(real, imaginary)
    };
    let frequency = |step: usize| (step + 1) as f64 * STEP;
    let heights: Vec<f64> =
        (0..STEPS).into_par_iter().map(|step| height(frequency(step))).collect();
    let is_peak = |&step: &usize| {
        heights[step] >= LEAST_PEAK && heights[step] > heights[step - 1].max(heights[step + 1])
    };
    let summit = |step: usize| {
        let rising = |omega: f64| height(omega + 1e-4) > height(omega - 1e-4);
        let omega = bisect(frequency(step - 1)..frequency(step + 1), rising);
        (omega, height(omega))
    };
    let peaks: Vec<_> = (1..STEPS - 1).into_par_iter().filter(is_peak).map(summit).collect();
    // The multiples of a peak are as high, up to rounding, when the teeth are very thin.
    let (omega, top) =
        peaks.into_iter().reduce(|best, next| if next.1 > best.1 + 1e-12 { next } else { best })?;
    // Rounding hides a peak's fall below 10⁻¹⁴, and then the teeth's own width is the noise.
    let own =
        teeth.iter().map(|(part, factor)| factor * part.mass * part.radius * part.radius / 3.0);
    let variance = match top < 1.0 - 1e-14 {
        true => -2.0 * libm::log(top) / (omega * omega),
        false => own.sum(),
    };
    Some(Lattice { spacing: TAU / omega, noise: variance.sqrt() })
}

//! How well a polynomial fits, measured on points that played no part in making it.
//!
//! A confidence bound on a mean needs a bound on the values, since a rare huge one could hide from any
//! sample. These bounds assume that no error is much larger than the largest that was seen.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hardcase_core::{Control, Measurement, Result, Risk, argmax};
use hardcase_cube::{Batch, Polynomial, Seed};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::answers::Answers;
use crate::signs::{dot, padded, parity, sum_of_squares};

/// Uniform points, with the values of a function f and the errors of a polynomial P.
pub(crate) struct Fresh {
    points: Batch,
    values: Vec<f64>,
    /// f − P.
    errors: Vec<f64>,
}

/// A point at which a fit that looked exact was wrong, with the value of f there.
pub(crate) struct Counterexample {
    point: Batch,
    value: f64,
    /// How far that fit was from f.
    pub(crate) error: f64,
}

impl Counterexample {
    /// How far another fit is from f at this point.
    pub(crate) fn error_of(&self, polynomial: &Polynomial) -> f64 {
        (self.value - polynomial.values(&self.point)[0]).abs()
    }
}

/// What fresh points show. Each field is that of [`Analysis`](super::Analysis).
pub(crate) struct Measured {
    pub(crate) residual: Measurement,
    pub(crate) r_squared: f64,
    pub(crate) r_squared_bound: Option<f64>,
    pub(crate) mean_radius: f64,
    pub(crate) coefficient_radius: f64,
}

impl Fresh {
    /// No points yet.
    pub(crate) fn new(dim: usize) -> Self {
        Self { points: Batch::concat(dim, []), values: Vec::new(), errors: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.points.len()
    }

    /// Asks `count` more points.
    pub(crate) fn draw(
        &mut self,
        answers: &mut Answers,
        polynomial: &Polynomial,
        count: usize,
        seed: Seed,
    ) -> Result<()> {
        let points = Batch::uniform(answers.dim, count, &mut seed.rng());
        let values = answers.values(&points)?;
        self.errors.extend(errors(polynomial, &points, &values, &answers.control)?);
        self.values.extend(values);
        self.points = Batch::concat(answers.dim, [&self.points, &points]);
        Ok(())
    }

    /// The point at which P is furthest from f.
    pub(crate) fn worst(&self) -> Counterexample {
        let at = argmax(self.errors.iter().map(|error| error.abs()));
        Counterexample {
            point: self.points.slice(at..at + 1),
            value: self.values[at],
            error: self.errors[at].abs(),
        }
    }

    /// The mean of (f − P)².
    pub(crate) fn residual(&self) -> f64 {
        sum_of_squares(&self.errors) / self.points.len() as f64
    }

    /// Bounds that all hold together except with about this `risk`, if no error is larger than
    /// `largest_error` or than those seen here.
    pub(crate) fn measure(
        &self,
        polynomial: &Polynomial,
        largest_error: f64,
        risk: Risk,
        control: &Control,
    ) -> Result<Measured> {
        // The residual has two sides. The variance, the mean and the coefficients have one claim each.
        let risk = risk.split(5);
        let count = self.points.len() as f64;
        let largest_error = largest_size(&self.errors).max(largest_error);
        let residual = self.residual();
        let residual_bound = most_sum_of_squares(&self.errors, largest_error, risk) / count;

        let mean = self.values.iter().sum::<f64>() / count;
        let centred = Vec::from_iter(self.values.iter().map(|value| value - mean));
        let variance = sum_of_squares(&centred) / count;
        let least_variance = least_sum_of_squares(&centred, risk) / count;

        // A coefficient is off by E[(f − P)·χ_S]. Bernstein's inequality bounds that mean, and so
        // does the root of the residual.
        let radius = |measured: f64, risk: Risk| {
            let rate = libm::log(2.0 / risk.get()) / count;
            let sampling = (2.0 * residual_bound * rate).sqrt() + 2.0 / 3.0 * largest_error * rate;
            (measured.abs() + sampling).min(residual_bound.sqrt())
        };
        let sets = Vec::from_iter(polynomial.terms().map(|(set, _)| set));
        let errors = padded(self.errors.clone());
        let correlation = |set: &[usize]| {
            let signs = parity(set, &self.points);
            let sum = dispatch!(Level::new(), simd => signed_sum(simd, &signs, &errors));
            control.check().map(|()| sum / count)
        };
        let correlations: Vec<f64> =
            sets.par_iter().map(|set| correlation(set)).collect::<Result<_>>()?;
        let mean_radius = radius(correlation(&[])?, risk);
        Ok(Measured {
            residual: Measurement { value: residual, radius: residual_bound - residual },
            // Where the values do not vary, R² is 1 for a perfect fit and otherwise 0.
            r_squared: if variance > 0.0 {
                1.0 - residual / variance
            } else {
                f64::from(residual == 0.0)
            },
            r_squared_bound: Some(1.0 - residual_bound / least_variance).filter(|r| r.is_finite()),
            mean_radius,
            coefficient_radius: radius(largest_size(&correlations), risk.split(sets.len().max(1))),
        })
    }
}

/// Each of the `values`, less that of `polynomial` at its point.
fn errors(
    polynomial: &Polynomial,
    points: &Batch,
    values: &[f64],
    control: &Control,
) -> Result<Vec<f64>> {
    const CHUNK: usize = 1 << 11;
    let mut errors = values.to_vec();
    errors.par_chunks_mut(CHUNK).enumerate().try_for_each(|(chunk, errors)| {
        let points = points.slice(chunk * CHUNK..chunk * CHUNK + errors.len());
        errors.iter_mut().zip(polynomial.values(&points)).for_each(|(error, p)| *error -= p);
        control.check()
    })?;
    Ok(errors)
}

#[simd]
fn signed_sum<S: Simd>(simd: S, signs: &[u64], values: &[f64]) -> f64 {
    dot(simd, signs.iter().copied(), values)
}

fn largest_size(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// An upper confidence bound on the expected Σ `values`².
///
/// It is Fay and Feuer's gamma interval for a weighted sum of Poisson counts. As in their method, one
/// more value of the `largest` size is added, to allow for large values that the sample missed.
fn most_sum_of_squares(values: &[f64], largest: f64, risk: Risk) -> f64 {
    gamma_quantile(values.iter().chain([&largest]), largest, -normal_quantile(risk))
}

/// A lower confidence bound on the expected Σ `values`², from the same gamma interval.
fn least_sum_of_squares(values: &[f64], risk: Risk) -> f64 {
    gamma_quantile(values.iter(), largest_size(values), normal_quantile(risk))
}

fn normal_quantile(risk: Risk) -> f64 {
    Normal::standard().inverse_cdf(risk.get())
}

/// The quantile at normal score `z` of the gamma law with mean Σ x² and variance Σ x⁴, by the
/// Wilson–Hilferty approximation. Working in units of the `largest` x keeps the powers in range.
fn gamma_quantile<'a>(values: impl Iterator<Item = &'a f64>, largest: f64, z: f64) -> f64 {
    if largest == 0.0 {
        return 0.0;
    }
    let squares = values.map(|value| (value / largest).powi(2));
    let (mean, variance) = squares.fold((0.0, 0.0), |sums, w| (sums.0 + w, sums.1 + w * w));
    let spread = variance / (9.0 * mean * mean);
    largest * largest * mean * (1.0 - spread + z * spread.sqrt()).max(0.0).powi(3)
}

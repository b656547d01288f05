//! What several of the multiclass experiments use.

use std::f64::consts::LN_10;

use anyhow::{Context, Result};
use hardcase_gaussian::{
    Combs, FirstMoment, HiddenDirection, HiddenFamily, Instance, LabelledPoints, Seed, Variant,
};
use hardcase_noise::HardCondition;
use hardcase_query::{Risk, bounds};
use ndarray::{Array1, ArrayView1};

/// The false-alarm rate of an experiment that makes at most 100 comparisons through [`radius`].
pub(super) const FALSE_ALARMS: f64 = 1e-6;

pub(super) const VARIANTS: [(Variant, &str); 3] = [
    (Variant::Clean, "clean labels"),
    (Variant::Invertible, "invertible noise"),
    (Variant::Hard, "the hard noise"),
];

/// How far the mean of this many values in [0, 1] may stray. It serves a whole empirical distribution
/// function too (the Dvoretzky–Kiefer–Wolfowitz inequality).
pub(super) fn radius(samples: usize) -> f64 {
    bounds::hoeffding_radius(samples, Risk::new(FALSE_ALARMS / 100.0).expect("a probability"))
}

/// Combs under the matrix of Equation (1).
pub(super) fn three_classes(delta: f64, xi: f64, m: usize) -> Result<HiddenFamily> {
    Ok(Instance::new(HardCondition::equation_1(), delta, xi, m, 2)?.family().clone())
}

pub(super) fn combs_of(family: &HiddenFamily) -> Result<&Combs> {
    family.bases().combs().context("the bases are not combs")
}

/// A random member of a family, and a sample from it.
pub(super) fn draw(
    family: &HiddenFamily,
    dim: usize,
    rows: u64,
    seed: Seed,
) -> Result<(HiddenDirection, LabelledPoints)> {
    let source = HiddenDirection::random(family.clone(), dim, seed.child(0))?;
    let sample = source.sample(seed.child(1), 0..rows)?;
    Ok((source, sample))
}

/// u·x for each point.
pub(super) fn along(sample: &LabelledPoints, direction: &[f64]) -> Array1<f64> {
    sample.points.dot(&ArrayView1::from(direction))
}

/// The fraction of places at which two lists of labels differ.
pub(super) fn disagreement(a: &[usize], b: &[usize]) -> f64 {
    mean(a.iter().zip(b).map(|(a, b)| a != b))
}

pub(super) fn mean(values: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
    let (count, sum) =
        values.into_iter().fold((0.0, 0.0), |(count, sum), x| (count + 1.0, sum + x.into()));
    sum / count
}

/// `count` + 1 evenly spaced points.
pub(super) fn grid(low: f64, high: f64, count: u32) -> impl Iterator<Item = f64> + Clone {
    (0..=count).map(move |i| low + (high - low) * f64::from(i) / f64::from(count))
}

/// The first-moment attack's direction on a sample, and its squared cosine with the hidden one.
pub(super) fn mean_attack(
    source: &HiddenDirection,
    sample: &LabelledPoints,
) -> Result<(Vec<f64>, f64)> {
    let found = FirstMoment::new(source.family()).direction(sample.points.view(), &sample.labels);
    let (found, hidden) = found.zip(source.direction()).context("no direction")?;
    let cosine: f64 = found.iter().zip(hidden).map(|(u, v)| u * v).sum();
    Ok((found, cosine * cosine))
}

/// A lower bound on queries from its log₁₀, rounded down. One query or fewer is no bound.
pub(super) fn queries(log10: Option<f64>) -> String {
    log10
        .filter(|&log10| log10 > 0.0)
        .map_or("none".into(), |log10| format!("10^{:.1}", (10.0 * log10).floor() / 10.0))
}

/// The e for which an algorithm needs dᵉ queries or a tolerance finer than d^(−e/2), by the certificate.
pub(super) fn certified_exponent(instance: &Instance) -> f64 {
    // At the paper's tolerances, the series needs a length in proportion to N.
    let correlation = instance.family().correlation_up_to(20 * instance.dim());
    correlation.log10_cost(instance.dim()).unwrap_or(0.0) * LN_10 / instance.ln_lifted_dim()
}

/// Numbers to two decimals, with commas between them.
pub(super) fn listed(values: &[f64]) -> String {
    Vec::from_iter(values.iter().map(|value| format!("{value:.2}"))).join(", ")
}

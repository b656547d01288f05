//! Example and STAT oracles over a hidden-direction distribution.

use hardcase_core::Control;
use hardcase_query::cube::Seed;
use hardcase_query::{Error, ExampleOracle, Oracle, Result, Risk, SqOracle, Tolerance, bounds};
use ndarray::Array2;

use crate::{AnyBases, Bases, HiddenDirection, Integrable, Steps, TestFunction};

/// Real vectors with observed labels.
#[derive(Clone, Debug, PartialEq)]
pub struct RealSample {
    /// One point per row.
    pub points: Array2<f64>,
    /// The observed labels.
    pub labels: Vec<usize>,
}

/// Hands out the rows of one endless sample in order, without their true classes.
#[derive(Clone, Debug)]
pub struct ExampleStream<'a, B = AnyBases> {
    source: &'a HiddenDirection<B>,
    seed: Seed,
    next_row: u64,
}

impl<'a, B> ExampleStream<'a, B> {
    /// Starts at row 0 of the sample that `seed` names.
    pub fn new(source: &'a HiddenDirection<B>, seed: Seed) -> Self {
        Self { source, seed, next_row: 0 }
    }
}

impl<B: Bases> Oracle for ExampleStream<'_, B> {
    fn dim(&self) -> usize {
        self.source.dim()
    }
}

impl<B: Bases> ExampleOracle for ExampleStream<'_, B> {
    type Sample = RealSample;

    fn draw(&mut self, count: usize) -> Result<RealSample> {
        let _span = tracing::debug_span!("gaussian_examples", count).entered();
        let rows = self.next_row..self.next_row.saturating_add(count as u64);
        let sample = self.source.sample(self.seed, rows.clone())?;
        self.next_row = rows.end;
        Ok(RealSample { points: sample.points, labels: sample.labels })
    }
}

/// STAT(τ) with exact expectations, so that any tolerance costs the same.
///
/// # Source
/// MLC Definition 3.1. For test functions other than [`Steps`], use [`SampledStat`].
#[derive(Clone, Debug)]
pub struct Stat<'a, B = AnyBases> {
    source: &'a HiddenDirection<B>,
    toward_null: bool,
}

impl<'a, B> Stat<'a, B> {
    /// The oracle that answers exactly. [`Adversarial`](hardcase_query::statistical::Adversarial)
    /// makes it as wrong as it may be.
    pub fn exact(source: &'a HiddenDirection<B>) -> Self {
        Self { source, toward_null: false }
    }

    /// The oracle that answers as nearly like the null as the tolerance allows. This is the
    /// adversary behind the lower bound.
    pub fn nearest_null(source: &'a HiddenDirection<B>) -> Self {
        Self { source, toward_null: true }
    }
}

impl<B: Bases> Oracle for Stat<'_, B> {
    fn dim(&self) -> usize {
        self.source.dim()
    }
}

impl<B: Integrable> SqOracle<Steps> for Stat<'_, B> {
    fn expect(&mut self, query: &Steps, tolerance: Tolerance) -> Result<f64> {
        let _span = tracing::debug_span!("stat", tolerance = tolerance.get()).entered();
        let found = query.shape();
        let shape = (self.dim(), self.source.noise().classes());
        if found != shape {
            let message = format!("a query needs (coordinates, labels) = {shape:?}, not {found:?}");
            return Err(Error::unsupported(message));
        }
        let exact = self.source.expectation(query);
        if !self.toward_null {
            return Ok(exact);
        }
        let tau = tolerance.get();
        Ok(self.source.null_expectation(query).clamp(exact - tau, exact + tau))
    }
}

/// STAT(τ) for any test function, from fresh examples.
///
/// # Guarantee
/// All answers together are within their tolerances, except with probability δ (Hoeffding).
///
/// # Cost
/// Query j takes ⌈2·ln(2j(j + 1)/δ)/τ²⌉ examples. Put a `Metered` inside to bound that.
#[derive(Clone, Debug)]
pub struct SampledStat<O> {
    examples: O,
    schedule: bounds::RiskSchedule,
}

impl<O> SampledStat<O> {
    /// The oracle that fails with probability at most `risk` over its whole life.
    pub fn new(examples: O, risk: Risk) -> Self {
        Self { examples, schedule: bounds::RiskSchedule::new(risk) }
    }
}

impl<O: Oracle> Oracle for SampledStat<O> {
    fn dim(&self) -> usize {
        self.examples.dim()
    }

    fn control(&self) -> Control {
        self.examples.control()
    }
}

impl<Q, O> SqOracle<Q> for SampledStat<O>
where
    Q: TestFunction + ?Sized,
    O: ExampleOracle<Sample = RealSample>,
{
    fn expect(&mut self, query: &Q, tolerance: Tolerance) -> Result<f64> {
        const VALUES_PER_BATCH: usize = 1 << 18;
        // The range [−1, 1] is twice the one that the bound assumes.
        let count = self.schedule.points(1, tolerance.split(2))?;
        let _span =
            tracing::debug_span!("sampled_stat", tolerance = tolerance.get(), count).entered();
        let batch = VALUES_PER_BATCH.div_ceil(self.dim());
        let mut sum = 0.0;
        for done in (0..count).step_by(batch) {
            let RealSample { points, labels } = self.examples.draw(batch.min(count - done))?;
            for (point, label) in points.rows().into_iter().zip(labels) {
                let value = query.value(point, label);
                if !(-1.0..=1.0).contains(&value) {
                    let name = "a test function's value";
                    let range = "from −1 to 1";
                    return Err(Error::out_of_range(name, range, value));
                }
                sum += value;
            }
        }
        Ok(sum / count as f64)
    }
}

//! Oracles that answer with the true expectation.

use std::sync::Arc;

use hardcase_cube::{Batch, Conjunction, Function, Polynomial, Probability};

use super::{Distribution, MqSq, MqSqOracle, Sq, Test};
use crate::{Oracle, Result, SqOracle, Tolerance};

/// The exact MQ-SQ oracle of a known marginal and target.
///
/// A query over a subcube, with a shift for π and with a target and a test that have
/// [Fourier expansions](Function::polynomial), is answered by algebra in any dimension. Any other
/// is enumerated, up to [`Distribution::MAX_ENUMERATED_SUBCUBE`] variables on a subcube and
/// [`Distribution::MAX_ENUMERATED`] elsewhere.
#[derive(Clone)]
pub struct ExactMqSq {
    marginal: Distribution,
    target: Arc<dyn Function>,
    /// The target, with values 0 and 1.
    expansion: Option<Polynomial>,
}

impl ExactMqSq {
    /// The oracle for (f, D) = (`target`, `marginal`).
    pub fn new(marginal: Distribution, target: impl Function + 'static) -> Self {
        let expansion = target.polynomial().map(|signs| signs.affine(-0.5, 0.5));
        Self { marginal, target: Arc::new(target), expansion }
    }

    /// The answers to queries over one distribution.
    fn answer_group(&self, queries: &[MqSq]) -> Result<Vec<f64>> {
        let over = queries[0].chosen().unwrap_or(&self.marginal);
        let restricted = over.as_subcube().zip(self.expansion.as_ref());
        let restricted = restricted.map(|(subcube, f)| (subcube, f.restricted(subcube)));
        let answer = |&query: &MqSq| {
            if let MqSq::Marginal(test) = query {
                return over.mean(test);
            }
            match restricted.as_ref().and_then(|(subcube, f)| self.by_algebra(query, subcube, f)) {
                Some(answer) => Ok(answer),
                None => over.enumerate(|points| self.integrand(query, points)),
            }
        };
        queries.iter().map(answer).collect()
    }

    /// The answer over `subcube`, on which the target is `f`.
    fn by_algebra(&self, query: MqSq, subcube: &Conjunction, f: &Polynomial) -> Option<f64> {
        let phi = query.test().polynomial()?.restricted(subcube);
        let Some(permutation) = query.permutation() else { return Some(phi.dot(f)) };
        let delta = permutation.as_shift()?;
        let image = if subcube.variables().any(|i| delta.get(i)) {
            self.expansion.as_ref()?.shifted(delta).restricted(subcube)
        } else {
            f.shifted(delta)
        };
        Some(match query.test() {
            Test::Constant(value) => value * f.dot(&image),
            _ => (&phi * f).dot(&image),
        })
    }

    fn integrand(&self, query: MqSq, points: &Batch) -> Result<Vec<f64>> {
        let mut ones = self.target.eval(points);
        if let Some(permutation) = query.permutation() {
            ones &= &self.target.eval(&permutation.apply(points)?);
        }
        let values = query.test().values(points).into_iter().zip(ones.iter());
        Ok(values.map(|(value, one)| value * f64::from(one)).collect())
    }
}

impl Oracle for ExactMqSq {
    fn dim(&self) -> usize {
        self.marginal.dim()
    }
}

impl MqSqOracle for ExactMqSq {
    fn answer(&mut self, queries: &[MqSq], _: Tolerance) -> Result<Vec<f64>> {
        let _span = tracing::trace_span!("exact MQ-SQ", queries = queries.len()).entered();
        let groups = queries.chunk_by(MqSq::shares_points_with).map(|g| self.answer_group(g));
        Ok(groups.collect::<Result<Vec<_>>>()?.concat())
    }
}

/// The exact SQ oracle of a marginal labelled by a target, with each label flipped independently.
///
/// It has the reach of [`ExactMqSq`]. The constant `false` with noise p gives p-biased coins.
#[derive(Clone)]
pub struct ExactSq {
    clean: ExactMqSq,
    noise: f64,
}

impl ExactSq {
    /// Flips each label with probability `noise`.
    pub fn new(
        marginal: Distribution,
        target: impl Function + 'static,
        noise: Probability,
    ) -> Self {
        Self { clean: ExactMqSq::new(marginal, target), noise: noise.get() }
    }
}

impl Oracle for ExactSq {
    fn dim(&self) -> usize {
        self.clean.dim()
    }
}

impl SqOracle<Sq> for ExactSq {
    /// E\[φ₀\] + E\[(φ₁ − φ₀)·y(x)\], where y(x) = ν + (1 − 2ν)·f(x).
    fn expect(&mut self, query: &Sq, _: Tolerance) -> Result<f64> {
        let _span = tracing::trace_span!("exact SQ").entered();
        let Sq { zero, one } = query;
        let nu = self.noise;
        let parts =
            [MqSq::Marginal(zero), MqSq::Marginal(one), MqSq::Label(zero), MqSq::Label(one)];
        let means = self.clean.answer_group(&parts)?;
        Ok(means[0] + nu * (means[1] - means[0]) + (1.0 - 2.0 * nu) * (means[3] - means[2]))
    }
}

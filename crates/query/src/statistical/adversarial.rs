//! Oracles that use up their whole tolerance.

use hardcase_core::Control;
use hardcase_cube::{Bits, Seed};

use super::{MqSq, MqSqOracle};
use crate::{Oracle, Result, SqOracle, Tolerance};

/// Where an [`Adversarial`] oracle moves each answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Push {
    /// Up by τ.
    Up,
    /// Down by τ.
    Down,
    /// Up, then down, and so on, which does most harm to differences.
    Alternating,
    /// Up or down by τ, on a fair coin.
    Random(Seed),
    /// As near to this value as τ allows.
    Toward(f64),
}

/// An SQ or MQ-SQ oracle that is as wrong as it may be. The oracle inside must be exact.
#[derive(Clone, Debug)]
pub struct Adversarial<O> {
    exact: O,
    push: Push,
    answered: u64,
}

impl<O> Adversarial<O> {
    /// Moves every answer of `exact`.
    pub fn new(exact: O, push: Push) -> Self {
        Self { exact, push, answered: 0 }
    }

    fn moved(&mut self, truth: f64, tolerance: Tolerance) -> f64 {
        self.answered += 1;
        let (low, high) = (truth - tolerance.get(), truth + tolerance.get());
        let up = match self.push {
            Push::Up => true,
            Push::Down => false,
            Push::Alternating => self.answered % 2 == 1,
            Push::Random(seed) => Bits::uniform(1, &mut seed.child(self.answered).rng()).get(0),
            Push::Toward(value) => return value.max(low).min(high),
        };
        if up { high } else { low }
    }
}

impl<O: Oracle> Oracle for Adversarial<O> {
    fn dim(&self) -> usize {
        self.exact.dim()
    }

    fn control(&self) -> Control {
        self.exact.control()
    }
}

impl<Q: ?Sized, O: SqOracle<Q>> SqOracle<Q> for Adversarial<O> {
    fn expect(&mut self, query: &Q, tolerance: Tolerance) -> Result<f64> {
        let truth = self.exact.expect(query, tolerance)?;
        Ok(self.moved(truth, tolerance))
    }
}

impl<O: MqSqOracle> MqSqOracle for Adversarial<O> {
    fn answer(&mut self, queries: &[MqSq], tolerance: Tolerance) -> Result<Vec<f64>> {
        let truths = self.exact.answer(queries, tolerance)?;
        Ok(truths.into_iter().map(|truth| self.moved(truth, tolerance)).collect())
    }
}

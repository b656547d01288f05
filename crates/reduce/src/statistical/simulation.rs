//! Lemmas 4.1 and 4.2: MQ-SQ queries about a random function need no function.

use hardcase_core::Control;
use hardcase_query::statistical::{MqSq, MqSqOracle, Sq};
use hardcase_query::{Error, Oracle, Result, Risk, SqOracle, Tolerance};

use super::{check_tolerance, mean_label};
use crate::concentration_radius;

/// The MQ-SQ oracle of a p-biased random function and its filtered distribution, answered from an
/// SQ oracle without ever drawing the function: a label that no example shows is replaced by p.
///
/// # Guarantee
/// An answer is within τ/2 + [`simulation_radius`] of the true one, over the draw of the function.
///
/// # Cost
/// One query of tolerance τ/4 at the start, and one for each query of Type III, IV or V.
///
/// # Source
/// TLQ Lemmas 4.1 and 4.2, and the proof of Proposition 4.3.
#[derive(Clone, Debug)]
pub struct SimulatedMqSq<O> {
    sq: O,
    tolerance: Tolerance,
    p: f64,
    /// The largest ‖D*‖₂² that is answered.
    most_concentrated: f64,
}

impl<O: SqOracle<Sq>> SimulatedMqSq<O> {
    /// Estimates p, to serve queries of tolerance τ or coarser.
    ///
    /// # Errors
    /// Those of the oracle.
    pub fn new(mut sq: O, tolerance: Tolerance) -> Result<Self> {
        let p = mean_label(&mut sq, tolerance.split(4))?;
        Ok(Self { sq, tolerance, p, most_concentrated: 1.0 })
    }

    /// Refuses queries whose ‖D*‖₂² is above `limit`: they are too near to membership queries.
    pub(super) fn up_to(self, limit: f64) -> Self {
        Self { most_concentrated: limit, ..self }
    }

    /// The estimate p̂ of the mean label.
    pub(super) fn bias(&self) -> f64 {
        self.p
    }

    fn simulate(&mut self, query: MqSq) -> Result<f64> {
        let norm = query.chosen().map_or(0.0, |chosen| chosen.collision_probability());
        if norm > self.most_concentrated {
            return Err(Error::precondition(format!(
                "Proposition 4.3 needs ‖D*‖₂² ≤ {:.2e} at this tolerance, and a query has \
                 {norm:.2e}: a subcube needs at least {} free variables",
                self.most_concentrated,
                -self.most_concentrated.log2().floor()
            )));
        }
        let p = self.p;
        let fine = self.tolerance.split(4);
        Ok(match query {
            MqSq::ChosenLabel(chosen, test) => p * chosen.mean(test)?,
            MqSq::ChosenPair(chosen, test, _) => p * p * chosen.mean(test)?,
            MqSq::Marginal(test) => self.sq.expect(&Sq::marginal(test.clone()), fine)?,
            MqSq::Label(test) => self.sq.expect(&Sq::label(test.clone()), fine)?,
            MqSq::Pair(test, _) => p * self.sq.expect(&Sq::label(test.clone()), fine)?,
        })
    }
}

impl<O: Oracle> Oracle for SimulatedMqSq<O> {
    fn dim(&self) -> usize {
        self.sq.dim()
    }

    fn control(&self) -> Control {
        self.sq.control()
    }
}

impl<O: SqOracle<Sq>> MqSqOracle for SimulatedMqSq<O> {
    fn answer(&mut self, queries: &[MqSq], tolerance: Tolerance) -> Result<Vec<f64>> {
        check_tolerance(tolerance, self.tolerance)?;
        queries.iter().map(|&query| self.simulate(query)).collect()
    }
}

/// How far the true answer to `query` may be from the one simulated with exact SQs, except with
/// probability `risk`, when the labels have mean `p` and the marginal has this ‖Dₓ‖₂².
///
/// It is a [`concentration_radius`]: of D* for Types I and II, and of Dₓ over p(1 − p) for the rest.
/// A pair query doubles it, by McDiarmid's inequality, since each value of f enters two terms. The
/// paper's three-colouring would triple it.
pub fn simulation_radius(query: MqSq, collision_probability: f64, p: f64, risk: Risk) -> f64 {
    let single = match query.chosen() {
        Some(chosen) => concentration_radius(chosen.collision_probability(), risk),
        None => concentration_radius(collision_probability, risk) / (p * (1.0 - p)),
    };
    if query.permutation().is_some() { 2.0 * single } else { single }
}

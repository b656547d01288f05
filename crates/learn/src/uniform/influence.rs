//! Influence estimation.

use std::fmt;

use hardcase_cube::{Bits, Conjunction};
use hardcase_query::statistical::{Distribution, MqSq, MqSqOracle, Permutation, Test};
use hardcase_query::{Result, Tolerance};
use serde::Serialize;

/// The mean and the influences of a target on a subcube.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Influences {
    /// The mean label, E\[f\].
    pub mean: f64,
    /// Pr\[f(x) ≠ f(x ⊕ eᵢ)\] for each variable i, or 0 if the subcube fixes it.
    pub values: Vec<f64>,
}

impl Influences {
    /// Estimates each influence as 2·E\[f(x)\] − 2·E\[f(x)·f(x ⊕ eᵢ)\].
    ///
    /// # Guarantee
    /// The mean is within τ, and each influence within 4τ.
    ///
    /// # Cost
    /// One query of Type I, and one of Type II per free variable.
    ///
    /// # Source
    /// TLQ §4.2.
    ///
    /// # Errors
    /// Those of the oracle.
    pub fn estimate(
        oracle: &mut dyn MqSqOracle,
        subcube: &Conjunction,
        tolerance: Tolerance,
    ) -> Result<Self> {
        Self::along(&flips(oracle.dim())?, oracle, subcube, tolerance)
    }

    /// [`estimate`](Self::estimate) for callers that keep the result of [`flips`]. With no flips,
    /// it asks for the mean alone.
    pub(super) fn along(
        flips: &[Permutation],
        oracle: &mut dyn MqSqOracle,
        subcube: &Conjunction,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let over = Distribution::subcube(oracle.dim(), subcube.clone())?;
        let one = Test::Constant(1.0);
        let fixed = Bits::from_ones(oracle.dim(), subcube.variables());
        let free: Vec<usize> = (0..flips.len()).filter(|&i| !fixed.get(i)).collect();
        let mut queries = vec![MqSq::ChosenLabel(&over, &one)];
        queries.extend(free.iter().map(|&i| MqSq::ChosenPair(&over, &one, &flips[i])));
        let answers = oracle.answer(&queries, tolerance)?;
        let mut values = vec![0.0; flips.len()];
        for (&i, both) in free.iter().zip(&answers[1..]) {
            values[i] = (2.0 * (answers[0] - both)).clamp(0.0, 1.0);
        }
        Ok(Self { mean: answers[0].clamp(0.0, 1.0), values })
    }

    /// The variables whose influence is at least `cut`, the most influential first.
    pub(crate) fn at_least(&self, cut: f64) -> Vec<usize> {
        let mut variables: Vec<_> =
            (0..self.values.len()).filter(|&i| self.values[i] >= cut).collect();
        variables.sort_by(|&i, &j| self.values[j].total_cmp(&self.values[i]));
        variables
    }
}

/// The mean, and the influences that are not 0.
impl fmt::Display for Influences {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "mean {:.4}", self.mean)?;
        let mut influential = self.values.iter().enumerate().filter(|(_, value)| **value > 0.0);
        influential.try_for_each(|(i, value)| write!(f, "\nx{i}: {value:.4}"))
    }
}

/// x ↦ x ⊕ eᵢ for each variable i.
pub(crate) fn flips(dim: usize) -> Result<Vec<Permutation>> {
    (0..dim).map(|i| Permutation::shift(Bits::from_ones(dim, [i]))).collect()
}

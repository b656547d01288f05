//! The oracle behind the SQ lower bound for parities.

use std::collections::BTreeSet;

use hardcase_core::counting::{binomial, subsets};
use hardcase_query::cube::{Batch, Parity, walsh_hadamard};
use hardcase_query::statistical::{Distribution, Sq};
use hardcase_query::{Error, Oracle, Result, SqOracle, Tolerance};

use super::label_part;

/// An SQ oracle that answers as if the labels were fair coins, and keeps track of the parities of
/// exactly k variables for which every answer so far is also within its tolerance.
///
/// While one remains, noise and structure are both possible, and no verdict is safe.
///
/// # Guarantee
/// A query of tolerance τ rules out fewer than 1/4τ² parities, by Parseval's identity.
#[derive(Clone, Debug)]
pub struct ParityAdversary {
    dim: usize,
    k: usize,
    ruled_out: BTreeSet<Vec<usize>>,
    queries_forced: usize,
}

impl ParityAdversary {
    /// The adversary for the `k`-parities of the uniform cube.
    pub fn new(dim: usize, k: usize) -> Self {
        Self { dim, k, ruled_out: BTreeSet::new(), queries_forced: 0 }
    }

    /// How many parities still fit every answer.
    pub fn remaining(&self) -> f64 {
        binomial(self.dim, self.k) - self.ruled_out.len() as f64
    }

    /// Those parities, in lexicographic order.
    pub fn survivors(&self) -> impl Iterator<Item = Parity> + '_ {
        let sets = subsets(self.dim, self.k).filter(|set| !self.ruled_out.contains(set));
        sets.map(|set| Parity::new(set, false))
    }

    /// The queries that were asked while some parity remained: those that the adversary forced.
    pub fn queries_forced(&self) -> usize {
        self.queries_forced
    }

    /// The k-sets S at which labels χ_S would move the answer by more than `tolerance`. They move it
    /// by the coefficient of S in Δ′.
    fn exposed(&self, query: &Sq, tolerance: f64) -> Result<Vec<Vec<usize>>> {
        let part = label_part(query);
        if let Some(expansion) = part.polynomial() {
            // The constant 1/2 in Δ′ is no part of Δ.
            let centred = expansion.affine(1.0, -0.5);
            let large =
                centred.terms().filter(|(set, c)| set.len() == self.k && c.abs() > tolerance);
            return Ok(large.map(|(set, _)| set.to_vec()).collect());
        }
        if self.dim > Distribution::MAX_ENUMERATED {
            return Err(Error::unsupported(format!(
                "the adversary needs a query's Fourier expansion, or at most {} variables",
                Distribution::MAX_ENUMERATED
            )));
        }
        let mut sums = part.values(&Batch::counting(self.dim, 0..1 << self.dim));
        sums.iter_mut().for_each(|value| *value -= 0.5);
        walsh_hadamard(&mut sums, &self.control())?;
        let index = |set: &[usize]| set.iter().map(|i| 1 << i).sum::<usize>();
        let limit = tolerance * sums.len() as f64;
        Ok(subsets(self.dim, self.k).filter(|set| sums[index(set)].abs() > limit).collect())
    }
}

impl Oracle for ParityAdversary {
    fn dim(&self) -> usize {
        self.dim
    }
}

impl SqOracle<Sq> for ParityAdversary {
    fn expect(&mut self, query: &Sq, tolerance: Tolerance) -> Result<f64> {
        let exposed = self.exposed(query, tolerance.get())?;
        self.queries_forced += usize::from(self.remaining() > 0.0);
        self.ruled_out.extend(exposed);
        let uniform = Distribution::uniform(self.dim);
        Ok((uniform.mean(&query.zero)? + uniform.mean(&query.one)?) / 2.0)
    }
}

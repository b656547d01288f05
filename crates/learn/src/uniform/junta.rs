//! Learning juntas from their influences.

use hardcase_cube::{Bits, Conjunction, Junta, TruthTable};
use hardcase_query::statistical::{Distribution, MqSq, MqSqOracle, Test};
use hardcase_query::{Result, Tolerance};

use super::Influences;

/// Finds the relevant variables by their influence, and then the value in each of their cells.
///
/// # Guarantee
/// It returns the target itself if that is a k-junta. A relevant variable has influence at least
/// 2·2⁻ᵏ and any other has none, while the estimates are within 2⁻ᵏ/2.
///
/// # Cost
/// At most 1 + 2ᵏ queries of Type I and n of Type II, of tolerance 2⁻ᵏ/8, with ‖D*‖₂² ≤ 2ᵏ⁻ⁿ.
///
/// # Source
/// TLQ §4.2.
#[derive(Clone, Copy, Debug)]
pub struct JuntaLearner {
    k: usize,
    tolerance: Tolerance,
}

impl JuntaLearner {
    const MAX_K: usize = 20;

    /// The learner of functions of at most `k` variables, up to 20.
    ///
    /// # Errors
    /// If `k` is above 20.
    pub fn new(k: usize) -> Result<Self> {
        if k > Self::MAX_K {
            return Err(hardcase_core::Error::limit(format!(
                "k = {k} is too large: the most that fits here is {}",
                Self::MAX_K
            )));
        }
        Ok(Self { k, tolerance: Tolerance::new(0.125)?.split(1 << k) })
    }

    /// The tolerance of its queries.
    pub fn tolerance(&self) -> Tolerance {
        self.tolerance
    }

    /// The most queries that a run on `dim` variables asks.
    pub fn queries(&self, dim: usize) -> usize {
        1 + dim + (1 << self.k)
    }

    /// The junta on the k most influential variables.
    ///
    /// # Errors
    /// Those of the oracle.
    pub fn learn(&self, oracle: &mut dyn MqSqOracle) -> Result<Junta> {
        let _span = tracing::debug_span!("junta learner", k = self.k).entered();
        let influences = Influences::estimate(oracle, &Conjunction::default(), self.tolerance)?;
        let mut variables = influences.at_least(8.0 * self.tolerance.get());
        variables.truncate(self.k);
        variables.sort_unstable();
        let value = |cell: usize| {
            let literals = variables.iter().zip(0..).map(|(&v, i)| (v, cell >> i & 1 == 1));
            let over = Distribution::subcube(oracle.dim(), Conjunction::new(literals))?;
            let query = MqSq::ChosenLabel(&over, &Test::Constant(1.0));
            Ok(oracle.answer(&[query], self.tolerance)?[0] > 0.5)
        };
        let values = (0..1 << variables.len()).map(value).collect::<Result<Bits>>()?;
        Junta::new(variables, TruthTable::new(values)?)
    }
}

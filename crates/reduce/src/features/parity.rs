//! Corollary 3.8: a refuter that tolerates noise solves sparse parity with noise.

use hardcase_query::cube::{Function, Parity, Sample, Seed};
use hardcase_query::{Error, ExampleOracle, Oracle, Refuter, Result, Risk, Tolerance, bounds};

use super::SelectFeature;
use crate::{ExampleSource, check_noise_rate};

/// Learns a parity of at most k variables from uniform examples with noise rate at most η, given
/// only an η-refuter for a class that holds those parities.
///
/// It finds a relevant variable, XORs it out of the labels, and repeats until they are biased.
///
/// # Guarantee
/// With probability 1 − δ, a parity that it returns is the right one.
///
/// # Cost
/// At most k calls of [`SelectFeature::find`], and k + 1 estimates of a mean to (1/2 − η)/2.
///
/// # Source
/// TLQ Corollary 3.8.
///
/// # Differences
/// The paper derives the corollary from Lemma 3.5, which learns only noiseless targets, and
/// Gaussian elimination already learns noiseless parities. So this takes Theorem 3.1 at the noise
/// rate itself, which needs cη + 4ε < 1/2, and then Claim 3.7.
#[derive(Clone, Debug)]
pub struct LearnNoisyParity<R> {
    selector: SelectFeature<R>,
    k: usize,
    /// Half of the bias that the labels have once every variable is out.
    margin: Tolerance,
    step_risk: Risk,
}

impl<R: Refuter> LearnNoisyParity<R> {
    /// The learner for parities of at most `k` variables, from an `eta`-refuter.
    ///
    /// # Errors
    /// Unless η is at least 0 and below 1/2.
    pub fn new(refuter: R, k: usize, eta: f64, delta: Risk) -> Result<Self> {
        check_noise_rate(eta)?;
        let margin = Tolerance::new((0.5 - eta) / 2.0)?;
        let step_risk = delta.split(k.saturating_mul(2).saturating_add(1));
        Ok(Self { selector: SelectFeature::new(refuter), k, margin, step_risk })
    }

    /// The most calls of the refuter in a run on `dim` variables.
    pub fn most_calls(&self, dim: usize) -> usize {
        self.k.saturating_mul(self.selector.most_calls(dim))
    }

    /// The parity.
    ///
    /// # Errors
    /// Those of [`SelectFeature::find`], or if the labels are not close to such a parity.
    pub fn learn(&self, examples: ExampleSource, seed: Seed) -> Result<Parity> {
        let _span = tracing::debug_span!("noisy parity", k = self.k).entered();
        let mut residue = Residue { source: examples, found: Parity::new([], false) };
        let count = bounds::hoeffding_samples(self.margin, self.step_risk);
        for round in 0..=self.k {
            let mean = residue.draw(count)?.labels().mean();
            let mut variables = residue.found.variables().to_vec();
            if (mean - 0.5).abs() > self.margin.get() {
                return Ok(Parity::new(variables, mean > 0.5));
            }
            if round < self.k {
                let seed = seed.child(round as u64);
                variables.push(self.selector.find(&mut residue, self.step_risk, seed)?);
                residue.found = Parity::new(variables, false);
            }
        }
        Err(Error::precondition(format!(
            "the labels are not within the noise rate of a parity of at most {} variables",
            self.k
        )))
    }
}

/// Examples with the variables found so far XORed out of their labels.
struct Residue<'a> {
    source: ExampleSource<'a>,
    found: Parity,
}

impl Oracle for Residue<'_> {
    fn dim(&self) -> usize {
        self.source.dim()
    }
}

impl ExampleOracle for Residue<'_> {
    type Sample = Sample;

    fn draw(&mut self, count: usize) -> Result<Sample> {
        let (points, mut labels) = self.source.draw(count)?.into_parts();
        labels ^= &self.found.eval(&points);
        Ok(Sample::new(points, labels))
    }
}

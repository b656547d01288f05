//! Large Fourier coefficients by hashing them into bins.

use hardcase_cube::{
    Batch, Bits, Function, Parity, Polynomial, Sample, Seed, TruthTable, WalshSpectrum,
};
use hardcase_query::{Control, Error, MembershipOracle, Oracle, Result, Tolerance, Watched};
use rayon::prelude::*;

/// Finds large Fourier coefficients from membership queries, in about n/θ² of them.
///
/// The transform of F = (−1)^f on a random affine subspace of 2ᵇ points adds the coefficients into
/// 2ᵇ bins, with random signs. Shifting the subspace by eᵢ negates the sets that hold variable i,
/// so the signs of a bin with one large coefficient give that coefficient's set, a bit at a time.
/// Fresh points then measure each set.
///
/// # Guarantee
/// None in the worst case. The other coefficients add noise of deviation at most θ/4 to a bin, so
/// one of size θ is missed mainly when it shares its bin with another large one.
///
/// # Cost
/// (n + 5)·2ᵇ membership queries, where 16/θ² ≤ 2ᵇ < 32/θ². They are not statistical queries.
#[derive(Clone, Copy, Debug)]
pub struct HashedFinder {
    bits: u32,
    threshold: f64,
}

impl HashedFinder {
    /// The largest b. One subspace then has four million points, and θ is 2⁻⁹.
    const MAX_BITS: u32 = 22;

    /// The search for coefficients of size at least θ = `threshold`, which is 2⁻⁹ or more.
    ///
    /// # Errors
    /// If θ is below 2⁻⁹.
    pub fn new(threshold: Tolerance) -> Result<Self> {
        let threshold = threshold.get();
        match (16.0 / (threshold * threshold)).log2().ceil() as u32 {
            bits @ ..=Self::MAX_BITS => Ok(Self { bits, threshold }),
            _ => Err(Error::out_of_range("the threshold", "at least 2^-9", threshold)),
        }
    }

    /// The search with 2^`bits` bins.
    pub(crate) fn with_bits(bits: u32) -> Self {
        Self { bits, threshold: 4.0 / f64::from(1 << bits).sqrt() }
    }

    /// The size θ of the coefficients that it looks for.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// The coefficients that measure θ/2 or more.
    ///
    /// # Errors
    /// Those of the oracle.
    pub fn coefficients(
        &self,
        oracle: &mut dyn MembershipOracle,
        seed: Seed,
        control: &Control,
    ) -> Result<Polynomial> {
        let oracle = &mut Watched::new(oracle, control);
        let sets = self.candidates(oracle, seed.child(0))?;
        let points = Batch::uniform(oracle.dim(), 4 << self.bits, &mut seed.child(1).rng());
        let labels = oracle.query(&points)?;
        let values = correlations(&sets, &Sample::new(points, labels), control)?;
        let terms = sets.iter().map(|set| set.variables().to_vec()).zip(values);
        Ok(terms.filter(|term| term.1.abs() >= self.threshold / 2.0).collect())
    }

    /// The set that the signs of each large bin give, from (n + 1)·2ᵇ queries.
    pub(crate) fn candidates(
        &self,
        oracle: &mut dyn MembershipOracle,
        seed: Seed,
    ) -> Result<Vec<Parity>> {
        let _span = tracing::debug_span!("hashed finder", bits = self.bits).entered();
        let dim = oracle.dim();
        let mut spectrum = WalshSpectrum::default();
        let mut points = random_subspace(dim, self.bits, seed);
        let base = TruthTable::new(oracle.query(&points)?)?.spectrum();
        let large = base.terms().filter(|(_, value)| value.abs() >= 0.7 * self.threshold);
        let mut bins: Vec<_> = large.map(|(bin, value)| (bin, value, Bits::zeros(dim))).collect();
        let mut strength = vec![0.0; bins.len()];
        for i in 0..dim {
            points.flip(i);
            TruthTable::new(oracle.query(&points)?)?
                .spectrum_into(&mut spectrum, &oracle.control())?;
            points.flip(i);
            for ((bin, value, set), strength) in bins.iter_mut().zip(&mut strength) {
                set.set(i, spectrum.coefficient(*bin) * *value < 0.0);
                *strength += spectrum.coefficient(*bin).abs() / dim as f64;
            }
        }
        // A bin with a large coefficient stays large at every shift. One that was large only because
        // many small coefficients happened to align does not, and is dropped.
        let steady =
            bins.iter().zip(strength).filter(|(_, strength)| *strength >= self.threshold / 2.0);
        let mut sets: Vec<&Bits> = steady.map(|(bin, _)| &bin.2).collect();
        sets.sort_unstable();
        sets.dedup();
        Ok(sets.into_iter().map(|set| Parity::new(set.ones(), false)).collect())
    }
}

/// The image of {0,1}ᵇ, in order, under a random affine map.
pub(crate) fn random_subspace(dim: usize, bits: u32, seed: Seed) -> Batch {
    let indices = Batch::counting(bits as usize, 0..1 << bits);
    let rng = &mut seed.rng();
    Batch::from_planes(dim, indices.len(), |_, plane| {
        let linear = Bits::uniform(bits as usize, rng);
        let constant = Bits::uniform(1, rng);
        plane.copy_from_slice(Parity::new(linear.ones(), constant.get(0)).eval(&indices).words());
    })
}

/// The mean of F·χ_S on the sample, for each set.
fn correlations(sets: &[Parity], sample: &Sample, control: &Control) -> Result<Vec<f64>> {
    sets.par_iter()
        .map(|set| control.check().map(|()| 1.0 - 2.0 * sample.error_rate(set)))
        .collect()
}

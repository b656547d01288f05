//! The correlation of two members of a family, as a power series in the overlap of their directions.

use ndarray::{Array1, ArrayView1};

use crate::{HiddenFamily, Integrable, Projection, Wide};

/// χ(ρ) = χ_{D₀}(D_u, D_v) = Σ_{t ≥ 1} bₜρᵗ, where ρ = u·v and every bₜ ≥ 0.
///
/// Every lower bound in this crate is a function of this series.
///
/// ```
/// use hardcase_gaussian::Preset;
///
/// let correlation = Preset::Hard3.instance().family().correlation();
/// assert!(correlation.at(0.5).to_f64() < 1e-5);
/// let certificate = correlation.certificate(200, 0.005).expect("a bound exists");
/// assert!(certificate.log10_queries() > 29.0);
/// ```
///
/// # Source
/// MLC Theorem 5.3(2) and Lemma C.3 bound χ(ρ) up to constants. Mehler's formula gives it exactly:
/// bₜ = Σ_y H_ky·E\[hₜ(v·x) | y\]².
#[derive(Clone, Debug)]
pub struct Correlation {
    series: Vec<Wide>,
    bound: f64,
    /// The most by which rounding may have lowered any √bₜ.
    rounding: f64,
}

impl<B: Integrable> HiddenFamily<B> {
    /// The series of χ(ρ), to [`Correlation::TERMS`] terms.
    ///
    /// # Panics
    /// If the bases fail [`Integrable::check_integrals`]. This crate's own never do.
    #[track_caller]
    pub fn correlation(&self) -> Correlation {
        self.correlation_up_to(Correlation::TERMS)
    }

    /// The series of χ(ρ) up to the power `terms`, which is at least 2.
    ///
    /// What is left out limits a certificate with cutoff c to tolerances above about c^(`terms`/2). So
    /// the paper's exponentially small tolerances need a number of terms in proportion to N.
    ///
    /// # Panics
    /// As [`correlation`](Self::correlation) does.
    #[track_caller]
    pub fn correlation_up_to(&self, terms: usize) -> Correlation {
        if let Err(cause) = self.bases().check_integrals() {
            panic!("no certificate can be given: {cause}");
        }
        let projections = self.projections();
        let bases = self.bases();
        let hermite = bases.hermite(terms.max(2));
        let coefficient = |column: ArrayView1<Wide>| {
            let scale = column.iter().fold(Wide::ZERO, |largest, value| largest.max(value.abs()));
            if scale == Wide::ZERO {
                return scale;
            }
            scale
                * scale
                * mean_square(&projections, &column.mapv(|value| (value / scale).to_f64()))
        };
        let series = hermite.columns().into_iter().map(coefficient).collect();
        let envelopes = Array1::from_shape_fn(bases.count(), |base| bases.envelope(base));
        Correlation::new(series, mean_square(&projections, &envelopes), bases.rounding())
    }
}

/// Σ_y H_ky·E\[f | y\]², given the mean of f under each base distribution.
fn mean_square(projections: &[Projection], means: &Array1<f64>) -> f64 {
    let square = |Projection { probability, mixture, .. }: &Projection| {
        let mean: f64 = mixture.iter().map(|&(base, share)| share * means[base]).sum();
        probability * mean * mean
    };
    projections.iter().map(square).sum()
}

impl Correlation {
    /// The last power of ρ that is usually computed. Bounds account for the rest, so they hold regardless.
    pub const TERMS: usize = 2000;

    /// Certificates allow for rounding of `relative_rounding`·√`bound` in every √bₜ. A term is taken
    /// as 0 only if it is also that small beside a Gaussian's: far pieces raise the bound enormously.
    pub(crate) fn new(mut series: Vec<Wide>, bound: f64, relative_rounding: f64) -> Self {
        /// A round figure above √B for the Gaussian, which is E exp(z²/4) = √2.
        const USUAL_ENVELOPE: f64 = 2.0;
        let noise = relative_rounding * bound.sqrt();
        let floor = relative_rounding * bound.sqrt().min(USUAL_ENVELOPE);
        series[0] = Wide::ZERO;
        for term in series.iter_mut().filter(|term| **term <= Wide::from(floor) * floor) {
            *term = Wide::ZERO;
        }
        Self { series, bound, rounding: 2.0 * noise }
    }

    /// The most that rounding in the computed terms can add to √χ(ρ), by Minkowski's inequality.
    pub(crate) fn allowance(&self) -> f64 {
        self.rounding * (self.series.len() as f64).sqrt()
    }

    /// How many moments of v·x equal the Gaussian's, given any label. Mixtures match to about 10⁻¹⁴.
    pub fn matched_moments(&self) -> usize {
        self.series[1..].iter().take_while(|&&term| term == Wide::ZERO).count()
    }

    /// b₀ = 0, b₁, b₂, …
    pub fn series(&self) -> &[Wide] {
        &self.series
    }

    /// B, which bounds every bₜ, computed or not. For combs it is about 2, whatever ξ is.
    pub fn series_bound(&self) -> f64 {
        self.bound
    }

    /// χ(ρ), within [`truncation`](Self::truncation). At ρ = 1 use [`HiddenFamily::chi_squared`].
    pub fn at(&self, rho: f64) -> Wide {
        self.series.iter().rev().fold(Wide::ZERO, |sum, &term| sum * rho + term)
    }

    /// B|ρ|ᵀ⁺¹/(1 − |ρ|), the most that the terms after the last one, T, can add.
    ///
    /// # Panics
    /// Unless |ρ| < 1.
    #[track_caller]
    pub fn truncation(&self, rho: f64) -> Wide {
        assert!(rho.abs() < 1.0, "the series needs |ρ| < 1");
        Wide::from(rho.abs()).powi(self.series.len()) * (self.bound / (1.0 - rho.abs()))
    }

    /// √N/b₁: from about this many samples, the class means show that the data is not null.
    /// There is no such size if the means do not move.
    pub fn detection_samples(&self, dim: usize) -> Option<Wide> {
        Some(self.recovery_samples(dim)? / (dim as f64).sqrt())
    }

    /// N/b₁: at this many samples the weighted class mean has cos² ≈ ½ with v.
    pub fn recovery_samples(&self, dim: usize) -> Option<Wide> {
        (self.series[1] > Wide::ZERO).then(|| Wide::from(dim as f64) / self.series[1])
    }

    /// N/2b₂: from about this many samples, v is a top eigenvector of the labels' second moments.
    /// There is no such size if the variances do not differ.
    ///
    /// The weighted mean of xxᵀ − I is √(2b₂)·vvᵀ, plus noise whose entries have variance 1/n. A spike
    /// leaves such noise once it passes √(N/n).
    pub fn spectral_samples(&self, dim: usize) -> Option<Wide> {
        (self.series[2] > Wide::ZERO).then(|| Wide::from(dim as f64 / 2.0) / self.series[2])
    }

    /// ‖L^{≤D}‖² − 1, for the likelihood ratio L of n samples with a uniformly random direction.
    /// While it is small, no polynomial of degree D in the points tells the data from the null.
    ///
    /// It is Σ_{1 ≤ d ≤ D} E\[ρᵈ\]·\[zᵈ\](1 + Σ bₜzᵗ)ⁿ. The labels may enter in any way.
    ///
    /// # Cost
    /// O(D² log n).
    ///
    /// # Source
    /// MLC Remark 1.5 asserts such a bound without a formula.
    ///
    /// # Panics
    /// If the degree is beyond the computed series.
    #[track_caller]
    pub fn low_degree_excess(&self, dim: usize, samples: u64, degree: usize) -> Wide {
        assert!(degree < self.series.len(), "the degree is beyond the computed series");
        let times = |p: &[Wide], q: &[Wide]| -> Vec<Wide> {
            (0..=degree).map(|d| (0..=d).map(|i| p[i] * q[d - i]).sum()).collect()
        };
        let mut base = self.series[..=degree].to_vec();
        let mut power = vec![Wide::ZERO; degree + 1];
        (base[0], power[0]) = (Wide::ONE, Wide::ONE);
        for bit in (0..u64::BITS - samples.leading_zeros()).rev() {
            power = times(&power, &power);
            if samples >> bit & 1 == 1 {
                power = times(&power, &base);
            }
        }
        let mut sphere_moment = Wide::ONE;
        let term = |d: usize| {
            sphere_moment = sphere_moment * ((d - 1) as f64 / (dim + d - 2) as f64);
            power[d] * sphere_moment
        };
        (2..=degree).step_by(2).map(term).sum()
    }
}

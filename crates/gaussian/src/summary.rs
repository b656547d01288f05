//! An instance's exact properties and its lower bound, in one record.

use std::f64::consts::LN_10;
use std::fmt;
use std::ops::Deref;

use hardcase_noise::NoiseMatrix;
use hardcase_query::Tolerance;
use serde::{Deserialize, Serialize};

use crate::instance::check_dim;
use crate::{
    Bases, Combs, Construction, Correlation, Instance, Lattice, LatticeEstimate, Result, TradeOff,
    Unlabelled, Wide,
};

/// What is known about an [`Instance`]. Nothing in it depends on a direction or a seed.
///
/// The fields of its [`Hardness`] read as its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Summary {
    /// The noise matrix H, with the true class in rows.
    pub matrix: NoiseMatrix,
    /// The class whose row is a mixture of the others.
    pub mixed_class: usize,
    /// The weight of each class in that mixture.
    pub weights: Vec<f64>,
    /// The separation σ: the least amount by which a class keeps its label more often than it takes another.
    pub separation: f64,
    /// The distance δ between the teeth of a comb.
    pub delta: Option<f64>,
    /// Half the width of a tooth, ξ, or 0 if that is below the range of `f64`.
    pub xi: Option<f64>,
    /// The inner teeth, which carry the classes, are numbered −m to m.
    pub m: Option<usize>,
    /// The degree of the true classifier's polynomials.
    pub degree: usize,
    /// log₁₀ of the number of features d after the lift.
    pub log10_lifted_dim: f64,
    /// The mass P of all classes but the mixed one.
    pub pr_in: f64,
    /// The probability of each true class.
    pub class_masses: Vec<f64>,
    /// The least possible error.
    pub opt: f64,
    /// The error of the best constant.
    pub constant_error: f64,
    /// Half of the gap between the best constant's error and the least possible one.
    pub alpha: f64,
    /// Whether τ ≤ α/2, so that Lemma 4.4 carries the bound to learning within opt + α.
    pub covers_learning: bool,
    /// The sample size √N/b₁ at which the shift of the class means shows, if it is a finite `f64`.
    pub detection_samples: Option<f64>,
    /// The sample size N/b₁ at which that shift reveals v, if it is a finite `f64`.
    pub recovery_samples: Option<f64>,
    /// The sample size N/2b₂ at which the labels' second moments reveal v, if it is a finite `f64`.
    pub spectral_samples: Option<f64>,
    /// The largest dimension that the lattice attack should solve on one core, or 0.
    pub lattice_reach: f64,
    /// How hard it is to tell from the null.
    #[serde(flatten)]
    pub hardness: Hardness,
}

/// How hard a hidden direction is to find, with labels or without.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Hardness {
    /// The base distributions, if they are not combs.
    pub bases: Option<Construction>,
    /// The number of coordinates N, before any lift.
    pub dim: usize,
    /// The tolerance τ of a statistical query.
    pub tolerance: f64,
    /// log₁₀ of the queries of tolerance τ that it takes to tell the data from the null, if that is
    /// more than one query. See [`Certificate`](crate::Certificate).
    pub log10_queries: Option<f64>,
    /// How many moments of v·x equal the Gaussian's, given any label.
    #[serde(default)]
    pub matched_moments: usize,
    /// The χ² divergence of the data from the null, if it is a finite `f64`.
    pub chi_squared: Option<f64>,
    /// The bound at every tolerance.
    #[serde(flatten)]
    pub trade_off: TradeOff,
    /// The BKZ block size that should find v without labels, if any should.
    pub lattice_block: Option<usize>,
    /// The rest of that estimate, if the points lie near a lattice.
    pub lattice: Option<LatticeEstimate>,
}

impl Deref for Summary {
    type Target = Hardness;

    fn deref(&self) -> &Hardness {
        &self.hardness
    }
}

impl Hardness {
    fn new(
        bases: Option<Construction>,
        correlation: &Correlation,
        chi_squared: Wide,
        lattice: Option<Lattice>,
        dim: usize,
        tolerance: f64,
    ) -> Self {
        let trade_off = correlation.trade_off(dim, tolerance);
        let lattice = lattice.and_then(|lattice| lattice.estimate(dim));
        Self {
            bases,
            dim,
            tolerance,
            log10_queries: trade_off.at(tolerance).map(|point| point.log10_queries),
            matched_moments: correlation.matched_moments(),
            chi_squared: finite(Some(chi_squared)),
            trade_off,
            lattice_block: lattice.map(|estimate| estimate.block),
            lattice,
        }
    }
}

fn finite(size: Option<Wide>) -> Option<f64> {
    size.map(Wide::to_f64).filter(|size| size.is_finite())
}

/// A reason why a data set may be easier than its certificate suggests.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "each message explains its fields")]
#[non_exhaustive]
#[serde(rename_all = "lowercase")]
pub enum Caution {
    /// There are enough rows to tell the data from the null.
    Detectable { rows: u64, threshold: f64 },
    /// There are enough rows to find the direction.
    Recoverable { rows: u64, threshold: f64 },
    /// There are enough rows for the second moments to give the direction.
    Spectral { rows: u64, threshold: f64 },
    /// Lattice reduction is estimated to take fewer than 2¹²⁸ operations.
    Lattice(LatticeEstimate),
}

impl fmt::Display for Caution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Detectable { rows, threshold } => write!(
                f,
                "{rows} rows pass the {threshold:.1e} at which the shift of the class means can be detected"
            ),
            Self::Recoverable { rows, threshold } => write!(
                f,
                "{rows} rows pass the {threshold:.1e} at which the class means reveal the hidden direction"
            ),
            Self::Spectral { rows, threshold } => write!(
                f,
                "{rows} rows pass the {threshold:.1e} at which the class variances reveal the hidden direction"
            ),
            Self::Lattice(estimate) => write!(
                f,
                "lattice reduction should find the hidden direction without labels: {estimate}"
            ),
        }
    }
}

impl Summary {
    /// What to know before publishing `rows` labelled rows, training and test together.
    pub fn cautions(&self, rows: u64) -> Vec<Caution> {
        let passed =
            |threshold: Option<f64>| threshold.filter(|&threshold| rows as f64 >= threshold);
        let cautions = [
            passed(self.detection_samples).map(|threshold| Caution::Detectable { rows, threshold }),
            passed(self.recovery_samples).map(|threshold| Caution::Recoverable { rows, threshold }),
            passed(self.spectral_samples).map(|threshold| Caution::Spectral { rows, threshold }),
            self.lattice.filter(LatticeEstimate::is_in_reach).map(Caution::Lattice),
        ];
        cautions.into_iter().flatten().collect()
    }
}

/// 1/√n, the tolerance that n samples give by the usual rule of thumb. It is not a theorem that
/// algorithms which see the samples can do no better.
pub fn sampling_tolerance(samples: u64) -> Tolerance {
    Tolerance::new((samples.max(2) as f64).sqrt().recip()).expect("it lies between 0 and 1")
}

impl Instance {
    /// Works out its properties, and its certificate at `tolerance`.
    pub fn certify(&self, tolerance: Tolerance) -> Summary {
        let family = self.family();
        let dim = self.dim();
        let tolerance = tolerance.get();
        let condition = family.condition();
        let bases = family.bases();
        let combs = bases.combs();
        let correlation = family.correlation();
        let construction = bases.mixtures().map(|mixtures| mixtures.construction().clone());
        let hardness = Hardness::new(
            construction,
            &correlation,
            family.chi_squared(),
            self.lattice(),
            dim,
            tolerance,
        );
        Summary {
            matrix: family.matrix().clone(),
            mixed_class: condition.mixed_class(),
            weights: condition.weights().to_vec(),
            separation: family.matrix().separation(),
            delta: combs.map(Combs::delta),
            xi: combs.map(|combs| combs.xi().to_f64()),
            m: combs.map(Combs::m),
            degree: self.degree(),
            log10_lifted_dim: self.ln_lifted_dim() / LN_10,
            pr_in: bases.inner_mass().to_f64(),
            class_masses: family.class_masses(),
            opt: family.opt(),
            constant_error: family.constant_error(),
            alpha: family.alpha(),
            covers_learning: tolerance <= family.alpha() / 2.0,
            detection_samples: finite(correlation.detection_samples(dim)),
            recovery_samples: finite(correlation.recovery_samples(dim)),
            spectral_samples: finite(correlation.spectral_samples(dim)),
            lattice_reach: hardness.lattice.map_or(0.0, |estimate| estimate.lattice.reach() as f64),
            hardness,
        }
    }
}

impl Unlabelled {
    /// Works out its properties in `dim` dimensions, and its certificate at `tolerance`.
    ///
    /// # Errors
    /// If the dimension is outside 2 to [`Instance::MAX_DIM`].
    pub fn certify(&self, dim: usize, tolerance: Tolerance) -> Result<Hardness> {
        check_dim(dim)?;
        let bases = Some(Construction { shared: self.pieces().to_vec(), classes: Vec::new() });
        let chi_squared = self.chi_squared().into();
        Ok(Hardness::new(
            bases,
            &self.correlation(),
            chi_squared,
            self.lattice(),
            dim,
            tolerance.get(),
        ))
    }
}

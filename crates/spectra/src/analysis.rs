//! The mean, influences and spectrum of a black box.

use std::fmt;

use hardcase_core::text::counted;
use hardcase_core::{Control, Measurement, Result};
use hardcase_cube::TruthTable;
use serde::Serialize;

use crate::fitted::Fitted;
use crate::terms::{Terms, influences_of};

/// What is known of a function F and its Fourier coefficients. For a Boolean f, F is (−1)^f.
///
/// All of its radii hold together, except with the risk that it was given. Those that rest on a
/// regression are approximate, and assume that no error is larger than the largest one seen.
///
/// ```
/// use hardcase_cube::{Class, Function, Seed};
/// use hardcase_spectra::{Analysis, Basis, Budget};
/// use hardcase_query::{BlackBox, Control, Risk};
///
/// let tree = Class::tree(4).random(200, &mut Seed::new(1).rng())?;
/// let oracle = &mut BlackBox::new(200, &tree);
/// let (risk, control) = (Risk::new(0.01)?, &Control::new());
/// let found = Analysis::of(oracle, Budget::frugal(None), None, risk, Seed::new(2), control)?;
/// assert!(matches!(found.basis, Basis::Recovery { .. }) && found.queries < 5000);
/// assert_eq!(Some(found.largest(usize::MAX, 0.0, control)?.into_iter().collect()), tree.polynomial());
/// # Ok::<(), hardcase_query::Error>(())
/// ```
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// The method that gave these results.
    pub basis: Basis,
    /// E\[F\].
    pub mean: Measurement,
    /// For each variable, E\[((F(x) − F(x ⊕ eᵢ))/2)²\]. For a Boolean f, that is the probability
    /// that flipping the variable changes it.
    pub influences: Vec<Measurement>,
    /// How far each coefficient found may be from the truth.
    pub coefficient_radius: f64,
    /// E\[(F − P)²\], where P is made of all the terms found.
    pub residual: Measurement,
    /// 1 − residual / Var F. It is 1 for a constant that was found.
    pub r_squared: f64,
    /// A lower confidence bound on R². There is none if F may be constant.
    pub r_squared_bound: Option<f64>,
    /// The points on which P was measured. None of them played a part in making it.
    pub fresh_points: usize,
    /// The queries asked.
    pub queries: usize,
    #[serde(skip)]
    pub(crate) terms: Terms,
}

/// What an [`Analysis`] rests on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// Every point of the cube was asked, so every figure is exact.
    Enumeration,
    /// A sparse polynomial, which agreed with the function on this many fresh points.
    Recovery {
        /// The number of points.
        checks: usize,
    },
    /// A polynomial that was fitted by regression. Small terms may be missing.
    Regression {
        /// About the least size of coefficient that is found whatever its degree. Far smaller ones
        /// are found if they are one variable away from another term.
        threshold: f64,
    },
}

impl Analysis {
    /// The exact analysis of a truth table.
    ///
    /// # Errors
    /// Cancellation.
    pub fn of_table(table: &TruthTable, control: &Control) -> Result<Self> {
        let mut spectrum = hardcase_cube::WalshSpectrum::default();
        table.spectrum_into(&mut spectrum, control)?;
        let mean = spectrum.coefficient(0);
        Ok(Self::exact(mean, table.influences(), table.values().len(), Terms::Dense(spectrum)))
    }

    pub(crate) fn exact(mean: f64, influences: Vec<f64>, queries: usize, terms: Terms) -> Self {
        Self {
            basis: Basis::Enumeration,
            mean: Measurement::exact(mean),
            influences: influences.into_iter().map(Measurement::exact).collect(),
            coefficient_radius: 0.0,
            residual: Measurement::exact(0.0),
            r_squared: 1.0,
            r_squared_bound: Some(1.0),
            fresh_points: 0,
            queries,
            terms,
        }
    }

    /// The analysis that a regression gives. The square root of an influence is a seminorm, so it
    /// differs between F and P by at most ‖F − P‖. That gives the influences their radii.
    pub(crate) fn fitted(dim: usize, fitted: Fitted, queries: usize) -> Self {
        let Fitted { polynomial, measured, fresh_points, .. } = fitted;
        let most = measured.residual.value + measured.residual.radius;
        let influence =
            |value: f64| Measurement { value, radius: most + 2.0 * value.sqrt() * most.sqrt() };
        Self {
            basis: if fitted.is_exact {
                Basis::Recovery { checks: fresh_points }
            } else {
                Basis::Regression { threshold: fitted.reach }
            },
            mean: Measurement { value: polynomial.mean(), radius: measured.mean_radius },
            influences: influences_of(&polynomial, dim).into_iter().map(influence).collect(),
            coefficient_radius: measured.coefficient_radius,
            residual: measured.residual,
            r_squared: measured.r_squared,
            r_squared_bound: measured.r_squared_bound,
            fresh_points,
            queries,
            terms: Terms::Sparse(polynomial),
        }
    }

    /// Pr\[f = 1\], for a Boolean f.
    pub fn p_one(&self) -> Measurement {
        let value = ((1.0 - self.mean.value) / 2.0).clamp(0.0, 1.0);
        Measurement { value, radius: self.mean.radius / 2.0 }
    }

    /// The sum of the influences.
    pub fn total_influence(&self) -> Measurement {
        self.influences.iter().fold(Measurement::default(), |total, influence| Measurement {
            value: total.value + influence.value,
            radius: total.radius + influence.radius,
        })
    }

    /// How many of the terms found have size at least `threshold`.
    pub fn count(&self, threshold: f64) -> usize {
        self.terms.count(threshold)
    }

    /// At most `count` of those terms: the largest first and, among equals, the smaller sets.
    ///
    /// # Errors
    /// Cancellation.
    pub fn largest(
        &self,
        count: usize,
        threshold: f64,
        control: &Control,
    ) -> Result<Vec<(Vec<usize>, f64)>> {
        self.terms.largest(usize::MAX, count, threshold, control)
    }

    /// Σ F̂(S)² over the terms found of each degree, up to the largest.
    pub fn weight_by_degree(&self) -> Vec<f64> {
        self.terms.weight_by_degree(self.influences.len())
    }
}

impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let method = match self.basis {
            Basis::Enumeration => "Enumerated",
            Basis::Recovery { .. } => "Recovered",
            Basis::Regression { .. } => "Fitted",
        };
        let Self { queries, mean, residual, .. } = self;
        writeln!(f, "{method} {} in {queries} queries.", counted(self.count(0.0), "term"))?;
        write!(f, "Mean {mean}, total influence {}, residual {residual}.", self.total_influence())
    }
}

//! One distribution against the Gaussian.

use super::part::{self, Part};
use super::piece::Piece;
use super::{ROUNDING, check_size, spacing};
use crate::{Correlation, Lattice, Result, Wide};

/// A distribution A on the line, to be hidden along a direction and told from N(0, I) with no labels.
///
/// This is non-Gaussian component analysis. Its pieces may overlap.
///
/// ```
/// use hardcase_gaussian::{Piece, Unlabelled};
///
/// // Two teeth with the Gaussian's variance match its first three moments.
/// let at = (1.0 - 0.3f64.powi(2) / 3.0).sqrt();
/// let teeth = [-at, at].map(|at| Piece::Tooth { at, half_width: 0.3, mass: None });
/// assert_eq!(Unlabelled::new(&teeth)?.correlation().matched_moments(), 3);
/// # Ok::<(), hardcase_gaussian::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Unlabelled {
    pieces: Vec<Piece>,
    parts: Vec<Part>,
}

impl Unlabelled {
    /// Checks the pieces.
    ///
    /// # Errors
    /// A piece that is malformed, or masses that do not sum to 1 within 10⁻⁶.
    pub fn new(pieces: &[Piece]) -> Result<Self> {
        check_size(pieces.len())?;
        Ok(Self { pieces: pieces.to_vec(), parts: Part::list(pieces, "shared", Some(1.0))? })
    }

    /// The data that it was made from.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// χ(ρ) = Σ_{t ≥ 1} (E_A hₜ)²ρᵗ.
    pub fn correlation(&self) -> Correlation {
        let coefficients = part::hermite_integrals(&self.parts, Correlation::TERMS);
        let series = coefficients.into_iter().map(|mean| Wide::from(mean) * mean).collect();
        let envelope = part::envelope(&self.parts);
        Correlation::new(series, envelope * envelope, ROUNDING)
    }

    /// χ²(A, N(0, 1)) = ∫ A²/φ − 1.
    pub fn chi_squared(&self) -> f64 {
        (part::square_norm(&self.parts) - 1.0).max(0.0)
    }

    /// The lattice that its points lie nearest to, if they lie near any.
    pub fn lattice(&self) -> Option<Lattice> {
        spacing::nearest_lattice(self.parts.iter().map(|part| (part, 1.0)))
    }
}

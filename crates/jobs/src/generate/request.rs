//! A problem as users ask for one: a name, and parameters of which only some apply to it.

use hardcase_core::Result;
use hardcase_cube::Family;
use serde::{Deserialize, Serialize};

use super::{Gaussian, Planted, Precision, Problem, Variant};
use crate::Certify;
use crate::inapplicable::refuse;

/// The parameters of either kind of [`Problem`]. Each that is given replaces its default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ProblemOptions {
    /// A preset, or `parity`, `junta` or `tree` for a planted concept.
    pub preset: Option<String>,
    /// The parameters of a Gaussian instance. A planted concept takes only its dimension.
    #[serde(skip)]
    pub instance: Certify,
    /// The hard noise, which is the default; the controls `clean` and `invertible`, on the same
    /// points; or `null`, where the labels ignore the points.
    pub labels: Option<Variant>,
    /// Give the Veronese features, on which the true classifier is linear.
    pub lift: bool,
    /// The type of the features, `f64` by default. `f32` needs a margin between the classes (ξ, for
    /// combs) of 10⁻⁶, and `f64` one of 10⁻¹².
    pub dtype: Option<Precision>,
    /// The columns of a planted parity or junta, or the depth of a planted tree. The default is 3.
    pub k: Option<usize>,
    /// The probability that a planted label is flipped. The default is 0.1.
    pub noise: Option<f64>,
}

impl ProblemOptions {
    /// The problem that was asked for.
    ///
    /// # Errors
    /// If the name is unknown, or a parameter is given that is for the other kind of problem.
    pub fn problem(self) -> Result<Problem> {
        match self.preset.as_deref().and_then(|name| name.parse().ok()) {
            Some(family) => self.planted(family).map(Problem::Planted),
            None => self.gaussian().map(Problem::Gaussian),
        }
    }

    fn gaussian(self) -> Result<Gaussian> {
        let default = Gaussian::from(self.instance.with_preset(self.preset.as_deref())?);
        refuse(
            "a size and a rate of noise are for parity, junta and tree",
            [("k", self.k.is_some()), ("noise", self.noise.is_some())],
        )?;
        Ok(Gaussian {
            labels: self.labels.unwrap_or(default.labels),
            lift: self.lift,
            dtype: self.dtype.unwrap_or(default.dtype),
            ..default
        })
    }

    fn planted(self, family: Family) -> Result<Planted> {
        let Certify { matrix, bases, delta, xi, m, dim, tolerance, .. } = self.instance;
        refuse(
            &format!(
                "a planted {family} takes a size, a dimension and a rate of noise, and the rest is for Gaussian sets"
            ),
            [
                ("matrix", matrix.is_some()),
                ("bases", bases.is_some()),
                ("delta", delta.is_some()),
                ("xi", xi.is_some()),
                ("m", m.is_some()),
                ("tolerance", tolerance.is_some()),
                ("labels", self.labels.is_some()),
                ("lift", self.lift),
                ("dtype", self.dtype.is_some()),
            ],
        )?;
        let default = Planted::new(family);
        Ok(Planted {
            family,
            k: self.k.unwrap_or(default.k),
            dim: dim.unwrap_or(default.dim),
            noise: self.noise.unwrap_or(default.noise),
        })
    }
}

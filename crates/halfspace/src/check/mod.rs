//! The checker. It uses nothing of the search, which reports only the bounds that are worked out here.

pub(crate) mod cases;
pub(crate) mod hull;
pub(crate) mod moments;
pub(crate) mod strips;
#[cfg(test)]
mod tests;

use hardcase_core::{Control, Error, Result};
use rayon::prelude::*;

use crate::certificate::{ErrorCertificate, Proof};
use crate::point_set::PointSet;

impl ErrorCertificate {
    /// Checks that no affine halfspace makes fewer errors on `set` than is claimed, and gives that number.
    ///
    /// # Guarantee
    /// Cores are checked in integers, without rounding. Strips are checked in IEEE 754 doubles, less
    /// an allowance that exceeds the worst rounding of sums, products and a Cholesky factorisation.
    ///
    /// # Errors
    /// If the proof does not show that of these rows, or the check is cancelled.
    pub fn verify(&self, set: &PointSet, control: &Control) -> Result<u64> {
        let proved = match &self.proof {
            Proof::Cores(proof) => {
                let proved = cases::least_errors(set, proof)?;
                proof.cores.par_iter().enumerate().try_for_each(|(index, core)| {
                    control.check()?;
                    control.advance(1.0 / proof.cores.len() as f64);
                    ensure(hull::is_core(set, core), format_args!("core {index} is separable"))
                })?;
                proved
            }
            Proof::Strips(proof) => strips::least_errors(set, proof, control)?,
        };
        let claimed = self.least_errors;
        ensure(proved >= claimed, format_args!("it claims {claimed} errors and proves {proved}"))?;
        Ok(claimed)
    }
}

fn ensure(holds: bool, otherwise: impl std::fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal(otherwise)) }
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::data(format!("the certificate does not hold for these rows: {cause}"))
}

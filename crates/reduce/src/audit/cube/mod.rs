//! The instances for classes on the cube.
//!
//! From round to round, the search steps through the sizes, the variables and the rates of noise.

mod decoy;
mod heavy_point;
mod instance;
mod planting;

use std::sync::Arc;

use hardcase_query::cube::{Batch, Probability, Seed};
use hardcase_query::{ConceptClass, Error, Hypothesis, Result};

pub use instance::AuditInstance;
pub use planting::Planting;

use super::class::{AuditClass, AuditTrial, InstanceKind, Turn};

/// The fewest variables. With fewer, a filtered instance may have no points at all.
pub(super) const MIN_VARIABLES: usize = 6;
pub(super) const MAX_VARIABLES: usize = 4096;
/// The fewest rounds by default, and the period at which a round plants the smallest concepts.
const ROUNDS: usize = 12;
/// Noise rates, as fractions of the highest rate. That rate exposes most mistakes, so it comes twice.
const NOISE_SHARES: [f64; 4] = [1.0, 0.5, 1.0, 0.2];

impl AuditClass for Arc<dyn ConceptClass> {
    type Points = Batch;
    type Instance = AuditInstance;
    const MARGINAL: &'static str = "uniform";

    /// Enough that every size is planted, and every variable matters on uniform points.
    fn rounds(&self, dim: usize) -> Result<usize> {
        let k = self.k();
        let fault = if k == 0 {
            "a constant meets any promise for k = 0: take k of at least 1".into()
        } else if !(MIN_VARIABLES..=MAX_VARIABLES).contains(&dim) {
            format!("an audit takes from {MIN_VARIABLES} to {MAX_VARIABLES} variables, not {dim}")
        } else if k > dim {
            format!("k = {k} needs at least {k} variables, not {dim}")
        } else {
            let steps = k.max(dim.div_ceil(AuditInstance::WITH_A_CONCEPT));
            return Ok(ROUNDS.max(steps + steps / (ROUNDS - 1)));
        };
        Err(Error::precondition(fault))
    }

    fn kinds(&self, added: &[AuditInstance]) -> Vec<InstanceKind> {
        let kind = |AuditInstance { name, must_accept, .. }| InstanceKind { name, must_accept };
        with_standard(added).into_iter().map(kind).collect()
    }

    fn plant(&self, added: &[AuditInstance], turn: &Turn, seed: Seed) -> Result<AuditTrial<Batch>> {
        let Turn { dim, kind, round, .. } = *turn;
        let k = self.k();
        let step = round - round / ROUNDS;
        let size = if round % ROUNDS == ROUNDS - 1 { 0 } else { k - step % k };
        let variable = (step * AuditInstance::WITH_A_CONCEPT + kind) % dim;
        let noise_share = NOISE_SHARES[step / k % NOISE_SHARES.len()];
        let planting = Planting {
            noise: Probability::new(noise_share * turn.noise_rate.get())?,
            noise_limit: turn.noise_limit,
            bad_error: turn.bad_error,
            ..Planting::new(&**self, dim, size, variable, turn.key)?
        };
        let kind = &with_standard(added)[kind];
        Ok(AuditTrial {
            oracle: kind.build(&planting, seed)?,
            concept: (!kind.is_noiseless).then(|| Box::new(planting.concept) as Hypothesis),
        })
    }
}

fn with_standard(added: &[AuditInstance]) -> Vec<AuditInstance> {
    [&AuditInstance::standard(), added].concat()
}

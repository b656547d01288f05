//! Which instances an audit tries, and the seeds that name its runs.
//!
//! The search goes in rounds, with one instance of each kind in a round. From round to round it
//! steps through the sizes, the variables and the rates of noise.

use hardcase_query::cube::Seed;

use super::instance::AuditInstance;

/// The fewest rounds by default, and the period at which a round plants the smallest concepts.
pub(super) const ROUNDS: usize = 12;
/// Noise rates, as fractions of the highest rate. That rate exposes most mistakes, so it comes twice.
const NOISE_SHARES: [f64; 4] = [1.0, 0.5, 1.0, 0.2];

/// The rounds in which every size is planted, and every variable matters on uniform points.
pub(super) fn rounds_to_cover(dim: usize, k: usize) -> usize {
    let steps = k.max(dim.div_ceil(AuditInstance::WITH_A_CONCEPT));
    ROUNDS.max(steps + steps / (ROUNDS - 1))
}

/// What one instance has planted in it.
pub(super) struct Slot {
    pub(super) kind: usize,
    pub(super) size: usize,
    pub(super) variable: usize,
    pub(super) noise_share: f64,
}

impl Slot {
    /// That of the instance with this number, among so many `kinds`.
    pub(super) fn of(instance: usize, kinds: usize, dim: usize, k: usize) -> Self {
        let kind = instance % kinds;
        let round = instance / kinds;
        let step = round - round / ROUNDS;
        Self {
            kind,
            size: if round % ROUNDS == ROUNDS - 1 { 0 } else { k - step % k },
            variable: (step * AuditInstance::WITH_A_CONCEPT + kind) % dim,
            noise_share: NOISE_SHARES[step / k % NOISE_SHARES.len()],
        }
    }
}

/// The name of one run. It packs into a seed, so that a replay needs nothing else.
#[derive(Clone, Copy)]
pub(super) struct RunId {
    /// Stands for the audit's seed. It is short, so that a person can copy the whole.
    audit: u32,
    pub(super) instance: usize,
    /// Counts the audit's runs.
    run: u32,
}

impl RunId {
    pub(super) fn new(audit: Seed, instance: usize, run: usize) -> Self {
        Self { audit: audit.child(0).value() as u32, instance, run: run as u32 }
    }

    pub(super) fn from_seed(seed: Seed) -> Self {
        let word = |place: u32| (seed.value() >> (32 * place)) as u32;
        Self { audit: word(0), run: word(1), instance: word(2) as usize }
    }

    pub(super) fn seed(self) -> Seed {
        Seed::new(self.instance_seed().value() | u128::from(self.run) << 32)
    }

    /// What all the runs on this instance share.
    pub(super) fn instance_seed(self) -> Seed {
        Seed::new((self.instance as u128) << 64 | u128::from(self.audit))
    }
}

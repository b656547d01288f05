//! The seeds that name an audit's runs.

use hardcase_query::cube::Seed;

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

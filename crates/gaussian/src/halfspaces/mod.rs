//! The instances on which learners of halfspaces are audited.
//!
//! Each is a [`HalfspaceInstance`]: a marginal, a target and a place for the wrong labels. Their
//! hidden directions are MLC's, and fool the tests of low moments that TLQ's testers rest on.

mod geometry;
mod instance;
mod labelling;
mod random;

use hardcase_query::{Hypothesis, Target, Vectors};
use hardcase_reduce::{AuditClass, AuditTrial, InstanceKind, Turn};
use rand::RngExt;

use self::geometry::Geometry;
pub use self::geometry::StandardGaussian;
pub use self::instance::{Cloud, FlipOrder, Flips, HalfspaceInstance, Teeth};
use self::labelling::Labelling;
use self::random::log_uniform;
use crate::{Error, Result, Seed};

/// Affine halfspaces, for an [`Audit`](hardcase_reduce::Audit) of learners that must accept standard
/// Gaussian points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Halfspaces;

/// The parts of the space of instances that the search draws from, once each in a round.
#[derive(Clone, Copy)]
enum Stratum {
    Planted,
    RandomNoise,
    BoundaryNoise,
    AdversarialNoise,
    HeavyNoise,
    HeavyTails,
    NestedScales,
    HiddenDirection,
    Decoy,
}

/// Each stratum, its name, and whether its points are Gaussian.
const STRATA: [(Stratum, &str, bool); 9] = [
    (Stratum::Planted, "planted", true),
    (Stratum::RandomNoise, "random-noise", true),
    (Stratum::BoundaryNoise, "boundary-noise", true),
    (Stratum::AdversarialNoise, "adversarial-noise", true),
    (Stratum::HeavyNoise, "heavy-noise", true),
    (Stratum::HeavyTails, "heavy-tails", false),
    (Stratum::NestedScales, "nested-scales", false),
    (Stratum::HiddenDirection, "hidden-direction", false),
    (Stratum::Decoy, "decoy", false),
];

impl Halfspaces {
    /// The most dimensions.
    pub const MAX_DIM: usize = 1000;
    /// As many as on the cube.
    const ROUNDS: usize = 12;
}

impl AuditClass for Halfspaces {
    type Points = Vectors;
    type Instance = HalfspaceInstance;
    const MARGINAL: &'static str = "Gaussian";

    fn rounds(&self, dim: usize) -> Result<usize> {
        check_dim(dim).map(|()| Self::ROUNDS)
    }

    fn kinds(&self, added: &[HalfspaceInstance]) -> Vec<InstanceKind> {
        let standard = STRATA.into_iter().map(|(_, name, must_accept)| (name, must_accept));
        let added = added.iter().map(|instance| ("added", instance.is_gaussian()));
        standard
            .chain(added)
            .map(|(name, must_accept)| InstanceKind { name, must_accept })
            .collect()
    }

    fn plant(
        &self,
        added: &[HalfspaceInstance],
        turn: &Turn,
        seed: Seed,
    ) -> Result<AuditTrial<Vectors>> {
        instance_at(turn, added).build(turn.dim, seed)
    }

    fn in_words(&self, added: &[HalfspaceInstance], turn: &Turn) -> Option<String> {
        Some(instance_at(turn, added).to_string())
    }
}

fn instance_at(turn: &Turn, added: &[HalfspaceInstance]) -> HalfspaceInstance {
    let Some((stratum, ..)) = STRATA.get(turn.kind) else { return added[turn.kind - STRATA.len()] };
    let rng = &mut turn.key.child(0).rng();
    // The highest rate makes learning hardest, and a low one leaves the learner least room for error.
    let rate = turn.noise_rate.get() * log_uniform(1.0 / 64.0..2.0, rng).min(1.0);
    let on = |cloud, rate| HalfspaceInstance::random(cloud, rate, turn.key.child(1));
    let gaussian = on(Cloud::default(), rate);
    match stratum {
        Stratum::Planted => on(Cloud::default(), 0.0),
        Stratum::RandomNoise => HalfspaceInstance { flips: Flips::random(rate), ..gaussian },
        Stratum::BoundaryNoise => {
            let flips = Flips { order: FlipOrder::ByDistance, depth: 0.0, ..gaussian.flips };
            HalfspaceInstance { flips, ..gaussian }
        }
        Stratum::AdversarialNoise => gaussian,
        // A guess keeps the promise here, but a learner must still accept.
        Stratum::HeavyNoise => on(Cloud::default(), rng.random_range(turn.noise_limit.get()..=0.5)),
        Stratum::HeavyTails => on(Cloud::heavy_tails(rng), rate),
        Stratum::NestedScales => on(Cloud::nested_scales(rng), rate),
        Stratum::HiddenDirection => on(Cloud::hidden_direction(rng), rate),
        Stratum::Decoy => on(Cloud { decoy: true, ..Cloud::default() }, rate),
    }
}

impl HalfspaceInstance {
    /// Its oracle in `dim` dimensions, with examples that `seed` draws, and its target if any
    /// label is flipped.
    ///
    /// # Errors
    /// If a number is out of its range.
    pub fn build(&self, dim: usize, seed: Seed) -> Result<AuditTrial<Vectors>> {
        check_dim(dim)?;
        self.check()?;
        let geometry = Geometry::new(self, dim)?;
        let labelling = Labelling::new(&geometry, self.flips, self.key.child(2))?;
        let target: Hypothesis<Vectors> = Box::new(geometry.target.clone());
        Ok(AuditTrial {
            oracle: Box::new(Target::new(geometry, labelling, seed)),
            concept: (self.flips.rate() > 0.0).then_some(target),
        })
    }
}

fn check_dim(dim: usize) -> Result<()> {
    if (2..=Halfspaces::MAX_DIM).contains(&dim) {
        return Ok(());
    }
    Err(Error::precondition(format!(
        "an audit of halfspaces takes from 2 to {} variables, not {dim}",
        Halfspaces::MAX_DIM
    )))
}

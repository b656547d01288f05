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

/// A part of the space of instances: its name, the departures from the Gaussian that it keeps of a
/// cloud that has them all, and how its labels are flipped.
type Stratum = (&'static str, fn(Cloud) -> Cloud, Noise);

/// The search draws once from each in a round.
const STRATA: [Stratum; 10] = [
    ("planted", |_| Cloud::GAUSSIAN, Noise::None),
    ("random-noise", |_| Cloud::GAUSSIAN, Noise::Random),
    ("boundary-noise", |_| Cloud::GAUSSIAN, Noise::AtTheBoundary),
    ("adversarial-noise", |_| Cloud::GAUSSIAN, Noise::Anywhere),
    ("heavy-noise", |_| Cloud::GAUSSIAN, Noise::Heavy),
    ("heavy-tails", |all| Cloud { degrees: all.degrees, ..Cloud::GAUSSIAN }, Noise::Anywhere),
    ("nested-scales", |all| Cloud { nesting: all.nesting, ..Cloud::GAUSSIAN }, Noise::Anywhere),
    ("thin-margins", |all| Cloud { squeeze: all.squeeze, ..Cloud::GAUSSIAN }, Noise::Anywhere),
    ("hidden-direction", |all| Cloud { teeth: all.teeth, ..Cloud::GAUSSIAN }, Noise::Anywhere),
    ("decoy", |all| Cloud { decoy: all.decoy, ..Cloud::GAUSSIAN }, Noise::Anywhere),
];

#[derive(Clone, Copy)]
enum Noise {
    None,
    Random,
    AtTheBoundary,
    Anywhere,
    /// So much that a guess keeps the promise. A learner must still accept.
    Heavy,
}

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
        let wildest = Cloud::wildest(&mut Seed::default().rng());
        let standard =
            STRATA.into_iter().map(|(name, keep, _)| (name, keep(wildest) == Cloud::GAUSSIAN));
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
    let Some(&(_, keep, noise)) = STRATA.get(turn.kind) else {
        return added[turn.kind - STRATA.len()];
    };
    let rng = &mut turn.key.child(0).rng();
    let rate = match noise {
        Noise::None => 0.0,
        Noise::Heavy => rng.random_range(turn.noise_limit.get()..=0.5),
        // The highest rate makes learning hardest, so it comes one time in seven. A low one leaves
        // the learner least room for error.
        _ => turn.noise_rate.get() * log_uniform(1.0 / 64.0..2.0, rng).min(1.0),
    };
    let drawn = HalfspaceInstance::random(keep(Cloud::wildest(rng)), rate, turn.key.child(1));
    let flips = match noise {
        Noise::Random => Flips::random(rate),
        Noise::AtTheBoundary => Flips::band(drawn.flips.mass, drawn.flips.density),
        _ => drawn.flips,
    };
    HalfspaceInstance { flips, ..drawn }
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

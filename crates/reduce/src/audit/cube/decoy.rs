//! Instances on which queries point to the wrong concept.

use hardcase_query::classes::Member;
use hardcase_query::cube::{
    Batch, Bits, Conjunction, Function, KeyedFunction, Probability, Sample, Seed, Xor,
};
use hardcase_query::{BlockStream, ExampleOracle, MembershipOracle, Oracle, QueryAccess, Result};

use super::planting::Planting;

/// The share of the cube on which a decoy's marginal lies, if that leaves it enough points.
const SHARE: f64 = 1.0 / 16.0;
/// The fewest points in the support of a decoy's marginal.
const LEAST_POINTS: f64 = 32.0;

/// One function on a patch of the cube, and another elsewhere.
pub(super) struct Patched<P, F> {
    pub(super) patch: P,
    pub(super) inside: F,
    pub(super) outside: F,
}

impl<P: Function, F: Function> Function for Patched<P, F> {
    fn eval(&self, points: &Batch) -> Bits {
        let mut values = self.outside.eval(points);
        let mut changes = self.inside.eval(points);
        changes ^= &values;
        changes &= &self.patch.eval(points);
        values ^= &changes;
        values
    }
}

/// A hashed part of the cube. It holds the origin, so that it is never empty.
struct Part {
    hashed: Patched<Xor<Member, Member>, KeyedFunction>,
    origin: Conjunction,
}

impl Function for Part {
    fn eval(&self, points: &Batch) -> Bits {
        let mut members = self.hashed.eval(points);
        members |= &self.origin.eval(points);
        members
    }
}

/// The marginal is uniform on a small hashed part of the cube, where the concept gives the labels.
/// Everywhere else, and so at nearly every query, the rival gives them.
pub(super) struct Decoy {
    dim: usize,
    target: Patched<Part, Member>,
    stream: BlockStream,
}

impl Decoy {
    /// The part takes no notice of the concepts, so the rival is quite wrong on it.
    pub(super) fn far(planting: &Planting, seed: Seed) -> Result<Self> {
        Self::new(planting, 1.0, seed)
    }

    /// The part is thinned where the two differ, until the rival is only just too wrong.
    pub(super) fn near(planting: &Planting, seed: Seed) -> Result<Self> {
        let odds = |p: f64| p / (1.0 - p);
        let thinning = odds(planting.bad_error) / odds(planting.disagreement());
        // The floor bounds the work of drawing an example.
        Self::new(planting, thinning.clamp(1.0 / 64.0, 1.0), seed)
    }

    fn new(planting: &Planting, thinning: f64, seed: Seed) -> Result<Self> {
        let Planting { dim, concept, rival, key, .. } = planting.clone();
        let share = SHARE.max(LEAST_POINTS / libm::exp2(dim as f64));
        let part = Part {
            hashed: Patched {
                patch: Xor(concept.clone(), rival.clone()),
                inside: KeyedFunction::new(Probability::new(share * thinning)?, key),
                outside: KeyedFunction::new(Probability::new(share)?, key),
            },
            origin: Conjunction::new((0..dim).map(|i| (i, false))),
        };
        let target = Patched { patch: part, inside: concept, outside: rival };
        Ok(Self { dim, target, stream: BlockStream::new(dim, seed) })
    }
}

impl Oracle for Decoy {
    fn dim(&self) -> usize {
        self.dim
    }
}

impl ExampleOracle for Decoy {
    type Sample = Sample;

    fn draw(&mut self, count: usize) -> Result<Sample> {
        self.stream.draw(count, |seed| {
            let points = Batch::uniform(self.dim, BlockStream::BLOCK, &mut seed.rng());
            let points = points.select(&self.target.patch.eval(&points));
            Ok(Sample::labelled_by(points, &self.target.inside))
        })
    }
}

impl MembershipOracle for Decoy {
    fn query(&mut self, points: &Batch) -> Result<Bits> {
        Ok(self.target.eval(points))
    }
}

impl QueryAccess for Decoy {}

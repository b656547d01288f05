//! The hybrid argument: a refuter with all examples but one fixed predicts that one's label.

use hardcase_core::try_partition_point;
use hardcase_query::cube::{Batch, Bits, Sample, Seed};
use hardcase_query::{Refuter, Result, Verdict};
use rayon::prelude::*;

/// Samples that run from noise to data: hybrid i has true labels before position i, then coins.
pub(super) struct Hybrids {
    data: Sample,
    coins: Bits,
    /// Fixed, so that the verdict is a function of the hybrid.
    refuter_seed: Seed,
}

impl Hybrids {
    pub(super) fn new(data: Sample, seed: Seed) -> Self {
        let coins = Bits::uniform(data.len(), &mut seed.rng());
        Self { data, coins, refuter_seed: seed.child(0) }
    }

    fn hybrid(&self, i: usize) -> Sample {
        let mut labels = self.data.labels().slice(0..i);
        labels.append(&self.coins.slice(i..self.data.len()));
        Sample::new(self.data.points().clone(), labels)
    }

    /// A position whose true label turns `Noise` into `Structure`, if the two ends differ that way,
    /// and the calls that the bisection took.
    pub(super) fn pivot(&self, refuter: &impl Refuter) -> Result<(Option<usize>, usize)> {
        let mut calls = 0;
        let mut is_noise = |i| {
            calls += 1;
            refuter
                .refute(&self.hybrid(i), self.refuter_seed)
                .map(|verdict| verdict == Verdict::Noise)
        };
        let ends = [is_noise(0)?, is_noise(self.data.len())?];
        if ends != [true, false] {
            return Ok((None, calls));
        }
        // Replace more and more of the last labels by coins, until the verdict turns.
        let len = self.data.len();
        let coins = try_partition_point(1..len, |coins| is_noise(len - coins).map(|noise| !noise))?;
        Ok((Some(len - coins), calls))
    }

    /// The voter that puts its point at `position`, with this label.
    pub(super) fn voter(&self, position: usize, label: bool) -> Voter {
        let (points, mut labels) = self.hybrid(position).into_parts();
        labels.set(position, label);
        Voter { context: Sample::new(points, labels), position, refuter_seed: self.refuter_seed }
    }
}

/// Votes for a label at x if the refuter sees structure with (x, label) in its place, and against
/// it otherwise.
///
/// The hybrid argument's predictor R(x, +1) − R(x, −1) is the mean of the two voters of a position.
/// So the better of them is at least as good, at one call instead of two.
#[derive(Clone, Debug)]
pub(super) struct Voter {
    context: Sample,
    position: usize,
    refuter_seed: Seed,
}

impl Voter {
    /// One call of the refuter per point, on all threads.
    pub(super) fn votes(&self, refuter: &impl Refuter, points: &Batch) -> Result<Bits> {
        let word = self.position / 64;
        let bit = self.position % 64;
        let label = self.context.labels().get(self.position);
        // Each thread edits one copy of the context in place.
        let vote = |copy: &mut Option<Sample>, j: usize| {
            let (mut context, labels) =
                copy.take().unwrap_or_else(|| self.context.clone()).into_parts();
            for i in 0..context.dim() {
                let change = u64::from(context.get(self.position, i) != points.get(j, i)) << bit;
                context.update_plane(i, |plane| plane[word] ^= change);
            }
            let sample = copy.insert(Sample::new(context, labels));
            Ok((refuter.refute(sample, self.refuter_seed)? == Verdict::Structure) == label)
        };
        let votes: Result<Vec<bool>> =
            (0..points.len()).into_par_iter().map_init(|| None, vote).collect();
        Ok(votes?.into_iter().collect())
    }
}

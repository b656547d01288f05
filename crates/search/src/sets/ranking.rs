//! Which sets a search keeps, decided in double precision from their exact counts.
//!
//! The kernels only screen: they pass on every set that might be kept. So the result is the same
//! whichever kernel, thread or shard saw a set.

use hardcase_core::Risk;
use hardcase_core::counting::ln_binomial;

use crate::contingency::{Contingency, Deviance};
use crate::objective::{Loss, Objective};
use crate::sets::leaders::{Entry, Leaders};

/// Under chance, G averages about 1 for each degree of freedom, and at most this in sparse tables.
pub(crate) const G_PER_FREEDOM: f64 = 1.5;
/// A set with a smaller G is no evidence of anything, and is not ranked.
pub(crate) const LEAST_G: f64 = 1.0;

/// What a search looks for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Goal {
    /// The least loss.
    Fit,
    /// The sets that are worth an exact test at this level.
    Evidence(Risk),
}

pub(crate) struct Ranking {
    pub(crate) loss: Loss,
    /// By loss or, for evidence, by [`strength`] negated.
    pub(crate) best: Leaders,
    pub(crate) suspects: Option<Suspects>,
}

/// The sets in which every column might prove to be needed.
pub(crate) struct Suspects {
    /// By the [`strength`] of what the weakest column adds to the others, negated.
    pub(crate) leaders: Leaders,
    /// By size, the G below which no exact test could pass.
    pub(crate) floors: Vec<f64>,
}

/// How far G stands above chance, on a scale that hardly depends on the degrees of freedom.
fn strength(Deviance { g, freedom }: Deviance) -> f64 {
    g.sqrt() - (G_PER_FREEDOM * freedom).sqrt()
}

impl Suspects {
    /// Keeps `capacity` sets of each size from 2 to `k`, and every single one of the `choices`.
    pub(crate) fn new(choices: usize, k: usize, capacity: usize, level: Risk) -> Self {
        // A tail is at least e^(−G/2) over a factor of about √G, which the 6 allows for.
        let floor = |size| 2.0 * (ln_binomial(choices, size) - libm::log(level.get())) - 6.0;
        Self {
            leaders: Leaders::new(k, |size| if size == 1 { choices } else { capacity }),
            floors: (0..=k).map(|size| floor(size).max(LEAST_G)).collect(),
        }
    }

    /// Offers a set, with what each of its columns adds to the others.
    fn offer(&self, size: usize, rank: u64, additions: impl Iterator<Item = Deviance>) {
        let mut loss = f64::NEG_INFINITY;
        for added in additions {
            loss = loss.max(-strength(added));
            if added.g < self.floors[size] || loss > self.leaders.bar(size) {
                return;
            }
        }
        self.leaders.offer(Entry { loss, size, rank });
    }
}

impl Ranking {
    /// Offers a parity by the `tally` of its sides.
    pub(crate) fn offer_parity(&self, size: usize, rank: u64, tally: &Contingency) {
        if self.suspects.is_some()
            || self.loss.objective != Objective::Errors
            || tally.strata().count() != 1
        {
            return self.offer(size, rank, tally, &[2]);
        }
        // Its sides cannot both predict the commoner class.
        let sides = tally.strata().flat_map(|stratum| stratum.cells());
        let as_it_is: u32 = sides.clone().map(|(side, counts)| counts[1 - side as usize]).sum();
        let negated: u32 = sides.map(|(side, counts)| counts[side as usize]).sum();
        self.best.offer(Entry { loss: as_it_is.min(negated).into(), size, rank });
    }

    /// The sets that were kept. Those kept for their loss come first, in order.
    pub(crate) fn into_entries(self) -> Vec<Entry> {
        let suspects =
            self.suspects.into_iter().flat_map(|suspects| suspects.leaders.into_sorted());
        self.best.into_sorted().into_iter().chain(suspects).collect()
    }

    /// Offers a set by its `tally`, whose cells' numbers have digits with these `radices`.
    pub(crate) fn offer(&self, size: usize, rank: u64, tally: &Contingency, radices: &[u64]) {
        let Some(suspects) = &self.suspects else {
            self.best.offer(Entry { loss: tally.loss(&self.loss), size, rank });
            return;
        };
        let mut deviances = tally.deviances(radices);
        let Some(deviance) = deviances.next() else { return };
        if deviance.g >= LEAST_G && -strength(deviance) <= self.best.bar(size) {
            self.best.offer(Entry { loss: -strength(deviance), size, rank });
        }
        if deviance.g >= suspects.floors[size] {
            suspects.offer(size, rank, deviances);
        }
    }
}

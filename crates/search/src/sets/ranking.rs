//! Which sets a search keeps, decided in double precision from their exact counts.
//!
//! The vector kernels score sets roughly, and pass on every set that might be kept. This module has
//! the last word, so the result is the same whichever kernel, thread or shard saw a set.
//!
//! G is the likelihood-ratio chi-square statistic, as in [`Deviance`].

use hardcase_core::Risk;
use hardcase_core::counting::ln_binomial;

use crate::contingency::{Contingency, Deviance};
use crate::objective::{Loss, Objective};
use crate::sets::leaders::{Leaders, RankedSet};

/// The mean of G under chance, for each degree of freedom. It is 1 in a large table, and at most
/// 1.5 in a sparse one.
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
    /// The best sets by their loss. In a search for evidence, the loss is minus the [`strength`].
    pub(crate) best: Leaders,
    pub(crate) suspects: Option<Suspects>,
}

/// *Suspects* are the sets that might become findings, because each of their columns seems to add
/// something to the others.
pub(crate) struct Suspects {
    /// The best of them. The loss of a set is minus the [`strength`] of what its weakest column
    /// adds to the others.
    pub(crate) leaders: Leaders,
    /// For each size of set, the least G that a column must add. Below it, no exact test could be
    /// significant.
    pub(crate) floors: Vec<f64>,
}

/// How far G stands above chance, on a scale that hardly depends on the degrees of freedom.
fn strength(Deviance { g, freedom }: Deviance) -> f64 {
    g.sqrt() - (G_PER_FREEDOM * freedom).sqrt()
}

impl Suspects {
    /// Keeps `capacity` sets of each size from 2 to `k`, and every single one of the `choices`.
    pub(crate) fn new(choices: usize, k: usize, capacity: usize, level: Risk) -> Self {
        // A p-value is at least about e^(−G/2)/√G, and must be below the level divided by the
        // number of sets. Solving for G gives this, where the 6 is a generous allowance for ln G.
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
        self.leaders.offer(RankedSet { loss, size, rank });
    }
}

impl Ranking {
    /// Offers a parity, given the counts on its even and odd sides.
    pub(crate) fn offer_parity(&self, size: usize, rank: u64, contingency: &Contingency) {
        if self.suspects.is_some()
            || self.loss.objective != Objective::Errors
            || contingency.strata().count() != 1
        {
            return self.offer(size, rank, contingency, &[2]);
        }
        // A parity predicts opposite classes on its two sides, so its errors are not simply the
        // minority of each side.
        let sides = contingency.strata().flat_map(|stratum| stratum.cells());
        let as_it_is: u32 = sides.clone().map(|(side, counts)| counts[1 - side as usize]).sum();
        let negated: u32 = sides.map(|(side, counts)| counts[side as usize]).sum();
        self.best.offer(RankedSet { loss: as_it_is.min(negated).into(), size, rank });
    }

    /// The best sets, in order, and then the suspects.
    pub(crate) fn into_entries(self) -> Vec<RankedSet> {
        let suspects =
            self.suspects.into_iter().flat_map(|suspects| suspects.leaders.into_sorted());
        self.best.into_sorted().into_iter().chain(suspects).collect()
    }

    /// Offers a set, given the counts in its cells. `radices` has each column's number of levels,
    /// by which a cell's number is decoded.
    pub(crate) fn offer(&self, size: usize, rank: u64, contingency: &Contingency, radices: &[u64]) {
        let Some(suspects) = &self.suspects else {
            self.best.offer(RankedSet { loss: contingency.loss(&self.loss), size, rank });
            return;
        };
        let mut deviances = contingency.deviances(radices);
        let Some(deviance) = deviances.next() else { return };
        if deviance.g >= LEAST_G && -strength(deviance) <= self.best.bar(size) {
            self.best.offer(RankedSet { loss: -strength(deviance), size, rank });
        }
        if deviance.g >= suspects.floors[size] {
            suspects.offer(size, rank, deviances);
        }
    }
}

//! Which sets a search keeps, decided in double precision from their exact counts.
//!
//! The vector kernels score sets roughly, and pass on every set that might be kept. This module has
//! the last word, so the result is the same whichever kernel, thread or shard saw a set.
//!
//! G is the likelihood-ratio chi-square statistic, as in [`Deviance`].

use hardcase_core::Risk;
use hardcase_core::counting::ln_binomial;

use crate::contingency::Contingency;
use crate::deviance::Deviance;
use crate::objective::{Loss, Objective};
use crate::sets::leaders::{Leaders, RankedSet};

/// A set with a smaller G is no evidence of anything, and is not ranked.
pub(crate) const LEAST_G: f64 = 1.0;

/// The parities of each size that are kept as suspects.
pub(crate) const PARITY_SUSPECTS: usize = 1000;
/// The juntas of each size that are kept as suspects, at least. The columns share these places
/// equally.
const JUNTA_SUSPECTS: usize = 256;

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
    /// The best sets, in a list for each size. In a search for evidence, the loss is minus the
    /// [strength](Deviance::strength).
    pub(crate) best: Leaders,
    pub(crate) suspects: Option<Suspects>,
}

/// *Suspects* are the sets that might become findings, because each of their columns seems to add
/// something to the others.
///
/// Each column has its own list of the juntas that hold it. So the near copies of a strong set fill
/// only their own columns' lists, and cannot crowd out a weaker set on other columns. Parities have
/// one list for each size.
pub(crate) struct Suspects {
    /// The loss of a set is minus the strength of what its weakest column adds to the others.
    leaders: Leaders,
    lists_per_size: usize,
    /// For each size of set, the least G that a column must add. Below it, no test could be
    /// significant.
    pub(crate) floors: Vec<f64>,
}

impl Suspects {
    /// Keeps sets of 2 to `k` of the `choices`. Single ones are few enough to be tested without a search.
    pub(crate) fn new(is_parity: bool, choices: usize, k: usize, level: Risk) -> Self {
        // A p-value is at least about e^(−G/2)/√G, and must be below the level divided by the
        // number of sets. Solving for G gives this, where the 6 is a generous allowance for ln G.
        let floor = |size| 2.0 * (ln_binomial(choices, size) - libm::log(level.get())) - 6.0;
        let floor = |size| if size < 2 { f64::INFINITY } else { floor(size).max(LEAST_G) };
        let (lists_per_size, capacity) = match is_parity || k < 2 {
            true => (1, PARITY_SUSPECTS),
            false => (choices, JUNTA_SUSPECTS.div_ceil(choices)),
        };
        let leaders = Leaders::new(std::iter::repeat_n(capacity, (k + 1) * lists_per_size));
        Self { leaders, lists_per_size, floors: (0..=k).map(floor).collect() }
    }

    fn list(&self, size: usize, column: usize) -> usize {
        size * self.lists_per_size + column.min(self.lists_per_size - 1)
    }

    /// The least strength with which a set of this `size` could enter the list of `column`.
    #[inline]
    pub(crate) fn least_strength(&self, size: usize, column: usize) -> f64 {
        -self.leaders.bar(self.list(size, column))
    }

    /// Offers a set to the lists of these `columns`, with what each of its columns adds to the others.
    fn offer(
        &self,
        size: usize,
        rank: u64,
        columns: &[usize],
        additions: impl Iterator<Item = Deviance>,
    ) {
        let bars = columns.iter().map(|&column| self.least_strength(size, column));
        let (least, mut strength) = (bars.fold(f64::INFINITY, f64::min), f64::INFINITY);
        for added in additions {
            strength = strength.min(added.strength());
            if added.g < self.floors[size] || strength < least {
                return;
            }
        }
        for &column in columns {
            self.leaders.offer(self.list(size, column), RankedSet { loss: -strength, size, rank });
        }
    }
}

impl Ranking {
    /// Offers a parity, given the counts on its even and odd sides.
    pub(crate) fn offer_parity(&self, size: usize, rank: u64, contingency: &Contingency) {
        if self.suspects.is_some()
            || self.loss.objective != Objective::Errors
            || contingency.strata().count() != 1
        {
            return self.offer(size, rank, contingency, &[0], &[2]);
        }
        // A parity predicts opposite classes on its two sides, so its errors are not simply the
        // minority of each side.
        let sides = contingency.strata().flat_map(|stratum| stratum.cells());
        let as_it_is: u32 = sides.clone().map(|(side, counts)| counts[1 - side as usize]).sum();
        let negated: u32 = sides.map(|(side, counts)| counts[side as usize]).sum();
        self.best.offer(size, RankedSet { loss: as_it_is.min(negated).into(), size, rank });
    }

    /// The best sets, in order, and then the suspects.
    pub(crate) fn into_entries(self) -> Vec<RankedSet> {
        let suspects =
            self.suspects.into_iter().flat_map(|suspects| suspects.leaders.into_sorted());
        self.best.into_sorted().into_iter().chain(suspects).collect()
    }

    /// Offers a set, given the counts in its cells. `radices` has the number of levels of each of
    /// its `columns`, by which a cell's number is decoded.
    pub(crate) fn offer(
        &self,
        size: usize,
        rank: u64,
        contingency: &Contingency,
        columns: &[usize],
        radices: &[u64],
    ) {
        let Some(suspects) = &self.suspects else {
            self.best.offer(size, RankedSet { loss: contingency.loss(&self.loss), size, rank });
            return;
        };
        let mut deviances = contingency.deviances(radices);
        let Some(deviance) = deviances.next() else { return };
        if deviance.g >= LEAST_G && -deviance.strength() <= self.best.bar(size) {
            self.best.offer(size, RankedSet { loss: -deviance.strength(), size, rank });
        }
        if deviance.g >= suspects.floors[size] {
            suspects.offer(size, rank, columns, deviances);
        }
    }
}

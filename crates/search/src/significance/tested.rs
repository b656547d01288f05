//! Concepts, and what the tests say of them.

use std::ops::Deref;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::p_value::PValue;
use crate::{Candidate, OddsRatio};

/// A concept with its p-values. It dereferences to the [`Candidate`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tested {
    /// The concept.
    #[serde(flatten)]
    pub candidate: Candidate,
    /// Against the hypothesis that its cells are independent of the class.
    pub p_value: PValue,
    /// ln of the Bonferroni factor that corrects its p-values for the whole search.
    #[serde(skip)]
    pub(super) ln_correction: f64,
}

impl Deref for Tested {
    type Target = Candidate;

    fn deref(&self) -> &Candidate {
        &self.candidate
    }
}

/// A *finding*: a parity or junta that adds something to the findings before it. It dereferences to
/// the [`Candidate`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FoundSet {
    /// The concept.
    #[serde(flatten)]
    pub candidate: Candidate,
    /// Against the hypothesis that it adds nothing to them, corrected for the whole search.
    pub p_value: PValue,
    /// Whether that p-value holds in any sample, as the first finding's does unless rows are in groups.
    pub is_exact: bool,
    /// For several members, against the hypothesis that their effects on the log odds just add up. It is
    /// a large-sample p-value, and is not corrected for the search.
    pub interaction_p_value: Option<PValue>,
    /// The place of the cell with which the others are compared.
    pub reference: usize,
    /// For each cell and class, the odds of that class against those in the reference cell. They allow
    /// for strata, and not for other findings.
    pub odds_ratios: Vec<Vec<Option<OddsRatio>>>,
    /// The columns of other sets of its size that are significant only until it is allowed for.
    pub proxies: Vec<Vec<usize>>,
}

impl Deref for FoundSet {
    type Target = Candidate;

    fn deref(&self) -> &Candidate {
        &self.candidate
    }
}

/// The sets that a search kept, each as its size and rank.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shortlist(pub(super) Vec<(usize, u64)>);

/// The results of testing the concepts that one search found.
#[derive(Default)]
pub(super) struct TestedClass {
    pub(super) top: Vec<Tested>,
    pub(super) findings: Vec<FoundSet>,
    /// For each size, the concept with the least p-value. They are in order of p-value.
    pub(super) strongest: Vec<Tested>,
    pub(super) shortlist: Shortlist,
    pub(super) complete: bool,
    pub(super) are_all_suspects_kept: bool,
}

impl TestedClass {
    pub(super) fn keep_the_strongest_of_each_size(&mut self) {
        self.strongest.sort_by_key(|concept| concept.p_value);
        let mut sizes = FxHashSet::default();
        self.strongest.retain(|concept| sizes.insert(concept.size));
    }
}

//! Concepts, and what the tests say of them.

use std::ops::Deref;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::p_value::PValue;
use crate::Candidate;

/// A concept with its p-values. It dereferences to the [`Candidate`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tested {
    /// The concept.
    #[serde(flatten)]
    pub candidate: Candidate,
    /// Against the hypothesis that its cells are independent of the class.
    pub p_value: PValue,
    /// Against the hypothesis that at least one of its columns is not needed. It is there only for
    /// a parity or junta, and only if it is within the level: the set is then a *finding*.
    pub all_needed: Option<PValue>,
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

/// The sets that a search kept, each as its size and rank.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shortlist(pub(super) Vec<(usize, u64)>);

/// The results of testing the concepts that one search found.
#[derive(Default)]
pub(super) struct TestedClass {
    pub(super) top: Vec<Tested>,
    pub(super) findings: Vec<Tested>,
    /// For each size, the concept with the least p-value. They are in order of p-value.
    pub(super) strongest: Vec<Tested>,
    pub(super) shortlist: Shortlist,
    pub(super) complete: bool,
}

impl TestedClass {
    pub(super) fn keep_the_strongest_of_each_size(&mut self) {
        self.strongest.sort_by_key(|concept| concept.p_value);
        let mut sizes = FxHashSet::default();
        self.strongest.retain(|concept| sizes.insert(concept.size));
    }
}

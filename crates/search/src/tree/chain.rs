//! Every kind of split as a threshold.
//!
//! A *chain* gives each row a key, and a *cut* of it sends the rows with keys up to some value to
//! the left. So the left sides of a chain's cuts are nested, which is all that the search needs.

use rustc_hash::FxHashSet;

use super::table::TreeColumn;

const MISSING: u32 = TreeColumn::MISSING;

/// One way to order the rows by one column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chain {
    pub(super) column: usize,
    pub(super) kind: ChainKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ChainKind {
    /// By rank, then the missing values.
    MissingLast,
    /// The missing values, then by rank.
    MissingFirst,
    /// This category, then the missing values, then the other categories.
    Category(u32),
    /// Any category, then the missing values.
    Presence,
}

impl ChainKind {
    pub(super) fn key(self, value: u32) -> u32 {
        match self {
            Self::MissingLast => value,
            Self::MissingFirst => value.wrapping_add(1),
            Self::Category(category) if value == category => 0,
            Self::Category(_) if value == MISSING => 1,
            Self::Category(_) => 2,
            Self::Presence => u32::from(value == MISSING),
        }
    }
}

/// The split that sends left the rows whose key in `chain` is at most `key`. Of two equally good
/// splits the lesser wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cut {
    pub(super) chain: u32,
    pub(super) key: u32,
}

/// The chains of one column, each with the keys of its cuts in increasing order. Keys are not
/// listed for an ordered column with more than `most` thresholds.
pub(super) fn chains_of(column: &TreeColumn, most: usize) -> Vec<(ChainKind, Option<Vec<u32>>)> {
    let (values, is_ordered) = match column {
        TreeColumn::Binary(_) => return vec![(ChainKind::MissingLast, Some(vec![0]))],
        TreeColumn::Ordered(values) => (values, true),
        TreeColumn::Unordered(values) => (values, false),
    };
    let has_gaps = values.contains(&MISSING);
    let mut seen = FxHashSet::default();
    let distinct = values.iter().copied().filter(|&value| value != MISSING && seen.insert(value));
    let mut present: Vec<u32> =
        distinct.take(if is_ordered { most + 2 } else { usize::MAX }).collect();
    present.sort_unstable();

    if !is_ordered {
        let keys = Some(if has_gaps { vec![0, 1] } else { vec![0] });
        let categories = present.iter().map(|&value| (ChainKind::Category(value), keys.clone()));
        return categories.chain(has_gaps.then(|| (ChainKind::Presence, Some(vec![0])))).collect();
    }
    let thresholds = &present[..present.len().saturating_sub(1)];
    let chain = |kind: ChainKind, ranks: &[u32]| {
        (
            kind,
            (thresholds.len() <= most).then(|| ranks.iter().map(|&rank| kind.key(rank)).collect()),
        )
    };
    if has_gaps {
        // The cut after the last rank parts the missing values from all the others.
        vec![chain(ChainKind::MissingLast, &present), chain(ChainKind::MissingFirst, thresholds)]
    } else {
        vec![chain(ChainKind::MissingLast, thresholds)]
    }
}

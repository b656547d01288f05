//! Every kind of split as a threshold.
//!
//! A *chain* gives each row a key, from its value in one column. A *cut* of the chain sends left the
//! rows whose keys are at most some number. So the left sides of a chain's cuts are nested, which is
//! all that the search's bounds need.

use std::ops::Range;

use hardcase_cube::Bits;

use crate::coded::{CodedColumn, MISSING};

/// One way to order the rows by one column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chain {
    pub(super) column: usize,
    pub(super) kind: ChainKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ChainKind {
    /// Rows are in order of level, and those with a missing value come last.
    MissingLast,
    /// Rows with a missing value come first, and the others follow in order of level.
    MissingFirst,
    /// The rows of this category come first, then those with a missing value, and then all others.
    Category(u32),
}

impl ChainKind {
    pub(super) fn key(self, value: u32) -> u32 {
        match self {
            Self::MissingLast => value,
            Self::MissingFirst => value.wrapping_add(1),
            Self::Category(category) if value == category => 0,
            Self::Category(_) if value == MISSING => 1,
            Self::Category(_) => 2,
        }
    }

    /// The rows of `column` that the cut at `key` sends left.
    pub(super) fn left_of(self, column: &CodedColumn, key: u32) -> Bits {
        let (mut left, takes_gaps) = match self {
            Self::MissingLast => (column.rows_within(0, key), false),
            Self::MissingFirst => (column.rows_within(0, key - 1), true),
            Self::Category(level) => (column.rows_at(level as usize), key == 1),
        };
        if takes_gaps {
            left |= &column.rows_at(column.values() as usize);
        }
        left
    }
}

/// The split that sends left the rows whose key in `chain` is at most `key`. Of two equally good
/// splits the lesser wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Cut {
    pub(super) chain: u32,
    pub(super) key: u32,
}

/// Whether a column is split at thresholds. One of two categories is, since it has only one split.
pub(super) fn has_thresholds(column: &CodedColumn) -> bool {
    column.is_ordered || column.levels <= 2 && !column.has_gaps
}

/// The chains of one column, each with the keys of its cuts.
pub(super) fn chains_of(column: &CodedColumn) -> Vec<(ChainKind, Range<u32>)> {
    let values = column.values();
    let categories =
        |keys: Range<u32>| (0..values).map(move |c| (ChainKind::Category(c), keys.clone()));
    // With gaps, one more cut parts the missing values from all the others. Among thresholds it is the
    // one after the last level. Among categories it is that of a further category, which no row has.
    match (has_thresholds(column), column.has_gaps) {
        (true, false) => vec![(ChainKind::MissingLast, 0..values.saturating_sub(1))],
        (true, true) => {
            vec![(ChainKind::MissingLast, 0..values), (ChainKind::MissingFirst, 1..values)]
        }
        (false, false) => categories(0..1).collect(),
        (false, true) => categories(0..2).chain([(ChainKind::Category(values), 1..2)]).collect(),
    }
}

//! Columns with many cuts, held as sorted lists of rows. A list takes eight bytes a row, however many
//! cuts it stands for.

use std::ops::Range;

use super::chain::Cut;

/// A row of a node, and the key by which a list is sorted.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct KeyedRow {
    pub(super) key: u32,
    pub(super) row: u32,
}

/// The rows with these `keys`, by key and then by row.
pub(super) fn sorted(keys: impl Iterator<Item = u32>) -> Vec<KeyedRow> {
    let mut rows: Vec<_> = keys.zip(0..).map(|(key, row)| KeyedRow { key, row }).collect();
    rows.sort_unstable_by_key(|entry| u64::from(entry.key) << 32 | u64::from(entry.row));
    rows
}

/// The rows of a node, by their keys in one chain of thresholds.
pub(super) struct ThresholdList {
    pub(super) chain: u32,
    /// Whether this is a column's second chain, which repeats its first where no value is missing.
    pub(super) missing_first: bool,
    pub(super) entries: Vec<KeyedRow>,
}

impl ThresholdList {
    /// How many rows have a key of at most `key`.
    pub(super) fn rows_up_to(&self, key: u32) -> usize {
        self.entries.partition_point(|entry| entry.key <= key)
    }

    /// Whether it splits the rows at all, in a way that the column's first chain does not.
    pub(super) fn has_cuts_of_its_own(&self) -> bool {
        match self.entries[..] {
            [first, .., last] => first.key != last.key && (first.key == 0 || !self.missing_first),
            _ => false,
        }
    }

    /// Its cuts, in increasing order.
    pub(super) fn cuts(&self) -> impl Iterator<Item = Cut> {
        let steps = self.entries.windows(2).filter(|pair| pair[0].key != pair[1].key);
        steps.map(|pair| Cut { chain: self.chain, key: pair[0].key })
    }
}

/// The rows of a node, by their category in one column. It stands for the chains of all the categories.
pub(super) struct CategoryList {
    /// The column's chains: one for each category, and then one more if the column has gaps.
    pub(super) chains: Range<u32>,
    /// The key of the rows with no value, which is the last chain. It is `None` in a column with no gaps.
    pub(super) gap_key: Option<u32>,
    /// A row's key is the chain of its category.
    pub(super) entries: Vec<KeyedRow>,
}

impl CategoryList {
    /// The rows that have a category, and those that have none.
    pub(super) fn present_and_gaps(&self) -> (&[KeyedRow], &[KeyedRow]) {
        self.entries.split_at(self.entries.partition_point(|entry| Some(entry.key) != self.gap_key))
    }

    /// The rows of the category that owns `chain`.
    pub(super) fn rows_of(&self, chain: u32) -> &[KeyedRow] {
        let (present, _) = self.present_and_gaps();
        let rest = &present[present.partition_point(|entry| entry.key < chain)..];
        &rest[..rest.partition_point(|entry| entry.key == chain)]
    }

    /// Each cut that splits the rows, in increasing order, with the rows of its category. A cut sends
    /// those rows left and, if its key is 1, the gaps as well.
    pub(super) fn cuts(&self) -> impl Iterator<Item = (Cut, &[KeyedRow])> {
        let (present, gaps) = self.present_and_gaps();
        let categories = present.chunk_by(|a, b| a.key == b.key);
        // A lone category has no cut but the one that parts it from the gaps, which comes last.
        let categories = categories.filter(move |rows| rows.len() < present.len());
        let keys = 0..1 + u32::from(!gaps.is_empty());
        let gaps_alone = gaps.first().filter(|_| !present.is_empty());
        categories
            .flat_map(move |rows| {
                keys.clone().map(move |key| (Cut { chain: rows[0].key, key }, rows))
            })
            .chain(gaps_alone.map(|gap| (Cut { chain: gap.key, key: 1 }, &[][..])))
    }
}

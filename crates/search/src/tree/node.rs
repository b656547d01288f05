//! The rows that reach one node of a tree, laid out for counting.
//!
//! Rows are sorted by subclass. A column with few cuts is held as *planes*: for each cut, one bit a
//! row, which is 1 if the row goes left. Any other column is held as a [list](super::lists).

use std::borrow::Cow;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use hardcase_cube::{Batch, Bits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::chain::Cut;
use super::lists::{CategoryList, KeyedRow, ThresholdList};
use super::scale::{Cost, Scale, Subclass};

pub(super) struct Node {
    pub(super) rows: usize,
    /// The subclasses that have any rows here.
    pub(super) subclasses: Vec<Subclass>,
    /// The left side of each of `plane_cuts`. No two split the rows alike, and none is constant.
    pub(super) planes: Batch,
    pub(super) plane_cuts: Vec<Cut>,
    /// The columns that have too many thresholds for planes, in order. Each still splits these
    /// rows.
    pub(super) thresholds: Vec<ThresholdList>,
    /// The columns that have too many categories for planes, in order. Each still splits these
    /// rows.
    pub(super) categories: Vec<CategoryList>,
}

impl Node {
    /// Drops the cuts that split nothing, and the planes that repeat an earlier one.
    pub(super) fn tidied(mut self) -> Self {
        self.thresholds.retain(ThresholdList::has_cuts_of_its_own);
        self.categories.retain(|list| list.cuts().next().is_some());
        let kept = distinct_planes(&self.planes);
        Self {
            plane_cuts: kept.iter().map(|&i| self.plane_cuts[i]).collect(),
            planes: Batch::from_planes(kept.len(), self.rows, |i, plane| {
                plane.copy_from_slice(self.planes.plane(kept[i]));
            }),
            ..self
        }
    }

    /// The most memory that making this node, or one below it, takes.
    pub(super) fn bytes(&self) -> usize {
        Self::bytes_for(
            self.rows,
            self.plane_cuts.len(),
            self.thresholds.len() + self.categories.len(),
        )
    }

    /// The most memory that making a node with so many `rows`, `planes` and `lists` takes. While
    /// repeated planes are dropped, there are two copies of them.
    pub(super) fn bytes_for(rows: usize, planes: usize, lists: usize) -> usize {
        2 * planes * rows.div_ceil(8) + (lists + 1) * rows * size_of::<KeyedRow>()
    }

    pub(super) fn has_only_planes(&self) -> bool {
        self.thresholds.is_empty() && self.categories.is_empty()
    }

    /// The rows that `cut` sends left.
    pub(super) fn left_of(&self, cut: Cut) -> Bits {
        Bits::from_words(self.rows, self.words_left_of(cut).into_owned())
    }

    /// [`left_of`](Self::left_of) as words, in which the bits past the last row may be 0 or 1.
    pub(super) fn words_left_of(&self, cut: Cut) -> Cow<'_, [u64]> {
        if let Ok(plane) = self.plane_cuts.binary_search(&cut) {
            return self.planes.plane(plane).into();
        }
        let place = self.categories.partition_point(|list| list.chains.end <= cut.chain);
        let (start, flipped) = match self.categories.get(place) {
            Some(list) if list.chains.contains(&cut.chain) => {
                let gaps = if cut.key == 1 { list.present_and_gaps().1 } else { &[] };
                (0, [list.rows_of(cut.chain), gaps])
            }
            _ => {
                let list =
                    &self.thresholds[self.thresholds.partition_point(|l| l.chain < cut.chain)];
                let (left, right) = list.entries.split_at(list.rows_up_to(cut.key));
                if left.len() <= right.len() { (0, [left, &[]]) } else { (!0, [right, &[]]) }
            }
        };
        let mut words = vec![start; self.rows.div_ceil(64)];
        for entries in flipped {
            entries
                .iter()
                .for_each(|entry| words[entry.row as usize / 64] ^= 1u64 << (entry.row % 64));
        }
        words.into()
    }

    /// The node below one side of `cut`.
    pub(super) fn side(&self, cut: Cut, is_left: bool) -> Self {
        let left = self.left_of(cut);
        let keep = if is_left { left } else { !left };
        let mut subclasses = Vec::with_capacity(self.subclasses.len());
        let mut rows = 0;
        for subclass in &self.subclasses {
            let count = ones_within(keep.words(), &subclass.rows) as usize;
            if count > 0 {
                subclasses.push(Subclass { rows: rows..rows + count, ..*subclass });
                rows += count;
            }
        }
        const DROPPED: u32 = u32::MAX;
        let mut renumbered = Vec::new();
        if !self.has_only_planes() {
            renumbered.resize(self.rows, DROPPED);
            keep.ones().zip(0..).for_each(|(old, new)| renumbered[old] = new);
        }
        let select = |old: &[KeyedRow]| {
            // Every entry is written, but the position moves on only past those on this side of the
            // cut. That filters the list without a branch, and needs one spare slot.
            let mut entries = vec![KeyedRow::default(); rows + 1];
            let mut next = 0;
            for entry in old {
                let row = renumbered[entry.row as usize];
                entries[next] = KeyedRow { key: entry.key, row };
                next += usize::from(row != DROPPED);
            }
            entries.truncate(rows);
            entries
        };
        let thresholds =
            |list: &ThresholdList| ThresholdList { entries: select(&list.entries), ..*list };
        let categories = |list: &CategoryList| CategoryList {
            chains: list.chains.clone(),
            gap_key: list.gap_key,
            entries: select(&list.entries),
        };
        let node = Self {
            rows,
            subclasses,
            planes: self.planes.select(&keep),
            plane_cuts: self.plane_cuts.clone(),
            thresholds: self.thresholds.iter().map(thresholds).collect(),
            categories: self.categories.iter().map(categories).collect(),
        };
        node.tidied()
    }

    pub(super) fn leaf_cost(&self, scale: &Scale) -> Cost {
        scale.leaf(&self.subclasses, |g| self.subclasses[g].rows.len() as u32)
    }

    /// The cost if each set of identical rows had a leaf of its own. No tree of any depth costs
    /// less.
    pub(super) fn least_cost(&self, scale: &Scale) -> Cost {
        let width = self.planes.dim().div_ceil(64);
        let packed = self.planes.to_rows();
        let mut kinds = numbered((0..self.rows).map(|row| &packed[row * width..][..width]));
        let mut keys = vec![0; self.rows];
        let thresholds = self.thresholds.iter().map(|list| &list.entries);
        for entries in thresholds.chain(self.categories.iter().map(|list| &list.entries)) {
            if kinds.last() == Some(&(self.rows as u32 - 1)) {
                return 0;
            }
            entries.iter().for_each(|entry| keys[entry.row as usize] = entry.key);
            kinds = numbered(kinds.iter().zip(&keys));
        }
        let mut members: Vec<(u32, u32)> = kinds.into_iter().zip(self.subclass_of_rows()).collect();
        members.sort_unstable();
        let leaf = |members: &[(u32, u32)]| {
            let (subclasses, counts): (Vec<Subclass>, Vec<u32>) = members
                .chunk_by(|a, b| a == b)
                .map(|same| (self.subclasses[same[0].1 as usize].clone(), same.len() as u32))
                .unzip();
            scale.leaf(&subclasses, |g| counts[g])
        };
        members.chunk_by(|a, b| a.0 == b.0).map(leaf).sum()
    }

    /// Each row's place in `subclasses`.
    pub(super) fn subclass_of_rows(&self) -> Vec<u32> {
        let mut places = vec![0; self.rows];
        for (subclass, place) in self.subclasses.iter().zip(0..) {
            places[subclass.rows.clone()].fill(place);
        }
        places
    }

    /// For each plane in turn, how many rows of each subclass it sends left.
    pub(super) fn plane_counts(&self, level: Level) -> Vec<u32> {
        #[simd]
        fn count<S: Simd>(_: S, node: &Node) -> Vec<u32> {
            let mut counts = Vec::with_capacity(node.planes.dim() * node.subclasses.len());
            for i in 0..node.planes.dim() {
                for subclass in &node.subclasses {
                    counts.push(ones_within(node.planes.plane(i), &subclass.rows));
                }
            }
            counts
        }
        dispatch!(level, simd => count(simd, self))
    }

    /// Every cut, in increasing order.
    pub(super) fn cuts(&self) -> Vec<Cut> {
        let mut cuts = self.plane_cuts.clone();
        cuts.extend(self.thresholds.iter().flat_map(ThresholdList::cuts));
        cuts.extend(self.category_cuts());
        cuts.sort();
        cuts
    }

    fn category_cuts(&self) -> impl Iterator<Item = Cut> {
        self.categories.iter().flat_map(CategoryList::cuts).map(|(cut, _)| cut)
    }

    /// The number of cuts of each chain that has any.
    pub(super) fn chain_lengths(&self) -> Vec<usize> {
        let category_cuts = Vec::from_iter(self.category_cuts());
        let listed =
            [&self.plane_cuts, &category_cuts].map(|cuts| cuts.chunk_by(|a, b| a.chain == b.chain));
        let thresholds = self.thresholds.iter().map(|list| list.cuts().count());
        listed.into_iter().flatten().map(<[Cut]>::len).chain(thresholds).collect()
    }
}

/// The indices of the planes to keep: those that are not constant, and do not equal an earlier
/// plane or its complement.
fn distinct_planes(planes: &Batch) -> Vec<usize> {
    if planes.is_empty() {
        return Vec::new();
    }
    // Complement each plane that holds the first row, so that a plane and its complement become
    // equal.
    let oriented = Batch::from_planes(planes.dim(), planes.len(), |i, words| {
        let plane = planes.plane(i);
        let flip = (plane[0] & 1).wrapping_neg();
        words.iter_mut().zip(plane).for_each(|(word, original)| *word = original ^ flip);
    });
    let constant = Bits::zeros(planes.len());
    let mut seen = FxHashSet::with_capacity_and_hasher(planes.dim() + 1, Default::default());
    seen.insert(constant.words());
    (0..planes.dim()).filter(|&i| seen.insert(oriented.plane(i))).collect()
}

/// Numbers equal items alike, in the order of their first appearance.
fn numbered<T: std::hash::Hash + Eq>(items: impl Iterator<Item = T>) -> Vec<u32> {
    let mut numbers = FxHashMap::default();
    let number = |item| {
        let next = numbers.len() as u32;
        *numbers.entry(item).or_insert(next)
    };
    items.map(number).collect()
}

/// The number of ones that `words` has in the range `rows`, which must not be empty.
#[inline(always)]
fn ones_within(words: &[u64], rows: &std::ops::Range<usize>) -> u32 {
    let last = rows.end - 1;
    let mut ones = 0;
    for word in &words[rows.start / 64..=last / 64] {
        ones += word.count_ones();
    }
    let before = words[rows.start / 64] & !(!0 << (rows.start % 64));
    let after = words[last / 64] >> (last % 64) >> 1;
    ones - before.count_ones() - after.count_ones()
}

//! The rows that reach one node of a tree, laid out for counting.
//!
//! Rows are sorted by stratum and class. A chain with few cuts is held as one bit plane per cut,
//! and any other as a list of the rows in the order of their keys.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use hardcase_core::{Control, Error, Result};
use hardcase_cube::{Batch, Bits};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::chain::{Chain, ChainKind, Cut, chains_of};
use super::scale::{Cost, Group, Scale};
use super::table::{TreeColumn, TreeTable};
use crate::objective::Loss;

/// The most cuts of a chain that is held as planes. A plane is counted 32 rows at a time.
const MAX_PLANES: usize = if cfg!(test) { 3 } else { 24 };
/// The most memory that the planes of a table may take.
const MAX_PLANE_BYTES: usize = 1 << 30;

pub(super) struct Node {
    pub(super) rows: usize,
    /// Those that have any rows here.
    pub(super) groups: Vec<Group>,
    /// The left side of each of `plane_cuts`. No two split the rows alike, and none is constant.
    pub(super) planes: Batch,
    pub(super) plane_cuts: Vec<Cut>,
    /// By increasing chain. Each has a cut.
    pub(super) orders: Vec<Order>,
}

/// The rows of a node by their keys in one chain.
pub(super) struct Order {
    pub(super) chain: u32,
    /// Whether it repeats the chain before it wherever no value is missing.
    missing_first: bool,
    pub(super) entries: Vec<Entry>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub(super) key: u32,
    pub(super) row: u32,
}

impl Order {
    /// How many rows have a key of at most `key`.
    pub(super) fn rows_up_to(&self, key: u32) -> usize {
        self.entries.partition_point(|entry| entry.key <= key)
    }

    fn has_cuts_of_its_own(&self) -> bool {
        match self.entries[..] {
            [first, .., last] => first.key != last.key && (first.key == 0 || !self.missing_first),
            _ => false,
        }
    }
}

impl Node {
    /// The whole table, and the chains that its cuts refer to.
    pub(super) fn root(
        table: &TreeTable,
        loss: &Loss,
        scale: &Scale,
        control: &Control,
    ) -> Result<(Self, Vec<Chain>)> {
        let rows = table.rows();
        let mut sorted: Vec<usize> = (0..rows).collect();
        sorted.sort_by_key(|&row| table.groups[row]);
        let mut groups: Vec<Group> = Vec::new();
        for members in sorted.chunk_by(|&a, &b| table.groups[a] == table.groups[b]) {
            let index = table.groups[members[0]] as usize;
            let start = groups.last().map_or(0, |group| group.rows.end);
            groups.push(Group {
                rows: start..start + members.len(),
                stratum: index / table.classes,
                weight: (loss.weights[index] * scale.unit).round(),
            });
        }

        let mut chains = Vec::new();
        let mut plane_cuts = Vec::new();
        let mut long_chains = Vec::new();
        for (column, values) in table.columns.iter().enumerate() {
            control.check()?;
            for (kind, keys) in chains_of(values, MAX_PLANES) {
                let chain = chains.len() as u32;
                chains.push(Chain { column, kind });
                match keys {
                    Some(keys) => plane_cuts.extend(keys.into_iter().map(|key| Cut { chain, key })),
                    None => long_chains.push(chain),
                }
            }
        }
        if plane_cuts.len().saturating_mul(rows) / 8 > MAX_PLANE_BYTES {
            return Err(Error::limit(format!(
                "the {} splits of these categories would take more than 1 GiB on {rows} rows",
                plane_cuts.len()
            )));
        }
        let planes = Batch::from_planes(plane_cuts.len(), rows, |i, plane| {
            let Chain { column, kind } = chains[plane_cuts[i].chain as usize];
            fill_plane(plane, &table.columns[column], kind, plane_cuts[i].key);
        });
        let order = |&chain: &u32| {
            control.check()?;
            let Chain { column, kind } = chains[chain as usize];
            let keys = sorted.iter().map(|&row| kind.key(table.columns[column].value(row)));
            let mut entries: Vec<_> = keys.zip(0..).map(|(key, row)| Entry { key, row }).collect();
            entries.sort_unstable_by_key(|entry| u64::from(entry.key) << 32 | u64::from(entry.row));
            Ok(Order { chain, missing_first: kind == ChainKind::MissingFirst, entries })
        };
        let orders = long_chains.par_iter().map(order).collect::<Result<_>>()?;
        Ok((Self::new(groups, planes.gather(&sorted), &plane_cuts, orders), chains))
    }

    /// Drops the cuts that split nothing, and the planes that repeat an earlier one.
    fn new(groups: Vec<Group>, planes: Batch, cuts: &[Cut], mut orders: Vec<Order>) -> Self {
        let rows = planes.len();
        orders.retain(Order::has_cuts_of_its_own);
        let kept = distinct_planes(&planes);
        Self {
            rows,
            groups,
            plane_cuts: kept.iter().map(|&i| cuts[i]).collect(),
            planes: Batch::from_planes(kept.len(), rows, |i, plane| {
                plane.copy_from_slice(planes.plane(kept[i]));
            }),
            orders,
        }
    }

    /// The rows that `cut` sends left.
    pub(super) fn left_of(&self, cut: Cut) -> Bits {
        Bits::from_words(self.rows, self.words_left_of(cut).into_owned())
    }

    /// The same as words. Bits past the last row mean nothing.
    pub(super) fn words_left_of(&self, cut: Cut) -> Cow<'_, [u64]> {
        if let Ok(plane) = self.plane_cuts.binary_search(&cut) {
            return self.planes.plane(plane).into();
        }
        let order = &self.orders[self.orders.partition_point(|order| order.chain < cut.chain)];
        let (left, right) = order.entries.split_at(order.rows_up_to(cut.key));
        let (start, flipped) = if left.len() <= right.len() { (0, left) } else { (!0, right) };
        let mut words = vec![start; self.rows.div_ceil(64)];
        for entry in flipped {
            words[entry.row as usize / 64] ^= 1u64 << (entry.row % 64);
        }
        words.into()
    }

    /// The node below one side of `cut`.
    pub(super) fn side(&self, cut: Cut, is_left: bool) -> Self {
        let left = self.left_of(cut);
        let keep = if is_left { left } else { !left };
        let mut groups = Vec::with_capacity(self.groups.len());
        let mut rows = 0;
        for group in &self.groups {
            let count = ones_within(keep.words(), &group.rows) as usize;
            if count > 0 {
                groups.push(Group { rows: rows..rows + count, ..*group });
                rows += count;
            }
        }
        let orders = self.orders_on(&keep, rows);
        Self::new(groups, self.planes.select(&keep), &self.plane_cuts, orders)
    }

    fn orders_on(&self, keep: &Bits, kept: usize) -> Vec<Order> {
        const DROPPED: u32 = u32::MAX;
        if self.orders.is_empty() {
            return Vec::new();
        }
        let mut renumbered = vec![DROPPED; self.rows];
        keep.ones().zip(0..).for_each(|(old, new)| renumbered[old] = new);
        let select = |order: &Order| {
            // Every entry is written, and a dropped one is overwritten, which needs no branch.
            let mut entries = vec![Entry::default(); kept + 1];
            let mut next = 0;
            for entry in &order.entries {
                let row = renumbered[entry.row as usize];
                entries[next] = Entry { key: entry.key, row };
                next += usize::from(row != DROPPED);
            }
            entries.truncate(kept);
            Order { entries, ..*order }
        };
        self.orders.iter().map(select).collect()
    }

    pub(super) fn leaf_cost(&self, scale: &Scale) -> Cost {
        scale.leaf(&self.groups, |g| self.groups[g].rows.len() as u32)
    }

    /// The cost with a leaf for each distinct row, which no tree of any depth beats.
    pub(super) fn least_cost(&self, scale: &Scale) -> Cost {
        let width = self.planes.dim().div_ceil(64);
        let packed = self.planes.to_rows();
        let mut kinds = numbered((0..self.rows).map(|row| &packed[row * width..][..width]));
        let mut keys = vec![0; self.rows];
        for order in &self.orders {
            if kinds.last() == Some(&(self.rows as u32 - 1)) {
                return 0;
            }
            order.entries.iter().for_each(|entry| keys[entry.row as usize] = entry.key);
            kinds = numbered(kinds.iter().zip(&keys));
        }
        let mut members: Vec<(u32, u32)> = kinds.into_iter().zip(self.group_of_rows()).collect();
        members.sort_unstable();
        let leaf = |members: &[(u32, u32)]| {
            let (groups, counts): (Vec<Group>, Vec<u32>) = members
                .chunk_by(|a, b| a == b)
                .map(|same| (self.groups[same[0].1 as usize].clone(), same.len() as u32))
                .unzip();
            scale.leaf(&groups, |g| counts[g])
        };
        members.chunk_by(|a, b| a.0 == b.0).map(leaf).sum()
    }

    /// Each row's place in `groups`.
    pub(super) fn group_of_rows(&self) -> Vec<u32> {
        let mut places = vec![0; self.rows];
        for (group, place) in self.groups.iter().zip(0..) {
            places[group.rows.clone()].fill(place);
        }
        places
    }

    /// For each plane in turn, how many rows of each group it sends left.
    pub(super) fn plane_counts(&self, level: Level) -> Vec<u32> {
        #[simd]
        fn count<S: Simd>(_: S, node: &Node) -> Vec<u32> {
            let mut counts = Vec::with_capacity(node.planes.dim() * node.groups.len());
            for i in 0..node.planes.dim() {
                for group in &node.groups {
                    counts.push(ones_within(node.planes.plane(i), &group.rows));
                }
            }
            counts
        }
        dispatch!(level, simd => count(simd, self))
    }

    /// Every cut, in increasing order.
    pub(super) fn cuts(&self) -> Vec<Cut> {
        let mut cuts = self.plane_cuts.clone();
        for order in &self.orders {
            let steps = order.entries.windows(2).filter(|pair| pair[0].key != pair[1].key);
            cuts.extend(steps.map(|pair| Cut { chain: order.chain, key: pair[0].key }));
        }
        cuts.sort();
        cuts
    }

    /// The number of cuts of each chain that has any.
    pub(super) fn chain_lengths(&self) -> impl Iterator<Item = usize> {
        let planes = self.plane_cuts.chunk_by(|a, b| a.chain == b.chain).map(<[Cut]>::len);
        let steps = |order: &Order| order.entries.chunk_by(|a, b| a.key == b.key).count() - 1;
        planes.chain(self.orders.iter().map(steps))
    }
}

fn fill_plane(plane: &mut [u64], column: &TreeColumn, kind: ChainKind, key: u32) {
    match column {
        TreeColumn::Binary(bits) => {
            plane.iter_mut().zip(bits.words()).for_each(|(left, ones)| *left = !ones);
        }
        TreeColumn::Ordered(values) | TreeColumn::Unordered(values) => {
            for (word, values) in plane.iter_mut().zip(values.chunks(64)) {
                let goes_left = values.iter().map(|&value| u64::from(kind.key(value) <= key));
                *word = goes_left.enumerate().fold(0, |word, (i, bit)| word | bit << i);
            }
        }
    }
}

/// The first plane for each way in which the planes split the rows in two.
fn distinct_planes(planes: &Batch) -> Vec<usize> {
    if planes.is_empty() {
        return Vec::new();
    }
    // Each plane is negated, if need be, so that it leaves out the first row.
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

/// The number of ones among `rows`, which is not empty.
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

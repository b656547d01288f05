//! Solves trees of depth 2, by finding the best stump on each side of sixteen roots at once. A
//! *stump* is a tree with one split.
//!
//! Each vector lane holds the set of rows that one root sends left. A second cut then divides the
//! rows into four cells. The sizes of both left sides are known, so all four counts follow from
//! one: that of the rows left of both cuts.

use fearless_simd::{Level, dispatch, f64x8, i32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::chain::Cut;
use super::lists::{CategoryList, KeyedRow};
use super::node::Node;
use super::scale::{Cost, Scale, Subclass, strata};
use super::sweep;
use crate::objective::Objective;

/// The number of roots that one pass over the rows tries, one in each vector lane.
pub(super) const LANES: usize = 16;

/// What every pass over one node shares.
pub(super) struct Stumps<'a> {
    node: &'a Node,
    scale: &'a Scale,
    plane_counts: &'a [u32],
    subclass_of: Vec<u32>,
}

impl<'a> Stumps<'a> {
    pub(super) fn new(node: &'a Node, scale: &'a Scale, plane_counts: &'a [u32]) -> Self {
        let subclass_of = if node.has_only_planes() { Vec::new() } else { node.subclass_of_rows() };
        Self { node, scale, plane_counts, subclass_of }
    }

    /// The least cost of a leaf or a stump on each side of each of `roots`. A stump's leaves have
    /// at least as many rows as its lane of `min_leaves`.
    pub(super) fn below(
        &self,
        roots: &[Cut],
        min_leaves: [usize; LANES],
        level: Level,
    ) -> [[Cost; 2]; LANES] {
        match self.scale.objective {
            Objective::Association => {
                dispatch!(level, simd => pass::<_, true>(simd, self, roots, min_leaves))
            }
            _ => dispatch!(level, simd => pass::<_, false>(simd, self, roots, min_leaves)),
        }
    }
}

#[simd]
fn pass<S: Simd, const ASSOCIATION: bool>(
    simd: S,
    stumps: &Stumps,
    roots: &[Cut],
    min_leaves: [usize; LANES],
) -> [[Cost; 2]; LANES] {
    let Stumps { node, scale, plane_counts, subclass_of } = stumps;
    let zero = u32x16::splat(simd, 0);
    let mut sets = vec![zero; 2 * node.rows.div_ceil(64)];
    for (lane, &root) in roots.iter().enumerate() {
        for (pair, &word) in sets.chunks_exact_mut(2).zip(node.words_left_of(root).iter()) {
            pair[0][lane] = word as u32;
            pair[1][lane] = (word >> 32) as u32;
        }
    }
    let by_subclass = BySubclass::new(&sets, &node.subclasses);
    let mut left = vec![zero; node.subclasses.len()];
    by_subclass.count(simd, &vec![!0; sets.len() / 2], &mut left);
    let mut cells = Cells::<S, ASSOCIATION>::new(simd, &node.subclasses, &left, min_leaves);

    let mut both = vec![zero; node.subclasses.len()];
    for (plane, second) in plane_counts.chunks(node.subclasses.len()).enumerate() {
        by_subclass.count(simd, node.planes.plane(plane), &mut both);
        cells.consider(&both, second);
    }
    for list in &node.thresholds {
        let entries = &list.entries[..];
        if cells.min_leaves.is_some() || !scale.counts_errors(&node.subclasses) {
            cells.consider_thresholds(&sets, entries, subclass_of);
        } else if let [first, second] = &node.subclasses[..] {
            let totals = [sides(left[0], first), sides(left[1], second)];
            let right = sweep::two_classes(simd, &sets, entries, second.rows.start as u32, totals);
            cells.accept(right, scale.unit);
        } else {
            let right =
                sweep::many_classes(simd, &sets, entries, subclass_of, node.subclasses.len());
            cells.accept(right, scale.unit);
        }
    }
    for list in &node.categories {
        cells.consider_categories(&sets, list, subclass_of);
    }
    cells.costs(scale.penalty)
}

/// A subclass's rows on each side of the roots.
#[inline(always)]
fn sides<S: Simd>(left: u32x16<S>, subclass: &Subclass) -> [i32x16<S>; 2] {
    let left: i32x16<S> = left.bitcast();
    [left, -left + subclass.rows.len() as i32]
}

#[inline(always)]
fn to_floats<S: Simd>(counts: u32x16<S>) -> [f64x8<S>; 2] {
    let (low, high) = counts.widen();
    [low.to_float(), high.to_float()]
}

/// The lanes' sets of rows, stored separately for each subclass, so that each subclass can be
/// counted on its own.
struct BySubclass<S: Simd> {
    /// For each subclass, the index of the first 64-bit word that holds any of its rows, and the
    /// words of the sets from there on. The bits of other subclasses are cleared.
    parts: Vec<(usize, Vec<[u32x16<S>; 2]>)>,
}

impl<S: Simd> BySubclass<S> {
    #[inline(always)]
    fn new(sets: &[u32x16<S>], subclasses: &[Subclass]) -> Self {
        let mut parts = Vec::with_capacity(subclasses.len());
        for subclass in subclasses {
            let last = subclass.rows.end - 1;
            let mut part = sets.as_chunks().0[subclass.rows.start / 64..=last / 64].to_vec();
            let ends = [
                (0, !0u64 << (subclass.rows.start % 64)),
                (part.len() - 1, !0 >> (63 - last % 64)),
            ];
            for (word, mask) in ends {
                let [low, high] = part[word];
                part[word] = [low & mask as u32, high & (mask >> 32) as u32];
            }
            parts.push((subclass.rows.start / 64, part));
        }
        Self { parts }
    }

    /// Counts the rows of each subclass that are in both `plane` and the lane's set.
    #[inline(always)]
    fn count(&self, simd: S, plane: &[u64], counts: &mut [u32x16<S>]) {
        for (count, (start, part)) in counts.iter_mut().zip(&self.parts) {
            let mut sum = u32x16::splat(simd, 0);
            for (&[low, high], &word) in part.iter().zip(&plane[*start..]) {
                sum += (low & word as u32).count_ones() + (high & (word >> 32) as u32).count_ones();
            }
            *count = sum;
        }
    }
}

/// The best [gain](super::scale) so far of a second cut, on each side of each root. Gains are
/// doubles, so the sixteen lanes are held as two halves of eight. `best` goes by half, and then by
/// side.
struct Cells<'a, S: Simd, const ASSOCIATION: bool> {
    simd: S,
    subclasses: &'a [Subclass],
    strata: Vec<&'a [Subclass]>,
    /// For each subclass, its rows left of the roots.
    left: Vec<[f64x8<S>; 2]>,
    /// `None` if leaves of any size will do.
    min_leaves: Option<[f64x8<S>; 2]>,
    best: [[f64x8<S>; 2]; 2],
}

impl<'a, S: Simd, const ASSOCIATION: bool> Cells<'a, S, ASSOCIATION> {
    #[inline(always)]
    fn new(
        simd: S,
        subclasses: &'a [Subclass],
        counts: &[u32x16<S>],
        sizes: [usize; LANES],
    ) -> Self {
        let mut left = Vec::with_capacity(counts.len());
        for &count in counts {
            left.push(to_floats(count));
        }
        let best = [[f64x8::splat(simd, 0.0); 2]; 2];
        let least = to_floats(u32x16::load_array(simd, sizes.map(|size| size as u32)));
        let min_leaves = (sizes != [1; LANES]).then_some(least);
        Self { simd, subclasses, strata: strata(subclasses).collect(), left, min_leaves, best }
    }

    /// The gain of a second cut on each side of the roots, for one `half` of the lanes. The cut
    /// sends left `second` rows of each subclass, of which `both` are also left of the root. The
    /// gain is 0 if either leaf would be too small.
    #[inline(always)]
    fn gains(
        &self,
        half: usize,
        both: &[u32x16<S>],
        second: &[u32],
        min_leaves: Option<[f64x8<S>; 2]>,
    ) -> [f64x8<S>; 2] {
        let zero = f64x8::splat(self.simd, 0.0);
        let [mut gains, mut sizes] = [[zero; 4]; 2];
        let mut g = 0;
        for stratum in &self.strata {
            let [mut rows, mut within] = [[zero; 4]; 2];
            for subclass in *stratum {
                let left_left = to_floats(both[g])[half];
                let left_right = self.left[g][half] - left_left;
                let right_left = zero + f64::from(second[g]) - left_left;
                let right_right =
                    zero + f64::from(subclass.rows.len() as u32 - second[g]) - left_right;
                g += 1;
                for (cell, count) in
                    [left_left, left_right, right_left, right_right].into_iter().enumerate()
                {
                    let weighted = count * subclass.weight;
                    within[cell] = if ASSOCIATION {
                        within[cell] + weighted * count
                    } else {
                        within[cell].max(weighted)
                    };
                    if ASSOCIATION || min_leaves.is_some() {
                        rows[cell] += count;
                    }
                }
            }
            for cell in 0..4 {
                if ASSOCIATION {
                    within[cell] = (within[cell] / rows[cell].max(1.0)).round_ties_even();
                }
                gains[cell] += within[cell];
                sizes[cell] += rows[cell];
            }
        }
        let mut sides = [gains[0] + gains[1], gains[2] + gains[3]];
        if let Some(min_leaves) = min_leaves {
            for (side, gain) in sides.iter_mut().enumerate() {
                let smaller = sizes[2 * side].min(sizes[2 * side + 1]);
                *gain = smaller.simd_ge(min_leaves[half]).select(*gain, zero);
            }
        }
        sides
    }

    #[inline(always)]
    fn consider(&mut self, both: &[u32x16<S>], second: &[u32]) {
        let gains = [
            self.gains(0, both, second, self.min_leaves),
            self.gains(1, both, second, self.min_leaves),
        ];
        for (best, gains) in self.best.iter_mut().zip(gains) {
            *best = [best[0].max(gains[0]), best[1].max(gains[1])];
        }
    }

    /// Considers the cuts of one list of thresholds.
    #[inline(always)]
    fn consider_thresholds(
        &mut self,
        sets: &[u32x16<S>],
        entries: &[KeyedRow],
        subclass_of: &[u32],
    ) {
        let mut both = vec![u32x16::splat(self.simd, 0); self.subclasses.len()];
        let mut second = vec![0; self.subclasses.len()];
        for (i, pair) in entries.windows(2).enumerate() {
            let subclass = subclass_of[pair[0].row as usize] as usize;
            let inside = sweep::lanes_with(self.simd, sets, pair[0].row);
            both[subclass] = inside.select(both[subclass] + 1, both[subclass]);
            second[subclass] += 1;
            // While consecutive rows are all of one subclass, the gain is a convex function of how
            // many of them go left. So only the cuts at the ends of such a run can be best.
            let within_run = subclass_of[pair[1].row as usize] as usize == subclass
                && self.min_leaves.is_none()
                && (i == 0 || entries[i - 1].key != pair[0].key)
                && entries.get(i + 2).is_none_or(|after| after.key != pair[1].key);
            if pair[0].key != pair[1].key && !within_run {
                self.consider(&both, &second);
            }
        }
    }

    /// Considers the cuts of one list of categories.
    #[inline(always)]
    fn consider_categories(
        &mut self,
        sets: &[u32x16<S>],
        list: &CategoryList,
        subclass_of: &[u32],
    ) {
        let subclasses = self.subclasses.len();
        let mut left = (vec![u32x16::splat(self.simd, 0); subclasses], vec![0; subclasses]);
        // What a cut with key 0 or 1 sends left beside its category: nothing, or the gaps.
        let mut beside = [left.clone(), left.clone()];
        self.count(sets, list.present_and_gaps().1, subclass_of, &mut beside[1]);
        for (cut, rows) in list.cuts() {
            left.0.copy_from_slice(&beside[cut.key as usize].0);
            left.1.copy_from_slice(&beside[cut.key as usize].1);
            self.count(sets, rows, subclass_of, &mut left);
            self.consider(&left.0, &left.1);
        }
    }

    /// Adds `rows` to the counts `both` and `second` that [`gains`](Self::gains) takes.
    #[inline(always)]
    fn count(
        &self,
        sets: &[u32x16<S>],
        rows: &[KeyedRow],
        subclass_of: &[u32],
        (both, second): &mut (Vec<u32x16<S>>, Vec<u32>),
    ) {
        for entry in rows {
            let subclass = subclass_of[entry.row as usize] as usize;
            let inside = sweep::lanes_with(self.simd, sets, entry.row);
            both[subclass] = inside.select(both[subclass] + 1, both[subclass]);
            second[subclass] += 1;
        }
    }

    /// Considers a split on each side of the roots, given only the number of rows that it gets
    /// `right`.
    #[inline(always)]
    fn accept(&mut self, right: [i32x16<S>; 2], unit: f64) {
        for (side, right) in right.into_iter().enumerate() {
            for (best, right) in self.best.iter_mut().zip(to_floats(right.bitcast())) {
                best[side] = best[side].max(right * unit);
            }
        }
    }

    #[inline(always)]
    fn costs(&self, penalty: Cost) -> [[Cost; 2]; LANES] {
        let nothing = vec![u32x16::splat(self.simd, 0); self.subclasses.len()];
        let mut costs = [[0; 2]; LANES];
        for (half, costs) in costs.chunks_mut(LANES / 2).enumerate() {
            let unsplit = self.gains(half, &nothing, &vec![0; self.subclasses.len()], None);
            let mut weights = [f64x8::splat(self.simd, 0.0); 2];
            for (subclass, left) in self.subclasses.iter().zip(&self.left) {
                weights[0] += left[half] * subclass.weight;
                weights[1] += (-left[half] + subclass.rows.len() as f64) * subclass.weight;
            }
            for side in 0..2 {
                let gain = unsplit[side].max(self.best[half][side] - penalty as f64);
                for (costs, cost) in costs.iter_mut().zip((weights[side] - gain).to_array()) {
                    costs[side] = cost as Cost;
                }
            }
        }
        costs
    }
}

//! The best few concepts of each size.

use std::collections::BinaryHeap;

/// A concept's place in the order of all concepts: fewest errors, then smallest, then by rank.
///
/// The order is total, so the winner does not depend on how a search is shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    /// The rows that the concept gets wrong.
    pub errors: usize,
    /// The number of variables of a parity or columns of a junta, or the depth of a tree.
    pub size: usize,
    /// The colexicographic rank of that set, or the variable at the root of the tree.
    pub rank: u64,
}

pub(super) struct Leaders {
    top: usize,
    by_size: Vec<BinaryHeap<Standing>>,
}

impl Leaders {
    pub(super) fn new(top: usize, k: usize) -> Self {
        Self { top, by_size: vec![BinaryHeap::new(); k + 1] }
    }

    pub(super) fn keeps_one(&self) -> bool {
        self.top == 1
    }

    /// The margin, right minus wrong among `rows`, that a concept of this size must exceed to
    /// matter, if its rank is above all that were offered so far.
    #[inline]
    pub(super) fn margin_to_beat(&self, size: usize, rows: usize) -> i32 {
        match self.by_size[size].peek() {
            Some(last) if self.by_size[size].len() == self.top => {
                rows as i32 - 2 * last.errors as i32
            }
            _ => -1,
        }
    }

    /// Offers a concept that gets `margin` more of the `rows` right than wrong.
    pub(super) fn offer_margin(&mut self, size: usize, rank: u64, margin: i32, rows: usize) {
        self.offer(Standing { errors: (rows - margin as usize) / 2, size, rank });
    }

    pub(super) fn offer(&mut self, standing: Standing) {
        let heap = &mut self.by_size[standing.size];
        heap.push(standing);
        if heap.len() > self.top {
            heap.pop();
        }
    }

    /// Makes the better constant the one concept of size 0.
    pub(super) fn offer_constant(&mut self, errors: usize) {
        self.by_size[0] = BinaryHeap::from([Standing { errors, size: 0, rank: 0 }]);
    }

    pub(super) fn absorb(&mut self, other: Self) {
        other.by_size.into_iter().flatten().for_each(|standing| self.offer(standing));
    }

    /// The best of each size that has any.
    pub(super) fn best_by_size(&self) -> Vec<Standing> {
        self.by_size.iter().filter_map(|heap| heap.iter().min().copied()).collect()
    }

    /// The best of all sizes, in order.
    pub(super) fn overall(&self) -> Vec<Standing> {
        let mut all: Vec<Standing> = self.by_size.iter().flatten().copied().collect();
        all.sort_unstable();
        all.truncate(self.top);
        all
    }
}

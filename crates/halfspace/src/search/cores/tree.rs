//! The cases of a proof so far, and the certificate that they make.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hardcase_core::argmax;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::packer::Packer;
use super::packing::{Conflict, Literal, Packing};
use crate::certificate::{Case, Core, CoreProof};
use crate::check::hull::is_core;
use crate::point_set::PointSet;
use crate::search::frame::Frame;

/// The most bytes of all cases, counted as if they shared no core. It keeps a certificate below 200 MB.
const MAX_BYTES: usize = 1 << 30;

/// A case that is not split. The checker has accepted each of its cores.
pub(super) struct Leaf {
    packing: Packing,
    prices: Vec<f32>,
}

impl Leaf {
    /// What `packer` has made of the `inherited` packing, less the cores that only rounding made.
    pub(super) fn checked(
        packer: Packer,
        inherited: &Packing,
        frame: &Frame,
        set: &PointSet,
    ) -> Self {
        let Packer { mut packing, prices, .. } = packer;
        let known = FxHashSet::from_iter(inherited.cores.iter().map(|(core, _)| core));
        let holds = |(core, _): &(Conflict, u64)| {
            known.contains(core) || is_core(set, &written(core, frame))
        };
        packing.cores = packing.cores.into_par_iter().with_min_len(256).filter(holds).collect();
        if packing.bound(frame) < inherited.bound(frame) {
            packing = inherited.clone();
        }
        Self { packing, prices }
    }
}

fn written(core: &[Literal], frame: &Frame) -> Core {
    let side = |wanted: bool| {
        let rows = core.iter().filter(|&&(_, is_right)| is_right == wanted);
        rows.map(|&(row, _)| frame.origins[row as usize]).collect()
    };
    Core { right: side(true), wrong: side(false) }
}

/// A case that is about to be split on a row.
pub(super) struct Split {
    node: usize,
    pub(super) row: u32,
    pub(super) packing: Packing,
    pub(super) prices: Vec<f32>,
}

pub(super) struct Tree<'a> {
    frame: &'a Frame,
    /// Each case, and if it is split, the row and the first of its two cases.
    nodes: Vec<(Leaf, Option<(u32, usize)>)>,
    /// The bound and the node of each case that is not split.
    leaves: BinaryHeap<Reverse<(u64, usize)>>,
    bytes: usize,
}

impl<'a> Tree<'a> {
    pub(super) fn new(frame: &'a Frame, root: Leaf) -> Self {
        let mut tree = Self { frame, nodes: Vec::new(), leaves: BinaryHeap::new(), bytes: 0 };
        tree.push(root);
        tree
    }

    pub(super) fn has_room(&self) -> bool {
        self.bytes < MAX_BYTES
    }

    fn push(&mut self, leaf: Leaf) {
        let cores = leaf.packing.cores.iter().map(|(core, _)| 48 + size_of_val(&**core));
        self.bytes += cores.sum::<usize>()
            + size_of_val(&*leaf.prices)
            + size_of_val(&*leaf.packing.assumed)
            + 128;
        self.leaves.push(Reverse((leaf.packing.bound(self.frame), self.nodes.len())));
        self.nodes.push((leaf, None));
    }

    pub(super) fn bound(&self) -> u64 {
        self.leaves.peek().map_or(0, |&Reverse((bound, _))| bound)
    }

    /// Takes out up to `most` of the cases with the lowest bound, each with the row that is most in doubt.
    pub(super) fn weakest(&mut self, most: usize) -> Vec<Split> {
        let (bound, mut batch) = (self.bound(), Vec::new());
        while batch.len() < most && self.bound() == bound {
            let Some(&Reverse((_, node))) = self.leaves.peek() else { break };
            let Leaf { packing, prices } = &mut self.nodes[node].0;
            let doubt =
                |(price, &count): (&f32, &u64)| (price * (1.0 - price)).max(0.0) * count as f32;
            let mut doubts = Vec::from_iter(prices.iter().zip(&self.frame.counts).map(doubt));
            packing.assumed.iter().for_each(|&(row, _)| doubts[row as usize] = -1.0);
            if packing.assumed.len() == doubts.len() {
                break;
            }
            let (row, prices) = (argmax(doubts) as u32, std::mem::take(prices));
            batch.push(Split { node, row, packing: packing.clone(), prices });
            self.leaves.pop();
        }
        batch
    }

    /// Each of the `splits` has two `leaves` in turn, of which the first assumes that its row is right.
    pub(super) fn grow(&mut self, splits: Vec<Split>, leaves: Vec<Leaf>) {
        for (at, split) in splits.into_iter().enumerate() {
            self.nodes[split.node].1 = Some((split.row, self.nodes.len() + 2 * at));
        }
        leaves.into_iter().for_each(|leaf| self.push(leaf));
    }

    /// The proof of the bound, without the splits that were made for a higher one.
    pub(super) fn proof(&self) -> CoreProof {
        let mut proof = CoreProof { cores: Vec::new(), cases: Vec::new() };
        let (mut indices, mut waiting) = (FxHashMap::default(), vec![0]);
        while let Some(node) = waiting.pop() {
            let (Leaf { packing, .. }, split) = &self.nodes[node];
            if let Some((row, first)) = split.filter(|_| packing.bound(self.frame) < self.bound()) {
                proof.cases.push(Case::Split(self.frame.origins[row as usize]));
                waiting.extend([first + 1, first]);
                continue;
            }
            let mut index = |core| {
                *indices.entry(core).or_insert_with(|| {
                    proof.cores.push(written(core, self.frame));
                    proof.cores.len() as u32 - 1
                })
            };
            let used =
                packing.cores.iter().map(|(core, amount)| (index(&core[..]), *amount)).collect();
            proof.cases.push(Case::Packing(used));
        }
        proof
    }
}

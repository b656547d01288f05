//! Bounds from cores: sets of rows that no halfspace gets all right.
//!
//! Cores that share no row cost one error each. In general position a core has d + 2 rows, which
//! limits that bound. Under the assumption that a row is right, or wrong, cores share it freely, so
//! the proof splits on rows, always in a case with the lowest bound.

mod packer;
mod packing;
mod pool;
mod simplex;
mod tree;

use hardcase_core::{Seed, argmax};
use rayon::prelude::*;

use super::descent::restart;
use super::frame::Frame;
use super::selection;
use super::standing::Standing;
use crate::certificate::Proof;
use crate::check;
use packer::{Packer, Vector};
use packing::Packing;
use tree::{Leaf, Split, Tree};

/// The most distinct rows that are branched on. With more, a minute adds under 1% to the bound.
const MAX_BRANCHED_ROWS: usize = 1 << 15;
/// The cases that are split at once. It is fixed, so that threads do not change the result.
const BATCH: usize = 16;
/// The times that each core is found again before the first split. After a split, half of them are.
const FIRST_STEPS: usize = 8;
/// The errors for each dimension up to which dives find better halfspaces than descents do.
const ERRORS_FOR_DIVES: u64 = 4;

pub(super) fn prove(standing: &mut Standing, branches: usize, seed: Seed) {
    let set = standing.set;
    if standing.is_proved() || standing.is_stopped() {
        return;
    }
    // In general position one packing cannot pass this, and seldom comes near it.
    let total: u64 = (0..set.rows()).map(|row| set.count(row)).sum();
    let limit = standing.errors.min(total / (set.columns() as u64 + 2));
    let is_outdone = 5 * standing.certificate.least_errors > 4 * limit;
    let most = if is_outdone { MAX_BRANCHED_ROWS } else { usize::MAX };
    let Some(rows) = selection::distinct(set, most) else { return };
    let frame = Frame::with_residues(set, rows);
    let branches = if frame.rows() <= MAX_BRANCHED_ROWS { branches } else { 0 };

    let margins = frame.margins(&frame.direction(&standing.halfspace));
    let mut order = Vec::from_iter(0..frame.rows() as u32);
    order.sort_by_cached_key(|&row| margins[row as usize].abs().to_bits());
    let rows = Rows { frame, order };
    let mut tree =
        Tree::new(&rows.frame, rows.root(&margins, branches > 0, standing, seed.child(0)));

    let mut splits = 0;
    while tree.has_room() && tree.bound() < standing.goal() && !standing.is_stopped() {
        let batch = tree.weakest(BATCH.min(branches - splits));
        if batch.is_empty() {
            break;
        }
        splits += batch.len();
        let leaves = rows.split(&batch, standing, seed.child(splits as u64));
        tree.grow(batch, leaves);
    }
    let proof = tree.proof();
    let proved = check::cases::least_errors(set, &proof).expect("the packings fit their cases");
    standing.offer_proof(proved, Proof::Cores(proof));
}

/// The distinct rows of a table.
struct Rows {
    frame: Frame,
    /// From the nearest to the boundary of the first halfspace, to the furthest.
    order: Vec<u32>,
}

impl Rows {
    /// The packing that assumes nothing. The rows have these `margins` under a good halfspace.
    fn root(&self, margins: &[f64], improves: bool, standing: &Standing, seed: Seed) -> Leaf {
        let (wrong, right): (Vec<_>, Vec<_>) =
            self.order.iter().partition(|&&row| margins[row as usize] <= 0.0);
        // Right rows near the boundary are scarce, since every core of a near wrong row needs some.
        let mut prices = vec![1.0; margins.len()];
        for (place, &row) in right.iter().enumerate() {
            prices[row as usize] = 1.0 / (1.0 + place as f32 / wrong.len().max(1) as f32);
        }
        let mut packer = Packer::new(&self.frame, Packing::default(), prices, standing, seed);
        packer.cover(wrong, right);
        let steps = if improves { FIRST_STEPS * (packer.packing.cores.len() + 1) } else { 0 };
        packer.improve(steps, &self.order);
        Leaf::checked(packer, &Packing::default(), &self.frame, standing.set)
    }

    /// Both cases of each split in turn. The vectors that are met on the way improve the halfspace.
    fn split(&self, batch: &[Split], standing: &mut Standing, seed: Seed) -> Vec<Leaf> {
        let case = |index: usize| {
            let split = &batch[index / 2];
            let inherited = split.packing.assuming((split.row, index.is_multiple_of(2)));
            let (prices, seed) = (split.prices.clone(), seed.child(0).child(index as u64));
            let mut packer = Packer::new(&self.frame, inherited.clone(), prices, standing, seed);
            packer.improve(inherited.cores.len() / 2 + 1, &self.order);
            (packer.best.take(), Leaf::checked(packer, &inherited, &self.frame, standing.set))
        };
        let ((vectors, leaves), dived): ((Vec<_>, Vec<_>), _) = rayon::join(
            || (0..2 * batch.len()).into_par_iter().map(case).unzip(),
            || self.dive(&batch[0], standing, seed.child(1)),
        );
        if let Some((_, w)) = vectors.into_iter().chain([dived]).flatten().min_by_key(|best| best.0)
        {
            standing.offer_direction(&self.frame, &w);
            restart(&self.frame, standing, &w, 2, seed.child(2));
        }
        restart(
            &self.frame,
            standing,
            &self.frame.direction(&standing.halfspace),
            2,
            seed.child(3),
        );
        leaves
    }

    /// Gives up the dearest row again and again, until the others have no core or too many are gone.
    fn dive(&self, from: &Split, standing: &Standing, seed: Seed) -> Option<Vector> {
        if standing.errors > ERRORS_FOR_DIVES * self.frame.rank as u64 {
            return None;
        }
        let (mut packing, mut prices, mut met) =
            (from.packing.clone(), from.prices.clone(), Vec::new());
        while !packing.cores.is_empty()
            && packing.assumed.len() < prices.len()
            && packing.bound(&self.frame) < standing.goal()
            && !standing.is_stopped()
        {
            packing.assumed.iter().for_each(|&(row, _)| prices[row as usize] = -1.0);
            let case = packing.assuming((argmax(&prices) as u32, false));
            let mut packer = Packer::new(
                &self.frame,
                case,
                prices,
                standing,
                seed.child(packing.assumed.len() as u64),
            );
            packer.improve(4, &self.order);
            met.extend(packer.best);
            (packing, prices) = (packer.packing, packer.prices);
        }
        met.into_iter().min_by_key(|best| best.0)
    }
}

//! Bounds from cores: sets of rows that no halfspace gets all right.
//!
//! Cores that share no row cost one error each. In general position a core has d + 2 rows, which
//! limits that bound. Under the assumption that a row is right, or wrong, cores share it freely, so
//! the proof splits on rows, always in a case with the lowest bound.

mod packing;
mod simplex;
mod tree;

use hardcase_core::Seed;
use rayon::prelude::*;

use super::descent::restart;
use super::frame::Frame;
use super::standing::Standing;
use crate::certificate::Proof;
use crate::check;
use packing::{Packer, Packing};
use tree::{Leaf, Tree};

/// The most distinct rows that are branched on. One split moves the bound by less than one error.
const MAX_BRANCHED_ROWS: usize = 1 << 15;
/// The cases that are split at once. It is fixed, so that threads do not change the result.
const BATCH: usize = 16;
/// The times that each core is found again before the first split. After a split it is once.
const FIRST_STEPS: usize = 12;

pub(super) fn prove(standing: &mut Standing, branches: usize, seed: Seed) {
    let set = standing.set;
    // Only rows in special position, which leave strips with nothing, make cores of fewer rows.
    let total: u64 = (0..set.rows()).map(|row| set.count(row)).sum();
    let is_outdone = standing.certificate.least_errors * (set.columns() as u64 + 2) >= total;
    let may_branch = branches > 0 && set.rows() <= MAX_BRANCHED_ROWS;
    if standing.is_proved() || standing.is_stopped() || is_outdone && !may_branch {
        return;
    }
    let frame = Frame::of_distinct(set);
    let branches = if frame.rows() <= MAX_BRANCHED_ROWS { branches } else { 0 };
    let margins = frame.margins(&frame.direction(&standing.halfspace));
    let mut order = Vec::from_iter(0..frame.rows() as u32);
    order.sort_by_cached_key(|&row| margins[row as usize].abs().to_bits());
    let (wrong, right): (Vec<_>, Vec<_>) =
        order.iter().partition(|&&row| margins[row as usize] <= 0.0);
    // Rows that are near the boundary are scarce, since a core with a near wrong row needs them.
    let mut prices = vec![1.0; frame.rows()];
    for (rank, &row) in right.iter().enumerate() {
        prices[row as usize] = 1.0 / (1.0 + rank as f32 / wrong.len().max(1) as f32);
    }
    let is_stopped = || standing.is_stopped();
    let mut packer =
        Packer::new(&frame, Packing::default(), prices, standing.goal(), seed.child(0).rng());
    packer.cover(wrong, right, is_stopped);
    let steps = if branches > 0 { FIRST_STEPS * (packer.packing.cores.len() + 4) } else { 0 };
    packer.improve(steps, &order, &is_stopped);
    let mut tree = Tree::new(&frame, Leaf::checked(packer, &Packing::default(), &frame, set));

    let (mut splits, mut round) = (0, 0);
    while splits < branches && tree.bound() < standing.goal() && !standing.is_stopped() {
        let batch = tree.weakest(BATCH.min(branches - splits));
        if batch.is_empty() {
            break;
        }
        let cases = batch.iter().flat_map(|split| [(split, true), (split, false)]);
        let improve = |(split, is_right): (&tree::Split, bool)| {
            let inherited = split.packing.assuming((split.row, is_right));
            let rng = seed.child(1).child(2 * split.node as u64 + u64::from(is_right)).rng();
            let steps = inherited.cores.len() + 4;
            let mut packer =
                Packer::new(&frame, inherited.clone(), split.prices.clone(), standing.goal(), rng);
            packer.improve(steps, &order, &|| standing.is_stopped());
            let best = packer.best.take();
            (Leaf::checked(packer, &inherited, &frame, set), best)
        };
        let (leaves, vectors): (Vec<_>, Vec<_>) =
            Vec::from_iter(cases).into_par_iter().map(improve).unzip();
        splits += batch.len();
        tree.grow(batch, leaves);
        let best = vectors.into_iter().flatten().min_by_key(|&(errors, _)| errors);
        if let Some((_, w)) = best {
            frame
                .halfspace(&w)
                .into_iter()
                .for_each(|halfspace| standing.offer_halfspace(halfspace));
            restart(&frame, standing, &w, 2, seed.child(2).child(round));
        }
        restart(
            &frame,
            standing,
            &frame.direction(&standing.halfspace),
            2,
            seed.child(3).child(round),
        );
        round += 1;
    }
    let proof = tree.proof();
    let least_errors =
        check::cases::least_errors(set, &proof).expect("the packings fit their cases");
    standing.offer_proof(least_errors, Proof::Cores(proof));
}

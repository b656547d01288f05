//! The bound that a tree of packings proves, if its cores are cores.
//!
//! In one case, a halfspace errs on the rows that are assumed wrong, and on an undecided row of
//! every core. If the amounts of the cores through a row never exceed its count, the errors on
//! undecided rows are at least the sum of the amounts.

use std::collections::HashMap;

use hardcase_core::Result;

use super::{ensure, refusal};
use crate::certificate::{Case, CoreProof};
use crate::point_set::PointSet;

pub(crate) fn least_errors(set: &PointSet, proof: &CoreProof) -> Result<u64> {
    let rows = proof.cores.iter().flat_map(|core| core.right.iter().chain(&core.wrong));
    ensure(rows.max().is_none_or(|&row| (row as usize) < set.rows()), "a core has too late a row")?;
    let counts = pooled_counts(set);
    // The splits above the current case, and whether each row is assumed right.
    let mut path: Vec<usize> = Vec::new();
    let mut is_right: Vec<Option<bool>> = vec![None; set.rows()];
    let mut least = u128::MAX;
    let mut cases = proof.cases.iter();
    loop {
        let packing = match cases.next().ok_or_else(|| refusal("a case is missing"))? {
            Case::Packing(packing) => packing,
            &Case::Split(row) => {
                let row = row as usize;
                ensure(is_right.get(row) == Some(&None), "a split is not on an undecided row")?;
                is_right[row] = Some(true);
                path.push(row);
                continue;
            }
        };
        let mut loads = HashMap::<usize, u128>::new();
        for &(core, amount) in packing {
            let core =
                proof.cores.get(core as usize).ok_or_else(|| refusal("a core is missing"))?;
            let is_wrong = |row: &u32| is_right[*row as usize] == Some(false);
            let agrees = core.wrong.iter().all(is_wrong) && !core.right.iter().any(is_wrong);
            ensure(agrees, "a core does not belong to its case")?;
            for &row in core.right.iter().filter(|&&row| is_right[row as usize].is_none()) {
                let load = loads.entry(row as usize).or_default();
                *load += u128::from(amount);
                let fits = *load <= counts[row as usize];
                ensure(fits, format_args!("row {row} is used more often than it occurs"))?;
            }
        }
        let assumed = path.iter().filter(|&&row| is_right[row] == Some(false));
        let amounts: u128 = packing.iter().map(|&(_, amount)| u128::from(amount)).sum();
        least = least.min(assumed.map(|&row| counts[row]).sum::<u128>() + amounts);

        // The next case is the second one of the last split that is still in its first.
        while let Some(row) = path.pop_if(|row| is_right[*row] == Some(false)) {
            is_right[row] = None;
        }
        match path.last() {
            Some(&row) => is_right[row] = Some(false),
            None => break,
        }
    }
    ensure(cases.next().is_none(), "it has a case too many")?;
    Ok(u64::try_from(least).unwrap_or(u64::MAX))
}

/// The observations of each row, with those of equal rows given to the first of them.
fn pooled_counts(set: &PointSet) -> Vec<u128> {
    let mut counts = vec![0; set.rows()];
    let mut first = rustc_hash::FxHashMap::default();
    for row in 0..set.rows() {
        // Adding 0 turns −0 into 0.
        let bits =
            set.point(row).iter().copied().chain([set.sign(row)]).map(|x| (x + 0.0).to_bits());
        let bits = Vec::from_iter(bits.map(hardcase_core::mix));
        counts[*first.entry(bits).or_insert(row)] += u128::from(set.count(row));
    }
    counts
}

//! The cost of finding the hidden direction by lattice reduction, which no certificate covers.

use std::f64::consts::{E, PI};
use std::fmt;

use hardcase_core::partition_point;
use serde::{Deserialize, Serialize};

/// Half the fall in ln‖bᵢ*‖ from one Gram–Schmidt vector to the next, by block size. The asymptotic formula
/// fails below 50, so these are fitted to runs of `docs/examples/lattice_attack.py`.
const SMALL_BLOCKS: [(usize, f64); 6] =
    [(2, 0.028), (10, 0.022), (20, 0.018), (30, 0.015), (40, 0.0133), (50, 0.012)];
/// The largest block of those runs.
const ONE_CORE_BLOCK: usize = 40;
/// The least block that costs 2¹²⁸.
const SAFE_BLOCK: usize = 439;
/// Blocks and dimensions are searched up to this size.
const SEARCHED: usize = 2_000_000_000;

/// Multiples of a spacing, near which the points lie along the hidden direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Lattice {
    /// The distance δ between two of them.
    pub spacing: f64,
    /// The standard deviation σ of the points around them.
    pub noise: f64,
}

/// What the primal attack should need in one dimension. It is a heuristic, and no bound in either direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LatticeEstimate {
    /// What is attacked.
    #[serde(flatten)]
    pub lattice: Lattice,
    /// The block size β of BKZ. Block 2 is LLL.
    pub block: usize,
    /// The number of points to reduce.
    pub rows: usize,
    /// 0.292β: log₂ of the operations in one sieve of a block. Polynomial factors are left out.
    pub log2_cost: f64,
    /// The least dimension at which that cost is 2¹²⁸.
    pub safe_dim: usize,
}

impl Lattice {
    /// The least block size at which the attack should succeed, if there is one.
    ///
    /// The tooth numbers of m points form an integer vector within σ/δ of the span of the N + 1 columns of
    /// (X, 1). Stretch all other directions by 1/σ. Its entries are then about 1/δ, in a lattice of volume
    /// σ^−(m − N − 1). BKZ finds it once its projection on the last block is shorter than that block's first
    /// Gram–Schmidt vector: √β/δ ≤ δ_β^(2β − m)·volume^(1/m), where δ_β is the root Hermite factor.
    ///
    /// # Source
    /// This is the usual estimate of the primal attack on learning with errors.
    pub fn estimate(self, dim: usize) -> Option<LatticeEstimate> {
        let fails = |block| !self.is_solved(dim, block);
        let small = (2..=SAFE_BLOCK).find(|&block| !fails(block));
        let block = small.unwrap_or_else(|| partition_point(SAFE_BLOCK..SEARCHED, fails));
        (block < SEARCHED).then(|| LatticeEstimate {
            lattice: self,
            block,
            rows: self.rows(dim, block) as usize,
            log2_cost: 0.292 * block as f64,
            safe_dim: self.first_unsolved_dim(SAFE_BLOCK - 1),
        })
    }

    /// The largest dimension that blocks of up to 40 should solve, as one core can.
    pub fn reach(self) -> usize {
        self.first_unsolved_dim(ONE_CORE_BLOCK) - 1
    }

    fn first_unsolved_dim(self, largest_block: usize) -> usize {
        partition_point(1..SEARCHED, |dim| {
            (2..=largest_block).any(|block| self.is_solved(dim, block))
        })
    }

    /// The m that makes the right side of the condition largest.
    fn rows(self, dim: usize, block: usize) -> f64 {
        let best = ((dim + 1) as f64 * -libm::log(self.noise) / ln_root_hermite(block)).sqrt();
        best.round().max(block.max(dim + 2) as f64)
    }

    fn is_solved(self, dim: usize, block: usize) -> bool {
        let m = self.rows(dim, block);
        let beta = block as f64;
        let ln_volume = -(m - (dim + 1) as f64) * libm::log(self.noise);
        libm::log(beta.sqrt() / self.spacing)
            <= (2.0 * beta - m) * ln_root_hermite(block) + ln_volume / m
    }
}

/// ln δ_β.
fn ln_root_hermite(block: usize) -> f64 {
    let beta = block as f64;
    match SMALL_BLOCKS.array_windows().find(|[_, (end, _)]| block <= *end) {
        Some(&[(start, first), (end, last)]) => {
            first + (last - first) * (block - start) as f64 / (end - start) as f64
        }
        None => {
            (libm::log(PI * beta) / beta + libm::log(beta / (2.0 * PI * E))) / (2.0 * beta - 2.0)
        }
    }
}

impl LatticeEstimate {
    /// Whether the cost is below 2¹²⁸.
    pub fn is_in_reach(&self) -> bool {
        self.block < SAFE_BLOCK
    }
}

impl fmt::Display for LatticeEstimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { block, log2_cost, safe_dim, .. } = *self;
        write!(f, "an estimated BKZ block of {block}, ")?;
        // For small blocks the polynomial factors are most of the cost.
        if block <= ONE_CORE_BLOCK {
            write!(f, "which one core can run")?;
        } else {
            write!(f, "or 2^{log2_cost:.0} operations for each sieve")?;
        }
        if self.is_in_reach() {
            write!(f, "; N = {safe_dim} puts it out of reach, at 2^128")?;
        }
        Ok(())
    }
}

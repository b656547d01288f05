//! How the queries of a Boolean analysis are shared among its stages.
//!
//! The stages run in the order below, until one gives an exact spectrum. Each is allowed a part of what
//! the earlier ones left, and passes on what it does not use. Every allowance here, and what it leaves,
//! grows with its argument. So a larger budget never guarantees a stage fewer queries.
//!
//! 1. Derivatives, which are quick and exact on a sparse function, and useless on any other.
//! 2. Hashing, which finds long parities if the variables are too many for regression to decode them.
//! 3. Regression, which gives an answer for any function.
//! 4. Flips of each variable, which measure the influences directly.

use crate::regression::MAX_DECODED;
use crate::sparse::Allowance;

/// The queries that regression is guaranteed before derivatives get any for an arbitrary function. It is
/// the default budget of a real function, and regression recovers most sparse functions in fewer.
const REGRESSION_FIRST: usize = 1 << 16;
/// The queries that regression is guaranteed before derivatives get any for a junta. With that many,
/// regression alone recovered most random juntas of up to 8 variables.
const REGRESSION_BEFORE_JUNTA: usize = 1536;
/// The queries that regression is guaranteed before any go to influences. With fewer, the flips would
/// seldom be enough to improve on the polynomial's own influences.
const REGRESSION_BEFORE_FLIPS: usize = 1 << 14;
/// The bits of the points that derivatives may store, counting at least 512 for each: 128 MiB.
const REMEMBERED_BITS: usize = 1 << 30;

/// Up to two thirds of the budget for any function, and up to 15/16 for a junta. A junta's spectrum can
/// be flat, and then regression has no large term to start from.
pub(crate) fn for_derivatives(queries: usize, dim: usize) -> Allowance {
    let leaving = |least: usize, share: usize| queries.saturating_sub(least.max(queries / share));
    let any = leaving(REGRESSION_FIRST, 3).min(REMEMBERED_BITS / dim.max(512));
    let junta = leaving(REGRESSION_BEFORE_JUNTA, 16).min(Allowance::LARGEST_JUNTA);
    Allowance { any, junta: junta.max(any) }
}

pub(crate) fn for_hashing(left: usize, dim: usize) -> usize {
    if dim > MAX_DECODED { left / 2 } else { 0 }
}

/// The rest of what is `left` goes to the flips.
pub(crate) fn for_regression(left: usize) -> usize {
    left - left.saturating_sub(REGRESSION_BEFORE_FLIPS) / 3
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fitted::Plan;

    /// What each stage gets if the earlier ones use all that they may.
    fn guaranteed(queries: usize, dim: usize, is_junta: bool) -> [usize; 5] {
        let Allowance { any, junta } = for_derivatives(queries, dim);
        let derivatives = if is_junta { junta } else { any };
        let hashing = for_hashing(queries - derivatives, dim);
        let left = queries - derivatives - hashing;
        let [fitted, fresh] = Plan::points(dim, for_regression(left));
        [derivatives, hashing, fitted, fresh, left - for_regression(left)]
    }

    #[test]
    fn a_larger_budget_never_gives_a_stage_less() {
        for (dim, is_junta) in [(100, false), (100, true), (50_000, false), (50_000, true)] {
            let mut before = [0; 5];
            for queries in 256..1 << 22 {
                let after = guaranteed(queries, dim, is_junta);
                assert!(before.iter().zip(after).all(|(&a, b)| a <= b), "{queries} on {dim}");
                before = after;
            }
        }
    }
}

//! Sets of columns, numbered in colexicographic order: by largest member first.
//!
//! The set v₀ < v₁ < … has rank Σ C(vᵢ, i + 1), so the sets within the first n columns are the first
//! C(n, size) ranks, whatever n is.

use hardcase_core::counting::checked_binomial;
use hardcase_core::partition_point;

/// C(n, k), or `u64::MAX` if that is less.
pub(crate) fn binomial(n: usize, k: usize) -> u64 {
    checked_binomial(n, k).unwrap_or(u64::MAX)
}

/// The number of sets of at most `k` of `n` columns, or `u64::MAX` if that is less.
pub(crate) fn at_most(n: usize, k: usize) -> u64 {
    (0..=k.min(n))
        .try_fold(0u64, |sum, size| sum.checked_add(binomial(n, size)))
        .unwrap_or(u64::MAX)
}

/// What the members `ascending` add to the rank of a set that has `below` smaller ones.
pub(crate) fn rank(ascending: impl IntoIterator<Item = usize>, below: usize) -> u64 {
    ascending.into_iter().zip(below + 1..).map(|(member, place)| binomial(member, place)).sum()
}

/// The set of this size and rank among `n` columns, in increasing order.
pub(crate) fn unrank(mut n: usize, size: usize, mut rank: u64) -> Vec<usize> {
    let mut members = vec![0; size];
    for place in (1..=size).rev() {
        n = partition_point(0..n, |member| binomial(member, place) <= rank) - 1;
        rank -= binomial(n, place);
        members[place - 1] = n;
    }
    members
}

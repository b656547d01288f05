//! Sets of columns, numbered in colexicographic order: by largest member first.
//!
//! The set v₀ < v₁ < … has rank Σ C(vᵢ, i + 1), so the sets within the first n columns are the first
//! C(n, size) ranks, whatever n is.

/// C(n, k), or `u64::MAX` if that is less.
pub(super) fn binomial(n: usize, k: usize) -> u64 {
    if k > n {
        return 0;
    }
    let step =
        |c: u64, i: usize| u64::try_from(u128::from(c) * (n - i) as u128 / (i as u128 + 1)).ok();
    (0..k.min(n - k)).try_fold(1, step).unwrap_or(u64::MAX)
}

/// The number of sets of at most `k` of `n` columns, or `u64::MAX` if that is less.
pub(super) fn at_most(n: usize, k: usize) -> u64 {
    (0..=k.min(n))
        .try_fold(0u64, |sum, size| sum.checked_add(binomial(n, size)))
        .unwrap_or(u64::MAX)
}

/// What the members `ascending` add to the rank of a set that has `below` smaller ones.
pub(super) fn rank(ascending: impl IntoIterator<Item = usize>, below: usize) -> u64 {
    ascending.into_iter().zip(below + 1..).map(|(member, place)| binomial(member, place)).sum()
}

/// The set of this size and rank among `n` columns, in increasing order.
pub(super) fn unrank(mut n: usize, size: usize, mut rank: u64) -> Vec<usize> {
    let mut members = vec![0; size];
    for place in (1..=size).rev() {
        n = last_where(n, |member| binomial(member, place) <= rank);
        rank -= binomial(n, place);
        members[place - 1] = n;
    }
    members
}

/// The largest number up to `most` that `fits`. All smaller ones must fit too.
pub(super) fn last_where(most: usize, fits: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, most);
    while low < high {
        let middle = high - (high - low) / 2;
        if fits(middle) { low = middle } else { high = middle - 1 }
    }
    low
}

//! Searches that need only an order: the largest item, and where a monotone test changes.

use std::convert::Infallible;
use std::ops::Range;

/// The index of the largest score. Ties go to the smallest index, and no scores give 0.
pub fn argmax<T: PartialOrd>(scores: impl IntoIterator<Item = T>) -> usize {
    let indexed = scores.into_iter().enumerate();
    indexed.reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(0, |(i, _)| i)
}

/// The first number of `range` at which `holds` is false, or the end of the range if there is none.
///
/// As for [`slice::partition_point`], `holds` must be true up to some point and false from there on.
///
/// ```
/// assert_eq!(hardcase_core::partition_point(0..100, |n| n * n < 50), 8);
/// ```
pub fn partition_point(range: Range<usize>, mut holds: impl FnMut(usize) -> bool) -> usize {
    let Ok(point) = try_partition_point::<Infallible>(range, |n| Ok(holds(n)));
    point
}

/// [`partition_point`] for a test that can fail.
///
/// # Errors
/// The first error of `holds`.
pub fn try_partition_point<E>(
    range: Range<usize>,
    mut holds: impl FnMut(usize) -> Result<bool, E>,
) -> Result<usize, E> {
    let Range { start: mut low, end: mut high } = range;
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle)? { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}

/// [`partition_point`] on the reals: at most 2⁻⁶⁰ of the range above the point where `holds` ends.
pub fn bisect(range: Range<f64>, mut holds: impl FnMut(f64) -> bool) -> f64 {
    let Range { start: mut low, end: mut high } = range;
    for _ in 0..60 {
        let middle = low.midpoint(high);
        if holds(middle) { low = middle } else { high = middle }
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_boundary_is_found() {
        for boundary in 0..12 {
            assert_eq!(partition_point(3..9, |n| n < boundary), boundary.clamp(3, 9));
        }
        assert!((bisect(0.0..2.0, |x| x * x < 2.0) - 2f64.sqrt()).abs() < 1e-15);
    }

    #[test]
    fn ties_go_to_the_first() {
        assert_eq!(argmax([1.0, 3.0, 3.0, 2.0]), 1);
    }
}

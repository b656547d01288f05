//! Numbers for distinct points.

use crate::PointBatch;
use hardcase_core::mix;

/// Numbers distinct points 0, 1, 2, … in the order in which they first appear.
// A chained hash table, built for points that are nearly always new: a bucket's marks show that
// without reading any stored point, so the processor can run far ahead of its cache misses.
#[derive(Clone, Debug)]
pub struct PointIndex {
    bits: usize,
    /// The distinct points, packed as by [`PointBatch::to_rows`].
    rows: Vec<u64>,
    /// For each point, the one before it in its bucket.
    previous: Vec<u32>,
    /// A power of two of them, and at least one for every two points.
    buckets: Vec<Bucket>,
}

#[derive(Clone, Copy, Debug)]
struct Bucket {
    /// Each point in the bucket sets one bit, chosen by its hash.
    marks: u32,
    last: u32,
}

const NONE: u32 = u32::MAX;

impl Bucket {
    const EMPTY: Self = Self { marks: 0, last: NONE };

    /// Adds a point, and returns the one before it.
    #[inline(always)]
    fn push(&mut self, number: u32, mark: u32) -> u32 {
        self.marks |= mark;
        std::mem::replace(&mut self.last, number)
    }
}

/// The bucket of a point, and its mark.
#[inline(always)]
fn place<'a>(buckets: &'a mut [Bucket], row: &[u64]) -> (&'a mut Bucket, u32) {
    let hash = row.iter().fold(0, |hash, word| mix(hash ^ word));
    (&mut buckets[hash as usize & (buckets.len() - 1)], 1 << (hash >> 59))
}

impl PointIndex {
    /// An empty index for points of this many bits. On the cube, that is their dimension.
    pub fn new(bits: usize) -> Self {
        Self { bits, rows: Vec::new(), previous: Vec::new(), buckets: vec![Bucket::EMPTY] }
    }

    /// The number of distinct points seen.
    pub fn len(&self) -> usize {
        self.previous.len()
    }

    /// Whether no point has been seen.
    pub fn is_empty(&self) -> bool {
        self.previous.is_empty()
    }

    /// Makes room for `count` more points.
    #[track_caller]
    pub(crate) fn reserve(&mut self, count: usize) {
        let width = self.bits.div_ceil(64);
        let total = self.len().saturating_add(count);
        assert!(u32::try_from(total).is_ok(), "over 2^32 distinct points");
        self.rows.reserve(count * width);
        self.previous.reserve(count);
        if total > 2 * self.buckets.len() {
            self.buckets = vec![Bucket::EMPTY; total.div_ceil(2).next_power_of_two()];
            for (number, previous) in self.previous.iter_mut().enumerate() {
                let (bucket, mark) =
                    place(&mut self.buckets, &self.rows[number * width..][..width]);
                *previous = bucket.push(number as u32, mark);
            }
        }
    }

    /// The number of each point. One not seen before gets the next free number.
    #[track_caller]
    pub fn number<P: PointBatch>(&mut self, points: &P) -> Vec<u32> {
        assert_eq!(points.dim() * P::BITS, self.bits, "points of another dimension");
        self.reserve(points.len());
        // A constant width lets one-word points compile to a plain comparison.
        match self.bits.div_ceil(64) {
            1 => self.number_rows(&points.to_rows(), points.len(), 1),
            width => self.number_rows(&points.to_rows(), points.len(), width),
        }
    }

    #[inline(always)]
    fn number_rows(&mut self, new_rows: &[u64], count: usize, width: usize) -> Vec<u32> {
        let Self { rows, previous, buckets, .. } = self;
        let mut numbers = vec![0; count];
        for (j, result) in numbers.iter_mut().enumerate() {
            let row = &new_rows[j * width..][..width];
            let (bucket, mark) = place(buckets, row);
            let mut number = NONE;
            if bucket.marks & mark != 0 {
                number = bucket.last;
                while number != NONE && rows[number as usize * width..][..width] != *row {
                    number = previous[number as usize];
                }
            }
            if number == NONE {
                number = previous.len() as u32;
                previous.push(bucket.push(number, mark));
                rows.extend_from_slice(row);
            }
            *result = number;
        }
        numbers
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::{Batch, Seed};

    #[test]
    fn agrees_with_a_hash_map_as_it_grows() {
        let rng = &mut Seed::new(0).rng();
        for dim in [0, 3, 12, 64, 65, 130] {
            let (mut index, mut naive) = (PointIndex::new(dim), HashMap::new());
            for len in [0, 1, 63, 1000, 2, 5000] {
                // Only the last 12 variables vary, so that points repeat.
                let mut points = Batch::uniform(dim, len, rng);
                (0..dim.saturating_sub(12)).for_each(|i| points.fix(i, true));
                let number = |point| {
                    let next = naive.len() as u32;
                    *naive.entry(point).or_insert(next)
                };
                assert_eq!(index.number(&points), points.points().map(number).collect::<Vec<_>>());
            }
            assert_eq!(index.len(), naive.len());
        }
    }
}

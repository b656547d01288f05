//! Numbers for distinct points.

use hashbrown::{HashTable, hash_table::Entry};

use crate::Batch;
use crate::seed::mix;

/// Numbers distinct points 0, 1, 2, … in the order in which they first appear.
#[derive(Clone, Debug)]
pub struct PointIndex {
    dim: usize,
    /// The distinct points, packed as by [`Batch::to_rows`].
    rows: Vec<u64>,
    numbers: HashTable<u32>,
}

impl PointIndex {
    /// An index of no points.
    pub fn new(dim: usize) -> Self {
        Self { dim, rows: Vec::new(), numbers: HashTable::new() }
    }

    /// The number of distinct points seen.
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Whether no point has been seen.
    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    /// The number of each point. One not seen before gets the next free number.
    #[track_caller]
    pub fn number(&mut self, points: &Batch) -> Vec<u32> {
        assert_eq!(points.dim(), self.dim, "points of another dimension");
        assert!(u32::try_from(self.len() + points.len()).is_ok(), "over 2^32 distinct points");
        // A constant width lets one-word points compile to a plain comparison.
        match self.dim.div_ceil(64) {
            1 => self.number_rows(&points.to_rows(), points.len(), 1),
            width => self.number_rows(&points.to_rows(), points.len(), width),
        }
    }

    #[inline(always)]
    fn number_rows(&mut self, new_rows: &[u64], count: usize, width: usize) -> Vec<u32> {
        let Self { rows, numbers, .. } = self;
        let range = |number: usize| number * width..(number + 1) * width;
        let hash = |row: &[u64]| row.iter().fold(0, |hash, word| mix(hash ^ word));
        rows.reserve(new_rows.len());
        numbers.reserve(count, |&n| hash(&rows[range(n as usize)]));
        let mut result = Vec::with_capacity(count);
        for j in 0..count {
            let (row, next) = (&new_rows[range(j)], numbers.len() as u32);
            let stored = |&n: &u32| &rows[range(n as usize)];
            result.push(
                match numbers.entry(hash(row), |n| stored(n) == row, |n| hash(stored(n))) {
                    Entry::Occupied(entry) => *entry.get(),
                    Entry::Vacant(entry) => {
                        entry.insert(next);
                        rows.extend_from_slice(row);
                        next
                    }
                },
            );
        }
        result
    }
}

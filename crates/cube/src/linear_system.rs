//! Gaussian elimination over GF(2).

use crate::Bits;

/// Linear equations over GF(2), kept in echelon form.
///
/// ```
/// use hardcase_cube::{Bits, LinearSystem};
///
/// let mut system = LinearSystem::new(2);
/// assert!(system.insert(&Bits::from_ones(3, [0, 1]), true)); // x₀ ⊕ x₁ = 1
/// assert!(system.insert(&Bits::from_ones(3, [1]), true)); // x₁ = 1
/// assert!(!system.insert(&Bits::from_ones(3, [0]), true));
/// assert_eq!(system.solution(), Bits::from_ones(3, [1, 2]));
/// ```
#[derive(Clone, Debug)]
pub struct LinearSystem {
    /// For each unknown, the row that starts with it. The last bit of a row is its right side.
    rows: Vec<Option<Bits>>,
    rank: usize,
}

impl LinearSystem {
    /// No equations yet.
    pub fn new(unknowns: usize) -> Self {
        Self { rows: vec![None; unknowns], rank: 0 }
    }

    /// Adds an equation unless the earlier ones decide it, and says whether it did. `left` has a
    /// bit for each unknown, and one more that is ignored.
    pub fn insert(&mut self, left: &Bits, right: bool) -> bool {
        let unknowns = self.rows.len();
        if self.rank == unknowns {
            return false;
        }
        let mut row = left.clone();
        row.set(unknowns, right);
        loop {
            let first = row.ones().next().filter(|&i| i < unknowns);
            let Some(first) = first else { return false };
            let Some(earlier) = &self.rows[first] else {
                self.rows[first] = Some(row);
                self.rank += 1;
                return true;
            };
            row ^= earlier;
        }
    }

    /// The unknowns, with 0 for any that is free, and then a 1 that stands for the right side.
    pub fn solution(&self) -> Bits {
        let unknowns = self.rows.len();
        let mut solution = Bits::from_ones(unknowns + 1, [unknowns]);
        for (i, row) in self.rows.iter().enumerate().rev() {
            solution.set(i, row.as_ref().is_some_and(|row| row.dot(&solution)));
        }
        solution
    }
}

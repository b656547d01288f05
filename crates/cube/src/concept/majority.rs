//! Majorities.

use crate::bits::spread;
use crate::function::eval_by_word;
use crate::{Batch, Bits, Conjunction, Function};

/// Is 1 where more than half of these literals hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Majority(pub Conjunction);

impl Function for Majority {
    fn eval(&self, points: &Batch) -> Bits {
        let literals = self.0.literals();
        let needed = literals.len() / 2 + 1;
        // Entry j marks the points at which at least j of the literals so far hold.
        let mut at_least = vec![0; needed + 1];
        eval_by_word(points, |w| {
            at_least.fill(0);
            at_least[0] = !0;
            for &(i, value) in literals {
                let holds = points.plane(i)[w] ^ spread(!value);
                (1..=needed).rev().for_each(|j| at_least[j] |= at_least[j - 1] & holds);
            }
            at_least[needed]
        })
    }

    fn support(&self) -> Option<Vec<usize>> {
        Some(self.0.variables().collect())
    }
}

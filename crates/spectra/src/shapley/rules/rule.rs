//! A rule: some inputs are present, and some others are absent.

use faer::Mat;
use hardcase_cube::Bits;

use super::rows::Rows;
use crate::shapley::diagonal::order_probability;

/// Inputs in increasing order, each with whether it must be present.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Rule(Vec<(usize, bool)>);

impl Rule {
    /// This rule with one more condition, on an input that it does not read.
    pub(super) fn and(&self, input: usize, is_present: bool) -> Self {
        let mut conditions = self.0.clone();
        conditions.push((input, is_present));
        conditions.sort_unstable();
        Self(conditions)
    }

    /// The rules that lack one of its conditions.
    pub(super) fn shortened(&self) -> impl Iterator<Item = Self> {
        (0..self.0.len()).map(|at| Self([&self.0[..at], &self.0[at + 1..]].concat()))
    }

    pub(super) fn holds_at(&self, mask: &Bits) -> bool {
        self.0.iter().all(|&(input, is_present)| mask.get(input) == is_present)
    }

    /// The rows at which it holds.
    pub(super) fn holds(&self, rows: &Rows) -> Vec<u64> {
        let mut set = rows.real.clone();
        for &(input, is_present) in &self.0 {
            let flip = if is_present { 0 } else { u64::MAX };
            set.iter_mut().zip(rows.masks.plane(input)).for_each(|(word, x)| *word &= x ^ flip);
        }
        set
    }

    /// The Shapley value of each input that it reads.
    pub(super) fn values(&self) -> impl Iterator<Item = (usize, f64)> {
        self.0.iter().map(|&(input, is_present)| (input, self.index(&[is_present])))
    }

    /// Adds its interactions, times `coefficient`, to the lower half of `pairs`.
    pub(super) fn add_interactions(&self, coefficient: f64, pairs: &mut Mat<f64>) {
        for (at, &(i, first)) in self.0.iter().enumerate() {
            for &(j, second) in &self.0[..at] {
                pairs[(i, j)] += coefficient * self.index(&[first, second]);
            }
        }
    }

    /// The interaction index of some of its conditions. They matter in an order that has the rest of the
    /// present inputs before them, and the rest of the absent ones after.
    fn index(&self, taken: &[bool]) -> f64 {
        let [before, after] = [true, false].map(|side| {
            let all = self.0.iter().filter(|condition| condition.1 == side).count();
            all - taken.iter().filter(|&&is_present| is_present == side).count()
        });
        let signs = taken.iter().map(|&is_present| if is_present { 1.0 } else { -1.0 });
        signs.product::<f64>() * order_probability(before, after)
    }
}

//! The question that a split asks, in the values of its table.

use hardcase_table::{Ordered, Values};
use serde::{Deserialize, Serialize};

use crate::coded::Meaning;
use crate::tree::LevelTest;

/// What a split asks of a value that is not missing.
// Saved models store a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SplitTest {
    /// The number is at most this.
    AtMost(f64),
    /// The number is nearer the first of these than the second. The column had no other values.
    FirstOf([f64; 2]),
    /// The category is this one.
    Is(String),
    /// Every value passes, so that only the missing ones fail.
    Present,
    /// The date, or other ordered value, is at most the one value that is held here.
    UpTo(Ordered),
}

impl SplitTest {
    /// The `test` that a search found on levels with this `meaning`.
    ///
    /// A search splits any column of two levels at a threshold, even one of two categories.
    pub(super) fn new(test: LevelTest, meaning: &Meaning) -> Self {
        let (level, next) = match test {
            LevelTest::Present => return Self::Present,
            LevelTest::Is(level) => (level as usize, None),
            LevelTest::AtMost { level, next } => (level as usize, Some(next as usize)),
        };
        match (meaning, next) {
            (Meaning::Numerals, Some(next)) => Self::FirstOf([level as f64, next as f64]),
            (Meaning::Numerals, None) => Self::Is(level.to_string()),
            (Meaning::Values(values), _) => match (&**values, next) {
                (Values::Numbers(numbers), Some(next)) => match numbers[..] {
                    [low, high] => Self::FirstOf([low, high]),
                    _ => Self::AtMost(threshold(numbers[level], numbers[next])),
                },
                (Values::Ordered(values), Some(_)) => Self::UpTo(values.select(&[level])),
                _ => Self::Is(values.spellings()[level].clone()),
            },
            (Meaning::Coding(coding), Some(_)) if let Some(values) = coding.ordered() => {
                Self::UpTo(values.select(&[level]))
            }
            (Meaning::Coding(coding), _) => {
                match (next.and(coding.greatest_at(level)), coding.greatest_at(1)) {
                    (Some(low), Some(high)) if coding.levels() == 2 => Self::FirstOf([low, high]),
                    (Some(threshold), _) => Self::AtMost(threshold),
                    (None, _) => Self::Is(coding.name(level)),
                }
            }
        }
    }

    /// The greatest number that passes, if the test is about numbers.
    pub fn threshold(&self) -> Option<f64> {
        match *self {
            Self::AtMost(threshold) => Some(threshold),
            Self::FirstOf([low, high]) => Some(threshold(low, high)),
            Self::Is(_) | Self::Present | Self::UpTo(_) => None,
        }
    }

    /// In words, what passes and what fails in the column with this `name`.
    pub(super) fn conditions(&self, name: &str) -> [String; 2] {
        match self {
            Self::AtMost(t) => ["≤", ">"].map(|sign| format!("{name} {sign} {}", spelled(*t))),
            Self::FirstOf(values) => values.map(|value| format!("{name} = {}", spelled(value))),
            Self::UpTo(bound) => ["≤", ">"].map(|sign| format!("{name} {sign} {}", bound.name(0))),
            Self::Is(category) => ["=", "≠"].map(|sign| format!("{name} {sign} {category}")),
            Self::Present => [format!("{name} is not missing"), format!("{name} is missing")],
        }
    }
}

/// A threshold that is easy to read: the number with the fewest digits in the middle tenth of the
/// way from `low` to `high`. It is at least `low`, and below `high`.
fn threshold(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    let leeway = high / 20.0 - low / 20.0;
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse::<f64>().ok());
    rounded.filter(|&t| low <= t && t < high).find(|t| (t - middle).abs() <= leeway).unwrap_or(low)
}

/// A number as it would be typed.
fn spelled(number: f64) -> String {
    let is_plain = number == 0.0 || (1e-5..1e16).contains(&number.abs());
    if is_plain { number.to_string() } else { format!("{number:e}") }
}

#[cfg(test)]
mod tests {
    use super::threshold;

    #[test]
    fn a_threshold_is_short_and_parts_its_two_values() {
        assert_eq!(
            [threshold(3.0, 4.0), threshold(0.1, 0.2), threshold(16.77, 16.82)],
            [3.5, 0.15, 16.795]
        );
        assert_eq!([threshold(-1.0, 1.0), threshold(10.0, 1001.0)], [0.0, 500.0]);
        for low in [f64::MIN, -1.0, -5e-324, 0.0, 0.3, 1e300, f64::MAX.next_down()] {
            for high in [low.next_up(), f64::MAX] {
                assert!((low..high).contains(&threshold(low, high)), "{low} {high}");
            }
        }
    }
}

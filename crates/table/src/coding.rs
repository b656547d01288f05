//! A column as at most 256 levels, which is what the searches count.

use std::borrow::Cow;

use hardcase_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::{Column, Ordered, cuts};

/// A column of numbers or dates with at most this many distinct values gets a level for each. Ten is
/// enough for digits and for the usual rating scales.
pub(crate) const FEW_VALUES: usize = 10;

/// How a column's cells become levels. A model keeps it, to treat another table alike.
///
/// Each category is a level, and so is each number or date of a column with at most ten. A column
/// with more is cut at its quartiles and before any far-out tail, without a look at the labels. If any cell is missing, one more level, the last, stands for that.
///
/// ```
/// use hardcase_table::{Coding, Column};
///
/// let age = Column::new("age", (1..=40).collect::<Vec<i32>>());
/// let coding = Coding::of(&age)?.coding;
/// assert_eq!(coding.names(), ["(-∞, 10]", "(10, 20]", "(20, 30]", "(30, ∞)"]);
///
/// let other = Column::new("age", [Some(15), None, Some(99)]);
/// assert_eq!(coding.recode(&other)?.levels, [Some(1), None, Some(3)]);
/// # Ok::<(), hardcase_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Levels, bool)", into = "(Levels, bool)")]
pub struct Coding {
    levels: Levels,
    has_missing: bool,
}

// Saved models store a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Levels {
    Categories(Vec<String>),
    /// A number's level is the count of these cuts that lie below it.
    Cuts(Vec<f64>),
    /// One level for each of these numbers.
    Numbers(Vec<f64>),
    /// As `Cuts`, for ordered values.
    OrderedCuts(Ordered),
    /// As `Numbers`, for ordered values.
    Ordered(Ordered),
}

/// The level of each row of a column, with the [`Coding`] that was made from that column.
#[derive(Clone, Debug, PartialEq)]
pub struct Coded<'a> {
    /// What the levels stand for.
    pub coding: Coding,
    /// The level of each row. It is borrowed from the column, unless the column was cut.
    pub codes: Cow<'a, [u8]>,
}

/// The level of each row of a new column, under a [`Coding`] that was made from a training column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recoded {
    /// The level of each row. It is `None` for a category that has no level, and for a missing cell
    /// if the coded column had no gaps. A number or a date that has no level takes the nearest one's.
    pub levels: Vec<Option<u8>>,
    /// How many rows hold something that has no level of its own.
    pub unseen: usize,
}

impl Coding {
    /// The most levels that a column may have, the missing one included: those that a byte can count.
    pub const MAX_LEVELS: usize = 256;

    /// Chooses the levels of `column`, and gives each row its level.
    ///
    /// # Errors
    /// If it has more than [`MAX_LEVELS`](Self::MAX_LEVELS) categories.
    pub fn of(column: &Column) -> Result<Coded<'_>> {
        Self::cut_by(column, cuts::quartiles_and_tails)
    }

    /// The same, where `cuts_of` chooses the cuts of a column that has many values.
    pub(crate) fn cut_by(
        column: &Column,
        cuts_of: impl Fn(&[f64]) -> Vec<f64>,
    ) -> Result<Coded<'_>> {
        let has_missing = column.missing() > 0;
        let few_numbers = column.few_numbers().filter(|numbers| numbers.len() <= FEW_VALUES);
        let is_few =
            |values: &Ordered| values.ticks().len() <= FEW_VALUES || values.are_categories();
        let cut = |numbers: &[f64]| {
            let cuts = cuts_of(numbers);
            let gap = cuts.len() as u8 + 1;
            let mut codes =
                Vec::from_iter(numbers.iter().map(|x| if x.is_nan() { gap } else { 0 }));
            // One pass for each cut vectorises, where a search for each number would not.
            for cut in &cuts {
                codes.iter_mut().zip(numbers).for_each(|(code, x)| *code += u8::from(cut < x));
            }
            (codes.into(), cuts)
        };
        let (levels, codes) =
            match (column.categories(), column.ordered(), few_numbers, column.bytes()) {
                (Some(words), .., Some(codes)) => {
                    (Levels::Categories(words.to_vec()), codes.into())
                }
                (Some(words), .., None) => {
                    let found = words.len() + usize::from(has_missing);
                    let cause =
                        format!("it has {found} categories, and the limit is {}", Self::MAX_LEVELS);
                    return Err(
                        column.error(Error::limit(cause).with_hint("ignore", "leaves it out"))
                    );
                }
                (_, Some(values), _, Some(codes)) if is_few(values) => {
                    (Levels::Ordered(values.clone()), codes.into())
                }
                (_, Some(values), ..) => {
                    let ranks = (0..values.ticks().len()).map(|rank| rank as f64).chain([f64::NAN]);
                    let (codes, cuts) = cut(&column.distinct().1.map(&Vec::from_iter(ranks)));
                    let cuts: Vec<_> = cuts.into_iter().map(|rank| rank as usize).collect();
                    (Levels::OrderedCuts(values.select(&cuts)), codes)
                }
                (.., Some(numbers), Some(codes)) => {
                    (Levels::Numbers(numbers.to_vec()), codes.into())
                }
                _ => {
                    let (codes, cuts) = cut(&column.numbers()?);
                    (Levels::Cuts(cuts), codes)
                }
            };
        Ok(Coded { coding: Self { levels, has_missing }, codes })
    }

    /// A coding with one level for each of these categories, in the order given.
    ///
    /// # Errors
    /// If there are none, or more than [`MAX_LEVELS`](Self::MAX_LEVELS).
    pub fn of_categories(categories: Vec<String>) -> Result<Self> {
        (Levels::Categories(categories), false).try_into()
    }

    /// A coding with one level for each of these numbers.
    ///
    /// # Errors
    /// If they do not increase, or there are none or more than [`MAX_LEVELS`](Self::MAX_LEVELS).
    pub fn of_numbers(numbers: Vec<f64>) -> Result<Self> {
        (Levels::Numbers(numbers), false).try_into()
    }

    /// A coding in which a number's level is how many of `cuts` lie below it.
    ///
    /// # Errors
    /// If the cuts do not increase, or give more than [`MAX_LEVELS`](Self::MAX_LEVELS) levels.
    pub fn of_cuts(cuts: Vec<f64>) -> Result<Self> {
        (Levels::Cuts(cuts), false).try_into()
    }

    /// The number of levels, the missing one included.
    pub fn levels(&self) -> usize {
        let present = match &self.levels {
            Levels::Categories(words) => words.len(),
            Levels::Cuts(cuts) => cuts.len() + 1,
            Levels::Numbers(numbers) => numbers.len(),
            Levels::OrderedCuts(cuts) => cuts.ticks().len() + 1,
            Levels::Ordered(values) => values.ticks().len(),
        };
        present + usize::from(self.has_missing)
    }

    /// The level of missing cells, which is the last, if the coded column had any.
    pub fn missing_level(&self) -> Option<u8> {
        self.has_missing.then(|| (self.levels() - 1) as u8)
    }

    /// Whether the levels, but for the missing one, stand for increasing values.
    pub fn is_ordered(&self) -> bool {
        !matches!(self.levels, Levels::Categories(_))
    }

    /// Whether the levels are ranges of values.
    pub fn is_cut(&self) -> bool {
        matches!(self.levels, Levels::Cuts(_) | Levels::OrderedCuts(_))
    }

    /// Whether the levels stand for categories, ordered or not, which are known only by their spelling.
    pub fn is_of_categories(&self) -> bool {
        !self.is_ordered() || self.ordered().is_some_and(Ordered::are_categories)
    }

    /// The upper end of each level, if the levels stand for ordered values. The last range of a cut
    /// column has none.
    pub fn ordered(&self) -> Option<&Ordered> {
        match &self.levels {
            Levels::OrderedCuts(values) | Levels::Ordered(values) => Some(values),
            _ => None,
        }
    }

    /// The upper end of `level`, if the levels stand for numbers. The last range of a cut column has none.
    pub fn greatest_at(&self, level: usize) -> Option<f64> {
        match &self.levels {
            Levels::Cuts(numbers) | Levels::Numbers(numbers) => numbers.get(level).copied(),
            _ => None,
        }
    }

    /// What each level stands for: a value, a range such as `(1.5, 3]`, or `missing`.
    pub fn names(&self) -> Vec<String> {
        (0..self.levels()).map(|level| self.name(level)).collect()
    }

    /// What one level stands for.
    ///
    /// # Panics
    /// If there is no such level.
    #[track_caller]
    pub fn name(&self, level: usize) -> String {
        assert!(level < self.levels(), "there is no level {level}");
        match &self.levels {
            _ if self.missing_level() == Some(level as u8) => "missing".into(),
            Levels::Categories(words) => words[level].clone(),
            Levels::Numbers(numbers) => numbers[level].to_string(),
            Levels::Ordered(values) => values.name(level),
            Levels::Cuts(cuts) => range(level, cuts.len(), |at| cuts[at].to_string()),
            Levels::OrderedCuts(cuts) => range(level, cuts.ticks().len(), |at| cuts.name(at)),
        }
    }

    /// The condition that `column` is at `level` (if `holds`) or is not (otherwise), in words such as
    /// `town = Oslo`, `age ∉ (20, 30]` or `dose is missing`.
    ///
    /// # Panics
    /// If there is no such level.
    #[track_caller]
    pub fn condition(&self, column: &str, level: usize, holds: bool) -> String {
        let (level, holds) = match self.levels() {
            // A constant column has only level 0, but its indicator variable asks for level 1.
            1 => (0, holds == (level == 0)),
            2 if !holds => (1 - level, true),
            _ => (level, holds),
        };
        let signs = match self.levels {
            _ if self.missing_level().map(usize::from) == Some(level) => ["is not", "is"],
            _ if self.is_cut() => ["∉", "∈"],
            _ => ["≠", "="],
        };
        format!("{column} {} {}", signs[usize::from(holds)], self.name(level))
    }

    /// The levels of another table's column.
    ///
    /// # Errors
    /// At a cell of another type than the coded column held, such as a word in place of a number.
    pub fn recode(&self, column: &Column) -> Result<Recoded> {
        let mut inexact = 0;
        let mut count = |(level, is_exact): (u8, bool)| {
            inexact += usize::from(!is_exact);
            level
        };
        let numbers = |level: &mut dyn FnMut(f64) -> Option<u8>| -> Result<Vec<_>> {
            Ok(column
                .numbers()?
                .iter()
                .map(|&x| if x.is_nan() { None } else { level(x) })
                .collect())
        };
        let ticks = |values: &Ordered, level: &mut dyn FnMut(i128) -> Option<u8>| -> Result<_> {
            Ok(values.ticks_of(column)?.into_iter().map(|tick| level(tick?)).collect())
        };
        let mut levels = match &self.levels {
            Levels::Categories(words) => {
                let places = column.places_among(words).into_iter();
                places.map(|place| place.map(|level| level as u8)).collect()
            }
            Levels::Cuts(cuts) => numbers(&mut |x| Some(bin(cuts, x)))?,
            Levels::Numbers(known) => {
                numbers(&mut |x| nearest(known, x, f64::midpoint).map(&mut count))?
            }
            Levels::OrderedCuts(cuts) => ticks(cuts, &mut |x| Some(bin(cuts.ticks(), x)))?,
            Levels::Ordered(known) => {
                ticks(known, &mut |x| nearest(known.ticks(), x, i128::midpoint).map(&mut count))?
            }
        };
        if column.missing() > 0 {
            let gaps = levels.iter_mut().enumerate().filter(|&(row, _)| column.is_missing(row));
            gaps.for_each(|(_, level)| *level = self.missing_level());
        }
        let unseen = inexact + levels.iter().filter(|level| level.is_none()).count();
        Ok(Recoded { levels, unseen })
    }
}

impl TryFrom<(Levels, bool)> for Coding {
    type Error = Error;

    fn try_from((levels, has_missing): (Levels, bool)) -> Result<Self> {
        let increasing = match &levels {
            Levels::Categories(_) => true,
            Levels::Cuts(numbers) | Levels::Numbers(numbers) => numbers.is_sorted_by(|a, b| a < b),
            Levels::OrderedCuts(values) | Levels::Ordered(values) => values.ticks().is_sorted(),
        };
        let coding = Self { levels, has_missing };
        let sound = increasing && (1..=Self::MAX_LEVELS).contains(&coding.levels());
        if sound {
            Ok(coding)
        } else {
            Err(Error::data("a coding needs 1 to 256 levels, in order"))
        }
    }
}

impl From<Coding> for (Levels, bool) {
    fn from(coding: Coding) -> Self {
        (coding.levels, coding.has_missing)
    }
}

/// The range that `level` stands for, such as `(1.5, 3]`. There are `cuts` cut points, and `name`
/// spells each.
fn range(level: usize, cuts: usize, name: impl Fn(usize) -> String) -> String {
    let low = level.checked_sub(1).map_or("-∞".into(), &name);
    if level < cuts { format!("({low}, {}]", name(level)) } else { format!("({low}, ∞)") }
}

/// The number of `cuts` below `x`.
fn bin<T: PartialOrd>(cuts: &[T], x: T) -> u8 {
    cuts.iter().filter(|&cut| *cut < x).count() as u8
}

/// The index of the value nearest to `x` among the increasing `known` ones, the lower in a tie, and
/// whether it equals `x`.
fn nearest<T: PartialOrd + Copy>(known: &[T], x: T, midpoint: fn(T, T) -> T) -> Option<(u8, bool)> {
    let above = known.partition_point(|value| *value < x).min(known.len().checked_sub(1)?);
    let is_exact = known[above] == x;
    let is_below = !is_exact && above > 0 && x <= midpoint(known[above - 1], known[above]);
    Some(((above - usize::from(is_below)) as u8, is_exact))
}

//! A column as its distinct values, and each row's index into them.

use std::borrow::Cow;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Ordered;
use crate::ordered::GAP;
use crate::value::{Value, sort_key};

/// The values that a column's [`Codes`] stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers, which have an order and a size.
    Numbers(Vec<f64>),
    /// Dates, times, durations, large whole numbers or ordered categories.
    Ordered(Ordered),
    /// Categories with no order, or text whose type is yet to be inferred.
    Words(Vec<String>),
}

impl Values {
    /// The number of values.
    pub fn count(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Ordered(values) => values.ticks().len(),
            Self::Words(words) => words.len(),
        }
    }

    /// Each value as text.
    pub fn spellings(&self) -> Cow<'_, [String]> {
        match self {
            Self::Numbers(numbers) => numbers.iter().map(f64::to_string).collect(),
            Self::Ordered(values) => (0..self.count()).map(|at| values.name(at)).collect(),
            Self::Words(words) => words.into(),
        }
    }

    fn select(&self, indices: &[usize]) -> Self {
        match self {
            // Adding zero turns −0 into 0.
            Self::Numbers(all) => Self::Numbers(indices.iter().map(|&at| all[at] + 0.0).collect()),
            Self::Ordered(all) => Self::Ordered(all.select(indices)),
            Self::Words(all) => Self::Words(indices.iter().map(|&at| all[at].clone()).collect()),
        }
    }
}

/// Each row's index into a column's [`Values`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Codes {
    /// One byte a row.
    Narrow(Vec<u8>),
    /// Four bytes a row.
    Wide(Vec<u32>),
}

impl From<Vec<u8>> for Codes {
    fn from(codes: Vec<u8>) -> Self {
        Self::Narrow(codes)
    }
}

impl From<Vec<u32>> for Codes {
    fn from(codes: Vec<u32>) -> Self {
        Self::Wide(codes)
    }
}

impl Codes {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Narrow(codes) => codes.len(),
            Self::Wide(codes) => codes.len(),
        }
    }

    /// The code in `row`.
    #[inline]
    pub fn get(&self, row: usize) -> usize {
        match self {
            Self::Narrow(codes) => codes[row].into(),
            Self::Wide(codes) => codes[row] as usize,
        }
    }

    /// The code of every row.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.rows()).map(|row| self.get(row))
    }

    /// `entries[code]` for each row's code. The last entry serves for every code past the end.
    pub fn map<T: Copy>(&self, entries: &[T]) -> Vec<T> {
        let entry = |code: usize| entries[code.min(entries.len() - 1)];
        match self {
            Self::Narrow(codes) => codes.iter().map(|&code| entry(code.into())).collect(),
            Self::Wide(codes) => codes.iter().map(|&code| entry(code as usize)).collect(),
        }
    }

    /// The number of rows with each code below `values`. One more entry counts all the other rows.
    pub fn counts(&self, values: usize) -> Vec<usize> {
        let mut counts = vec![0; values + 1];
        self.iter().for_each(|code| counts[code.min(values)] += 1);
        counts
    }

    /// The first row whose code satisfies `wanted`, and that code.
    pub(crate) fn first(&self, wanted: impl Fn(usize) -> bool) -> Option<(usize, usize)> {
        self.iter().enumerate().find(|&(_, code)| wanted(code))
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Narrow(codes) => Self::Narrow(rows.iter().map(|&row| codes[row]).collect()),
            Self::Wide(codes) => Self::Wide(rows.iter().map(|&row| codes[row]).collect()),
        }
    }

    /// Whether some row has each code below `values`. One more entry stands for all the other codes.
    fn occurring(&self, values: usize) -> Vec<bool> {
        match self {
            // A vectorised search for each code stops at its first row, which beats counting all rows.
            Self::Narrow(codes) if values <= 16 => {
                let beyond = codes.iter().copied().max().is_some_and(|max| max >= values as u8);
                (0..values as u8).map(|code| codes.contains(&code)).chain([beyond]).collect()
            }
            _ => self.counts(values).into_iter().map(|count| count > 0).collect(),
        }
    }
}

/// Gives each distinct number a code, counting from 0 in the order in which the numbers first come.
///
/// Numbers are compared by their bits, so NaNs with different payloads get different codes.
#[derive(Clone, Debug)]
pub struct NumberCoder {
    numbers: Vec<f64>,
    codes: FxHashMap<u64, u32>,
}

impl Default for NumberCoder {
    /// It starts with room for 28 numbers, which spares most columns all growing.
    fn default() -> Self {
        Self {
            numbers: Vec::with_capacity(28),
            codes: FxHashMap::with_capacity_and_hasher(28, FxBuildHasher),
        }
    }
}

impl NumberCoder {
    /// The code of `number`.
    #[inline]
    pub fn code(&mut self, number: f64) -> u32 {
        // As doubles, small whole numbers differ only in their top bits, and the hash function needs
        // differences in the low ones.
        let key = number.to_bits() ^ number.to_bits() >> 32;
        self.codes.get(&key).copied().unwrap_or_else(|| {
            self.codes.insert(key, self.numbers.len() as u32);
            self.numbers.push(number);
            self.numbers.len() as u32 - 1
        })
    }

    /// The number that each code stands for.
    pub fn into_numbers(self) -> Vec<f64> {
        self.numbers
    }
}

/// Sorts `indices` by their `keys`, and gives each index the rank of its key in `ranks`. Returns the
/// first index with each key.
fn rank<K: Ord>(keys: impl Iterator<Item = K>, indices: &[usize], ranks: &mut [u32]) -> Vec<usize> {
    let mut order: Vec<_> = keys.zip(indices.iter().copied()).collect();
    order.sort_unstable();
    let first = |(group, rank): (&[(K, usize)], u32)| {
        group.iter().for_each(|&(_, index)| ranks[index] = rank);
        group[0].1
    };
    order.chunk_by(|a, b| a.0 == b.0).zip(0..).map(first).collect()
}

/// Sorts the values, merges those that are equal and drops those that no row has. Returns them, the
/// new codes, and the number of missing cells, which get the code after the last value.
///
/// Of several spellings of one [`Value`], the first names it. `declared` words merge only if identical.
pub(crate) fn normalise(values: &Values, codes: Codes, declared: bool) -> (Values, Codes, usize) {
    let occurs = codes.occurring(values.count());
    let is_value = |&code: &usize| match values {
        Values::Numbers(numbers) => !numbers[code].is_nan(),
        Values::Ordered(values) => values.ticks()[code] != GAP,
        Values::Words(_) => true,
    };
    let present: Vec<_> =
        (0..values.count()).filter(|&code| occurs[code]).filter(is_value).collect();
    let mut new_codes = vec![u32::MAX; values.count() + 1];
    let (each, ranks) = (present.iter().copied(), &mut new_codes);
    let firsts = match values {
        Values::Numbers(numbers) => rank(each.map(|at| sort_key(numbers[at])), &present, ranks),
        Values::Ordered(values) => rank(each.map(|at| values.ticks()[at]), &present, ranks),
        Values::Words(words) => {
            let words: Vec<_> = each.map(|at| &*words[at]).collect();
            let key = |(value, word)| (value, if declared { word } else { "" });
            rank(Value::of_all(&words).into_iter().zip(words).map(key), &present, ranks)
        }
    };
    let kept = values.select(&firsts);
    let missing_code = firsts.len() as u32;
    new_codes.iter_mut().for_each(|code| *code = missing_code.min(*code));

    let moves = || (0..).zip(&new_codes).filter(|&(old, _)| occurs[old as usize]);
    let has_gaps = moves().any(|(_, &new)| new == missing_code);
    let unchanged = !occurs[values.count()] && moves().all(|(old, &new): (u32, _)| old == new);
    let codes = match codes {
        Codes::Narrow(_) if unchanged => codes,
        _ if missing_code + u32::from(has_gaps) <= 256 => {
            Codes::Narrow(codes.map(&new_codes.iter().map(|&new| new as u8).collect::<Vec<_>>()))
        }
        _ => Codes::Wide(codes.map(&new_codes)),
    };
    let missing =
        if has_gaps { codes.iter().filter(|&code| code == kept.count()).count() } else { 0 };
    (kept, codes, missing)
}

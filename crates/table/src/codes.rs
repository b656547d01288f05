//! A column as its distinct values, and each row's index into them.

use std::borrow::Cow;

use crate::value::Value;

/// The values that a column's [`Codes`] stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers, which have an order and a size.
    Numbers(Vec<f64>),
    /// Categories, even those that are spelled as numbers.
    Words(Vec<String>),
}

impl Values {
    /// How many there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Words(words) => words.len(),
        }
    }

    /// Each value as text.
    pub fn spellings(&self) -> Cow<'_, [String]> {
        match self {
            Self::Numbers(numbers) => numbers.iter().map(f64::to_string).collect(),
            Self::Words(words) => words.into(),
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

    /// Each row's entry in `entries`. A code past the last entry takes the last.
    pub fn map<T: Copy>(&self, entries: &[T]) -> Vec<T> {
        let entry = |code: usize| entries[code.min(entries.len() - 1)];
        match self {
            Self::Narrow(codes) => codes.iter().map(|&code| entry(code.into())).collect(),
            Self::Wide(codes) => codes.iter().map(|&code| entry(code as usize)).collect(),
        }
    }

    /// How many rows have each code below `values`, and then how many have any other.
    pub fn counts(&self, values: usize) -> Vec<usize> {
        let mut counts = vec![0; values + 1];
        self.iter().for_each(|code| counts[code.min(values)] += 1);
        counts
    }

    /// The first row whose code is `wanted`, and that code.
    pub(crate) fn first(&self, wanted: impl Fn(usize) -> bool) -> Option<(usize, usize)> {
        self.iter().enumerate().find(|&(_, code)| wanted(code))
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Narrow(codes) => Self::Narrow(rows.iter().map(|&row| codes[row]).collect()),
            Self::Wide(codes) => Self::Wide(rows.iter().map(|&row| codes[row]).collect()),
        }
    }

    /// Whether each code below `values` occurs, and then whether any other does.
    fn occurring(&self, values: usize) -> Vec<bool> {
        match self {
            // A few vectorised scans, most of which stop early, beat one that counts.
            Self::Narrow(codes) if values <= 16 => {
                let beyond = codes.iter().copied().max().is_some_and(|max| max >= values as u8);
                (0..values as u8).map(|code| codes.contains(&code)).chain([beyond]).collect()
            }
            _ => self.counts(values).into_iter().map(|count| count > 0).collect(),
        }
    }
}

/// Sorts the values, merges those that are equal and drops those that never occur. Missing cells
/// get the code after the last, and are counted.
pub(crate) fn normalise(values: Values, codes: Codes) -> (Values, Codes, usize) {
    let occurs = codes.occurring(values.count());
    let present = (0..values.count()).filter(|&code| occurs[code]);
    let mut order: Vec<(Value, usize)> = match &values {
        Values::Numbers(numbers) => {
            let present = present.filter(|&code| !numbers[code].is_nan());
            present.map(|code| (Value::Number(numbers[code] + 0.0), code)).collect()
        }
        Values::Words(words) => {
            let spellings: Vec<_> = present.clone().map(|code| &*words[code]).collect();
            Value::of_all(spellings).into_iter().zip(present).collect()
        }
    };
    order.sort_unstable();

    let groups: Vec<_> = order.chunk_by(|a, b| a.0 == b.0).collect();
    let missing_code = groups.len() as u32;
    let mut new_codes = vec![missing_code; values.count() + 1];
    for (new, group) in (0..).zip(&groups) {
        group.iter().for_each(|&(_, old)| new_codes[old] = new);
    }
    // Of several spellings, the one that was listed first names the value.
    let firsts = groups.iter().map(|group| group[0].1);
    let kept = match &values {
        Values::Numbers(numbers) => Values::Numbers(firsts.map(|at| numbers[at] + 0.0).collect()),
        Values::Words(words) => Values::Words(firsts.map(|at| words[at].clone()).collect()),
    };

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

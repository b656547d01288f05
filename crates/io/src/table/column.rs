//! What one column holds: measurements, a few categories, or something that no learner should see.

use std::collections::BTreeMap;

use ndarray::ArrayView1;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Frame;
use super::cells::word_index;
use super::dialect::{could_group_thousands, finite};
use super::value::{Value, folded, is_missing, truth};
use crate::text::{listed, quoted};
use crate::{Error, Result};

/// The most categories that a feature may have.
const MAX_CATEGORIES: usize = 256;
/// With more distinct values than this, numbers among words are not category names.
const MAX_MIXED: usize = 16;
/// With fewer rows than this, distinct values do not mark an identifier.
const MIN_IDENTIFIED: usize = 5;

/// One column of a [`Frame`].
pub(super) struct Column<'a> {
    pub(super) frame: &'a Frame,
    /// Its place in the file.
    pub(super) position: usize,
    pub(super) cells: ArrayView1<'a, f64>,
    /// `false` only if every cell is a number.
    pub(super) has_words: bool,
}

/// A column as indices into its distinct values, which are sorted.
pub(super) struct Levels {
    /// Each value as it is first spelled.
    pub(super) names: Vec<String>,
    pub(super) codes: Vec<u32>,
}

impl Levels {
    fn first_row(&self, level: usize) -> usize {
        self.codes.iter().position(|&code| code as usize == level).expect("every level occurs")
    }
}

impl Column<'_> {
    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        self.frame.header.error(cause).in_column(self.frame.header.title(self.position))
    }

    fn error_at(&self, row: usize, cause: impl std::fmt::Display) -> Error {
        match self.frame.lines.get(row) {
            Some(&line) => self.error(cause).at_line(line as usize),
            None => self.error(cause).at_row(row),
        }
    }

    fn first_word(&self, wanted: impl Fn(&str) -> bool) -> Option<(usize, &str)> {
        let words = self.frame.words.all();
        let cells = self.cells.iter().enumerate().take(if self.has_words { usize::MAX } else { 0 });
        let mut found = cells.filter_map(|(row, &cell)| Some((row, &*words[word_index(cell)?])));
        found.find(|(_, word)| wanted(word))
    }

    pub(super) fn check_complete(&self) -> Result<()> {
        let Some((row, mark)) = self.first_word(is_missing) else { return Ok(()) };
        let found = if mark.is_empty() { "empty".into() } else { quoted(mark) };
        let cause =
            format!("a value is missing (the cell is {found}); fill it in or remove the row");
        Err(self.error_at(row, cause))
    }

    /// Fails at the first cell that is neither a number nor a truth value.
    pub(super) fn check_numeric(&self) -> Result<()> {
        self.check_complete()?;
        self.first_word(|word| truth(word).is_none())
            .map_or(Ok(()), |(row, word)| Err(self.not_a_number(row, word)))
    }

    fn not_a_number(&self, row: usize, word: &str) -> Error {
        let hint = match word.contains(|c: char| c.is_numeric()) {
            true => {
                "; write plain digits, with one kind of decimal mark and no units or thousands separators"
            }
            false => ", though the column holds numbers",
        };
        self.error_at(row, format!("{} is not a number{hint}", quoted(word)))
    }

    /// The column's levels, or `None` if there are more than `limit`.
    pub(super) fn levels(&self, limit: usize) -> Option<Levels> {
        let (mut seen, mut spellings) = (FxHashMap::default(), Vec::new());
        let mut codes = Vec::new();
        for &cell in &self.cells {
            codes.push(*seen.entry(cell.to_bits()).or_insert_with(|| {
                spellings.push(self.frame.words.spelling(cell));
                spellings.len() as u32 - 1
            }));
            // One value has only so many spellings.
            if spellings.len() > 2 * limit + 16 {
                return None;
            }
        }
        let mut order: Vec<_> = spellings.iter().map(|text| Value::of(text)).zip(0..).collect();
        order.sort_unstable();
        let (mut names, mut level_of) = (Vec::new(), vec![0; spellings.len()]);
        for (level, same) in (0..).zip(order.chunk_by(|a, b| a.0 == b.0)) {
            names.push(spellings[same[0].1].to_string());
            same.iter().for_each(|&(_, spelling): &(_, usize)| level_of[spelling] = level);
        }
        codes.iter_mut().for_each(|code| *code = level_of[*code as usize]);
        (names.len() <= limit).then_some(Levels { names, codes })
    }

    /// The categories of a feature, or `None` if it holds numbers with more than `few` values.
    pub(super) fn categories(&self, few: usize) -> Result<Option<Levels>> {
        self.check_complete()?;
        let Some((row, word)) = self.first_word(|_| true) else {
            self.check_numbers_identify_nothing()?;
            return Ok(self.levels(few));
        };
        let is_grouped = |word: &str| {
            could_group_thousands(word, ',') && finite(&word.replace(',', "")).is_some()
        };
        if let Some((row, word)) = self.first_word(is_grouped) {
            return Err(self.not_a_number(row, word));
        }
        let rows = self.cells.len();
        let levels = self.levels(MAX_CATEGORIES);
        let distinct = levels.as_ref().map_or(usize::MAX, |levels| levels.names.len());
        let identifies =
            distinct > MAX_CATEGORIES || rows >= MIN_IDENTIFIED && 10 * distinct > 9 * rows;
        let numbers = self.cells.iter().filter(|cell| !cell.is_nan()).count();
        let dressed = || self.first_word(|word| !is_dressed_number(word)).is_none();
        if (identifies || distinct > MAX_MIXED) && (2 * numbers > rows || dressed()) {
            return Err(self.not_a_number(row, word));
        }
        match levels {
            Some(levels) if !identifies => self.check_typing(&levels).map(|()| Some(levels)),
            Some(_) => Err(self.identifier("nearly every row has its own text")),
            None => Err(self.identifier(&format!("it has over {MAX_CATEGORIES} different texts"))),
        }
    }

    /// Refuses what looks like a slip: a rare word among numbers, or a rare twin of a common word.
    pub(super) fn check_typing(&self, levels: &Levels) -> Result<()> {
        let mut counts = vec![0; levels.names.len()];
        levels.codes.iter().for_each(|&code| counts[code as usize] += 1);
        let first_word =
            levels.names.partition_point(|name| matches!(Value::of(name), Value::Number(_)));
        let words: usize = counts[first_word..].iter().sum();
        let numeric = levels.names.iter().any(|name| finite(name).is_some());
        if numeric && words > 0 && (words == 1 || 20 * words < levels.codes.len()) {
            return Err(self.not_a_number(levels.first_row(first_word), &levels.names[first_word]));
        }
        // Letters and genotypes (Aa, aa) differ by case alone, and mean it.
        let mut twins = FxHashMap::default();
        for level in (first_word..counts.len()).filter(|&at| levels.names[at].chars().count() > 2) {
            let Some(twin) = twins.insert(folded(&levels.names[level]), level) else { continue };
            let (rare, common) =
                if counts[level] < counts[twin] { (level, twin) } else { (twin, level) };
            if 2 * counts[rare] < counts[common] {
                let (odd, usual) = (quoted(&levels.names[rare]), quoted(&levels.names[common]));
                let cause = format!("{odd} looks like {usual}; spell them alike, or clearly apart");
                return Err(self.error_at(levels.first_row(rare), cause));
            }
        }
        Ok(())
    }

    /// Refuses codes that are only one class when taken as numbers, such as 1.1 and 1.10.
    pub(super) fn check_codes(&self, levels: &Levels) -> Result<()> {
        let numbers: Vec<_> = levels.names.iter().map(|name| finite(name)).collect();
        if let Some(level) = numbers.iter().position(|n| n.is_some_and(|n| n.abs() >= 53f64.exp2()))
        {
            let cause = "a class number this large loses digits; put a letter before it";
            return Err(self.error_at(levels.first_row(level), cause));
        }
        for (row, (&cell, &code)) in self.cells.iter().zip(&levels.codes).enumerate() {
            let name = &levels.names[code as usize];
            if numbers[code as usize].is_some_and(|n| n.fract() != 0.0)
                && self.frame.words.spelling(cell) != *name
            {
                let (odd, usual) = (quoted(&self.frame.words.spelling(cell)), quoted(name));
                let cause = format!(
                    "{odd} and {usual} are one number; spell them alike, or put a letter before both"
                );
                return Err(self.error_at(row, cause));
            }
        }
        Ok(())
    }

    /// Whole numbers that never repeat identify rows if they leave no gaps, or are named so.
    fn check_numbers_identify_nothing(&self) -> Result<()> {
        let mut seen = FxHashSet::default();
        let distinct =
            self.cells.iter().all(|cell| cell.fract() == 0.0 && seen.insert(cell.to_bits()));
        if !distinct || self.cells.len() < MIN_IDENTIFIED {
            return Ok(());
        }
        let span = self.cells.fold(f64::MIN, |a, &b| a.max(b))
            - self.cells.fold(f64::MAX, |a, &b| a.min(b));
        let name = self.frame.header.names.as_ref().map_or("", |names| &names[self.position]);
        let last_word = name.rsplit([' ', '_', '.', '-']).next().unwrap_or("").to_lowercase();
        let named = ["id", "index", "idx", "key"].contains(&&*last_word)
            || name.ends_with("Id")
            || name.ends_with("ID");
        if named || span + 1.0 == self.cells.len() as f64 {
            return Err(self.identifier("every row has its own number"));
        }
        Ok(())
    }

    fn identifier(&self, evidence: &str) -> Error {
        let title = self.frame.header.title(self.position);
        self.error(format!(
            "this is an identifier and not a feature: {evidence}; leave it out with --ignore {title}"
        ))
    }

    /// Each row's index among `known` levels, which a training table had.
    pub(super) fn recode(&self, known: &[String]) -> Result<Vec<u32>> {
        self.check_complete()?;
        let level_of: BTreeMap<_, _> = known.iter().map(|name| Value::of(name)).zip(0..).collect();
        let mut seen = FxHashMap::default();
        let recode = |(row, &cell): (usize, &f64)| {
            let spelling = || self.frame.words.spelling(cell);
            let level = seen
                .entry(cell.to_bits())
                .or_insert_with(|| level_of.get(&Value::of(&spelling())).copied());
            level.ok_or_else(|| {
                let (value, known) = (quoted(&spelling()), listed(known));
                self.error_at(row, format!("the model knows {known} here, but not {value}"))
            })
        };
        self.cells.iter().enumerate().map(recode).collect()
    }
}

/// A number with a unit, a currency sign or thousands separators, such as `5.1 cm` or `$1,200`.
fn is_dressed_number(word: &str) -> bool {
    let bare = word.trim_start_matches(|c: char| !c.is_alphanumeric());
    let bare = bare.trim_end_matches(|c: char| !c.is_numeric());
    !bare.is_empty()
        && bare.chars().all(|c| c.is_numeric() || c.is_whitespace() || ".,'".contains(c))
}

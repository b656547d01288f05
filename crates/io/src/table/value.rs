//! What a cell means: a number, a word or a gap, however it is spelled.

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

use super::dialect::finite;

/// The text of a cell's content: doubled quotes are single, and accents are composed.
pub(crate) fn word(content: &str) -> String {
    let text = content.replace("\"\"", "\"");
    if text.is_ascii() { text } else { text.nfc().collect() }
}

/// A name without its case, spacing and width, to compare with what someone else typed.
pub(crate) fn folded(name: &str) -> String {
    let kept = name.trim_end_matches('.').nfkc().filter(|&c| !c.is_whitespace() && c != '_');
    kept.flat_map(char::to_lowercase).collect()
}

/// Whether a cell is empty, or holds what programs write for a missing or infinite number.
pub(crate) fn is_missing(cell: &str) -> bool {
    const MARKS: [&str; 12] =
        ["", "?", "na", "n/a", "<na>", "#n/a", "nan", "-nan", "null", "inf", "-inf", "infinity"];
    let spreadsheet_error = cell.len() > 4 && cell.starts_with('#') && cell.ends_with(['!', '?']);
    spreadsheet_error || MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// The truth value that a word spells, in any case.
pub(crate) fn truth(word: &str) -> Option<bool> {
    let is = |words: [&str; 2]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    (is(["true", "yes"]) || is(["false", "no"])).then(|| is(["true", "yes"]))
}

/// What two spellings must share to be one value: `1`, `+1`, `1.0`, `TRUE` and `yes` do.
///
/// Numbers sort by size, before all words.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<'a> {
    Number(f64),
    Word(&'a str),
}

impl<'a> Value<'a> {
    pub(crate) fn of(spelling: &'a str) -> Self {
        let number = finite(spelling).or_else(|| truth(spelling).map(f64::from));
        // Adding zero turns −0 into 0.
        number.map_or(Self::Word(spelling), |number| Self::Number(number + 0.0))
    }
}

impl Ord for Value<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Word(a), Self::Word(b)) => a.cmp(b),
            (Self::Number(_), Self::Word(_)) => Ordering::Less,
            (Self::Word(_), Self::Number(_)) => Ordering::Greater,
        }
    }
}

impl PartialOrd for Value<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value<'_> {}

//! What a piece of text spells, when two spellings are one value, and in which order values come.

use std::borrow::Cow;

use hardcase_core::Error;
use hardcase_core::text::quoted;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use crate::times;

/// 2⁵³, the least whole number that `f64` cannot tell from the next one.
pub const FIRST_INEXACT: f64 = (1_u64 << 53) as f64;

/// The finite number that `text` spells, with a decimal point.
#[inline]
pub fn number(text: &str) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|x: &f64| x.is_finite())
}

/// The number that `text` spells, where `inf`, padding and the typographic minus sign count too.
pub(crate) fn real(text: &str) -> Option<f64> {
    let text = text.trim();
    let (sign, size) = text.strip_prefix('−').map_or((1.0, text), |size| (-1.0, size));
    fast_float2::parse(size).ok().filter(|x: &f64| !x.is_nan()).map(|size: f64| sign * size)
}

/// The whole number of up to 38 digits that `text` spells.
pub fn whole(text: &str) -> Option<i128> {
    plain(text.trim()).parse().ok()
}

/// The truth value that `word` spells: `true`, `yes`, `false` or `no`, in any case.
pub fn truth(word: &str) -> Option<bool> {
    let among = |words: [&str; 2]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    (among(["true", "yes"]) || among(["false", "no"])).then(|| among(["true", "yes"]))
}

/// The number that `text` spells, where a truth value is 0 or 1.
pub fn number_or_truth(text: &str) -> Option<f64> {
    number(text).or_else(|| truth(text).map(f64::from))
}

/// Whether `text` is empty, or is what programs write for a missing value, such as `NA` or
/// `#DIV/0!`. `Na` and `none` are ordinary words, as they are to pandas.
pub fn is_usual_gap(text: &str) -> bool {
    const IN_ANY_CASE: [&str; 8] = ["", "?", "n/a", "<na>", "#n/a", "nan", "-nan", "null"];
    let is_spreadsheet_error =
        text.len() > 4 && text.starts_with('#') && text.ends_with(['!', '?']);
    is_spreadsheet_error
        || ["NA", "None"].contains(&text)
        || IN_ANY_CASE.iter().any(|mark| mark.eq_ignore_ascii_case(text))
}

/// A name in lower case, without spaces, underscores or a final full stop, and with full-width
/// letters made ordinary. Names that someone typed are compared in this form.
pub(crate) fn folded(name: &str) -> String {
    let name = name.trim_end_matches('.');
    let mut folded = if name.is_ascii() {
        name.to_lowercase()
    } else {
        name.nfkc().flat_map(char::to_lowercase).collect()
    };
    folded.retain(|c| !c.is_whitespace() && c != '_');
    folded
}

/// Whether the names are 0, 1, 2, … or 1, 2, 3, …
pub fn counts_up<T: AsRef<str>>(names: &[T]) -> bool {
    let from = |first| names.iter().zip(first..).all(|(name, at)| name.as_ref().parse() == Ok(at));
    from(0_usize) || from(1)
}

/// A number without a leading `+`, and without a fraction that is all zeros.
fn plain(number: &str) -> &str {
    let whole = number.split_once('.').filter(|(_, zeros)| zeros.bytes().all(|b| b == b'0'));
    whole.map_or(number, |(whole, _)| whole).trim_start_matches('+')
}

/// What two spellings must share to be one category, and the key by which categories are sorted.
///
/// `1`, `+1` and `1.0` are one value. `1.1` and `1.10` are two, as are `1` and `01`, since they may
/// be versions or codes. Numbers sort by size, before all words, which sort by code point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value<'a> {
    /// The [`sort_key`] of a number, and `i64::MAX` for a word.
    size: i64,
    text: &'a str,
}

impl<'a> Value<'a> {
    /// The value of one spelling, in which `yes` is a word like any other.
    pub fn of(spelling: &'a str) -> Self {
        match number(spelling) {
            Some(0.0) => Self { size: 0, text: "0" },
            Some(number) => Self { size: sort_key(number), text: plain(spelling) },
            None => Self { size: i64::MAX, text: spelling },
        }
    }

    /// The values of all the spellings in one column. If each is 0, 1 or a truth value, then `yes`
    /// and `TRUE` are the value 1. Beside any other word, such as `maybe`, they stay words.
    pub fn of_all(spellings: &[&'a str]) -> Vec<Self> {
        let are_bits = are_bits(spellings);
        spellings
            .iter()
            .map(|text| Self::of(if are_bits { as_digit(text) } else { text }))
            .collect()
    }
}

/// An integer that sorts as `number` does. −0 has the key of 0.
pub(crate) fn sort_key(number: f64) -> i64 {
    let size = number.abs().to_bits() as i64;
    if number < 0.0 { -size } else { size }
}

fn are_bits<T: AsRef<str>>(spellings: &[T]) -> bool {
    spellings.iter().all(|text| matches!(number_or_truth(text.as_ref()), Some(0.0 | 1.0)))
}

/// `0` or `1` for a truth value, and any other word as it is.
fn as_digit(word: &str) -> &str {
    truth(word).map_or(word, |bit| if bit { "1" } else { "0" })
}

/// One spelling for all the ways of writing a number that `f64` holds exactly.
fn by_size(text: &str) -> Option<String> {
    number(text).filter(|x| x.abs() < FIRST_INEXACT).map(|x| (x + 0.0).to_string())
}

/// Says so, if two of the sorted `categories` are one number, as `1.1` and `1.10` are.
pub(crate) fn one_number_twice(categories: &[String]) -> Option<String> {
    let is_one = |[a, b]: &&[String; 2]| by_size(a).is_some_and(|size| Some(size) == by_size(b));
    let [first, second] = categories.array_windows().find(is_one)?;
    Some(format!("{} and {} may be one number, or two codes", quoted(first), quoted(second)))
}

/// Finds spellings among known ones, which another file or program may have written differently.
#[derive(Clone, Debug)]
pub struct Lookup<'a> {
    exact: FxHashMap<&'a str, usize>,
    /// Reduces a spelling to the form in which it is compared, if it has no exact match.
    reduce: fn(&str) -> Cow<str>,
    /// The place of each reduced form, or `None` where two known spellings share it.
    reduced: FxHashMap<Cow<'a, str>, Option<usize>>,
}

impl<'a> Lookup<'a> {
    /// Indexes the `known` names of classes. Failing an exact match, numbers match by size, `yes`
    /// matches 1, and case and spacing do not count.
    pub fn new<T: AsRef<str>>(known: &'a [T]) -> Self {
        Self::reducing(known, |name| by_size(as_digit(name)).unwrap_or_else(|| folded(name)).into())
    }

    /// Indexes the `known` categories of a column. Case counts, as in the genotypes `Aa` and `aa`.
    /// Numbers match by size, unless the spellings to be found are `declared` categories.
    pub(crate) fn of_categories(known: &'a [String], declared: bool) -> Self {
        Self::reducing(
            known,
            match (are_bits(known), declared) {
                (true, _) => |text| by_size(as_digit(text)).map_or(text.into(), Cow::from),
                (false, false) => {
                    |text| by_size(text).map_or(Value::of(text).text.into(), Cow::from)
                }
                (false, true) => |text| Value::of(text).text.into(),
            },
        )
    }

    fn reducing<T: AsRef<str>>(known: &'a [T], reduce: fn(&str) -> Cow<str>) -> Self {
        let known = known.iter().map(AsRef::as_ref).zip(0..);
        let mut reduced = FxHashMap::default();
        for (text, place) in known.clone() {
            reduced.entry(reduce(text)).and_modify(|found| *found = None).or_insert(Some(place));
        }
        Self { exact: known.collect(), reduce, reduced }
    }

    /// The place of `spelling` among the known ones.
    pub fn find(&self, spelling: &str) -> Option<usize> {
        self.exact
            .get(spelling)
            .copied()
            .or_else(|| *self.reduced.get(&*(self.reduce)(spelling))?)
    }

    /// The place of each of `names`.
    ///
    /// # Errors
    /// The names that are not known, or whose place an earlier one took.
    pub fn find_all<T: AsRef<str>>(&self, names: &[T]) -> Result<Vec<usize>, Vec<String>> {
        let mut taken = FxHashSet::default();
        let mut places = Vec::new();
        let mut strays = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            match self.find(name).filter(|&place| taken.insert(place)) {
                Some(place) => places.push(place),
                None => strays.push(name.to_owned()),
            }
        }
        if strays.is_empty() { Ok(places) } else { Err(strays) }
    }
}

/// The error for `word` where a number is needed.
pub(crate) fn not_a_number(word: &str) -> Error {
    let advice =
        "; write plain digits, with one kind of decimal mark and no units or thousands separators";
    let advice = if word.contains(char::is_numeric) && times::date(word, Some(true)).is_none() {
        advice
    } else {
        ""
    };
    Error::data(format!("{} is not a number{advice}", quoted(word)))
}

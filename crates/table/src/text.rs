//! What a column of text holds: numbers, ordered values or categories.
//!
//! This is the only inference, for the cells of a file and for strings in memory alike. A column
//! takes the first type that every cell spells. Text that is nearly of one type has two readings,
//! measurements with a slip or categories, and is refused unless its column is declared.

use hardcase_core::text::quoted;
use hardcase_core::{Error, Result};
use rustc_hash::FxHashMap;

use crate::value::{
    FIRST_INEXACT, is_usual_gap, not_a_number, number, one_number_twice, real, whole,
};
use crate::{Column, Ordered, Scale, Values, times};

/// The most values that a column of numbers beside words may take and still pass for categories,
/// such as 0, 1, 2 and `3+`. Rating scales and coded answers have fewer.
pub(crate) const MAX_MIXED_VALUES: usize = 16;
/// The fewest digits in a string of bits that is refused. Shorter ones, such as the months `01` and
/// `10`, are ordinary numbers.
const MIN_BITS: usize = 4;
/// The number of evenly spaced rows that decide what most of a column holds. It gives a share to ±6%.
const SAMPLED_ROWS: usize = 250;

/// Gives a column of text its type. Any other column is returned as it is. If the text is from a
/// `file`, an error suggests the option that only a file has.
pub(crate) fn inferred(column: Column, file: bool) -> Result<Column> {
    let Some(words) = column.text() else { return Ok(column) };
    let refusal = |error: Error| column.error(as_categories(error));
    let Some(values) = measurements(words).map_err(refusal)? else {
        if !words.is_empty() && present(words).all(times::has_short_year) {
            let date = quoted(present(words).next().unwrap_or_default());
            let cause = format!("{date} may be a code, or a date that lacks its century");
            return Err(refusal(Error::data(cause + "; write dates as 2024-01-31")));
        }
        return check_for_strays(&column, file).map(|()| column);
    };
    if let Some(cause) = code_among_numbers(words) {
        return Err(refusal(Error::data(cause)));
    }
    Ok(column.with_values(values))
}

/// The numbers or ordered values that `words` spell, if each spells one or is a gap.
pub(crate) fn measurements(words: &[String]) -> Result<Option<Values>> {
    let cell = |word: &String| real(word).or(is_usual_gap(word.trim()).then_some(f64::NAN));
    if let Some(numbers) = words.iter().map(cell).collect::<Option<Vec<_>>>() {
        let is_large = numbers.iter().any(|x| x.abs() >= FIRST_INEXACT);
        if !(is_large && present(words).all(|word| whole(word).is_some())) {
            return Ok(Some(Values::Numbers(numbers)));
        }
        let ticks = words.iter().map(|word| whole(word).unwrap_or(crate::ordered::GAP));
        return Ok(Some(Values::Ordered(Ordered::new(Scale::Whole, ticks.collect()))));
    }
    let read = |scale| Ordered::parse(scale, words, None).transpose();
    Ok(Scale::OF_TIMES.iter().find_map(read).transpose()?.map(Values::Ordered))
}

fn present(words: &[String]) -> impl Iterator<Item = &str> {
    words.iter().map(|word| word.trim()).filter(|word| !is_usual_gap(word))
}

/// Says why, if leading zeros show that these numbers may be codes, which lose something as numbers.
fn code_among_numbers(words: &[String]) -> Option<String> {
    let is_padded = |word: &&str| word.len() > 1 && word.starts_with('0') && whole(word) > Some(0);
    let length = present(words).find(|word| is_padded(word) && !word.contains('.'))?.len();
    let is_bits = |word: &str| word.len() == length && word.trim_matches(['0', '1']).is_empty();
    if length >= MIN_BITS && present(words).all(is_bits) {
        return Some(format!(
            "it holds strings of {length} bits; put a space or a comma between the bits, so that \
             each is a column"
        ));
    }
    one_number_twice(words)
}

/// Refuses a column of text in which most rows are numbers, or times of one kind, and some are not.
pub(crate) fn check_for_strays(column: &Column, file: bool) -> Result<()> {
    let Some(words) = column.text() else { return Ok(()) };
    let codes = column.distinct().1;
    let rows = (0..column.rows()).step_by(column.rows().div_ceil(SAMPLED_ROWS).max(1));
    let mut sample = FxHashMap::<_, usize>::default();
    for word in rows.filter_map(|row| words.get(codes.get(row))).map(|word| word.trim()) {
        *sample.entry(word).or_default() += usize::from(!is_usual_gap(word));
    }
    let mostly = |fits: &dyn Fn(&str) -> bool| {
        let fitting =
            sample.iter().filter(|(word, _)| word.contains(char::is_numeric) && fits(word));
        2 * fitting.map(|(_, count)| count).sum::<usize>() > sample.values().sum()
    };
    let is_few = words.len() <= MAX_MIXED_VALUES;
    let is_dressed =
        if is_few { present(words).any(is_grouped_number) } else { mostly(&is_dressed_number) };

    let fits = |scale: &Scale, word: &str, way| scale.parse(word, Some(way)).is_some();
    let scales = [Scale::Whole].into_iter().chain(Scale::OF_TIMES);
    let mut readings = scales.flat_map(|scale| [(scale.clone(), true), (scale, false)]);
    let usual = readings.find(|(scale, way)| is_dressed || mostly(&|word| fits(scale, word, *way)));
    let Some((scale, way)) = usual else { return Ok(()) };
    let is_stray = |word: &str| !is_usual_gap(word.trim()) && !fits(&scale, word, way);
    // Among few values, a word that repeats or is an open range is a category of its own.
    let is_meant =
        |(word, count): (&String, usize)| is_stray(word) && (count > 1 || is_open_range(word));
    if is_few && !is_dressed && words.iter().zip(codes.counts(words.len())).any(is_meant) {
        return Ok(());
    }
    let Some((row, word)) = column.first_word(is_stray) else { return Ok(()) };
    let cause = format!("{} is not {}, though most of the column is", quoted(&word), scale.noun());
    let error = match word.contains(char::is_numeric) {
        true if scale == Scale::Whole => as_categories(not_a_number(&word)),
        false if file => Error::data(cause)
            .with_hint("missing", format!("{} takes it as a missing value", quoted(&word))),
        _ => as_categories(Error::data(cause)),
    };
    Err(column.error(error.at_row(row)))
}

/// Adds the hint that declares the column. [`Header::error_in`](crate::Header::error_in) names it.
pub(crate) fn as_categories(error: Error) -> Error {
    error.with_hint("categorical", "takes each value as a category")
}

/// Whether `word` is a number, perhaps with a unit, a currency sign or thousands separators, as
/// `5.1 cm` and `$1,200` are.
fn is_dressed_number(word: &str) -> bool {
    let bare = word.trim_start_matches(|c: char| !c.is_alphanumeric());
    let bare = bare.trim_end_matches(|c: char| !c.is_numeric());
    number(word).is_some()
        || !bare.is_empty()
            && bare.chars().all(|c| c.is_numeric() || c.is_whitespace() || ".,'".contains(c))
}

/// Whether `word` is a number with thousands commas, such as `1,200`. The list `1,2` is not.
fn is_grouped_number(word: &str) -> bool {
    word.split_once(',').is_some_and(|(_, rest)| rest.find([',', '.']).unwrap_or(rest.len()) == 3)
        && number(&word.replace(',', "")).is_some()
}

/// Whether `word` is a range with one end, such as `3+` or `>= 3`.
fn is_open_range(word: &str) -> bool {
    number(word.trim_end_matches('+').trim_start_matches(['<', '>', '≤', '≥', '=', ' '])).is_some()
}

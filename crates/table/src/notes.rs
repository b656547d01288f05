//! What a report says about the columns of a table.

use hardcase_core::text::{counted, listed};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::text::MAX_MIXED_VALUES;
use crate::value::{folded, number};
use crate::{Column, Reading, Scale, times};

/// Notes the first two categories that differ only in case, spacing or a final full stop. They stay
/// apart. Words of one or two letters, such as the genotypes `Aa` and `aa`, get no note.
pub(crate) fn note_alike(columns: &[Column], reading: &mut Reading) {
    let alike = |column: &Column| {
        let mut seen = FxHashMap::default();
        let mut words = column.text()?.iter().filter(|word| word.chars().count() > 2);
        let pair = words.find_map(|word| Some([seen.insert(folded(word), word)?, word]))?;
        let name = Some(column.name()).filter(|name| !name.is_empty());
        let place = name.map(|name| format!(", in {}", listed([name]))).unwrap_or_default();
        Some(format!("kept apart the similar spellings {}{place}", listed(pair)))
    };
    columns.par_iter().find_map_first(alike).into_iter().for_each(|note| reading.note(note));
}

/// Notes which features have gaps, and what was inferred where that is not plain from the text.
pub(crate) fn note_features(features: &[Column], reading: &mut Reading) {
    let mut note = |what: &str, wanted: &dyn Fn(&Column) -> bool| {
        let names = listed(features.iter().filter(|feature| wanted(feature)).map(Column::name));
        if !names.is_empty() {
            reading.note(format!("{what}, in {names}"));
        }
    };
    let missing = counted(features.iter().map(Column::missing).sum(), "missing value");
    note(&missing, &|feature| feature.missing() > 0);
    note("dates, times or durations keep their order", &|feature| {
        feature.ordered().is_some_and(|values| Scale::OF_TIMES.contains(values.scale()))
    });
    note("dates beside words are categories", &|feature| {
        let words = feature.text().filter(|words| words.len() <= MAX_MIXED_VALUES);
        words.unwrap_or_default().iter().any(|word| times::date(word, Some(true)).is_some())
    });
    // Numbers sort before words, so the first category shows whether there are any numbers.
    note("numbers beside words are categories", &|feature| {
        let first = feature.text().and_then(<[String]>::first);
        first.is_some_and(|first| number(first).is_some()) && feature.numbers().is_err()
    });
}

//! A column of class labels.

use hardcase_core::{Error, Result};
use hardcase_cube::Bits;

use crate::text::{as_categories, check_for_strays, measurements};
use crate::value::{is_usual_gap, one_number_twice, real, truth};
use crate::{Coded, Coding, Column, Values, cuts};

/// Labels with more distinct values than this are doubted, if they hardly repeat or are numbers that
/// do not count from 0 or 1. Benchmarks with over 20 classes, such as CIFAR-100, do count so.
const FEW_CLASSES: usize = 20;
/// The most distinct numbers that pass for classes in a column that is the label only because it is
/// last, and the most fractions in any column. Ten is enough for digits.
const FEW_GUESSED_CLASSES: usize = 10;

/// The class of every row.
///
/// Classes are sorted: numbers by size, then words by code point. `1`, `+1` and `1.0` are one
/// class. Where there are no others, so are `1`, `true` and `yes`, and `0`, `false` and `no`.
/// [`Column::with_class_order`] gives them another order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    classes: Vec<String>,
    indices: Vec<usize>,
    is_ordered: bool,
}

impl Labels {
    /// The most classes that a column may have.
    pub const MAX_CLASSES: usize = 10_000;

    /// Takes each value of `column` as a class.
    ///
    /// # Errors
    /// If a cell is missing, or there are more than [`MAX_CLASSES`](Self::MAX_CLASSES) values.
    pub fn new(column: &Column) -> Result<Self> {
        let (classes, codes) = column.classes();
        if let Some((row, _)) = codes.first(|code| code == classes.len()) {
            return Err(column.error(Error::data("a label is missing").at_row(row)));
        }
        if classes.len() > Self::MAX_CLASSES {
            let cause =
                format!("the labels take over {} values, which is the limit", Self::MAX_CLASSES);
            return Err(column.error(another_column(Error::limit(cause))));
        }
        let is_ordered = column.ordered().is_some()
            || classes.iter().all(|class| real(class).is_some() || truth(class).is_some());
        Ok(Self { classes, indices: codes.iter().collect(), is_ordered })
    }

    /// The classes `0` and `1`, whether or not both occur.
    pub(crate) fn of_bits(bits: &Bits) -> Self {
        Self {
            classes: vec!["0".into(), "1".into()],
            indices: bits.iter().map(usize::from).collect(),
            is_ordered: true,
        }
    }

    /// The names of the classes, each as the table first spells it.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Each row's index into [`classes`](Self::classes).
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// Whether the classes are numbers, truth values, ranges or other values that have an order.
    pub fn is_ordered(&self) -> bool {
        self.is_ordered
    }

    /// The number of rows in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        self.indices.iter().for_each(|&class| counts[class] += 1);
        counts
    }
}

/// Adds the hint that the labels may be elsewhere.
pub(crate) fn another_column(error: Error) -> Error {
    error.with_hint("label", "chooses another column")
}

/// Prepares text to be labels, which keep their spelling. As in a feature, `NA` among numbers is a
/// gap, and another stray word is refused. If the text is from a `file`, an error suggests the
/// option that only a file has.
pub(crate) fn of_text(column: Column, file: bool) -> Result<Column> {
    let Some(words) = column.text() else { return Ok(column) };
    if let Some(cause) = one_number_twice(words) {
        return Err(column.error(as_categories(Error::data(cause))));
    }
    // `None` is not taken for a gap, since it may be a class, as in None, 1, 2.
    let is_gap = |word: &str| is_usual_gap(word) && word != "None";
    let are_numbers = words.iter().any(|word| real(word).is_some())
        && words.iter().all(|word| real(word).is_some() || is_gap(word));
    check_for_strays(&column, file)?;
    Ok(if are_numbers { column.without_words(is_gap) } else { column })
}

/// The labels as measurements, unless they may well be classes: words, declared categories, or few
/// numbers.
pub(crate) fn as_measurements(column: &Column) -> Option<Column> {
    let parsed = column.text().and_then(|words| measurements(words).ok()?);
    let column = parsed.into_iter().fold(column.clone(), Column::with_values);
    let few = match &*column.distinct().0 {
        Values::Words(_) => return None,
        Values::Numbers(numbers) if numbers.iter().any(|x| x.fract() != 0.0) => FEW_GUESSED_CLASSES,
        _ => FEW_CLASSES,
    };
    (!column.is_declared() && column.distinct().0.count() > few).then_some(column)
}

/// The `measurements` as classes, each of which is one of so many `ranges` of about equal size.
pub(crate) fn cut(measurements: &Column, ranges: usize) -> Result<Column> {
    let ranges = ranges.clamp(2, Coding::MAX_LEVELS - 1);
    let Coded { coding, codes } = Coding::cut_by(measurements, |all| cuts::evenly(all, ranges))?;
    Ok(Column::of_ranks(measurements.name(), coding.names(), codes.into_owned()))
}

/// Refuses labels that may as well be measurements or identifiers, unless they are declared. The
/// limits are stricter for a `guess`: a column that was chosen only because it is last.
pub(crate) fn check_are_classes(column: &Column, guess: bool) -> Result<()> {
    let refusal = |cause: String| {
        Err(column.error(match guess {
            true => Error::data(format!("this last column would be the labels, but {cause}"))
                .with_hint("label", "chooses the column"),
            false => Error::data(cause).with_hint("categorical", "takes each value as a class"),
        }))
    };
    let rows = column.rows() - column.missing();
    if guess && column.name().is_empty() {
        return refusal("it has no name".into());
    } else if guess && 4 * column.missing() > column.rows() {
        return refusal("over a quarter of its cells are missing".into());
    }
    let values = column.distinct().0;
    let count = values.count();
    if column.is_declared() || count <= 2 {
        return Ok(());
    }
    let parsed = column.text().and_then(|words| measurements(words).ok()?);
    let few = if guess { FEW_GUESSED_CLASSES } else { FEW_CLASSES };
    let is_measured = match parsed.as_ref().unwrap_or(&values) {
        Values::Numbers(numbers) if numbers.iter().any(|x| x.fract() != 0.0 && !x.is_nan()) => {
            guess || count > FEW_GUESSED_CLASSES || numbers.iter().any(|x| x.is_infinite())
        }
        // Classes are numbered from 0 or 1, and a sample may lack up to half of them.
        Values::Numbers(numbers) if !guess && (0.0..=1.0).contains(&numbers[0]) => {
            count > few && numbers[count - 1] >= 2.0 * count as f64
        }
        Values::Numbers(_) | Values::Ordered(_) => count > few,
        Values::Words(_) => false,
    };
    if is_measured {
        refusal(format!("its {count} values may be measurements, and not classes"))
    } else if count > FEW_CLASSES && 2 * count > rows {
        refusal(format!("its {count} values in {rows} rows may be identifiers, and not classes"))
    } else {
        Ok(())
    }
}

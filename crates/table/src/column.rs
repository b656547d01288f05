//! One named column of numbers, ordered values or categories.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use hardcase_core::text::quoted;
use hardcase_core::{Error, Result};
use rustc_hash::FxHashMap;

use crate::codes::{self, Codes, NumberCoder, Values};
use crate::value::{Lookup, is_usual_gap, not_a_number, real, truth};
use crate::{Ordered, Scale};

/// Numbers that take at most this many values are held as codes, however few the rows. It covers the ten
/// that get a level each in a search, with a gap and a −0 beside them.
const ALWAYS_CODED: usize = 12;

/// A named column of numbers, [ordered values](Ordered) or categories. Any cell may be missing.
///
/// A column that takes few values, and at most 256 with the missing one, holds one byte a cell. Any
/// other holds four, or eight for numbers that `f32` would round.
///
/// ```
/// use hardcase_table::Column;
///
/// let dose = Column::new("dose", [2.5, f64::NAN, 0.5, 2.5]);
/// assert_eq!((dose.is_categorical(), dose.missing()), (false, 1));
/// assert_eq!(dose.bytes(), Some(&[1, 2, 0, 1][..]));
/// ```
#[derive(Clone, Debug)]
pub struct Column {
    name: String,
    cells: Cells,
    missing: usize,
    /// Whether the user declared the values to be categories, so that nothing is inferred or checked.
    declared: bool,
    /// The place of each value among the classes, if the caller gave them an order of its own.
    class_ranks: Option<Arc<FxHashMap<String, usize>>>,
}

#[derive(Clone, Debug)]
enum Cells {
    Doubles(Vec<f64>),
    Singles(Vec<f32>),
    /// The values are sorted and distinct, and each occurs. The code after the last means missing.
    Coded(Values, Codes),
}

impl Column {
    /// The column in which each row holds the one of `values` that its entry of `codes` points to.
    /// If the user `declared` the values to be categories, no type is later inferred for them.
    pub(crate) fn coded(values: &Values, codes: Codes, declared: bool) -> Self {
        let (values, codes, missing) = codes::normalise(values, codes, declared);
        Self { declared, ..Self::of_cells(Cells::Coded(values, codes), missing) }
    }

    /// The same column with one of `values` in place of each of its distinct values.
    pub(crate) fn with_values(self, values: Values) -> Self {
        let codes = self.distinct().1.into_owned();
        match (values, codes) {
            (Values::Numbers(mut numbers), codes @ Codes::Wide(_)) => {
                numbers.push(f64::NAN);
                Self::new(self.name, codes.map(&numbers))
            }
            (values, codes) => Self::from_codes(self.name, values, codes),
        }
    }

    fn of_cells(cells: Cells, missing: usize) -> Self {
        Self { name: String::new(), cells, missing, declared: false, class_ranks: None }
    }

    /// The same column under another name.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Declares that the values are categories with no order, whatever they look like.
    #[must_use]
    pub fn into_categorical(self) -> Self {
        let (values, codes) = match self.cells {
            Cells::Coded(values, codes) => (values, codes),
            _ => {
                let (values, codes) = self.distinct();
                (values.into_owned(), codes.into_owned())
            }
        };
        let cells = Cells::Coded(Values::Words(values.spellings().into_owned()), codes);
        Self { cells, declared: true, ..self }
    }

    /// Makes [`classes`](Self::classes) list the values in this `order`, for a caller that sorts them
    /// in its own way. Unless `order` names each value exactly once, it has no effect.
    #[must_use]
    pub fn with_class_order(self, order: Vec<String>) -> Self {
        let ranks: FxHashMap<_, _> = order.into_iter().zip(0..).collect();
        let is_complete = !ranks.is_empty() && {
            let names = self.distinct().0.spellings().into_owned();
            names.len() == ranks.len() && names.iter().all(|name| ranks.contains_key(name))
        };
        Self { class_ranks: is_complete.then(|| ranks.into()), ..self }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of cells.
    pub fn rows(&self) -> usize {
        match &self.cells {
            Cells::Doubles(cells) => cells.len(),
            Cells::Singles(cells) => cells.len(),
            Cells::Coded(_, codes) => codes.rows(),
        }
    }

    /// The number of missing cells.
    pub fn missing(&self) -> usize {
        self.missing
    }

    /// Whether the cell in `row` is missing.
    pub fn is_missing(&self, row: usize) -> bool {
        match &self.cells {
            Cells::Doubles(cells) => cells[row].is_nan(),
            Cells::Singles(cells) => cells[row].is_nan(),
            Cells::Coded(values, codes) => codes.get(row) == values.count(),
        }
    }

    /// Whether the column holds categories with no order, or text that no table has read yet.
    pub fn is_categorical(&self) -> bool {
        self.categories().is_some()
    }

    pub(crate) fn is_declared(&self) -> bool {
        self.declared
    }

    /// The distinct words, if the column holds text that was not declared to be categories.
    pub(crate) fn text(&self) -> Option<&[String]> {
        self.categories().filter(|_| !self.declared)
    }

    /// The distinct values, if the column holds ordered values.
    pub fn ordered(&self) -> Option<&Ordered> {
        match &self.cells {
            Cells::Coded(Values::Ordered(values), _) => Some(values),
            _ => None,
        }
    }

    /// The categories, if the column [is categorical](Self::is_categorical), sorted as
    /// [`Value`](crate::value::Value)s are.
    pub fn categories(&self) -> Option<&[String]> {
        match &self.cells {
            Cells::Coded(Values::Words(words), _) => Some(words),
            _ => None,
        }
    }

    /// The distinct numbers in increasing order, if the column holds numbers at one byte a cell.
    pub fn few_numbers(&self) -> Option<&[f64]> {
        match &self.cells {
            Cells::Coded(Values::Numbers(numbers), Codes::Narrow(_)) => Some(numbers),
            _ => None,
        }
    }

    /// Each row's index into the [`distinct`](Self::distinct) values, if the column holds one byte a
    /// cell. The index after the last is missing.
    pub fn bytes(&self) -> Option<&[u8]> {
        match &self.cells {
            Cells::Coded(_, Codes::Narrow(codes)) => Some(codes),
            _ => None,
        }
    }

    /// The distinct values in order, and each row's index into them, whatever the column holds. The
    /// index after the last is missing. Only a column of many numbers has to be sorted for this.
    pub fn distinct(&self) -> (Cow<'_, Values>, Cow<'_, Codes>) {
        match &self.cells {
            Cells::Coded(values, codes) => (Cow::Borrowed(values), Cow::Borrowed(codes)),
            _ => {
                let numbers = self.numbers().expect("it holds numbers").into_owned();
                let rows = Codes::Wide((0..numbers.len() as u32).collect());
                let (values, codes, _) = codes::normalise(&Values::Numbers(numbers), rows, false);
                (Cow::Owned(values), Cow::Owned(codes))
            }
        }
    }

    /// The distinct values as the names of classes, and each row's index into them. They are sorted
    /// unless the column was given a [class order](Self::with_class_order). The index after the last
    /// is missing.
    pub fn classes(&self) -> (Vec<String>, Cow<'_, Codes>) {
        let (values, codes) = self.distinct();
        let names = values.spellings();
        let mut order = Vec::from_iter(0..names.len());
        if let Some(ranks) = &self.class_ranks {
            order.sort_by_key(|&code| ranks.get(&names[code]));
        }
        if order.is_sorted() {
            return (names.into_owned(), codes);
        }
        let mut classes = vec![names.len() as u32; names.len() + 1];
        (0..).zip(&order).for_each(|(class, &code)| classes[code] = class);
        let names = order.iter().map(|&code| names[code].clone()).collect();
        (names, Cow::Owned(Codes::Wide(codes.map(&classes))))
    }

    /// Every cell as a number, with NaN where it is missing. A truth value is 0 or 1.
    ///
    /// # Errors
    /// At the first cell that holds anything else, such as a word or a date.
    pub fn numbers(&self) -> Result<Cow<'_, [f64]>> {
        let (values, codes) = match &self.cells {
            Cells::Doubles(cells) => return Ok(cells.into()),
            Cells::Singles(cells) => return Ok(cells.iter().map(|&x| f64::from(x)).collect()),
            Cells::Coded(values, codes) => (values, codes),
        };
        let mut numbers = match values {
            Values::Numbers(numbers) => numbers.clone(),
            _ => {
                let read = |word: &str| real(word).or_else(|| truth(word).map(f64::from));
                let read =
                    |word: &str| read(word).or(is_usual_gap(word.trim()).then_some(f64::NAN));
                let numbers: Option<_> = values.spellings().iter().map(|word| read(word)).collect();
                numbers.ok_or_else(|| {
                    let stray = self.first_word(|word| read(word).is_none());
                    let (row, word) = stray.expect("one was not read");
                    self.error(not_a_number(&word).at_row(row))
                })?
            }
        };
        numbers.push(f64::NAN);
        Ok(codes.map(&numbers).into())
    }

    /// Calls `put` with the number in each of `rows`, without copying the column. An ordered value
    /// gives its [distance](Ordered::distance) from the median one, and a gap or a category gives NaN.
    ///
    /// # Panics
    /// If there are no such rows.
    #[inline]
    pub fn for_each_number(&self, rows: Range<usize>, mut put: impl FnMut(f64)) {
        match &self.cells {
            Cells::Doubles(cells) => cells[rows].iter().for_each(|&x| put(x)),
            Cells::Singles(cells) => cells[rows].iter().for_each(|&x| put(x.into())),
            Cells::Coded(Values::Numbers(numbers), codes) => {
                rows.for_each(|row| put(numbers.get(codes.get(row)).copied().unwrap_or(f64::NAN)));
            }
            Cells::Coded(Values::Ordered(values), codes) => rows.for_each(|row| {
                put(values.ticks().get(codes.get(row)).map_or(f64::NAN, |&at| values.distance(at)));
            }),
            Cells::Coded(Values::Words(_), _) => rows.for_each(|_| put(f64::NAN)),
        }
    }

    /// Each row's place among the `known` categories of another column, or `None` where the cell is
    /// missing or is not among them. A number or a date matches in any spelling.
    pub fn places_among(&self, known: &[String]) -> Vec<Option<u32>> {
        let (values, codes) = self.distinct();
        let mut known = Cow::Borrowed(known);
        if let Some(scale) = self.ordered().map(Ordered::scale).filter(|&on| *on != Scale::Whole) {
            let respell = |word: &String| scale.parse(word, None).map(|tick| scale.spell(tick));
            known =
                known.iter().map(|word| respell(word).unwrap_or_else(|| word.clone())).collect();
        }
        let known = Lookup::of_categories(&known, self.declared);
        let names = values.spellings();
        let places = names.iter().map(|name| known.find(name).map(|place| place as u32));
        codes.map(&Vec::from_iter(places.chain([None])))
    }

    /// The cells in `rows`, in that order.
    ///
    /// # Panics
    /// If there is no such row.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let column = match &self.cells {
            Cells::Doubles(cells) => Self::of_doubles(rows.iter().map(|&row| cells[row]).collect()),
            Cells::Singles(cells) => Self::of_singles(rows.iter().map(|&row| cells[row]).collect()),
            Cells::Coded(values, codes) => Self::coded(values, codes.select(rows), self.declared),
        };
        Self {
            declared: self.declared,
            class_ranks: self.class_ranks.clone(),
            ..column.named(&self.name)
        }
    }

    /// Makes missing every cell that holds one of these numbers.
    #[must_use]
    pub fn without_numbers(self, marks: &[f64]) -> Self {
        if marks.is_empty() {
            return self;
        }
        let blank = |&x: &f64| if marks.contains(&x) { f64::NAN } else { x };
        let column = match self.cells {
            Cells::Doubles(cells) => Self::of_doubles(cells.iter().map(blank).collect()),
            Cells::Singles(cells) => {
                Self::of_doubles(cells.iter().map(|&x| blank(&x.into())).collect())
            }
            Cells::Coded(Values::Numbers(numbers), codes) => {
                Self::from_codes("", Values::Numbers(numbers.iter().map(blank).collect()), codes)
            }
            Cells::Coded(..) => {
                return self.without_words(|word| word.parse().is_ok_and(|x| marks.contains(&x)));
            }
        };
        Self { cells: column.cells, missing: column.missing, ..self }
    }

    /// Makes missing every cell for whose spelling `is_mark` is true.
    #[must_use]
    pub(crate) fn without_words(self, is_mark: impl Fn(&str) -> bool) -> Self {
        let (values, codes) = self.distinct();
        let kept = |(code, word): (u32, &String)| if is_mark(word) { u32::MAX } else { code };
        let recoded: Vec<_> = (0..).zip(&*values.spellings()).map(kept).chain([u32::MAX]).collect();
        if !recoded[..values.count()].contains(&u32::MAX) {
            return self;
        }
        let column = Self::coded(&values, codes.map(&recoded).into(), self.declared);
        Self { cells: column.cells, missing: column.missing, ..self }
    }

    /// The first row whose spelling satisfies `wanted`, and that spelling. Marks of a missing value,
    /// such as `NA`, are passed over.
    pub(crate) fn first_word(&self, wanted: impl Fn(&str) -> bool) -> Option<(usize, String)> {
        let (values, codes) = self.distinct();
        let words = values.spellings();
        let is_wanted = |word: &String| !is_usual_gap(word.trim()) && wanted(word);
        let (row, code) = codes.first(|code| words.get(code).is_some_and(is_wanted))?;
        Some((row, words[code].clone()))
    }

    /// Checks that no cell is infinite, for a learner that adds numbers up.
    ///
    /// # Errors
    /// At the first cell that is.
    pub fn check_finite(&self) -> Result<()> {
        // Unlike `all`, a fold has no early exit, and so is vectorised.
        let is_clean = match &self.cells {
            Cells::Doubles(cells) => cells.iter().fold(true, |all, x| all & !x.is_infinite()),
            Cells::Singles(cells) => cells.iter().fold(true, |all, x| all & !x.is_infinite()),
            Cells::Coded(Values::Numbers(numbers), _) => numbers.iter().all(|x| x.is_finite()),
            Cells::Coded(..) => true,
        };
        if is_clean {
            return Ok(());
        }
        let numbers = self.numbers()?;
        let row = numbers.iter().position(|x| x.is_infinite()).expect("one is infinite");
        let error = Error::data(format!("{} is not a finite number", numbers[row])).at_row(row);
        let effect = format!("\"{}\" takes it as a missing value", numbers[row]);
        Err(self.error(error.with_hint("missing", effect)))
    }

    /// Names this column as the place of `error`.
    pub(crate) fn error(&self, error: Error) -> Error {
        error.in_column(quoted(&self.name))
    }

    /// A column of one byte a cell if the numbers take few values, and otherwise as `many` stores them.
    fn compact<T: Copy + Into<f64>>(cells: Vec<T>, many: fn(Vec<T>) -> Cells) -> Self {
        // Codes save nothing unless values repeat, since each value takes eight bytes and is sorted.
        let most = (cells.len() / 8).clamp(ALWAYS_CODED, 256) as u32;
        let mut coder = NumberCoder::default();
        let code = |&cell: &T| {
            let number: f64 = cell.into();
            let code = coder.code(if number.is_nan() { f64::NAN } else { number });
            (code < most).then_some(code as u8)
        };
        if let Some(codes) = cells.iter().map(code).collect::<Option<Vec<u8>>>() {
            return Self::from_codes("", Values::Numbers(coder.into_numbers()), codes);
        }
        let missing = cells.iter().filter(|&&cell| cell.into().is_nan()).count();
        Self::of_cells(many(cells), missing)
    }

    pub(crate) fn of_doubles(cells: Vec<f64>) -> Self {
        Self::compact(cells, |cells| {
            if cells.iter().all(|&x| f64::from(x as f32) == x || x.is_nan()) {
                Cells::Singles(cells.iter().map(|&x| x as f32).collect())
            } else {
                Cells::Doubles(cells)
            }
        })
    }

    pub(crate) fn of_singles(cells: Vec<f32>) -> Self {
        Self::compact(cells, Cells::Singles)
    }
}

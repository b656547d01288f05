//! The ways to build a column.

use hardcase_cube::Bits;
use rustc_hash::FxHashMap;

use crate::ordered::{GAP, RANK_STEP};
use crate::value::FIRST_INEXACT;
use crate::{Codes, Column, Ordered, Scale, Values};

impl Column {
    /// A column of numbers, truth values or text. `None` and NaN are missing.
    ///
    /// A [`Table`](crate::Table) infers what text holds, as it does for the cells of a file.
    pub fn new<T: Cell>(name: impl Into<String>, cells: impl Into<Vec<T>>) -> Self {
        T::column(cells.into()).named(name)
    }

    /// A column given as indices into `values`, as pandas and polars hold categories.
    ///
    /// The values may come in any order, repeat or never occur. A code past the last is missing, and
    /// so is one that stands for NaN. Words are text, as in [`new`](Self::new).
    pub fn from_codes(name: impl Into<String>, values: Values, codes: impl Into<Codes>) -> Self {
        Self::coded(&values, codes.into(), false).named(name)
    }

    /// A column of categories with no order, given as in [`from_codes`](Self::from_codes). Each of
    /// the `names` is a category of its own, whatever it spells.
    pub fn of_categories(
        name: impl Into<String>,
        names: Vec<String>,
        codes: impl Into<Codes>,
    ) -> Self {
        Self::coded(&Values::Words(names), codes.into(), true).named(name)
    }

    /// A column of categories that are ordered as their `names` are. A model keeps all the names, so
    /// one that no row has here still has its place in another table.
    pub fn of_ranks(name: impl Into<String>, names: Vec<String>, codes: impl Into<Codes>) -> Self {
        let ticks = (0..names.len() as i128).map(|rank| rank * RANK_STEP).collect();
        let values = Values::Ordered(Ordered::new(Scale::Ranks(names), ticks));
        Self::coded(&values, codes.into(), true).named(name)
    }

    /// A column of dates, times of day or durations. Each cell counts units of `unit` nanoseconds,
    /// from the point that `scale` names, as NumPy and Arrow do.
    ///
    /// ```
    /// use hardcase_table::{Column, Scale};
    ///
    /// let days = Column::of_times("day", Scale::Date, 86_400_000_000_000, [Some(19_753), None]);
    /// assert_eq!(days.classes().0, ["2024-01-31"]);
    /// ```
    pub fn of_times(
        name: impl Into<String>,
        scale: Scale,
        unit: i64,
        cells: impl IntoIterator<Item = Option<i64>>,
    ) -> Self {
        let tick = |count: i64| i128::from(count) * i128::from(unit);
        of_ticks(scale, cells.into_iter().map(|cell| cell.map(tick))).named(name)
    }

    /// A column of the numbers 0 and 1.
    pub fn of_bits(name: impl Into<String>, bits: &Bits) -> Self {
        Self::new(name, bits.iter().map(u8::from).collect::<Vec<_>>())
    }
}

/// The type of the cells that [`Column::new`] takes: a number, `bool`, a string, or an `Option` of one.
pub trait Cell: Sized {
    /// A column of these cells, with no name yet.
    fn column(cells: Vec<Self>) -> Column;
}

impl Cell for f64 {
    fn column(cells: Vec<Self>) -> Column {
        Column::of_doubles(cells)
    }
}

impl Cell for f32 {
    fn column(cells: Vec<Self>) -> Column {
        Column::of_singles(cells)
    }
}

impl Cell for Option<f64> {
    fn column(cells: Vec<Self>) -> Column {
        f64::column(cells.into_iter().map(|cell| cell.unwrap_or(f64::NAN)).collect())
    }
}

/// Each byte is its own code, so the vector is not copied.
impl Cell for u8 {
    fn column(cells: Vec<Self>) -> Column {
        let largest = cells.iter().copied().max().unwrap_or(0);
        Column::from_codes("", Values::Numbers((0..=largest).map(f64::from).collect()), cells)
    }
}

impl Cell for Option<bool> {
    fn column(cells: Vec<Self>) -> Column {
        let codes: Vec<u8> = cells.into_iter().map(|cell| cell.map_or(2, u8::from)).collect();
        Column::from_codes("", Values::Words(vec!["false".into(), "true".into()]), codes)
    }
}

impl Cell for Option<&str> {
    fn column(cells: Vec<Self>) -> Column {
        let mut seen = FxHashMap::default();
        let mut words = Vec::new();
        let mut code = |word| {
            *seen.entry(word).or_insert_with(|| {
                words.push(String::from(word));
                words.len() as u32 - 1
            })
        };
        let codes: Vec<u32> = cells.iter().map(|cell| cell.map_or(u32::MAX, &mut code)).collect();
        Column::from_codes("", Values::Words(words), codes)
    }
}

impl Cell for Option<String> {
    fn column(cells: Vec<Self>) -> Column {
        Cell::column(cells.iter().map(Option::as_deref).collect())
    }
}

fn of_ticks(scale: Scale, ticks: impl Iterator<Item = Option<i128>>) -> Column {
    let ticks: Vec<_> = ticks.map(|tick| tick.unwrap_or(GAP)).collect();
    let rows: Vec<_> = (0..ticks.len() as u32).collect();
    Column::from_codes("", Values::Ordered(Ordered::new(scale, ticks)), rows)
}

/// Whole numbers are numbers if `f64` holds them all exactly, and otherwise ordered values.
macro_rules! whole_numbers {
    ($($type:ty),*) => {$(
        impl Cell for Option<$type> {
            fn column(cells: Vec<Self>) -> Column {
                if cells.iter().flatten().all(|&cell| (cell as f64).abs() < FIRST_INEXACT) {
                    Cell::column(cells.iter().map(|cell| cell.map(|x| x as f64)).collect())
                } else {
                    of_ticks(Scale::Whole, cells.iter().map(|cell| cell.map(|x| x as i128)))
                }
            }
        }
    )*};
}
whole_numbers!(i8, i16, i32, i64, i128, u8, u16, u32, u64, usize);

macro_rules! never_missing {
    ($($type:ty),*) => {$(
        impl Cell for $type {
            fn column(cells: Vec<Self>) -> Column {
                Cell::column(cells.into_iter().map(Some).collect())
            }
        }
    )*};
}
never_missing!(i8, i16, i32, i64, i128, u16, u32, u64, usize, bool, &str, String);

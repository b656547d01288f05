//! The columns of a NumPy array of numbers, in any order in memory.

use std::borrow::Cow;

use hardcase_core::prefer_huge_pages;
use hardcase_jobs::table::{Cell, Column, Values};
use numpy::ndarray::{ArrayView2, Axis};
use numpy::{Element, PyArray2, PyArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

/// The rows that are copied at a time, so that a strip's part of them stays in cache.
const TILE_ROWS: usize = 128;
const CACHE_LINE: usize = 64;
/// The byte of a missing cell.
const MISSING: u8 = u8::MAX;

/// A few columns that one thread converts.
pub(crate) type Strip<'a> = Box<dyn Fn() -> Vec<Column> + Sync + 'a>;

/// Some columns of an array, which Python's other users of the borrow flags cannot write meanwhile.
pub(crate) trait Block {
    fn strips(&self) -> Vec<Strip<'_>>;
}

impl<T: Number> Block for (numpy::PyReadonlyArray2<'_, T>, Vec<usize>) {
    fn strips(&self) -> Vec<Strip<'_>> {
        let array = self.0.as_array();
        // In row-major order, neighbouring columns share cache lines, so they are read together.
        let strips = self.1.chunks(CACHE_LINE / size_of::<T>());
        strips.map(|strip| Box::new(move || columns(array, strip)) as Strip).collect()
    }
}

/// These `columns` of a two-dimensional `array`.
pub(crate) fn block<'py>(
    array: &Bound<'py, PyAny>,
    columns: Vec<usize>,
) -> PyResult<Box<dyn Block + 'py>> {
    macro_rules! try_each {
        ($($type:ty),*) => {$(
            if let Ok(array) = array.cast::<PyArray2<$type>>() {
                return Ok(Box::new((array.try_readonly()?, columns)));
            }
        )*};
    }
    try_each!(f64, i64, f32, u8, i8, i32, i16, u16, u32, u64);
    Err(PyTypeError::new_err("expected an array of real numbers"))
}

fn columns<T: Number>(array: ArrayView2<T>, wanted: &[usize]) -> Vec<Column> {
    let in_place = wanted.iter().map(|&at| array.column(at).to_slice());
    if let Some(slices) = in_place.collect::<Option<Vec<_>>>() {
        return slices.into_iter().map(|cells| T::to_column(cells.into())).collect();
    }
    let mut copies = Vec::from_iter(wanted.iter().map(|_| room_for(array.nrows())));
    for tile in array.axis_chunks_iter(Axis(0), TILE_ROWS) {
        for (copy, &at) in copies.iter_mut().zip(wanted) {
            let cells = tile.column(at);
            copy.extend((0..cells.len()).map(|row| cells[row]));
        }
    }
    copies.into_iter().map(|cells| T::to_column(cells.into())).collect()
}

fn room_for<T>(cells: usize) -> Vec<T> {
    let mut room = Vec::with_capacity(cells);
    prefer_huge_pages(room.spare_capacity_mut());
    room
}

trait Number: Cell + Element + Copy {
    fn to_f64(self) -> f64;

    /// What `Column::new` gives. Small whole numbers, such as genotypes, are spared its hashing.
    fn to_column(cells: Cow<[Self]>) -> Column {
        let small = [0.0, -128.0].into_iter().find_map(|least| small_whole_numbers(&cells, least));
        small.unwrap_or_else(|| match cells {
            Cow::Owned(cells) => Column::new("", cells),
            Cow::Borrowed(cells) => {
                let mut copy = room_for(cells.len());
                copy.extend_from_slice(cells);
                Column::new("", copy)
            }
        })
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}
numbers!(f64, i64, f32, i32, i16, u16, u32, u64);

impl Number for u8 {
    fn to_f64(self) -> f64 {
        self.into()
    }

    fn to_column(cells: Cow<[Self]>) -> Column {
        Column::new("", cells)
    }
}

impl Number for i8 {
    fn to_f64(self) -> f64 {
        self.into()
    }

    fn to_column(cells: Cow<[Self]>) -> Column {
        let bytes = Vec::from_iter(cells.iter().map(|cell| cell.cast_unsigned()));
        match bytes.is_ascii() {
            true => Column::new("", bytes),
            false => small_whole_numbers(&cells, -128.0).unwrap_or_else(|| Column::new("", cells)),
        }
    }
}

/// The column, if each cell is NaN or one of the 255 whole numbers from `least` on.
fn small_whole_numbers<T: Number>(cells: &[T], least: f64) -> Option<Column> {
    // Adding 2⁵² leaves a whole number in the low bits. Unlike a cast, that vectorises.
    const SHIFT: f64 = (1_u64 << 52) as f64;
    if cells.first().is_some_and(|cell| cell.to_f64().fract().abs() > 0.0) {
        return None;
    }
    let mut bytes = Vec::with_capacity(cells.len());
    for chunk in cells.chunks(1024) {
        let mut all_fit = true;
        bytes.extend(chunk.iter().map(|cell| {
            let number = cell.to_f64();
            let byte = (number + (SHIFT - least)).to_bits() as u8;
            all_fit &= number.is_nan() | (byte != MISSING) & (f64::from(byte) + least == number);
            if number.is_nan() { MISSING } else { byte }
        }));
        if !all_fit {
            return None;
        }
    }
    let count = bytes.iter().map(|byte| byte.wrapping_add(1)).max().unwrap_or(0);
    let numbers = (0..count).map(|byte| f64::from(byte) + least).collect();
    Some(Column::from_codes("", Values::Numbers(numbers), bytes))
}

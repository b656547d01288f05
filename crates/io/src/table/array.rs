//! A `.npy` array, or a data set's split folder, as columns.

use hardcase_core::Control;
use hardcase_core::text::counted;
use hardcase_table::{Column, Frame, Header, Reading, Request, Values};
use rayon::prelude::*;

use super::growing::{Growing, Words};
use super::options::TableOptions;
use super::transpose::{self, PADDING, TILE_ROWS};
use crate::limits::out_of_memory;
use crate::npy::Npy;
use crate::{Error, Input, Result};

/// The cells that are read at a time, unless a few rows have more.
const BLOCK_CELLS: usize = 1 << 17;

pub(super) fn read(mut input: Input, options: &TableOptions, request: &Request) -> Result<Frame> {
    options.check_array(&input)?;
    let label_file = input.labels.take();
    let npy = Npy::open(input)?;
    let Npy { rows, columns: width, .. } = npy;
    let file = npy.file.clone();
    let header = match label_file {
        Some(_) => Header::unnamed(width + 1).with_separate_labels("y.npy"),
        None => Header::unnamed(width),
    };
    let header = header.in_file(&file);
    let positions: Vec<_> = (request.choose)(&header)?.iter().map(|one| one.position).collect();
    let mut is_wanted = vec![false; width + 1];
    positions.iter().for_each(|&position| is_wanted[position] = true);

    let mut all = columns(npy, &is_wanted[..width], &request.control)?;
    if let Some(path) = label_file.filter(|_| is_wanted[width]) {
        let labels = Npy::open(Input::open(&path)?)?;
        let shape = (labels.rows, labels.columns);
        if shape != (rows, 1) {
            let cause = format!("its shape is {shape:?}, but x.npy needs {rows} labels");
            return Err(Error::of_file(path.display(), cause));
        }
        all.extend(columns(labels, &[true], &request.control)?);
    }
    let marks = options.missing_numbers();
    let take =
        |&position: &usize| all[position].take().expect("it was wanted").without_numbers(&marks);
    let columns = positions.iter().map(take).collect();
    let size = format!("{}, {}", counted(rows, "row"), counted(header.width(), "column"));
    let reading = Reading::new(file, format!("{size} (NumPy)"));
    Ok(Frame { header, columns, positions, rows, lines: Vec::new(), reading })
}

/// Each column of the array, if it is wanted.
fn columns(mut npy: Npy, is_wanted: &[bool], control: &Control) -> Result<Vec<Option<Column>>> {
    let is_signed = npy.element == "i1";
    let columns = if is_signed || ["u1", "b1"].contains(&&*npy.element) {
        let column = |bytes: Vec<u8>| match is_signed && !bytes.is_ascii() {
            true => {
                let numbers = (0..=u8::MAX).map(|byte| f64::from(byte.cast_signed())).collect();
                Column::from_codes("", Values::Numbers(numbers), bytes)
            }
            false => Column::new("", bytes),
        };
        let read = if npy.is_by_column { bytes_by_column } else { bytes_by_row };
        read(&mut npy, is_wanted, control)?.into_par_iter().map(|bytes| bytes.map(column)).collect()
    } else {
        let mut large = Words::default();
        let columns = numbers(&mut npy, is_wanted, &mut large, control)?;
        let finish = |column: Growing| column.finish(&large, |_| false, |_| None);
        let mut finished = columns.into_par_iter().map(finish).collect::<Vec<_>>().into_iter();
        is_wanted.iter().map(|&wanted| if wanted { finished.next() } else { None }).collect()
    };
    npy.finish()?;
    Ok(columns)
}

/// The wanted columns of a column-major array of bytes.
fn bytes_by_column(
    npy: &mut Npy,
    is_wanted: &[bool],
    control: &Control,
) -> Result<Vec<Option<Vec<u8>>>> {
    let column = |&wanted: &bool| {
        let mut bytes = Vec::new();
        // A stream may promise more rows than it has, so room is made as they arrive.
        while bytes.len() < npy.rows {
            control.check()?;
            let (start, rows) = (bytes.len(), BLOCK_CELLS.min(npy.rows - bytes.len()));
            bytes.try_reserve(rows).map_err(|_| out_of_memory(&npy.file))?;
            bytes.resize(start + rows, 0);
            npy.read_bytes(&mut bytes[start..])?;
        }
        Ok(wanted.then_some(bytes))
    };
    is_wanted.iter().map(column).collect()
}

/// The wanted columns of a row-major array of bytes, which need only be transposed.
fn bytes_by_row(
    npy: &mut Npy,
    is_wanted: &[bool],
    control: &Control,
) -> Result<Vec<Option<Vec<u8>>>> {
    let width = npy.columns;
    let mut columns: Vec<_> = is_wanted.iter().map(|&wanted| wanted.then(Vec::new)).collect();
    let block_rows = BLOCK_CELLS.div_ceil(width).next_multiple_of(TILE_ROWS);
    let mut block = vec![0; block_rows * width + PADDING];
    for first in (0..npy.rows).step_by(block_rows) {
        control.check()?;
        let rows = block_rows.min(npy.rows - first);
        npy.read_bytes(&mut block[..rows * width])?;
        let room = if npy.is_complete { npy.rows - first } else { rows };
        let reserved = columns.iter_mut().flatten().try_for_each(|column| column.try_reserve(room));
        reserved.map_err(|_| out_of_memory(&npy.file))?;
        for top in (0..rows).step_by(TILE_ROWS) {
            transpose::append(&block[top * width..], TILE_ROWS.min(rows - top), &mut columns);
        }
    }
    Ok(columns)
}

/// The wanted columns of any array. A whole number that `f64` would round is kept in `large`.
fn numbers(
    npy: &mut Npy,
    is_wanted: &[bool],
    large: &mut Words,
    control: &Control,
) -> Result<Vec<Growing>> {
    let exact = &mut |number: i128| large.large(number);
    let mut columns = vec![Growing::default(); is_wanted.iter().filter(|&&wanted| wanted).count()];
    let expected_rows = if npy.is_complete { npy.rows } else { 0 };
    let mut block = [Vec::new()];
    if npy.is_by_column {
        let mut unfilled = columns.iter_mut();
        for &wanted in is_wanted {
            control.check()?;
            block[0].clear();
            npy.read_numbers(npy.rows, &mut block[0], exact)?;
            if let Some(column) = if wanted { unfilled.next() } else { None } {
                column
                    .extend(block[0].iter().copied(), npy.rows)
                    .map_err(|_| out_of_memory(&npy.file))?;
            }
        }
        return Ok(columns);
    }
    let block_rows = BLOCK_CELLS.div_ceil(npy.columns).max(16);
    for first in (0..npy.rows).step_by(block_rows) {
        control.check()?;
        block[0].clear();
        npy.read_numbers(block_rows.min(npy.rows - first) * npy.columns, &mut block[0], exact)?;
        if columns.len() < npy.columns {
            let mut wanted = is_wanted.iter().cycle();
            block[0].retain(|_| wanted.next() == Some(&true));
        }
        Growing::extend_all(&mut columns, &block, expected_rows)
            .map_err(|_| out_of_memory(&npy.file))?;
    }
    Ok(columns)
}

//! NumPy's `.npy` arrays, of any plain numeric type, as `f64`.

use std::io::Read;
use std::ops::Range;

use ndarray::{Array2, ShapeBuilder};
use ndarray_npy::npy::header::Header;

use crate::table::{MAX_CELLS, MAX_COLUMNS, make_room};
use crate::{Error, Input, Result};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses longer headers.
const MAX_HEADER: usize = 10_000;

/// Whether `input` is a `.npy` file.
pub(crate) fn is_npy(input: &Input) -> bool {
    input.peek().starts_with(MAGIC)
}

/// Reads a one- or two-dimensional `.npy` array in row-major order; a vector is one column.
///
/// Takes booleans, integers and floats of any width, byte order and memory order. Memory is
/// claimed as the data arrives, whatever the header says.
pub fn read_npy(input: Input) -> Result<Array2<f64>> {
    let name = input.name().to_owned();
    read(input).map_err(|cause| Error::new(name, cause))
}

fn read(input: Input) -> Result<Array2<f64>, String> {
    check_header(input.peek())?;
    let mut stream = input.into_stream();
    let header = Header::from_reader(&mut stream)
        .map_err(|_| "the .npy header is damaged, or of an unknown version")?;
    let (rows, columns) = match header.shape[..] {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        _ => return Err(format!("the array has shape {:?}; reshape it to 2-D", header.shape)),
    };
    if rows == 0 || columns == 0 {
        return Err("the array is empty".into());
    }
    let cells = rows.saturating_mul(columns);
    if cells > MAX_CELLS || columns > MAX_COLUMNS {
        return Err(format!(
            "the header claims {rows} × {columns} cells; the limits are {MAX_CELLS} cells and \
             {MAX_COLUMNS} columns"
        ));
    }
    let code = header.type_descriptor.as_string().map_or("", String::as_str);
    let (size, decode) = decoder(code).ok_or_else(|| {
        format!("the array has type {code:?}; save booleans, integers or floats instead")
    })?;

    let (mut values, mut bytes) = (Vec::new(), vec![0; size << 13]);
    while values.len() < cells {
        let bytes = &mut bytes[..size * (cells - values.len()).min(1 << 13)];
        stream.read_exact(bytes).map_err(|cause| {
            format!("the data ends before the {rows} × {columns} cells that it claims ({cause})")
        })?;
        if code.starts_with('>') {
            bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        make_room(&mut values, bytes.len() / size)?;
        decode(bytes, &mut values);
    }
    if stream.read(&mut [0]).is_ok_and(|more| more > 0) {
        return Err("bytes follow the array; was it saved more than once to this file?".into());
    }
    let shape = (rows, columns).set_f(header.layout.is_fortran());
    let array = Array2::from_shape_vec(shape, values).expect("all cells were read");
    Ok(if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() })
}

/// Where the elements of `column` are in a file that [`read_npy`] has accepted.
pub(crate) fn column_spans(file: &[u8], column: usize) -> Vec<Range<usize>> {
    let mut data = file;
    let header = Header::from_reader(&mut data).expect("the file was read before");
    let (rows, columns) = (header.shape[0], header.shape.get(1).copied().unwrap_or(1));
    let (first, size) = (file.len() - data.len(), data.len() / (rows * columns));
    let place =
        |row| if header.layout.is_fortran() { column * rows + row } else { row * columns + column };
    (0..rows).map(|row| first + place(row) * size).map(|start| start..start + size).collect()
}

/// The library trusts the header's length, and its parser is exponential in nested brackets.
fn check_header(start: &[u8]) -> Result<(), &'static str> {
    let (length, rest) = match start.strip_prefix(MAGIC).ok_or("this is not a .npy file")? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [_, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return Err("the .npy header is cut short"),
    };
    let text = rest.get(..length as usize).filter(|text| text.len() <= MAX_HEADER);
    let text = text.ok_or("the .npy header is cut short or too long")?;
    if text.iter().filter(|byte| b"{[(".contains(byte)).count() > 2 {
        return Err("the array has named fields; save a plain array of numbers instead");
    }
    Ok(())
}

type Decode = fn(&[u8], &mut Vec<f64>);

/// The size of an element, and what appends little-endian elements to a vector.
fn decoder(code: &str) -> Option<(usize, Decode)> {
    macro_rules! from {
        ($type:ty, $convert:expr) => {
            (size_of::<$type>(), |bytes, values| {
                let elements = bytes.as_chunks().0.iter();
                values.extend(elements.map(|&bytes| <$type>::from_le_bytes(bytes)).map($convert))
            })
        };
    }
    Some(match code.strip_prefix(['<', '>', '|', '=']).unwrap_or(code) {
        "b1" => from!(u8, |x| f64::from(x != 0)),
        "i1" => from!(i8, f64::from),
        "i2" => from!(i16, f64::from),
        "i4" => from!(i32, f64::from),
        "i8" => from!(i64, |x| x as f64),
        "u1" => from!(u8, f64::from),
        "u2" => from!(u16, f64::from),
        "u4" => from!(u32, f64::from),
        "u8" => from!(u64, |x| x as f64),
        "f2" => from!(u16, from_half),
        "f4" => from!(f32, f64::from),
        "f8" => from!(f64, f64::from),
        _ => return None,
    })
}

/// IEEE 754 binary16: a sign, five bits of exponent with bias 15, and ten of fraction.
fn from_half(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff);
    let size = match i32::from(bits >> 10 & 0x1f) {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}

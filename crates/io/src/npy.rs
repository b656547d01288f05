//! NumPy's `.npy` arrays, of any plain numeric type.

use std::io::Read;
use std::ops::Range;

use hardcase_table::value::FIRST_INEXACT;
use ndarray::{Array2, ShapeBuilder};
use ndarray_npy::npy::header::Header;

use crate::limits::{check_size, out_of_memory};
use crate::{Error, Input, Result};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses longer headers.
const MAX_HEADER: usize = 10_000;
/// Elements are decoded this many at a time, which keeps their bytes in cache.
const CHUNK: usize = 1 << 13;

/// Whether `input` is a `.npy` file.
pub(crate) fn is_npy(input: &Input) -> bool {
    input.peek().starts_with(MAGIC)
}

/// Reads a one- or two-dimensional `.npy` array in row-major order; a vector is one column.
///
/// Takes booleans, integers and floats of any width, byte order and memory order. Memory is
/// claimed as the data arrives, whatever the header says.
///
/// # Errors
/// If the file is not such an array, is cut short, or is past the limits on tables.
pub fn read_npy(input: Input) -> Result<Array2<f64>> {
    let mut npy = Npy::open(input)?;
    let mut values = Vec::new();
    npy.read_numbers(npy.rows * npy.columns, &mut values, &mut |large| large as f64)?;
    let shape = (npy.rows, npy.columns).set_f(npy.is_by_column);
    npy.finish()?;
    let array = Array2::from_shape_vec(shape, values).expect("all cells were read");
    Ok(if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() })
}

/// An array whose header has been read, and whose elements follow.
pub(crate) struct Npy {
    pub(crate) file: String,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    /// Whether it is in Fortran's order.
    pub(crate) is_by_column: bool,
    /// Whether the file is known to be as long as the header says.
    pub(crate) is_complete: bool,
    /// NumPy's name for the type, less the byte order: `u1`, `f8` and so on.
    pub(crate) element: String,
    is_big_endian: bool,
    element_size: usize,
    decode: Decode,
    stream: Box<dyn Read + Send>,
}

impl Npy {
    pub(crate) fn open(input: Input) -> Result<Self> {
        check_header(input.peek()).map_err(|cause| input.error(cause))?;
        let file = input.name().to_owned();
        let file_size = input.size;
        let mut stream = Box::new(input.into_stream());
        let header = Header::from_reader(&mut stream).map_err(|_| {
            Error::of_file(&file, "the .npy header is damaged, or of an unknown version")
        })?;
        let (rows, columns) = match header.shape[..] {
            [0] | [0, _] | [_, 0] => return Err(Error::of_file(file, "the array is empty")),
            [rows] => (rows, 1),
            [rows, columns] => (rows, columns),
            _ => {
                let cause = format!("the array has shape {:?}; reshape it to 2-D", header.shape);
                return Err(Error::of_file(file, cause));
            }
        };
        check_size(&file, rows, columns)?;
        let code = header.type_descriptor.as_string().map_or("", String::as_str);
        let element = code.strip_prefix(['<', '>', '|', '=']).unwrap_or(code);
        let Some((element_size, decode)) = decoder(element) else {
            let cause =
                format!("the array has type {code:?}; save booleans, integers or floats instead");
            return Err(Error::of_file(file, cause));
        };
        Ok(Self {
            file,
            rows,
            columns,
            is_by_column: header.layout.is_fortran(),
            is_complete: file_size
                .is_some_and(|size| size / element_size as u64 > (rows * columns) as u64),
            element: element.into(),
            is_big_endian: code.starts_with('>'),
            element_size,
            decode,
            stream,
        })
    }

    /// Fills `bytes` with the next elements, as they are stored.
    pub(crate) fn read_bytes(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.stream.read_exact(bytes).map_err(|cause| {
            let claimed = format!("the {} × {} cells that it claims", self.rows, self.columns);
            Error::of_file(&self.file, format!("the data ends before {claimed} ({cause})"))
        })
    }

    /// Appends the next `count` elements to `values`. For a whole number that `f64` would round, `large`
    /// says what to append.
    pub(crate) fn read_numbers(
        &mut self,
        count: usize,
        values: &mut Vec<f64>,
        large: &mut dyn FnMut(i128) -> f64,
    ) -> Result<()> {
        let mut buffer = vec![0; self.element_size * CHUNK.min(count)];
        for start in (0..count).step_by(CHUNK) {
            let bytes = &mut buffer[..self.element_size * CHUNK.min(count - start)];
            self.read_bytes(bytes)?;
            if self.is_big_endian {
                bytes.chunks_exact_mut(self.element_size).for_each(<[u8]>::reverse);
            }
            values.try_reserve(CHUNK.min(count - start)).map_err(|_| out_of_memory(&self.file))?;
            let old = values.len();
            (self.decode)(bytes, values);
            if let element @ ("i8" | "u8") = &*self.element {
                let cells = values[old..].iter_mut().zip(bytes.as_chunks().0);
                for (cell, &bytes) in cells.filter(|(cell, _)| cell.abs() >= FIRST_INEXACT) {
                    let bits = u64::from_le_bytes(bytes);
                    *cell = large(if element == "i8" {
                        bits.cast_signed().into()
                    } else {
                        bits.into()
                    });
                }
            }
        }
        Ok(())
    }

    /// Checks that nothing follows the last element.
    pub(crate) fn finish(mut self) -> Result<()> {
        match self.stream.read(&mut [0]) {
            Ok(0) => Ok(()),
            Ok(_) => {
                let cause = "bytes follow the array; was it saved more than once to this file?";
                Err(Error::of_file(self.file, cause))
            }
            Err(cause) => Err(Error::io(self.file, cause)),
        }
    }

    /// Where the elements of `column` are in the file, which has `file_size` bytes.
    pub(crate) fn spans(&self, column: usize, file_size: usize) -> Vec<Range<usize>> {
        let first = file_size - self.rows * self.columns * self.element_size;
        let span = |row| {
            let index = if self.is_by_column {
                column * self.rows + row
            } else {
                row * self.columns + column
            };
            let start = first + index * self.element_size;
            start..start + self.element_size
        };
        (0..self.rows).map(span).collect()
    }

    /// The element that holds exactly `number`, if the array's type has one.
    pub(crate) fn encode(&self, number: f64) -> Option<Vec<u8>> {
        let mut bytes = match &*self.element {
            "f8" => number.to_le_bytes().to_vec(),
            "f4" => (number as f32).to_le_bytes().to_vec(),
            _ => (number as i64).to_le_bytes()[..self.element_size].to_vec(),
        };
        let mut decoded = Vec::new();
        (self.decode)(&bytes, &mut decoded);
        if self.is_big_endian {
            bytes.reverse();
        }
        (decoded == [number]).then_some(bytes)
    }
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
fn decoder(element: &str) -> Option<(usize, Decode)> {
    macro_rules! from {
        ($type:ty, $convert:expr) => {
            (size_of::<$type>(), |bytes, values| {
                let elements = bytes.as_chunks().0.iter();
                values.extend(elements.map(|&bytes| <$type>::from_le_bytes(bytes)).map($convert))
            })
        };
    }
    Some(match element {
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

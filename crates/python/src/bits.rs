//! Points of the cube and their labels, to and from NumPy.

use hardcase_core::{Result, check_memory, prefer_huge_pages};
use hardcase_jobs::cube::{Batch, Bits};
use numpy::PyReadonlyArray1;
use numpy::ndarray::{Array1, Array2};
use pyo3::prelude::*;

/// A `Packed` of `_bits.py`: rows of bits, each of which fills whole 64-bit words.
#[derive(FromPyObject)]
pub(crate) struct Packed<'py> {
    words: PyReadonlyArray1<'py, u64>,
    rows: usize,
    bits: usize,
}

impl Packed<'_> {
    /// Its rows as points.
    pub(crate) fn points(&self) -> PyResult<Batch> {
        Ok(Batch::from_rows(self.bits, self.rows, self.words.as_slice()?))
    }

    /// Its one row.
    pub(crate) fn labels(&self) -> PyResult<Bits> {
        Ok(Bits::from_words(self.bits, self.words.as_slice()?.to_vec()))
    }
}

/// One point in each row. The type is signed, so that `1 - 2 * X` gives ±1.
pub(crate) fn point_array(points: &Batch) -> Result<Array2<i8>> {
    /// The bits of each byte.
    static SPREAD: [[i8; 8]; 256] = {
        let mut table = [[0; 8]; 256];
        let mut at = 0;
        while at < 256 * 8 {
            table[at / 8][at % 8] = ((at / 8) >> (at % 8)) as i8 & 1;
            at += 1;
        }
        table
    };
    let dim = points.dim();
    let words_per_row = dim.div_ceil(64);
    let size = points.len() * dim;
    check_memory((size + 8 * words_per_row * points.len()) as f64, "the points")?;
    let mut cells = Vec::with_capacity(size + 64);
    prefer_huge_pages(cells.spare_capacity_mut());
    for words in points.to_rows().chunks(words_per_row.max(1)) {
        let end = cells.len() + dim;
        for word in words {
            cells.extend_from_slice(
                word.to_le_bytes().map(|byte| SPREAD[usize::from(byte)]).as_flattened(),
            );
        }
        cells.truncate(end);
    }
    Ok(Array2::from_shape_vec((points.len(), dim), cells).expect("it has that size"))
}

/// The type is wide, so that `X.T @ y` does not overflow.
pub(crate) fn label_array(labels: &Bits) -> Array1<i64> {
    labels.iter().map(i64::from).collect()
}

/// Indices in the type that NumPy indexes with.
pub(crate) fn index_array(indices: Vec<usize>) -> Array1<i64> {
    Vec::from_iter(indices.into_iter().map(|index| index as i64)).into()
}

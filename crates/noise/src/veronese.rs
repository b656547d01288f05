//! The Veronese map, which turns a polynomial classifier into a linear one.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use rayon::prelude::*;

use crate::large_zeros;

/// The number of monomial values that one thread computes at a time.
const VALUES_PER_TASK: usize = 1 << 18;

/// Why features cannot be expanded into their monomials.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum LiftError {
    #[error(
        "the degree-{degree} lift of {inputs} features has about 10^{log10_columns:.1} columns, \
         which is too large for memory (the limit is {max} columns)",
        max = Veronese::MAX_COLUMNS
    )]
    TooManyColumns { inputs: usize, degree: usize, log10_columns: f64 },
    #[error(
        "the lift of {rows} rows to {columns} columns needs {:.1} GB, \
         which is too large for memory (the limit is {} GB)",
        *rows as f64 * *columns as f64 * 8e-9,
        Veronese::MAX_BYTES / 1_000_000_000
    )]
    TooManyRows { rows: u64, columns: usize },
    #[error("the lift of {rows} rows to {columns} columns does not fit in this machine's memory")]
    OutOfMemory { rows: usize, columns: usize },
    #[error("a lift needs at least one feature")]
    NoFeatures,
}

impl From<LiftError> for hardcase_core::Error {
    fn from(error: LiftError) -> Self {
        Self::limit(error)
    }
}

/// All monomials of degree at most `degree`, in the column order of scikit-learn's
/// `PolynomialFeatures`: by degree, then lexicographically, starting with the constant 1.
///
/// ```
/// use hardcase_noise::Veronese;
/// use ndarray::array;
///
/// let lifted = Veronese::new(2, 2)?.lift(array![[2.0, 3.0]].view())?;
/// assert_eq!(lifted, array![[1.0, 2.0, 3.0, 4.0, 6.0, 9.0]]);
/// # Ok::<(), hardcase_noise::LiftError>(())
/// ```
///
/// # Cost
/// One multiplication per value.
///
/// # Source
/// MLC §2 and Appendix D.1.
///
/// # Differences
/// The paper's (x, 1)^⊗m repeats monomials. Each appears once here, so there are C(N + m, m).
#[derive(Clone, Debug, PartialEq)]
pub struct Veronese {
    inputs: usize,
    degree: usize,
    columns: usize,
    runs: Vec<Run>,
}

/// The next `len` columns are feature `input` times the `len` columns that start at `source`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Run {
    input: usize,
    source: usize,
    len: usize,
}

impl Veronese {
    /// The most monomials, and so columns.
    pub const MAX_COLUMNS: usize = 1 << 22;
    /// The most bytes that the monomials of a whole table may take.
    pub const MAX_BYTES: u64 = 16_000_000_000;

    /// Lists the monomials of so many `inputs` up to this `degree`, each of which will be a column.
    /// There may be at most [`MAX_COLUMNS`](Self::MAX_COLUMNS).
    ///
    /// # Errors
    /// If there are no inputs, or too many columns.
    pub fn new(inputs: usize, degree: usize) -> Result<Self, LiftError> {
        if inputs == 0 {
            return Err(LiftError::NoFeatures);
        }
        let ln_columns = Self::ln_columns(inputs as f64, degree as f64);
        // The logarithm is inaccurate for huge arguments. But the columns outnumber both the inputs
        // and the degree, so either of those being too large settles it.
        let too_long = degree > 0 && inputs.max(degree) >= Self::MAX_COLUMNS;
        if too_long || libm::exp(ln_columns).round() > Self::MAX_COLUMNS as f64 {
            let log10_columns = ln_columns / std::f64::consts::LN_10;
            return Err(LiftError::TooManyColumns { inputs, degree, log10_columns });
        }
        // starts[i]: where the monomials of the previous degree in features i.. begin.
        let mut starts = vec![0; if degree == 0 { 0 } else { inputs }];
        let mut runs = Vec::new();
        let mut columns = 1;
        for _ in 0..degree {
            let end = columns;
            for (input, start) in starts.iter_mut().enumerate() {
                let run = Run { input, source: *start, len: end - *start };
                *start = columns;
                columns += run.len;
                runs.push(run);
            }
        }
        Ok(Self { inputs, degree, columns, runs })
    }

    /// ln of the number of monomials, C(inputs + degree, degree), even where they are far too many
    /// to list.
    pub fn ln_columns(inputs: f64, degree: f64) -> f64 {
        libm::lgamma(inputs + degree + 1.0)
            - libm::lgamma(inputs + 1.0)
            - libm::lgamma(degree + 1.0)
    }

    /// The number of original features.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The largest degree of a monomial.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The number of monomials, the constant included.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Each column's monomial, as the sorted list of its factors: x₀²x₂ is `[0, 0, 2]`.
    pub fn monomials(&self) -> Vec<Vec<usize>> {
        let mut monomials = vec![Vec::new()];
        for run in &self.runs {
            for source in run.source..run.source + run.len {
                monomials.push([&[run.input], &monomials[source][..]].concat());
            }
        }
        monomials
    }

    /// Refuses a table whose monomials would take more than [`MAX_BYTES`](Self::MAX_BYTES).
    ///
    /// # Errors
    /// If it would.
    pub fn check_rows(&self, rows: u64) -> Result<(), LiftError> {
        if rows.saturating_mul(8 * self.columns as u64) > Self::MAX_BYTES {
            return Err(LiftError::TooManyRows { rows, columns: self.columns });
        }
        Ok(())
    }

    /// Replaces each row by its monomials, on all threads. The result is row-major.
    ///
    /// # Errors
    /// If it would pass [`MAX_BYTES`](Self::MAX_BYTES), or the memory is not there.
    ///
    /// # Panics
    /// If `points` does not have [`inputs`](Self::inputs) columns.
    #[track_caller]
    pub fn lift(&self, points: ArrayView2<f64>) -> Result<Array2<f64>, LiftError> {
        let rows = points.nrows();
        let columns = self.columns;
        self.check_rows(rows as u64)?;
        let mut lifted =
            large_zeros(rows, columns).ok_or(LiftError::OutOfMemory { rows, columns })?;
        self.lift_into(points, lifted.view_mut());
        Ok(lifted)
    }

    /// [`lift`](Self::lift) into the caller's buffer.
    ///
    /// # Panics
    /// If the shapes do not match, or `lifted` is not row-major.
    #[track_caller]
    pub(crate) fn lift_into(&self, points: ArrayView2<f64>, lifted: ArrayViewMut2<f64>) {
        self.lift_at(Level::new(), points, lifted);
    }

    #[track_caller]
    fn lift_at(&self, level: Level, points: ArrayView2<f64>, lifted: ArrayViewMut2<f64>) {
        assert_eq!(points.ncols(), self.inputs, "the points have the wrong number of features");
        assert_eq!(lifted.dim(), (points.nrows(), self.columns), "the buffer has the wrong shape");
        let points = points.as_standard_layout();
        let points = points.as_slice().expect("a standard layout is contiguous");
        let lifted = lifted.into_slice().expect("the buffer must be row-major");
        let rows = VALUES_PER_TASK.div_ceil(self.columns);
        let tasks =
            lifted.par_chunks_mut(rows * self.columns).zip(points.par_chunks(rows * self.inputs));
        tasks.for_each(|(out, x)| dispatch!(level, simd => lift_rows(simd, self, x, out)));
    }
}

#[simd]
fn lift_rows<S: Simd>(_: S, map: &Veronese, points: &[f64], lifted: &mut [f64]) {
    for (x, row) in points.chunks_exact(map.inputs).zip(lifted.chunks_exact_mut(map.columns)) {
        row[0] = 1.0;
        let mut filled = 1;
        for run in &map.runs {
            let (done, rest) = row.split_at_mut(filled);
            let factor = x[run.input];
            for (value, lower) in rest[..run.len].iter_mut().zip(&done[run.source..]) {
                *value = factor * lower;
            }
            filled += run.len;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_multiplies_out_the_monomials() {
        for (inputs, degree) in [(1, 5), (3, 0), (4, 1), (7, 3), (5, 6)] {
            let map = Veronese::new(inputs, degree).unwrap();
            let x = Array2::from_shape_fn((65, inputs), |(i, j)| libm::sin((7 * i + j) as f64));
            let monomials = map.monomials();
            let naive = Array2::from_shape_fn((65, map.columns()), |(i, column)| {
                monomials[column].iter().rev().map(|&j| x[[i, j]]).product::<f64>()
            });
            for level in hardcase_core::instruction_sets() {
                let mut lifted = Array2::zeros(naive.dim());
                map.lift_at(level, x.view(), lifted.view_mut());
                assert_eq!(lifted, naive);
            }
        }
    }
}

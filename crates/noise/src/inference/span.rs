//! A wide table in fewer columns. Under a ridge, a linear classifier's weights lie in the span of the
//! rows, so it sees only their inner products. The Cholesky factor of those has one column for each row.

use std::ops::Range;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatRef, Par, Side};
use hardcase_core::{Control, Error, Result, check_memory};
use ndarray::{Array2, Axis, CowArray, Ix2};
use rayon::prelude::*;

use crate::softmax::STRONGEST;
use crate::{Features, FitError, Indicators, Softmax};

/// The fewest numbers for each row at which the shorter passes repay the inner products.
const NUMBERS_PER_ROW: usize = 4;
/// The columns whose inner products are summed in single precision, between checks for cancellation.
const STRIP: usize = 2048;
/// The rows that are asked for at once: a cache line of each column.
const BLOCK_ROWS: usize = 16;

pub(super) struct Span<'a> {
    /// The settings under which these columns give the fit of the wide ones.
    pub(super) settings: Softmax,
    factor: Array2<f64>,
    indicators: Indicators<'a>,
}

impl<'a> Span<'a> {
    /// `None` unless the table is far wider than long. With no stated ridge, its columns are standardised and get the
    /// ridge that the default penalty has on small weights, as so many weights are.
    pub(super) fn new(
        settings: &Softmax,
        features: &'a dyn Features,
        control: &Control,
    ) -> Result<Option<Self>> {
        let (rows, width) = (features.row_count(), features.numbers());
        if settings.degree != 1 || width <= NUMBERS_PER_ROW * rows {
            return Ok(None);
        }
        check_memory(4.0 * rows as f64 * (width + 8 * rows) as f64, "the features")?;
        let mut values = centred(features, control)?;
        let mut squares = vec![0.0; width];
        for row in values.rows() {
            squares.iter_mut().zip(row).for_each(|(sum, &x)| *sum += f64::from(x).powi(2));
        }
        if let Some(column) = squares.iter().position(|sum| !sum.is_finite()) {
            return Err(FitError::NotFinite { column }.into());
        }
        if settings.ridge.is_none() {
            let scale =
                |&sum: &f64| if sum > 0.0 { (rows as f64 / sum).sqrt() as f32 } else { 0.0 };
            values *= &ndarray::Array1::from_iter(squares.iter().map(scale));
        }
        let mut products = inner_products(&values, control)?;
        // Centred rows are dependent, and rounding could then make a pivot negative.
        let longest = products.diagonal().column_vector().max().unwrap_or(0.0);
        (0..rows).for_each(|row| products[(row, row)] += 1e-4 * longest + f64::MIN_POSITIVE);
        let factor = products.llt(Side::Lower).or(Err(Error::data("a feature is too large")))?;
        let ridge = settings.ridge.or(Some(STRONGEST / rows as f64));
        Ok(Some(Self {
            settings: Softmax { ridge, ..*settings },
            factor: Array2::from_shape_fn((rows, rows), |at| factor.L()[at]),
            indicators: features.indicators(),
        }))
    }
}

/// The numbers less their means, in single precision.
fn centred(features: &dyn Features, control: &Control) -> Result<Array2<f32>> {
    // Offsets from the first row keep their digits, however far a feature is from 0.
    let first = features.block(0..1);
    let mut values = Array2::<f32>::zeros((features.row_count(), features.numbers()));
    let blocks = Vec::from_iter(values.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS));
    blocks.into_par_iter().enumerate().try_for_each(|(at, block)| {
        let given = features.block(at * BLOCK_ROWS..at * BLOCK_ROWS + block.nrows());
        let cells = ndarray::Zip::from(block).and(&given).and_broadcast(&first);
        cells.for_each(|value, x, first| *value = (x - first) as f32);
        control.check()
    })?;
    values -= &values.mean_axis(Axis(0)).expect("there are rows");
    Ok(values)
}

/// The lower triangle of XXᵀ.
fn inner_products(values: &Array2<f32>, control: &Control) -> Result<Mat<f64>> {
    let (rows, width) = values.dim();
    let all =
        MatRef::from_row_major_slice(values.as_slice().expect("it is row-major"), rows, width);
    let (mut total, mut part) = (Mat::<f64>::zeros(rows, rows), Mat::<f32>::zeros(rows, rows));
    for first in (0..width).step_by(STRIP) {
        control.check()?;
        let strip = all.subcols(first, STRIP.min(width - first));
        let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        matmul(
            &mut part,
            lower,
            Accum::Replace,
            strip,
            whole,
            strip.transpose(),
            whole,
            1.0,
            Par::Seq,
        );
        faer::zip!(&mut total, &part)
            .for_each(|faer::unzip!(total, part)| *total += f64::from(*part));
    }
    Ok(total)
}

impl Features for Span<'_> {
    fn row_count(&self) -> usize {
        self.factor.nrows()
    }

    fn numbers(&self) -> usize {
        self.factor.ncols()
    }

    fn block(&self, rows: Range<usize>) -> CowArray<'_, f64, Ix2> {
        self.factor.slice_axis(Axis(0), rows.into()).into()
    }

    fn indicators(&self) -> Indicators<'_> {
        self.indicators
    }
}

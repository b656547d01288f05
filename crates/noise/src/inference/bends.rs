//! Features with which a linear classifier can draw a curved boundary.

use std::ops::Range;

use ndarray::{Array2, CowArray, Ix2};

use crate::softmax::sample;
use crate::{Features, Indicators};

/// The most ramps beside one number. Tuned.
const RAMPS: usize = 8;

/// The features, and beside each number some ramps: that number clamped between two of its quantiles.
/// A weighted sum of them is any piecewise linear function with knots at those quantiles.
pub(super) struct Bent<'a> {
    features: &'a dyn Features,
    ramps: Vec<Ramp>,
}

struct Ramp {
    number: usize,
    low: f64,
    high: f64,
}

impl<'a> Bent<'a> {
    /// `None` if there is no number with more than two values.
    pub(super) fn new(features: &'a dyn Features) -> Option<Self> {
        let rows: Vec<_> =
            sample(features.row_count()).map(|row| features.block(row..row + 1)).collect();
        let mut ramps = Vec::new();
        for number in 0..features.numbers() {
            let mut values: Vec<_> = rows.iter().map(|row| row[[0, number]]).collect();
            values.sort_by(f64::total_cmp);
            let mut knots: Vec<_> =
                (0..=RAMPS).map(|at| values[at * (values.len() - 1) / RAMPS]).collect();
            knots.dedup();
            if knots.len() > 2 {
                ramps.extend(knots.array_windows().map(|&[low, high]| Ramp { number, low, high }));
            }
        }
        (!ramps.is_empty()).then_some(Self { features, ramps })
    }
}

impl Features for Bent<'_> {
    fn row_count(&self) -> usize {
        self.features.row_count()
    }

    fn numbers(&self) -> usize {
        self.features.numbers() + self.ramps.len()
    }

    fn block(&self, rows: Range<usize>) -> CowArray<'_, f64, Ix2> {
        let shape = (rows.len(), self.numbers());
        let mut values = Vec::with_capacity(shape.0 * shape.1);
        for row in self.features.block(rows).rows() {
            values.extend(row);
            values.extend(
                self.ramps.iter().map(|ramp| row[ramp.number].max(ramp.low).min(ramp.high)),
            );
        }
        Array2::from_shape_vec(shape, values).expect("it has that size").into()
    }

    fn indicators(&self) -> Indicators<'_> {
        self.features.indicators()
    }
}

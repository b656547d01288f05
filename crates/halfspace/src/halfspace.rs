//! An affine halfspace.

use dashu_int::IBig;
use hardcase_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::exact::integers;

/// The points x with offset + weights·x > 0. With weights of 0 it is a constant rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Vec<f64>, f64)", into = "(Vec<f64>, f64)")]
pub struct Halfspace {
    weights: Vec<f64>,
    offset: f64,
}

impl Halfspace {
    /// The halfspace with these coefficients.
    ///
    /// # Errors
    /// If one of them is not finite.
    pub fn new(weights: Vec<f64>, offset: f64) -> Result<Self> {
        match offset.is_finite() && weights.iter().all(|x| x.is_finite()) {
            true => Ok(Self { weights, offset }),
            false => Err(Error::data("a halfspace needs finite coefficients")),
        }
    }

    /// The rule that gives this `label` to every point of so many `columns`.
    pub(crate) fn constant(columns: usize, label: bool) -> Self {
        Self { weights: vec![0.0; columns], offset: if label { 1.0 } else { -1.0 } }
    }

    /// The coefficient of each column.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The constant term.
    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// Whether offset + weights·`point` > 0, for a finite point.
    ///
    /// The sign is exact. A rounded sum would not be a halfspace, and could beat a true bound.
    ///
    /// # Panics
    /// If the point has another number of columns.
    #[inline]
    pub fn contains(&self, point: &[f64]) -> bool {
        assert_eq!(point.len(), self.weights.len(), "a point needs one number for each weight");
        let (mut sum, mut size) = (self.offset, self.offset.abs());
        for (weight, x) in self.weights.iter().zip(point) {
            sum += weight * x;
            size += (weight * x).abs();
        }
        let rounding = (point.len() + 2) as f64 * f64::EPSILON * size + f64::MIN_POSITIVE;
        if sum.abs() > rounding { sum > 0.0 } else { self.exactly_contains(point) }
    }

    #[cold]
    fn exactly_contains(&self, point: &[f64]) -> bool {
        let weights = integers(self.weights.iter().copied().chain([self.offset]));
        let point = integers(point.iter().copied().chain([1.0]));
        weights.into_iter().zip(point).map(|(weight, x)| weight * x).sum::<IBig>() > IBig::ZERO
    }
}

impl TryFrom<(Vec<f64>, f64)> for Halfspace {
    type Error = Error;

    fn try_from((weights, offset): (Vec<f64>, f64)) -> Result<Self> {
        Self::new(weights, offset)
    }
}

impl From<Halfspace> for (Vec<f64>, f64) {
    fn from(halfspace: Halfspace) -> Self {
        (halfspace.weights, halfspace.offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_side_is_exact_where_a_sum_would_round_or_overflow() {
        let halfspace = Halfspace::new(vec![4.0, 4.0], 1.0).unwrap();
        assert!(halfspace.contains(&[1e17, -1e17]));
        assert!(halfspace.contains(&[-f64::MAX, f64::MAX]));
        assert!(halfspace.contains(&[5e-324, -0.25]));
        assert!(!halfspace.contains(&[0.0, -0.25]));
    }
}

//! Labelled points, as the search and the checker both take them.

use std::borrow::Cow;

use hardcase_core::{Error, Result};
use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::halfspace::Halfspace;

/// The most observations. Sums of counts then stay exact in floating point, with room to spare.
const MAX_TOTAL: u128 = 1 << 48;

/// Finite points with two labels. A row may stand for several observations.
#[derive(Clone, Debug)]
pub struct PointSet<'a> {
    values: Cow<'a, [f64]>,
    columns: usize,
    labels: &'a [bool],
    counts: Option<&'a [u64]>,
}

impl<'a> PointSet<'a> {
    /// One point in each row of `points`, which are borrowed if they lie row after row in memory.
    ///
    /// # Errors
    /// If a value is not finite, or there is not one label for each row.
    pub fn new(points: ArrayView2<'a, f64>, labels: &'a [bool]) -> Result<Self> {
        let (rows, columns) = points.dim();
        if rows != labels.len() {
            return Err(Error::data(format!("{rows} points have {} labels", labels.len())));
        }
        if u32::try_from(rows).is_err() {
            return Err(Error::limit("a halfspace takes fewer than 2³² rows"));
        }
        let values: Cow<[f64]> =
            points.to_slice().map_or_else(|| points.iter().copied().collect(), Cow::Borrowed);
        match values.iter().position(|x| !x.is_finite()) {
            Some(at) => Err(Error::data("a halfspace needs finite numbers").at_row(at / columns)),
            None => Ok(Self { values, columns, labels, counts: None }),
        }
    }

    /// Lets each row stand for so many observations.
    ///
    /// # Errors
    /// If there is not one count for each row, or they add up to more than 2⁴⁸.
    pub fn with_counts(self, counts: &'a [u64]) -> Result<Self> {
        if counts.len() != self.rows() {
            return Err(Error::data(format!(
                "{} points have {} counts",
                self.rows(),
                counts.len()
            )));
        }
        if counts.iter().map(|&count| u128::from(count)).sum::<u128>() > MAX_TOTAL {
            return Err(Error::limit("the counts add up to more than 2⁴⁸"));
        }
        Ok(Self { counts: Some(counts), ..self })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The dimension of the points.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The observations that `halfspace` gets wrong, if it stands for the label `true`.
    ///
    /// # Panics
    /// If it has another dimension.
    pub fn errors(&self, halfspace: &Halfspace) -> u64 {
        let rows = (0..self.rows()).into_par_iter().with_min_len(1 << 14);
        let is_wrong = |&row: &usize| halfspace.contains(self.point(row)) != self.labels[row];
        rows.filter(is_wrong).map(|row| self.count(row)).sum()
    }

    #[inline]
    pub(crate) fn point(&self, row: usize) -> &[f64] {
        &self.values[row * self.columns..][..self.columns]
    }

    /// The label as +1 or −1.
    #[inline]
    pub(crate) fn sign(&self, row: usize) -> f64 {
        if self.labels[row] { 1.0 } else { -1.0 }
    }

    #[inline]
    pub(crate) fn count(&self, row: usize) -> u64 {
        self.counts.map_or(1, |counts| counts[row])
    }
}

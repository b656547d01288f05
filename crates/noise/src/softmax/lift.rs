//! The Veronese map, applied after standardising. The powers of a raw feature that lies far from 0
//! would be nearly collinear.

use std::ops::Range;

use hardcase_core::Control;
use ndarray::{Array1, Array2, CowArray, Ix2};

use super::FitError;
use super::design::Design;
use super::features::{Features, Indicators};
use crate::Veronese;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Lift {
    pub(super) means: Array1<f64>,
    /// One over each feature's standard deviation without its outliers, or 0 if it is constant.
    pub(super) scales: Array1<f64>,
    pub(super) map: Veronese,
}

impl Lift {
    pub(super) fn new(
        features: &dyn Features,
        degree: usize,
        control: &Control,
    ) -> Result<Self, FitError> {
        let map = Veronese::new(features.numbers(), degree)?;
        map.check_rows(features.row_count() as u64)?;
        let design = Design::new(features, Indicators::default(), control)?;
        let columns = &design.columns[..features.numbers()];
        let means = columns.iter().map(|column| column.mean).collect();
        let scales = columns.iter().map(|column| match column.variance {
            0.0 => 0.0,
            variance => column.shrink / variance.sqrt(),
        });
        let scales = scales.collect();
        Ok(Self { means, scales, map })
    }
}

/// Features expanded into their monomials. No more than a block of them is ever held in double precision.
pub(super) struct Lifted<'a>(pub(super) &'a Lift, pub(super) &'a dyn Features);

impl Features for Lifted<'_> {
    fn row_count(&self) -> usize {
        self.1.row_count()
    }

    fn numbers(&self) -> usize {
        self.0.map.columns()
    }

    fn block(&self, rows: Range<usize>) -> CowArray<'_, f64, Ix2> {
        let Self(lift, features) = self;
        let mut lifted = Array2::zeros((rows.len(), self.numbers()));
        let standardised = (&features.block(rows) - &lift.means) * &lift.scales;
        lift.map.lift_into(standardised.view(), lifted.view_mut());
        lifted.into()
    }
}

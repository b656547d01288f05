//! The estimate on a wide array of numbers. To make a table of it would take longer than the estimate.

use std::ops::Range;

use hardcase_core::text::counted;
use hardcase_core::{Control, Result, mix};
use hardcase_noise::{Features, Folds, NoiseEstimate};
use hardcase_table::{Cell, Column, Reading, Table};
use ndarray::{ArrayView1, ArrayView2, Axis, CowArray, Ix2};

use super::infer::originals;
use super::review::MARKED_FEATURES;
use super::{Infer, Inferred};

struct Embedding<'a, T>(ArrayView2<'a, T>);

impl Infer {
    /// What [`run`](Self::run) gives on the table of these `features` and `labels`. A wide array with no
    /// gaps is not copied.
    ///
    /// # Errors
    /// Those of [`Table::new`] and of `run`.
    pub fn run_on_feature_array<T: Cell + Copy + Into<f64> + Sync>(
        &self,
        features: ArrayView2<T>,
        labels: Column,
        control: &Control,
    ) -> Result<Inferred> {
        let table = |width: usize, labels| {
            let columns = features.columns().into_iter().take(width);
            Table::new(columns.map(|column| Column::new("", column.to_vec())).collect(), labels)
        };
        let (rows, width) = features.dim();
        let is_plain = width > NoiseEstimate::WIDE && labels.missing() == 0 && self.group.is_none();
        let Some(hashes) = is_plain.then(|| hashes(features, control)).flatten() else {
            control.check()?;
            return self.run(&table(width, labels)?, control);
        };
        let table = table(MARKED_FEATURES, labels)?;
        let (labels, classes) = (table.labels().indices(), table.labels().classes().len());
        let folds = Folds::new(labels, classes, Some(&originals(hashes, control)?), self.seed)?;
        let input =
            Reading::in_memory(format!("{}, {}", counted(rows, "row"), counted(width, "feature")));
        self.run_on_features(&table, &Embedding(features), &folds, input, control)
    }
}

/// A 64-bit hash of each row, unless a number is not finite in single precision or the job is cancelled.
fn hashes<T: Copy + Into<f64>>(features: ArrayView2<T>, control: &Control) -> Option<Vec<u64>> {
    let factors = Vec::from_iter((0..features.ncols() as u64).map(mix));
    let hash = |row: ArrayView1<T>| {
        control.check().ok()?;
        let add = |(hash, is_finite): (u64, bool), &x: &T, factor: &u64| {
            let x = x.into() as f32;
            (hash.wrapping_add(factor.wrapping_mul(x.to_bits().into())), is_finite & x.is_finite())
        };
        let (hash, is_finite) = ndarray::Zip::from(row).and(&factors).fold((0, true), add);
        is_finite.then_some(hash)
    };
    features.rows().into_iter().map(hash).collect()
}

impl<T: Copy + Into<f64> + Sync> Features for Embedding<'_, T> {
    fn row_count(&self) -> usize {
        self.0.nrows()
    }

    fn numbers(&self) -> usize {
        self.0.ncols()
    }

    fn block(&self, rows: Range<usize>) -> CowArray<'_, f64, Ix2> {
        self.0.slice_axis(Axis(0), rows.into()).mapv(T::into).into()
    }
}

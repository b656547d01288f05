//! A data set that is held in memory.

use hardcase_core::{Error, Result};
use hardcase_cube::Batch;
use hardcase_gaussian::Split;
use hardcase_io::data_set::{AnswerKey, Block, BlockPoints, Key, Manifest, Origin};
use hardcase_noise::large_zeros;
use ndarray::{Array2, s};

use super::report::Generated;

/// The rows of a data set, with its answer. To publish one, [write](super::Generate::write) it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawnSet {
    /// What can be said of it in public.
    pub report: Generated,
    /// The rows to learn from.
    pub train: DrawnSplit,
    /// The rows to predict. A learner should see only their points.
    pub test: DrawnSplit,
    /// The seed, and the classifier that it hid.
    pub key: Key,
}

/// The rows of one split.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawnSplit {
    /// The features.
    pub points: Points,
    /// The observed labels.
    pub labels: Vec<usize>,
    /// The true classes, which a learner should not see.
    pub truth: Vec<usize>,
}

/// The features of one split.
#[derive(Clone, Debug, PartialEq)]
pub enum Points {
    /// Those of a Gaussian set, with one point in each row.
    Real(Array2<f64>),
    /// Those of a planted set.
    Bits(Batch),
}

impl DrawnSet {
    /// What [`Score`](crate::Score) needs to judge predictions for the test rows.
    pub fn answer_key(&self) -> AnswerKey {
        AnswerKey { manifest: self.report.manifest.clone(), truth: self.test.truth.clone() }
    }
}

impl DrawnSplit {
    /// Room for one split, with no rows in it yet.
    pub(super) fn room_for(manifest: &Manifest, split: Split) -> Result<Self> {
        let rows = manifest.rows.count(split) as usize;
        let points = match manifest.origin {
            Origin::Planted { .. } => Points::Bits(Batch::zeros(manifest.columns, rows)),
            Origin::Gaussian { .. } => Points::Real(
                large_zeros(rows, manifest.columns)
                    .ok_or_else(|| Error::limit("the rows do not fit in memory"))?,
            ),
        };
        Ok(Self { points, labels: Vec::with_capacity(rows), truth: Vec::with_capacity(rows) })
    }

    pub(super) fn append(&mut self, block: Block) {
        let first = self.labels.len();
        match (&mut self.points, block.features) {
            (Points::Real(all), BlockPoints::Real(new)) => {
                all.slice_mut(s![first..first + new.nrows(), ..]).assign(&new)
            }
            (Points::Bits(all), BlockPoints::Bits(new)) => all.paste(first, new),
            _ => unreachable!("the manifest and the blocks come from one sampler"),
        }
        self.labels.extend(block.labels);
        self.truth.extend(block.truth);
    }
}

//! Data sets of the hidden-direction construction.

use std::ops::Range;

use hardcase_core::{Error, Result, Seed};
use hardcase_gaussian::{
    DataSet, LabelledPoints, LiftedClassifier, Polynomials, Preset, Split, Variant,
};
use hardcase_io::data_set::{Block, BlockPoints, Key, Manifest, Origin, Precision, Rows};
use hardcase_noise::Veronese;
use ndarray::Array2;

use super::sampler::{BLOCK_FEATURES, Prepared, Sampler, Sink};
use crate::Certify;
use crate::certify::Subject;

/// The least margin for `f32`. Rounding a point to that type moves v·x by about 3·10⁻⁸.
const LEAST_F32_MARGIN: f64 = 1e-6;

/// Points that are Gaussian except along one hidden direction, with noisy labels.
#[derive(Clone, Debug)]
pub struct Gaussian {
    /// The instance, and the tolerance at which the manifest states its lower bound.
    pub instance: Certify,
    /// The hard noise, a control on the same points, or labels that ignore the points.
    pub labels: Variant,
    /// Whether to give the Veronese features, on which the true classifier is linear.
    pub lift: bool,
    /// The type to which the features are rounded.
    pub dtype: Precision,
}

impl From<Certify> for Gaussian {
    fn from(instance: Certify) -> Self {
        Self { instance, labels: Variant::Hard, lift: false, dtype: Precision::F64 }
    }
}

impl Gaussian {
    /// A preset under its hard noise, in `f64` and not lifted.
    pub fn new(preset: Preset) -> Self {
        Certify::new(preset).into()
    }

    /// Refuses parameters that the number format cannot represent, and lifts too large for memory.
    pub(super) fn prepare(&self, rows: Rows, seed: Seed) -> Result<Prepared> {
        let instance = self.instance.instance()?;
        if self.dtype == Precision::F32 {
            instance.family().check_resolution("f32", LEAST_F32_MARGIN)?;
        }
        let map = self.lift.then(|| Veronese::new(instance.dim(), instance.degree()));
        let map = map.transpose().map_err(Error::limit)?;
        if let Some(map) = &map {
            map.check_rows(rows.count(Split::Train).max(rows.count(Split::Test)))
                .map_err(Error::limit)?;
        }
        let data = DataSet::new(&instance, self.labels, seed)?;
        let distribution = data.distribution();
        let direction = distribution.direction();
        let linear =
            direction.filter(|_| self.lift).map(|v| Polynomials::new(instance.family()).lift(v));
        let linear = linear.transpose()?;

        let summary = Box::new(instance.certify(self.instance.tolerance(rows.train)?));
        let certified = self.instance.describe(Subject::Labelled(summary.clone()))?;
        let (meaning, cautions) = match self.labels {
            Variant::Hard => {
                (summary.lower_bound(), summary.cautions(rows.train.saturating_add(rows.test)))
            }
            Variant::Null => {
                ("The labels ignore the points, so there is nothing to learn.".into(), vec![])
            }
            Variant::Clean | Variant::Invertible => {
                ("This is a control. It gives away the hard set of the same seed.".into(), vec![])
            }
        };
        let opt = distribution.opt();
        let constant_error = distribution.constant_error();
        let columns = map.as_ref().map_or(instance.dim(), Veronese::columns);
        Ok(Prepared {
            heading: certified.heading(),
            conclusion: format!(
                "The optimal error is {opt:.4}, and the best constant's is {constant_error:.4}.\n{meaning}"
            ),
            warnings: cautions.iter().map(ToString::to_string).collect(),
            manifest: Manifest {
                rows,
                columns,
                noise: distribution.noise().clone(),
                opt,
                origin: Origin::Gaussian {
                    variant: self.labels,
                    constant_error,
                    dtype: self.dtype,
                    lifted: self.lift,
                    class_names: certified.class_names,
                    instance: summary,
                },
            },
            key: Key {
                seed,
                direction: Some(
                    direction.map_or_else(|| vec![0.0; instance.dim()], <[f64]>::to_vec),
                ),
                weights: linear.as_ref().map(|linear| linear.weights().to_owned()),
                concept: None,
            },
            sampler: Box::new(GaussianSampler { data, columns, dtype: self.dtype, map, linear }),
        })
    }
}

struct GaussianSampler {
    data: DataSet,
    columns: usize,
    dtype: Precision,
    map: Option<Veronese>,
    linear: Option<LiftedClassifier>,
}

impl Sampler for GaussianSampler {
    fn sample(&self, split: Split, rows: Range<u64>, sink: Sink) -> Result<()> {
        let distribution = self.data.distribution();
        let block_rows = (BLOCK_FEATURES / self.columns).max(1);
        let mut sample = LabelledPoints::zeros(0, distribution.dim())?;
        for first in rows.clone().step_by(block_rows) {
            let size = (rows.end - first).min(block_rows as u64);
            if size != sample.labels.len() as u64 {
                sample = LabelledPoints::zeros(size, distribution.dim())?;
            }
            distribution.sample_into(self.data.seed(split), first, &mut sample);
            let features = match &self.map {
                Some(map) => &self.lift(map, &sample)?,
                None => {
                    self.round(&mut sample.points);
                    &sample.points
                }
            };
            sink(Block {
                features: BlockPoints::Real(features.view()),
                labels: &sample.labels,
                truth: &sample.truth,
            })?;
        }
        Ok(())
    }
}

impl GaussianSampler {
    fn round(&self, features: &mut Array2<f64>) {
        if self.dtype == Precision::F32 {
            features.mapv_inplace(|value| f64::from(value as f32));
        }
    }

    /// The features as they will be stored, checked to be a linear problem still.
    fn lift(&self, map: &Veronese, sample: &LabelledPoints) -> Result<Array2<f64>> {
        let mut lifted = map.lift(sample.points.view()).map_err(Error::limit)?;
        self.round(&mut lifted);
        if self.linear.as_ref().is_some_and(|linear| linear.predict(lifted.view()) != sample.truth)
        {
            return Err(Error::limit(
                "the number format cannot represent this lift: after rounding, the linear classifier \
                 puts a row in the wrong class; widen the gaps or use fewer teeth",
            ));
        }
        Ok(lifted)
    }
}

//! Data sets of the hidden-direction construction.

use std::fs;
use std::io;
use std::path::Path;

use hardcase_cube::Seed;
use hardcase_gaussian::{DataSet, Instance, LiftedClassifier, Polynomials, Sample, Split, Variant};
use hardcase_noise::Veronese;
use hardcase_query::Tolerance;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::array::ArrayFile;
use super::{Manifest, Rows, SPLITS, Source, check_size, write_folder};
use crate::{Error, Result};

/// Features held in memory at a time.
const BATCH_VALUES: usize = 1 << 19;
/// Rounding a point to `f32` moves v·x by about 3·10⁻⁸.
const LEAST_F32_MARGIN: f64 = 1e-6;

/// The type in which features are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// `float64`.
    F64,
    /// `float32`, which needs ξ ≥ 10⁻⁶.
    F32,
}

/// What to write.
#[derive(Clone, Debug)]
pub struct GaussianSet {
    /// The problem.
    pub instance: Instance,
    /// How it is labelled.
    pub variant: Variant,
    /// How many rows, and which of them.
    pub rows: Rows,
    /// The tolerance at which the manifest states the lower bound.
    pub tolerance: Tolerance,
    /// Whether to store the Veronese features, on which the true classifier is linear.
    pub lift: bool,
    /// The type of the features.
    pub precision: Precision,
    /// The names of the matrix's classes, if it has any.
    pub class_names: Option<Vec<String>>,
}

/// A set that has passed its checks.
struct Writer<'a> {
    set: &'a GaussianSet,
    data: DataSet,
    map: Option<Veronese>,
    linear: Option<LiftedClassifier>,
}

impl GaussianSet {
    /// Streams the set into a new folder, in memory that does not grow with the number of rows.
    ///
    /// Parameters that the number format cannot represent, and lifts too large for memory, are refused
    /// before anything is written. `force` allows replacing another data set, and nothing else.
    pub fn write(&self, seed: Seed, path: &Path, force: bool) -> Result<Manifest> {
        let refusal = |cause: String| Error::new(path.display(), format!("not written: {cause}"));
        let writer = Writer::new(self, seed).map_err(|cause| refusal(cause.to_string()))?;
        let width = if self.precision == Precision::F32 { 4 } else { 8 };
        check_size(&self.rows, width * writer.columns()).map_err(refusal)?;
        let manifest = writer.manifest();
        write_folder(path, force, (&manifest, seed), |folder| writer.fill(folder))?;
        Ok(manifest)
    }
}

impl<'a> Writer<'a> {
    fn new(set: &'a GaussianSet, seed: Seed) -> hardcase_gaussian::Result<Self> {
        let (instance, margin) = (&set.instance, set.instance.family().bases().xi());
        if set.precision == Precision::F32 && margin < LEAST_F32_MARGIN.into() {
            let (format, least) = ("f32", LEAST_F32_MARGIN);
            return Err(hardcase_gaussian::Error::BelowResolution { format, margin, least });
        }
        let map = set.lift.then(|| Veronese::new(instance.dim(), instance.degree())).transpose()?;
        if let Some(map) = &map {
            map.check_rows(set.rows.count(Split::Train).max(set.rows.count(Split::Test)))?;
        }
        let data = DataSet::new(instance, set.variant, seed)?;
        let direction = data.distribution().direction().filter(|_| set.lift);
        let linear = direction.map(|v| Polynomials::new(instance.family()).lift(v)).transpose()?;
        Ok(Self { set, data, map, linear })
    }

    fn columns(&self) -> usize {
        self.map.as_ref().map_or(self.set.instance.dim(), Veronese::columns)
    }

    fn manifest(&self) -> Manifest {
        let (set, distribution) = (self.set, self.data.distribution());
        Manifest {
            rows: set.rows.clone(),
            columns: self.columns(),
            noise: distribution.noise().clone(),
            opt: distribution.opt(),
            source: Source::Gaussian {
                variant: set.variant,
                constant_error: distribution.constant_error(),
                dtype: set.precision,
                lifted: set.lift,
                class_names: set.class_names.clone(),
                instance: Box::new(set.instance.certify(set.tolerance)),
            },
        }
    }

    fn fill(&self, folder: &Path) -> io::Result<()> {
        let none = vec![0.0; self.set.instance.dim()];
        let direction = self.data.distribution().direction().unwrap_or(&none);
        ArrayFile::write(&folder.join("key/direction.npy"), &[direction.len()], direction)?;
        if let Some(weights) = self.linear.as_ref().map(LiftedClassifier::weights) {
            let values = weights.as_slice().expect("the weights are row-major");
            ArrayFile::write(&folder.join("key/weights.npy"), weights.shape(), values)?;
        }
        SPLITS.into_iter().try_for_each(|(split, name)| match self.set.precision {
            Precision::F64 => self.write_split(folder, split, name, ArrayFile::append),
            Precision::F32 => self.write_split(folder, split, name, |file, values| {
                file.append(&values.iter().map(|&value| value as f32).collect::<Vec<_>>())
            }),
        })
    }

    fn write_split<T: ndarray_npy::WritableElement>(
        &self,
        folder: &Path,
        split: Split,
        name: &str,
        append: impl Fn(&mut ArrayFile<T>, &[f64]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (rows, count) = (self.set.rows.range(split), self.set.rows.count(split) as usize);
        fs::create_dir(folder.join(name))?;
        let mut x = ArrayFile::create(&folder.join(name).join("x.npy"), &[count, self.columns()])?;
        let mut y = ArrayFile::create(&folder.join(name).join("y.npy"), &[count])?;
        let mut key = ArrayFile::create(&folder.join(format!("key/{name}.npy")), &[count])?;

        let batch = (BATCH_VALUES / self.columns()).max(1);
        let buffer = |rows| Sample::zeros(rows, self.set.instance.dim()).map_err(io::Error::other);
        let mut sample = buffer(0)?;
        for first in rows.clone().step_by(batch) {
            let size = (rows.end - first).min(batch as u64);
            if size != sample.labels.len() as u64 {
                sample = buffer(size)?;
            }
            self.data.distribution().sample_into(self.data.seed(split), first, &mut sample);
            let lifted = self.map.as_ref().map(|map| self.lift(map, &sample)).transpose()?;
            append(
                &mut x,
                lifted.as_ref().unwrap_or(&sample.points).as_slice().expect("row-major"),
            )?;
            y.append_labels(sample.labels.iter().copied())?;
            key.append_labels(sample.truth.iter().copied())?;
        }
        x.finish().and(y.finish()).and(key.finish())
    }

    /// The features as they will be stored, checked to be a linear problem still.
    fn lift(&self, map: &Veronese, sample: &Sample) -> io::Result<Array2<f64>> {
        let mut lifted = map.lift(sample.points.view()).map_err(io::Error::other)?;
        if self.set.precision == Precision::F32 {
            lifted.mapv_inplace(|value| f64::from(value as f32));
        }
        if self.linear.as_ref().is_some_and(|linear| linear.predict(lifted.view()) != sample.truth)
        {
            return Err(io::Error::other(
                "the number format cannot represent this lift: after rounding, the linear classifier \
                 puts a row in the wrong class; raise ξ or lower m",
            ));
        }
        Ok(lifted)
    }
}

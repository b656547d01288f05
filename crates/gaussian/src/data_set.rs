//! Training and test data for an instance, with its controls.

use std::ops::Range;

use faer::Mat;
use hardcase_noise::{HardCondition, NoiseMatrix};
use hardcase_query::cube::Seed;
use serde::{Deserialize, Serialize};

use crate::{AnyBases, Bases, HiddenDirection, Instance, LabelledPoints, Result};

/// How a data set is labelled. With one seed, all but the null share their points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Variant {
    /// Through the instance's matrix.
    Hard,
    /// A control with no noise.
    Clean,
    /// A control with an invertible matrix: the mixed class keeps its label two times in three, and
    /// otherwise follows its old row. If that leaves the matrix singular, every class does so.
    Invertible,
    /// Gaussian points, with labels that ignore them.
    Null,
}

/// A part of a data set. The two are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// The rows to learn from.
    Train,
    /// The rows to predict.
    Test,
}

/// An instance with its direction drawn, and two endless samples from it.
#[derive(Clone, Debug)]
pub struct DataSet {
    distribution: HiddenDirection,
    train: Seed,
    test: Seed,
}

impl DataSet {
    /// Draws the direction. Everything follows from `seed`, so whoever can guess it has the answer.
    ///
    /// # Errors
    /// If the instance cannot be sampled: see [`HiddenDirection::new`].
    pub fn new(instance: &Instance, variant: Variant, seed: Seed) -> Result<Self> {
        let family = instance.family().clone();
        let dim = instance.dim();
        // Two sets that shared their Gaussians but not their hidden coordinates would differ by a multiple
        // of v. So whatever shapes the points goes into the seed.
        let condition = family.condition();
        let (count, reals) = match family.bases() {
            AnyBases::Combs(combs) => (combs.m(), vec![combs.delta(), combs.xi().to_f64()]),
            AnyBases::Mixtures(mixtures) => (mixtures.count(), mixtures.numbers()),
        };
        let sizes = [usize::from(variant == Variant::Null), dim, count, condition.mixed_class()];
        let reals = reals.into_iter().chain(condition.weights().to_vec());
        let shape = sizes.into_iter().map(|size| size as u64).chain(reals.map(f64::to_bits));
        let seed = shape.fold(seed, Seed::child);

        let noise = match variant {
            Variant::Hard | Variant::Null => family.matrix().clone(),
            Variant::Clean => NoiseMatrix::identity(family.matrix().classes()),
            Variant::Invertible => invertible(condition),
        };
        let distribution = match variant {
            Variant::Null => HiddenDirection::null(family, dim)?,
            _ => HiddenDirection::random(family, dim, seed.child(0))?.with_noise(noise)?,
        };
        Ok(Self { distribution, train: seed.child(1), test: seed.child(2) })
    }

    /// The distribution of every row.
    pub fn distribution(&self) -> &HiddenDirection {
        &self.distribution
    }

    /// Some rows of a split.
    ///
    /// # Errors
    /// If they do not fit in memory.
    pub fn rows(&self, split: Split, rows: Range<u64>) -> Result<LabelledPoints> {
        self.distribution.sample(self.seed(split), rows)
    }

    /// The seed that names a split's sample, for [`HiddenDirection::sample_into`].
    pub fn seed(&self, split: Split) -> Seed {
        match split {
            Split::Train => self.train,
            Split::Test => self.test,
        }
    }
}

fn invertible(condition: &HardCondition) -> NoiseMatrix {
    let k = condition.matrix().classes();
    let sharpened = |classes: Range<usize>| {
        let mut h = condition.matrix().entries().to_owned();
        for class in classes {
            h.row_mut(class).mapv_inplace(|entry| entry / 3.0);
            h[[class, class]] += 2.0 / 3.0;
        }
        h
    };
    let h = sharpened(condition.mixed_class()..condition.mixed_class() + 1);
    let singular_values = Mat::from_fn(k, k, |i, j| h[[i, j]]).singular_values();
    let regular = singular_values.is_ok_and(|values| values.iter().all(|&value| value > 1e-6));
    // (H + 2I)/3 is diagonally dominant.
    NoiseMatrix::new(if regular { h } else { sharpened(0..k) }).expect("the rows still sum to 1")
}

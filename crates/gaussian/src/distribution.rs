//! One member of a family, or the null distribution.

use hardcase_noise::NoiseMatrix;
use hardcase_query::cube::Seed;
use ndarray::ArrayView1;
use rand::distr::weighted::WeightedIndex;

use crate::direction::{random_direction, unit};
use crate::error::require;
use crate::{AnyBases, Bases, Error, HiddenFamily, Integrable, IntervalRule, Result};

/// A distribution of labelled points: D_v, or the null D₀ that it must be told from.
///
/// Under the null, x is Gaussian and every point belongs to the mixed class, so the labels follow h_k
/// whatever x is. The two make up the correlation testing problem.
///
/// ```
/// use hardcase_gaussian::{HiddenDirection, Preset, Seed};
///
/// let family = Preset::Hard3.instance().family().clone();
/// let planted = HiddenDirection::random(family, 50, Seed::new(1))?;
/// let sample = planted.sample(Seed::new(2), 0..1000)?;
/// assert_eq!(planted.truth().predict(sample.points.view()), sample.truth);
/// # Ok::<(), hardcase_gaussian::Error>(())
/// ```
///
/// # Source
/// MLC Definitions 4.2, 5.1 and 5.2.
#[derive(Clone, Debug)]
pub struct HiddenDirection<B = AnyBases> {
    family: HiddenFamily<B>,
    dim: usize,
    direction: Option<Vec<f64>>,
    noise: NoiseMatrix,
    pub(crate) base_choice: WeightedIndex<f64>,
    pub(crate) label_choices: Vec<WeightedIndex<f64>>,
}

/// Rounding moves v·x by about 10⁻¹⁵. A margin must be far above that.
const LEAST_MARGIN: f64 = 1e-12;
const MAX_DIM: usize = 1_000_000;

impl<B: Bases> HiddenDirection<B> {
    /// D_v, where v is `direction` scaled to length 1.
    ///
    /// # Errors
    /// If `direction` is not a usable vector, or `f64` cannot resolve the margins between the classes.
    pub fn new(family: HiddenFamily<B>, direction: &[f64]) -> Result<Self> {
        family.check_resolution("f64", LEAST_MARGIN)?;
        let null = Self::null(family, direction.len())?;
        Ok(Self { direction: Some(unit(direction)?), ..null })
    }

    /// D_v for a uniformly random v.
    ///
    /// # Errors
    /// Those of [`new`](Self::new).
    pub fn random(family: HiddenFamily<B>, dim: usize, seed: Seed) -> Result<Self> {
        check_dim(dim)?;
        Self::new(family, &random_direction(dim, &mut seed.rng()))
    }

    /// The null distribution D₀: Gaussian points, with labels that ignore them.
    ///
    /// # Errors
    /// If the dimension is out of range.
    pub fn null(family: HiddenFamily<B>, dim: usize) -> Result<Self> {
        check_dim(dim)?;
        let weights = (0..family.bases().count()).map(|base| family.weight(base));
        let base_choice = WeightedIndex::new(weights).expect("the weights sum to 1");
        let noise = family.matrix().clone();
        let label_choices = label_choices(&noise);
        Ok(Self { family, dim, direction: None, noise, base_choice, label_choices })
    }

    /// A control: the same points and true classes, labelled through another matrix.
    ///
    /// # Errors
    /// If it has another number of classes.
    pub fn with_noise(self, noise: NoiseMatrix) -> Result<Self> {
        let expected = self.noise.classes();
        let found = noise.classes();
        if found != expected {
            return Err(Error::data(format!(
                "the labels need a matrix of {expected} classes, not {found}"
            )));
        }
        Ok(Self { label_choices: label_choices(&noise), noise, ..self })
    }

    /// The family that it belongs to.
    pub fn family(&self) -> &HiddenFamily<B> {
        &self.family
    }

    /// N, the number of coordinates.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// v. The null has none.
    pub fn direction(&self) -> Option<&[f64]> {
        self.direction.as_deref()
    }

    /// The matrix through which the labels pass.
    pub fn noise(&self) -> &NoiseMatrix {
        &self.noise
    }

    /// The true classifier f*.
    pub fn truth(&self) -> IntervalRule {
        match self.direction() {
            Some(v) => IntervalRule::along(&self.family, v).expect("v is a unit vector"),
            None => IntervalRule::constant(self.family.condition().mixed_class(), self.dim),
        }
    }

    /// The error of f*, which is the least possible unless the noise has negative separation.
    pub fn opt(&self) -> f64 {
        self.noise.opt(&self.class_masses())
    }

    /// The error of the best constant.
    pub fn constant_error(&self) -> f64 {
        let masses = self.class_masses();
        let h = self.noise.entries();
        let share =
            |label: ArrayView1<f64>| label.iter().zip(&masses).map(|(h, mass)| h * mass).sum();
        1.0 - h.columns().into_iter().map(share).fold(0.0, f64::max)
    }

    fn class_masses(&self) -> Vec<f64> {
        let mixed = self.family.condition().mixed_class();
        match self.direction {
            Some(_) => self.family.class_masses(),
            None => (0..self.noise.classes()).map(|class| f64::from(class == mixed)).collect(),
        }
    }
}

fn check_dim(dim: usize) -> Result<()> {
    require(
        (1..=MAX_DIM).contains(&dim),
        "the dimension of a sample",
        "from 1 to 1000000",
        dim as f64,
    )
}

fn label_choices(noise: &NoiseMatrix) -> Vec<WeightedIndex<f64>> {
    let choice = |class| WeightedIndex::new(noise.row(class)).expect("each row sums to 1");
    (0..noise.classes()).map(choice).collect()
}

impl<B: Integrable> HiddenDirection<B> {
    /// The exact error of a rule against the observed labels.
    ///
    /// # Panics
    /// If the rule has another dimension.
    #[track_caller]
    pub fn error(&self, rule: &IntervalRule) -> f64 {
        (self.expectation(&rule.mistakes(self.noise().classes())) + 1.0) / 2.0
    }
}

//! What a noise matrix means for learning: whether the lower bound applies to it, or nearly does.

mod floor;
mod hull;
mod simplex;

use hardcase_core::{Control, Result};
use rand::Rng;
use serde::Serialize;

pub use floor::SamplingFloor;
pub use hull::HullDistance;

use crate::algebra::SINGULAR;
use crate::{Counts, HardCondition, NoiseMatrix};
use hull::EXACT;

/// The most classes for which a linear program finds the mixture with the largest gain. With more,
/// that takes too long, and only the mixture that the hull distance found is tried.
const MAX_SEARCHED_CLASSES: usize = 200;

/// The conclusion of a [`NoiseAudit`]. It is about the worst data for this matrix, not about any given.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoiseVerdict {
    /// MLC Definition 4.1 holds, so the lower bound for statistical queries applies.
    Hard(HardCondition),
    /// Definition 4.1 holds but for an error of [`NoiseAudit::NEAR`], or one that sampling explains.
    /// With d the row's hull distance, the lower bound holds at a tolerance coarser by at most 2d.
    NearHard {
        /// The class whose row is nearly a mixture.
        class: usize,
    },
    /// H⁻¹ turns any statistical query on clean labels into one on noisy labels, at a tolerance
    /// finer by at most √k over the smallest singular value.
    Invertible,
    /// H is singular and Definition 4.1 fails, so neither argument applies.
    Undecided,
}

/// The separation, singular values and hull distances of a noise matrix, and a verdict.
///
/// ```
/// use hardcase_noise::{NoiseAudit, HardCondition, NoiseMatrix, NoiseVerdict};
///
/// let audit = NoiseAudit::new(HardCondition::equation_1().matrix());
/// assert!(matches!(audit.verdict, NoiseVerdict::Hard(_)));
///
/// // Singular, yet far from any mixture.
/// let audit = NoiseAudit::new(&NoiseMatrix::pair_flip(10, 0.5)?);
/// assert_eq!((audit.verdict, audit.hull[0].distance), (NoiseVerdict::Undecided, 0.5));
/// # Ok::<(), hardcase_noise::FamilyError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NoiseAudit {
    /// The conclusion.
    pub verdict: NoiseVerdict,
    /// min over i ≠ j of Hᵢᵢ − Hᵢⱼ. Real matrices often have a negative one.
    pub separation: f64,
    /// The class i and the label j that attain it.
    pub least_separated: (usize, usize),
    /// Largest first. Those that are rounding error are 0.
    pub singular_values: Vec<f64>,
    /// Each row's distance to the mixtures of the other rows.
    pub hull: Vec<HullDistance>,
    /// For counts, what sampling error alone would give the [`nearest`](Self::nearest) row.
    pub floor: Option<SamplingFloor>,
}

impl NoiseAudit {
    /// The total-variation distance up to which a row counts as nearly a mixture. It is our convention.
    pub const NEAR: f64 = 0.05;

    /// [`run`](Self::run), to the end.
    pub fn new(matrix: &NoiseMatrix) -> Self {
        Self::run(matrix, &Control::new()).expect("nothing can cancel it")
    }

    /// Audits the matrix estimated from `counts`, with an allowance for sampling error.
    ///
    /// # Errors
    /// If the counts give no [matrix](Counts::matrix), or it is cancelled.
    pub fn of_counts(
        counts: &Counts,
        rng: &mut (impl Rng + ?Sized),
        control: &Control,
    ) -> Result<Self> {
        let matrix = counts.matrix()?;
        let audit = Self::run(&matrix, &control.stage(0.6))?;
        audit.allow_for_sampling(&matrix, &counts.class_sizes(), rng, &control.stage(0.4))
    }

    /// Audits a matrix that is known exactly. Cancellation waits for the singular value decomposition.
    ///
    /// # Errors
    /// If it is cancelled.
    pub fn run(matrix: &NoiseMatrix, control: &Control) -> Result<Self> {
        let (mut singular_values, hull) =
            rayon::join(|| matrix.singular_values(), || matrix.hull_distances(control));
        singular_values
            .iter_mut()
            .filter(|value| **value < SINGULAR)
            .for_each(|value| *value = 0.0);
        let h = matrix.entries();
        let separation = matrix.separation();
        let attains =
            h.indexed_iter().find(|&((i, j), entry)| i != j && h[[i, i]] - entry == separation);
        let least_separated = attains.expect("the minimum is attained").0;
        let verdict = NoiseVerdict::Undecided;
        let audit = Self {
            verdict,
            separation,
            least_separated,
            singular_values,
            hull: hull?,
            floor: None,
        };
        Ok(Self { verdict: audit.judge(matrix), ..audit })
    }

    /// Allows for the audited `matrix` having been counted from classes of these `sizes`.
    ///
    /// # Errors
    /// If it is cancelled.
    pub fn allow_for_sampling(
        mut self,
        matrix: &NoiseMatrix,
        sizes: &[u64],
        rng: &mut (impl Rng + ?Sized),
        control: &Control,
    ) -> Result<Self> {
        self.floor = self.nearest().and_then(|class| {
            SamplingFloor::estimate(matrix, sizes, class, &self.hull[class].mixture, rng, control)
        });
        control.check()?;
        if self.floor.is_none() {
            control.advance(1.0);
        }
        // Sampling error can only make more rows count as near, so an earlier `NearHard` stands.
        if !matches!(self.verdict, NoiseVerdict::Hard(_))
            && let Some(class) = self.near_class(matrix)
        {
            self.verdict = NoiseVerdict::NearHard { class };
        }
        Ok(self)
    }

    /// The last of the singular values.
    pub fn smallest_singular_value(&self) -> f64 {
        self.singular_values[self.singular_values.len() - 1]
    }

    /// √k/σ_min, which bounds ‖H⁻¹‖∞: how much finer a query must be on noisy labels than on clean ones.
    pub fn tolerance_loss(&self) -> f64 {
        (self.singular_values.len() as f64).sqrt() / self.smallest_singular_value()
    }

    /// The classes with an exact hull distance, nearest first. Ties keep their order.
    pub fn ranking(&self) -> Vec<usize> {
        let mut classes: Vec<_> = (0..self.hull.len()).filter(|&r| self.hull[r].exact).collect();
        classes.sort_by_key(|&class| (self.hull[class].distance / EXACT).round() as u64);
        classes
    }

    /// The first of the [`ranking`](Self::ranking).
    pub fn nearest(&self) -> Option<usize> {
        self.ranking().first().copied()
    }

    fn judge(&self, matrix: &NoiseMatrix) -> NoiseVerdict {
        if let Some(condition) = self.hard_condition(matrix) {
            return NoiseVerdict::Hard(condition);
        }
        match self.near_class(matrix) {
            Some(class) => NoiseVerdict::NearHard { class },
            None if matrix.inverse().is_some() => NoiseVerdict::Invertible,
            None => NoiseVerdict::Undecided,
        }
    }

    /// The class whose row is nearest to a mixture, among those that nearly meet Definition 4.1.
    fn near_class(&self, matrix: &NoiseMatrix) -> Option<usize> {
        let h = matrix.entries();
        let near = |&class: &usize| {
            let HullDistance { distance, mixture, .. } = &self.hull[class];
            let floor = self.floor.filter(|floor| floor.class == class);
            let slack = floor.map_or(0.0, |floor| floor.high).max(Self::NEAR) + EXACT;
            // If all rows are alike, each is near a mixture, but no classifier beats a constant. So
            // the gain, as in `HardCondition::gain`, must exceed the distance.
            let gain: f64 = mixture.iter().map(|&(j, a)| a * (h[[j, j]] - h[[j, class]])).sum();
            *distance <= slack && self.separation >= -slack && gain > distance + EXACT
        };
        self.ranking().into_iter().find(near)
    }

    fn hard_condition(&self, matrix: &NoiseMatrix) -> Option<HardCondition> {
        let h = matrix.entries();
        let classes = matrix.classes();
        let could_gain = |r: usize| (0..classes).any(|j| h[[j, j]] > h[[j, r]] + EXACT);
        let mixed = |&r: &usize| self.hull[r].distance <= EXACT && could_gain(r);
        let mut candidates = self.ranking().into_iter().filter(mixed).peekable();
        candidates.peek()?;
        if classes <= MAX_SEARCHED_CLASSES {
            return HardCondition::find(matrix).ok();
        }
        candidates.find_map(|class| {
            let mut weights = vec![0.0; classes];
            self.hull[class].mixture.iter().for_each(|&(j, weight)| weights[j] = weight);
            HardCondition::new(matrix.clone(), class, weights).ok()
        })
    }
}

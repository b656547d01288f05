//! Whether a noise matrix can hide a class from statistical queries.

use hardcase_core::{Control, Error, Result, Seed, detached};
use hardcase_io::LabelledMatrix;
use hardcase_noise::{HullDistance, NoiseAudit, NoiseMatrix, NoiseVerdict, SamplingFloor};
use serde::{Deserialize, Serialize};

/// Audits a noise matrix. If it may hold counts, it also measures what sampling error alone would show.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    /// The seed of the simulated counts.
    pub seed: Seed,
}

/// The conclusion of an audit, as in [`NoiseVerdict`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The lower bound for statistical queries applies.
    Hard,
    /// It applies at a coarser tolerance.
    NearHard,
    /// The noise can be undone.
    Invertible,
    /// Neither argument applies.
    Undecided,
}

/// The audit of a matrix.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "CheckedJson"))]
#[non_exhaustive]
#[serde(into = "CheckedJson")]
pub struct Checked {
    /// The conclusion.
    pub verdict: Verdict,
    /// The names of the classes, or their indices.
    pub classes: Vec<String>,
    /// Every measure.
    pub audit: NoiseAudit,
    /// The least separated class i and label j have these Hᵢᵢ and Hᵢⱼ.
    pub closest_entries: [f64; 2],
    /// Whether the entries are certainly counts, so that the verdict allows for sampling error.
    pub holds_counts: bool,
}

impl Check {
    /// Audits `matrix`.
    ///
    /// # Errors
    /// If its names or counts are not of its size, or the job is cancelled.
    pub fn run(&self, matrix: impl Into<LabelledMatrix>, control: &Control) -> Result<Checked> {
        let given: LabelledMatrix = matrix.into();
        let classes = given.classes();
        let LabelledMatrix { matrix, counts, holds_counts, .. } = given;
        let sizes = counts.map(|counts| counts.class_sizes());
        if classes.len() != matrix.classes()
            || sizes.as_ref().is_some_and(|sizes| sizes.len() != classes.len())
        {
            return Err(Error::data("the matrix's names and counts must have its size"));
        }
        self.audit(matrix, classes, sizes, holds_counts, control)
    }

    /// `sizes` are those of the classes that the matrix may have been counted from. The verdict
    /// allows for them only if it certainly `holds_counts`.
    pub(super) fn audit(
        &self,
        matrix: NoiseMatrix,
        classes: Vec<String>,
        sizes: Option<Vec<u64>>,
        holds_counts: bool,
        control: &Control,
    ) -> Result<Checked> {
        let mut rng = self.seed.rng();
        detached(control, move |control| {
            let mut audit =
                NoiseAudit::run(&matrix, &control.stage(if sizes.is_some() { 0.6 } else { 1.0 }))?;
            if let Some(sizes) = sizes {
                let counted = audit.clone().allow_for_sampling(
                    &matrix,
                    &sizes,
                    &mut rng,
                    &control.stage(0.4),
                )?;
                if holds_counts {
                    audit = counted;
                } else {
                    audit.floor = counted.floor;
                }
            }
            let verdict = match audit.verdict {
                NoiseVerdict::Hard(_) => Verdict::Hard,
                NoiseVerdict::NearHard { .. } => Verdict::NearHard,
                NoiseVerdict::Invertible => Verdict::Invertible,
                NoiseVerdict::Undecided => Verdict::Undecided,
            };
            let (class, label) = audit.least_separated;
            let closest_entries = [class, label].map(|label| matrix.row(class)[label]);
            Ok(Checked { verdict, classes, audit, closest_entries, holds_counts })
        })
    }
}

impl Verdict {
    /// `hard`, `near-hard`, `invertible` or `undecided`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hard => "hard",
            Self::NearHard => "near-hard",
            Self::Invertible => "invertible",
            Self::Undecided => "undecided",
        }
    }
}

/// The audit of a matrix.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct CheckedJson {
    /// The names of the classes, or their indices.
    classes: Vec<String>,
    /// The conclusion.
    verdict: Verdict,
    /// The least Hᵢᵢ − Hᵢⱼ. It may be negative.
    separation: f64,
    /// The least of the singular values.
    smallest_singular_value: f64,
    /// The singular values of H. Those below 10⁻¹² are given as 0.
    singular_values: Vec<f64>,
    /// For each row, the total variation to the nearest mixture of the others.
    hull_distance: Vec<f64>,
    /// For each row, true if that distance is exact to 10⁻⁹, and false if it is a lower bound.
    hull_exact: Vec<bool>,
    /// For each exact row, a mixture that attains the distance.
    mixtures: Vec<Vec<Share>>,
    /// The index of the row with the least distance, among those that are exact.
    nearest_class: Option<usize>,
    /// What sampling error alone would show, if the entries may be counts.
    sampling_floor: Option<Floor>,
}

/// One class in a mixture.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Share {
    /// The index of the class.
    class: usize,
    /// Its weight.
    weight: f64,
}

/// The distance that the nearest class would show if it were exactly a mixture.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Floor {
    /// The index of that class.
    class: usize,
    /// The median of the distance, over the simulated counts.
    median: f64,
    /// Its 95th percentile.
    percentile_95: f64,
    /// The number of simulations.
    trials: usize,
}

impl From<Checked> for CheckedJson {
    fn from(Checked { classes, verdict, audit, .. }: Checked) -> Self {
        let mixture = |row: &HullDistance| {
            row.mixture.iter().map(|&(class, weight)| Share { class, weight }).collect()
        };
        Self {
            classes,
            verdict,
            separation: audit.separation,
            smallest_singular_value: audit.smallest_singular_value(),
            hull_distance: audit.hull.iter().map(|row| row.distance).collect(),
            hull_exact: audit.hull.iter().map(|row| row.exact).collect(),
            mixtures: audit.hull.iter().map(mixture).collect(),
            nearest_class: audit.nearest(),
            sampling_floor: audit.floor.map(
                |SamplingFloor { class, median, high, trials, .. }| Floor {
                    class,
                    median,
                    percentile_95: high,
                    trials,
                },
            ),
            singular_values: audit.singular_values,
        }
    }
}

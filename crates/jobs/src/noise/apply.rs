//! Corrupting labels.

use hardcase_core::{Control, Error, Result, Seed};
use hardcase_io::LabelledMatrix;
use hardcase_noise::{Counts, NoiseMatrix};
use hardcase_table::{Column, Reading, Values};
use serde::{Deserialize, Serialize};

use super::matching::Matched;

/// The labels that are corrupted between two looks at the control. It is a multiple of the labels
/// that share a random stream, so it does not change the result.
const LABELS_PER_STEP: usize = 1 << 20;

/// Replaces each label by an independent draw from its row of a noise matrix.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Apply {
    /// The noise. It may have classes that the labels lack. Serde leaves it out, and gives two
    /// classes with no noise.
    #[serde(skip, default = "no_noise")]
    pub matrix: LabelledMatrix,
    /// The seed of the draws.
    pub seed: Seed,
}

/// Noisy labels, and the noise that they happened to get.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Applied {
    /// The new labels. Those that were missing still are.
    #[serde(skip)]
    pub labels: Column,
    /// How the matrix was read, and matched with the classes of the labels.
    pub matrix_input: Reading,
    /// The classes.
    pub classes: Vec<String>,
    /// The rows that have a label.
    pub rows: usize,
    /// The rows that have none.
    pub unlabelled: usize,
    /// For each true class, the share of its rows that got each label. All are 0 if it has no rows.
    pub delivered: Vec<Vec<f64>>,
    /// The share of the labels that changed.
    pub flip_rate: f64,
    /// The share that the matrix changes on average.
    pub expected_flip_rate: f64,
}

fn no_noise() -> LabelledMatrix {
    NoiseMatrix::symmetric(2, 0.0).expect("that rate is in range").into()
}

impl Apply {
    /// Applies `matrix`, from the seed 0.
    pub fn new(matrix: impl Into<LabelledMatrix>) -> Self {
        Self { matrix: matrix.into(), seed: Seed::default() }
    }

    /// Corrupts `labels`.
    ///
    /// # Errors
    /// If every label is missing, the matrix lacks one of their classes, or the job is cancelled.
    pub fn run(&self, labels: &Column, control: &Control) -> Result<Applied> {
        let (own_classes, codes) = labels.classes();
        if own_classes.is_empty() {
            return Err(Error::data("no row has a label"));
        }
        let Matched { classes, places, matrix, reading } =
            Matched::new(&self.matrix, &own_classes)?;
        let mut rng = self.seed.rng();
        let mut counts = Counts::from_pairs(classes.len(), &[], &[]);
        let mut new_codes = vec![u32::MAX; labels.rows()];
        let rows = labels.rows() - labels.missing();
        let mut labelled =
            codes.iter().zip(&mut new_codes).filter(|&(code, _)| code < places.len());
        for _ in 0..rows.div_ceil(LABELS_PER_STEP) {
            control.check()?;
            let step = labelled.by_ref().take(LABELS_PER_STEP);
            let (truth, slots): (Vec<_>, Vec<_>) =
                step.map(|(code, slot)| (places[code], slot)).unzip();
            let noisy = matrix.corrupt(&truth, &mut rng);
            counts.add_pairs(&truth, &noisy);
            slots.into_iter().zip(noisy).for_each(|(slot, class)| *slot = class as u32);
            control.advance(truth.len() as f64 / rows as f64);
        }
        drop(labelled);

        let numbers =
            Column::new("", classes.clone()).numbers().map(|numbers| numbers.into_owned());
        let values = match numbers {
            Ok(numbers) if !labels.is_categorical() && labels.ordered().is_none() => {
                Values::Numbers(numbers)
            }
            _ => Values::Words(classes.clone()),
        };
        let shares = |row: ndarray::ArrayView1<u64>| {
            let size = row.sum().max(1) as f64;
            row.iter().map(|&count| count as f64 / size).collect()
        };
        Ok(Applied {
            labels: Column::from_codes(labels.name(), values, new_codes),
            matrix_input: reading,
            classes,
            rows,
            unlabelled: labels.missing(),
            delivered: counts.entries().rows().into_iter().map(shares).collect(),
            flip_rate: counts.flip_rate(),
            expected_flip_rate: counts.expected_flip_rate(&matrix),
        })
    }
}

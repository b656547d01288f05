//! Data sets whose optimal error is known, in memory or streamed to a folder.

mod gaussian;
mod memory;
mod planted;
mod report;
mod request;
mod sampler;

use std::path::Path;

use hardcase_core::{Control, Error, Result, Seed, Shard};
use hardcase_core::{check_memory, detached};
use hardcase_gaussian::Split;
use hardcase_io::data_set::{DataSetWriter, Manifest, Origin, Rows};
use rand::TryRng;
use rand::rngs::SysRng;
use serde::{Deserialize, Serialize};

pub use gaussian::Gaussian;
pub use hardcase_gaussian::{Preset, Variant};
pub use hardcase_io::data_set::{Key, Precision};
pub use memory::{DrawnSet, DrawnSplit, Points};
pub use planted::Planted;
pub use report::Generated;
pub use request::ProblemOptions;
use sampler::{Prepared, Sink};

/// The most test rows, unless more are asked for.
const USUAL_TEST_ROWS: u64 = 20_000;
/// The most bytes of features in one folder.
const MAX_FOLDER_BYTES: f64 = 1e12;
/// The most bytes of a data set in memory.
const MAX_MEMORY_BYTES: f64 = 16e9;

/// What a data set is drawn from.
#[derive(Clone, Debug)]
pub enum Problem {
    /// The hidden-direction construction.
    Gaussian(Gaussian),
    /// A Boolean table with a planted concept.
    Planted(Planted),
}

impl From<Gaussian> for Problem {
    fn from(gaussian: Gaussian) -> Self {
        Self::Gaussian(gaussian)
    }
}

impl From<Planted> for Problem {
    fn from(planted: Planted) -> Self {
        Self::Planted(planted)
    }
}

impl From<Preset> for Problem {
    fn from(preset: Preset) -> Self {
        Gaussian::new(preset).into()
    }
}

/// Draws a data set whose optimal error is known.
///
/// With one seed, the rows are the same in memory and on disk, on any thread count and instruction
/// set. More rows extend fewer, and shards join in order to the whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Generate {
    /// What to draw from. Serde leaves it out, and gives [`Preset::Hard3`].
    #[serde(skip, default = "usual_problem")]
    pub problem: Problem,
    /// Training rows. The default is the preset's, or 4,096 for a planted concept.
    pub rows: Option<u64>,
    /// Test rows. The default is as many, up to 20,000.
    pub test_rows: Option<u64>,
    /// Draw only part I/N of the rows, counting from 0. The parts need one seed, and join in order
    /// to the whole.
    pub shard: Option<Shard>,
    /// Whoever knows it has the answer. The default is 128 bits from the system.
    pub seed: Option<Seed>,
}

fn usual_problem() -> Problem {
    Preset::Hard3.into()
}

impl Generate {
    /// The usual number of rows of `problem`, from a secret seed.
    pub fn new(problem: impl Into<Problem>) -> Self {
        Self { problem: problem.into(), rows: None, test_rows: None, shard: None, seed: None }
    }

    /// Draws the data set into memory.
    ///
    /// # Errors
    /// Parameters that are out of range or that the number format cannot represent, a size above
    /// 16 GB or above the free memory, or cancellation.
    pub fn run(&self, control: &Control) -> Result<DrawnSet> {
        let prepared = self.prepare(control)?;
        let manifest = &prepared.manifest;
        let bytes_per_feature =
            if matches!(self.problem, Problem::Planted(_)) { 0.125 } else { 8.0 };
        let bytes = total_rows(manifest) * (bytes_per_feature * manifest.columns as f64 + 16.0);
        if bytes > MAX_MEMORY_BYTES {
            return Err(Error::limit(format!(
                "the data set would take {:.1} GB, and the limit in memory is 16 GB; write it to a folder",
                bytes / 1e9
            )));
        }
        // An answer key is one more copy of the test rows' classes.
        check_memory(bytes + 8.0 * manifest.rows.count(Split::Test) as f64, "the rows")?;
        let draw = |split| -> Result<DrawnSplit> {
            let mut examples = DrawnSplit::room_for(manifest, split)?;
            sample(&prepared, split, control, &mut |block| {
                examples.append(block);
                Ok(())
            })?;
            Ok(examples)
        };
        Ok(DrawnSet {
            train: draw(Split::Train)?,
            test: draw(Split::Test)?,
            report: self.report(&prepared, None),
            key: prepared.key,
        })
    }

    /// Streams the data set into a folder, in memory that does not grow with the rows. `force`
    /// allows replacing another data set, and nothing else.
    ///
    /// # Errors
    /// Those of [`run`](Self::run), with a limit of 1 TB, and a folder that is taken or cannot be
    /// written. After an error nothing is left behind.
    pub fn write(&self, folder: &Path, force: bool, control: &Control) -> Result<Generated> {
        let prepared = self.prepare(control)?;
        let manifest = &prepared.manifest;
        let bytes_per_row = match manifest.origin {
            Origin::Gaussian { dtype: Precision::F64, .. } => 8 * manifest.columns,
            Origin::Gaussian { dtype: Precision::F32, .. } => 4 * manifest.columns,
            Origin::Planted { .. } => 2 * manifest.columns + 2,
        };
        let bytes = total_rows(manifest) * bytes_per_row as f64;
        if bytes > MAX_FOLDER_BYTES {
            let cause =
                format!("the data set would take {:.1} TB, and the limit is 1 TB", bytes / 1e12);
            return Err(Error::limit(cause).with_hint("shard", "splits it"));
        }
        let writer = DataSetWriter::create(folder, force, manifest)?;
        for split in [Split::Train, Split::Test] {
            let mut files = writer.split(split)?;
            sample(&prepared, split, control, &mut |block| files.append(block))?;
            files.finish()?;
        }
        control.check()?;
        writer.commit(&prepared.key)?;
        Ok(self.report(&prepared, Some(folder)))
    }

    fn prepare(&self, control: &Control) -> Result<Prepared> {
        if self.shard.is_some() && self.seed.is_none() {
            return Err(Error::parameter(
                "shards from secret seeds would not be parts of one data set",
            )
            .with_hint("seed", "is needed, the same for every shard"));
        }
        let train = self.rows.unwrap_or(match &self.problem {
            Problem::Gaussian(gaussian) => gaussian.instance.usual_rows(),
            Problem::Planted(_) => Planted::USUAL_ROWS,
        });
        let test = self.test_rows.unwrap_or(train.min(USUAL_TEST_ROWS));
        if train == 0 || test == 0 {
            return Err(Error::out_of_range("the number of rows", "at least 1", 0));
        }
        let rows = Rows::new(train, test, self.shard.unwrap_or_default());
        let seed = self.seed.map_or_else(secret_seed, Ok)?;
        match &self.problem {
            Problem::Gaussian(gaussian) => {
                let gaussian = gaussian.clone();
                detached(control, move |_| gaussian.prepare(rows, seed))
            }
            Problem::Planted(planted) => planted.prepare(rows, seed),
        }
    }

    fn report(&self, prepared: &Prepared, folder: Option<&Path>) -> Generated {
        let mut warnings = prepared.warnings.clone();
        if prepared.key.seed.value() >> 80 == 0 {
            warnings.push(
                "a short seed can be guessed, which gives the answer; for a challenge, leave the seed out \
                 or use 128 random bits"
                    .into(),
            );
        }
        Generated {
            manifest: prepared.manifest.clone(),
            folder: folder.map(|folder| folder.to_string_lossy().into()),
            warnings,
            shard: self.shard,
            heading: prepared.heading.clone(),
            conclusion: prepared.conclusion.clone(),
        }
    }
}

/// Passes the rows of a split to `sink`, and reports them as their share of both splits.
fn sample(prepared: &Prepared, split: Split, control: &Control, sink: Sink) -> Result<()> {
    let total = total_rows(&prepared.manifest);
    prepared.sampler.sample(split, prepared.manifest.rows.range(split), &mut |block| {
        control.check()?;
        sink(block).inspect(|()| control.advance(block.labels.len() as f64 / total))
    })
}

fn total_rows(manifest: &Manifest) -> f64 {
    manifest.rows.count(Split::Train) as f64 + manifest.rows.count(Split::Test) as f64
}

fn secret_seed() -> Result<Seed> {
    let mut bytes = [0; 16];
    SysRng.try_fill_bytes(&mut bytes).map_err(|cause| {
        Error::external(format!("the system gave no randomness: {cause}"))
            .with_hint("seed", "does without it")
    })?;
    Ok(Seed::new(u128::from_le_bytes(bytes)))
}

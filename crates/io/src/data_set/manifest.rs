//! `manifest.json`, which describes a data set without giving its answer away.

use std::ops::Range;
use std::path::Path;

use hardcase_core::Shard;
use hardcase_cube::Family;
use hardcase_gaussian::{Split, Summary, Variant};
use hardcase_noise::NoiseMatrix;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Input, Result};

const FORMAT: &str = "hardcase data set";
/// Version 2 allows base distributions that are not combs, and all that it adds has a default.
/// Version 3 moves the noisy test labels into the key.
const VERSION: u64 = 3;

/// What is public about a data set. None of it depends on the seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Manifest {
    /// How many rows there are, and which of them this folder holds.
    pub rows: Rows,
    /// The number of features.
    pub columns: usize,
    /// Pr\[observed j | true i\] in row i and column j.
    pub noise: NoiseMatrix,
    /// The least possible error against the observed labels.
    pub opt: f64,
    /// What generated it.
    #[serde(flatten)]
    pub origin: Origin,
}

/// The rows of a data set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rows {
    /// Training rows, over all shards.
    pub train: u64,
    /// Test rows, over all shards.
    pub test: u64,
    /// The training rows of this shard.
    pub train_range: Range<u64>,
    /// The test rows of this shard.
    pub test_range: Range<u64>,
}

/// The kind of a data set, with its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Origin {
    /// The hidden-direction construction.
    Gaussian {
        /// How it is labelled.
        variant: Variant,
        /// The error of the best constant.
        constant_error: f64,
        /// The type of the features.
        dtype: Precision,
        /// Whether the features are lifted by the Veronese map.
        lifted: bool,
        /// The names of classes 0, 1, …, if the matrix had any.
        class_names: Option<Vec<String>>,
        /// The instance under its own matrix, whatever the variant.
        instance: Box<Summary>,
    },
    /// A Boolean table with a planted concept.
    Planted {
        /// The kind of concept.
        class: Family,
        /// Its size or depth.
        k: usize,
    },
}

/// The type in which features are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// `float64`.
    #[default]
    F64,
    /// `float32`.
    F32,
}

impl Rows {
    /// One shard's part of `train` and `test` rows.
    pub fn new(train: u64, test: u64, shard: Shard) -> Self {
        Self { train, test, train_range: shard.part_of(train), test_range: shard.part_of(test) }
    }

    /// The rows of a split that this shard holds.
    pub fn range(&self, split: Split) -> Range<u64> {
        match split {
            Split::Train => self.train_range.clone(),
            Split::Test => self.test_range.clone(),
        }
    }

    /// How many they are.
    pub fn count(&self, split: Split) -> u64 {
        let range = self.range(split);
        range.end.saturating_sub(range.start)
    }
}

impl Manifest {
    /// Reads the manifest of the data set in `folder`.
    ///
    /// # Errors
    /// If there is none, or it is damaged or of a newer version.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("manifest.json");
        if !path.is_file() {
            let cause = "there is no manifest.json here; name the folder that `generate` wrote";
            return Err(Error::of_file(folder.display(), cause));
        }
        let refusal = |cause: String| Error::of_file(path.display(), cause);
        let damaged = |cause| refusal(format!("the manifest is damaged: {cause}"));
        let json: Value =
            serde_json::from_str(&Input::open(&path)?.into_text()?).map_err(damaged)?;
        match (json["format"].as_str(), json["version"].as_u64()) {
            (Some(FORMAT), Some(1..=VERSION)) => serde_json::from_value(json).map_err(damaged),
            (Some(FORMAT), Some(version)) if version > VERSION => Err(refusal(format!(
                "it has format version {version}, and this hardcase reads up to {VERSION}; upgrade hardcase"
            ))),
            _ => Err(refusal("this is not the manifest of a hardcase data set".into())),
        }
    }

    /// The content of the file.
    pub fn to_json(&self) -> Value {
        #[derive(Serialize)]
        struct Versioned<'a> {
            format: &'a str,
            version: u64,
            #[serde(flatten)]
            manifest: &'a Manifest,
        }
        serde_json::json!(Versioned { format: FORMAT, version: VERSION, manifest: self })
    }
}

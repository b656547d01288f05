//! What is said of a generated data set.

use std::fmt::{self, Display, Formatter};

use hardcase_core::Shard;
use hardcase_core::text::printable;
use hardcase_gaussian::Split;
use hardcase_io::data_set::Manifest;
use serde::{Serialize, Serializer};

/// The description of a data set. The seed appears nowhere in it, so it can be published too.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Generated {
    /// Its size, its noise and its optimum.
    #[serde(flatten, serialize_with = "as_stored")]
    pub manifest: Manifest,
    /// Where it was written, unless it is in memory.
    pub folder: Option<String>,
    /// Reasons why it may be easier than it looks.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(super) shard: Option<Shard>,
    #[serde(skip)]
    pub(super) heading: String,
    #[serde(skip)]
    pub(super) conclusion: String,
}

fn as_stored<S: Serializer>(manifest: &Manifest, serializer: S) -> Result<S::Ok, S::Error> {
    manifest.to_json().serialize(serializer)
}

impl Display for Generated {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [train, test] =
            [Split::Train, Split::Test].map(|split| self.manifest.rows.count(split));
        let size =
            format!("{train} training and {test} test rows of {} features", self.manifest.columns);
        let shard = self.shard.map_or(String::new(), |shard| format!(" (shard {shard})"));
        writeln!(f, "{}", self.heading)?;
        if let Some(folder) = &self.folder {
            writeln!(f, "Wrote {}{shard}: {size}.", printable(folder))?;
            writeln!(
                f,
                "Only its key/ folder holds the answer, the test labels and the seed. The rest can be published."
            )?;
        } else {
            writeln!(f, "Drew {size}{shard}.")?;
        }
        writeln!(f, "\n{}", self.conclusion)?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {warning}."))
    }
}

//! What the shards of a search hand in, and the checks that they make one whole.

use hardcase_core::{Error, Result, Shard, mix};
use hardcase_search::Shortlist;
use serde::{Deserialize, Serialize};

use super::observations::Observations;
use crate::searching::Levels;

/// What one shard hands in to be merged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Part {
    pub(super) shard: Shard,
    /// A hash of the table and the options.
    search: String,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<(usize, u64)>"))]
    sets: Shortlist,
}

impl Part {
    pub(super) fn new(shard: Shard, search: String, sets: Shortlist) -> Self {
        Self { shard, search, sets }
    }
}

/// A hash of all that decides which sets a shard keeps.
pub(super) fn fingerprint(options: &str, levels: &Levels, observations: &Observations) -> String {
    let groups = observations.groups.iter().flatten().map(|&number| u64::from(number));
    let words = options.bytes().map(u64::from).chain(groups);
    format!("{:016x}", words.fold(levels.coded.fingerprint(), |hash, word| mix(hash ^ word)))
}

/// The sets of each part, if the parts are all the shards of the search with this `fingerprint`.
pub(super) fn shortlists(parts: &[Part], fingerprint: &str) -> Result<Vec<Shortlist>> {
    let count = parts.first().map_or(1, |part| part.shard.count());
    if let Some(Part { shard, .. }) =
        parts.iter().find(|part| part.search != fingerprint || part.shard.count() != count)
    {
        return Err(Error::data(format!(
            "shard {shard} comes from another table, or from other options"
        )));
    }
    let mut indices: Vec<usize> = parts.iter().map(|part| part.shard.index()).collect();
    indices.sort_unstable();
    match (0..count.max(parts.len())).find(|&place| indices.get(place) != Some(&place)) {
        None => Ok(parts.iter().map(|part| part.sets.clone()).collect()),
        Some(place) if indices.get(place).is_some_and(|&index| index < place) => {
            Err(Error::data(format!("shard {}/{count} is there twice", indices[place])))
        }
        Some(place) => Err(Error::data(format!("shard {place}/{count} is missing"))),
    }
}

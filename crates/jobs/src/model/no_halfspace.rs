//! What stands for a halfspace without the feature `halfspaces`, so that its model is refused clearly.

use serde::{Deserialize, Deserializer, Serialize, de};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) enum HalfspaceRule {}

impl<'de> Deserialize<'de> for HalfspaceRule {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom("a halfspace needs the feature `halfspaces` of hardcase-jobs"))
    }
}

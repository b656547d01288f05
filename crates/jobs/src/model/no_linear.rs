//! What stands for a linear rule without the feature `noise`, so that the other rules keep their
//! places in a saved model.

use serde::{Deserialize, Deserializer, Serialize, de};

pub(super) const NEEDS_FEATURE: &str = "a linear model needs the feature `noise` of hardcase-jobs";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) enum LinearRule {}

impl<'de> Deserialize<'de> for LinearRule {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom(NEEDS_FEATURE))
    }
}

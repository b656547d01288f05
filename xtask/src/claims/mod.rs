//! One experiment per claim. Each calls public library APIs only, and fixes its pass rule before it runs.

use crate::experiment::{Claim, Evidence};

/// The claims of *Limitations of Membership Queries in Testable Learning*.
mod tlq;

/// The claims of *Statistical Query Hardness of Multiclass Linear Classification with Random Classification Noise*.
mod mlc;

/// Every claim with its kind of evidence, in the order of the report.
pub(crate) fn all() -> impl Iterator<Item = &'static (Claim, Evidence)> {
    tlq::CLAIMS.iter().chain(mlc::CLAIMS)
}

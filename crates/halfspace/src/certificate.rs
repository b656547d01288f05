//! The proof of a lower bound, as data.
//!
//! A row with point x and label y = ±1 is written z = y·(x, 1). A small change of a halfspace takes
//! every row off its boundary and changes no prediction. So it is enough to consider the vectors w
//! with no w·z = 0, which err on the rows with w·z < 0.

use serde::{Deserialize, Serialize};

/// A proof that every affine halfspace makes at least so many errors on some rows.
///
/// It is only a claim until [`verify`](Self::verify) has accepted it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ErrorCertificate {
    pub(crate) least_errors: u64,
    pub(crate) proof: Proof,
}

impl ErrorCertificate {
    /// The bound that it claims.
    pub fn least_errors(&self) -> u64 {
        self.least_errors
    }

    /// Whether it is checked in integers alone, as cores are and strips are not.
    pub fn is_exact(&self) -> bool {
        matches!(self.proof, Proof::Cores(_))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Proof {
    Cores(CoreProof),
    Strips(StripProof),
}

/// A tree of cases, with a packing of cores in each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoreProof {
    pub(crate) cores: Vec<Core>,
    /// The nodes in preorder. After a split comes the case that its row is right.
    pub(crate) cases: Vec<Case>,
}

/// Rows for which no w is right on all of `right` and wrong on all of `wrong`.
///
/// Of equal rows, the first stands for all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Core {
    pub(crate) right: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) wrong: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Case {
    /// Either this row is right, or it is wrong.
    Split(u32),
    /// The index of each core that is used, and its amount.
    Packing(Vec<(u32, u64)>),
}

/// Polynomials that lie below each row's error, summed over strips of rows.
///
/// In new coordinates a row is (a, u), and a rival is (κ, v) with ‖v‖ = 1. With s = a/‖u‖ and
/// t = v·u/‖u‖, the rival errs where t < −κs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StripProof {
    /// The linear form of each new coordinate. The first is a.
    pub(crate) axes: Vec<Vec<f64>>,
    /// The values of s between strips.
    pub(crate) edges: Vec<f64>,
    pub(crate) ladders: Vec<Vec<Quartic>>,
    /// The values of κ between ranges.
    pub(crate) slopes: Vec<f64>,
    pub(crate) ranges: Vec<SlopeRange>,
}

/// A polynomial in t, for the rows that err wherever t < −`depth`. The checker adds the constant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Quartic {
    pub(crate) depth: f64,
    /// Of t, t², t·h and h², where h = t² − 1/d in d dimensions.
    pub(crate) coefficients: [f64; 4],
}

/// The proof for one range of κ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SlopeRange {
    /// Each strip takes the first quartic of this ladder that is deep enough.
    pub(crate) ladder: usize,
    /// What makes the sum positive definite, on the diagonal of each of its three blocks.
    pub(crate) shifts: [f64; 3],
}

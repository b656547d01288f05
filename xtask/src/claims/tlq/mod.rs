use crate::experiment::Claim;

pub(super) const CLAIMS: &[Claim] = &[];

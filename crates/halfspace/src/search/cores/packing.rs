//! One case of a proof, and cores that fit into it.

use std::sync::Arc;

use crate::search::frame::Frame;

/// A row of the frame, and whether it is taken as right or, negated, as wrong.
pub(super) type Literal = (u32, bool);

/// Literals that cannot all hold, in order. Many cases share one.
pub(super) type Conflict = Arc<[Literal]>;

#[derive(Clone, Default)]
pub(super) struct Packing {
    pub(super) assumed: Vec<Literal>,
    /// Each core, and its amount.
    pub(super) cores: Vec<(Conflict, u64)>,
}

impl Packing {
    /// The errors that it proves.
    pub(super) fn bound(&self, frame: &Frame) -> u64 {
        let wrong = self.assumed.iter().filter(|(_, is_right)| !is_right);
        let assumed = wrong.map(|&(row, _)| frame.counts[row as usize]);
        assumed.chain(self.cores.iter().map(|&(_, amount)| amount)).sum()
    }

    /// What is left of it under one more assumption. Its bound is no lower.
    pub(super) fn assuming(&self, (row, is_right): Literal) -> Self {
        let cores = self.cores.iter().filter(|(core, _)| !core.contains(&(row, !is_right)));
        Self {
            assumed: [&self.assumed[..], &[(row, is_right)]].concat(),
            cores: cores.cloned().collect(),
        }
    }
}

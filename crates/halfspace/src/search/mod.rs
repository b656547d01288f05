//! The search for a halfspace with few errors, and for a proof that none has many fewer.

mod cores;
mod descent;
mod frame;
mod selection;
mod standing;
mod strips;
#[cfg(test)]
mod tests;

use std::time::Duration;

use hardcase_core::{Control, Error, Result, Seed};

use crate::certificate::ErrorCertificate;
use crate::halfspace::Halfspace;
use crate::point_set::PointSet;
use frame::Frame;
use standing::Standing;

/// The most columns. The search for one core, which cannot be interrupted, then takes about 0.2 s.
const MAX_COLUMNS: usize = 256;

/// Finds a halfspace with few errors, and proves a lower bound on the errors of all of them.
///
/// # Guarantee
/// The bound holds for any rows, and [`ErrorCertificate::verify`] accepts it. Nothing is promised of
/// its distance from the errors. Unless time runs out, the seed fixes the result on one machine.
///
/// # Cost
/// For n rows in d dimensions, O(nd²) for the halfspace, O(nd⁴) for strips and O(d³) for each core.
/// Each branch repairs a packing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HalfspaceSearch {
    /// The seed of the restarts and of the rows that are sampled.
    pub seed: Seed,
    /// When to give the best so far. `None` is no limit.
    pub time_limit: Option<Duration>,
    /// The most times that the proof may split on a row. At 0 it has only one packing, or strips.
    pub branches: usize,
    /// A bound that is enough. `None` asks for the errors of the halfspace.
    pub goal: Option<u64>,
}

/// A halfspace, and how far it can be from the best.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ErrorBound {
    /// The best halfspace that was met.
    pub halfspace: Halfspace,
    /// Its errors.
    pub errors: u64,
    /// No affine halfspace makes fewer errors on these rows.
    pub least_errors: u64,
    /// The proof of that.
    pub certificate: ErrorCertificate,
    /// Whether the time limit or a cancellation ended the search short of its goal.
    pub was_stopped: bool,
}

impl HalfspaceSearch {
    /// The most columns of the points.
    pub const MAX_COLUMNS: usize = MAX_COLUMNS;

    /// Finds a halfspace, and proves a bound. If it is cancelled, it gives its best so far.
    ///
    /// # Errors
    /// If the points have more than [`MAX_COLUMNS`](Self::MAX_COLUMNS).
    pub fn run(&self, set: &PointSet, control: &Control) -> Result<ErrorBound> {
        let (mut standing, frame) = self.start(set, control)?;
        descent::find(&frame, &mut standing, self.seed.child(0));
        Ok(self.bound(frame, standing))
    }

    /// Only finds the halfspace.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn find(&self, set: &PointSet, control: &Control) -> Result<Halfspace> {
        let (mut standing, frame) = self.start(set, control)?;
        descent::find(&frame, &mut standing, self.seed.child(0));
        Ok(standing.finish().halfspace)
    }

    /// Only proves the bound, which is the higher the better `halfspace` is.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    ///
    /// # Panics
    /// If the halfspace has another dimension than the points.
    pub fn prove(
        &self,
        set: &PointSet,
        halfspace: &Halfspace,
        control: &Control,
    ) -> Result<ErrorBound> {
        let (mut standing, frame) = self.start(set, control)?;
        standing.offer_halfspace(halfspace.clone());
        Ok(self.bound(frame, standing))
    }

    fn start<'a>(&self, set: &'a PointSet, control: &'a Control) -> Result<(Standing<'a>, Frame)> {
        if set.columns() > MAX_COLUMNS {
            let columns = set.columns();
            let cause = format!("a halfspace takes at most {MAX_COLUMNS} features, not {columns}");
            return Err(Error::limit(cause));
        }
        let standing = Standing::new(set, self.time_limit, self.goal, control);
        Ok((standing, Frame::of(set, selection::sample(set, descent::MAX_ROWS))))
    }

    fn bound(&self, frame: Frame, mut standing: Standing) -> ErrorBound {
        strips::prove(&frame, &mut standing);
        drop(frame);
        cores::prove(&mut standing, self.branches, self.seed.child(1));
        standing.finish()
    }
}

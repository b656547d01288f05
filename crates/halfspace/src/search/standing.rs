//! The best halfspace and the best proof so far, and whether to go on.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hardcase_core::Control;

use super::ErrorBound;
use super::frame::Frame;
use crate::certificate::{Case, CoreProof, ErrorCertificate, Proof};
use crate::halfspace::Halfspace;
use crate::point_set::PointSet;

/// The steps in which progress is reported.
const STEPS: f64 = 1024.0;

pub(super) struct Standing<'a> {
    pub(super) set: &'a PointSet<'a>,
    pub(super) halfspace: Halfspace,
    pub(super) errors: u64,
    pub(super) certificate: ErrorCertificate,
    goal: u64,
    started: Instant,
    time_limit: Option<Duration>,
    control: &'a Control,
    reported: AtomicU32,
}

impl<'a> Standing<'a> {
    /// Starts from the better constant rule, and the proof of 0.
    pub(super) fn new(
        set: &'a PointSet,
        time_limit: Option<Duration>,
        goal: Option<u64>,
        control: &'a Control,
    ) -> Self {
        let started = Instant::now();
        let mut counts = [0, 0];
        (0..set.rows()).for_each(|row| counts[usize::from(set.sign(row) > 0.0)] += set.count(row));
        let nothing = CoreProof { cores: vec![], cases: vec![Case::Packing(vec![])] };
        Self {
            set,
            halfspace: Halfspace::constant(set.columns(), counts[1] > counts[0]),
            errors: counts[0].min(counts[1]),
            certificate: ErrorCertificate { least_errors: 0, proof: Proof::Cores(nothing) },
            goal: goal.unwrap_or(u64::MAX),
            started,
            time_limit,
            control,
            reported: AtomicU32::new(0),
        }
    }

    pub(super) fn offer_halfspace(&mut self, halfspace: Halfspace) {
        let errors = self.set.errors(&halfspace);
        if errors < self.errors {
            (self.halfspace, self.errors) = (halfspace, errors);
        }
    }

    pub(super) fn offer_direction(&mut self, frame: &Frame, w: &[f64]) {
        if let Some(halfspace) = frame.halfspace(w) {
            self.offer_halfspace(halfspace);
        }
    }

    /// `least_errors` is what the checker makes of `proof`.
    pub(super) fn offer_proof(&mut self, least_errors: u64, proof: Proof) {
        if least_errors > self.certificate.least_errors {
            self.certificate = ErrorCertificate { least_errors, proof };
        }
    }

    /// The bound at which the search ends.
    pub(super) fn goal(&self) -> u64 {
        self.goal.min(self.errors)
    }

    pub(super) fn is_proved(&self) -> bool {
        self.certificate.least_errors >= self.goal()
    }

    /// It also reports the share of the time limit that is spent, since no other progress is known.
    pub(super) fn is_stopped(&self) -> bool {
        let spent =
            self.time_limit.map_or(0.0, |limit| self.started.elapsed().div_duration_f64(limit));
        self.report(spent);
        spent >= 1.0 || spent.is_nan() || self.control.is_cancelled()
    }

    fn report(&self, done: f64) {
        let steps = (done.min(1.0) * STEPS) as u32;
        let before = self.reported.fetch_max(steps, Relaxed);
        self.control.advance(f64::from(steps.saturating_sub(before)) / STEPS);
    }

    pub(super) fn finish(self) -> ErrorBound {
        let was_stopped = !self.is_proved() && self.is_stopped();
        self.report(1.0);
        let Self { halfspace, errors, certificate, .. } = self;
        ErrorBound {
            halfspace,
            errors,
            least_errors: certificate.least_errors,
            certificate,
            was_stopped,
        }
    }
}

//! Bounds from strips of rows that are parallel to a halfspace.
//!
//! The search chooses the axes, the strips, the ranges of slopes and the quartics, as if the rows of
//! each strip were spread evenly. What they prove of the real rows is for the checker to say.

mod ladder;
mod plan;
mod shifts;

use faer::{ColRef, Mat};
use hardcase_core::{Control, Error};

use super::descent::least_squares;
use super::frame::Frame;
use super::standing::Standing;
use crate::algebra::{as_rows, dot, spread};
use crate::certificate::{Proof, StripProof};
use crate::check::moments::{Layout, MAX_COLUMNS, MAX_MOMENTS};
use crate::check::strips::Strips;
use crate::forster;
use plan::Plan;

/// With fewer rows than this times d², sampling noise leaves less than cores prove.
const ROWS_PER_SQUARE: usize = 8;
/// The most strips on each side of the boundary.
const MAX_STRIPS: usize = 100;

pub(super) fn prove(frame: &Frame, standing: &mut Standing) {
    let d = standing.set.columns();
    let applies = (2..=MAX_COLUMNS).contains(&d)
        && frame.rank == d + 1
        && standing.set.rows() >= ROWS_PER_SQUARE * d * d;
    if !applies || standing.is_proved() {
        return;
    }
    // Where the labels near the boundary are coins, the fewest errors are at a random tilt to it.
    let (found, mean) = (frame.direction(&standing.halfspace), least_squares(frame));
    let is_tilted = dot(&found, &mean) < 0.9999;
    for axis in [Some(found), is_tilted.then_some(mean)].into_iter().flatten() {
        let is_close = 4 * standing.certificate.least_errors >= 3 * standing.errors;
        if is_close || standing.is_proved() || standing.is_stopped() {
            break;
        }
        if let Some((least_errors, proof)) = along(&axis, frame, standing) {
            standing.offer_proof(least_errors, Proof::Strips(proof));
        }
    }
}

/// The linear forms of a, which is `axis`, and of u, and the edges of the strips.
fn coordinates(axis: &[f64], frame: &Frame) -> (Vec<Vec<f64>>, Vec<f64>) {
    let d = frame.rank - 1;
    let sample = Vec::from_iter(
        spread(frame.rows(), 20_000.max(40 * d * d)).flat_map(|row| frame.row(row)).copied(),
    );
    let across = ColRef::from_slice(axis).as_mat().qr().compute_Q();
    let (a, u) = (
        as_rows(&sample, d + 1) * ColRef::from_slice(axis),
        as_rows(&sample, d + 1) * across.get(.., 1..),
    );
    let write = |row: usize, out: &mut [f64]| {
        out.iter_mut().zip(u.row(row).iter()).for_each(|(out, u)| *out = *u)
    };
    let (even, _) = forster::fit(u.shape(), write, 1e3, usize::MAX);
    let (u, others): (Mat<f64>, Mat<f64>) = (u * &even, across.get(.., 1..) * &even);
    let mut axes = vec![frame.linear_form(axis)];
    axes.extend((0..others.ncols()).map(|at| frame.linear_form(others.col_as_slice(at))));

    // Strips are thinnest at the boundary, where the rivals that are nearly as good cut through them.
    let strips = MAX_STRIPS.min(MAX_MOMENTS / 6 / Layout::new(d).moments());
    let mut edges = vec![0.0];
    for side in [-1.0, 1.0] {
        let s = a.iter().zip(u.row_iter()).map(|(a, u)| side * a / u.norm_l2());
        let mut s = Vec::from_iter(s.filter(|&s| s > 0.0 && s.is_finite()));
        s.sort_unstable_by(f64::total_cmp);
        let quantile =
            |at: usize| s.get(((at as f64 / strips as f64).powi(3) * s.len() as f64) as usize);
        edges.extend((1..strips).filter_map(quantile).map(|s| side * s));
    }
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    (axes, edges)
}

fn along(axis: &[f64], frame: &Frame, standing: &Standing) -> Option<(u64, StripProof)> {
    let (axes, edges) = coordinates(axis, frame);
    let proceed = || if standing.is_stopped() { Err(Error::cancelled()) } else { Ok(()) };
    let strips = Strips::new(standing.set, &axes, &edges, &Control::new(), &proceed).ok()?;
    let plan = Plan::new(strips, frame.rank - 1);
    let ranges = plan.ranges(standing)?;
    let least_errors = ranges.iter().map(|range| range.least_errors).min()?;
    let slopes = ranges[1..].iter().map(|range| range.slopes[0]).collect();
    let ranges = ranges.iter().map(|range| range.proof).collect();
    Some((least_errors, StripProof { axes, edges, ladders: plan.ladders, slopes, ranges }))
}

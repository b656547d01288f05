//! A halfspace with few errors, by Newton's method on a smooth step that is made ever steeper.

use faer::linalg::solvers::Solve;
use faer::{ColRef, Mat, Side};
use hardcase_core::Seed;
use rand::RngExt;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::frame::Frame;
use super::selection::nearest;
use super::standing::Standing;
use crate::algebra::{add_scaled, as_rows, dot, normalise, spread};

/// The width of the step, as a share of the one before it.
const SHARPENING: f64 = 0.6;
const NEWTON_STEPS: usize = 3;
/// The margin below which rounding may decide the side of a row, so that it counts as wrong.
const TIE: f64 = 1e-12;
/// The rows for each dimension that a step is worked out from.
const ROWS_PER_DIMENSION: usize = 600;
/// The starts are as many as take this many cells in all, up to `MAX_STARTS`.
const CELLS: usize = 1 << 16;
const MAX_STARTS: usize = 8;
/// The most rows of the first descent. A larger table has a second one, on its rows near the boundary.
pub(super) const MAX_ROWS: usize = 1 << 16;

/// Descends from the least-squares rule, and on a small table from some others too.
pub(super) fn find(frame: &Frame, standing: &mut Standing, seed: Seed) {
    if standing.errors == 0 {
        return;
    }
    let (w, _) = descend(frame, least_squares(frame), 2.0, None, standing);
    standing.offer_direction(frame, &w);
    let starts = (CELLS / (frame.rows() * frame.rank)).min(MAX_STARTS);
    restart(frame, standing, &w, starts, seed);

    let set = standing.set;
    let is_constant = standing.halfspace.weights().iter().all(|&weight| weight == 0.0);
    if set.rows() > MAX_ROWS && !is_constant && !standing.is_stopped() {
        let band = Frame::of(set, nearest(set, &standing.halfspace, set.rows() / 16));
        if band.rank > 0 {
            let (w, _) = descend(&band, band.direction(&standing.halfspace), 0.5, None, standing);
            standing.offer_direction(&band, &w);
        }
    }
}

/// Descends again from around `w`, each time with the rows weighted at random.
pub(super) fn restart(
    frame: &Frame,
    standing: &mut Standing,
    w: &[f64],
    starts: usize,
    seed: Seed,
) {
    let start = |index| {
        let mut rng = seed.child(index as u64).rng();
        let width = 2.0 * 0.03_f64.powf(rng.random());
        descend(frame, w.to_vec(), width, Some(&mut rng), standing)
    };
    let ends: Vec<_> = (0..starts).into_par_iter().map(start).collect();
    if let Some((w, _)) = ends.into_iter().min_by_key(|&(_, errors)| errors) {
        standing.offer_direction(frame, &w);
    }
}

/// The mean of the rows, which are whitened.
pub(super) fn least_squares(frame: &Frame) -> Vec<f64> {
    let mut w = vec![0.0; frame.rank];
    (0..frame.rows()).for_each(|row| add_scaled(&mut w, frame.counts[row] as f64, frame.row(row)));
    normalise(&mut w);
    w
}

/// The best direction on the way down from this `width`, in standard margins, and its errors.
fn descend(
    frame: &Frame,
    mut w: Vec<f64>,
    width: f64,
    mut rng: Option<&mut Pcg64>,
    standing: &Standing,
) -> (Vec<f64>, u64) {
    let mut width = width / (frame.rank as f64).sqrt();
    let mut best = (w.clone(), u64::MAX);
    for stage in 0.. {
        let (margins, mut errors, mut band) = (frame.margins(&w), 0, Vec::new());
        for (row, &margin) in margins.iter().enumerate() {
            errors += u64::from(margin < TIE) * frame.counts[row];
            if margin.abs() < 2.0 * width {
                band.push(row);
            }
        }
        if errors < best.1 {
            best = (w.clone(), errors);
        }
        if band.is_empty() || errors == 0 || width < 1e-9 || stage > 0 && standing.is_stopped() {
            break;
        }
        let (mut rows, mut weights) = (Vec::new(), Vec::new());
        for row in spread(band.len(), ROWS_PER_DIMENSION * frame.rank).map(|at| band[at]) {
            rows.extend(frame.row(row));
            let luck =
                rng.as_mut().filter(|_| stage < 2).map_or(1.0, |rng| rng.random::<f64>().powi(2));
            weights.push(luck * frame.counts[row] as f64);
        }
        for _ in 0..NEWTON_STEPS {
            if newton_step(&mut w, &rows, &weights, width).is_none() {
                break;
            }
        }
        width *= SHARPENING;
    }
    best
}

/// The loss of a row at `s` widths from the boundary, but for a constant. Its slope is −(1 − s²)².
fn smooth_step(s: f64) -> f64 {
    let s = s.clamp(-1.0, 1.0);
    -s * (1.0 - s * s * (2.0 / 3.0 - s * s / 5.0))
}

/// Turns `w` so that the loss of these `rows` falls, if it can.
///
/// The true Hessian is indefinite. That of the rows near the boundary stands in for it.
fn newton_step(w: &mut [f64], rows: &[f64], weights: &[f64], width: f64) -> Option<()> {
    let rank = w.len();
    let margins = Vec::from_iter(rows.chunks(rank).map(|row| dot(row, w) / width));
    let (mut gradient, mut tangents) = (vec![0.0; rank], Vec::with_capacity(rows.len()));
    for ((row, &s), weight) in rows.chunks(rank).zip(&margins).zip(weights) {
        if s.abs() < 1.0 {
            let (root, start) = ((1.0 - s * s) * weight.sqrt(), tangents.len());
            tangents.extend(row.iter().zip(&*w).map(|(z, w)| root * (z - s * width * w)));
            add_scaled(&mut gradient, root, &tangents[start..]);
        }
    }
    let tangents = as_rows(&tangents, rank);
    let hessian = tangents.transpose() * tangents;
    let ridge = 1e-4 * hessian.diagonal().column_vector().sum() / rank as f64;
    let hessian = hessian + Mat::<f64>::identity(rank, rank) * ridge;
    let turn = hessian.llt(Side::Lower).ok()?.solve(ColRef::from_slice(&gradient));
    let turn = Vec::from_iter(turn.iter().copied());

    let moves = Vec::from_iter(rows.chunks(rank).map(|row| dot(row, &turn)));
    let loss = |step: f64| -> f64 {
        let shrink = (1.0 + (step * width).powi(2) * dot(&turn, &turn)).sqrt().recip();
        let rows = margins.iter().zip(&moves).zip(weights);
        rows.map(|((s, by), weight)| weight * smooth_step((s + step * by) * shrink)).sum()
    };
    // Rows beyond two widths are not among these, so a step moves the typical row by at most one.
    let longest = (moves.len() as f64 / dot(&moves, &moves)).sqrt();
    let steps = [0.0, 0.125, 0.5, 1.5, 4.0].map(|step: f64| step.min(longest));
    let step = steps[hardcase_core::argmax(steps.map(|step| -loss(step)))];
    (step > 0.0).then(|| {
        add_scaled(w, step * width, &turn);
        normalise(w);
    })
}

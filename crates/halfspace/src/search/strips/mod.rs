//! Bounds from strips of rows that are parallel to a halfspace.
//!
//! The search chooses the axes, the strips, the ranges of slopes and the quartics, as if the rows of
//! each strip were spread evenly. What they prove of the real rows is for the checker to say.

mod ladder;
mod shifts;

use faer::{ColRef, Mat};
use hardcase_core::{Control, Error, argmax};
use rayon::prelude::*;

use super::descent::least_squares;
use super::frame::Frame;
use super::standing::Standing;
use crate::algebra::{as_rows, dot, spread};
use crate::certificate::{Proof, Quartic, SlopeRange, StripProof};
use crate::check::moments::{Layout, MAX_COLUMNS, MAX_MOMENTS};
use crate::check::strips::{Minorant, Strips};
use crate::forster;
use ladder::Sphere;

/// With fewer rows than this times d², sampling noise leaves less than cores prove.
const ROWS_PER_SQUARE: usize = 8;
/// The most strips on each side of the boundary.
const MAX_STRIPS: usize = 100;
/// The ladders, whose prices of variance rise by a factor of 3.
const LADDERS: usize = 6;
/// The most ranges whose bound is worked out a second time.
const RETRIES: usize = 48;

pub(super) fn prove(frame: &Frame, standing: &mut Standing) {
    let d = standing.set.columns();
    let applies = (2..=MAX_COLUMNS).contains(&d)
        && frame.rank == d + 1
        && frame.rows() >= ROWS_PER_SQUARE * d * d;
    if !applies || standing.is_proved() {
        return;
    }
    let sphere = Sphere::new(d);
    let price = |at: usize| 3_f64.powi(at as i32) / (d as f64 * (frame.rows() as f64).sqrt());
    let ladders: Vec<_> = (0..LADDERS).into_par_iter().map(|at| sphere.ladder(price(at))).collect();
    // Where the labels near the boundary are coins, the fewest errors are at a random tilt to it.
    let (found, mean) = (frame.direction(&standing.halfspace), least_squares(frame));
    let is_tilted = dot(&found, &mean) < 0.9999;
    for axis in [Some(found), is_tilted.then_some(mean)].into_iter().flatten() {
        if 4 * standing.certificate.least_errors >= 3 * standing.errors
            || standing.is_proved()
            || standing.is_stopped()
        {
            break;
        }
        if let Some((least_errors, proof)) = along(&axis, frame, &sphere, &ladders, standing) {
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
    let strips = MAX_STRIPS.min(MAX_MOMENTS / 4 / Layout::new(d).moments());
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

/// One range of slopes, and the best that has been proved of it.
#[derive(Clone)]
struct Range {
    slopes: [f64; 2],
    proof: SlopeRange,
    least_errors: u64,
    is_tried: [bool; LADDERS],
}

/// The strips of one axis, and the quartics to choose from.
struct Plan<'a> {
    d: usize,
    strips: Strips,
    sphere: &'a Sphere,
    ladders: Vec<Vec<Minorant>>,
}

fn along(
    axis: &[f64],
    frame: &Frame,
    sphere: &Sphere,
    ladders: &[Vec<Quartic>],
    standing: &Standing,
) -> Option<(u64, StripProof)> {
    let (axes, edges) = coordinates(axis, frame);
    let proceed = || if standing.is_stopped() { Err(Error::cancelled()) } else { Ok(()) };
    let strips = Strips::new(standing.set, &axes, &edges, &Control::new(), &proceed).ok()?;
    let minorants = ladders.par_iter().map(|ladder| strips.minorants(ladder)).collect();
    let plan = Plan { d: frame.rank - 1, strips, sphere, ladders: minorants };

    let start = |slopes| {
        if standing.is_stopped() { None } else { plan.try_ladder(slopes, plan.expected(slopes).0) }
    };
    let mut ranges =
        plan.slopes(standing.goal()).into_par_iter().map(start).collect::<Option<Vec<_>>>()?;
    let weakest =
        |ranges: &[Range]| argmax(ranges.iter().map(|range| std::cmp::Reverse(range.least_errors)));
    for _ in 0..RETRIES {
        let at = weakest(&ranges);
        if ranges[at].least_errors >= standing.goal() || standing.is_stopped() {
            break;
        }
        let Some(better) = plan.retry(&ranges[at]) else { break };
        ranges.splice(at..=at, better);
    }
    let slopes = ranges[1..].iter().map(|range| range.slopes[0]).collect();
    let proofs = ranges.iter().map(|range| range.proof).collect();
    let proof = StripProof { axes, edges, ladders: ladders.to_vec(), slopes, ranges: proofs };
    Some((ranges[weakest(&ranges)].least_errors, proof))
}

/// The two halves of a range, unless it is too narrow to gain from that.
fn halves([low, high]: [f64; 2]) -> Option<[[f64; 2]; 2]> {
    // Slopes are halved on a scale that is linear near 0 and logarithmic far from it.
    let [from, to] = [low, high].map(|slope| slope.clamp(-1e6, 1e6).asinh());
    let middle = from.midpoint(to).sinh();
    (to - from > 0.02).then_some([[low, middle], [middle, high]])
}

impl Plan<'_> {
    /// The ladder that promises most for these `slopes`, and what it promises.
    fn expected(&self, slopes: [f64; 2]) -> (usize, f64) {
        let bounds = Vec::from_iter(self.ladders.iter().map(|ladder| {
            let strips = self.strips.strips.iter().zip(self.strips.coefficients(slopes, ladder));
            self.sphere.expected_bound(strips.map(|(strip, c)| (strip.moments[0], strip.rows, c)))
        }));
        let best = argmax(&bounds);
        (best, bounds[best])
    }

    /// Ranges that cover all slopes, and each promise nearly as much as the worst single slope does.
    fn slopes(&self, goal: u64) -> Vec<[f64; 2]> {
        let at_one = |at: i32| self.expected([(f64::from(at) / 4.0).sinh(); 2]).1;
        let wanted =
            (0.97 * (-8..48).map(at_one).fold(f64::INFINITY, f64::min)).min(1.1 * goal as f64);
        let (mut ranges, mut waiting) = (Vec::new(), vec![[f64::NEG_INFINITY, f64::INFINITY]]);
        while let Some(range) = waiting.pop() {
            match halves(range).filter(|_| self.expected(range).1 < wanted.max(0.0) && wanted > 0.0)
            {
                Some([low, high]) => waiting.extend([high, low]),
                None => ranges.push(range),
            }
        }
        ranges
    }

    fn try_ladder(&self, slopes: [f64; 2], ladder: usize) -> Option<Range> {
        let form = self.strips.form(slopes, &self.ladders[ladder]);
        let (shifts, least_errors) = shifts::find(&form, self.d)?;
        let is_tried = std::array::from_fn(|at| at == ladder);
        Some(Range { slopes, proof: SlopeRange { ladder, shifts }, least_errors, is_tried })
    }

    /// The range with a neighbouring ladder tried or, if both have been, its two halves.
    fn retry(&self, range: &Range) -> Option<Vec<Range>> {
        let neighbours = [range.proof.ladder + 1, range.proof.ladder.wrapping_sub(1)];
        if let Some(ladder) =
            neighbours.into_iter().find(|&at| range.is_tried.get(at) == Some(&false))
        {
            let other = self.try_ladder(range.slopes, ladder);
            let mut best = other
                .filter(|other| other.least_errors > range.least_errors)
                .unwrap_or(range.clone());
            best.is_tried = range.is_tried;
            best.is_tried[ladder] = true;
            return Some(vec![best]);
        }
        let half = |slopes| {
            Some(Range { is_tried: range.is_tried, ..self.try_ladder(slopes, range.proof.ladder)? })
        };
        halves(range.slopes)?.into_par_iter().map(half).collect()
    }
}

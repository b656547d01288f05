//! The ranges of slopes, and the ladder of quartics that each one takes.

use std::cmp::Reverse;

use hardcase_core::argmax;
use rayon::prelude::*;

use super::ladder::Sphere;
use super::shifts;
use crate::certificate::{Quartic, SlopeRange};
use crate::check::strips::{Minorant, Strips};
use crate::search::standing::Standing;

/// The ladders, whose prices of variance rise by a factor of 3.
const LADDERS: usize = 6;
/// The most times that the weakest range is worked out again.
const RETRIES: usize = 32;

/// One range of slopes, and the best that has been proved of it.
#[derive(Clone)]
pub(super) struct Range {
    pub(super) slopes: [f64; 2],
    pub(super) proof: SlopeRange,
    pub(super) least_errors: u64,
    is_tried: [bool; LADDERS],
}

/// The strips of one axis, and the quartics to choose from.
pub(super) struct Plan {
    d: usize,
    strips: Strips,
    sphere: Sphere,
    pub(super) ladders: Vec<Vec<Quartic>>,
    minorants: Vec<Vec<Minorant>>,
}

/// The mean of (d·t² − 1)² in the worst direction, less what sampling adds to it.
fn greatest_variance_of_g(strips: &Strips, d: usize, rows: f64) -> f64 {
    let minus_square = Minorant { depth: f64::INFINITY, coefficients: [0.0, 0.0, 0.0, 0.0, -1.0] };
    let form = strips.form([0.0; 2], &[minus_square]).matrix;
    let total: f64 = strips.strips.iter().map(|strip| strip.moments[0]).sum();
    let greatest = -shifts::least_eigenvalue(form.get(d + 1.., d + 1..)) / total.max(1.0);
    // The largest eigenvalue of a sample's covariance, by Marchenko and Pastur.
    greatest * (d * (d - 1)) as f64 / (1.0 + (form.nrows() as f64 / rows).sqrt()).powi(2)
}

/// The two halves of a range, unless it is too narrow to gain from that.
fn halves([low, high]: [f64; 2]) -> Option<[[f64; 2]; 2]> {
    // Slopes are halved on a scale that is linear near 0 and logarithmic far from it.
    let [from, to] = [low, high].map(|slope| slope.clamp(-1e6, 1e6).asinh());
    let middle = from.midpoint(to).sinh();
    (to - from > 0.02).then_some([[low, middle], [middle, high]])
}

impl Plan {
    pub(super) fn new(strips: Strips, d: usize) -> Self {
        let rows = strips.strips.iter().map(|strip| strip.rows).sum::<usize>() as f64;
        let sphere = Sphere::new(d, greatest_variance_of_g(&strips, d, rows));
        let price = |at: usize| 3_f64.powi(at as i32) / (d as f64 * rows.sqrt());
        let ladders: Vec<_> =
            (0..LADDERS).into_par_iter().map(|at| sphere.ladder(price(at))).collect();
        let minorants = ladders.par_iter().map(|ladder| strips.minorants(ladder)).collect();
        Self { d, strips, sphere, ladders, minorants }
    }

    /// Ranges that cover all slopes, in order, unless time runs out before each has a bound.
    pub(super) fn ranges(&self, standing: &Standing) -> Option<Vec<Range>> {
        let start = |slopes| {
            if standing.is_stopped() {
                None
            } else {
                self.try_ladder(slopes, self.expected(slopes).0)
            }
        };
        let mut ranges =
            self.slopes(standing.goal()).into_par_iter().map(start).collect::<Option<Vec<_>>>()?;
        for _ in 0..RETRIES {
            let at = argmax(ranges.iter().map(|range| Reverse(range.least_errors)));
            if ranges[at].least_errors >= standing.goal() || standing.is_stopped() {
                break;
            }
            let Some(better) = self.retry(&ranges[at]) else { break };
            ranges.splice(at..=at, better);
        }
        Some(ranges)
    }

    /// The ladder that promises most for these `slopes`, and what it promises.
    fn expected(&self, slopes: [f64; 2]) -> (usize, f64) {
        let bounds = Vec::from_iter(self.minorants.iter().map(|ladder| {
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
        let form = self.strips.form(slopes, &self.minorants[ladder]);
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

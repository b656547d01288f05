//! The bound that quartics on strips prove.
//!
//! For κ in one range, each row's error is at least a quartic in t = v·u/‖u‖. Their sum is a
//! quadratic form xᵀQx in x = (1, v, vvᵀ − I/d), whose three blocks have fixed lengths. If Q plus
//! a shift on each block is positive definite, the sum is at least minus the shifts' share of it.

use faer::{Mat, Side};
use hardcase_core::{Control, Result};
use rayon::prelude::*;

use super::moments::{self, Layout, ROUNDING, Strip};
use super::{ensure, refusal};
use crate::certificate::{Quartic, StripProof};
use crate::point_set::PointSet;

pub(super) fn least_errors(set: &PointSet, proof: &StripProof, control: &Control) -> Result<u64> {
    let StripProof { axes, edges, ladders, slopes, ranges } = proof;
    let is_covered = slopes.is_sorted() && slopes.iter().all(|slope| slope.is_finite());
    ensure(is_covered && ranges.len() == slopes.len() + 1, "its ranges miss some slopes")?;
    let strips = Strips::new(set, axes, edges, &control.stage(0.8), &|| control.check())?;
    let ladders = Vec::from_iter(ladders.iter().map(|ladder| strips.minorants(ladder)));
    let ends = [&[f64::NEG_INFINITY], &slopes[..], &[f64::INFINITY]].concat();
    let bounds = ranges.par_iter().zip(ends.par_windows(2)).map(|(range, ends)| {
        control.check()?;
        control.advance(0.2 / ranges.len() as f64);
        let ladder = ladders.get(range.ladder).ok_or_else(|| refusal("a ladder is missing"))?;
        let bound = strips.form([ends[0], ends[1]], ladder).least_errors(range.shifts);
        bound.ok_or_else(|| refusal("a sum of quartics is not positive definite"))
    });
    bounds.try_reduce(|| u64::MAX, |a, b| Ok(a.min(b)))
}

/// A table's strips.
pub(crate) struct Strips {
    pub(crate) strips: Vec<Strip>,
    layout: Layout,
}

/// A polynomial that is at most 1 for t from −1 to −`depth`, and at most 0 from there to 1.
pub(crate) struct Minorant {
    pub(crate) depth: f64,
    /// Of 1, t, t², t·h and h².
    pub(crate) coefficients: [f64; 5],
}

/// The matrix Q of one range.
pub(crate) struct Form {
    pub(crate) matrix: Mat<f64>,
    d: usize,
    /// The sum, over all observations, of the sizes of their quartics' coefficients.
    mass: f64,
    /// The most roundings that any term of an entry has been through.
    roundings: usize,
}

impl Strips {
    pub(crate) fn new(
        set: &PointSet,
        axes: &[Vec<f64>],
        edges: &[f64],
        control: &Control,
        proceed: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<Self> {
        let strips = moments::strips(set, axes, edges, control, proceed)?;
        Ok(Self { strips, layout: Layout::new(set.columns()) })
    }

    /// Gives each quartic a constant term that puts it below the error, whatever its other terms.
    pub(crate) fn minorants(&self, ladder: &[Quartic]) -> Vec<Minorant> {
        let (cells, mean) = (128 * self.layout.d, (self.layout.d as f64).recip());
        let minorant = |&Quartic { depth, coefficients: [c1, c2, c3, c4] }: &Quartic| {
            let value =
                |t: f64| c1 * t + c2 * t * t + (c3 * t + c4 * (t * t - mean)) * (t * t - mean);
            // Between two points of a grid, a function passes them by at most |f″|·step²/8.
            let curvature = 2.0 * c2.abs() + 6.0 * c3.abs() + 12.0 * c4.abs();
            let rounding = 1e-13 * (1.0 + c1.abs() + curvature);
            let greatest = |from: f64, to: f64| {
                let step = (to - from) / cells as f64;
                let grid = (0..=cells).map(|at| value(from + step * at as f64));
                grid.fold(f64::MIN, f64::max) + curvature * step * step / 8.0 + rounding
            };
            let edge = (-depth).clamp(-1.0, 1.0);
            let on_right_side = if depth < -1.0 { 1.0 } else { -greatest(edge, 1.0) };
            let c0 = on_right_side.min(1.0 - greatest(-1.0, edge));
            Minorant { depth, coefficients: [c0, c1, c2, c3, c4] }
        };
        ladder.iter().map(minorant).collect()
    }

    /// The coefficients of each strip, for κ between these `slopes`.
    pub(crate) fn coefficients(&self, slopes: [f64; 2], ladder: &[Minorant]) -> Vec<[f64; 5]> {
        let widened = |x: f64, side: f64| {
            x * (1.0 + side * 2.0 * ROUNDING.copysign(x)) + side * 2.0 * ROUNDING
        };
        let of_strip = |strip: &Strip| {
            let ends = [widened(strip.ends[0], -1.0), widened(strip.ends[1], 1.0)];
            let products = slopes.iter().flat_map(|slope| ends.map(|s| slope * s));
            // An infinite slope times 0 is not a number, and stands for 0.
            let depth = products.map(|x| if x.is_nan() { 0.0 } else { x }).fold(f64::MIN, f64::max);
            let depth = widened(depth.max(-2.0), 1.0);
            let first = ladder.get(ladder.partition_point(|minorant| minorant.depth < depth));
            first.filter(|first| first.depth >= depth).map_or([0.0; 5], |first| first.coefficients)
        };
        self.strips.iter().map(of_strip).collect()
    }

    pub(crate) fn form(&self, slopes: [f64; 2], ladder: &[Minorant]) -> Form {
        let (layout, d) = (&self.layout, self.layout.d);
        // The moments of all strips, weighted by each of the five coefficients in turn. A moment
        // of degree below 4 has an index 0.
        let mut sums = [0; 5].map(|_| vec![0.0; layout.moments()]);
        let mut mass = 0.0;
        for (strip, coefficients) in self.strips.iter().zip(self.coefficients(slopes, ladder)) {
            mass += strip.moments[0] * coefficients.iter().map(|c| c.abs()).sum::<f64>();
            for (degree, c) in coefficients.into_iter().enumerate().filter(|&(_, c)| c != 0.0) {
                for part in layout.up_to_degree(degree) {
                    let terms = sums[degree][part.clone()].iter_mut().zip(&strip.moments[part]);
                    terms.for_each(|(sum, moment)| *sum += c * moment);
                }
            }
        }
        // Entry (i, j) of x is multiplied by uᵢuⱼ, less 1/d on the diagonal of the third block.
        // That block has each pair once, so it counts √2 times off its diagonal.
        let pairs = Vec::from_iter((0..=d).flat_map(|i| (i..=d).map(move |j| (i, j))));
        let block = |(i, j): (usize, usize)| usize::from(i > 0) + usize::from(j > 0);
        let mean = |(i, j): (usize, usize)| if i > 0 && i == j { (d as f64).recip() } else { 0.0 };
        let weight = |(i, j): (usize, usize)| if i > 0 && i < j { 2_f64.sqrt() } else { 1.0 };
        let entry = |p: (usize, usize), q: (usize, usize)| {
            let share = match block(p).abs_diff(block(q)) {
                0 => 1.0,
                1 => 0.5,
                _ => return 0.0,
            };
            let sums = &sums[block(p) + block(q)];
            let moment = |(i, j), (k, l)| sums[layout.place([i, j, k, l])];
            let centred = |q| match mean(p) {
                0.0 => moment(p, q),
                mean => moment(p, q) - mean * moment((0, 0), q),
            };
            let sum =
                if mean(q) > 0.0 { centred(q) - mean(q) * centred((0, 0)) } else { centred(q) };
            share * weight(p) * weight(q) * sum
        };
        let mut matrix = Mat::zeros(pairs.len(), pairs.len());
        for (i, j) in (0..pairs.len()).flat_map(|j| (j..pairs.len()).map(move |i| (i, j))) {
            matrix[(i, j)] = entry(pairs[i], pairs[j]);
            matrix[(j, i)] = matrix[(i, j)];
        }
        let longest = self.strips.iter().map(|strip| strip.rows).max().unwrap_or(0);
        Form { matrix, d, mass, roundings: longest + self.strips.len() + 4 * d + 64 }
    }
}

impl Form {
    /// The errors that are proved for this range, unless the `shifts` are too small.
    ///
    /// With k roundings, Q is off by at most 6kε·mass in norm. A Cholesky factorisation of order N
    /// that succeeds is exact for a matrix within (N + 1)ε·trace of its own (Higham, *Accuracy and
    /// Stability of Numerical Algorithms*, Theorem 10.3), and ‖x‖² ≤ 3.
    pub(crate) fn least_errors(&self, shifts: [f64; 3]) -> Option<u64> {
        let (order, mut shifted) = (self.matrix.nrows(), self.matrix.clone());
        for at in 0..order {
            shifted[(at, at)] += shifts[usize::from(at > 0) + usize::from(at > self.d)];
        }
        let size = self.mass + order as f64 * shifts.iter().map(|shift| shift.abs()).sum::<f64>();
        // Nothing can overflow below this size, and a number that is not one fails the test.
        (size < 1e100 && shifted.llt(Side::Lower).is_ok()).then(|| {
            let allowance = 32.0 * (self.roundings + order) as f64 * f64::EPSILON * (size + 1.0);
            let bound = -shifts[0] - shifts[1] - shifts[2] * (1.0 - (self.d as f64).recip());
            (bound - allowance).ceil() as u64
        })
    }
}

//! Two base distributions that match the Gaussian's moments exactly.

use std::f64::consts::PI;

use super::piece::{Construction, Piece};
use crate::error::require;
use crate::hermite::gaussian;
use crate::{Result, quadrature};

const MAX_NODES: usize = 12;
/// The share of the room around it that a tooth takes. The rest is the classifier's margin.
const FILL: f64 = 0.9;
/// The problem is changed in this many steps, each small enough for Newton's method.
const STEPS: u32 = 20;
/// Rounds in which the widths and the centres settle on each other.
const SETTLING: u32 = 20;

/// A tooth, in units of the edge a.
#[derive(Clone, Copy)]
struct Tooth {
    centre: f64,
    radius: f64,
    mass: f64,
}

impl Construction {
    /// The Gaussian outside \[−a, a\], and inside it two interlacing rows of `nodes` and `nodes` + 1 teeth.
    ///
    /// # Guarantee
    /// Both base distributions have the Gaussian's first 2·`nodes` − 1 moments, up to rounding. Each
    /// tooth covers nine tenths of the way to the midpoint between it and its nearest neighbour. The
    /// result has the same bits on every machine.
    ///
    /// # Source
    /// It is ours. With no width, the teeth would be the Gauss quadrature rules of the Gaussian on
    /// \[−a, a\], which interlace. Their centres and masses are solved for again as they widen.
    ///
    /// # Errors
    /// Unless there are 1 to 12 nodes, and a = `edge` is from 0.01 to 2.5.
    pub fn pancakes(nodes: usize, edge: f64) -> Result<Self> {
        Self::thin_pancakes(nodes, edge, FILL)
    }

    /// [`pancakes`](Self::pancakes) whose teeth cover only the share `fill` of that way.
    ///
    /// # Errors
    /// As for `pancakes`, or unless `fill` is from 10⁻⁹ to 0.9.
    pub fn thin_pancakes(nodes: usize, edge: f64, fill: f64) -> Result<Self> {
        require((1e-9..=FILL).contains(&fill), "the fill", "from 10⁻⁹ to 0.9", fill)?;
        let is_allowed = (1..=MAX_NODES).contains(&nodes);
        require(is_allowed, "the number of nodes", "from 1 to 12", nodes as f64)?;
        require((0.01..=2.5).contains(&edge), "the edge", "from 0.01 to 2.5", edge)?;
        let mut wanted = vec![0.0; 2 * nodes + 2];
        for (u, weight) in quadrature::composite_rule(16) {
            let mass = weight * edge * gaussian(edge * u);
            wanted.iter_mut().zip(legendre(u)).for_each(|(sum, (value, _))| *sum += mass * value);
        }

        // Any teeth are the Gauss rule of their own moments. Move those to the wanted ones, then widen.
        let mut rows = [nodes, nodes + 1].map(|count| first_guess(count, wanted[0]));
        for row in &mut rows {
            let start = linearised(row).0;
            for step in 1..=STEPS {
                let share = f64::from(step) / f64::from(STEPS);
                let between = start.iter().zip(&wanted).map(|(a, b)| a + share * (b - a));
                match_moments(row, &Vec::from_iter(between));
            }
        }
        for step in 1..=STEPS + SETTLING {
            widen(&mut rows, fill * f64::from(step.min(STEPS)) / f64::from(STEPS));
            rows.iter_mut().for_each(|row| match_moments(row, &wanted));
        }

        // Averaging with the mirror image makes the symmetry exact.
        let piece = |(tooth, mirror): (&Tooth, &Tooth)| Piece::Tooth {
            at: edge * (tooth.centre - mirror.centre) / 2.0,
            half_width: edge * (tooth.radius + mirror.radius) / 2.0,
            mass: Some((tooth.mass + mirror.mass) / 2.0),
        };
        let classes = rows.iter().map(|row| row.iter().zip(row.iter().rev()).map(piece).collect());
        Ok(Self { shared: Piece::tails(edge), classes: classes.collect() })
    }
}

/// Equal masses near the roots of a Legendre polynomial.
fn first_guess(count: usize, mass: f64) -> Vec<Tooth> {
    let centre = |i: usize| -libm::cos(PI * (i as f64 + 0.75) / (count as f64 + 0.5));
    (0..count)
        .map(|i| Tooth { centre: centre(i), radius: 0.0, mass: mass / count as f64 })
        .collect()
}

/// Gives each tooth the share `fill` of the room up to the midpoints between centres.
fn widen([fewer, more]: &mut [Vec<Tooth>; 2], fill: f64) {
    let mut teeth: Vec<&mut Tooth> = fewer.iter_mut().chain(more).collect();
    teeth.sort_by(|a, b| a.centre.total_cmp(&b.centre));
    let midpoints = teeth.windows(2).map(|pair| pair[0].centre.midpoint(pair[1].centre));
    let walls: Vec<f64> = [-1.0].into_iter().chain(midpoints).chain([1.0]).collect();
    for (tooth, walls) in teeth.into_iter().zip(walls.windows(2)) {
        tooth.radius = fill * (tooth.centre - walls[0]).min(walls[1] - tooth.centre);
    }
}

/// Newton's method on n centres and n masses, for the first 2n Legendre moments.
fn match_moments(row: &mut [Tooth], wanted: &[f64]) {
    for _ in 0..4 {
        let (moments, derivatives) = linearised(row);
        let missing = wanted.iter().zip(moments).map(|(wanted, found)| wanted - found);
        let step = solve(derivatives, missing);
        for (tooth, step) in row.iter_mut().zip(step.chunks(2)) {
            tooth.centre += step[0];
            tooth.mass += step[1];
        }
    }
}

/// The first 2n Legendre moments of n teeth, and the derivatives of each by every centre and mass.
fn linearised(row: &[Tooth]) -> (Vec<f64>, Vec<Vec<f64>>) {
    let size = 2 * row.len();
    let mut moments = vec![0.0; size];
    let mut derivatives = vec![vec![0.0; size]; size];
    for (i, tooth) in row.iter().enumerate() {
        for (node, weight) in quadrature::composite_rule(2) {
            let polynomials = legendre(tooth.centre + tooth.radius * node).take(size);
            for (t, (value, slope)) in polynomials.enumerate() {
                moments[t] += weight / 2.0 * tooth.mass * value;
                derivatives[t][2 * i] += weight / 2.0 * tooth.mass * slope;
                derivatives[t][2 * i + 1] += weight / 2.0 * value;
            }
        }
    }
    (moments, derivatives)
}

/// (Pₜ(u), Pₜ′(u)) for t = 0, 1, …
fn legendre(u: f64) -> impl Iterator<Item = (f64, f64)> {
    (0u32..).map(f64::from).scan((0.0, 1.0, 0.0), move |state, t| {
        let (before, value, slope) = *state;
        let next = ((2.0 * t + 1.0) * u * value - t * before) / (t + 1.0);
        *state = (value, next, (t + 1.0) * value + u * slope);
        Some((value, slope))
    })
}

/// Gauss–Jordan elimination. A library's solver rounds differently on each instruction set, and every
/// bit of the result goes into the seed of a data set.
fn solve(mut rows: Vec<Vec<f64>>, right: impl Iterator<Item = f64>) -> Vec<f64> {
    rows.iter_mut().zip(right).for_each(|(row, value)| row.push(value));
    let size = rows.len();
    for column in 0..size {
        let largest = hardcase_core::argmax(rows[column..].iter().map(|row| row[column].abs()));
        rows.swap(column, column + largest);
        let pivot = rows[column].clone();
        for (_, row) in rows.iter_mut().enumerate().filter(|&(i, _)| i != column) {
            let factor = row[column] / pivot[column];
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
    }
    rows.iter().enumerate().map(|(i, row)| row[size] / row[i]).collect()
}

//! L1 polynomial regression (Kalai, Klivans, Mansour and Servedio), as a linear program.

use hardcase_core::counting::subsets;
use hardcase_cube::{Batch, Function, Parity, PointIndex, Polynomial, Sample, Sign};
use hardcase_query::{Error, Result};
use microlp::{ComparisonOp, OptimizationDirection, Problem};

/// How far above its minimum the mean of |p(x) − y| may be, with labels ±1.
pub(super) const GAP: f64 = 1e-6;

/// The threshold function sign(p − t), where p is the polynomial of at most this degree that is
/// nearest to the labels in L1, and t has the fewest errors. Its error is at most E|p(x) − y| / 2.
pub(super) fn regress(sample: &Sample, degree: usize) -> Result<Sign> {
    let (points, counts) = distinct_points(sample);
    let p = nearest_polynomial(&points, &counts, degree)?;
    let threshold = best_threshold(p.values(&points), &counts);
    Ok(Sign(p.affine(1.0, -threshold)))
}

/// Each point once, with how often it has the labels +1 and −1.
fn distinct_points(sample: &Sample) -> (Batch, Vec<[f64; 2]>) {
    let numbers = PointIndex::new(sample.dim()).number(sample.points());
    let (mut firsts, mut counts) = (Vec::new(), Vec::new());
    for (row, (number, label)) in numbers.into_iter().zip(sample.labels().iter()).enumerate() {
        // Points are numbered in order of first appearance.
        if number as usize == firsts.len() {
            firsts.push(row);
            counts.push([0.0; 2]);
        }
        counts[number as usize][usize::from(label)] += 1.0;
    }
    (sample.points().gather(&firsts), counts)
}

/// Solves the dual, which has one constraint per coefficient: maximise Σ y·u over |u| ≤ count, with
/// u orthogonal to every character. Its multipliers are the coefficients.
fn nearest_polynomial(points: &Batch, counts: &[[f64; 2]], degree: usize) -> Result<Polynomial> {
    let mut dual = Problem::new(OptimizationDirection::Maximize);
    let mut pair = |&[plus, minus]: &[f64; 2]| {
        [dual.add_var(1.0, (-plus, plus)), dual.add_var(-1.0, (-minus, minus))]
    };
    let variables: Vec<_> = counts.iter().map(&mut pair).collect();
    let sets: Vec<_> = (0..=degree).flat_map(|size| subsets(points.dim(), size)).collect();
    for set in &sets {
        let odd = Parity::new(set.iter().copied(), false).eval(points);
        let signs = odd.iter().map(|odd| if odd { -1.0 } else { 1.0 });
        let row = variables.iter().zip(signs).flat_map(|(pair, sign)| pair.map(|u| (u, sign)));
        dual.add_constraint(row, ComparisonOp::Eq, 0.0);
    }

    let outcome = dual.solve().map_err(Error::external)?;
    let solved = outcome.solution().and_then(|found| Some((found.objective(), found.duals()?)));
    let verified = solved.and_then(|(least, coefficients)| {
        let p: Polynomial = sets.into_iter().zip(coefficients.iter().copied()).collect();
        let losses = p.values(points).into_iter().zip(counts);
        let loss: f64 = losses.map(|(p, n)| n[0] * (p - 1.0).abs() + n[1] * (p + 1.0).abs()).sum();
        (loss - least <= GAP * counts.iter().flatten().sum::<f64>()).then_some(p)
    });
    verified.ok_or_else(|| Error::external("L1 regression did not reach its optimum"))
}

/// The t for which "−1 where the value is below t" makes the fewest errors.
fn best_threshold(values: Vec<f64>, counts: &[[f64; 2]]) -> f64 {
    let mut sorted: Vec<_> = values.into_iter().zip(counts).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut excess = 0.0;
    let mut best = (0.0, sorted.first().map_or(0.0, |first| first.0 - 1.0));
    for (j, &(value, [plus, minus])) in sorted.iter().enumerate() {
        excess += plus - minus;
        let next = sorted.get(j + 1).map_or(value + 2.0, |next| next.0);
        // Values that differ only by rounding stay together, since evaluation may reorder them.
        if next - value > 1e-9 && excess < best.0 {
            best = (excess, value.midpoint(next));
        }
    }
    best.1
}

//! L-BFGS, with a line search that tolerates rounding in the objective.
//!
//! The loss comes from single-precision scores, so near the optimum its changes drown in rounding
//! long before its gradient does. There the search goes by the slope alone, as Hager and Zhang's
//! approximate Wolfe conditions do.

use std::collections::VecDeque;

use ndarray::Array1;

const MEMORY: usize = 20;
const MAX_TRIALS: usize = 30;
/// A relative rise of the objective that rounding can explain.
const ROUNDING: f64 = 1e-7;

pub(super) struct Minimum {
    pub(super) point: Vec<f64>,
    pub(super) value: f64,
    pub(super) converged: bool,
    pub(super) evaluations: usize,
}

#[derive(Clone)]
struct Probe {
    point: Array1<f64>,
    value: f64,
    gradient: Array1<f64>,
}

/// A step s, the change y of the gradient over it, and s·y.
type Secant = (Array1<f64>, Array1<f64>, f64);

/// Descends from the origin until no entry of the gradient exceeds `tolerance`.
pub(super) fn minimise(
    objective: impl Fn(&[f64]) -> (f64, Vec<f64>),
    dim: usize,
    tolerance: f64,
    max_evaluations: usize,
) -> Minimum {
    let evaluations = std::cell::Cell::new(0);
    let probe = |point: Array1<f64>| {
        evaluations.set(evaluations.get() + 1);
        let (value, gradient) = objective(point.as_slice().expect("a new array is contiguous"));
        Probe { point, value, gradient: gradient.into() }
    };
    let flat = |at: &Probe| at.gradient.iter().all(|slope| slope.abs() <= tolerance);

    let (mut here, mut history) = (probe(Array1::zeros(dim)), VecDeque::new());
    while !flat(&here) && evaluations.get() < max_evaluations {
        let trials = MAX_TRIALS.min(max_evaluations - evaluations.get());
        match search(probe, &here, &direction(&here.gradient, &history), trials) {
            Some(next) => {
                let (step, change) = (&next.point - &here.point, &next.gradient - &here.gradient);
                let curvature = step.dot(&change);
                history.truncate(MEMORY - 1);
                if curvature > 0.0 {
                    history.push_front((step, change, curvature));
                }
                here = next;
            }
            None if history.is_empty() => break,
            None => history.clear(),
        }
    }
    let (converged, evaluations) = (flat(&here), evaluations.get());
    Minimum { point: here.point.to_vec(), value: here.value, converged, evaluations }
}

/// The two-loop recursion. `history` has the newest secant first.
fn direction(gradient: &Array1<f64>, history: &VecDeque<Secant>) -> Array1<f64> {
    let (mut direction, mut shares) = (-gradient, Vec::new());
    for (step, change, curvature) in history {
        let share = step.dot(&direction) / curvature;
        direction.scaled_add(-share, change);
        shares.push(share);
    }
    direction *= match history.front() {
        Some((_, change, curvature)) => curvature / change.dot(change),
        None => gradient.dot(gradient).sqrt().recip(),
    };
    for ((step, change, curvature), share) in history.iter().zip(shares).rev() {
        let correction = share - change.dot(&direction) / curvature;
        direction.scaled_add(correction, step);
    }
    direction
}

/// A point along `direction` that is lower and less steep, found by bracketing.
fn search(
    probe: impl Fn(Array1<f64>) -> Probe,
    from: &Probe,
    direction: &Array1<f64>,
    trials: usize,
) -> Option<Probe> {
    let slope = from.gradient.dot(direction);
    let (mut short, mut long, mut length) = (0.0, f64::INFINITY, 1.0);
    for _ in 0..trials {
        let there = probe(&from.point + direction * length);
        let (rise, new_slope) = (there.value - from.value, there.gradient.dot(direction));
        let level = rise <= ROUNDING * from.value.abs().max(1.0) && new_slope <= -0.8 * slope;
        if !(rise <= 1e-4 * length * slope || level) {
            long = length;
        } else if new_slope < 0.9 * slope {
            short = length;
        } else {
            return Some(there);
        }
        length = if long.is_finite() { short + 0.3 * (long - short) } else { 4.0 * length };
    }
    None
}

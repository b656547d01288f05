//! L-BFGS, with a line search that tolerates rounding in the objective.
//!
//! The loss comes from single-precision scores, so near the optimum its changes drown in rounding
//! long before its gradient does. There the search goes by the slope alone, as Hager and Zhang's
//! approximate Wolfe conditions do.

use std::collections::VecDeque;

use hardcase_core::Control;
use ndarray::Array1;

/// The number of past steps that model the curvature. Nocedal and Wright advise 3 to 20.
const MEMORY: usize = 20;
/// The most evaluations in one line search. They span a factor of over 10¹⁵ in the step.
const MAX_TRIALS: usize = 30;
/// A relative change of the objective that rounding can explain: about single precision's epsilon.
const ROUNDING: f64 = 1e-7;
/// The descent gives up after this many steps that lower neither the objective nor its gradient.
const PATIENCE: usize = 5 * MEMORY;

/// A smooth function to minimise.
pub(super) trait Objective {
    /// The value and the gradient at a point.
    fn evaluate(&self, point: &Array1<f64>) -> (f64, Array1<f64>);

    /// An estimate of one over the second derivative in each coordinate: the preconditioner.
    fn inverse_curvatures(&self, point: &Array1<f64>) -> Array1<f64>;

    /// The size of the gradient, as a multiple of that at which the descent is done.
    fn steepness(&self, at: &Probe) -> f64;

    /// A proved bound on how much lower the value can be, as a multiple of what is good enough.
    fn gap(&self, at: &Probe) -> f64;
}

pub(super) struct Minimum {
    pub(super) point: Array1<f64>,
    pub(super) value: f64,
    pub(super) converged: bool,
    pub(super) evaluations: usize,
}

/// A point, with the objective's value and gradient there.
pub(super) struct Probe {
    pub(super) point: Array1<f64>,
    value: f64,
    pub(super) gradient: Array1<f64>,
}

/// A step s, the change y of the gradient over it, and s·y.
type Secant = (Array1<f64>, Array1<f64>, f64);

/// About the most bytes that a descent holds: two vectors for each past step, and 16 for the points,
/// gradients and directions in hand.
pub(super) fn bytes_needed(dim: usize, max_evaluations: usize) -> f64 {
    (2 * MEMORY.min(max_evaluations) + 16) as f64 * dim as f64 * size_of::<f64>() as f64
}

/// Descends from `start` until it converges, stalls, runs out of evaluations or is cancelled.
pub(super) fn minimise(
    objective: &impl Objective,
    start: Array1<f64>,
    max_evaluations: usize,
    control: &Control,
) -> Minimum {
    let evaluations = std::cell::Cell::new(0);
    let probe = |point: Array1<f64>| {
        evaluations.set(evaluations.get() + 1);
        let (value, gradient) = objective.evaluate(&point);
        Probe { point, value, gradient }
    };
    let mut here = probe(start);
    let mut history = VecDeque::new();
    let mut progress = Progress::default();
    let is_done = loop {
        let steepness = objective.steepness(&here);
        let spent = evaluations.get() as f64 / max_evaluations as f64;
        progress.record(here.value, steepness, spent, control);
        if steepness <= 1.0
            || spent >= 1.0
            || progress.idle_steps > PATIENCE
            || control.is_cancelled()
        {
            break steepness <= 1.0;
        }
        let trials = MAX_TRIALS.min(max_evaluations - evaluations.get());
        let scales = objective.inverse_curvatures(&here.point);
        let direction = direction(&here.gradient, &scales, &history, control);
        match search(probe, &here, &direction, trials, control) {
            Some(next) => {
                let step = &next.point - &here.point;
                let change = &next.gradient - &here.gradient;
                let curvature = step.dot(&change);
                history.truncate(MEMORY - 1);
                if curvature > 0.0 {
                    history.push_front((step, change, curvature));
                }
                here = next;
            }
            None if history.is_empty() => break false,
            None => history.clear(),
        }
    };
    if !control.is_cancelled() {
        control.advance(1.0 - progress.reported);
    }
    let converged = here.value.is_finite() && (is_done || objective.gap(&here) <= 1.0);
    Minimum { point: here.point, value: here.value, converged, evaluations: evaluations.get() }
}

/// How far a descent has come.
#[derive(Default)]
struct Progress {
    /// The first steepness, and the least value and steepness so far.
    records: Option<[f64; 3]>,
    /// The number of steps since the value or the steepness last reached a new low.
    idle_steps: usize,
    /// The share of the work that the control has been told of.
    reported: f64,
}

impl Progress {
    /// Takes note of a step, after which this share of the evaluations is `spent`.
    fn record(&mut self, value: f64, steepness: f64, spent: f64, control: &Control) {
        let [first, lowest, flattest] = self.records.get_or_insert([steepness, value, steepness]);
        self.idle_steps += 1;
        if value < *lowest - ROUNDING * lowest.abs() || steepness < *flattest {
            (*lowest, *flattest) = (lowest.min(value), flattest.min(steepness));
            self.idle_steps = 0;
        }
        // The gradient falls about geometrically, so its logarithm measures the progress.
        let fallen = 1.0 - libm::log(steepness) / libm::log(*first);
        let done = fallen.max(spent).clamp(self.reported, 1.0);
        control.advance(done - self.reported);
        self.reported = done;
    }
}

/// The L-BFGS direction, by the two-loop recursion, with the diagonal `scales` as the first guess at the
/// inverse Hessian. `history` has the newest secant first. After cancellation the result is meaningless.
fn direction(
    gradient: &Array1<f64>,
    scales: &Array1<f64>,
    history: &VecDeque<Secant>,
    control: &Control,
) -> Array1<f64> {
    let mut direction = -gradient;
    let mut shares = Vec::new();
    for (step, change, curvature) in history.iter().take_while(|_| !control.is_cancelled()) {
        let share = step.dot(&direction) / curvature;
        direction.scaled_add(-share, change);
        shares.push(share);
    }
    let square = |x: &Array1<f64>| x.dot(&(x * scales));
    direction *= scales;
    direction *= match history.front() {
        Some((_, change, curvature)) => curvature / square(change),
        None => square(gradient).sqrt().recip(),
    };
    for ((step, change, curvature), share) in
        history.iter().zip(shares).rev().take_while(|_| !control.is_cancelled())
    {
        let correction = share - change.dot(&direction) / curvature;
        direction.scaled_add(correction, step);
    }
    direction
}

/// A point along `direction` that meets the Wolfe conditions, or their approximate form, by bracketing.
fn search(
    probe: impl Fn(Array1<f64>) -> Probe,
    from: &Probe,
    direction: &Array1<f64>,
    trials: usize,
    control: &Control,
) -> Option<Probe> {
    let slope = from.gradient.dot(direction);
    // Steps up to `short` are known to be too short, and those from `long` on too long.
    let mut short = 0.0;
    let mut long = f64::INFINITY;
    let mut length = 1.0;
    for _ in (0..trials).take_while(|_| !control.is_cancelled()) {
        let there = probe(&from.point + direction * length);
        let rise = there.value - from.value;
        let new_slope = there.gradient.dot(direction);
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

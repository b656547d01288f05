//! Low-degree moments of a marginal, which are all zero if it is uniform.

use hardcase_core::Control;
use hardcase_cube::{Batch, Class, Sample};
use hardcase_query::{Result, Risk};
use hardcase_search::Search;

/// The largest |mean of χ_S| over the points, for S of size 1 to `degree`.
pub(super) fn largest_moment(points: &Batch, degree: usize, control: &Control) -> Result<f64> {
    // The empty set fits constant labels best, and the most biased other set comes second.
    let constant = Sample::labelled_by(points.clone(), &false);
    let best = Search { top: 2, ..Search::new(Class::parity(degree)) }
        .run(&constant.into(), &control.stage(0.0))?;
    let errors = best.iter().find(|set| !set.columns.is_empty()).map(|set| set.errors);
    Ok(errors.map_or(0.0, |errors| 1.0 - 2.0 * errors as f64 / points.len() as f64))
}

/// 2·ln(2K/δ), for K moments. On m uniform points they are all at most √(this / m), except with
/// probability δ.
pub(super) fn moment_scale(dim: usize, degree: usize, risk: Risk) -> f64 {
    2.0 * (Class::parity(degree).ln_size(dim) - libm::log(risk.get()))
}

//! Estimates for a function that is not sparse, or is noisy.

use hardcase_core::{Control, Estimate};
use hardcase_cube::{Parity, Polynomial, Sample, Seed};
use hardcase_query::bounds::hoeffding_radius;
use hardcase_query::{Cost, MembershipOracle, Metered, Oracle, Rate, Result, Risk, Tolerance};
use rustc_hash::FxHashMap;

use super::sampling::{BATCH_BITS, sensitivities, uniform_sample};
use super::terms::largest_first;
use crate::HashedFinder;
use crate::papers::uniform::correlations;

/// The most terms of an unfinished recovery that are measured.
const MOST_HINTS: usize = 1 << 11;

/// What the search found. Each field is that of [`Analysis`](super::Analysis).
pub(super) struct Measured {
    /// The size of coefficient that the search was built to find.
    pub(super) threshold: f64,
    pub(super) p_one: Estimate,
    pub(super) influences: Vec<Estimate>,
    pub(super) coefficient_radius: f64,
    pub(super) residual: Estimate,
    pub(super) queries: usize,
    pub(super) terms: Polynomial,
}

/// Spends up to half of `queries` on finding sets, and then measures everything on fresh points.
pub(super) fn analyse(
    oracle: &mut dyn MembershipOracle,
    queries: usize,
    threshold: Option<Tolerance>,
    hints: &Polynomial,
    risk: Risk,
    seed: Seed,
) -> Result<Measured> {
    let _span = tracing::debug_span!("heavy coefficients", queries).entered();
    let dim = oracle.dim();
    let risk = risk.split(4);
    let oracle = &mut Metered::with_budget(oracle, Cost { examples: 0, queries });

    let mut sets: Vec<Vec<usize>> = (0..dim).map(|i| vec![i]).chain([Vec::new()]).collect();
    sets.extend(largest_first(hints).into_iter().take(MOST_HINTS).map(|term| term.0));
    let finder = finder(dim, queries / 2, threshold);
    if let Some(finder) = finder {
        sets.extend(
            finder.candidates(oracle, seed.child(0))?.iter().map(|set| set.variables().to_vec()),
        );
    }
    sets.sort_unstable();
    sets.dedup();

    let left = queries - oracle.spent().queries;
    let sample = uniform_sample(oracle, (left / 4).min(1 << 22), seed.child(2))?;
    let p_one =
        Estimate::of_rate(Rate { hits: sample.labels().count_ones(), trials: sample.len() }, risk);
    let coefficient_radius = 2.0 * hoeffding_radius(sample.len(), risk.split(sets.len()));
    let parities: Vec<Parity> = sets.iter().map(|set| Parity::new(set.clone(), false)).collect();
    let terms = sets.into_iter().zip(correlations(&parities, &sample, &oracle.control())?);
    let found: Polynomial = terms.filter(|term| term.1.abs() > coefficient_radius).collect();

    let residual = if found.sparsity() == 0 {
        Estimate::exact(1.0)
    } else {
        let fresh = uniform_sample(oracle, (left / 4).min(1 << 18), seed.child(3))?;
        residual(&found, &fresh, risk, &oracle.control())?
    };
    let pairs = (queries - oracle.spent().queries) / (dim + 1);
    let influences = influences(oracle, pairs, risk, seed.child(1))?;
    Ok(Measured {
        threshold: finder.map_or(1.0, |finder| finder.threshold()),
        p_one,
        influences,
        coefficient_radius,
        residual,
        queries: oracle.spent().queries,
        terms: found,
    })
}

/// The finest search that `queries` pay for, but no finer than `threshold` needs.
fn finder(dim: usize, queries: usize, threshold: Option<Tolerance>) -> Option<HashedFinder> {
    let bins = queries.min(8 * BATCH_BITS) / (dim + 1);
    let finest = bins.checked_ilog2()?.min(HashedFinder::MAX_BITS);
    let mut finders = (5..=finest).map(HashedFinder::with_bits);
    // With bins to spare, a coefficient of just that size is seldom lost to a neighbour.
    let ample =
        |finder: &HashedFinder| threshold.is_some_and(|t| 4.0 * finder.threshold() <= t.get());
    finders.clone().find(ample).or(finders.next_back())
}

fn influences(
    oracle: &mut dyn MembershipOracle,
    pairs: usize,
    risk: Risk,
    seed: Seed,
) -> Result<Vec<Estimate>> {
    let sample = uniform_sample(oracle, pairs.min(1 << 20), seed)?;
    let changed = sensitivities(oracle, &sample)?;
    let risk = risk.split(sample.dim());
    let mut intervals = FxHashMap::default();
    let estimate = |i| {
        let hits = changed.column(i).count_ones();
        *intervals
            .entry(hits)
            .or_insert_with(|| Estimate::of_rate(Rate { hits, trials: sample.len() }, risk))
    };
    Ok((0..sample.dim()).map(estimate).collect())
}

/// E\[(F − P)²\] = 1 + ‖P‖₂² − 2·E\[F·P\], from a sample that P has not seen.
///
/// F·P has variance at most ‖P‖₂² and strays by at most 2·Σ|P̂(S)|, which gives Bernstein's bound.
fn residual(p: &Polynomial, sample: &Sample, risk: Risk, control: &Control) -> Result<Estimate> {
    let parities: Vec<Parity> =
        p.terms().map(|(set, _)| Parity::new(set.to_vec(), false)).collect();
    let agreement: f64 =
        p.terms().zip(correlations(&parities, sample, control)?).map(|(term, c)| term.1 * c).sum();
    let norm = p.dot(p);
    let rate = libm::log(2.0 / risk.get()) / sample.len() as f64;
    let radius = (2.0 * norm * rate).sqrt() + 4.0 / 3.0 * p.l1_norm() * rate;
    Ok(Estimate { value: (1.0 + norm - 2.0 * agreement).max(0.0), radius: 2.0 * radius })
}

//! The batches of queries that the analyses and learners share.

use hardcase_core::Measurement;
use hardcase_cube::{Batch, Bits, Sample, Seed, TruthTable};
use hardcase_query::{MembershipOracle, Rate, Result, Risk};
use rustc_hash::FxHashMap;

/// The most bits in one batch of points.
pub(crate) const BATCH_BITS: usize = 1 << 28;

/// Every value of the oracle's function.
pub(crate) fn enumerate(oracle: &mut dyn MembershipOracle) -> Result<TruthTable> {
    const BLOCK: usize = 1 << 17;
    let len = 1 << oracle.dim();
    let mut values = Bits::default();
    for start in (0..len).step_by(BLOCK) {
        values
            .append(&oracle.query(&Batch::counting(oracle.dim(), start..len.min(start + BLOCK)))?);
    }
    TruthTable::new(values)
}

/// `count` uniform points with their labels, or as many as fit in one batch.
pub(crate) fn uniform_sample(
    oracle: &mut dyn MembershipOracle,
    count: usize,
    seed: Seed,
) -> Result<Sample> {
    let count = count.min(BATCH_BITS / oracle.dim().max(1));
    let points = Batch::uniform(oracle.dim(), count, &mut seed.rng());
    let labels = oracle.query(&points)?;
    Ok(Sample::new(points, labels))
}

/// For each point of `sample` and each variable, whether flipping the variable changes the label.
pub(crate) fn sensitivities(oracle: &mut dyn MembershipOracle, sample: &Sample) -> Result<Batch> {
    let mut points = sample.points().clone();
    let column = |i| {
        points.flip(i);
        let mut changed = oracle.query(&points)?;
        points.flip(i);
        changed ^= sample.labels();
        Ok(changed)
    };
    Ok(Batch::from_columns(
        sample.len(),
        (0..sample.dim()).map(column).collect::<Result<Vec<_>>>()?,
    ))
}

/// Each variable's influence, from flipping it at up to `starts` uniform points.
pub(crate) fn influences(
    oracle: &mut dyn MembershipOracle,
    starts: usize,
    risk: Risk,
    seed: Seed,
) -> Result<Vec<Measurement>> {
    let sample = uniform_sample(oracle, starts.min(1 << 20), seed)?;
    let changed = sensitivities(oracle, &sample)?;
    let risk = risk.split(sample.dim());
    let mut intervals = FxHashMap::default();
    let estimate = |i| {
        let hits = changed.column(i).count_ones();
        *intervals
            .entry(hits)
            .or_insert_with(|| Measurement::of_rate(Rate { hits, trials: sample.len() }, risk))
    };
    Ok((0..sample.dim()).map(estimate).collect())
}

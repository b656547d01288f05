//! Whether a hypothesis is worse than a promise allows.

use hardcase_query::cube::PointBatch;
use hardcase_query::{Error, Predictor, Promise, QueryAccess, Result, Risk, Tolerance, bounds};

use super::report::AuditScore;

/// The most examples on which one hypothesis is scored.
const MAX_SCORED: usize = 1 << 27;
/// The ratio of the full sample to the first one, whose radius is thus three times as wide.
const FIRST_LOOK: usize = 9;

/// The sizes of scoring, for one promise.
#[derive(Clone, Copy)]
pub(super) struct Scoring {
    promise: Promise,
    /// The examples that bring an error within the margin.
    examples: usize,
}

impl Scoring {
    pub(super) fn new(promise: Promise) -> Result<Self> {
        let margin = Tolerance::new(Self::margin(promise))?;
        // One share for the hypothesis's error, and one for opt.
        let examples = bounds::hoeffding_samples_one_sided(margin, Self::risk(promise).split(2));
        if examples > MAX_SCORED {
            return Err(Error::limit(format!(
                "at ε = {} scoring one hypothesis takes {examples} examples, and the limit is \
                 2²⁷: keep ε at least 0.002 away from 0 and from 1/2",
                promise.epsilon().get()
            )));
        }
        Ok(Self { promise, examples })
    }

    /// How far a measured error may be above the true one.
    pub(super) fn margin(promise: Promise) -> f64 {
        let epsilon = promise.epsilon().get();
        epsilon.min(0.5 - epsilon) / 5.0
    }

    /// The excess over c·opt from which a hypothesis is called bad, except with the [risk](Self::risk)
    /// of each look. With r the margin, that takes an estimate above c·(opt's estimate + r/2) + ε + r.
    /// The estimate may be r too low, and opt's r/2 too high.
    pub(super) fn tested_excess(promise: Promise) -> f64 {
        promise.epsilon().get() + (2.0 + promise.c()) * Self::margin(promise)
    }

    /// The probability of calling a good hypothesis bad.
    pub(super) fn risk(promise: Promise) -> Risk {
        promise.delta().split(50)
    }

    /// Scores `h` against `concept`, or against opt = 0 if there is none. Only the full count of
    /// examples can show it to be bad, so the first look costs no risk.
    pub(super) fn score<P: PointBatch>(
        &self,
        h: &dyn Predictor<P>,
        concept: Option<&dyn Predictor<P>>,
        oracle: &mut dyn QueryAccess<P>,
    ) -> Result<AuditScore> {
        let mut look = |count: usize| -> Result<AuditScore> {
            let radius = Self::margin(self.promise) * (self.examples as f64 / count as f64).sqrt();
            let error = error_rate(h, oracle, count)?;
            let opt_at_most = match concept {
                Some(concept) => error_rate(concept, oracle, 4 * count)? + radius / 2.0,
                None => 0.0,
            };
            let allowed_error = self.promise.allowed_error(opt_at_most);
            Ok(AuditScore { error, radius, opt_at_most, allowed_error })
        };
        let first = look(self.examples.div_ceil(FIRST_LOOK))?;
        // The error may be a radius too low, and the bound on opt has half a radius added.
        let doubt = (1.0 + self.promise.c() / 2.0) * first.radius;
        if first.error + doubt <= first.allowed_error + Self::margin(self.promise) {
            return Ok(first);
        }
        look(self.examples)
    }
}

/// The error on `count` fresh examples, a block at a time.
fn error_rate<P: PointBatch>(
    h: &dyn Predictor<P>,
    oracle: &mut dyn QueryAccess<P>,
    count: usize,
) -> Result<f64> {
    const BLOCK: usize = 1 << 16;
    let blocks = (0..count).step_by(BLOCK).map(|start| BLOCK.min(count - start));
    let mut errors = 0;
    for len in blocks {
        let sample = oracle.draw(len)?;
        errors += h.predict(sample.points())?.distance(sample.labels());
    }
    Ok(errors as f64 / count as f64)
}

//! Spectra and concepts of a black box, from a budget of membership queries and no tuning.

mod analysis;
mod guided_tree;
mod heavy;
mod learned;
mod sparse;

use hardcase_cube::{Batch, Bits, Sample, Seed, TruthTable};
use hardcase_query::{MembershipOracle, Rate, Result, Risk};

pub use analysis::{Analysis, Basis};
pub use learned::Learned;
pub use sparse::SparseSpectrum;

/// The most bits in one batch of points.
const BATCH_BITS: usize = 1 << 28;

/// How many queries a black box may be asked, and how freely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    queries: usize,
    /// The most points of a cube that is enumerated.
    enumerated: usize,
    /// The fewest fresh points on which a recovered spectrum is checked.
    checks: usize,
}

impl Budget {
    /// The most variables that are enumerated. Their spectrum takes 256 MiB.
    pub const MAX_ENUMERATED: usize = 26;
    /// The most variables that are analysed by queries.
    pub const MAX_VARIABLES: usize = 1 << 16;

    /// For a black box whose every query counts, such as a program. The default `limit` is 2²⁰.
    pub fn frugal(limit: Option<usize>) -> Self {
        let queries = limit.unwrap_or(1 << 20);
        Self { queries, enumerated: queries, checks: 0 }
    }

    /// For a circuit of about `size` gates and inputs, whose results can be checked at length.
    ///
    /// The default `limit` is a few seconds' work: up to 2²⁴ queries, or 2²⁶ to enumerate.
    pub fn ample(size: usize, limit: Option<usize>) -> Self {
        let affordable =
            |work: u64, most| (work / size.max(1) as u64).clamp(1 << 18, most) as usize;
        let queries = limit.unwrap_or(affordable(1 << 37, 1 << 24));
        let enumerated = limit.unwrap_or(affordable(1 << 39, 1 << Self::MAX_ENUMERATED));
        Self { queries, enumerated, checks: (queries / 64).min(1 << 18) }
    }

    /// Checks a recovered spectrum on at least this many fresh points, as far as the budget allows.
    #[must_use]
    pub fn with_checks(self, checks: usize) -> Self {
        Self { checks, ..self }
    }

    /// Whether the whole cube of `dim` variables is within the budget.
    pub fn enumerates(self, dim: usize) -> bool {
        dim <= Self::MAX_ENUMERATED && 1 << dim <= self.enumerated
    }

    /// Checks that estimates are possible.
    fn check(self, dim: usize) -> Result<()> {
        let cause = match (self.queries, dim) {
            (..256, _) => {
                format!("a budget of {} queries is too small: give at least 256", self.queries)
            }
            (_, 0..=Self::MAX_VARIABLES) => return Ok(()),
            _ => format!("the function has {dim} inputs, and the limit is {}", Self::MAX_VARIABLES),
        };
        Err(hardcase_query::Error::limit(cause))
    }
}

/// A measured number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    /// The measurement.
    pub value: f64,
    /// How far the truth may be from it, at the stated risk. It is 0 only if the value is exact.
    pub error: f64,
}

impl Estimate {
    fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }

    fn of_rate(rate: Rate, risk: Risk) -> Self {
        if rate.trials == 0 {
            return Self { value: 0.5, error: 0.5 };
        }
        let (value, interval) = (rate.mean(), rate.interval(risk));
        Self { value, error: (value - interval.start()).max(interval.end() - value) }
    }
}

/// Every value of the oracle's function.
fn enumerate(oracle: &mut dyn MembershipOracle) -> Result<TruthTable> {
    const BLOCK: usize = 1 << 17;
    let (len, mut values) = (1 << oracle.dim(), Bits::default());
    for start in (0..len).step_by(BLOCK) {
        values
            .append(&oracle.query(&Batch::counting(oracle.dim(), start..len.min(start + BLOCK)))?);
    }
    Ok(TruthTable::new(values)?)
}

/// `count` uniform points with their labels, or as many as fit in one batch.
fn uniform_sample(oracle: &mut dyn MembershipOracle, count: usize, seed: Seed) -> Result<Sample> {
    let count = count.min(BATCH_BITS / oracle.dim().max(1));
    let points = Batch::uniform(oracle.dim(), count, &mut seed.rng());
    let labels = oracle.query(&points)?;
    Ok(Sample::new(points, labels))
}

/// For each point of `sample` and each variable, whether flipping the variable changes the label.
fn sensitivities(oracle: &mut dyn MembershipOracle, sample: &Sample) -> Result<Batch> {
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

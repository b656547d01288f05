//! From an MQ-SQ testable learner to an SQ refuter, to a weak learner, to a lower bound (TLQ §4).

mod adversary;
mod class_adversary;
mod dimension;
mod gram;
mod refuter;
mod simulation;
mod weak;

use hardcase_query::cube::Seed;
use hardcase_query::statistical::{Sq, Test};
use hardcase_query::{Result, SqOracle, Tolerance, Verdict};

pub use adversary::ParityAdversary;
pub use class_adversary::SqAdversary;
pub use dimension::{SqWitness, mq_sq_lower_bound, sq_lower_bound};
pub use gram::SqBound;
pub use refuter::RefuteBySimulating;
pub use simulation::{SimulatedMqSq, simulation_radius};
pub use weak::{Rounded, WeakLearnByRefuting};

/// A biased (α, η)-refuter that sees its instance only through an SQ oracle (TLQ Definitions 2.3
/// and 4.2).
pub trait SqRefuter: Sync {
    /// α: it says `Noise` on coins of any bias in [α, 1 − α].
    fn alpha(&self) -> f64;

    /// The finest tolerance that it asks for.
    fn tolerance(&self) -> Tolerance;

    /// The most queries that a run on `dim` variables asks.
    fn queries(&self, dim: usize) -> usize;

    /// The verdict.
    ///
    /// # Errors
    /// Those of the oracle, which must be passed on.
    fn refute(&self, oracle: &mut dyn SqOracle<Sq>, seed: Seed) -> Result<Verdict>;
}

impl<R: SqRefuter + ?Sized> SqRefuter for &R {
    fn alpha(&self) -> f64 {
        (**self).alpha()
    }

    fn tolerance(&self) -> Tolerance {
        (**self).tolerance()
    }

    fn queries(&self, dim: usize) -> usize {
        (**self).queries(dim)
    }

    fn refute(&self, oracle: &mut dyn SqOracle<Sq>, seed: Seed) -> Result<Verdict> {
        (**self).refute(oracle, seed)
    }
}

/// Δ′ = (1 + φ(·, 1) − φ(·, 0)) / 2: all that a query learns about the labels, as a test function.
fn label_part(query: &Sq) -> Test {
    if let (Some(zero), Some(one)) = (query.zero.polynomial(), query.one.polynomial()) {
        return Test::Polynomial((&*one - &*zero).affine(0.5, 0.5));
    }
    let Sq { zero, one } = query.clone();
    Test::opaque(move |points| {
        let pairs = zero.values(points).into_iter().zip(one.values(points));
        pairs.map(|(zero, one)| (1.0 + one - zero) / 2.0).collect()
    })
}

/// Refuses a query that is finer than its asker declared.
fn check_tolerance(asked: Tolerance, declared: Tolerance) -> Result<()> {
    if asked < declared {
        return Err(hardcase_query::Error::precondition(format!(
            "a query has tolerance {}, finer than the declared {}",
            asked.get(),
            declared.get()
        )));
    }
    Ok(())
}

/// An estimate of p, the mean label.
fn mean_label(oracle: &mut (impl SqOracle<Sq> + ?Sized), tolerance: Tolerance) -> Result<f64> {
    Ok(oracle.expect(&Sq::label(Test::Constant(1.0)), tolerance)?.clamp(0.0, 1.0))
}

//! A learner that accepts a halfspace only with a proof that no other is much better.

use hardcase_core::{Rate, Result, Risk, Seed, partition_point};
use hardcase_query::cube::Sample;
use hardcase_query::{
    Cost, ExampleOracle, Outcome, Predictor, Promise, QueryAccess, TestableLearner, Vectors,
};

use super::as_array;
use crate::{Halfspace, HalfspaceSearch, PointSet};

/// The most stages in a run.
const STAGES: usize = 4;
/// Each stage ends with this many times the rows that it started with.
const GROWTH: usize = 4;

/// A testable learner of affine halfspaces, which asks no queries.
///
/// A stage searches the rows so far for a halfspace h, and measures its error on fresh ones. It then
/// proves that every halfspace errs on at least L of all n rows. It accepts h if
///
/// > (upper confidence bound on the error of h) ≤ c · (lower confidence bound on L/n) + ε.
///
/// Otherwise the next stage has four times the rows, and after four stages it rejects.
///
/// ```
/// use hardcase_halfspace::testable::HalfspaceTester;
/// use hardcase_query::cube::{Marginal, Probability, Seed, rand::Rng, rand::RngExt};
/// use hardcase_query::{NoisyExamples, Promise, Vectors};
/// # use hardcase_halfspace::Halfspace;
///
/// struct Square;
/// impl Marginal<Vectors> for Square {
///     fn dim(&self) -> usize { 2 }
///     fn sample(&self, count: usize, rng: &mut dyn Rng) -> Vectors {
///         Vectors::new(2, (0..2 * count).map(|_| rng.random()).collect())
///     }
/// }
///
/// let target = Halfspace::new(vec![1.0, -1.0], 0.0)?;
/// let mut examples = NoisyExamples::new(Square, target, Probability::new(0.15)?, Seed::new(1));
/// let found = HalfspaceTester(Promise::new(2.0, 0.05, 0.01)?).run(&mut examples, Seed::new(2))?;
/// assert!(found.accepted && found.opt_at_least <= 0.15 && 0.15 <= found.error_at_most);
/// # Ok::<(), hardcase_query::Error>(())
/// ```
///
/// # Guarantee
/// It is **sound on every distribution**, in any dimension. The best halfspace is fixed before any row
/// is drawn, so its errors on n rows are binomial with mean n·opt, and they are at least L. The
/// errors of h on fresh rows are binomial too. So both bounds are Clopper and Pearson's, with no
/// term for the size of the class, and each of the eight fails with probability at most δ/8.
///
/// **Completeness is measured, not proved:** the search is a heuristic, and L has no proved ratio to
/// the optimum. `docs/testable-learning.md` says at which c it accepts Gaussian points.
///
/// # Cost
/// At most 128(d + 1)/ε² examples, and a search and a proof for each stage. An error below ε needs
/// no proof, and a proof stops once it is strong enough.
#[derive(Clone, Copy, Debug)]
pub struct HalfspaceTester(pub Promise);

/// The last stage of a run. Both bounds hold together, except with probability δ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestedHalfspace {
    /// Whether `error_at_most` ≤ c·`opt_at_least` + ε.
    pub accepted: bool,
    /// The halfspace that was found.
    pub halfspace: Halfspace,
    /// An upper bound on its error.
    pub error_at_most: f64,
    /// A lower bound on the error of every halfspace. It is no stronger than the promise needs.
    pub opt_at_least: f64,
    /// The examples drawn.
    pub rows: usize,
}

impl HalfspaceTester {
    /// Learns, and gives the bounds on which it decided.
    ///
    /// # Errors
    /// Those of `examples`, a coordinate that is not finite, or cancellation.
    pub fn run(
        &self,
        examples: &mut (impl ExampleOracle<Sample = Sample<Vectors>> + ?Sized),
        seed: Seed,
    ) -> Result<TestedHalfspace> {
        let mut rows = examples.draw(self.first_rows(examples.dim()))?;
        let mut stage = 1;
        loop {
            let found = self.stage(&mut rows, examples, seed.child(stage as u64))?;
            if found.accepted || stage == STAGES {
                return Ok(found);
            }
            stage += 1;
        }
    }

    fn stage(
        &self,
        rows: &mut Sample<Vectors>,
        examples: &mut (impl ExampleOracle<Sample = Sample<Vectors>> + ?Sized),
        seed: Seed,
    ) -> Result<TestedHalfspace> {
        let control = examples.control();
        let search = HalfspaceSearch { seed, ..HalfspaceSearch::default() };
        let halfspace = with_set(rows, |set| search.find(set, &control))?;

        let fresh = examples.draw((GROWTH - 1) * rows.len())?;
        let errors = halfspace.predict(fresh.points())?.distance(fresh.labels());
        let error_at_most = Rate { hits: errors, trials: fresh.len() }.upper_bound(self.risk());
        *rows = Sample::concat(rows.dim(), &[rows.clone(), fresh]);

        let opt_from = |hits: usize| Rate { hits, trials: rows.len() }.lower_bound(self.risk());
        let is_enough = |least: usize| error_at_most <= self.0.allowed_error(opt_from(least));
        let least = match partition_point(0..rows.len(), |least| !is_enough(least)) {
            0 => 0,
            goal => with_set(rows, |set| {
                let search = HalfspaceSearch { goal: Some(goal as u64), ..search };
                Ok(search.prove(set, &halfspace, &control)?.least_errors as usize)
            })?,
        };
        // A search that is cancelled gives its best so far, which is no ground for rejecting.
        control.check()?;
        Ok(TestedHalfspace {
            accepted: is_enough(least),
            halfspace,
            error_at_most,
            opt_at_least: opt_from(least),
            rows: rows.len(),
        })
    }

    /// The probability that any one confidence bound fails.
    fn risk(&self) -> Risk {
        self.0.delta().split(2 * STAGES)
    }

    /// (d + 1)/2ε². Soundness does not depend on it. It was chosen so that clean labels mostly take one stage.
    fn first_rows(&self, dim: usize) -> usize {
        ((dim + 1) as f64 / (2.0 * self.0.epsilon().get().powi(2))).round().max(1.0) as usize
    }
}

impl TestableLearner<Vectors> for HalfspaceTester {
    fn promise(&self) -> Promise {
        self.0
    }

    fn cost(&self, dim: usize) -> Cost {
        Cost {
            examples: self.first_rows(dim).saturating_mul(GROWTH.pow(STAGES as u32)),
            queries: 0,
        }
    }

    fn learn(&self, access: &mut dyn QueryAccess<Vectors>, seed: Seed) -> Result<Outcome<Vectors>> {
        let found = self.run(access, seed)?;
        Ok(if found.accepted {
            Outcome::Accept(Box::new(found.halfspace))
        } else {
            Outcome::Reject
        })
    }
}

fn with_set<T>(rows: &Sample<Vectors>, work: impl FnOnce(&PointSet) -> Result<T>) -> Result<T> {
    let labels = Vec::from_iter(rows.labels().iter());
    work(&PointSet::new(as_array(rows.points()), &labels)?)
}

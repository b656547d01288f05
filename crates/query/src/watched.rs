//! Progress and cancellation for anything that runs on an oracle, a learner or a refuter.

use hardcase_cube::{Batch, Bits, Sample, Seed};

use crate::statistical::{MqSq, MqSqOracle};
use crate::{
    Control, Cost, ExampleOracle, MembershipOracle, Oracle, Outcome, Promise, QueryAccess, Refuter,
    Result, SqOracle, TestableLearner, Tolerance, Verdict,
};

/// An oracle, learner or refuter that stops when a [`Control`] is cancelled, and reports its use.
///
/// A reduction spends its time in calls to what it was given. So to watch or cancel any reduction,
/// wrap what you give it.
///
/// ```
/// use hardcase_query::cube::{Seed, Uniform};
/// use hardcase_query::{Control, ExampleOracle, Target, Watched};
///
/// let control = Control::new();
/// let target = Target::new(Uniform(8), true, Seed::new(1));
/// let mut oracle = Watched::new(target, &control).expecting(64);
/// oracle.draw(16)?;
/// assert_eq!(control.done(), 0.25);
///
/// control.cancel();
/// assert!(oracle.draw(16).is_err());
/// # Ok::<(), hardcase_query::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Watched<T> {
    inner: T,
    control: Control,
    /// The progress that one example, query or run makes.
    step: f64,
    most_points: usize,
}

impl<T> Watched<T> {
    /// Checks `control` before each call. Wrap a reference to keep what is inside.
    pub fn new(inner: T, control: &Control) -> Self {
        Self { inner, control: control.clone(), step: 0.0, most_points: usize::MAX }
    }

    /// Also reports progress, which is complete after `uses` examples and queries of an oracle, or
    /// that many runs of a learner or refuter.
    #[must_use]
    pub fn expecting(self, uses: usize) -> Self {
        Self { step: 1.0 / uses.max(1) as f64, ..self }
    }

    /// Passes on at most this many membership queries at a time, for an oracle that is slow.
    #[must_use]
    pub fn in_batches_of(self, points: usize) -> Self {
        Self { most_points: points.max(1), ..self }
    }
}

/// Makes a call unless the work is cancelled, and then reports it as this much progress.
fn call<R>(control: &Control, progress: f64, work: impl FnOnce() -> Result<R>) -> Result<R> {
    control.check()?;
    work().inspect(|_| control.advance(progress))
}

impl<O: Oracle> Oracle for Watched<O> {
    fn dim(&self) -> usize {
        self.inner.dim()
    }

    fn control(&self) -> Control {
        self.control.stage(0.0)
    }
}

impl<O: ExampleOracle> ExampleOracle for Watched<O> {
    type Sample = O::Sample;

    fn draw(&mut self, count: usize) -> Result<O::Sample> {
        call(&self.control, self.step * count as f64, || self.inner.draw(count))
    }
}

impl<O: MembershipOracle> MembershipOracle for Watched<O> {
    fn query(&mut self, points: &Batch) -> Result<Bits> {
        let mut ask = |batch: &Batch| {
            call(&self.control, self.step * batch.len() as f64, || self.inner.query(batch))
        };
        if points.len() <= self.most_points {
            return ask(points);
        }
        let mut labels = Bits::default();
        for start in (0..points.len()).step_by(self.most_points) {
            let end = points.len().min(start + self.most_points);
            labels.append(&ask(&points.slice(start..end))?);
        }
        Ok(labels)
    }
}

impl<O: QueryAccess> QueryAccess for Watched<O> {}

impl<Q: ?Sized, O: SqOracle<Q>> SqOracle<Q> for Watched<O> {
    fn expect(&mut self, query: &Q, tolerance: Tolerance) -> Result<f64> {
        call(&self.control, self.step, || self.inner.expect(query, tolerance))
    }
}

impl<O: MqSqOracle> MqSqOracle for Watched<O> {
    fn answer(&mut self, queries: &[MqSq], tolerance: Tolerance) -> Result<Vec<f64>> {
        let progress = self.step * queries.len() as f64;
        call(&self.control, progress, || self.inner.answer(queries, tolerance))
    }
}

/// The learner's own access is watched too, so it can be cancelled within a run.
impl<L: TestableLearner> TestableLearner for Watched<L> {
    fn promise(&self) -> Promise {
        self.inner.promise()
    }

    fn cost(&self, dim: usize) -> Cost {
        self.inner.cost(dim)
    }

    fn learn(&self, access: &mut dyn QueryAccess, seed: Seed) -> Result<Outcome> {
        let access = &mut Watched::new(access, &self.control);
        call(&self.control, self.step, || self.inner.learn(access, seed))
    }
}

impl<R: Refuter> Refuter for Watched<R> {
    fn examples(&self, dim: usize) -> usize {
        self.inner.examples(dim)
    }

    fn refute(&self, sample: &Sample, seed: Seed) -> Result<Verdict> {
        call(&self.control, self.step, || self.inner.refute(sample, seed))
    }
}

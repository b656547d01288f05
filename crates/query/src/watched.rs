//! Progress and cancellation for anything that runs on an oracle, a learner or a refuter.

use hardcase_cube::{Bits, PointBatch, Sample, Seed};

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
/// let mut oracle = Watched { uses: Some(64), ..Watched::new(target, &control) };
/// oracle.draw(16)?;
/// assert_eq!(control.done(), 0.25);
///
/// control.cancel();
/// assert!(oracle.draw(16).is_err());
/// # Ok::<(), hardcase_query::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Watched<T> {
    /// What is watched. Wrap a reference to keep it.
    pub inner: T,
    /// It is checked before each call.
    pub control: Control,
    /// The examples and queries of an oracle, or the runs of a learner or refuter, that make up the
    /// whole work. With `None`, no progress is reported.
    pub uses: Option<usize>,
    /// The most membership queries that are passed on at a time, for an oracle that is slow.
    pub batch: usize,
}

impl<T> Watched<T> {
    /// Heeds `control`, and reports no progress.
    pub fn new(inner: T, control: &Control) -> Self {
        Self { inner, control: control.clone(), uses: None, batch: usize::MAX }
    }

    /// The progress that so many examples, queries or runs make.
    fn share(&self, count: usize) -> f64 {
        self.uses.map_or(0.0, |uses| count as f64 / uses.max(1) as f64)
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
        call(&self.control, self.share(count), || self.inner.draw(count))
    }
}

impl<P: PointBatch, O: MembershipOracle<P>> MembershipOracle<P> for Watched<O> {
    fn query(&mut self, points: &P) -> Result<Bits> {
        let most = self.batch.max(1);
        let mut ask =
            |batch: &P| call(&self.control, self.share(batch.len()), || self.inner.query(batch));
        if points.len() <= most {
            return ask(points);
        }
        let mut labels = Bits::default();
        for start in (0..points.len()).step_by(most) {
            let end = points.len().min(start + most);
            labels.append(&ask(&points.slice(start..end))?);
        }
        Ok(labels)
    }
}

impl<P: PointBatch, O: QueryAccess<P>> QueryAccess<P> for Watched<O> {}

impl<Q: ?Sized, O: SqOracle<Q>> SqOracle<Q> for Watched<O> {
    fn expect(&mut self, query: &Q, tolerance: Tolerance) -> Result<f64> {
        call(&self.control, self.share(1), || self.inner.expect(query, tolerance))
    }
}

impl<O: MqSqOracle> MqSqOracle for Watched<O> {
    fn answer(&mut self, queries: &[MqSq], tolerance: Tolerance) -> Result<Vec<f64>> {
        let progress = self.share(queries.len());
        call(&self.control, progress, || self.inner.answer(queries, tolerance))
    }
}

/// The learner's own access is watched too, so it can be cancelled within a run.
impl<P: PointBatch, L: TestableLearner<P>> TestableLearner<P> for Watched<L> {
    fn promise(&self) -> Promise {
        self.inner.promise()
    }

    fn cost(&self, dim: usize) -> Cost {
        self.inner.cost(dim)
    }

    fn learn(&self, access: &mut dyn QueryAccess<P>, seed: Seed) -> Result<Outcome<P>> {
        let access = &mut Watched::new(access, &self.control);
        call(&self.control, self.share(1), || self.inner.learn(access, seed))
    }

    fn control(&self) -> Control {
        self.control.stage(0.0)
    }
}

impl<P, R: Refuter<P>> Refuter<P> for Watched<R> {
    fn examples(&self, dim: usize) -> usize {
        self.inner.examples(dim)
    }

    fn refute(&self, sample: &Sample<P>, seed: Seed) -> Result<Verdict> {
        call(&self.control, self.share(1), || self.inner.refute(sample, seed))
    }
}

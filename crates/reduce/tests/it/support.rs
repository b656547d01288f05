use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering};

use hardcase_core::counting::subsets;
use hardcase_query::cube::{Function, Parity, Probability, Sample, Seed, Uniform};
use hardcase_query::{
    Cost, NoisyExamples, Outcome, Promise, QueryAccess, Refuter, Result, Risk, TestableLearner,
    Verdict,
};

/// The false-alarm rate of each statistical assertion.
pub(crate) fn rare() -> Risk {
    Risk::new(1e-6).unwrap()
}

pub(crate) fn noisy<F: Function>(
    dim: usize,
    f: F,
    noise: f64,
    seed: u128,
) -> NoisyExamples<Uniform, F> {
    NoisyExamples::new(Uniform(dim), f, Probability::new(noise).unwrap(), Seed::new(seed))
}

#[track_caller]
pub(crate) fn assert_refused<T>(result: Result<T>, cause: &str) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(message.contains(cause), "{message:?} does not mention {cause:?}");
}

/// The parity of at most `k` variables, or negation of one, with the fewest errors.
pub(crate) fn best_parity(sample: &Sample, k: usize) -> Parity {
    let sets = (0..=k).flat_map(|size| subsets(sample.dim(), size));
    let parities = sets.flat_map(|set| [Parity::new(set.clone(), false), Parity::new(set, true)]);
    parities.min_by_key(|parity| sample.errors(parity)).unwrap()
}

pub(crate) fn accept(h: impl Function + 'static) -> Result<Outcome> {
    Ok(Outcome::Accept(Box::new(h)))
}

pub(crate) struct Learner<F>(pub(crate) Promise, pub(crate) Cost, F);

/// A learner with c = 1 and δ = 0.1.
pub(crate) fn learner<F>(epsilon: f64, examples: usize, queries: usize, learn: F) -> Learner<F>
where
    F: Fn(&mut dyn QueryAccess) -> Result<Outcome> + Sync,
{
    Learner(Promise::new(1.0, epsilon, 0.1).unwrap(), Cost { examples, queries }, learn)
}

/// Empirical risk minimisation over single variables and constants.
pub(crate) fn dictator_learner(
    epsilon: f64,
    examples: usize,
) -> Learner<impl Fn(&mut dyn QueryAccess) -> Result<Outcome> + Sync> {
    learner(epsilon, examples, 0, move |access| accept(best_parity(&access.draw(examples)?, 1)))
}

impl<F: Fn(&mut dyn QueryAccess) -> Result<Outcome> + Sync> TestableLearner for Learner<F> {
    fn promise(&self) -> Promise {
        self.0
    }

    fn cost(&self, _: usize) -> Cost {
        self.1
    }

    fn learn(&self, access: &mut dyn QueryAccess, _: Seed) -> Result<Outcome> {
        self.2(access)
    }
}

/// A refuter that counts its calls.
#[derive(Debug)]
pub(crate) struct Toy<F>(usize, F, AtomicUsize);

pub(crate) fn refuter<F: Fn(&Sample, Seed) -> bool + Sync>(
    examples: usize,
    structure: F,
) -> Toy<F> {
    Toy(examples, structure, AtomicUsize::new(0))
}

impl<F> Toy<F> {
    pub(crate) fn calls(&self) -> usize {
        self.2.load(Ordering::Relaxed)
    }
}

impl<F: Fn(&Sample, Seed) -> bool + Sync> Refuter for Toy<F> {
    fn examples(&self, _: usize) -> usize {
        self.0
    }

    fn refute(&self, sample: &Sample, seed: Seed) -> Result<Verdict> {
        assert_eq!(sample.len(), self.0);
        self.2.fetch_add(1, Ordering::Relaxed);
        Ok(if self.1(sample, seed) { Verdict::Structure } else { Verdict::Noise })
    }
}

pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// The result of `work` on one thread, which must equal that on three.
#[track_caller]
pub(crate) fn on_any_threads<T: PartialEq + Debug + Send>(work: impl Fn() -> T + Sync) -> T {
    let result = on_threads(1, &work);
    assert_eq!(result, on_threads(3, &work));
    result
}

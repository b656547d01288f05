//! Algorithm 1: a testable learner with queries refutes from examples alone.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use hardcase_query::cube::{Batch, Bits, LazyFunction, Marginal, PointBatch, Sample, Seed};
use hardcase_query::{
    Cost, Error, ExampleOracle, MembershipOracle, Metered, Oracle, Outcome, QueryAccess, Refuter,
    Result, TestableLearner, Verdict,
};
use serde::Serialize;

use super::sizes::{Calibration, Layout};
use super::survivors;

/// A refuter that needs no queries, made from a testable learner that does.
///
/// It answers the learner's queries from a random function f, and hands it the examples that agree
/// with f. Noise then looks like the original marginal, which the learner must accept and cannot
/// predict. Structure is still there, so the learner must find it or reject.
///
/// # Guarantee
/// With α = cη + 4ε, and with probability at least 0.86 each: `Structure` if some concept has error
/// at most η, and `Noise` if the labels are coins of any bias in [α, 1 − α].
///
/// # Cost
/// One run of the learner, and ⌈ln(200)/2ε²⌉ + 3N + q examples. Here T = ⌈ln(100)/2ε²⌉, and N is
/// the number of trials that give m + T successes at the rate α(1 − α), 99 times in 100.
///
/// # Source
/// TLQ Algorithm 1 and Theorem 3.1.
///
/// # Differences
/// - Line 8 draws f(x) only if x is new. As printed it would relabel examples already kept.
/// - Line 12 keeps exactly T test points. Spare ones would only make line 15 fail.
/// - The errors of lines 12 and 15 are `Structure`, with their [`Reason`]. Only the noise case
///   promises a bias at which enough examples survive.
#[derive(Clone, Debug)]
pub struct RefuteByFiltering<L, P = Batch> {
    learner: L,
    dim: usize,
    layout: Layout,
    points: PhantomData<P>,
}

/// One run of Algorithm 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Refutation {
    /// The answer.
    pub verdict: Verdict,
    /// The line that gave it.
    pub reason: Reason,
    /// A test error above this is noise.
    pub cut: f64,
    /// What the learner used.
    pub spent: Cost,
}

/// Where Algorithm 1 stopped. Only a test can end in `Noise`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// Line 4: nearly all labels are the same.
    LopsidedLabels,
    /// Line 12: the filter kept fewer than m + T examples.
    TooFewSurvivors,
    /// Line 14: the learner rejected the marginal.
    Rejected,
    /// Line 15: a test point was repeated, trained on or queried.
    Collision,
    /// Line 17: the hypothesis had this error on the test set.
    Tested(f64),
}

impl fmt::Display for Refutation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: ", self.verdict)?;
        match self.reason {
            Reason::LopsidedLabels => write!(f, "nearly all labels are the same"),
            Reason::TooFewSurvivors => write!(f, "the filter kept too few examples"),
            Reason::Rejected => write!(f, "the learner rejected the filtered examples"),
            Reason::Collision => write!(f, "a test point had been seen before"),
            Reason::Tested(error) => {
                write!(f, "the learner's test error is {error:.3}, and the cut is {:.3}", self.cut)
            }
        }
    }
}

impl<P: PointBatch, L: TestableLearner<P>> RefuteByFiltering<L, P> {
    /// The refuter for noise rate `eta` at the theorem's sizes. The learner must be complete on
    /// `marginal`, of which only the dimension and the 2-norm are read.
    ///
    /// # Errors
    /// Unless δ ≤ 1/10, cη + 4ε < 1/2 and ‖D‖₂ is small enough. The message says what would do.
    pub fn new(learner: L, marginal: &impl Marginal<P>, eta: f64) -> Result<Self> {
        let dim = marginal.dim();
        let promise = learner.promise();
        let layout = Layout::new(Calibration::of_theorem(promise, eta)?, learner.cost(dim))?;
        layout.check_domain(marginal, Some(promise))?;
        Ok(Self { learner, dim, layout, points: PhantomData })
    }

    /// The refuter at sizes of your choice, outside the theorem's guarantee.
    ///
    /// # Errors
    /// If a size is out of range, the sample would be too large, or the domain is too small.
    pub fn calibrated(learner: L, marginal: &impl Marginal<P>, sizes: Calibration) -> Result<Self> {
        let dim = marginal.dim();
        let layout = Layout::new(sizes, learner.cost(dim))?;
        layout.check_domain(marginal, None)?;
        Ok(Self { learner, dim, layout, points: PhantomData })
    }

    /// The sizes and thresholds in use.
    pub fn calibration(&self) -> Calibration {
        self.layout.calibration
    }

    /// The verdict on `sample`, with its reason.
    ///
    /// # Errors
    /// If the sample has the wrong shape, or the learner fails or passes its stated cost.
    pub fn run(&self, sample: &Sample<P>, seed: Seed) -> Result<Refutation> {
        let _span = tracing::debug_span!("algorithm 1", examples = sample.len()).entered();
        if sample.dim() != self.dim || sample.len() < self.layout.total() {
            return Err(Error::data(format!(
                "this refuter takes {} examples of {} variables, not {} of {}",
                self.layout.total(),
                self.dim,
                sample.len(),
                sample.dim()
            )));
        }
        let (reason, spent) = self.reason(sample, seed)?;
        let verdict = match reason {
            Reason::Tested(error) if error > self.layout.calibration.cut => Verdict::Noise,
            _ => Verdict::Structure,
        };
        Ok(Refutation { verdict, reason, cut: self.layout.calibration.cut, spent })
    }

    fn reason(&self, sample: &Sample<P>, seed: Seed) -> Result<(Reason, Cost)> {
        let Layout { calibration, learner: budget, .. } = self.layout;
        let ones = sample.labels().slice(0..calibration.bias_labels).count_ones();
        let rarer = ones.min(calibration.bias_labels - ones);
        if (rarer as f64) < calibration.least_bias * calibration.bias_labels as f64 {
            return Ok((Reason::LopsidedLabels, Cost::default()));
        }
        let Some(mut instance) = FilteredAccess::filter(sample, &self.layout) else {
            return Ok((Reason::TooFewSurvivors, Cost::default()));
        };
        let mut access = Metered::with_budget(&mut instance, budget);
        let outcome = self.learner.learn(&mut access, seed)?;
        let spent = access.spent();
        let test = budget.examples..self.layout.survivors();
        let reason = match outcome {
            Outcome::Reject => Reason::Rejected,
            Outcome::Accept(_) if instance.collides(test.clone()) => Reason::Collision,
            Outcome::Accept(h) => {
                let error = h.error_on(&instance.kept.slice(test))?;
                h.finish()?;
                Reason::Tested(error)
            }
        };
        Ok((reason, spent))
    }
}

impl<P: PointBatch, L: TestableLearner<P>> Refuter<P> for RefuteByFiltering<L, P> {
    fn examples(&self, _: usize) -> usize {
        self.layout.total()
    }

    fn refute(&self, sample: &Sample<P>, seed: Seed) -> Result<Verdict> {
        Ok(self.run(sample, seed)?.verdict)
    }
}

/// What the learner sees. The meter around it keeps it within the training set and the coins.
struct FilteredAccess<P> {
    f: LazyFunction,
    /// S, and the number that `f` gave each of its points.
    kept: Sample<P>,
    kept_numbers: Vec<u32>,
    handed_out: usize,
    query_coins: Bits,
    queried_numbers: Vec<u32>,
}

impl<P: PointBatch> FilteredAccess<P> {
    /// The examples filtered at once, so that they stay in cache.
    const BLOCK: usize = 1 << 13;

    /// Lines 6 to 12. It stops reading once S is full, which leaves the law of (f, S) as it is.
    fn filter(sample: &Sample<P>, layout: &Layout) -> Option<Self> {
        let [f_coins, filter_coins, query_coins, examples] = layout.starts();
        // At most a quarter survive on average.
        let needed = |survivors: usize| 4 * survivors + 256;
        let mut f = LazyFunction::new(sample.dim() * P::BITS);
        f.reserve(needed(layout.survivors()) * 9 / 8);
        let mut parts = Vec::new();
        let mut kept_numbers = Vec::new();
        let mut read = 0;
        while let Some(missing @ 1..) = layout.survivors().checked_sub(kept_numbers.len()) {
            let count = needed(missing).min(Self::BLOCK).min(layout.raw - read);
            if count == 0 {
                return None;
            }
            let next = |start: usize| start + read..start + read + count;
            let raw = sample.slice(next(examples));
            let (values, numbers) =
                f.eval_or_draw(raw.points(), &sample.labels().slice(next(f_coins)));
            let keep = survivors(raw.labels(), &values, &sample.labels().slice(next(filter_coins)));
            keep.ones().for_each(|j| kept_numbers.push(numbers[j]));
            parts.push(raw.select(&keep));
            read += count;
        }
        Some(Self {
            f,
            kept: Sample::concat(sample.dim(), &parts),
            kept_numbers,
            handed_out: 0,
            query_coins: sample.labels().slice(query_coins..examples),
            queried_numbers: Vec::new(),
        })
    }

    /// Line 15, where `test` is the range of S that follows the training set.
    fn collides(&self, test: Range<usize>) -> bool {
        let mut seen = vec![false; self.f.drawn()];
        let known = self.kept_numbers[..test.start].iter().chain(&self.queried_numbers);
        known.for_each(|&number| seen[number as usize] = true);
        let mut repeated = |&number: &u32| std::mem::replace(&mut seen[number as usize], true);
        self.kept_numbers[test].iter().any(&mut repeated)
    }
}

impl<P: PointBatch> Oracle for FilteredAccess<P> {
    fn dim(&self) -> usize {
        self.kept.dim()
    }
}

impl<P: PointBatch> ExampleOracle for FilteredAccess<P> {
    type Sample = Sample<P>;

    fn draw(&mut self, count: usize) -> Result<Sample<P>> {
        self.handed_out += count;
        Ok(self.kept.slice(self.handed_out - count..self.handed_out))
    }
}

impl<P: PointBatch> MembershipOracle<P> for FilteredAccess<P> {
    fn query(&mut self, points: &P) -> Result<Bits> {
        let used = self.queried_numbers.len();
        let coins = self.query_coins.slice(used..used + points.len());
        let (values, numbers) = self.f.eval_or_draw(points, &coins);
        self.queried_numbers.extend(numbers);
        Ok(values)
    }
}

impl<P: PointBatch> QueryAccess<P> for FilteredAccess<P> {}

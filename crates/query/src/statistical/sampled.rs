//! Oracles that answer from examples and membership queries.

use hardcase_core::Control;
use hardcase_cube::{Batch, Bits, Sample, Seed, kernel::count_ones};

use super::{MqSq, MqSqOracle, Permutation, Sq, Test};
use crate::bounds::RiskSchedule;
use crate::{
    ExampleOracle, MembershipOracle, Oracle, QueryAccess, Result, Risk, SqOracle, Tolerance,
};

/// Points held at once.
const BLOCK: usize = 1 << 14;

/// The SQ oracle of a source of examples.
///
/// # Guarantee
/// All answers together are within their tolerances, except with probability δ.
///
/// # Cost
/// Query j takes ⌈ln(2j(j + 1)/δ) / 2τ²⌉ fresh examples.
#[derive(Clone, Debug)]
pub struct SampledSq<O> {
    examples: O,
    schedule: RiskSchedule,
}

impl<O> SampledSq<O> {
    /// The oracle that fails with probability at most `risk` over its whole life.
    pub fn new(examples: O, risk: Risk) -> Self {
        Self { examples, schedule: RiskSchedule::new(risk) }
    }
}

impl<O: Oracle> Oracle for SampledSq<O> {
    fn dim(&self) -> usize {
        self.examples.dim()
    }

    fn control(&self) -> Control {
        self.examples.control()
    }
}

impl<O: ExampleOracle<Sample = Sample>> SqOracle<Sq> for SampledSq<O> {
    fn expect(&mut self, query: &Sq, tolerance: Tolerance) -> Result<f64> {
        let points = self.schedule.points(1, tolerance)?;
        let _span = tracing::debug_span!("sampled SQ", points).entered();
        let mut sum = 0.0;
        for start in (0..points).step_by(BLOCK) {
            let (block, labels) = self.examples.draw(BLOCK.min(points - start))?.into_parts();
            sum += sum_over(&query.one, &block, &labels) + sum_over(&query.zero, &block, &!labels);
        }
        Ok(sum / points as f64)
    }
}

/// Σ φ(x) over the points that `chosen` marks.
fn sum_over(test: &Test, points: &Batch, chosen: &Bits) -> f64 {
    match test {
        Test::Constant(value) => value * chosen.count_ones() as f64,
        Test::Accepts(function) => {
            let mut both = function.eval(points);
            both &= chosen;
            both.count_ones() as f64
        }
        _ => {
            let values = test.values(points);
            chosen.ones().map(|j| values[j]).sum()
        }
    }
}

/// The MQ-SQ oracle of a source of examples and membership queries.
///
/// Neighbouring queries over the same distribution share their points x and the labels f(x). A pair
/// query is answered as E\[φ·f\] − E\[φ·f·(1 − f∘π)\], so the two types agree exactly wherever π
/// does not change f: a variable that is not read shows no influence at all.
#[derive(Clone, Debug)]
pub struct SampledMqSq<O> {
    access: O,
    sizes: Sizes,
    seed: Seed,
    blocks: u64,
}

#[derive(Clone, Copy, Debug)]
enum Sizes {
    Guaranteed(RiskSchedule),
    Calibrated { points: usize, pairs: usize },
}

impl<O: QueryAccess> SampledMqSq<O> {
    /// The oracle whose answers are all within their tolerances, except with probability `risk`.
    ///
    /// The j-th group, of q queries, takes m = ln(2qj(j + 1)/δ) / 2τ² points, rounded up to a
    /// multiple of 64. Each pair query among them adds m membership queries.
    pub fn new(access: O, risk: Risk, seed: Seed) -> Self {
        let sizes = Sizes::Guaranteed(RiskSchedule::new(risk));
        Self { access, sizes, seed, blocks: 0 }
    }

    /// The oracle that draws `points` per group of queries and tries `pairs` of them per pair
    /// query, whatever the tolerance. Both are rounded up to multiples of 64.
    ///
    /// Its answers are unbiased, and carry no other promise. Pair queries take turns on the points,
    /// so an average over many shifts is accurate even when each has few pairs.
    pub fn calibrated(access: O, points: usize, pairs: usize, seed: Seed) -> Self {
        let pairs = pairs.max(1).next_multiple_of(64);
        let sizes = Sizes::Calibrated { points: points.max(1).next_multiple_of(pairs), pairs };
        Self { access, sizes, seed, blocks: 0 }
    }

    fn answer_group(&mut self, queries: &[MqSq], tolerance: Tolerance) -> Result<Vec<f64>> {
        let points = match &mut self.sizes {
            Sizes::Calibrated { points, pairs } => {
                let points = *points;
                let pairs = *pairs;
                return self.estimate(queries, points, pairs);
            }
            Sizes::Guaranteed(schedule) => schedule.points(queries.len(), tolerance)?,
        };
        let points = points.next_multiple_of(64);
        let mut means = vec![0.0; queries.len()];
        for start in (0..points).step_by(BLOCK) {
            let len = BLOCK.min(points - start);
            for (mean, part) in means.iter_mut().zip(self.estimate(queries, len, len)?) {
                *mean += part * (len as f64 / points as f64);
            }
        }
        Ok(means)
    }

    /// The answers from `count` fresh points, of which each pair query gets a window of `pairs`.
    fn estimate(&mut self, queries: &[MqSq], count: usize, pairs: usize) -> Result<Vec<f64>> {
        self.blocks += 1;
        let (points, labels) = match queries[0].chosen() {
            None => self.access.draw(count)?.into_parts(),
            Some(chosen) => {
                let points = chosen.sample(count, self.seed.child(self.blocks));
                let labels = self.access.query(&points)?;
                (points, labels)
            }
        };
        let all = Bits::repeat(true, count);
        let ones = labels.count_ones() as f64;
        let sum = |query: &MqSq| match (query, query.test()) {
            (MqSq::Marginal(test), _) => sum_over(test, &points, &all),
            (_, Test::Constant(value)) => value * ones,
            (_, test) => sum_over(test, &points, &labels),
        };
        let mut means: Vec<f64> = queries.iter().map(|query| sum(query) / count as f64).collect();

        let windows: Vec<Window> = (queries.iter().enumerate())
            .filter_map(|(query, asked)| Some((query, asked.permutation()?)))
            .zip((0..count).step_by(pairs).cycle())
            .map(|((query, permutation), start)| Window { query, permutation, start })
            .collect();
        let words = pairs / 64;
        for windows in windows.chunks((BLOCK / pairs).max(1)) {
            let answers = self.access.query(&images(&points, windows, pairs)?)?;
            for (window, answers) in windows.iter().zip(answers.words().chunks(words)) {
                let lost = labels.words()[window.start / 64..].iter().zip(answers);
                let lost: Vec<u64> = lost.map(|(before, after)| before & !after).collect();
                let sum = match queries[window.query].test() {
                    Test::Constant(value) => value * count_ones(&lost) as f64,
                    test => {
                        let points = points.slice(window.start..window.start + pairs);
                        sum_over(test, &points, &Bits::from_words(pairs, lost))
                    }
                };
                means[window.query] -= sum / pairs as f64;
            }
        }
        Ok(means)
    }
}

/// The points, from `start` on, that one pair query tries.
struct Window<'a> {
    query: usize,
    permutation: &'a Permutation,
    start: usize,
}

/// The images of each window's `pairs` points, end to end.
fn images(points: &Batch, windows: &[Window], pairs: usize) -> Result<Batch> {
    let shifts: Option<Vec<&Bits>> = windows.iter().map(|w| w.permutation.as_shift()).collect();
    let Some(shifts) = shifts else {
        let apply = |w: &Window| w.permutation.apply(&points.slice(w.start..w.start + pairs));
        let parts = windows.iter().map(apply).collect::<Result<Vec<_>>>()?;
        return Ok(Batch::concat(points.dim(), &parts));
    };
    Ok(Batch::from_planes(points.dim(), windows.len() * pairs, |i, plane| {
        let source = points.plane(i);
        for ((images, window), shift) in plane.chunks_mut(pairs / 64).zip(windows).zip(&shifts) {
            let flip = u64::from(shift.get(i)).wrapping_neg();
            images.iter_mut().zip(&source[window.start / 64..]).for_each(|(y, x)| *y = x ^ flip);
        }
    }))
}

impl<O: Oracle> Oracle for SampledMqSq<O> {
    fn dim(&self) -> usize {
        self.access.dim()
    }

    fn control(&self) -> Control {
        self.access.control()
    }
}

impl<O: QueryAccess> MqSqOracle for SampledMqSq<O> {
    fn answer(&mut self, queries: &[MqSq], tolerance: Tolerance) -> Result<Vec<f64>> {
        let _span = tracing::trace_span!("sampled MQ-SQ", queries = queries.len()).entered();
        let mut answers = Vec::with_capacity(queries.len());
        for group in queries.chunk_by(MqSq::shares_points_with) {
            answers.extend(self.answer_group(group, tolerance)?);
        }
        Ok(answers)
    }
}

/// The membership queries underneath stay open to whoever holds the concrete type.
impl<O: MembershipOracle> MembershipOracle for SampledMqSq<O> {
    fn query(&mut self, points: &Batch) -> Result<Bits> {
        self.access.query(points)
    }
}

//! An oracle that remembers its answers, and the bisection for an edge of the cube at which a function
//! changes.

use hardcase_cube::{Batch, Bits, Polynomial, Seed, sign};
use hardcase_query::{Control, Error, MembershipOracle};
use rustc_hash::FxHashMap;

use super::Allowance;

/// The most arithmetic in a recovery: a few seconds. The unit is one term evaluated at one point of a
/// batch. The two costs below are rough measurements in that unit.
const MAX_WORK: u64 = 1 << 34;
/// The cost of evaluating one term at a single point, outside any batch.
const UNSLICED: u64 = 64;
/// The fixed cost of evaluating one term on a batch, whatever its size.
const SETUP: u64 = 256;

/// Why the search ends early.
pub(super) enum Stop {
    /// It has used up its own allowance of queries, arithmetic or terms. That is an outcome, and
    /// never reaches the caller as an error.
    Exhausted,
    /// The oracle failed, or the work was cancelled.
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The result of one step of the search.
pub(super) type Step<T> = Result<T, Stop>;

/// A membership oracle with a memory, a budget and a source of seeds.
pub(super) struct Memo<'a> {
    oracle: &'a mut dyn MembershipOracle,
    control: Control,
    answers: FxHashMap<Bits, bool>,
    spent: usize,
    /// The limit on `spent`, which falls to that for any function once many variables matter.
    allowance: Allowance,
    is_junta: bool,
    /// The calls to `signs`. They have their own limit, since one that is answered from memory takes
    /// time but spends no query.
    calls: usize,
    work: u64,
    seed: Seed,
    seeds_used: u64,
}

impl<'a> Memo<'a> {
    pub(super) fn new(
        oracle: &'a mut dyn MembershipOracle,
        allowance: Allowance,
        seed: Seed,
        control: &Control,
    ) -> Self {
        let (answers, control) = (FxHashMap::default(), control.clone());
        Self {
            oracle,
            control,
            answers,
            spent: 0,
            allowance,
            is_junta: true,
            calls: 0,
            work: 0,
            seed,
            seeds_used: 0,
        }
    }

    /// Raises the limit for a function that is not a junta.
    pub(super) fn allow(&mut self, queries: usize) {
        self.allowance.any = queries;
    }

    pub(super) fn budget(&self) -> usize {
        if self.is_junta { self.allowance.junta } else { self.allowance.any }
    }

    pub(super) fn dim(&self) -> usize {
        self.oracle.dim()
    }

    pub(super) fn spent(&self) -> usize {
        self.spent
    }

    pub(super) fn next_seed(&mut self) -> Seed {
        self.seeds_used += 1;
        self.seed.child(self.seeds_used)
    }

    pub(super) fn random_point(&mut self) -> Bits {
        Bits::uniform(self.oracle.dim(), &mut self.next_seed().rng())
    }

    /// Stops unless `count` more queries fit the budget.
    pub(super) fn afford(&self, count: usize) -> Step<()> {
        self.control.check()?;
        let too_slow = self.calls > (self.budget() / 8).max(1 << 15) || self.work > MAX_WORK;
        if too_slow || self.spent.saturating_add(count) > self.budget() {
            return Err(Stop::Exhausted);
        }
        Ok(())
    }

    /// Adds variable i to those that are `relevant`, and stops if the budget for so many is spent.
    pub(super) fn admit(&mut self, i: usize, relevant: &mut Bits) -> Step<()> {
        relevant.set(i, true);
        self.is_junta = relevant.count_ones() <= self.allowance.junta_variables();
        self.afford(0)
    }

    /// Asks the oracle without storing the answers, for points that are unlikely to come up again.
    pub(super) fn unremembered(&mut self, points: &Batch) -> Step<Bits> {
        self.afford(points.len())?;
        let labels = self.oracle.query(points)?;
        self.spent += points.len();
        Ok(labels)
    }

    /// The values of a polynomial on a batch. The cost counts towards [`MAX_WORK`].
    pub(super) fn values(&mut self, polynomial: &Polynomial, points: &Batch) -> Step<Vec<f64>> {
        self.work += polynomial.sparsity() as u64 * (points.len() as u64 + SETUP);
        self.afford(0).map(|()| polynomial.values(points))
    }

    /// The values of a polynomial at a list of points. Under 16 are evaluated one by one, which is
    /// quicker than packing them into a batch.
    pub(super) fn values_at(&mut self, polynomial: &Polynomial, points: &[Bits]) -> Step<Vec<f64>> {
        if points.len() >= 16 {
            return self.values(polynomial, &Batch::from_points(self.oracle.dim(), points));
        }
        self.work += (polynomial.sparsity() * points.len()) as u64 * UNSLICED;
        let is_odd = |set: &[usize], x: &Bits| set.iter().fold(false, |odd, &i| odd ^ x.get(i));
        let value = |x| polynomial.terms().map(|(set, c)| c * sign(is_odd(set, x))).sum();
        Ok(points.iter().map(value).collect())
    }

    /// The value ±1 of the function at each point, from memory where it can be.
    pub(super) fn signs(&mut self, points: &[Bits]) -> Step<Vec<f64>> {
        self.calls += 1;
        self.afford(0)?;
        let new: Vec<&Bits> = points.iter().filter(|x| !self.answers.contains_key(*x)).collect();
        if !new.is_empty() {
            let labels =
                self.unremembered(&Batch::from_points(self.oracle.dim(), new.iter().copied()))?;
            self.answers.reserve(new.len());
            for (point, label) in new.into_iter().zip(labels.iter()) {
                self.control.check()?;
                self.answers.insert(point.clone(), label);
            }
        }
        let recall = |x| self.control.check().map(|()| sign(self.answers[x]));
        Ok(points.iter().map(recall).collect::<Result<_, _>>()?)
    }
}

/// Freeing a million points takes some tenths of a second, which the caller need not wait for.
impl Drop for Memo<'_> {
    fn drop(&mut self) {
        if self.answers.len() > 1 << 16 {
            let answers = std::mem::take(&mut self.answers);
            rayon::spawn(move || drop(answers));
        }
    }
}

/// A point x and a variable i such that `value` differs between x and x ⊕ eᵢ.
///
/// `value` is `start` at the first of the `ends`, and something else at the second. The variables in
/// which the ends differ are bisected. The first cut separates the `likely` ones, which are few and
/// usually hold the answer.
pub(super) fn find_edge(
    mut value: impl FnMut(&Bits) -> Step<f64>,
    ends: [Bits; 2],
    start: f64,
    likely: &Bits,
) -> Step<Option<(Bits, usize)>> {
    let [mut point, mut differing] = ends;
    differing ^= &point;
    let (mut variables, others): (Vec<_>, Vec<_>) = differing.ones().partition(|&i| likely.get(i));
    let mut first_cut = Some(variables.len()).filter(|&cut| cut > 0 && !others.is_empty());
    variables.extend(others);
    let mut suspects = &variables[..];
    while suspects.len() > 1 {
        let (flipped, rest) = suspects.split_at(first_cut.take().unwrap_or(suspects.len() / 2));
        let mut middle = point.clone();
        flipped.iter().for_each(|&i| middle.flip(i));
        if value(&middle)? == start {
            (point, suspects) = (middle, rest);
        } else {
            suspects = flipped;
        }
    }
    Ok(suspects.first().map(|&i| (point, i)))
}

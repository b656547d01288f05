//! The exact spectrum of a sparse black box, one derivative at a time.

mod bins;
mod derivative;
mod memo;

use std::fmt;

use hardcase_core::text::counted;
use hardcase_cube::{Batch, Bits, Polynomial, Seed, TruthTable};
use hardcase_query::{Control, MembershipOracle, Rate, Result, Risk};
use serde::{Serialize, Serializer};

use super::sampling::BATCH_BITS;
use crate::hashed::random_subspace;
use derivative::Derivative;
use memo::{Memo, Step, Stop, find_edge};

/// The queries after which an unfinished recovery tests whether the spectrum is too dense to go on with.
/// It is a quarter of the budget, but within this range. The least is enough for a tree of depth 5.
const BEFORE_DENSITY_TEST: [usize; 2] = [1 << 13, 1 << 15];
/// The most bins of the density test, each of which costs a query. The test hashes the terms into bins,
/// and calls the spectrum dense if under a tenth of the bins are empty.
const DENSITY_BINS: usize = 1 << 14;
/// The queries that a recovery asks in all, even if it finds the terms sooner. The rest go to fresh
/// points, so that behaviour on one point in a thousand is likely to show.
const LEAST_QUERIES: usize = 1 << 12;
/// The fewest fresh points that verify a result, however little of the budget is left. They show an
/// error rate of 2% with probability 99%.
const LEAST_CHECKS: usize = 256;
/// The most terms of a recovered spectrum. The arithmetic on more would take over a few seconds.
const MAX_TERMS: usize = 1 << 15;
/// The most *probes* that are kept although h is right at them. A probe is a random point at which F
/// is known. After h changes, those kept reveal most new errors without a query.
const KEPT_PROBES: usize = 1 << 11;

/// The most queries of a recovery.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// For any function.
    pub(crate) any: usize,
    /// For as long as the function has shown at most [`junta_variables`](Self::junta_variables). It is
    /// no less than `any`. Most other functions show more within 200 queries.
    pub(crate) junta: usize,
}

impl Allowance {
    /// The queries that recover and verify a junta with [`MAX_TERMS`] terms.
    pub(crate) const LARGEST_JUNTA: usize = 8 * MAX_TERMS;

    /// A junta takes up to three queries for each cell of its table. A fourth is left to verify it.
    fn junta_variables(self) -> usize {
        (self.junta / 4).clamp(1, MAX_TERMS).ilog2() as usize
    }
}

/// The spectrum of F = (−1)^f, found with no hint of its sparsity or degree.
///
/// The search keeps a polynomial h and looks for an edge (x, x ⊕ eᵢ) of the cube along which F − h
/// changes. The derivative of F − h in direction i holds just the missing terms that contain i. If
/// it depends on many variables, one of those is tried in place of i. Its spectrum is then found by
/// enumeration or by hashing, and added to h. A wrong term shows up in F − h, and cancels later.
///
/// # Guarantee
/// A result counts as verified once Σĥ(S)² = 1 and h = F on 4·|h| + 256 fresh random points, or on
/// all that the budget has left if those are 256 or more. No number of queries short of 2ⁿ can
/// prove more than [`disagreement`](Self::disagreement).
///
/// # Cost
/// About 5,000 queries for a tree of depth 5, almost whatever n. It is cheap when some derivative
/// has few variables, and otherwise takes about as many queries as there are terms times variables.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SparseSpectrum {
    /// The terms found. Unless verified, they may be anything.
    #[serde(serialize_with = "as_terms")]
    pub polynomial: Polynomial,
    /// The number of fresh points on which it was verified, if it was.
    pub verified_on: Option<usize>,
    /// The queries asked, verification included.
    pub queries: usize,
    /// How many polynomials were tried on fresh points, the last included.
    #[serde(skip)]
    tested: usize,
}

impl SparseSpectrum {
    /// Asks at most `budget` queries, of which at least `checks` go to verifying the result.
    ///
    /// It gives up early on a function with over 2¹⁵ terms, such as any noisy one, and after a few
    /// seconds of arithmetic on its own terms.
    ///
    /// # Errors
    /// Those of the oracle, including a budget of its own that runs out.
    pub fn recover(
        oracle: &mut dyn MembershipOracle,
        budget: usize,
        checks: usize,
        seed: Seed,
        control: &Control,
    ) -> Result<Self> {
        Self::within(oracle, Allowance { any: budget, junta: budget }, checks, seed, control)
    }

    /// [`recover`](Self::recover), with more queries allowed for a junta.
    pub(crate) fn within(
        oracle: &mut dyn MembershipOracle,
        allowance: Allowance,
        checks: usize,
        seed: Seed,
        control: &Control,
    ) -> Result<Self> {
        let budget = allowance.any;
        let _span = tracing::debug_span!("sparse spectrum", budget).entered();
        let before_test = match (budget / 4).clamp(BEFORE_DENSITY_TEST[0], BEFORE_DENSITY_TEST[1]) {
            queries if 2 * queries > budget => budget,
            // A caller who can afford so many checks can afford the test as soon as it is no junta.
            _ if checks >= DENSITY_BINS => 0,
            queries => queries,
        };
        let memo = Memo::new(oracle, Allowance { any: before_test, ..allowance }, seed, control);
        let mut search = Peeling::new(memo, checks);
        let mut verified_on = unless_exhausted(search.run())?;
        if verified_on.is_none() && before_test < budget {
            search.memo.allow(budget);
            // If the variables seen in a long search can be enumerated, density is no obstacle.
            let is_small =
                before_test > 0 && search.relevant.count_ones() + 3 <= budget.ilog2() as usize;
            if is_small || unless_exhausted(search.is_dense(budget))? == Some(false) {
                verified_on = unless_exhausted(search.run())?;
            }
        }
        let Peeling { found, memo, tested, .. } = search;
        Ok(Self { polynomial: found, verified_on, queries: memo.spent(), tested })
    }

    /// A bound on Pr\[h(x) ≠ F(x)\] that fails with probability at most `risk`, counting every
    /// polynomial that the search tested on the way.
    pub fn disagreement(&self, risk: Risk) -> f64 {
        let risk = risk.split(self.tested).split(self.tested + 1);
        Rate { hits: 0, trials: self.verified_on.unwrap_or(0) }.upper_bound(risk)
    }
}

impl fmt::Display for SparseSpectrum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{} from {} queries, ",
            counted(self.polynomial.sparsity(), "term"),
            self.queries
        )?;
        match self.verified_on {
            Some(checks) => write!(f, "right on {checks} fresh points."),
            None => write!(f, "not verified."),
        }
    }
}

fn as_terms<S: Serializer>(h: &Polynomial, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_seq(h.terms())
}

/// The fresh points on which a polynomial must be right, after `spent` queries of a `budget`.
pub(super) fn usual_checks(polynomial: &Polynomial, spent: usize, budget: usize) -> usize {
    let spare = LEAST_QUERIES.min(budget / 2).saturating_sub(spent);
    spare.max(4 * polynomial.sparsity() + LEAST_CHECKS)
}

fn unless_exhausted<T>(step: Step<T>) -> Result<Option<T>> {
    match step {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Exhausted) => Ok(None),
        Err(Stop::Failed(error)) => Err(error),
    }
}

/// The state of a recovery, which peels the terms off F one derivative at a time.
struct Peeling<'a> {
    memo: Memo<'a>,
    /// The polynomial h of the terms found so far.
    found: Polynomial,
    /// Random points, and F − h at each.
    probes: Batch,
    residuals: Vec<f64>,
    /// The variables that are known to matter.
    relevant: Bits,
    checks: usize,
    tested: usize,
}

impl<'a> Peeling<'a> {
    fn new(memo: Memo<'a>, checks: usize) -> Self {
        let dim = memo.dim();
        Self {
            memo,
            found: Polynomial::default(),
            probes: Batch::zeros(dim, 0),
            residuals: Vec::new(),
            relevant: Bits::zeros(dim),
            checks,
            tested: 0,
        }
    }

    /// Goes on until h is verified on the returned number of points, or the allowance is spent.
    fn run(&mut self) -> Step<usize> {
        loop {
            if let Some(witness) = self.residuals.iter().position(|&residual| residual != 0.0) {
                self.peel(witness)?;
            } else if let Some(checks) = self.verify()? {
                return Ok(checks);
            }
        }
    }

    /// Whether the terms are too many for hashing to separate them within `budget`.
    fn is_dense(&mut self, budget: usize) -> Step<bool> {
        let bits = DENSITY_BINS.min(budget / 8).ilog2();
        self.memo.afford(1 << bits)?;
        let points = random_subspace(self.relevant.len(), bits, self.memo.next_seed());
        let bins = TruthTable::new(self.memo.unremembered(&points)?)?.spectrum();
        Ok(10 * bins.terms().count() > 9 * points.len())
    }

    /// Tries h on fresh points, in growing batches so that a wrong one costs little.
    fn verify(&mut self) -> Step<Option<usize>> {
        self.tested += 1;
        let wanted =
            self.checks.max(usual_checks(&self.found, self.memo.spent(), self.memo.budget()));
        let needed =
            wanted.min(self.memo.budget().saturating_sub(self.memo.spent())).max(LEAST_CHECKS);
        let mut passed = 0;
        while passed < needed {
            let count =
                passed.clamp(16, BATCH_BITS / self.relevant.len().max(1)).min(needed - passed);
            if !self.probe(count)? {
                return Ok(None);
            }
            passed += count;
        }
        Ok((self.found.dot(&self.found) == 1.0).then_some(passed))
    }

    /// Draws `count` random points, and says whether h is right at all of them.
    fn probe(&mut self, count: usize) -> Step<bool> {
        let dim = self.relevant.len();
        self.memo.afford(count)?;
        let points = Batch::uniform(dim, count, &mut self.memo.next_seed().rng());
        let labels = self.memo.unremembered(&points)?;
        let values = labels.iter().zip(self.memo.values(&self.found, &points)?);
        let residuals: Vec<f64> = values.map(|(bit, h)| hardcase_cube::sign(bit) - h).collect();

        let room = KEPT_PROBES.saturating_sub(self.residuals.len()).max(16);
        let kept = (0..count).filter(|&j| j < room || residuals[j] != 0.0).take(room + 256);
        let kept = Bits::from_ones(count, kept);
        self.probes = Batch::concat(dim, [&self.probes, &points.select(&kept)]);
        self.residuals.extend(kept.ones().map(|j| residuals[j]));
        Ok(residuals.iter().all(|&residual| residual == 0.0))
    }

    /// Adds terms to h, starting from a probe at which it is wrong.
    fn peel(&mut self, witness: usize) -> Step<()> {
        let residual = self.residuals[witness];
        let other = |residuals: &[f64]| residuals.iter().position(|&r| r != residual);
        if other(&self.residuals).is_none() {
            self.probe(16)?;
        }
        let terms = match other(&self.residuals) {
            None => Polynomial::constant(residual),
            Some(other) => {
                let Self { memo, found, probes, relevant, .. } = self;
                let residual_at = |x: &Bits| {
                    let x = std::slice::from_ref(x);
                    Ok(memo.signs(x)?[0] - memo.values_at(found, x)?[0])
                };
                let ends = [witness, other].map(|j| probes.point(j));
                let edge = find_edge(residual_at, ends, residual, relevant)?;
                let isolated = edge.map(|edge| Derivative::isolate(memo, found, edge, relevant));
                let Some((derivative, variables)) = isolated.transpose()?.flatten() else {
                    // F − h differed between the two probes, yet no edge between them shows it. So the
                    // function's answers are random, and these probes would lead here for ever.
                    self.forget([witness, other]);
                    return Ok(());
                };
                &bins::spectrum(memo, &derivative, &variables)?
                    * &Polynomial::character([derivative.direction])
            }
        };
        if terms.sparsity() > MAX_TERMS || self.found.sparsity() > MAX_TERMS {
            return Err(Stop::Exhausted);
        }
        let values = self.memo.values(&terms, &self.probes)?;
        self.residuals.iter_mut().zip(values).for_each(|(r, value)| *r -= value);
        self.found = &self.found + &terms;
        Ok(())
    }

    fn forget(&mut self, probes: [usize; 2]) {
        let kept = !Bits::from_ones(self.residuals.len(), probes);
        self.probes = self.probes.select(&kept);
        self.residuals = kept.ones().map(|j| self.residuals[j]).collect();
    }
}

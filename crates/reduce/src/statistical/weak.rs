//! Lemma 4.5 and Proposition 4.4: an SQ refuter cannot refute without asking about the target.

use hardcase_query::cube::{Batch, Bits, Function, Junta, Polynomial, Seed, TruthTable};
use hardcase_query::statistical::{Distribution, Sq, Test};
use hardcase_query::{Cost, Error, Metered, Oracle, Result, Risk, SqOracle, Tolerance};
use libm::log;
use rand::RngExt;

use super::{SqRefuter, check_tolerance, label_part, mean_label};

/// A test function rounded at a threshold.
///
/// At a uniform threshold it is 1 with probability φ(x). So if E\[φ·f\] − p·E\[φ\] ≥ δ and
/// |p − 1/2| ≤ γ, its expected error is at most 1/2 − (2δ − 3γ) (TLQ Lemma 4.5). The paper tosses
/// a coin per point, which has the same expected error but no finite description.
#[derive(Clone)]
pub struct Rounded {
    /// The test function φ.
    pub test: Test,
    /// The function is 1 where φ(x) is above this.
    pub threshold: f64,
    /// Whether to take the complement, as for a test whose correlation is negative.
    pub negated: bool,
}

impl Rounded {
    /// The most variables of a test whose rounding is expanded for an exact oracle.
    const MAX_EXPANDED: usize = 16;

    fn round(&self, values: Vec<f64>) -> Bits {
        values.into_iter().map(|value| (value > self.threshold) != self.negated).collect()
    }
}

impl Function for Rounded {
    fn eval(&self, points: &Batch) -> Bits {
        self.round(self.test.values(points))
    }

    fn polynomial(&self) -> Option<Polynomial> {
        let test = self.test.polynomial()?;
        let mut variables: Vec<usize> = test.terms().flat_map(|(set, _)| set).copied().collect();
        variables.sort_unstable();
        variables.dedup();
        if variables.len() > Self::MAX_EXPANDED {
            return None;
        }
        let position = |i: &usize| variables.partition_point(|other| other < i);
        let compact: Polynomial =
            test.terms().map(|(set, value)| (set.iter().map(position).collect(), value)).collect();
        let cube = Batch::counting(variables.len(), 0..1 << variables.len());
        let table = TruthTable::new(self.round(compact.values(&cube))).ok()?;
        Junta::new(variables, table).ok()?.polynomial()
    }
}

/// A weak learner made from an SQ refuter.
///
/// It answers the refuter as if the labels were coins, and checks each query against the target.
/// The refuter must tell the two apart, so some query correlates with the target, and is rounded.
///
/// # Guarantee
/// If the refuter has tolerance τ and the target is in its class, the error is at most 1/2 − τ/26
/// with probability 1 − δ. A hypothesis that misses this is never returned.
///
/// # Cost
/// At most [`queries`](Self::queries), which is O((q + 1/τ)·ln(1/δ)), of tolerance τ/26.
///
/// # Source
/// TLQ Definition 4.3, Lemma 4.5 and Proposition 4.4.
///
/// # Differences
/// - Step 3 answers with p̂, since p is unknown, and its threshold is τ/2 − 2τ′ throughout.
/// - Step 4 takes Δ′ or 1 − Δ′ by the sign of the correlation, and rounds as in [`Rounded`].
/// - A refuter that halts before any query correlates is run again.
#[derive(Clone)]
pub struct WeakLearnByRefuting<R> {
    refuter: R,
    marginal: Distribution,
    restarts: usize,
    roundings: usize,
}

impl<R: SqRefuter> WeakLearnByRefuting<R> {
    /// The learner over the known `marginal`.
    ///
    /// # Errors
    /// Unless the refuter has α ≤ 1/2 − 3τ/26.
    pub fn new(refuter: R, marginal: Distribution, delta: Risk) -> Result<Self> {
        let fine = refuter.tolerance().split(26).get();
        let alpha = refuter.alpha();
        let most = 0.5 - 3.0 * fine;
        if alpha > most {
            return Err(Error::precondition(format!(
                "Proposition 4.4 needs a refuter with α ≤ 1/2 − 3τ/26 = {most:.5}, not {alpha}"
            )));
        }
        // A run meets a correlated query with probability 1/3, and a rounding is good with 4τ′.
        let ln_odds = -log(delta.split(2).get());
        let [restarts, roundings] =
            [log(1.5), 4.0 * fine].map(|rate| (ln_odds / rate).ceil() as usize);
        Ok(Self { refuter, marginal, restarts, roundings })
    }

    /// τ/26: both the tolerance τ′ of its queries and its advantage ε over guessing.
    pub fn tolerance(&self) -> Tolerance {
        self.refuter.tolerance().split(26)
    }

    /// The most queries in a run.
    pub fn queries(&self) -> usize {
        let simulated = self.refuter.queries(self.marginal.dim()).saturating_mul(self.restarts);
        simulated.saturating_add(self.roundings).saturating_add(1)
    }

    /// A hypothesis. Every query has the form E\[φ(x)·f(x)\] of Definition 4.3.
    ///
    /// # Errors
    /// Those of the oracle and the refuter, or if the target turns out not to be in the refuter's class.
    pub fn learn(&self, oracle: &mut dyn SqOracle<Sq>, seed: Seed) -> Result<Rounded> {
        let _span = tracing::debug_span!("weak learning").entered();
        let fine = self.tolerance();
        let p = mean_label(oracle, fine)?;
        if (p - 0.5).abs() >= 2.0 * fine.get() {
            return Ok(Rounded { test: Test::Constant(p), threshold: 0.5, negated: false });
        }
        let (test, negated) = self.correlated_test(oracle, p, seed)?;
        let mut rng = seed.rng();
        for _ in 0..self.roundings {
            let h = Rounded { test: test.clone(), threshold: rng.random(), negated };
            let accepts = Test::accepts(h.clone());
            let error = self.marginal.mean(&accepts)? + p
                - 2.0 * oracle.expect(&Sq::label(accepts), fine)?;
            if error <= 0.5 - 4.0 * fine.get() {
                return Ok(h);
            }
        }
        Err(Error::precondition(
            "no rounding of a correlated query beat guessing: the oracle must keep its tolerance, \
             on the marginal given",
        ))
    }

    /// Steps 2 and 3: a Δ′ that correlates with the target, and whether it does so negatively.
    fn correlated_test(
        &self,
        oracle: &mut dyn SqOracle<Sq>,
        p: f64,
        seed: Seed,
    ) -> Result<(Test, bool)> {
        let mut coins = Coins { learner: self, target: oracle, p, found: None };
        let budget = Cost { examples: 0, queries: self.refuter.queries(self.marginal.dim()) };
        for run in 0..self.restarts as u64 {
            let mut metered = Metered::with_budget(&mut coins, budget);
            self.refuter.refute(&mut metered, seed.child(run))?;
            if let Some(found) = coins.found.take() {
                return Ok(found);
            }
        }
        Err(Error::precondition(
            "no query of the refuter correlates with the target, which must be in its class",
        ))
    }
}

/// Answers as if the labels were coins of bias p̂, and keeps the first query on which the target
/// differs from them. After that it asks the target nothing.
struct Coins<'a, R> {
    learner: &'a WeakLearnByRefuting<R>,
    target: &'a mut dyn SqOracle<Sq>,
    p: f64,
    found: Option<(Test, bool)>,
}

impl<R> Oracle for Coins<'_, R> {
    fn dim(&self) -> usize {
        self.target.dim()
    }
}

impl<R: SqRefuter> SqOracle<Sq> for Coins<'_, R> {
    fn expect(&mut self, query: &Sq, tolerance: Tolerance) -> Result<f64> {
        let WeakLearnByRefuting { refuter, marginal, .. } = self.learner;
        let tau = refuter.tolerance();
        let fine = self.learner.tolerance();
        check_tolerance(tolerance, tau)?;
        let part = label_part(query);
        let mean = marginal.mean(&part)?;
        if self.found.is_none() {
            let correlation = self.target.expect(&Sq::label(part.clone()), fine)? - self.p * mean;
            if correlation.abs() > tau.get() / 2.0 - 2.0 * fine.get() {
                self.found = Some((part, correlation < 0.0));
            }
        }
        Ok(marginal.mean(&query.zero)? + self.p * (2.0 * mean - 1.0))
    }
}

//! A testable learner that can really reject.

use std::f64::consts::LN_2;

use hardcase_core::counting::binomial_sum;
use hardcase_core::{check_memory, detached};
use hardcase_cube::Seed;
use hardcase_query::{
    Cost, Error, Outcome, Promise, QueryAccess, Result, Risk, TestableLearner, Tolerance, bounds,
};

use super::moments::{largest_moment, moment_scale};
use super::regression::{GAP, regress};

/// Learns conjunctions of any width: certifies the marginal's low moments, then runs L1 regression.
///
/// If every moment up to degree d + 1 is at most Δ, a conjunction of more than d literals has mass
/// at most 2^(−d−1) + Δ and is as good as a constant. The narrower ones are polynomials of degree d.
///
/// # Guarantee
/// On every marginal, a hypothesis that it accepts has error at most opt + ε, except with
/// probability δ. It rejects uniform points with probability at most δ.
///
/// # Cost
/// With d the least degree for which 2^(−d−1) ≤ ε/2: no queries, O(n^(d+1)/ε²) examples, and a
/// linear program with a constraint per monomial and two variables per distinct point. A program
/// with more than [`MAX_ENTRIES`](Self::MAX_ENTRIES) is refused, which keeps n near 10.
///
/// # Source
/// The moment-matching method of testable learning, which TLQ §1 cites from Rubinfeld and Vasilyan.
#[derive(Clone, Copy, Debug)]
pub struct MomentTester {
    promise: Promise,
    degree: usize,
    /// The largest moment Δ that the tester accepts.
    moment_bound: f64,
    /// What is left of ε for the gap between the sample and the distribution.
    sampling_error: Tolerance,
}

impl MomentTester {
    /// The most monomials times distinct points.
    pub const MAX_ENTRIES: usize = 1 << 19;

    /// The learner with c = 1.
    ///
    /// # Errors
    /// If ε is so small that the linear program's own accuracy uses it up.
    pub fn new(epsilon: Tolerance, delta: Risk) -> Result<Self> {
        let degree = (-libm::log2(epsilon.get())).ceil() as usize;
        let slack = epsilon.get() - libm::exp2(-(degree as f64) - 1.0) - GAP;
        let sampling_error = Tolerance::new(2.0 * slack / 3.0)?;
        let promise = Promise::agnostic(epsilon, delta);
        Ok(Self { promise, degree, moment_bound: slack / 3.0, sampling_error })
    }

    fn monomials(&self, dim: usize) -> f64 {
        binomial_sum(dim, self.degree)
    }

    fn fits(&self, dim: usize) -> bool {
        self.monomials(dim) * libm::exp2(dim as f64) <= Self::MAX_ENTRIES as f64
    }
}

impl TestableLearner for MomentTester {
    fn promise(&self) -> Promise {
        self.promise
    }

    fn cost(&self, dim: usize) -> Cost {
        // On N points, F features have at most 2·N^F threshold functions, and there are 2^N at all.
        let bits = (dim as f64 * self.monomials(dim) + 1.0).min(libm::exp2(dim as f64));
        let sound = bounds::erm_samples(bits * LN_2, self.sampling_error, self.promise.delta());
        let scale = moment_scale(dim, self.degree + 1, self.promise.delta());
        let complete = (scale / self.moment_bound.powi(2)).ceil() as usize;
        Cost { examples: sound.max(complete), queries: 0 }
    }

    fn learn(&self, access: &mut dyn QueryAccess, _: Seed) -> Result<Outcome> {
        let _span = tracing::debug_span!("moment tester", degree = self.degree).entered();
        let dim = access.dim();
        if !self.fits(dim) {
            return Err(Error::limit(format!(
                "at ε = {} the moment tester's regression has degree {}, and takes at most {} \
                 variables, not {dim}",
                self.promise.epsilon().get(),
                self.degree,
                (1..).take_while(|&dim| self.fits(dim)).count()
            )));
        }
        let examples = self.cost(dim).examples;
        // Each example takes a 4-byte number, and its bits are held three times.
        check_memory(examples as f64 * (4.0 + 3.0 * (dim + 1) as f64 / 8.0), "the examples")?;
        let sample = access.draw(examples)?;
        if largest_moment(sample.points(), self.degree + 1, &access.control())? > self.moment_bound
        {
            return Ok(Outcome::Reject);
        }
        // The linear program can take seconds, and its solver cannot be interrupted.
        let degree = self.degree;
        let hypothesis = detached(&access.control(), move |_| regress(&sample, degree))?;
        Ok(Outcome::Accept(Box::new(hypothesis)))
    }
}

//! The SQ dimension (Definition 4.4), and the bounds that it gives (Theorem 4.6).

use std::sync::Arc;

use hardcase_core::counting::{binomial, subsets};
use hardcase_query::cube::{
    Class, Concept, Family, Function, Junta, Parity, Polynomial, Tree, TruthTable,
};
use hardcase_query::statistical::{Distribution, Test};
use hardcase_query::{Error, Promise, Result, Tolerance};
use rayon::prelude::*;

use super::refuter::check_conditions;

/// d concepts that were checked to be nearly uncorrelated: proof of an SQ dimension of at least d.
///
/// # Source
/// TLQ Definition 4.4: every two disagree with a probability within 1/2d³ of 1/2.
#[derive(Clone, Debug)]
pub struct SqWitness {
    concepts: Arc<[Concept]>,
}

impl SqWitness {
    /// The most concepts. Every pair of them is checked.
    pub const MAX_CONCEPTS: usize = 1 << 16;
    /// The largest junta or tree that is written out.
    const MAX_K: usize = 12;

    /// Checks every pair exactly, and names the first that is correlated.
    ///
    /// # Errors
    /// If two concepts are correlated, one reads a variable past the dimension, or they are too many.
    pub fn new(concepts: Vec<Concept>, marginal: &Distribution) -> Result<Self> {
        check_count(concepts.len() as f64)?;
        let dim = marginal.dim();
        if let Some(i) = concepts.iter().flat_map(Concept::variables).find(|&i| i >= dim) {
            return Err(Error::parameter(format!("a concept reads variable {i} of {dim}")));
        }
        let concepts: Arc<[Concept]> = concepts.into();
        let uniform = is_uniform(marginal);
        let expansions: Option<Vec<Polynomial>> =
            concepts.iter().map(Function::polynomial).collect();
        let disagreement = |i: usize, j: usize| match &expansions {
            Some(signs) if uniform => Ok((1.0 - signs[i].dot(&signs[j])) / 2.0),
            Some(signs) => {
                marginal.mean(&Test::Polynomial((&signs[i] * &signs[j]).affine(-0.5, 0.5)))
            }
            None => {
                let concepts = concepts.clone();
                marginal.mean(&Test::opaque(move |points| {
                    let mut differ = concepts[i].eval(points);
                    differ ^= &concepts[j].eval(points);
                    differ.iter().map(f64::from).collect()
                }))
            }
        };
        let slack = 0.5 / (concepts.len() as f64).powi(3);
        let check_pair = |i, j| match disagreement(i, j)? {
            rate if (rate - 0.5).abs() <= slack => Ok(()),
            rate => Err(Error::precondition(format!(
                "concepts {i} and {j} disagree with probability {rate:.6}, not 1/2 ± {slack:.1e}"
            ))),
        };
        let first_fault = |j| (0..j).try_for_each(|i| check_pair(i, j)).err();
        match (0..concepts.len()).into_par_iter().find_map_first(first_fault) {
            Some(fault) => Err(fault),
            None => Ok(Self { concepts }),
        }
    }

    /// The C(n, k) parities of k variables, written as members of `class` and checked on the
    /// uniform cube.
    ///
    /// # Errors
    /// If k is above 12, or the parities are too many to check.
    pub fn of_class(class: Class, dim: usize) -> Result<Self> {
        check_count(binomial(dim, class.k))?;
        if class.family != Family::Parity && class.k > Self::MAX_K {
            return Err(Error::out_of_range("k", "at most 12", class.k));
        }
        let member = |set: Vec<usize>| {
            Ok(match class.family {
                Family::Parity => Concept::Parity(Parity::new(set, false)),
                Family::Tree => Concept::Tree(parity_tree(&set, false)),
                Family::Junta => {
                    let table = TruthTable::from_fn(set.len(), |x| x.count_ones() % 2 == 1)?;
                    Concept::Junta(Junta::new(set, table)?)
                }
            })
        };
        let concepts = subsets(dim, class.k).map(member).collect::<Result<_>>()?;
        Self::new(concepts, &Distribution::uniform(dim))
    }

    /// The concepts. There are d of them.
    pub fn concepts(&self) -> &[Concept] {
        &self.concepts
    }
}

/// Whether characters are orthonormal. Only the uniform distribution has the least 2-norm.
pub(super) fn is_uniform(marginal: &Distribution) -> bool {
    let dim = marginal.dim();
    match marginal.as_subcube() {
        Some(subcube) => subcube.literals().is_empty(),
        None => dim < 1024 && marginal.collision_probability() == libm::exp2(-(dim as f64)),
    }
}

fn check_count(count: f64) -> Result<()> {
    if count > SqWitness::MAX_CONCEPTS as f64 {
        let name = "the number of concepts in a witness";
        let range = "at most 65,536";
        return Err(Error::out_of_range(name, range, count));
    }
    Ok(())
}

fn parity_tree(variables: &[usize], odd: bool) -> Tree {
    match variables.split_first() {
        None => Tree::Leaf(odd),
        Some((&first, rest)) => Tree::split(first, parity_tree(rest, odd), parity_tree(rest, !odd)),
    }
}

/// The queries of tolerance τ, with values in \[0, 1\], that a deterministic SQ refuter needs for a
/// class of SQ dimension `d`: 4τ²d / (1 + 1/d²). One that may err a third of the time needs a third
/// as many.
///
/// Answer as if the labels were fair coins. That rules out concept f only if |E\[Δ·(−1)^f\]| > 2τ,
/// where Δ = φ(·, 1) − φ(·, 0). By Bessel's inequality the squares of those correlations add up to
/// at most the largest eigenvalue of the concepts' Gram matrix, which is at most 1 + 1/d².
pub fn sq_lower_bound(d: f64, tolerance: Tolerance) -> f64 {
    4.0 * tolerance.get().powi(2) * d / (1.0 + 1.0 / (d * d))
}

/// The queries of tolerance τ that an MQ-SQ learner needs to keep `promise` for a class of SQ
/// dimension `d` on `marginal`: τ²d / 12(1 + 1/d²) − 2, or 0 if that is negative.
///
/// It covers the learners that [`RefuteBySimulating`](super::RefuteBySimulating) accepts: those
/// whose ‖D*‖₂² is at most τ² / (8·ln(200(q + 4))). Where Proposition 4.3 does not apply, the error
/// says why.
///
/// # Source
/// TLQ Theorem 4.6.
///
/// # Differences
/// The paper goes on through weak learning, and leaves its polynomial in d open. Applying
/// [`sq_lower_bound`] to the refuter is shorter, and linear in d.
///
/// # Errors
/// If the promise, the tolerance or the marginal fails the conditions of Proposition 4.3.
pub fn mq_sq_lower_bound(
    d: f64,
    marginal: &Distribution,
    promise: Promise,
    tolerance: Tolerance,
) -> Result<f64> {
    through_simulation(|fine| sq_lower_bound(d, fine), 0.5, marginal, promise, tolerance)
}

/// The bound on an MQ-SQ learner that follows from one on deterministic refuters. Its refuter has a
/// quarter of the tolerance, may err a third of the time, and asks two more queries.
pub(super) fn through_simulation(
    refuter_queries: impl Fn(Tolerance) -> f64,
    alpha: f64,
    marginal: &Distribution,
    promise: Promise,
    tolerance: Tolerance,
) -> Result<f64> {
    let queries = (refuter_queries(tolerance.split(4)) / 3.0 - 2.0).max(0.0);
    check_conditions(promise, tolerance, queries as usize, marginal, alpha, 0.0)?;
    Ok(queries)
}

//! SQ lower bounds for any class, from the Gram matrix of its members.

use std::collections::BTreeMap;

use hardcase_query::classes::Member;
use hardcase_query::cube::Xor;
use hardcase_query::statistical::{Distribution, Test};
use hardcase_query::{ConceptClass, Error, Promise, Result, Tolerance};

use super::dimension::{is_uniform, through_simulation};

/// The most products of two coefficients that go into the Gram matrix.
const MAX_PRODUCTS: usize = 1 << 25;
/// The most pairs of members times points, where correlations are summed over the cube.
const MAX_ENUMERATED: f64 = (1u64 << 34) as f64;
/// Steps of power iteration. Each one gives a valid bound, and they only get better.
const POWER_STEPS: usize = 20;

/// How many statistical queries it takes to tell a class from coins.
///
/// Let Fᵢ = (−1)^fᵢ for d members, let μ be their average mean, and let λ bound the eigenvalues of
/// the Gram matrix of the Fᵢ − μ. Answer every query as if the labels were coins of mean μ. That
/// rules out fᵢ only if |E\[Δ·(Fᵢ − μ)\]| > 2τ, where Δ = φ(·, 1) − φ(·, 0). The squares of those
/// correlations add up to at most λ, since φ has values in \[0, 1\]. So a query rules out fewer than
/// λ/4τ² members.
///
/// Unlike an [`SqWitness`](super::SqWitness), it needs no two members to be orthogonal, and takes
/// millions of them.
///
/// # Cost
/// On the uniform cube, with members that have [expansions](hardcase_query::cube::Function::support),
/// the sum of the squares of their numbers of terms. Otherwise d²·2ⁿ.
///
/// # Source
/// TLQ Theorem 4.6, with λ in place of its SQ dimension.
#[derive(Clone)]
pub struct SqBound {
    pub(super) members: Vec<Member>,
    pub(super) marginal: Distribution,
    /// The expansions of the Fᵢ − μ, where they give the correlations.
    pub(super) expansions: Option<Expansions>,
    mean: f64,
    eigenvalue: f64,
}

/// A sparse matrix with a row for each member and a column for each character.
#[derive(Clone)]
pub(super) struct Expansions {
    /// The column of each set of variables. That of the empty set is 0.
    pub(super) columns: BTreeMap<Vec<usize>, usize>,
    /// Each row's columns and coefficients, starting with column 0.
    pub(super) rows: Vec<Vec<(usize, f64)>>,
}

impl SqBound {
    /// The most members.
    pub const MAX_MEMBERS: usize = 1 << 22;

    /// The bound from the largest members of `class`, on the uniform cube.
    ///
    /// # Errors
    /// Those of [`new`](Self::new).
    pub fn of_class(class: impl ConceptClass, dim: usize) -> Result<Self> {
        let of_size = |size| Vec::from_iter(class.members(dim, size).take(Self::MAX_MEMBERS + 1));
        let largest = (0..=class.k()).rev().map(of_size).find(|members| !members.is_empty());
        Self::new(largest.unwrap_or_default(), &Distribution::uniform(dim))
    }

    /// The bound for any class that has these `members`. A part of a class may give a better one
    /// than the whole.
    ///
    /// # Errors
    /// If there are none, they are too many, or their correlations cannot be computed exactly.
    pub fn new(members: Vec<Member>, marginal: &Distribution) -> Result<Self> {
        if members.is_empty() {
            return Err(Error::parameter("the class has no members"));
        }
        if members.len() > Self::MAX_MEMBERS {
            return Err(Error::limit(
                "a bound takes at most 2²² members: pass a part of the class",
            ));
        }
        let mut expansions =
            if is_uniform(marginal) { expand(&members, marginal.dim())? } else { None };
        let (mean, gram) = match &mut expansions {
            Some(expansions) => expansions.centre(),
            None => by_enumeration(&members, marginal)?,
        };
        if mean.abs() == 1.0 {
            return Err(Error::precondition("every member is the same constant"));
        }
        let eigenvalue = largest_eigenvalue_at_most(&gram);
        Ok(Self { members, marginal: marginal.clone(), expansions, mean, eigenvalue })
    }

    /// The d members.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The bias p = (1 − μ)/2 of the coins from which the class is hard to tell.
    pub fn bias(&self) -> f64 {
        (1.0 - self.mean) / 2.0
    }

    /// λ, which is at least the largest eigenvalue.
    pub fn eigenvalue(&self) -> f64 {
        self.eigenvalue
    }

    /// The queries of tolerance τ, with values in \[0, 1\], that a deterministic SQ refuter needs if it
    /// must call coins of this [`bias`](Self::bias) noise (TLQ Definition 2.3): 4τ²d/λ. One that may
    /// err a third of the time needs a third as many.
    pub fn queries(&self, tolerance: Tolerance) -> f64 {
        4.0 * tolerance.get().powi(2) * self.members.len() as f64 / self.eigenvalue
    }

    /// The queries of tolerance τ that an MQ-SQ learner needs to keep `promise`: τ²d/12λ − 2, or 0.
    /// It covers the same learners as [`mq_sq_lower_bound`](super::mq_sq_lower_bound).
    ///
    /// # Errors
    /// If the promise, the tolerance or the marginal fails the conditions of Proposition 4.3.
    pub fn mq_sq_queries(&self, promise: Promise, tolerance: Tolerance) -> Result<f64> {
        let alpha = self.bias().min(1.0 - self.bias());
        through_simulation(|fine| self.queries(fine), alpha, &self.marginal, promise, tolerance)
    }
}

/// The entries of a symmetric matrix, as (row, column, value). Any others are 0.
type Entries = Vec<(usize, usize, f64)>;

/// The members' expansions, if they all have one.
fn expand(members: &[Member], dim: usize) -> Result<Option<Expansions>> {
    let mut columns = BTreeMap::from([(Vec::new(), 0)]);
    let mut rows = Vec::with_capacity(members.len());
    let mut products = 0;
    for member in members {
        let Some(signs) = member.polynomial() else { return Ok(None) };
        let mut row = vec![(0, signs.mean())];
        for (set, value) in signs.terms().filter(|(set, _)| !set.is_empty()) {
            if let Some(i) = set.iter().find(|&&i| i >= dim) {
                return Err(Error::parameter(format!("a concept reads variable {i} of {dim}")));
            }
            let next = columns.len();
            row.push((*columns.entry(set.to_vec()).or_insert(next), value));
        }
        products += row.len() * row.len();
        if products > MAX_PRODUCTS {
            return Err(Error::limit("the members have too many terms: pass a part of the class"));
        }
        rows.push(row);
    }
    Ok(Some(Expansions { columns, rows }))
}

impl Expansions {
    /// Takes μ from every row of this matrix A. Returns μ and AᵀA, which has the eigenvalues of the
    /// Gram matrix AAᵀ, and is sparse where that is not.
    fn centre(&mut self) -> (f64, Entries) {
        let mean = self.rows.iter().map(|row| row[0].1).sum::<f64>() / self.rows.len() as f64;
        let mut products = Entries::new();
        for row in &mut self.rows {
            row[0].1 -= mean;
            let terms = row.iter().filter(|term| term.1 != 0.0);
            for &(i, a) in terms.clone() {
                products.extend(terms.clone().map(|&(j, b)| (i, j, a * b)));
            }
        }
        products.sort_unstable_by_key(|&(i, j, _)| (i, j));
        let alike = products.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        (
            mean,
            alike.map(|run| (run[0].0, run[0].1, run.iter().map(|entry| entry.2).sum())).collect(),
        )
    }
}

/// μ and the Gram matrix, from sums over the whole cube.
fn by_enumeration(members: &[Member], marginal: &Distribution) -> Result<(f64, Entries)> {
    let d = members.len();
    if (d * d) as f64 * libm::exp2(marginal.dim() as f64) > MAX_ENUMERATED || d * d > MAX_PRODUCTS {
        return Err(Error::limit(format!(
            "{d} members of {} variables are too many to correlate point by point: use the uniform \
             marginal, and members that state their `support`",
            marginal.dim()
        )));
    }
    let mean_sign = |test: Test| Ok(1.0 - 2.0 * marginal.mean(&test)?);
    let means = members.iter().map(|member| mean_sign(Test::Accepts(member.clone())));
    let means = means.collect::<Result<Vec<f64>>>()?;
    let mean = means.iter().sum::<f64>() / d as f64;
    let mut gram = Entries::new();
    for i in 0..d {
        for j in 0..=i {
            let product = mean_sign(Test::accepts(Xor(members[i].clone(), members[j].clone())))?;
            let centred = product - mean * (means[i] + means[j]) + mean * mean;
            gram.push((i, j, centred));
            gram.extend((i != j).then_some((j, i, centred)));
        }
    }
    Ok((mean, gram))
}

/// No eigenvalue of M passes max (|M|v)ᵢ/vᵢ, for any positive v (Collatz and Wielandt). With v = 1
/// that is Gershgorin's bound, and power iteration moves v towards the best.
fn largest_eigenvalue_at_most(matrix: &Entries) -> f64 {
    let order = matrix.iter().map(|entry| entry.0 + 1).max().unwrap_or(0);
    let mut vector = vec![1.0; order];
    let mut bound = f64::INFINITY;
    for _ in 0..POWER_STEPS {
        let mut image = vec![0.0; order];
        matrix.iter().for_each(|&(i, j, value)| image[i] += value.abs() * vector[j]);
        let ratio = image.iter().zip(&vector).map(|(image, v)| image / v).fold(0.0, f64::max);
        bound = bound.min(ratio);
        vector = image.into_iter().map(|image| (image / ratio).max(1e-100)).collect();
    }
    bound
}

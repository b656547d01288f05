//! The bias, influences and spectrum of a black box, by the best means that a budget allows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hardcase_cube::{Polynomial, Seed, Spectrum, TruthTable};
use hardcase_query::{MembershipOracle, Result, Risk, Tolerance};

use super::{Budget, Estimate, SparseSpectrum, enumerate, heavy};

/// What is known of a function f, and of the Fourier coefficients of F = (−1)^f.
///
/// All of its errors hold together, except with the risk that it was given.
///
/// ```
/// use hardcase_cube::{Class, Function, Seed};
/// use hardcase_learn::{Analysis, Basis, Budget};
/// use hardcase_query::{BlackBox, Risk};
///
/// let tree = Class::tree(4).random(200, &mut Seed::new(1).rng())?;
/// let oracle = &mut BlackBox::new(200, &tree);
/// let found = Analysis::of(oracle, Budget::frugal(None), None, Risk::new(0.01)?, Seed::new(2))?;
/// assert!(matches!(found.basis, Basis::Recovery { .. }) && found.queries < 5000);
/// assert_eq!(Some(found.largest(usize::MAX, 0.0).into_iter().collect()), tree.polynomial());
/// # Ok::<(), hardcase_query::Error>(())
/// ```
#[derive(Debug)]
pub struct Analysis {
    /// How the rest was found.
    pub basis: Basis,
    /// Pr\[f = 1\].
    pub p_one: Estimate,
    /// For each variable, the probability that flipping it changes f.
    pub influences: Vec<Estimate>,
    /// How far each coefficient found may be from the truth.
    pub coefficient_error: f64,
    /// E\[(F − P)²\], where P is made of all the terms found. It is 1 if none was.
    pub residual: Estimate,
    /// The queries asked.
    pub queries: usize,
    pub(super) terms: Terms,
}

/// What an [`Analysis`] rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// Every point. All is exact.
    Enumeration,
    /// A [`SparseSpectrum`], which agreed with the function on this many fresh points.
    Recovery {
        /// The number of points.
        checks: usize,
    },
    /// Samples, and a search for heavy coefficients. Lighter ones may be missing.
    Search {
        /// The size that the search was built to find: 1 if the budget allowed none.
        threshold: f64,
    },
}

#[derive(Debug)]
pub(super) enum Terms {
    Dense(Spectrum),
    Sparse(Polynomial),
}

impl Analysis {
    /// The exact analysis of a truth table.
    pub fn of_table(table: &TruthTable) -> Self {
        Self {
            basis: Basis::Enumeration,
            p_one: Estimate::exact(table.values().mean()),
            influences: table.influences().into_iter().map(Estimate::exact).collect(),
            coefficient_error: 0.0,
            residual: Estimate::exact(0.0),
            queries: table.values().len(),
            terms: Terms::Dense(table.spectrum()),
        }
    }

    /// Enumerates the cube if the budget allows. Otherwise it tries to recover a sparse spectrum,
    /// and failing that looks for coefficients down to `threshold`, or as far as the budget goes.
    pub fn of(
        oracle: &mut dyn MembershipOracle,
        budget: Budget,
        threshold: Option<Tolerance>,
        risk: Risk,
        seed: Seed,
    ) -> Result<Self> {
        let dim = oracle.dim();
        let _span = tracing::debug_span!("analysis", dim).entered();
        if budget.enumerates(dim) {
            return Ok(Self::of_table(&enumerate(oracle)?));
        }
        budget.check(dim)?;
        // Recovery is all or nothing, so it gets nearly all of a small budget. It remembers every point.
        let reserve = budget.queries / if budget.queries < 1 << 16 { 16 } else { 3 };
        let share = (budget.queries - reserve).min((1 << 30) / dim.max(512));
        let sparse =
            SparseSpectrum::recover(oracle, share, budget.checks.min(share / 2), seed.child(0))?;
        if let Some(checks) = sparse.verified_on {
            return Ok(Self::recovered(dim, checks, sparse, risk));
        }
        let left = budget.queries - sparse.queries;
        let found =
            heavy::analyse(oracle, left, threshold, &sparse.polynomial, risk, seed.child(1))?;
        Ok(Self { queries: sparse.queries + found.queries, ..found })
    }

    /// F and h both have norm 1, and agree outside a set of measure q. So each has squared norm q on
    /// that set, which bounds every difference between them.
    fn recovered(dim: usize, checks: usize, sparse: SparseSpectrum, risk: Risk) -> Self {
        let (q, h) = (sparse.disagreement(risk), sparse.polynomial);
        let mut influences = vec![Estimate { value: 0.0, error: 2.0 * q }; dim];
        for (set, value) in h.terms() {
            set.iter().for_each(|&i| influences[i].value += value * value);
        }
        Self {
            basis: Basis::Recovery { checks },
            p_one: Estimate { value: (1.0 - h.mean()) / 2.0, error: q },
            influences,
            coefficient_error: 2.0 * q,
            residual: Estimate { value: 0.0, error: 4.0 * q },
            queries: sparse.queries,
            terms: Terms::Sparse(h),
        }
    }

    /// The sum of the influences.
    pub fn total_influence(&self) -> Estimate {
        let add = |a: Estimate, b: &Estimate| Estimate {
            value: a.value + b.value,
            error: a.error + b.error,
        };
        self.influences.iter().fold(Estimate::default(), add)
    }

    /// How many of the terms found have size at least `threshold`.
    pub fn count(&self, threshold: f64) -> usize {
        match &self.terms {
            Terms::Dense(spectrum) => {
                let least = least_sum(spectrum, threshold);
                spectrum.sums().iter().filter(|sum| sum.unsigned_abs() >= least).count()
            }
            Terms::Sparse(h) => h.terms().filter(|term| term.1.abs() >= threshold).count(),
        }
    }

    /// At most `count` of those terms: the largest first and, among equals, the smaller sets.
    pub fn largest(&self, count: usize, threshold: f64) -> Vec<(Vec<usize>, f64)> {
        self.largest_up_to(usize::MAX, count, threshold)
    }

    pub(super) fn largest_up_to(
        &self,
        degree: usize,
        count: usize,
        threshold: f64,
    ) -> Vec<(Vec<usize>, f64)> {
        let spectrum = match &self.terms {
            Terms::Dense(spectrum) => spectrum,
            Terms::Sparse(h) => {
                let mut terms = by_size(h);
                terms.retain(|(set, value)| set.len() <= degree && value.abs() >= threshold);
                terms.truncate(count);
                return terms;
            }
        };
        let (mut least, mut kept) = (least_sum(spectrum, threshold), BinaryHeap::new());
        for (set, sum) in (0u32..).zip(spectrum.sums()) {
            if sum.unsigned_abs() >= least && set.count_ones() as usize <= degree {
                let rank =
                    (Reverse(sum.unsigned_abs()), set.count_ones(), Reverse(set.reverse_bits()));
                if kept.len() < count {
                    kept.push(rank);
                } else if let Some(mut worst) = kept.peek_mut() {
                    least = worst.0.0;
                    if rank < *worst {
                        *worst = rank;
                    }
                }
            }
        }
        let sets = kept.into_sorted_vec().into_iter().map(|rank| rank.2.0.reverse_bits() as usize);
        sets.map(|set| ((0..32).filter(|i| set >> i & 1 == 1).collect(), spectrum.coefficient(set)))
            .collect()
    }

    /// Σ F̂(S)² over the terms found of each degree, up to the largest.
    pub fn weight_by_degree(&self) -> Vec<f64> {
        let mut weights = vec![0.0; self.influences.len() + 1];
        match &self.terms {
            Terms::Sparse(h) => {
                h.terms().for_each(|(set, value)| weights[set.len()] += value * value)
            }
            Terms::Dense(spectrum) => {
                // Rows of 256 sets add up side by side, in vector instructions.
                let mut rows = vec![[0.0; 256]; weights.len()];
                for (high, sums) in (0u32..).zip(spectrum.sums().chunks(256)) {
                    let row = rows[high.count_ones() as usize].iter_mut();
                    row.zip(sums)
                        .for_each(|(total, &sum)| *total += f64::from(sum) * f64::from(sum));
                }
                let scale = (spectrum.sums().len() as f64).powi(-2);
                for (degree, row) in rows.iter().enumerate() {
                    for (low, total) in (0u32..).zip(row).filter(|(_, total)| **total != 0.0) {
                        weights[degree + low.count_ones() as usize] += total * scale;
                    }
                }
            }
        }
        weights
            .truncate(weights.iter().rposition(|&weight| weight > 0.0).map_or(0, |last| last + 1));
        weights
    }
}

/// The terms, largest first.
pub(super) fn by_size(polynomial: &Polynomial) -> Vec<(Vec<usize>, f64)> {
    let mut terms: Vec<_> = polynomial.terms().map(|(set, value)| (set.to_vec(), value)).collect();
    terms.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()).then(a.0.len().cmp(&b.0.len())));
    terms
}

fn least_sum(spectrum: &Spectrum, threshold: f64) -> u32 {
    ((threshold * spectrum.sums().len() as f64).ceil() as u32).max(1)
}

//! A sparse polynomial for any function, by regression.
//!
//! The points are whole [cosets] of a subspace. Any two are independent and uniform, so
//! each informs every coefficient, but a transform splits the regression into one small problem
//! for each bin. Then each round
//!
//! 1. [decodes](decoding) the terms that dominate a bin, whatever their degree;
//! 2. estimates the coefficients of the terms so far and of their [neighbours](candidates);
//! 3. [shrinks](shrinkage) each estimate by empirical Bayes, among candidates whose neighbours are
//!    about as large, and keeps the terms that are still large enough;
//! 4. refits those by [ridge] regression, with the penalties that give that shrinkage.
//!
//! Constants that are called *tuned* were set on the development models of `docs/spectra.md`.

mod candidates;
mod cosets;
mod decoding;
mod ridge;
mod shrinkage;

use hardcase_core::{Control, Result};
use hardcase_cube::{Polynomial, Seed};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::answers::Answers;
use super::signs::parity;
use candidates::{candidates, estimates};
use cosets::Cosets;
pub(super) use decoding::MAX_DECODED;
use decoding::{Decoder, SPARE_EQUATIONS};
use ridge::{Residual, Term};
use shrinkage::{Shrinkage, shrinkages};

/// The fewest cosets, if there are that many points. Each coset is one equation in every bin. With fewer
/// equations, and so more bins, some bins would by chance get more terms than they can fit. Tuned.
const LEAST_COSETS: usize = 192;
/// The least square of a term's shrunken estimate, in units of its sampling variance, for the term to
/// be kept. Tuned.
const WORTH_KEEPING: f64 = 0.3;
/// The most terms of the polynomial. It limits the time of a round.
const MAX_TERMS: usize = 1 << 15;
/// The most candidates in a round that are a term with one variable added or removed. It limits memory.
const MAX_FLIPS: usize = 1 << 18;
/// The most multiply-adds that a round spends on estimating the terms with one variable added or
/// removed. Each such term takes one for every coset, which is one batch of queried points.
const MAX_FLIP_WORK: usize = 1 << 27;
/// The most terms in a bin, as a share of its equations. Near 1, the fit would interpolate. Tuned.
const MAX_LOAD: f64 = 0.8;
/// A round makes progress if it brings the coefficients' sampling variance below this share of its least
/// value so far. Tuned.
const PROGRESS: f64 = 0.95;
/// The rounds in a row without progress that end a fit. The second searches more widely than the first.
const PATIENCE: usize = 2;
/// The most rounds in a fit. It only guards against one that improves slowly for ever.
const MAX_ROUNDS: usize = 40;
/// One coset in this many is left out of the fit, to detect overfitting. Tuned.
const HELD_OUT: usize = 8;
/// The squared error on the held-out cosets, as a multiple of its least value so far, at which a fit
/// ends and goes back to its best terms. Tuned.
const SETBACK: f64 = 1.1;

/// A polynomial, and the points that it is fitted to.
pub(super) struct Regression {
    cosets: Cosets,
    /// In the order of their bins. The constant is always among them.
    terms: Vec<Term>,
    /// The number of cosets that are fitted, each an equation in every bin. The rest are held out.
    equations: usize,
    /// For each bin, its value on each coset.
    targets: Vec<Vec<f64>>,
    /// For each bin, its value on each coset less what the fitted terms give.
    residuals: Vec<Residual>,
    /// A floor on a coefficient's sampling variance: what rounding of the answers alone would give.
    least_noise: f64,
    seed: Seed,
}

impl Regression {
    /// The cosets and bins for up to `points` points. Decoding does best with twice as many cosets
    /// as variables.
    pub(super) fn shape(dim: usize, points: usize) -> (usize, usize) {
        let to_decode = if Decoder::applies(dim, points) { 2 * dim + SPARE_EQUATIONS } else { 0 };
        let bins = 1 << (points / LEAST_COSETS.max(to_decode)).max(1).ilog2();
        (points / bins, bins)
    }

    /// A regression on this many cosets, which will consider the `hints` among its first terms.
    pub(super) fn new(dim: usize, cosets: usize, hints: Vec<Vec<usize>>, seed: Seed) -> Self {
        let mut regression = Self {
            cosets: Cosets::new(dim, cosets, seed.child(0)),
            terms: Vec::new(),
            equations: cosets,
            targets: Vec::new(),
            residuals: Vec::new(),
            least_noise: 0.0,
            seed: seed.child(1),
        };
        regression.consider([Vec::new()].into_iter().chain(hints));
        regression
    }

    /// The queries that are still needed to have `cosets` cosets of `bins` points each.
    pub(super) fn lacking(&self, cosets: usize, bins: usize) -> usize {
        cosets * (bins - self.cosets.bins())
    }

    /// Asks the points that `cosets` cosets of `bins` points still lack, and fits the polynomial.
    ///
    /// If a few points hold most of the variance, the residual on the fitted points far understates
    /// the error. So some cosets are held out, and a fit that gets worse on them is undone. The
    /// `last` fit then uses the held-out cosets too.
    pub(super) fn fit(
        &mut self,
        answers: &mut Answers,
        (cosets, bins): (usize, usize),
        last: bool,
    ) -> Result<()> {
        let _span = tracing::debug_span!("regression", cosets, bins).entered();
        self.cosets.grow(answers, cosets, bins)?;
        for term in &mut self.terms {
            term.signs = parity(&term.set, &self.cosets.offsets);
        }
        let rounding = answers.resolution().max(16.0 * f64::EPSILON * answers.variance().sqrt());
        self.least_noise = (rounding * rounding / (cosets * bins) as f64).max(f64::MIN_POSITIVE);
        let control = &answers.control;
        self.targets = self.cosets.binned(control)?;

        self.equations = cosets - cosets / HELD_OUT;
        let is_sound = self.improve(control)?;
        if last {
            self.equations = cosets;
            if is_sound {
                self.improve(control)?;
            } else {
                self.solve(control)?;
            }
        }
        Ok(())
    }

    /// Runs rounds for as long as they lower the coefficients' sampling variance. If they raise the error on the cosets that
    /// are held out, it goes back to the best terms and returns false.
    fn improve(&mut self, control: &Control) -> Result<bool> {
        let decoder = Decoder::new(&self.cosets);
        self.solve(control)?;
        let mut best = (f64::INFINITY, Vec::new());
        let mut least = self.noise();
        let mut idle = 0;
        let mut held_out = 0.0;
        for _ in 0..MAX_ROUNDS {
            self.seed = self.seed.child(0);
            if let Some(decoder) = &decoder {
                self.consider(decoder.sets(&self.residuals, self.seed.child(1), control)?);
            }
            // After a round that made no progress, the next tries more sets of variables as new
            // terms.
            let is_growing = self.select(idle > 0 || held_out > best.0, control)?;
            self.solve(control)?;

            held_out = self.residuals.iter().map(|residual| residual.held_out).sum();
            if held_out < best.0 {
                best = (held_out, self.terms.clone());
            } else if held_out > SETBACK * best.0 {
                self.terms = best.1;
                return self.solve(control).map(|()| false);
            }
            idle = if is_growing || self.noise() < PROGRESS * least { 0 } else { idle + 1 };
            least = least.min(self.noise());
            if idle == PATIENCE {
                break;
            }
        }
        Ok(true)
    }

    /// The fitted polynomial. Like [`Answers::values`], it leaves out the offset.
    pub(super) fn polynomial(&self) -> Polynomial {
        self.terms.iter().map(|term| (term.set.clone(), term.value)).collect()
    }

    /// An estimate of the root mean square error on new points. It comes from the fitted points, with a
    /// correction for degrees of freedom, so it steers the fit but is never reported.
    pub(super) fn error(&self) -> f64 {
        let total: f64 = self.residuals.iter().map(|residual| residual.noise).sum();
        (total * self.equations as f64).sqrt()
    }

    /// The largest error on the points that were fitted.
    pub(super) fn largest_error(&self, control: &Control) -> Result<f64> {
        let bins = self.residuals.iter().map(|residual| residual.values.clone());
        self.cosets.largest_value(bins.collect(), control)
    }

    /// About the least coefficient that is found whatever its degree, if the fit has this root mean square
    /// `error`. Decoding needs a term to be twice the rest of its bin. Without it, a term as large as the
    /// whole error may be missed.
    pub(super) fn reach(&self, error: f64) -> f64 {
        let decodes = Decoder::applies(self.cosets.offsets.dim(), self.cosets.count());
        if decodes { error.min(2.0 * error / (self.cosets.bins() as f64).sqrt()) } else { error }
    }

    /// The sampling variance of a coefficient, on average over the bins.
    fn noise(&self) -> f64 {
        let total: f64 = self.residuals.iter().map(|residual| residual.noise).sum();
        (total / self.residuals.len() as f64).max(self.least_noise)
    }

    /// Adds those of `sets` that are new, with a coefficient of 0.
    fn consider(&mut self, sets: impl IntoIterator<Item = Vec<usize>>) {
        let mut keys: FxHashSet<u64> = self.terms.iter().map(|term| term.key).collect();
        for set in sets {
            let key = self.cosets.key(&set);
            if keys.insert(key) {
                let signs = parity(&set, &self.cosets.offsets);
                self.terms.push(Term { set, key, signs, freedom: 1.0, ..Term::default() });
            }
        }
    }

    /// Chooses the terms and their penalties anew, from more candidates if the search is `wide`.
    ///
    /// The number of terms at most doubles, or early rounds would spend many false terms on what a few
    /// true ones, not yet found, explain. Returns whether that limit left any term out.
    fn select(&mut self, wide: bool, control: &Control) -> Result<bool> {
        let room = (2 * self.terms.len()).clamp(32, MAX_TERMS);
        let noise = self.noise();
        let unexplained = self.error().powi(2);
        let Self { terms, cosets, residuals, .. } = self;
        let points = self.equations * cosets.bins();
        let neighbours = |terms: &[Term], flips: usize| {
            let flips = flips.min(MAX_FLIPS).min(MAX_FLIP_WORK / cosets.count());
            candidates(terms, &cosets.keys, noise, unexplained, flips, control)
        };
        // In an odd or an even function, terms differ by two variables, so one flip finds none. So
        // some sets are added as stepping stones, with a coefficient of 0: each single variable, and in
        // a wide search the most promising flips. The candidates are then their flips too.
        let steps = neighbours(terms, if wide { (points / 8).min(1 << 12) } else { 0 })?;
        let steps =
            Vec::from_iter(steps[terms.len()..].iter().map(|step| step.term(terms, cosets)));
        terms.extend(steps);
        let candidates = neighbours(terms, (4 * points).max(if wide { 1 << 17 } else { 1 << 14 }))?;
        let estimates = estimates(&candidates, terms, cosets, residuals, control)?;

        // A bin with a small residual has often been overfitted. So a variance below the average of all
        // bins is moved halfway up to it.
        let deviation = |bin: &Residual| bin.noise.max((bin.noise + noise) / 2.0).sqrt();
        let deviations = Vec::from_iter(residuals.iter().map(deviation));
        let scores = Vec::from_iter(candidates.iter().zip(&estimates).map(|(candidate, value)| {
            let group = libm::ilogb(candidate.promise.max(1e-30)).div_euclid(2);
            (group, value / deviations[cosets.bin(candidate.key)])
        }));
        let mut shrinkages = shrinkages(&scores);
        control.check()?;

        let mut ranked = Vec::new();
        for (at, (shrinkage, (_, score))) in shrinkages.iter_mut().zip(scores).enumerate() {
            if candidates[at].key == 0 {
                *shrinkage = Shrinkage { factor: 1.0, freedom: 1.0 };
                ranked.push((f64::INFINITY, at));
            } else if (shrinkage.factor * score).powi(2) > WORTH_KEEPING {
                ranked.push(((shrinkage.factor * estimates[at]).abs(), at));
            }
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut loads = vec![0.0; cosets.bins()];
        ranked.retain(|&(_, at)| {
            let load = &mut loads[cosets.bin(candidates[at].key)];
            *load += 1.0;
            *load <= MAX_LOAD * self.equations as f64
        });
        let is_growing = ranked.len() > room && room < MAX_TERMS;
        let term = |&(_, at): &(f64, usize)| Term {
            penalty: 1.0 / shrinkages[at].factor - 1.0,
            freedom: shrinkages[at].freedom,
            ..candidates[at].term(terms, cosets)
        };
        self.terms = ranked.iter().take(room).map(term).collect();
        Ok(is_growing)
    }

    /// Refits the coefficients, each bin by itself.
    fn solve(&mut self, control: &Control) -> Result<()> {
        let Self { terms, cosets, targets, equations, .. } = self;
        terms.sort_by_cached_key(|term| cosets.bin(term.key));
        let mut rest = &mut terms[..];
        let bins = Vec::from_iter((0..cosets.bins()).map(|bin| {
            let count = rest.partition_point(|term| cosets.bin(term.key) == bin);
            rest.split_off_mut(..count).unwrap_or_default()
        }));
        let solve = |(terms, target): (&mut [Term], &Vec<f64>)| {
            ridge::solve(terms, target, *equations, cosets.count(), control)
        };
        self.residuals = bins.into_par_iter().zip(&*targets).map(solve).collect::<Result<_>>()?;
        Ok(())
    }
}

//! A sparse polynomial for any function, by regression.
//!
//! The points are whole [cosets] of a subspace. Any two are independent and uniform, so
//! each informs every coefficient, but a transform splits the regression into one small problem
//! for each bin. Then each round
//!
//! 1. [decodes](decoding) the terms that dominate a bin, whatever their degree;
//! 2. estimates the coefficients of the terms so far and of their [neighbours](candidates);
//! 3. [shrinks](shrinkage) each estimate by what those of like promise show, and keeps the terms
//!    that are still worth having;
//! 4. refits those by [ridge] regression, with the penalties that give that shrinkage.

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

/// With fewer cosets, the bins' shares of the terms would be too uneven.
const LEAST_COSETS: usize = 192;
/// A term is kept if its shrunken square is this many times its sampling variance.
const WORTH_KEEPING: f64 = 0.3;
const MAX_TERMS: usize = 1 << 15;
/// The most neighbours that a round tries, and the most of them times the cosets.
const MAX_FLIPS: usize = 1 << 18;
const MAX_SIGNS: usize = 1 << 27;
/// The most terms in a bin, for each of its equations.
const MAX_LOAD: f64 = 0.8;
/// A fit ends after `PATIENCE` rounds that leave the noise above this share of its least value.
const PROGRESS: f64 = 0.95;
const PATIENCE: usize = 2;
const MAX_ROUNDS: usize = 40;
/// One coset in this many is held out, and an error on them of `SETBACK` times its least ends a fit.
const HELD_OUT: usize = 8;
const SETBACK: f64 = 1.1;

/// A polynomial, and the points that it is fitted to.
pub(super) struct Regression {
    cosets: Cosets,
    /// In the order of their bins. The constant is always among them.
    terms: Vec<Term>,
    /// The cosets that are fitted. The rest are held out.
    equations: usize,
    /// What each bin holds, and what the terms leave of it.
    targets: Vec<Vec<f64>>,
    residuals: Vec<Residual>,
    /// The least sampling variance that is believed, given the rounding of the answers.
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

    /// The points that `cosets` cosets of `bins` points still lack.
    pub(super) fn lacking(&self, cosets: usize, bins: usize) -> usize {
        cosets * (bins - self.cosets.bins())
    }

    /// Asks those points, and fits the polynomial.
    ///
    /// The noise that a fit sees in its own residual is far too small if a few points hold most of
    /// the variance. So some cosets are held out, and a fit that gets worse on them is undone. The
    /// `last` fit then takes those in too.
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

    /// Runs rounds for as long as they lower the noise. If they raise the error on the cosets that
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
            // A round that follows one of no use looks further afield.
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

    /// The polynomial, whose values are those of [`Answers`].
    pub(super) fn polynomial(&self) -> Polynomial {
        self.terms.iter().map(|term| (term.set.clone(), term.value)).collect()
    }

    /// A guess at the root mean square error on new points. The fit has had a part in it.
    pub(super) fn error(&self) -> f64 {
        let total: f64 = self.residuals.iter().map(|residual| residual.noise).sum();
        (total * self.equations as f64).sqrt()
    }

    /// The largest error on the points that were fitted.
    pub(super) fn largest_error(&self, control: &Control) -> Result<f64> {
        let bins = self.residuals.iter().map(|residual| residual.values.clone());
        self.cosets.largest_value(bins.collect(), control)
    }

    /// About the least coefficient that is found whatever its degree, beside an `error` of this size.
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
    /// At most doubling their number keeps the first rounds from fitting what later ones explain
    /// better. This says whether that held any back.
    fn select(&mut self, wide: bool, control: &Control) -> Result<bool> {
        let room = (2 * self.terms.len()).clamp(32, MAX_TERMS);
        let noise = self.noise();
        let unexplained = self.error().powi(2);
        let Self { terms, cosets, residuals, .. } = self;
        let points = self.equations * cosets.bins();
        let neighbours = |terms: &[Term], flips: usize| {
            let flips = flips.min(MAX_FLIPS).min(MAX_SIGNS / cosets.count());
            candidates(terms, &cosets.keys, noise, unexplained, flips, control)
        };
        // A term may be two variables from the nearest one, as in an odd or an even function. So
        // the single variables, and in a wide search the most promising sets, lead on to others.
        let steps = neighbours(terms, if wide { (points / 8).min(1 << 12) } else { 0 })?;
        let steps =
            Vec::from_iter(steps[terms.len()..].iter().map(|step| step.term(terms, cosets)));
        terms.extend(steps);
        let candidates = neighbours(terms, (4 * points).max(if wide { 1 << 17 } else { 1 << 14 }))?;
        let estimates = estimates(&candidates, terms, cosets, residuals, control)?;

        // A bin that looks quiet has often been overfitted, so it is moved towards the average.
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

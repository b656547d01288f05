//! Shapley values from few queries, as the posterior mean of a Gaussian process.
//!
//! A first half of the masks teaches the prior which inputs matter. The second half is chosen to
//! shrink the values' posterior variance, and its answers also show how overconfident a fitted prior is.

mod learning;
mod prior;

use faer::linalg::solvers::Solve;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Col, Mat, Par};
use hardcase_core::{Control, Result, Seed, argmax};
use hardcase_cube::Bits;
use rayon::prelude::*;

use super::game::{Game, Paired};
use super::greedy::Greedy;
use super::masks::draw;
use super::shares::Estimate;
use crate::signs::sum_of_squares;
use prior::{JITTER, Part, Points, Prior};

/// The most pairs of masks that each half chooses. Further ones are random, since choosing takes cubic time.
const CHOSEN: usize = 128;
/// The candidates for each mask that is chosen. Six did little better, and two did worse.
const CANDIDATES: usize = 3;
/// The steps by which the prior is fitted to the first half, and then to both.
const STEPS: [usize; 2] = [9, 6];

pub(super) fn estimate(
    game: &mut Game,
    pairs: usize,
    interactions: bool,
    seed: Seed,
    control: &Control,
) -> Result<Vec<Estimate>> {
    let dim = game.dim();
    // The prior has a parameter for each input, and is fitted to no more pairs than those need.
    let taught = pairs.min((2 * dim).clamp(2 * CHOSEN, 8 * CHOSEN));
    let half = taught.div_ceil(2);
    let (mut masks, mut answers) = (draw(dim, 1, &[], seed), Vec::new());

    let flat = Prior::new(dim);
    extend(&mut masks, half, &flat, seed.child(0));
    game.ask_pairs(&masks, &mut answers, &control.stage(0.8 * half as f64 / pairs as f64))?;
    let first = Points::new(&masks);
    let teach = |answers: &Paired| {
        flat.clone().fitted(&first, &Part::Odd.of(&answers.scaled().1), STEPS[0], control)
    };
    let priors = answers.par_iter().map(teach).collect::<Result<Vec<_>>>()?;

    let leader = argmax(answers.iter().map(|answers| answers.scaled().0));
    extend(&mut masks, pairs, &priors[leader], seed.child(1));
    game.ask_pairs(
        &masks[half..],
        &mut answers,
        &control.stage(0.8 - 0.8 * half as f64 / pairs as f64),
    )?;
    let (both, all) = (Points::new(&masks[..taught]), Points::new(&masks));

    let estimate = |(prior, answers): (Prior, &Paired)| {
        let (unit, scaled) = answers.scaled();
        let odd = Part::Odd.of(&scaled);
        let overconfidence = overconfidence(&prior, &both, &odd[..taught], half)?;
        let prior = prior.fitted(&both, &odd[..taught], STEPS[1], control)?;
        let (values, variances, surprises) = posterior(&prior, &all, &odd)?;
        let (seen, unseen) = surprises.split_at(taught);
        let scale = (overconfidence * sum_of_squares(seen) + sum_of_squares(unseen)) / pairs as f64;
        let interactions = interactions.then(|| {
            let even = Part::Even.of(&scaled);
            let prior = prior.of_even_part().fitted(&both, &even[..taught], STEPS[0], control)?;
            let weights = prior.factor(&all)?.solve(Col::from_fn(pairs, |j| even[j]));
            Ok(prior.interactions(&all, &weights))
        });
        Ok(Estimate {
            ends: answers.ends(),
            unit,
            values,
            errors: variances.iter().map(|variance| (scale * variance).sqrt()).collect(),
            held_out: pairs - half,
            interactions: interactions.transpose()?,
        })
    };
    priors.into_par_iter().zip(&answers).map(estimate).collect()
}

/// Adds masks until there are `count`: first those that say most about the values, then random ones.
fn extend(masks: &mut Vec<Bits>, count: usize, prior: &Prior, seed: Seed) {
    let (dim, known) = (masks[0].len(), masks.len());
    let most = CHOSEN.min(count - known);
    let pool = [&masks[..], &draw(dim, CANDIDATES * most, masks, seed.child(0))].concat();
    let points = Points::new(&pool);
    let gram = prior.covariance(&points);
    let greedy = Greedy {
        gram: gram.as_ref(),
        targets: prior.covariance_with_values(&points),
        negligible: vec![JITTER * gram[(0, 0)]; pool.len()],
        forced: known,
        most,
        damping: 0.0,
        least: 0.0,
    };
    masks.extend(greedy.run().0.into_iter().filter(|&j| j >= known).map(|j| pool[j].clone()));
    masks.extend(draw(dim, count - masks.len(), masks, seed.child(1)));
}

/// The posterior mean and variance of each value, and how surprising each answer is given those before
/// it, in standard deviations. Variances and surprises are at the prior's own scale.
fn posterior(
    prior: &Prior,
    points: &Points,
    odd: &[f64],
) -> Result<(Vec<f64>, Vec<f64>, Vec<f64>)> {
    let factor = prior.factor(points)?;
    let surprises = whitened(factor.L(), odd);
    let mut shown = prior.covariance_with_values(points);
    solve_lower_triangular_in_place(factor.L(), shown.as_mut(), Par::Seq);
    let of_input = |(i, variance): (usize, f64)| {
        let shown = shown.col_as_slice(i);
        let mean: f64 = shown.iter().zip(&surprises).map(|(a, b)| a * b).sum();
        (mean, (variance - sum_of_squares(shown)).max(JITTER * variance))
    };
    let (means, variances) =
        prior.variances_of_values().into_iter().enumerate().map(of_input).unzip();
    Ok((means, variances, surprises))
}

/// How much more a prior is surprised by new answers than by the first `seen`, to which it was fitted.
fn overconfidence(prior: &Prior, points: &Points, odd: &[f64], seen: usize) -> Result<f64> {
    let surprises = whitened(prior.factor(points)?.L(), odd);
    let (old, new) = surprises.split_at(seen);
    let [old, new] = [old, new].map(|part| sum_of_squares(part) / part.len().max(1) as f64);
    Ok(if old > 0.0 { (new / old).max(1.0) } else { 1.0 })
}

fn whitened(lower: faer::MatRef<f64>, answers: &[f64]) -> Vec<f64> {
    let mut column = Mat::from_fn(answers.len(), 1, |j, _| answers[j]);
    solve_lower_triangular_in_place(lower, column.as_mut(), Par::Seq);
    column.col_as_slice(0).to_vec()
}

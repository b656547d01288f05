//! Shapley values from many queries, as those of a sum of rules and waves.
//!
//! The fit is Shapley's regression with further columns. It keeps a rule for each single input, so it
//! tends to the true values whatever else it holds, and the further columns only remove noise. A leaf of
//! a tree is one rule, so a small ensemble is recovered exactly.

mod fit;
mod rows;
mod rule;

use hardcase_core::{Control, Result, Seed};
use hardcase_cube::Bits;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::game::{Game, Paired};
use super::masks::draw;
use super::shares::Estimate;
use super::waves::Waves;
use fit::Fit;
use rows::{Rows, folded_size, for_each_row, overlaps};
use rule::Rule;

/// The rounds in which rules are added: before the held-out pairs are measured, and with them after.
const ROUNDS: [usize; 2] = [6, 2];
/// A round adds at most one rule for this many pairs of masks, and at most [`ROUND_RULES`].
const PAIRS_PER_RULE: usize = 32;
/// That keeps the time linear in the budget.
const ROUND_RULES: usize = 128;
/// The candidates that are weighed in full, for each rule that a round may add.
const CANDIDATES: usize = 4;
/// One pair in this many is held out, to measure the noise.
const HELD_OUT: usize = 8;
/// The most weight that a row has in the search for candidates, where the ends would drown the rest.
const HEAVIEST: f64 = 10.0;

pub(super) fn estimate(
    game: &mut Game,
    pairs: usize,
    interactions: bool,
    seed: Seed,
    control: &Control,
) -> Result<Vec<Estimate>> {
    let (masks, mut answers) = (draw(game.dim(), pairs, &[], seed), Vec::new());
    game.ask_pairs(&masks, &mut answers, &control.stage(0.6))?;
    let share = 0.4 / answers.len() as f64;
    let estimate = |answers| of_output(&masks, answers, interactions, &control.stage(share));
    answers.par_iter().map(estimate).collect()
}

fn of_output(
    masks: &[Bits],
    answers: &Paired,
    interactions: bool,
    control: &Control,
) -> Result<Estimate> {
    let (dim, seen) = (masks[0].len(), masks.len() - masks.len() / HELD_OUT);
    let (unit, scaled) = answers.scaled();
    let most = (masks.len() / PAIRS_PER_RULE).min(ROUND_RULES);
    let grow = |fit: &mut Fit, rounds: usize| {
        (0..rounds).try_for_each(|_| {
            fit.add(0, candidates(fit, CANDIDATES * most, control)?, most);
            control.advance(1.0 / (ROUNDS[0] + ROUNDS[1]) as f64);
            Result::Ok(())
        })
    };

    // The waves run along the values, so each fit aims those of the next.
    let rows = Rows::new(&masks[..seen], &scaled[..seen]);
    let constant = Rule::default();
    let linear = Vec::from_iter(
        [constant.clone()].into_iter().chain((0..dim).map(|i| constant.and(i, true))),
    );
    let mut first = Fit::new(&rows, &masks[..seen], Waves::along(&vec![0.0; dim]), linear.clone());
    for _ in 0..2 {
        control.check()?;
        first = Fit::new(&rows, &masks[..seen], Waves::along(&first.values()), linear.clone());
    }
    grow(&mut first, ROUNDS[0])?;

    let rows = Rows::new(masks, &scaled);
    let unseen = Vec::from_iter((seen..masks.len()).map(|pair| {
        let [at, opposite] =
            [masks[pair].clone(), !masks[pair].clone()].map(|mask| first.predict(&mask));
        (scaled[pair][0] - at - scaled[pair][1] + opposite) / 2.0
    }));
    let noise = held_out_noise(&rows, masks, &unseen);
    let mut fit = Fit::new(&rows, masks, first.waves, first.rules);
    grow(&mut fit, ROUNDS[1])?;
    Ok(Estimate {
        ends: answers.ends(),
        unit,
        values: fit.values(),
        errors: fit.variances().iter().map(|variance| (noise * variance).sqrt()).collect(),
        held_out: unseen.len(),
        interactions: interactions.then(|| fit.interactions()),
    })
}

/// About `count` new rules. Each adds a condition to a rule of the fit, or replaces one of its conditions.
/// They are those that split the residuals best, as in a regression tree.
fn candidates(fit: &Fit, count: usize, control: &Control) -> Result<Vec<Rule>> {
    let rows = fit.rows;
    let weights = Vec::from_iter(rows.weights.iter().map(|weight| weight.min(HEAVIEST)));
    let amounts =
        Vec::from_iter(fit.residuals.iter().enumerate().map(|(row, r)| weights[row / 64] * r));
    let mut planes = Vec::from_iter((0..rows.masks.dim()).map(|input| rows.masks.plane(input)));
    planes.push(&rows.real);
    let mut parents =
        Vec::from_iter(fit.rules.iter().flat_map(Rule::shortened).chain(fit.rules.clone()));
    parents.sort_unstable();
    parents.dedup();

    let noise = fit.noise();
    let splits_of = |(at, parent): (usize, &Rule)| {
        control.check()?;
        let set = parent.holds(rows);
        let (signed, mut present) =
            (rows.signed_sums(&set, &amounts), overlaps(&set, &planes, &weights));
        let (mut sum, weight) = (0.0, present.pop().unwrap_or_default());
        for_each_row(&set, |row| sum += amounts[row]);
        let split = |(input, present): (usize, f64)| {
            let surplus = (sum - signed[input]) / 2.0 - sum * present / weight;
            // A quarter is added, as from one more row, so that a split that parts nothing gains nothing.
            let gain = surplus.powi(2) / (present * (1.0 - present / weight) + 0.25);
            (gain > noise).then_some((gain, at, input))
        };
        Ok(Vec::from_iter(present.into_iter().enumerate().filter_map(split)))
    };
    let mut splits =
        parents.par_iter().enumerate().map(splits_of).collect::<Result<Vec<_>>>()?.concat();
    splits.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));

    let known = FxHashSet::from_iter(&fit.rules);
    let mut listed = FxHashSet::default();
    let children = splits.into_iter().flat_map(|(_, at, input)| {
        // With the parent in the fit, either child spans the other.
        let sides = if known.contains(&parents[at]) { &[true][..] } else { &[true, false] };
        let parent = &parents[at];
        sides.iter().map(move |&is_present| parent.and(input, is_present))
    });
    Ok(children
        .filter(|rule| !known.contains(rule) && listed.insert(rule.clone()))
        .take(count)
        .collect())
}

/// The variance of independent noise that would disturb the values as much as the odd residuals of the
/// last pairs show that the sampling does.
fn held_out_noise(rows: &Rows, masks: &[Bits], residuals: &[f64]) -> f64 {
    let dim = masks[0].len();
    let (mut disturbance, mut information, mut sampled) = (0.0, 0.0, 0);
    for (pair, mask) in masks.iter().enumerate() {
        let (size, weight) = (folded_size(mask), rows.weights[rows.places[pair] / 64]);
        let leverage = weight * (size * (dim - size)) as f64;
        let all: f64 = (0..size).map(|k| (dim - k) as f64 / (k + 1) as f64).product();
        // A size whose masks were all asked has no sampling error.
        let unasked =
            1.0 - rows.counts[size] as f64 / if 2 * size == dim { all / 2.0 } else { all };
        information += leverage;
        sampled += usize::from(unasked > 1e-9);
        if let Some(at) = (pair + residuals.len()).checked_sub(masks.len()) {
            disturbance += leverage * weight * unasked.max(0.0) * residuals[at].powi(2);
        }
    }
    // Both rows of a pair have the same odd residual, which doubles its effect.
    2.0 * disturbance * sampled as f64 / residuals.len() as f64 / information
}

//! Shapley values against their definition, and against games whose values have a closed form.

use hardcase_core::{Control, Result, Risk, Seed};
use hardcase_cube::Bits;
use hardcase_spectra::{Game, ShapleySearch, Shares};
use rand::RngExt;
use rand::seq::index;
use rayon::prelude::*;

/// One budget for the Gaussian process, and one for the rules.
const BUDGETS: [usize; 2] = [512, 4200];

fn run(search: ShapleySearch, game: &mut Game) -> Result<Vec<Shares>> {
    search.run(game, Risk::new(0.05)?, &Control::new())
}

fn shares(inputs: usize, search: ShapleySearch, worth: impl Fn(&Bits) -> f64) -> Shares {
    let game = &mut Game::new(inputs, |masks| Ok(masks.points().map(|at| worth(&at)).collect()));
    let found = run(search, game).unwrap().remove(0);
    assert!(game.queries() <= search.budget);
    found
}

fn with_pairs(budget: usize) -> ShapleySearch {
    ShapleySearch { pairs: true, ..ShapleySearch::new(budget) }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

/// Teams that each earn an amount if all their members are present. Every game is a sum of such.
struct Teams(Vec<(Vec<usize>, f64)>);

impl Teams {
    fn random(inputs: usize, count: usize, largest: usize) -> Self {
        let mut rng = Seed::new(1).rng();
        let team = |at: usize| {
            let members = index::sample(&mut rng, inputs, 1 + at % largest).into_vec();
            (members, rng.random_range(-1.0..1.0))
        };
        Self((0..count).map(team).collect())
    }

    fn worth(&self, mask: &Bits) -> f64 {
        let present = self.0.iter().filter(|(members, _)| members.iter().all(|&at| mask.get(at)));
        present.map(|team| team.1).sum()
    }

    /// Shapley's index of one input or of a pair, which counts as one member of its teams.
    fn index(&self, inputs: &[usize]) -> f64 {
        let teams = self.0.iter().filter(|team| inputs.iter().all(|at| team.0.contains(at)));
        teams.map(|(members, amount)| amount / (members.len() + 1 - inputs.len()) as f64).sum()
    }

    /// The errors of the values and of the interactions, as shares of their lengths.
    fn errors(&self, found: &Shares) -> [f64; 2] {
        let (inputs, matrix) = (found.values.len(), found.interactions.as_ref().unwrap());
        let values = Vec::from_iter((0..inputs).map(|i| self.index(&[i])));
        let pair = |at: usize| [at / inputs, at % inputs];
        let index = |[i, j]: [usize; 2]| if i == j { 0.0 } else { self.index(&[i, j]) };
        let pairs = Vec::from_iter((0..inputs * inputs).map(pair).map(index));
        [(values, found.values.clone()), (pairs, matrix.concat())].map(|(truth, found)| {
            distance(&truth, &found) / distance(&truth, &vec![0.0; truth.len()])
        })
    }
}

/// A random network with one hidden layer, and a sigmoid at its end.
fn network(inputs: usize) -> impl Fn(&Bits) -> f64 + Sync {
    let mut rng = Seed::new(2).rng();
    let mut weights = |count| Vec::from_iter((0..count).map(|_| rng.random_range(-1.0..1.0)));
    let (last, units) = (weights(8), Vec::from_iter((0..8).map(|_| weights(inputs))));
    move |mask| {
        let unit = |unit: &Vec<f64>| (0..inputs).filter(|&i| mask.get(i)).map(|i| unit[i]).sum();
        let hidden = units.iter().map(unit).map(|sum: f64| sum.max(0.0));
        (1.0 + hidden.zip(&last).map(|(a, b)| a * b).sum::<f64>().exp()).recip()
    }
}

#[test]
fn every_mask_gives_the_exact_values_and_interactions() {
    for inputs in [2, 5, 11] {
        let teams = Teams::random(inputs, 60, inputs);
        let found = shares(inputs, with_pairs(1 << inputs), |mask| teams.worth(mask));
        assert!(teams.errors(&found).iter().all(|&error| error < 1e-12), "{inputs}");
        assert_eq!(found.radius, vec![0.0; inputs]);
    }
}

#[test]
fn a_few_masks_come_close() {
    let teams = Teams::random(30, 24, 3);
    for (budget, most) in BUDGETS.into_iter().zip([[0.1, 0.5], [0.01, 0.05]]) {
        let errors = teams.errors(&shares(30, with_pairs(budget), |mask| teams.worth(mask)));
        assert!(errors[0] < most[0] && errors[1] < most[1], "{budget}: {errors:?}");
    }
}

#[test]
fn values_add_up_at_every_budget_and_scale() {
    for (inputs, budget) in [(1, 2), (3, 7), (30, 2), (30, 5), (30, 64), (200, 100), (13, 4200)] {
        let worth = network(inputs);
        for (offset, unit) in [(0.0, 1.0), (1e9, 1e3), (0.0, 1e-80), (7.0, 0.0)] {
            let found = shares(inputs, with_pairs(budget), |mask| offset + unit * worth(mask));
            let missed = found.values.iter().sum::<f64>() - (found.full - found.empty);
            assert!(missed.abs() <= 1e-12 * unit, "{inputs} inputs, {budget} masks: {missed}");
            assert!(found.radius.iter().all(|radius| radius.is_finite()));
        }
    }
}

/// Masks with about half of the inputs, as a spectrum asks them, say little of the two ends.
#[test]
fn equal_inputs_of_a_saturated_model_get_equal_shares() {
    let worth = |mask: &Bits| (1.0 + (6.0 - mask.count_ones() as f64).exp()).recip();
    for budget in BUDGETS {
        let found = shares(30, ShapleySearch::new(budget), worth);
        let share = (found.full - found.empty) / 30.0;
        assert!(found.values.iter().all(|value| (value / share - 1.0).abs() < 0.1), "{found:?}");
    }
}

/// Each run is judged by one input, so runs are independent. If radii hold 95% of the time, over 24 of
/// 200 fail with probability 3·10⁻⁵.
#[test]
fn radii_cover_the_truth_and_are_not_far_too_wide() {
    const INPUTS: usize = 16;
    let worth = network(INPUTS);
    let truth = shares(INPUTS, ShapleySearch::new(1 << INPUTS), &worth).values;
    for budget in [64, 256, 2100] {
        let error_and_radius = |seed: usize| {
            let search =
                ShapleySearch { seed: Seed::new(seed as u128), ..ShapleySearch::new(budget) };
            let (found, at) = (shares(INPUTS, search, &worth), seed % INPUTS);
            ((found.values[at] - truth[at]).abs(), found.radius[at])
        };
        let runs: Vec<_> = (0..200).into_par_iter().map(error_and_radius).collect();
        let misses = runs.iter().filter(|(error, radius)| error > radius).count();
        // A normal error is on average 0.41 of its radius.
        let share = runs.iter().map(|(error, radius)| error / radius).sum::<f64>() / 200.0;
        assert!(misses <= 24 && share > 0.2, "{budget}: {misses} misses, and {share} of a radius");
    }
}

#[test]
fn outputs_share_their_masks_and_neither_batches_nor_threads_change_them() {
    let worth = network(20);
    for budget in BUDGETS {
        let [whole, parted] = [(usize::MAX, 1), (37, 3)].map(|(most, threads)| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                let game = Game::new(20, |masks| {
                    assert!(masks.len() <= most && masks.points().all(|mask| mask.get(4)));
                    Ok(masks.points().flat_map(|at| [worth(&at), 1.0 - worth(&at)]).collect())
                });
                let game = &mut game.without(|at| at == 4).in_batches_of(most.try_into().unwrap());
                (run(ShapleySearch::new(budget), game).unwrap(), game.queries())
            })
        });
        assert!(whole == parted && whole.1 == budget);
        let [first, second] = [&whole.0[0], &whole.0[1]];
        let is_opposite = |i: usize| (first.values[i] + second.values[i]).abs() <= first.radius[i];
        assert!(first.values[4] == 0.0 && (0..20).all(is_opposite), "{first:?} {second:?}");
    }
}

#[test]
fn bad_games_and_budgets_are_refused() {
    let refusal = |inputs, budget, answer: fn(usize) -> Vec<f64>| {
        let game = &mut Game::new(inputs, |masks| Ok(answer(masks.len())));
        run(ShapleySearch::new(budget), game).unwrap_err().to_string()
    };
    let zeros: fn(usize) -> Vec<f64> = |masks| vec![0.0; masks];
    for (refusal, cause) in [
        (refusal(9, 1, zeros), "2 or more"),
        (refusal(1025, 64, zeros), "the limit is 1024"),
        (refusal(40, 1 << 21, zeros), "at most 1048576"),
        (refusal(9, 64, |masks| vec![0.0; masks + 1]), "instead of 1 for each"),
        (refusal(9, 64, |masks| vec![f64::NAN; masks]), "NaN"),
    ] {
        assert!(refusal.contains(cause), "{refusal}");
    }
}

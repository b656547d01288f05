//! The sampled search against the exhaustive one, and its rate of misses.

use fearless_simd::Level;
use hardcase_core::{Control, Rate, Risk, Seed, instruction_sets};
use hardcase_cube::{Batch, Bits, Class, Function, Marginal, Parity, Probability, Product, Sample};

use super::*;
use crate::Search;

const RARE: Risk = Risk::constant(1e-6);

fn labelled(points: Batch, target: &Parity, noise: f64) -> Sample {
    let mut labels = target.eval(&points);
    labels ^=
        &Bits::biased(points.len(), Probability::new(noise).unwrap(), &mut Seed::new(1).rng());
    Sample::new(points, labels)
}

/// Uniform points, then sparse ones, repeated columns, repeated rows, and errors that lie together.
fn tables(target: &Parity) -> Vec<Sample> {
    let rng = &mut Seed::new(0).rng();
    let uniform = Batch::uniform(25, 300, rng);
    let sparse = Product(vec![Probability::new(0.15).unwrap(); 25]).sample(300, rng);
    let copies = Batch::from_columns(300, (0..25).map(|i| uniform.column(i % 17)));
    let repeats = uniform.gather(&Vec::from_iter((0..300).map(|row| row % 23)));
    let mut clustered = target.eval(&uniform);
    (0..60).for_each(|row| clustered.flip(row));
    let noisy =
        [uniform.clone(), sparse, copies, repeats].map(|points| labelled(points, target, 0.2));
    noisy.into_iter().chain([Sample::new(uniform, clustered)]).collect()
}

fn sampled(sample: &Sample, k: usize, risk: Risk, level: Level, seed: u128) -> Option<FoundParity> {
    let search = SampledSearch { k, risk, budget: f64::INFINITY, seed: Seed::new(seed) };
    search.run(&Sampler::new(sample, level), &Control::new()).unwrap()
}

#[test]
fn it_gives_the_exhaustive_answer_on_every_instruction_set() {
    for (k, size) in [(1, 1), (2, 0), (3, 3), (4, 2), (5, 5), (6, 6)] {
        for sample in tables(&Parity::new((0..size).map(|i| 3 * i + 1), size % 2 == 1)) {
            let exact = Search { exhaustive: true, ..Search::new(Class::parity(k)) }
                .best(&sample, &Control::new())
                .unwrap();
            let results = Vec::from_iter(
                instruction_sets().into_iter().map(|level| sampled(&sample, k, RARE, level, 0)),
            );
            assert!(results.iter().all(|result| *result == results[0]));
            let found = results[0].clone().unwrap();
            assert_eq!(
                (found.parity.variables(), found.errors),
                (&exact.columns[..], exact.errors)
            );
            assert_eq!(sample.errors(&found.parity), found.errors);
        }
    }
}

/// A miss means more errors than the best, or a tie that the exhaustive search would settle otherwise.
#[test]
fn at_a_loose_setting_it_misses_but_no_more_often_than_it_says() {
    let loose = Risk::constant(0.3);
    let mut misses = 0;
    for sample in tables(&Parity::new([2, 7, 11, 16], true)) {
        let exact = Search { exhaustive: true, ..Search::new(Class::parity(4)) }
            .best(&sample, &Control::new())
            .unwrap();
        let missed = |seed| {
            let found = sampled(&sample, 4, loose, Level::new(), seed);
            found.unwrap().parity.variables() != exact.columns
        };
        let rate: Rate = (0..400).map(missed).collect();
        assert!(rate.lower_bound(RARE) <= loose.get(), "{rate:?}");
        misses += rate.hits;
    }
    assert!(misses > 0);
}

#[test]
fn a_round_succeeds_as_often_as_its_plan_says() {
    let target = Parity::new([2, 7, 11, 16], true);
    let limits = RoundLimits { load: f64::INFINITY, recounts: f64::INFINITY };
    let sample = &tables(&target)[4];
    let plan = RoundPlan {
        key_rows: 4,
        screen_errors: 13,
        ..RoundPlan::best(25, 4, 0.2, Work::STEPS).unwrap()
    };
    let (sampler, scratch) = (Sampler::new(sample, Level::new()), &mut RoundBuffers::default());
    let finds = |seed| {
        let round = sampler.round(&plan, limits, scratch, Seed::new(seed)).unwrap();
        round.best.is_some_and(|found| found.parity == target)
    };
    let rate: Rate = (0..20_000).map(finds).collect();
    assert!(rate.interval(RARE).contains(&plan.success(0.2)), "{rate:?}");
}

#[test]
fn it_gives_way_on_coins_and_on_crowded_tables() {
    let rng = &mut Seed::new(0).rng();
    let target = Parity::new([2, 7, 11, 16, 80, 99], false);
    let gives_way = |sample: &Sample| {
        let search = SampledSearch { k: 6, risk: RARE, budget: 2.5e10, seed: Seed::new(0) };
        search.run(&Sampler::new(sample, Level::new()), &Control::new()).unwrap().is_none()
    };
    assert!(!gives_way(&labelled(Batch::uniform(100, 4000, rng), &target, 0.05)));
    assert!(gives_way(&labelled(Batch::uniform(100, 4000, rng), &target, 0.5)));
    assert!(gives_way(&labelled(Batch::zeros(100, 4000), &target, 0.05)));
}

#[test]
fn a_long_search_is_sampled_and_a_short_one_is_not() {
    let target = Parity::new([2, 7, 11, 16, 80, 159], false);
    let sample = labelled(Batch::uniform(160, 1000, &mut Seed::new(0).rng()), &target, 0.05);
    let best = Search::new(Class::parity(6)).best(&sample, &Control::new()).unwrap();
    assert_eq!(best.columns, target.variables());
    assert_eq!(best.miss_probability, 1e-6);
    assert_eq!(
        Search::new(Class::parity(2)).best(&sample, &Control::new()).unwrap().miss_probability,
        0.0
    );
}

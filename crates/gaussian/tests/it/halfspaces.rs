use hardcase_gaussian::Seed;
use hardcase_gaussian::halfspaces::{Cloud, FlipOrder, Flips, HalfspaceInstance, Teeth};
use hardcase_gaussian::query::Vectors;
use hardcase_gaussian::query::cube::Sample;

use crate::{assert_mean, assert_refused};

const DIM: usize = 3;

fn draw(instance: HalfspaceInstance, count: usize) -> Sample<Vectors> {
    instance.build(DIM, Seed::new(1)).unwrap().oracle.draw(count).unwrap()
}

/// The target's normal, if it passes through the origin: the mean of ±x is a multiple of it.
fn normal(instance: HalfspaceInstance) -> Vec<f64> {
    let clean = draw(HalfspaceInstance { key: instance.key, ..Default::default() }, 200_000);
    let mut sum = vec![0.0; DIM];
    for (point, label) in clean.points().rows().zip(clean.labels().iter()) {
        sum.iter_mut().zip(point).for_each(|(sum, x)| *sum += if label { *x } else { -x });
    }
    let length = dot(&sum, &sum).sqrt();
    sum.iter().map(|x| x / length).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn teeth_hide_most_points_at_the_boundary_and_keep_the_gaussian_moments() {
    let cloud = Cloud { teeth: Some(Teeth { count: 3, fill: 1e-4 }), ..Cloud::default() };
    let instance = HalfspaceInstance { cloud, ..Default::default() };
    let normal = normal(instance);
    let along = Vec::from_iter(draw(instance, 200_000).points().rows().map(|x| dot(x, &normal)));
    assert!(along.iter().filter(|z| z.abs() < 0.05).count() > 120_000);
    // Each moment may stray by six of its standard errors, which chance does once in 10⁸.
    for (power, moment, variance) in [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0)]
    {
        let mean = along.iter().map(|z| z.powi(power)).sum::<f64>() / 2e5;
        assert!((mean - moment).abs() < 6.0 * (variance / 2e5_f64).sqrt(), "{power}: {mean}");
    }
}

#[test]
fn tails_are_those_of_students_t() {
    // With one degree of freedom each coordinate is Cauchy, whose quartiles are ±1.
    let cloud = Cloud { degrees: Some(1.0), ..Cloud::default() };
    let sample = draw(HalfspaceInstance { cloud, ..Default::default() }, 50_000);
    assert_mean(sample.points().rows().map(|x| x[1].abs() > 1.0), 0.5);
}

#[test]
fn flips_have_their_rate_on_every_marginal_and_queries_agree_with_examples() {
    let usual = Cloud::default();
    let clouds = [
        usual,
        Cloud { teeth: Some(Teeth { count: 5, fill: 1e-6 }), ..usual },
        Cloud { degrees: Some(1.5), decoy: true, ..usual },
        Cloud { nesting: Some(1000.0), squeeze: Some(6.0), ..usual },
    ];
    let orders =
        [FlipOrder::ByDistance, FlipOrder::ByMargin, FlipOrder::ByAngle, FlipOrder::ByDiagonal];
    for (cloud, order) in clouds.into_iter().flat_map(|cloud| orders.map(|order| (cloud, order))) {
        let flips = Flips { order, depth: 0.3, mass: 0.4, density: 0.5 };
        let instance = HalfspaceInstance { cloud, flips, offset: 0.2, ..Default::default() };
        let mut trial = instance.build(DIM, Seed::new(2)).unwrap();
        let sample = trial.oracle.draw(20_000).unwrap();
        assert_eq!(&trial.oracle.query(sample.points()).unwrap(), sample.labels());
        // The ends of the stretch are estimates, so the rate has a standard error of 0.005.
        let error = trial.concept.unwrap().error_on(&sample).unwrap();
        assert!((error - 0.2).abs() < 0.03, "{instance}: {error}");
    }
}

#[test]
fn a_band_of_flips_lies_at_the_boundary() {
    let instance = HalfspaceInstance { flips: Flips::band(0.2, 1.0), ..Default::default() };
    let (normal, sample) = (normal(instance), draw(instance, 5000));
    // A fifth of a Gaussian lies within 0.253 of 0.
    for (point, label) in sample.points().rows().zip(sample.labels().iter()) {
        let margin = dot(point, &normal);
        if !(0.03..0.2).contains(&margin.abs()) && margin.abs() < 0.31 {
            continue;
        }
        assert_eq!(label != (margin > 0.0), margin.abs() < 0.253);
    }
}

#[test]
fn a_decoy_answers_most_other_points_by_another_halfspace() {
    let decoy = HalfspaceInstance {
        cloud: Cloud { decoy: true, ..Cloud::default() },
        ..Default::default()
    };
    let honest = draw(HalfspaceInstance::default(), 50_000);
    let answers = decoy.build(DIM, Seed::new(3)).unwrap().oracle.query(honest.points()).unwrap();
    assert_mean(answers.iter().zip(honest.labels().iter()).map(|(a, b)| a != b), 7.0 / 16.0);
}

#[test]
fn numbers_out_of_range_are_refused() {
    let usual = HalfspaceInstance::default();
    let build = |instance: HalfspaceInstance, dim| instance.build(dim, Seed::new(0));
    assert_refused(build(usual, 1), "from 2 to");
    assert_refused(build(HalfspaceInstance { flips: Flips::band(1.5, 1.0), ..usual }, 2), "mass");
    assert_refused(build(HalfspaceInstance { offset: f64::NAN, ..usual }, 2), "offset");
}

#[test]
fn mutations_keep_an_instance_valid_and_reach_every_departure() {
    let mut instance = HalfspaceInstance::random(Cloud::GAUSSIAN, 0.1, Seed::new(0));
    let mut words = String::new();
    for step in 0..400 {
        instance = instance.mutated(Seed::new(step));
        words += &instance.to_string();
        if step % 20 == 0 {
            assert!(
                draw(instance, 100).points().values().iter().all(|x| x.is_finite()),
                "{instance}"
            );
        }
    }
    for word in ["Student", "teeth", "nested", "decades", "hashed", "angle", "slanting"] {
        assert!(words.contains(word), "{word}");
    }
}

use hardcase_gaussian::noise::HardCondition;
use hardcase_gaussian::query::Metered;
use hardcase_gaussian::{
    CombLearner, DataSet, FirstMoment, HiddenDirection, Instance, Periodogram, Seed, Split, Stat,
    Variant,
};
use ndarray::Array2;

use crate::{mixed_class_first, three_classes};

fn cosine(u: &[f64], source: &HiddenDirection) -> f64 {
    u.iter().zip(source.direction().unwrap()).map(|(u, v)| u * v).sum()
}

#[test]
fn only_the_hard_noise_stops_the_comb_learner() {
    let instance =
        Instance::new(HardCondition::theorem_6_2(4, 0.02).unwrap(), 1.0, 3e-4, 1, 40).unwrap();
    for variant in [Variant::Clean, Variant::Invertible, Variant::Hard, Variant::Null] {
        let data = DataSet::new(&instance, variant, Seed::new(1)).unwrap();
        let train = data.rows(Split::Train, 0..20_000).unwrap();
        let fit = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                CombLearner::new(instance.family()).fit(train.points.view(), &train.labels)
            })
        };
        let rule = fit(1);
        let source = data.distribution();
        assert_eq!(rule, fit(3));
        let solvable = matches!(variant, Variant::Clean | Variant::Invertible);
        assert_eq!(rule.direction().is_some(), solvable);
        assert!(!solvable || source.error(&rule) < source.opt() + 1e-6);
    }
}

#[test]
fn the_comb_learner_answers_a_degenerate_sample_with_a_constant() {
    let family = three_classes(1.0, 0.01, 1);
    for labels in [&[][..], &[1], &[1, 1, 0]] {
        let rule = CombLearner::new(&family).fit(Array2::zeros((labels.len(), 4)).view(), labels);
        assert_eq!((rule.direction(), rule.class_at(0.0)), (None, labels.len().min(1)));
    }
}

#[test]
fn the_class_means_reveal_the_direction_from_the_predicted_sample_size() {
    let family = mixed_class_first(1.0, 0.02, 1);
    let source = HiddenDirection::random(family.clone(), 200, Seed::new(2)).unwrap();
    let leak = family.correlation().recovery_samples(200).unwrap().to_f64();
    let sample = source.sample(Seed::new(3), 0..leak as u64).unwrap();
    let found = FirstMoment::new(&family).direction(sample.points.view(), &sample.labels).unwrap();
    // The cosine is √½ with a standard deviation of 0.031: this is over 6 of them.
    assert!((cosine(&found, &source) - 0.5f64.sqrt()).abs() < 0.2);
}

#[test]
fn the_first_moment_learner_needs_a_fine_tolerance() {
    let family = three_classes(1.0, 0.01, 1);
    let source = HiddenDirection::random(family.clone(), 30, Seed::new(4)).unwrap();
    let attack = FirstMoment::new(&family);
    let error = |angle| {
        let mut oracle = Metered::new(Stat::nearest_null(&source));
        let rule = attack.learn(&mut oracle, attack.tolerance(30, angle).unwrap()).unwrap();
        assert_eq!(oracle.spent().queries, 30);
        source.error(&rule)
    };
    assert!(error(0.002) < family.opt() + 1e-4);
    assert!(error(6.0) >= family.constant_error() - 1e-4);
}

#[test]
fn the_periodogram_search_finds_a_comb_and_nothing_in_the_null() {
    let family = three_classes(1.0, 0.01, 1);
    let search = |source: &HiddenDirection| {
        let points = source.sample(Seed::new(5), 0..4000).unwrap().points;
        Periodogram::new(points.view()).search(1.0, 5000, Seed::new(6))
    };
    let source = HiddenDirection::random(family.clone(), 5, Seed::new(7)).unwrap();
    assert!(cosine(&search(&source).unwrap().direction, &source).abs() > 0.9999);
    assert_eq!(search(&HiddenDirection::null(family, 5).unwrap()), None);
}

use hardcase_gaussian::noise::HardCondition;
use hardcase_gaussian::{
    Bases, DataSet, HiddenDirection, Instance, Integrable, Preset, Seed, Split, Variant,
};
use ndarray::{ArrayView1, s};

use crate::{assert_mean, assert_refused, mixed_class_first, three_classes};

fn normal_cdf(x: f64) -> f64 {
    libm::erfc(-x / std::f64::consts::SQRT_2) / 2.0
}

#[test]
fn a_row_depends_only_on_the_seed_and_its_index() {
    let source = HiddenDirection::random(three_classes(1.0, 0.01, 1), 100, Seed::new(1)).unwrap();
    let whole = source.sample(Seed::new(2), 0..500).unwrap();
    for (threads, start, end) in
        [(1, 0, 1), (1, 39, 41), (2, 40, 80), (3, 7, 500), (2, 43, 47), (1, 9, 9)]
    {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let part = pool.install(|| source.sample(Seed::new(2), start as u64..end as u64)).unwrap();
        assert_eq!(part.points, whole.points.slice(s![start..end, ..]));
        assert_eq!(
            (&part.labels[..], &part.truth[..]),
            (&whole.labels[start..end], &whole.truth[start..end])
        );
    }
}

#[test]
fn coordinates_are_independent_standard_normals() {
    // 16 coordinates are one group of the generator, so pairs 8 apart share a radius.
    let null = HiddenDirection::null(three_classes(1.0, 0.01, 1), 16).unwrap();
    let points = null.sample(Seed::new(3), 0..250_000).unwrap().points;
    for x in [-2.5, -1.0, -0.3, 0.0, 0.7, 1.5] {
        assert_mean(points.iter().map(|&g| g <= x), normal_cdf(x));
    }
    let flat = points.as_slice().unwrap();
    for lag in [1, 2, 8, 16, 4096] {
        let pairs =
            || flat.chunks_exact(2 * lag).flat_map(|run| run[..lag].iter().zip(&run[lag..]));
        assert_mean(pairs().map(|(a, b)| a + b <= 1.0), normal_cdf(0.5f64.sqrt()));
        assert_mean(
            pairs().map(|(a, b)| a.abs() > 1.0 && b.abs() > 1.0),
            (2.0 * normal_cdf(-1.0)).powi(2),
        );
    }
    // The count beyond 4σ is Poisson with mean 253, and leaves this range with probability under 10⁻⁹.
    assert!((155..=365).contains(&flat.iter().filter(|g| g.abs() > 4.0).count()));
}

#[test]
fn the_hidden_coordinate_follows_the_combs_within_each_tooth() {
    // Teeth this wide slope visibly, so a sampler that skipped the rejection step would fail.
    let family = three_classes(1.0, 0.12, 1);
    let source = HiddenDirection::new(family.clone(), &[3.0, 0.0, -4.0]).unwrap();
    let sample = source.sample(Seed::new(4), 0..1_000_000).unwrap();
    let along = sample.points.dot(&ArrayView1::from(&[0.6, 0.0, -0.8]));
    for z in [-2.0, -1.48, -1.0, -0.5, 0.0, 0.52, 1.0, 2.0] {
        let below = |base| family.bases().mean(base, &[z], |u| f64::from(u <= z));
        assert_mean(along.iter().map(|&u| u <= z), (below(0) + below(1)) / 2.0);
    }
    let across = sample.points.dot(&ArrayView1::from(&[0.8, 0.0, 0.6]));
    assert_mean(across.iter().map(|&g| g <= 0.4), normal_cdf(0.4));
}

#[test]
fn each_comb_has_mass_one_where_the_papers_window_would_count_a_tooth_twice() {
    let family = three_classes(0.45, 0.05, 1);
    let riemann = |base| {
        (-80_000..80_000)
            .map(|i| family.bases().density(base, (f64::from(i) + 0.5) * 1e-4))
            .sum::<f64>()
    };
    assert!((riemann(0) * 1e-4 - 1.0).abs() < 1e-6 && (riemann(1) * 1e-4 - 1.0).abs() < 1e-6);
}

#[test]
fn classes_and_labels_keep_the_users_numbering() {
    let family = mixed_class_first(0.5, 0.01, 2);
    let sample = HiddenDirection::random(family.clone(), 3, Seed::new(5))
        .unwrap()
        .sample(Seed::new(6), 0..200_000)
        .unwrap();
    assert!(!sample.truth.contains(&2) && !sample.labels.contains(&2));
    for ((class, label), entry) in family.matrix().entries().indexed_iter() {
        let both = sample.truth.iter().zip(&sample.labels).map(|pair| pair == (&class, &label));
        assert_mean(both, family.class_masses()[class] * entry);
    }
}

#[test]
fn controls_share_their_points_and_nothing_else_does() {
    let instance = Preset::Linear.instance();
    let rows = |instance: &Instance, variant, split| {
        DataSet::new(instance, variant, Seed::new(7)).unwrap().rows(split, 0..200).unwrap()
    };
    let hard = rows(&instance, Variant::Hard, Split::Train);
    for variant in [Variant::Clean, Variant::Invertible] {
        let control = rows(&instance, variant, Split::Train);
        assert_eq!((&control.points, &control.truth), (&hard.points, &hard.truth));
        assert_eq!(control.labels == control.truth, variant == Variant::Clean);
    }
    // If two sets shared their Gaussians, the differences of their rows would all be parallel to v.
    let thinner = Instance::new(HardCondition::equation_1(), 1.0, 1e-3, 0, 12).unwrap();
    let others = [
        (&instance, Variant::Null, Split::Train),
        (&thinner, Variant::Hard, Split::Train),
        (&instance, Variant::Hard, Split::Test),
    ];
    for (instance, variant, split) in others {
        let difference = &hard.points - &rows(instance, variant, split).points;
        assert!(difference.pow2().mean().unwrap() > 1.5);
    }
}

#[test]
fn the_invertible_control_of_equation_1() {
    let data = DataSet::new(&Preset::Hard3.instance(), Variant::Invertible, Seed::new(0)).unwrap();
    let row = data.distribution().noise().row(2);
    assert!(
        row.iter().zip([0.1, 0.1, 0.8]).all(|(found, expected)| (found - expected).abs() < 1e-15)
    );
}

#[test]
fn what_f64_or_memory_cannot_hold_is_refused() {
    let family = three_classes(1.0, 1e-13, 1);
    assert!(family.bases().margin().to_f64() > 0.0);
    assert_refused(HiddenDirection::random(family, 5, Seed::new(0)), "f64 cannot represent");
    let source = HiddenDirection::random(three_classes(1.0, 0.01, 1), 5, Seed::new(0)).unwrap();
    assert_refused(source.sample(Seed::new(0), 0..u64::MAX), "do not fit in memory");
    assert!(HiddenDirection::new(three_classes(1.0, 0.01, 1), &[0.0, 0.0]).is_err());
}

use hardcase_gaussian::noise::HardCondition;
use hardcase_gaussian::{
    Bases, Combs, Error, Instance, Packing, Preset, Seed, Wide, sampling_tolerance,
};

use crate::three_classes;

#[test]
fn the_hard_presets_stay_clear_of_every_known_attack() {
    for preset in Preset::ALL {
        let summary = preset.instance().certify(sampling_tolerance(preset.rows()));
        if preset == Preset::Linear {
            assert_eq!(summary.log10_queries, None);
            continue;
        }
        assert_eq!(summary.cautions(2 * preset.rows()), []);
        assert_eq!(summary.cautions(u64::MAX).len(), 2);
        assert!(summary.log10_queries.unwrap() > 25.0 && summary.covers_learning);
        assert!(summary.detection_samples.unwrap() > 25.0 * preset.rows() as f64);
        assert!(summary.dim as f64 > 3.0 * summary.lattice_reach);
    }
}

#[test]
fn theorem_6_2_takes_the_least_m_that_makes_the_mixed_class_rare() {
    for (k, dim) in [(3, 10), (10, 400), (4, 10_000)] {
        let instance = Instance::theorem_6_2(k, 0.01, dim).unwrap();
        let combs = instance.family().bases();
        let rare = Wide::from((k as f64).powi(-3));
        let fewer = Combs::new(k - 1, combs.delta(), combs.xi(), combs.m() - 1).unwrap();
        assert!(combs.outer_mass() <= rare && fewer.outer_mass() > rare);
    }
}

#[test]
fn theorem_6_1_can_be_analysed_where_xi_underflows() {
    let instance = Instance::theorem_6_1(0.1, Instance::MAX_DIM).unwrap();
    assert_eq!(instance.family().bases().m(), 1000);
    // So fine a comb has the Gaussian's mass on ±(m + ½)δ.
    let gaussian_mass = libm::erf(0.10005 / std::f64::consts::SQRT_2);
    assert!((instance.family().alpha() - 0.1 * gaussian_mass).abs() < 1e-10);
}

#[test]
fn bad_parameters_are_refused() {
    let build = |delta, xi, m, dim| {
        Instance::new(HardCondition::equation_1(), delta, xi, m, dim).unwrap_err()
    };
    for xi in [0.125, 0.0, -0.01, f64::NAN, f64::INFINITY] {
        assert!(matches!(build(1.0, xi, 1, 10), Error::ToothWidth { .. }), "ξ = {xi}");
    }
    for (delta, m) in [(1.0, 40), (f64::INFINITY, 0), (1.0, usize::MAX)] {
        assert!(matches!(build(delta, 0.01, m, 10), Error::TooManyTeeth { .. }));
    }
    for (delta, dim) in [(0.0, 10), (f64::NAN, 10), (1.0, 1), (1.0, usize::MAX)] {
        assert!(matches!(build(delta, 1e-9, 1, dim), Error::OutOfRange { .. }));
    }
    assert!(Instance::theorem_6_1(1.0, 100).is_err() && Instance::corollary_6_3(1.0, 100).is_err());
}

#[test]
fn a_packing_knows_its_largest_overlap() {
    let packing = Packing::greedy(30, 100, 0.5, Seed::new(1)).unwrap();
    let directions = packing.directions();
    let overlap = |(i, j): (usize, usize)| {
        directions[i].iter().zip(&directions[j]).map(|(u, v)| u * v).sum::<f64>().abs()
    };
    let largest =
        (0..100).flat_map(|i| (0..i).map(move |j| (i, j))).map(overlap).fold(0.0, f64::max);
    assert!(largest == packing.overlap() && largest <= 0.5);
    assert!(matches!(
        Packing::greedy(2, 4, 0.1, Seed::new(1)),
        Err(Error::PackingFull { found: 2, .. })
    ));
}

#[test]
fn the_packing_bound_is_the_best_of_lemma_a_4() {
    let family = three_classes(1.0, 1e-3, 0);
    let correlation = family.correlation();
    let beta = family.chi_squared();
    let tolerance = Wide::from(1e-2);
    let at = |step| {
        let cap = correlation.certificate_at(100, f64::from(step) / 256.0).unwrap();
        correlation.pairwise_bound(beta, Wide::ONE / cap.exposed, cap.cutoff, tolerance)
    };
    let scanned = (0..256).filter_map(at).fold(Wide::ZERO, Wide::max).log10();
    let found = correlation.packing_bound(beta, 100, tolerance).unwrap().log10();
    assert!(found >= scanned && found < scanned + 0.05, "{found}");
}

#[test]
fn wide_numbers_print_and_compare_beyond_f64() {
    let tiny = Wide::from(-2.5e-200).powi(3);
    assert_eq!(
        format!("{tiny:.4} {} {:.0}", Wide::ZERO, Wide::from(9.99e9)),
        "-1.5625e-599 0.00e0 1e10"
    );
    assert!(tiny < Wide::ZERO && tiny * 2.0 < tiny && tiny + 1.0 == Wide::ONE);
    assert!(((tiny * tiny).sqrt() / tiny + 1.0).abs() < 1e-15.into());
}

#[test]
fn a_long_series_sums_to_the_chi_squared_divergence() {
    // By Parseval's identity. The teeth have edges, so the terms after T add about 1/√T: halved at 4T.
    let family = three_classes(1.0, 0.1, 1);
    let series = family.correlation_up_to(40_000).series().to_vec();
    let missing = |terms: usize| {
        (family.chi_squared() - series[..=terms].iter().copied().sum::<Wide>()).to_f64()
    };
    assert!((missing(10_000) / missing(40_000) - 2.0).abs() < 0.05);
}

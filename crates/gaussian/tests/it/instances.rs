use hardcase_gaussian::noise::HardCondition;
use hardcase_gaussian::{
    Bases, Caution, Combs, Instance, Packing, Preset, Scored, Seed, Wide, sampling_tolerance,
};

use crate::{assert_refused, three_classes};

#[test]
fn the_hard_presets_leak_nothing_through_moments_at_their_own_rows() {
    for preset in Preset::ALL {
        let summary = preset.instance().certify(sampling_tolerance(preset.rows()));
        let Some(bound) = summary.trade_off.at(summary.tolerance) else {
            assert_eq!(preset, Preset::Linear);
            continue;
        };
        assert!(bound.is_hard() && summary.covers_learning, "{preset:?}");
        let cautions = summary.cautions(10 * preset.rows());
        assert!(cautions.iter().all(|caution| matches!(caution, Caution::Lattice(_))));
        assert_eq!(cautions.is_empty(), summary.bases.is_some(), "{preset:?}");
    }
}

#[test]
fn the_cost_is_where_the_two_alternatives_cross() {
    let correlation = Preset::Pancakes.instance().family().correlation();
    let cost = correlation.log10_cost(200).unwrap();
    let queries = |cost: f64| correlation.certificate(200, 10f64.powf(-cost / 2.0)).unwrap();
    assert!(queries(cost - 1e-9).log10_queries() >= cost);
    assert!(queries(cost + 0.05).log10_queries() < cost + 0.05);
}

#[test]
fn the_lattice_estimate_agrees_with_a_scan_over_the_rows() {
    // From a separate program that tries every number of rows, with σ measured on samples.
    for (preset, scanned) in [(Preset::Hard3, 163), (Preset::Hard4, 137)] {
        let lattice = preset.instance().lattice().unwrap();
        let estimate = lattice.estimate(200).unwrap();
        assert!(estimate.block.abs_diff(scanned) <= 1, "{estimate:?}");
        let is_in_reach = |dim| lattice.estimate(dim).unwrap().is_in_reach();
        assert!(is_in_reach(estimate.safe_dim - 1) && !is_in_reach(estimate.safe_dim));
    }
}

#[test]
fn the_interval_for_the_excess_covers_and_is_narrow_near_zero() {
    // Every wrong prediction here costs the most, 0.6, so the excess is 0.6 times a binomial rate.
    let noise = HardCondition::equation_1().matrix().clone();
    let interval = |wrong: usize| {
        let predictions = Vec::from_iter((0..100).map(|row| usize::from(row < wrong)));
        Scored::new(&noise, 0.4, &[0; 100], &predictions).unwrap().excess_interval
    };
    for rate in [0.01f64, 0.2, 0.5, 0.97] {
        let misses =
            |&wrong: &usize| !(interval(wrong)[0]..=interval(wrong)[1]).contains(&(0.6 * rate));
        let chance = |wrong: usize| {
            let ways = hardcase_core::counting::binomial(100, wrong);
            ways * rate.powi(wrong as i32) * (1.0 - rate).powi(100 - wrong as i32)
        };
        assert!((0..=100).filter(misses).map(chance).sum::<f64>() <= 0.05);
    }
    let [low, high] = interval(0);
    assert!(low == 0.0 && (high - 0.6 * (1.0 - 0.025f64.powf(0.01))).abs() < 1e-12);
}

#[test]
fn theorem_6_2_takes_the_least_m_that_makes_the_mixed_class_rare() {
    for (k, dim) in [(3, 10), (10, 400), (4, 10_000)] {
        let instance = Instance::theorem_6_2(k, 0.01, dim).unwrap();
        let combs = instance.family().bases().combs().unwrap();
        let rare = Wide::from((k as f64).powi(-3));
        let fewer = Combs::new(k - 1, combs.delta(), combs.xi(), combs.m() - 1).unwrap();
        assert!(combs.outer_mass() <= rare && fewer.outer_mass() > rare);
    }
}

#[test]
fn theorem_6_1_can_be_analysed_where_xi_underflows() {
    let instance = Instance::theorem_6_1(0.1, Instance::MAX_DIM).unwrap();
    assert_eq!(instance.family().bases().combs().unwrap().m(), 1000);
    // So fine a comb has the Gaussian's mass on ±(m + ½)δ.
    let gaussian_mass = libm::erf(0.10005 / std::f64::consts::SQRT_2);
    assert!((instance.family().alpha() - 0.1 * gaussian_mass).abs() < 1e-10);
}

#[test]
fn bad_parameters_are_refused() {
    let build = |delta, xi, m, dim| Instance::new(HardCondition::equation_1(), delta, xi, m, dim);
    for xi in [0.125, 0.0, -0.01, f64::NAN, f64::INFINITY] {
        assert_refused(build(1.0, xi, 1, 10), "teeth would overlap");
    }
    for (delta, m) in [(1.0, 40), (f64::INFINITY, 0), (1.0, usize::MAX)] {
        assert_refused(build(delta, 0.01, m, 10), "would never occur");
    }
    for (delta, dim) in [(0.0, 10), (f64::NAN, 10), (1.0, 1), (1.0, usize::MAX)] {
        assert_refused(build(delta, 1e-9, 1, dim), "must be");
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
    assert_refused(Packing::greedy(2, 4, 0.1, Seed::new(1)), "only 2 of 4");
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

//! Base distributions as data.

use hardcase_gaussian::noise::{HardCondition, NoiseMatrix};
use hardcase_gaussian::{
    Bases, Construction, Correlation, DataSet, HiddenDirection, Instance, Integrable, Mixtures,
    Piece, Polynomials, Preset, Seed, SpectralLearner, Split, Unlabelled, Variant,
    sampling_tolerance,
};
use ndarray::ArrayView1;
use serde_json::{Value, from_value, json};

use crate::assert_mean;

/// From a 60-digit computation that shares no method with the crate: Hermite integrals in closed form,
/// and one incomplete beta function for each term of the series.
fn golden() -> impl Iterator<Item = Value> {
    include_str!("mixtures.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn instance_of(case: &Value) -> Instance {
    let matrix: NoiseMatrix = from_value(case["matrix"].clone()).unwrap();
    let bases = Mixtures::new(from_value(case["bases"].clone()).unwrap()).unwrap();
    Instance::with_bases(HardCondition::find(&matrix).unwrap(), bases, 3).unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: &Value) {
    let expected = expected.as_f64().unwrap();
    assert!((found / expected - 1.0).abs() < 1e-7, "{found} is not {expected}");
}

#[test]
fn certificates_agree_with_a_high_precision_computation() {
    assert_eq!(golden().count(), 5);
    for case in golden() {
        let (correlation, chi_squared): (Correlation, f64) = if case["matrix"].is_null() {
            let pieces: Vec<Piece> = from_value(case["bases"]["shared"].clone()).unwrap();
            let distribution = Unlabelled::new(&pieces).unwrap();
            (distribution.correlation(), distribution.chi_squared())
        } else {
            let instance = instance_of(&case);
            assert_close(instance.family().opt(), &case["opt"]);
            (instance.family().correlation(), instance.family().chi_squared().to_f64())
        };
        assert_close(chi_squared, &case["chi_squared"]);
        for cap in case["caps"].as_array().unwrap() {
            let dim = cap["dim"].as_u64().unwrap() as usize;
            let found = correlation.certificate_at(dim, cap["cutoff"].as_f64().unwrap()).unwrap();
            assert_close(found.tolerance.to_f64(), &cap["tolerance"]);
            assert_close(found.log10_queries(), &cap["log10_queries"]);
        }
    }
}

#[test]
fn samples_follow_the_mixtures_and_every_form_of_the_classifier() {
    let labelled = golden().filter(|case| !case["matrix"].is_null());
    for instance in labelled.map(|case| instance_of(&case)).chain([Preset::Slabs.instance()]) {
        let family = instance.family();
        let source = HiddenDirection::random(family.clone(), 3, Seed::new(1)).unwrap();
        let v = source.direction().unwrap();
        let sample = source.sample(Seed::new(2), 0..200_000).unwrap();
        let along = sample.points.dot(&ArrayView1::from(v));
        for &cut in along.iter().take(20) {
            let below =
                |i| family.weight(i) * family.bases().mean(i, &[cut], |z| f64::from(z <= cut));
            assert_mean(
                along.iter().map(|&z| z <= cut),
                (0..family.bases().count()).map(below).sum(),
            );
        }
        assert_mean(sample.truth.iter().zip(&sample.labels).map(|(f, y)| f != y), family.opt());
        assert!((source.error(&source.truth()) - family.opt()).abs() < 1e-9);
        assert!(source.truth().predict(sample.points.view()) == sample.truth);

        let few = source.sample(Seed::new(2), 0..3000).unwrap();
        let linear = Polynomials::new(family).lift(v).unwrap();
        assert!(linear.predict(linear.map().lift(few.points.view()).unwrap().view()) == few.truth);
    }
    assert_eq!(Preset::Slabs.instance().degree(), 2);
}

#[test]
fn a_mis_stated_mixture_is_refused_with_its_cause() {
    let tooth =
        |at: f64, half_width: f64| json!({"shape": "tooth", "at": at, "half_width": half_width});
    let heavy = |mass: f64| json!({"shape": "tooth", "at": 0, "half_width": 0.1, "mass": mass});
    let right = json!({"shape": "gaussian", "from": 1});
    let cases = [
        (
            json!([]),
            json!([[tooth(0.0, 0.2)], [tooth(0.3, 0.2)]]),
            "classes[0][0] and classes[1][0] overlap from 0.1 to 0.2",
        ),
        (
            json!([]),
            json!([[tooth(0.0, 1.0), tooth(-0.5, 0.1)], [tooth(0.5, 0.1)]]),
            "overlap from 0.4 to 0.6",
        ),
        (
            json!([right]),
            json!([[heavy(0.8)]]),
            "sum to 0.800000000, but they must sum to 0.841344746",
        ),
        (
            json!([right]),
            json!([[heavy(0.9), tooth(0.5, 0.1)]]),
            "no mass is left for classes[0][1]",
        ),
        (json!([right]), json!([[tooth(0.0, 0.1)], [tooth(1.0, 0.1)]]), "shared[0] reaches into"),
        (
            json!([heavy(0.1)]),
            json!([[tooth(-1.0, 0.1)], [tooth(1.0, 0.1)]]),
            "shared[0] reaches into",
        ),
        (json!([tooth(3.0, 0.1)]), json!([[tooth(0.0, 0.1)]]), "needs a mass"),
        (json!([{"shape": "gaussian"}]), json!([[tooth(0.0, 0.1)]]), "no mass is left"),
        (json!([]), json!([[right, tooth(0.0, 0.1)]]), "classes[0][0] is unbounded"),
        (json!([]), json!([[tooth(0.0, 0.0)]]), "infinite χ²"),
        (json!([]), json!([[tooth(25.0, 0.1)]]), "at must be from −20 to 20"),
        (json!([]), json!([[heavy(-0.5)]]), "mass must be above 0"),
        (json!([{"shape": "gaussian", "from": 2, "to": 1}]), json!([[heavy(1.0)]]), "above `from`"),
        (json!([]), json!([[heavy(1.0)], []]), "classes[1] has no pieces"),
        (json!([]), json!([vec![tooth(0.0, 0.1); 501]]), "the limit is 500"),
    ];
    for (shared, classes, cause) in cases {
        let construction = from_value(json!({"shared": shared, "classes": classes})).unwrap();
        let message = Mixtures::new(construction).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn pancakes_match_exactly_the_moments_that_they_promise() {
    for (nodes, edge) in (1..=12).flat_map(|nodes| [0.01, 1.5, 2.5].map(|edge| (nodes, edge))) {
        let bases = Mixtures::new(Construction::pancakes(nodes, edge).unwrap()).unwrap();
        let hermite = bases.hermite(2 * nodes - 1);
        let largest = hermite.columns().into_iter().skip(1).flatten().map(|c| c.abs().to_f64());
        assert!(largest.fold(0.0, f64::max) < 1e-14, "{nodes} nodes within {edge}");
        assert_eq!([0, 1].map(|base| bases.intervals(base).len()), [nodes, nodes + 1]);
    }
    let correlation = Preset::Pancakes.instance().family().correlation();
    assert_eq!(correlation.matched_moments(), 15);
    assert_eq!(correlation.recovery_samples(200), None);
    // Rounding, not the construction, ends the curve.
    assert!(correlation.certificate(200, 1e-13).is_none());
}

#[test]
fn the_spectral_learner_solves_the_controls_of_pancakes_and_not_the_hard_labels() {
    let preset = Preset::Pancakes.instance();
    let bases = preset.family().bases().clone();
    let instance = Instance::with_bases(HardCondition::equation_1(), bases, 20).unwrap();
    for variant in [Variant::Clean, Variant::Invertible, Variant::Hard] {
        let data = DataSet::new(&instance, variant, Seed::new(0)).unwrap();
        let train = data.rows(Split::Train, 0..20_000).unwrap();
        let rule = SpectralLearner::new(instance.family()).fit(train.points.view(), &train.labels);
        let source = data.distribution();
        let expected =
            if variant == Variant::Hard { source.constant_error() } else { source.opt() };
        assert!((source.error(&rule) - expected).abs() < 0.005, "{variant:?}");
    }
}

#[test]
fn combs_written_as_mixtures_get_the_same_bounds() {
    let combs = Preset::Hard3.instance();
    let scale = (-9..=9).map(|j| libm::exp(-f64::from(j * j) / 2.0)).sum::<f64>();
    let tooth = |j: i32, shift: f64| Piece::Tooth {
        at: f64::from(j) - shift,
        half_width: 1e-3,
        mass: Some(libm::exp(-f64::from(j * j) / 2.0) / scale),
    };
    let construction = Construction {
        shared: (2..=9).flat_map(|j| [tooth(j, 0.0), tooth(-j, 0.0)]).collect(),
        classes: [0.0, 4e-3].map(|shift| (-1..=1).map(|j| tooth(j, shift)).collect()).into(),
    };
    let bases = Mixtures::new(construction).unwrap();
    let teeth = Instance::with_bases(HardCondition::equation_1(), bases, 200).unwrap();
    let [exact, near] = [combs, teeth].map(|instance| instance.certify(sampling_tolerance(50_000)));
    assert!((exact.log10_queries.unwrap() - near.log10_queries.unwrap()).abs() < 0.05);
    assert_eq!(exact.lattice_block, near.lattice_block);
    assert_eq!(Preset::Pancakes.instance().certify(sampling_tolerance(50_000)).lattice_block, None);
}

#[test]
fn a_far_piece_does_not_hide_the_moments_that_differ() {
    let tooth = |at, mass| Piece::Tooth { at, half_width: 0.05, mass };
    let matched =
        |pieces: &[Piece]| Unlabelled::new(pieces).unwrap().correlation().matched_moments();
    assert_eq!(matched(&[tooth(19.9, None)]), 0);
    assert_eq!(matched(&[tooth(-19.9, None), tooth(19.9, None)]), 1);
    let gaussian = Piece::Gaussian { from: None, to: None, mass: Some(1.0 - 1e-9) };
    assert_eq!(matched(&[gaussian, tooth(19.9, Some(1e-9))]), 0);

    let classes = vec![vec![tooth(19.0, None)], vec![tooth(19.9, None)]];
    let bases = Mixtures::new(Construction { shared: Vec::new(), classes }).unwrap();
    let instance = Instance::with_bases(HardCondition::equation_1(), bases, 50).unwrap();
    let summary = instance.certify(sampling_tolerance(1000));
    assert_eq!((summary.matched_moments, summary.log10_queries), (0, None));
    assert!(summary.recovery_samples.is_some_and(|samples| samples < 1.0));
}

//! The exact analysis against values computed with mpmath at 50 digits or more.
//!
//! That computation integrates by parts and subtracts directly, where this crate uses quadrature and
//! series. Reals are stored as text, because many lie outside the range of `f64`.

use std::f64::consts::LN_10;

use hardcase_gaussian::noise::{HardCondition, NoiseMatrix};
use hardcase_gaussian::{Bases, Certificate, Correlation, Instance, Integrable, Wide};
use serde_json::Value;

fn number(value: &Value) -> Wide {
    let Some(text) = value.as_str() else { return value.as_f64().unwrap().into() };
    let real = |text: &str| text.parse::<f64>().unwrap();
    match (text.split_once('/'), text.split_once('e')) {
        (Some((above, below)), _) => (real(above) / real(below)).into(),
        (_, Some((digits, power))) if !real(text).is_normal() => {
            Wide::exp(real(power) * LN_10) * real(digits)
        }
        _ => real(text).into(),
    }
}

fn real(value: &Value) -> f64 {
    number(value).to_f64()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// Relative 10⁻⁹, so zeros must be exact.
#[track_caller]
fn assert_close(found: impl Into<Wide>, expected: &Value) {
    let found = found.into();
    let expected = number(expected);
    assert!((found - expected).abs() <= expected.abs() * 1e-9, "{found:.12} is not {expected:.12}");
}

#[track_caller]
fn assert_all_close<T: Into<Wide> + Copy>(found: impl IntoIterator<Item = T>, expected: &Value) {
    let mut found = found.into_iter();
    for expected in list(expected) {
        assert_close(found.next().unwrap(), expected);
    }
}

fn instance(case: &Value, dim: usize) -> Instance {
    let rows: Vec<Vec<f64>> =
        list(&case["H"]).iter().map(|row| list(row).iter().map(real).collect()).collect();
    let condition = HardCondition::find(&NoiseMatrix::try_from(rows).unwrap()).unwrap();
    Instance::new(
        condition,
        real(&case["delta"]),
        number(&case["xi"]),
        real(&case["m"]) as usize,
        dim,
    )
    .unwrap()
}

fn cases() -> impl Iterator<Item = Value> {
    include_str!("golden.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn masses_and_errors() {
    for case in cases() {
        let instance = instance(&case, 2);
        let family = instance.family();
        assert_all_close(family.condition().weights().iter().copied(), &case["a"]);
        assert_close(family.matrix().separation(), &case["separation"]);
        assert_close(instance.degree() as f64, &case["degree"]);
        assert_close(
            family.bases().combs().unwrap().normaliser_excess(),
            &case["normaliser_minus_1"],
        );
        assert_close(family.bases().inner_mass(), &case["pr_in"]);
        assert_all_close(family.class_masses(), &case["class_masses"]);
        assert_close(family.opt(), &case["opt"]);
        assert_close(family.constant_error(), &case["constant_error"]);
        assert_close(family.alpha(), &case["alpha"]);
    }
}

#[test]
fn moments_and_hermite_coefficients() {
    for case in cases() {
        let instance = instance(&case, 2);
        let family = instance.family();
        let combs = instance.family().bases().combs().unwrap();
        let (hermite, chi, coupling) = (combs.hermite(24), combs.chi(), family.coupling());
        for (base, expected) in list(&case["base"]).iter().enumerate() {
            assert_all_close(combs.moment_gaps(base, 24), &expected["moment_gaps"]);
            assert_all_close(hermite.row(base).to_vec(), &expected["hermite"]);
            assert_all_close(chi.row(base).to_vec(), &case["chi_matrix"][base]);
            assert_all_close(coupling.row(base).to_vec(), &case["coupling"][base]);
        }
    }
}

#[test]
fn correlations() {
    for case in cases() {
        let instance = instance(&case, 2);
        let correlation = instance.family().correlation();
        assert_all_close(correlation.series().to_vec(), &case["series"]);
        assert_close(correlation.series_bound(), &case["series_bound"]);
        for point in list(&case["correlation"]) {
            match real(&point["rho"]) {
                1.0 => assert_close(instance.family().chi_squared(), &point["chi"]),
                rho => {
                    assert_close(correlation.at(rho), &point["chi"]);
                    assert_close(correlation.truncation(rho), &point["tail_bound"]);
                }
            }
        }
    }
}

#[track_caller]
fn assert_certificate(found: Option<Certificate>, expected: &Value) {
    assert_eq!(found.is_none(), expected["cutoff"].is_null());
    if let Some(found) = found {
        assert_close(found.cutoff, &expected["cutoff"]);
        assert_close(found.exposed, &expected["p"]);
        assert_close(found.tolerance, &expected["tau"]);
        assert_close(found.log10_queries(), &expected["log10_queries"]);
    }
}

fn assert_hardness(case: &Value, correlation: &Correlation, expected: &Value) {
    let dim = real(&expected["dim"]) as usize;
    let digits = expected["veronese_dim"].as_str().unwrap();
    let (leading, rest) = digits.split_at(digits.len().min(15));
    let ln_lifted_dim = leading.parse::<f64>().unwrap().ln() + rest.len() as f64 * LN_10;
    assert_close(instance(case, dim).ln_lifted_dim(), &ln_lifted_dim.into());
    assert_close(correlation.recovery_samples(dim).unwrap(), &expected["leak_samples"]);
    for row in list(&expected["certificate_by_cutoff"]) {
        assert_certificate(correlation.certificate_at(dim, real(&row["cutoff"])), row);
    }
    for row in list(&expected["certificate_by_tolerance"]) {
        assert_certificate(correlation.certificate(dim, number(&row["tolerance"])), row);
    }
    for row in list(&expected["low_degree"]) {
        let (samples, degree) = (real(&row["samples"]) as u64, real(&row["degree"]) as usize);
        assert_close(correlation.low_degree_excess(dim, samples, degree), &row["norm_sq_minus_1"]);
    }
}

#[test]
fn certificates_and_low_degree_norms() {
    for case in cases() {
        let correlation = instance(&case, 2).family().correlation();
        for expected in list(&case["hardness"]) {
            assert_hardness(&case, &correlation, expected);
        }
    }
}

use hardcase_query::{Promise, Rate, Risk, Tolerance, bounds};

/// Pr[Binomial(n, p) ≤ k], term by term.
fn binomial_cdf(n: usize, p: f64, k: usize) -> f64 {
    let mut ln_term = n as f64 * (1.0 - p).ln();
    let mut sum = ln_term.exp();
    for i in 0..k {
        ln_term += ((n - i) as f64 / (i + 1) as f64 * p / (1.0 - p)).ln();
        sum += ln_term.exp();
    }
    sum
}

#[test]
fn sizes_hold_against_exact_tails() {
    let delta = Risk::new(0.01).unwrap();
    let trials = bounds::trials_for_successes(19_100, 0.35 * 0.65, delta);
    assert_eq!(trials, 85_821); // ⌈85,820.03⌉
    assert!(binomial_cdf(trials, 0.35 * 0.65, 19_099) <= 0.01);
    let m = bounds::hoeffding_samples(Tolerance::new(0.05).unwrap(), delta);
    assert!(2.0 * binomial_cdf(m, 0.5, (0.45 * m as f64) as usize) <= 0.01);
    assert!(
        bounds::hoeffding_radius(m, delta) <= 0.05 && bounds::hoeffding_radius(m - 1, delta) > 0.05
    );
}

#[test]
fn rate_bounds_invert_the_binomial_tail() {
    let risk = Risk::new(1e-4).unwrap();
    for (hits, trials) in [(0, 20), (7, 50), (199, 200), (300_000, 1_000_000)] {
        let tail = binomial_cdf(trials, Rate { hits, trials }.upper_bound(risk), hits);
        assert!((tail / 1e-4 - 1.0).abs() < 1e-3, "{hits} of {trials}: {tail}");
    }
    assert_eq!(Rate { hits: 0, trials: 9 }.lower_bound(risk), 0.0);
}

#[test]
fn bad_parameters_are_named() {
    let message = |c, epsilon, delta| Promise::new(c, epsilon, delta).unwrap_err().to_string();
    assert!(message(0.5, 0.1, 0.1).contains("factor c"));
    assert!(message(1.0, f64::NAN, 0.1).contains('ε'));
    assert!(message(1.0, 0.1, 1.0).contains('δ'));
}

#[test]
fn bounds_on_very_many_trials_are_the_normal_ones() {
    let bound =
        Rate { hits: 50_000_000, trials: 100_000_000 }.upper_bound(Risk::new(0.005).unwrap());
    assert!(((bound - 0.5) / 0.5e-4 - 2.576).abs() < 0.01);
}

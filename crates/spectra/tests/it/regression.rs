//! Spectra by regression, against polynomials and tables whose truth is known.

use hardcase_core::Control;
use hardcase_cube::*;
use hardcase_query::{BlackBox, MembershipOracle, Metered, Oracle, Risk};
use hardcase_spectra::{Analysis, Basis, Budget, Learned, RealBox};
use rand::seq::index;
use rand::{Rng, RngExt};
use rayon::prelude::*;

const RISK: Risk = Risk::constant(0.01);

fn try_analyse(
    dim: usize,
    budget: usize,
    seed: u128,
    function: impl FnMut(&Batch) -> Result<Vec<f64>>,
) -> Result<Analysis> {
    let function = &mut RealBox::new(dim, function);
    let budget = Budget::real(Some(budget));
    Analysis::of_real(function, budget, 0.0, RISK, Seed::new(seed), &Control::new())
}

fn analyse(
    dim: usize,
    budget: usize,
    seed: u128,
    mut function: impl FnMut(&Batch) -> Vec<f64>,
) -> Analysis {
    let mut asked = 0;
    let found = try_analyse(dim, budget, seed, |points| {
        asked += points.len();
        Ok(function(points))
    });
    let found = found.unwrap();
    assert!(found.queries == asked && asked <= budget);
    found
}

fn polynomial(found: &Analysis) -> Polynomial {
    found.largest(usize::MAX, 0.0, &Control::new()).unwrap().into_iter().collect()
}

fn distance(a: &Polynomial, b: &Polynomial) -> f64 {
    let difference = a - b;
    difference.dot(&difference).sqrt()
}

fn normal(rng: &mut impl Rng) -> f64 {
    let radius = (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt();
    radius * (std::f64::consts::TAU * rng.random::<f64>()).cos()
}

/// A linear function whose weights fall off as a power, as those of fitted models do.
fn score(dim: usize) -> Polynomial {
    (0..dim).map(|i| (vec![i], (i as f64 + 1.0).powf(-0.7))).collect()
}

/// One unit of a network: smooth, and dense in its spectrum.
fn unit(points: &Batch) -> Vec<f64> {
    score(points.dim()).values(points).into_iter().map(|s| (s + 0.5).tanh()).collect()
}

fn long_parities(dim: usize, weights: &[f64], seed: u128) -> Polynomial {
    let rng = &mut Seed::new(seed).rng();
    weights.iter().map(|&weight| (index::sample(rng, dim, dim / 3).into_vec(), weight)).collect()
}

#[test]
fn a_small_cube_is_exact() {
    for dim in [0, 1, 5, 9] {
        let cube = Batch::counting(dim, 0..1 << dim);
        let table = unit(&cube);
        for budget in [(1 << dim) + 32, 4000] {
            let found = analyse(dim, budget, 0, unit);
            assert_eq!((found.basis, found.r_squared), (Basis::Enumeration, 1.0));
            let values = polynomial(&found).values(&cube);
            assert!(values.iter().zip(&table).all(|(a, b)| (a - b).abs() < 1e-12));
            for (i, influence) in found.influences.iter().enumerate() {
                let half_change = |x: usize| (table[x] - table[x ^ 1 << i]) / 2.0;
                let sum: f64 = (0..table.len()).map(|x| half_change(x).powi(2)).sum();
                assert!((influence.value - sum / table.len() as f64).abs() < 1e-12);
            }
            let weight: f64 = found.weight_by_degree().iter().sum();
            assert!(
                (weight - table.iter().map(|y| y * y).sum::<f64>() / cube.len() as f64).abs()
                    < 1e-12
            );
        }
    }
    // Rounding makes no terms.
    assert_eq!(analyse(12, 5000, 0, |points| score(12).values(points)).count(0.0), 12);
}

#[test]
fn a_small_cube_with_noisy_answers_is_not_called_exact() {
    for (dim, budget) in [(0, 4000), (6, 4000), (12, 4096), (12, 4096 + 31), (12, 4096 + 32)] {
        let rng = &mut Seed::new(0).rng();
        let truth = &score(dim) + &Polynomial::constant(3.0);
        let found = analyse(dim, budget, 0, |points| {
            truth.values(points).into_iter().map(|y| y + normal(rng)).collect()
        });
        assert!(matches!(found.basis, Basis::Regression { .. }));
        assert!(distance(&polynomial(&found), &truth) < 0.2);
        assert!(found.residual.value > 0.6);
    }
}

#[test]
fn the_default_budget_has_room_to_check_that_answers_repeat() -> Result<()> {
    for noise in [0.0, 1.0] {
        let rng = &mut Seed::new(0).rng();
        let mut noisy = |y: f64| y + noise * normal(rng);
        let function = &mut RealBox::new(16, |points: &Batch| {
            Ok(points.column(0).iter().map(f64::from).map(&mut noisy).collect())
        });
        let found = Analysis::of_real(
            function,
            Budget::real(None),
            0.0,
            RISK,
            Seed::new(0),
            &Control::new(),
        )?;
        assert_eq!(found.basis == Basis::Enumeration, noise == 0.0);
        assert!((found.r_squared - 0.25 / (0.25 + noise)).abs() < 0.05, "{}", found.r_squared);
    }
    Ok(())
}

/// The first variable, with each answer flipped afresh one time in ten.
struct Unsteady<R>(usize, R);

impl<R> Oracle for Unsteady<R> {
    fn dim(&self) -> usize {
        self.0
    }
}

impl<R: Rng> MembershipOracle for Unsteady<R> {
    fn query(&mut self, points: &Batch) -> Result<Bits> {
        Ok(points.column(0).iter().map(|bit| bit ^ self.1.random_bool(0.1)).collect())
    }
}

#[test]
fn random_bits_are_not_called_exact() -> Result<()> {
    for (dim, limit) in [(10, Some(2000)), (10, None), (20, None)] {
        let budget = Budget::frugal(limit);
        let oracle = || Metered::new(Unsteady(dim, Seed::new(0).rng()));
        let asked = &mut oracle();
        let found = Analysis::of(asked, budget, None, RISK, Seed::new(1), &Control::new())?;
        assert!(matches!(found.basis, Basis::Regression { .. }));
        assert!((found.residual.value - 0.36).abs() <= found.residual.radius);
        assert!(
            found.queries == asked.spent().queries && found.queries <= limit.unwrap_or(1 << 20)
        );
        for class in [Class::parity(1), Class::junta(1)] {
            let learned = Learned::by_queries(
                &mut oracle(),
                class,
                budget,
                RISK,
                Seed::new(1),
                &Control::new(),
            )?;
            assert!(learned.error.radius > 0.0 && learned.queries <= limit.unwrap_or(1 << 20));
            assert!((learned.error.value - 0.1).abs() <= learned.error.radius);
        }
    }
    Ok(())
}

#[test]
fn steady_bits_are_enumerated_whenever_the_cube_fits() -> Result<()> {
    let cases = [(10, Some(1024), 1024), (10, Some(1100), 1100), (20, None, (1 << 20) + 512)];
    for (dim, limit, queries) in cases {
        let oracle = &mut BlackBox::new(dim, Parity::new([3], false));
        let found =
            Analysis::of(oracle, Budget::frugal(limit), None, RISK, Seed::new(0), &Control::new())?;
        assert_eq!((found.basis, found.queries), (Basis::Enumeration, queries));
    }
    Ok(())
}

/// The analysis of a sum of 30 bits with 100 more where the first `width` are all 1, the truth, and
/// whether the first stage met that peak.
fn with_peak(width: usize, seed: u128) -> (Analysis, Polynomial, bool) {
    let mut met_at_first = None;
    let sum: Polynomial = (0..30).map(|i| (vec![i], -0.5)).collect();
    let found = analyse(30, 1 << 16, seed, |points| {
        let at_peak = Conjunction::new((0..width).map(|i| (i, true))).eval(points);
        met_at_first.get_or_insert(at_peak.count_ones() > 0);
        let parts = sum.values(points).into_iter().zip(at_peak.iter());
        parts.map(|(sum, at_peak)| sum + 100.0 * f64::from(at_peak)).collect()
    });
    let factor = |i: usize| Polynomial::from_iter([(vec![], 0.5), (vec![i], -0.5)]);
    let peak = (0..width).fold(Polynomial::constant(100.0), |product, i| &product * &factor(i));
    (found, &sum + &peak, met_at_first == Some(true))
}

/// One point in 4,096 has a quarter of the variance, and the first stage most often lacks it.
#[test]
fn a_rare_peak_is_either_fitted_or_within_the_bounds() {
    for seed in 0..20 {
        let (found, truth, _) = with_peak(12, seed);
        let residual = distance(&polynomial(&found), &truth).powi(2);
        let variance = truth.dot(&truth) - truth.mean().powi(2);
        assert!(matches!(found.basis, Basis::Regression { .. }) || residual < 1e-9, "seed {seed}");
        assert!(residual <= found.residual.value + found.residual.radius, "seed {seed}");
        assert!(found.r_squared_bound.unwrap() <= 1.0 - residual / variance, "seed {seed}");
    }
}

/// The first stage lacks a peak of one point in 1,024 about one time in six.
#[test]
fn a_fit_whose_check_fails_is_made_again() {
    let misled = Vec::from_iter((0..20).map(|seed| with_peak(10, seed)).filter(|run| !run.2));
    assert!(!misled.is_empty());
    for (found, truth, _) in misled {
        assert!(distance(&polynomial(&found), &truth) < 1e-5);
    }
}

#[test]
fn a_sparse_polynomial_is_exact_in_few_calls_at_any_offset_and_scale() -> Result<()> {
    let tree = Class::tree(4).random(100, &mut Seed::new(0).rng())?.polynomial().unwrap();
    let shape = &tree.affine(0.37, 0.0) + &long_parities(100, &[1.3, -0.4, 0.02], 0);
    for (scale, offset) in [(1.0, 0.0), (1.0, 1e9), (1e90, 0.0), (1e-90, 1e-88)] {
        let mut calls = 0;
        let found = analyse(100, 1 << 16, 0, |points| {
            calls += 1;
            shape.values(points).into_iter().map(|y| scale * y + offset).collect()
        });
        assert!(matches!(found.basis, Basis::Recovery { .. }) && found.r_squared > 1.0 - 1e-9);
        // The fit is quick, and all the rest of the budget checks it, in batches that double.
        assert!(found.queries == 1 << 16 && calls <= 10, "{} in {calls}", found.queries);
        assert!(found.queries - found.fresh_points <= 5000);
        let truth = shape.affine(scale, offset);
        assert_eq!(found.count(0.0), truth.sparsity());
        assert!(distance(&polynomial(&found), &truth) < 1e-6 * scale);
    }
    Ok(())
}

#[test]
fn long_parities_are_found_beside_noise_and_a_dense_part() {
    for (dim, budget) in [(64, 4000), (300, 16_000)] {
        for seed in 0..3 {
            let parities = long_parities(dim, &[1.0, -0.7, 0.45], seed);
            let rng = &mut Seed::new(seed).rng();
            let found = analyse(dim, budget, seed, |points| {
                let parts = unit(points).into_iter().zip(parities.values(points));
                parts.map(|(dense, long)| dense + long + 0.3 * normal(rng)).collect()
            });
            let fitted = polynomial(&found);
            for (set, value) in parities.terms() {
                assert!((fitted.coefficient(set) - value).abs() < 0.05, "n = {dim}, seed {seed}");
            }
        }
    }
}

#[test]
fn a_dense_function_is_explained_better_with_more_queries() {
    let points = Batch::uniform(64, 20_000, &mut Seed::new(1).rng());
    let truth = unit(&points);
    let error = |polynomial: &Polynomial| {
        let squares = truth.iter().zip(polynomial.values(&points)).map(|(a, b)| (a - b).powi(2));
        squares.sum::<f64>() / truth.len() as f64
    };
    let fits = [300, 1000, 4000, 16_000].map(|budget| polynomial(&analyse(64, budget, 0, unit)));
    assert!(fits.each_ref().map(error).is_sorted_by(|before, after| *after < 0.8 * before));
    // The best linear part is no match for a thousand queries.
    let linear = fits[3].terms().filter(|term| term.0.len() < 2).map(|(s, c)| (s.to_vec(), c));
    assert!(error(&fits[1]) < error(&linear.collect()));
}

#[test]
fn terms_two_variables_from_any_other_are_found() {
    let sum: Polynomial = (0..20).map(|i| (vec![i], 1.0)).collect();
    let square = &sum * &sum;
    for truth in [&square * &sum, square] {
        let found = analyse(30, 16_000, 0, |points| truth.values(points));
        assert!(distance(&polynomial(&found), &truth) < 1e-6);
    }
}

#[test]
fn a_constant_is_one_term() {
    for value in [0.0, 0.37, -1e80] {
        let found = analyse(50, 4000, 0, |points| vec![value; points.len()]);
        assert_eq!(polynomial(&found), Polynomial::constant(value));
        assert_eq!((found.r_squared, found.r_squared_bound), (1.0, None));
        assert!(matches!(found.basis, Basis::Recovery { .. }));
    }
}

/// The Fourier coefficients of a table.
fn spectrum_of(table: &[f64]) -> Vec<f64> {
    let mut spectrum = Vec::from_iter(table.iter().map(|y| (y - table[0]) / table.len() as f64));
    walsh_hadamard(&mut spectrum, &Control::new()).unwrap();
    spectrum[0] += table[0];
    spectrum
}

/// Whether every claim of a run holds, for a table of 14 variables with noise of this deviation.
fn claims_hold(table: &[f64], spectrum: &[f64], noise: f64, budget: usize, seed: u128) -> bool {
    const DIM: usize = 14;
    let rng = &mut Seed::new(seed).child(9).rng();
    let found = analyse(DIM, budget, seed, |points| {
        points.to_rows().into_iter().map(|x| table[x as usize] + noise * normal(rng)).collect()
    });
    let weight = |spectrum: &[f64]| spectrum.iter().map(|value| value * value).sum::<f64>();
    let mut missed = spectrum.to_vec();
    let mut worst: f64 = 0.0;
    for (set, value) in found.largest(usize::MAX, 0.0, &Control::new()).unwrap() {
        let set: usize = set.iter().map(|i| 1 << i).sum();
        missed[set] -= value;
        worst = worst.max(missed[set].abs());
    }
    let residual = weight(&missed) + noise * noise;
    let variance = weight(&spectrum[1..]) + noise * noise;
    let influence = |i: usize| {
        spectrum.chunks(1 << i).skip(1).step_by(2).map(weight).sum::<f64>() + noise * noise / 2.0
    };
    worst <= found.coefficient_radius
        && (found.mean.value - spectrum[0]).abs() <= found.mean.radius
        && (found.residual.value - residual).abs() <= found.residual.radius
        && found.r_squared_bound.is_none_or(|bound| bound <= 1.0 - residual / variance)
        && (found.influences.iter().enumerate())
            .all(|(i, found)| (found.value - influence(i)).abs() <= found.radius)
}

/// Tables with their noise.
fn hard_tables() -> Vec<(&'static str, Vec<f64>, f64)> {
    let cube = Batch::counting(14, 0..1 << 14);
    let rng = &mut Seed::new(0).rng();
    let smooth = unit(&cube);
    let lognormal = score(14).values(&cube).into_iter().map(|s| (1.5 * s).exp()).collect();
    let student = |rng: &mut _| normal(rng) / normal(rng).hypot(normal(rng));
    let infinite_variance = smooth.iter().map(|y| y + 0.1 * student(rng)).collect();
    let spikes = smooth.iter().map(|y| y + if rng.random_bool(0.01) { 50.0 } else { 0.0 });
    vec![
        ("spikes", spikes.collect(), 0.0),
        ("lognormal", lognormal, 0.0),
        ("Student's t with 2 degrees", infinite_variance, 0.0),
        ("offset", smooth.iter().map(|y| y + 1e12).collect(), 0.1),
        ("pure noise", vec![0.0; 1 << 14], 1.0),
        ("noise", smooth.clone(), 0.5),
        ("smooth", smooth, 0.0),
    ]
}

/// Wald's sequential test of whether runs fail at a rate of at most `claimed`. It wrongly says no with
/// probability under 10⁻⁴. If the rate is `refuted` or more, it says no with probability over 95%.
fn fails_at_most(claimed: f64, refuted: f64, mut holds: impl FnMut(u128) -> bool) -> bool {
    let (mut likelihood_ratio, mut run) = (1.0, 0);
    while (0.05..1e4).contains(&likelihood_ratio) {
        likelihood_ratio *=
            if holds(run) { (1.0 - refuted) / (1.0 - claimed) } else { refuted / claimed };
        run += 1;
    }
    likelihood_ratio < 1.0
}

/// The bounds above make this fail under once in 10⁴ seeds.
#[test]
fn the_sequential_test_tells_one_in_a_hundred_from_five() {
    let rng = &mut Seed::new(0).rng();
    let mut passes =
        |rate| (0..400).filter(|_| fails_at_most(0.01, 0.05, |_| !rng.random_bool(rate))).count();
    assert!(passes(0.01) >= 398 && passes(0.05) <= 42);
}

/// Each of the ten cases has its own test, so correct error bars fail this under once in 1,000 seeds.
#[test]
fn error_bars_hold_with_noise_and_heavy_tails() {
    hard_tables().into_par_iter().for_each(|(name, table, noise)| {
        let spectrum = spectrum_of(&table);
        let is_heavy = ["spikes", "lognormal", "Student's t with 2 degrees"].contains(&name);
        for budget in [256].into_iter().chain(is_heavy.then_some(1000)) {
            // 256 queries too often miss the values that hold the variance, at the rates in the docs.
            let (claimed, refuted) = match (name, budget) {
                ("lognormal", 256) => (0.05, 0.15),
                ("spikes", 256) => (0.08, 0.2),
                _ => (0.01, 0.05),
            };
            let holds = |seed| claims_hold(&table, &spectrum, noise, budget, seed);
            assert!(fails_at_most(claimed, refuted, holds), "{name}, {budget} queries");
        }
    });
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let found = pool.install(|| analyse(64, 8000, 0, unit));
        (polynomial(&found), found.residual, found.coefficient_radius)
    });
    assert_eq!(one, three);
}

#[test]
fn unusable_answers_are_errors() {
    for dim in [4, 40] {
        let message = |answers: &dyn Fn(usize) -> Result<Vec<f64>>| {
            try_analyse(dim, 1000, 0, |points| answers(points.len())).unwrap_err().to_string()
        };
        for value in [f64::NAN, f64::NEG_INFINITY, 1e200] {
            assert!(message(&|len| Ok(vec![value; len])).contains("must be a finite number"));
        }
        assert!(
            message(&|len| Ok((0..len).map(|j| j as f64 * 1e-200).collect())).contains("too small")
        );
        assert!(message(&|_| Ok(vec![1.0])).contains("gave 1 answer for"));
        assert_eq!(message(&|_| Err(Error::external("no licence"))), "no licence");
    }
}

/// Sparse recovery alone takes about 4,600 queries for such a tree, and 4,096 for a junta.
#[test]
fn sparse_boolean_functions_are_exact_within_a_small_budget() -> Result<()> {
    for (class, dim) in [(Class::tree(5), 64), (Class::tree(5), 256), (Class::junta(9), 64)] {
        for seed in (0..8).map(Seed::new) {
            let f = class.random(dim, &mut seed.rng())?;
            let oracle = &mut Metered::new(BlackBox::new(dim, &f));
            let found = Analysis::of(
                oracle,
                Budget::frugal(Some(5000)),
                None,
                RISK,
                seed.child(0),
                &Control::new(),
            )?;
            assert!(Some(polynomial(&found)) == f.polynomial(), "{class} on {dim}");
            assert!(matches!(found.basis, Basis::Recovery { .. }));
            assert!(found.queries == oracle.spent().queries && found.queries <= 5000);
        }
    }
    Ok(())
}

/// It needs more of this budget than derivatives get for an arbitrary function.
#[test]
fn a_flat_junta_gets_most_of_the_budget() -> Result<()> {
    let f = Class::junta(14).random(64, &mut Seed::new(0).rng())?;
    let (oracle, budget) = (&mut BlackBox::new(64, &f), Budget::frugal(Some(1 << 17)));
    let found = Analysis::of(oracle, budget, None, RISK, Seed::new(0), &Control::new())?;
    assert!(Some(polynomial(&found)) == f.polynomial());
    Ok(())
}

#[test]
fn a_noisy_parity_is_found_among_very_many_variables() -> Result<()> {
    for dim in [1000, 2100] {
        let parity = Parity::new((0..dim).step_by(7), false);
        let f = Xor(&parity, KeyedFunction::new(Probability::new(0.05)?, Seed::new(1)));
        let budget = Budget::frugal(Some(if dim > 2048 { 1 << 20 } else { 40_000 }));
        let found = Analysis::of(
            &mut BlackBox::new(dim, f),
            budget,
            None,
            RISK,
            Seed::new(0),
            &Control::new(),
        )?;
        assert_eq!(found.largest(1, 0.0, &Control::new()).unwrap()[0].0, parity.variables());
    }
    Ok(())
}

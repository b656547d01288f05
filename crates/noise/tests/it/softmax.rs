//! Softmax regression against closed forms and planted classifiers.

use hardcase_noise::{FitError, HardCondition, Loss, NoiseMatrix, Softmax};
use ndarray::{Array2, array};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

pub(crate) fn points(rows: usize, columns: usize, rng: &mut Pcg64) -> Array2<f64> {
    Array2::from_shape_simple_fn((rows, columns), || rng.random_range(-1.0..1.0))
}

/// Three classes: the largest of the first three features.
pub(crate) fn planted(x: &Array2<f64>) -> Vec<usize> {
    let largest = |row: ndarray::ArrayView1<f64>| (0..3).max_by(|&a, &b| row[a].total_cmp(&row[b]));
    x.rows().into_iter().filter_map(largest).collect()
}

pub(crate) fn agreement(a: &[usize], b: &[usize]) -> f64 {
    a.iter().zip(b).filter(|(a, b)| a == b).count() as f64 / a.len() as f64
}

#[test]
fn a_saturated_model_has_the_log_odds_of_its_cells() {
    // Labels are 1 in 30% of the rows with x = 0, and in 60% of those with x = 1.
    let x = Array2::from_shape_fn((200, 1), |(row, _)| f64::from(row >= 100));
    let y: Vec<_> = (0..200).map(|row| usize::from(!(30..140).contains(&row))).collect();
    let noise = NoiseMatrix::new(array![[0.9, 0.1], [0.2, 0.8]]).unwrap();
    let clean = [(0.3 - 0.1) / 0.7, (0.6 - 0.1) / 0.7];
    let settings = Softmax { ridge: Some(0.0), tolerance: 1e-7, ..Softmax::default() };
    for (loss, shares) in [
        (Loss::Plain { classes: 2 }, [0.3, 0.6]),
        (Loss::Forward(&noise), clean),
        (Loss::Backward(&noise), clean),
    ] {
        let fit = settings.fit(x.view(), &y, loss).unwrap();
        let (weights, intercepts) = (fit.classifier.weights(), fit.classifier.intercepts());
        for (x, share) in [0.0, 1.0].into_iter().zip::<[f64; 2]>(shares) {
            let odds = intercepts[1] - intercepts[0] + x * (weights[[0, 1]] - weights[[0, 0]]);
            assert!(
                fit.converged && (odds - (share / (1.0 - share)).ln()).abs() < 1e-5,
                "{loss:?}"
            );
        }
    }
}

#[test]
fn corrections_undo_noise_that_misleads_the_plain_loss() {
    let mut rng = Pcg64::seed_from_u64(0);
    let (x, fresh) = (points(10_000, 5, &mut rng), points(2000, 5, &mut rng));
    let noise = NoiseMatrix::pair_flip(3, 0.6).unwrap();
    let y = noise.corrupt(&planted(&x), &mut rng);
    let accuracy = |loss| {
        let fit = Softmax::default().fit(x.view(), &y, loss).unwrap();
        agreement(&fit.classifier.predict(fresh.view()), &planted(&fresh))
    };
    assert!(accuracy(Loss::Plain { classes: 3 }) < 0.5);
    assert!(accuracy(Loss::Forward(&noise)) > 0.95);
    assert!(accuracy(Loss::Backward(&noise)) > 0.9);
}

#[test]
fn units_origins_constants_and_threads_change_nothing() {
    let mut rng = Pcg64::seed_from_u64(0);
    let mut x = points(30_000, 5, &mut rng);
    x.column_mut(4).fill(0.1);
    let y = NoiseMatrix::symmetric(3, 0.2).unwrap().corrupt(&planted(&x), &mut rng);
    let fit = |x: &Array2<f64>, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Softmax::default().fit(x.view(), &y, Loss::Plain { classes: 3 })).unwrap()
    };
    let usual = fit(&x, 1);
    assert_eq!(usual.classifier, fit(&x, 3).classifier);
    let rescaled = &x * &array![1e-60, -1e60, 1.0, 7.0, 0.0] + array![0.0, 0.0, 1e9, 3.0, 5.0];
    let other = fit(&rescaled, 1);
    assert!((usual.loss - other.loss).abs() < 1e-7);
    assert!(
        agreement(&usual.classifier.predict(x.view()), &other.classifier.predict(rescaled.view()))
            > 0.9999
    );
}

#[test]
fn a_disc_needs_degree_two() {
    let unit = points(2000, 2, &mut Pcg64::seed_from_u64(0));
    let y: Vec<_> = unit.rows().into_iter().map(|x| usize::from(x.dot(&x) < 0.6)).collect();
    let x = unit * 50.0 + 1e6;
    let accuracy = |degree| {
        let fit =
            Softmax { degree, ..Softmax::default() }.fit(x.view(), &y, Loss::Plain { classes: 2 });
        agreement(&fit.unwrap().classifier.predict(x.view()), &y)
    };
    assert!(accuracy(1) < 0.7 && accuracy(2) > 0.98);
}

#[test]
fn trouble_is_reported() {
    let x = points(50, 3, &mut Pcg64::seed_from_u64(0));
    let (y, plain, usual) = (planted(&x), Loss::Plain { classes: 3 }, Softmax::default());
    let hurried = Softmax { max_passes: 3, ..usual }.fit(x.view(), &y, plain).unwrap();
    assert!(!hurried.converged && hurried.passes == 3);

    let refusal =
        |settings: Softmax, x: &Array2<f64>, loss| settings.fit(x.view(), &y, loss).unwrap_err();
    let hard = HardCondition::equation_1();
    assert_eq!(refusal(usual, &x, Loss::Backward(hard.matrix())), FitError::Singular);
    assert_eq!(refusal(usual, &(&x * f64::NAN), plain), FitError::NotFinite { column: 0 });
    assert_eq!(refusal(Softmax { degree: 0, ..usual }, &x, plain), FitError::BadSettings);
    assert_eq!(refusal(Softmax { degree: 999, ..usual }, &x, plain), FitError::BadSettings);
    let wide = Array2::ones((x.nrows(), 50));
    assert!(matches!(refusal(Softmax { degree: 9, ..usual }, &wide, plain), FitError::Lift(_)));
    assert!(matches!(
        refusal(usual, &x, Loss::Plain { classes: 2 }),
        FitError::UnknownLabel { .. }
    ));
}

#[test]
fn the_default_penalty_leaves_the_difference_of_two_correlated_features() {
    // Twenty columns share one large part, and the class is the sign of a small difference.
    let mut rng = Pcg64::seed_from_u64(0);
    let x = points(600, 20, &mut rng) * 0.1 + points(600, 1, &mut rng);
    let y: Vec<_> = x.rows().into_iter().map(|x| usize::from(x[0] > x[1])).collect();
    let fit = Softmax::default().fit(x.view(), &y, Loss::Plain { classes: 2 }).unwrap();
    let probabilities = fit.classifier.probabilities(&x.view(), &Default::default()).unwrap();
    let mean = probabilities.chunks(2).zip(&y).map(|(p, &y)| p[y]).sum::<f64>() / 600.0;
    assert!(mean > 0.8, "{mean}");
}

#[test]
fn the_default_penalty_does_as_well_as_the_best_ridge_for_a_sharp_rule_and_for_a_faint_one() {
    let mut rng = Pcg64::seed_from_u64(0);
    let (x, fresh) = (points(500, 30, &mut rng), points(5000, 30, &mut rng));
    for redrawn in [0.0, 0.8] {
        let noise = NoiseMatrix::symmetric(3, redrawn * 2.0 / 3.0).unwrap();
        let [y, truth] = [&x, &fresh].map(|x| noise.corrupt(&planted(x), &mut rng));
        let fresh_loss = |ridge| {
            let settings = Softmax { ridge, ..Softmax::default() };
            let fit = settings.fit(x.view(), &y, Loss::Plain { classes: 3 }).unwrap();
            let p = fit.classifier.probabilities(&fresh.view(), &Default::default()).unwrap();
            -p.chunks(3).zip(&truth).map(|(p, &y)| p[y].ln()).sum::<f64>() / truth.len() as f64
        };
        let ridges = (0..12).map(|step| fresh_loss(Some(0.25_f64.powi(step))));
        let best = ridges.fold(f64::MAX, f64::min);
        assert!(fresh_loss(None) < best + 0.05, "{} against {best}", fresh_loss(None));
    }
}

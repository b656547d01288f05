//! Softmax regression on features with outliers and heavy tails, and what `converged` promises.

use hardcase_core::{Control, Seed};
use hardcase_noise::{Folds, Loss, NoiseEstimate, NoiseMatrix, Softmax};
use ndarray::{Array2, s};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::softmax::{agreement, planted, points};

const TWO_CLASSES: Loss = Loss::Plain { classes: 2 };

/// Two normal clusters, 2 apart in each feature. The classes alternate, and class 0 is the lower.
fn clusters(rows: usize, features: usize, seed: u128) -> (Array2<f64>, Vec<usize>) {
    let mut rng = Seed::new(seed).rng();
    let value = |(row, _)| 2.0 * (row % 2) as f64 + rng.sample::<f64, _>(StandardNormal);
    (Array2::from_shape_fn((rows, features), value), (0..rows).map(|row| row % 2).collect())
}

#[test]
fn one_wild_row_or_cell_on_either_side_costs_nothing() {
    let (x, y) = clusters(2000, 3, 0);
    let (fresh, truth) = clusters(5000, 3, 1);
    let noise = NoiseMatrix::symmetric(2, 0.2).unwrap();
    let noisy = noise.corrupt(&y, &mut Seed::new(2).rng());
    for wild in [-9999.0, 9999.0, -1e9, 1e9, -1e300] {
        for cells in [1, 3] {
            let mut x = x.clone();
            x.slice_mut(s![0, ..cells]).fill(wild);
            for (labels, loss) in [(&y, TWO_CLASSES), (&noisy, Loss::Forward(&noise))] {
                let fit = Softmax::default().fit(x.view(), labels, loss).unwrap();
                assert!(fit.converged && fit.outlying_rows == [0], "{wild} in {cells}, {loss:?}");
                // The best rule has Φ(√3) = 95.8%, and 0.945 is over four standard errors below.
                let accuracy = agreement(&fit.classifier.predict(fresh.view()), &truth);
                assert!(accuracy > 0.945, "{accuracy} with {wild} in {cells}, {loss:?}");
            }
        }
    }
}

#[test]
fn one_wild_cell_does_not_outweigh_a_faint_difference_but_many_are_heeded() {
    // The class is the sign of a small difference between two columns that share a large part.
    let mut rng = Seed::new(0).rng();
    let mut x = points(200, 2, &mut rng) * 0.2 + points(200, 1, &mut rng);
    let y: Vec<_> = x.rows().into_iter().map(|x| usize::from(x[0] > x[1])).collect();
    x[[0, y[0]]] = 1e6;
    let fit = Softmax::default().fit(x.view(), &y, TWO_CLASSES).unwrap();
    assert!(fit.converged && agreement(&fit.classifier.predict(x.view()), &y) > 0.95);

    // A fifth of one column is a sentinel. To use that column would lose a tenth of the rows.
    let (mut x, y) = clusters(2000, 4, 0);
    x.slice_mut(s![..;5, 0]).fill(-9999.0);
    let fit = Softmax::default().fit(x.view(), &y, TWO_CLASSES).unwrap();
    assert!(fit.converged && agreement(&fit.classifier.predict(x.view()), &y) > 0.94);
}

#[test]
fn rows_of_very_different_lengths_are_separated() {
    let mut rng = Seed::new(0).rng();
    let mut x = points(10_000, 10, &mut rng);
    for mut row in x.rows_mut() {
        row *= (3.0 * rng.sample::<f64, _>(StandardNormal)).exp();
    }
    let y = planted(&x);
    let fit = Softmax::default().fit(x.view(), &y, Loss::Plain { classes: 3 }).unwrap();
    assert!(fit.converged && agreement(&fit.classifier.predict(x.view()), &y) > 0.99);
}

#[test]
fn a_wild_row_spoils_neither_a_polynomial_nor_the_noise_estimate() {
    let (mut x, y) = clusters(2000, 3, 0);
    x.row_mut(0).fill(1e9);
    let fit = Softmax { degree: 2, ..Softmax::default() }.fit(x.view(), &y, TWO_CLASSES).unwrap();
    assert!(agreement(&fit.classifier.predict(x.view()), &y) > 0.94);

    let noisy = NoiseMatrix::symmetric(2, 0.2).unwrap().corrupt(&y, &mut Seed::new(2).rng());
    let folds = Folds::new(&noisy, 2, None, Seed::new(3)).unwrap();
    let found =
        NoiseEstimate::from_features(&Softmax::default(), &x.view(), &folds, &Control::new());
    let likely: Vec<_> = found.unwrap().doubts.iter().map(|doubt| doubt.likely).collect();
    assert!(agreement(&likely, &y) > 0.94);
}

#[test]
fn with_a_ridge_a_wild_row_counts_in_full() {
    let (mut x, y) = clusters(2000, 1, 0);
    let fit = |x: &Array2<f64>, first: usize| {
        let settings = Softmax { ridge: Some(2.0 / (2000 - first) as f64), ..Softmax::default() };
        settings.fit(x.slice(s![first.., ..]), &y[first..], TWO_CLASSES).unwrap()
    };
    let without = fit(&x, 1).loss * 1999.0 / 2000.0;
    for distance in [1e6, 1e9] {
        // On its own side the row adds nothing. On the other, it forbids every useful weight.
        for (side, least) in [(-1.0, without), (1.0, std::f64::consts::LN_2 * 1999.0 / 2000.0)] {
            x[[0, 0]] = side * distance;
            let found = fit(&x, 0);
            assert!(found.converged || side > 0.0);
            assert!(
                (found.loss - least).abs() < 0.006 * f64::max(side, 0.001),
                "{} at {side}",
                found.loss
            );
        }
    }
}

#[test]
fn a_small_gradient_alone_is_not_convergence() {
    // The label is whether a job took long. Only its start and end are given, which nearly agree.
    let mut x = points(2000, 2, &mut Seed::new(0).rng());
    let y: Vec<_> = x.column(1).iter().map(|&time| usize::from(time > 0.0)).collect();
    for mut row in x.rows_mut() {
        row[0] *= 1e7;
        row[1] = row[0] + 200.0 * row[1];
    }
    // A score of (end − start)/10 has a loss of 0.083, with the penalty.
    let fit = Softmax { ridge: Some(1e-3), ..Softmax::default() };
    let fit = fit.fit(x.view(), &y, TWO_CLASSES).unwrap();
    assert!(fit.loss < 0.1 || !fit.converged, "converged to {}", fit.loss);
}

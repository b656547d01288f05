//! Noise estimated from noisy labels alone, against planted matrices.
//!
//! An estimate is compared with the matrix that the labels happened to get, so the bounds allow for
//! the method's error and not for sampling error.

use hardcase_core::{Control, Seed};
use hardcase_noise::{
    Counts, Folds, Loss, NoiseEstimate, NoiseMatrix, Shortlists, Signal, Softmax,
};
use ndarray::{Array2, Axis, array};
use rand::RngExt;
use rand_distr::StandardNormal;

/// Standard normal clouds, sorted by class. Class i is moved by `gap` along feature i.
fn clouds(sizes: &[usize], gap: f64) -> (Array2<f64>, Vec<usize>) {
    let truth: Vec<_> = (0..sizes.len()).flat_map(|class| vec![class; sizes[class]]).collect();
    let mut rng = Seed::new(0).rng();
    let mut x =
        Array2::from_shape_simple_fn((truth.len(), sizes.len()), || rng.sample(StandardNormal));
    truth.iter().enumerate().for_each(|(row, &class)| x[[row, class]] += gap);
    (x, truth)
}

fn corrupted(truth: &[usize], noise: &NoiseMatrix) -> Vec<usize> {
    noise.corrupt(truth, &mut Seed::new(1).rng())
}

fn estimate(x: &Array2<f64>, labels: &[usize], originals: Option<&[u32]>) -> NoiseEstimate {
    let classes = labels.iter().max().unwrap() + 1;
    let folds = Folds::new(labels, classes, originals, Seed::new(0)).unwrap();
    NoiseEstimate::from_features(&Softmax::default(), &x.view(), &folds, &Control::new()).unwrap()
}

pub(crate) fn from_probabilities(
    labels: &[usize],
    of: impl Fn(usize, usize) -> f64 + Sync,
) -> NoiseEstimate {
    let fill = |row, place: &mut [f32]| {
        place.iter_mut().enumerate().for_each(|(class, p)| *p = of(row, class) as f32);
        Ok(place.iter().sum())
    };
    let classes = labels.iter().max().unwrap() + 1;
    let read = Shortlists::read(labels, classes, fill, &Control::new()).unwrap();
    NoiseEstimate::from_probabilities(read, &Control::new()).unwrap()
}

pub(crate) fn normals(rows: usize, width: usize) -> Array2<f64> {
    let mut rng = Seed::new(3).rng();
    Array2::from_shape_simple_fn((rows, width), || rng.sample(StandardNormal))
}

/// The average precision with which the doubts rank the rows that are `wrong`.
pub(crate) fn precision(found: &NoiseEstimate, wrong: &[bool]) -> f64 {
    let mut rows = Vec::from_iter(0..wrong.len());
    rows.sort_by(|&a, &b| {
        found.doubts[b].probability_wrong.total_cmp(&found.doubts[a].probability_wrong)
    });
    let ranks = Vec::from_iter((1..).zip(rows).filter(|&(_, row)| wrong[row]));
    (1..).zip(&ranks).map(|(hit, &(rank, _))| f64::from(hit) / f64::from(rank)).sum::<f64>()
        / ranks.len() as f64
}

/// The mean total variation from a row of the estimate to that of the labels' own matrix.
fn error(found: &NoiseEstimate, truth: &[usize], labels: &[usize]) -> f64 {
    let classes = found.matrix.classes();
    let delivered = Counts::from_pairs(classes, truth, labels).matrix().unwrap();
    (&found.matrix.entries() - &delivered.entries()).abs().sum() / 2.0 / classes as f64
}

fn share_restored(found: &NoiseEstimate, truth: &[usize]) -> f64 {
    let right = found.doubts.iter().zip(truth).filter(|&(doubt, &class)| doubt.likely == class);
    right.count() as f64 / truth.len() as f64
}

#[test]
fn planted_noise_and_its_wrong_rows_are_found() {
    let one_way = NoiseMatrix::new(array![[0.6, 0.4], [0.0, 1.0]]).unwrap();
    for (noise, size) in [
        (one_way, 500),
        (NoiseMatrix::pair_flip(5, 0.4).unwrap(), 300),
        (NoiseMatrix::symmetric(5, 0.4).unwrap(), 300),
        (NoiseMatrix::pair_flip(100, 0.2).unwrap(), 40),
    ] {
        let (x, truth) = clouds(&vec![size; noise.classes()], 6.0);
        let labels = corrupted(&truth, &noise);
        let found = estimate(&x, &labels, None);
        assert!(error(&found, &truth, &labels) < 0.06, "{}", found.matrix.entries());
        assert!(share_restored(&found, &truth) > 0.98, "{} classes", noise.classes());
    }
}

#[test]
fn overlap_is_not_taken_for_noise() {
    // The best classifier is wrong on a fifth of these rows.
    let (x, truth) = clouds(&[3000, 1000, 300], 1.5);
    let found = estimate(&x, &truth, None);
    assert!(
        found.may_be_overlap && error(&found, &truth, &truth) < 0.03,
        "{}",
        found.matrix.entries()
    );
    let agreeing = |loss| {
        let predicted =
            Softmax::default().fit(x.view(), &truth, loss).unwrap().classifier.predict(x.view());
        predicted.iter().zip(&truth).filter(|(a, b)| a == b).count() as f64 / truth.len() as f64
    };
    assert!(agreeing(Loss::Forward(&found.matrix)) > agreeing(Loss::Plain { classes: 3 }) - 0.005);
}

#[test]
fn a_weak_signal_is_not_taken_for_a_sure_classifier_under_heavy_noise() {
    for rows in (700..800).step_by(10) {
        // The best classifier is wrong on 44% of these rows.
        let (x, truth) = clouds(&[rows, rows], 0.2);
        let found = estimate(&x, &truth, None);
        assert!(found.may_be_overlap && found.confident_rows == [0, 0], "{rows}");
        assert!(found.doubts.iter().all(|doubt| doubt.probability_wrong < 0.9), "{rows}");
    }
}

#[test]
fn one_way_noise_is_found_where_two_classes_overlap() {
    // The best classifier is wrong on 12% of these rows. A symmetric matrix has an error of 0.2.
    let (x, truth) = clouds(&[2000, 2000], 1.7);
    let labels = corrupted(&truth, &NoiseMatrix::new(array![[0.6, 0.4], [0.0, 1.0]]).unwrap());
    let found = estimate(&x, &labels, None);
    assert!(error(&found, &truth, &labels) < 0.06, "{}", found.matrix.entries());
}

#[test]
fn each_class_keeps_its_own_label_most_often() {
    for rows in 5..50 {
        let (x, truth) = clouds(&[rows, rows], 0.0);
        let matrix = estimate(&x, &truth, None).matrix;
        assert!(matrix.entries().diag().iter().all(|&kept| kept > 0.5 - 1e-9), "{rows}");
    }
}

#[test]
fn copies_of_a_wrong_row_do_not_vouch_for_each_other() {
    // With as many features as this, a classifier can learn every label by heart.
    let (mut x, truth) = clouds(&[60, 60], 8.0);
    let mut rng = Seed::new(2).rng();
    let spare = Array2::from_shape_simple_fn((120, 150), || rng.sample(StandardNormal));
    let repeated = x.select(Axis(1), &[0, 1].repeat(5));
    x = ndarray::concatenate![Axis(1), repeated, spare];
    let labels = corrupted(&truth, &NoiseMatrix::symmetric(2, 0.2).unwrap());
    let rows: Vec<_> = (0..480).map(|row| row % 120).collect();
    let [truth, labels] = [truth, labels].map(|all| all.repeat(4));
    let originals: Vec<_> = rows.iter().map(|&row| row as u32).collect();
    let x = x.select(Axis(0), &rows);
    let [apart, together] = [None, Some(&originals[..])]
        .map(|originals| error(&estimate(&x, &labels, originals), &truth, &labels));
    assert!(together < apart / 2.0, "{apart} and {together}");
}

#[test]
fn probabilities_of_the_noisy_label_give_the_noise() {
    let noise =
        NoiseMatrix::new(array![[0.6, 0.4, 0.0], [0.1, 0.8, 0.1], [0.0, 0.0, 1.0]]).unwrap();
    let (x, truth) = clouds(&[1000; 3], 4.0);
    let labels = corrupted(&truth, &noise);
    // By Bayes' rule, the probabilities of the true class are the softmax of 4x.
    let powers = (x * 4.0).exp();
    let exact = (&powers / &powers.sum_axis(Axis(1)).insert_axis(Axis(1))).dot(&noise.entries());
    let found = from_probabilities(&labels, |row, class| exact[[row, class]]);
    assert!(error(&found, &truth, &labels) < 0.02, "{}", found.matrix.entries());
    assert!(share_restored(&found, &truth) > 0.98);
}

#[test]
fn tiny_classes_and_useless_features_give_no_confident_rows() {
    for (sizes, gap) in [(&[200, 200, 1][..], 6.0), (&[1, 1], 6.0), (&[300, 300], 0.0)] {
        let (x, truth) = clouds(sizes, gap);
        let found = estimate(&x, &truth, None);
        assert!(
            found.confident_rows[sizes.len() - 1] <= 1,
            "{sizes:?}: {:?}",
            found.confident_rows
        );
        assert!(found.doubts.iter().all(|doubt| (0.0..=1.0).contains(&doubt.probability_wrong)));
    }
}

#[test]
fn threads_change_nothing() {
    let (x, truth) = clouds(&[6000; 4], 3.0);
    let labels = corrupted(&truth, &NoiseMatrix::pair_flip(4, 0.3).unwrap());
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| estimate(&x, &labels, None))
    });
    assert!(one == three);
}

#[test]
fn a_curved_boundary_is_not_noise() {
    let x = normals(3000, 2);
    let corner = |row: usize| usize::from(x[[row, 0]] > 0.0 && x[[row, 1]] < 1.0);
    let bands = |row: usize| [0.5, 1.2].partition_point(|&edge| edge < (x[[row, 0]] - 0.5).abs());
    let ring = |row: usize| usize::from(x.row(row).dot(&x.row(row)) > 1.4);
    for class in [&corner as &dyn Fn(usize) -> usize, &bands, &ring] {
        let found = estimate(&x, &Vec::from_iter((0..3000).map(class)), None);
        assert!(found.is_bent && found.flip_rate < 0.005, "{found}");
        assert!(found.doubts.iter().all(|doubt| doubt.probability_wrong < 0.9));
    }
    let truth = Vec::from_iter((0..3000).map(ring));
    let labels = corrupted(&truth, &NoiseMatrix::symmetric(2, 0.1).unwrap());
    let wrong = Vec::from_iter(labels.iter().zip(&truth).map(|(a, b)| a != b));
    assert!(precision(&estimate(&x, &labels, None), &wrong) > 0.9);

    let (x, truth) = clouds(&[1000; 3], 3.0);
    assert!(
        !estimate(&x, &corrupted(&truth, &NoiseMatrix::symmetric(3, 0.2).unwrap()), None).is_bent
    );
}

#[test]
fn flips_that_no_matrix_describes_are_ranked_well_and_sum_to_the_rate() {
    // 7% are of class 1, and flips are commoner near the boundary.
    let x = normals(4000, 1);
    let mut rng = Seed::new(4).rng();
    let flip = |row: usize| 0.4 * (-(x[[row, 0]] - 1.5).powi(2) / 2.0).exp();
    let wrong = Vec::from_iter((0..4000).map(|row| rng.random_bool(flip(row))));
    let labels =
        Vec::from_iter((0..4000).map(|row| usize::from((x[[row, 0]] > 1.5) != wrong[row])));
    let exact =
        |row, class| if (x[[row, 0]] > 1.5) == (class == 1) { 1.0 - flip(row) } else { flip(row) };
    for found in [from_probabilities(&labels, exact), estimate(&x, &labels, None)] {
        assert!(precision(&found, &wrong) > 0.9, "{}", precision(&found, &wrong));
        let sum: f64 = found.doubts.iter().map(|doubt| doubt.probability_wrong).sum();
        assert!((sum - 4000.0 * found.flip_rate).abs() < 0.01);
    }
}

#[test]
fn scores_that_tell_nothing_or_are_swapped_make_no_suspects() {
    let x = normals(2400, 2);
    let chance = |row: usize, column| (1.0 + f64::exp(2.6 - 1.4 * x[[row, column]])).recip();
    let mut rng = Seed::new(5).rng();
    let labels = Vec::from_iter((0..2400).map(|row| usize::from(rng.random_bool(chance(row, 0)))));
    let given = |column, second: usize| {
        from_probabilities(&labels, |row, class| {
            if class == second { chance(row, column) } else { 1.0 - chance(row, column) }
        })
    };
    assert_eq!(given(0, 1).signal, Signal::Present);
    let useless = x.select(Axis(1), &[1]);
    for (found, signal) in [
        (given(1, 1), Signal::Absent),
        (given(0, 0), Signal::Reversed),
        (estimate(&useless, &labels, None), Signal::Absent),
    ] {
        assert_eq!((found.signal, found.flip_rate), (signal, 0.0));
        assert!(found.doubts.iter().all(|doubt| doubt.probability_wrong < 0.01));
    }
}

#[test]
fn a_few_likely_classes_are_enough_among_many() {
    let truth = Vec::from_iter((0..6000).map(|row| row % 300));
    let labels = corrupted(&truth, &NoiseMatrix::symmetric(300, 0.2).unwrap());
    // If all rows were equally sure, overlap would explain the labels as well as flips do.
    let sureness = |row: usize| 0.3 + 0.1 * (row % 7) as f64;
    let found = from_probabilities(&labels, |row, class| {
        if class == truth[row] { sureness(row) } else { (1.0 - sureness(row)) / 299.0 }
    });
    assert!((found.flip_rate - 0.2).abs() < 0.02, "{}", found.flip_rate);
    assert!(share_restored(&found, &truth) > 0.98, "{}", share_restored(&found, &truth));
}

#[test]
fn wide_tables_have_their_wrong_rows_found() {
    // The first has fewer rows than a quarter of its columns, and is fitted in their span.
    for (rows, width) in [(120, 2000), (600, 200)] {
        let truth = Vec::from_iter((0..rows).map(|row| row % 2));
        let mut x = normals(rows, width) + 1e6;
        (0..rows).for_each(|row| {
            x.row_mut(row).iter_mut().step_by(2).for_each(|x| *x += truth[row] as f64)
        });
        let labels = corrupted(&truth, &NoiseMatrix::symmetric(2, 0.15).unwrap());
        let wrong = Vec::from_iter(labels.iter().zip(&truth).map(|(a, b)| a != b));
        assert!(precision(&estimate(&x, &labels, None), &wrong) > 0.95, "{rows}");
    }
}

//! Every bound against the true optimum, which is found in integers by another method.

use hardcase_core::{Control, Seed};
use ndarray::Array2;
use rand::RngExt;
use rand_pcg::Pcg64;

use super::{HalfspaceSearch, strips};
use crate::point_set::PointSet;

/// Whole coordinates, labels and counts.
struct Table {
    points: Array2<f64>,
    labels: Vec<bool>,
    counts: Vec<u64>,
}

impl Table {
    /// Coordinates up to `size`, so that a small size makes ties, repeats and flat subsets.
    fn random(rows: usize, columns: usize, size: i32, rng: &mut Pcg64) -> Self {
        let mut points =
            Array2::from_shape_fn((rows, columns), |_| f64::from(rng.random_range(-size..=size)));
        let (shape, offset) = (rng.random_range(0..8), f64::from(rng.random_range(0..=size / 2)));
        for mut point in points.rows_mut().into_iter().filter(|_| columns > 1) {
            match shape {
                0 => point[1] = 3.0,
                1 => point[1] = 2.0 * point[0] - 1.0,
                2 => point[1] = f64::from(rng.random_bool(0.2)),
                3 => point.mapv_inplace(|x| (x / 4_f64.powi(rng.random_range(0..4))).round()),
                _ => {}
            }
        }
        let flips = [0.0, 0.05, 0.2, 0.5][rng.random_range(0..4)];
        let labels = points
            .rows()
            .into_iter()
            .map(|x| (x.sum() > offset) != rng.random_bool(flips))
            .collect();
        let counts = if rng.random_bool(0.3) { 0..6 } else { 1..2 };
        Self {
            points,
            labels,
            counts: (0..rows).map(|_| rng.random_range(counts.clone())).collect(),
        }
    }

    fn set(&self) -> PointSet<'_> {
        PointSet::new(self.points.view(), &self.labels).unwrap().with_counts(&self.counts).unwrap()
    }

    fn optimum(&self) -> u64 {
        let signed = |row: usize| {
            let sign = if self.labels[row] { 1 } else { -1 };
            let mut z = [0; 5];
            z.iter_mut()
                .zip([1.0].iter().chain(self.points.row(row)))
                .for_each(|(z, &x)| *z = sign * x as i128);
            (z, self.counts[row])
        };
        least_errors(&Vec::from_iter((0..self.labels.len()).map(signed)), self.points.ncols() + 1)
    }
}

/// Every cell of an arrangement has a facet on some row's plane, where one dimension is gone.
fn least_errors(rows: &[([i128; 5], u64)], dimension: usize) -> u64 {
    let on_plane_of = |(normal, _): &([i128; 5], u64)| {
        let k = normal.iter().position(|&x| x != 0).unwrap();
        let (mut sides, mut rest) = ([0, 0], Vec::new());
        for &(z, count) in rows {
            match std::array::from_fn(|j| {
                z[j] * normal[k].abs() - normal[j] * z[k] * normal[k].signum()
            }) {
                [0, 0, 0, 0, 0] => sides[usize::from(z[k] > 0)] += count,
                projected => rest.push((projected, count)),
            }
        }
        sides[0].min(sides[1]) + least_errors(&rest, dimension - 1)
    };
    if dimension == 1 {
        let side = |sign| {
            rows.iter()
                .filter(|(z, _)| z.iter().sum::<i128>().signum() == sign)
                .map(|row| row.1)
                .sum::<u64>()
        };
        return side(1).min(side(-1));
    }
    rows.iter().map(on_plane_of).min().unwrap_or(0)
}

#[test]
fn branching_ends_at_the_true_optimum_of_small_tables() {
    let control = Control::new();
    for index in 0..3000 {
        let mut rng = Seed::new(index).rng();
        let columns = rng.random_range(0..=4);
        let rows = rng.random_range(0..=[8, 30, 20, 12, 9][columns]);
        let table = Table::random(rows, columns, [1, 2, 5, 1000][rng.random_range(0..4)], &mut rng);
        let (set, optimum) = (table.set(), table.optimum());
        let branches = [0, 2, 10_000][index as usize % 3];
        let found =
            HalfspaceSearch { branches, ..HalfspaceSearch::default() }.run(&set, &control).unwrap();
        assert!(found.least_errors <= optimum && optimum <= found.errors, "table {index}");
        assert!(
            branches < 10_000 || found.least_errors == found.errors,
            "table {index}: {found:?}"
        );
        assert_eq!(set.errors(&found.halfspace), found.errors);
        assert_eq!(found.certificate.verify(&set, &control).unwrap(), found.least_errors);
    }
}

#[test]
fn strips_alone_never_pass_the_true_optimum_and_prove_much_of_it() {
    let (control, mut proved, mut optimal) = (Control::new(), 0, 0);
    for index in 0..40 {
        let mut rng = Seed::new(index).rng();
        let table = Table::random(
            rng.random_range(64..100),
            2,
            [3, 1000, 1000][index as usize % 3],
            &mut rng,
        );
        let (set, optimum) = (table.set(), table.optimum());
        let search = HalfspaceSearch::default();
        let (mut standing, frame) = search.start(&set, &control).unwrap();
        standing.offer_halfspace(search.find(&set, &control).unwrap());
        strips::prove(&frame, &mut standing);
        let bound = standing.certificate.verify(&set, &control).unwrap();
        assert!(bound <= optimum, "table {index}");
        (proved, optimal) = (proved + bound, optimal + optimum);
    }
    assert!(4 * proved > optimal, "{proved} of {optimal}");
}

/// Gaussian points with 5% of their labels flipped, after `distort` has changed each row.
fn noisy(
    rows: usize,
    columns: usize,
    distort: impl Fn(&mut [f64], &mut Pcg64),
) -> (Array2<f64>, Vec<bool>) {
    let mut rng = Seed::default().rng();
    let mut points =
        Array2::<f64>::from_shape_fn((rows, columns), |_| rng.sample(rand_distr::StandardNormal));
    let labels = points.column(0).iter().map(|&x| (x > 0.0) != rng.random_bool(0.05)).collect();
    points.rows_mut().into_iter().for_each(|row| distort(row.into_slice().unwrap(), &mut rng));
    (points, labels)
}

/// The share of its errors that the `search` proves.
fn proved_share(search: &HalfspaceSearch, (points, labels): &(Array2<f64>, Vec<bool>)) -> f64 {
    let set = PointSet::new(points.view(), labels).unwrap();
    let found = search.run(&set, &Control::new()).unwrap();
    assert!((found.errors as f64) < 0.07 * set.rows() as f64, "{}", found.errors);
    found.certificate.verify(&set, &Control::new()).unwrap() as f64 / found.errors as f64
}

#[test]
fn most_errors_are_proved_on_gaussian_and_heavy_tailed_points() {
    let search = HalfspaceSearch::default();
    assert!(proved_share(&search, &noisy(100_000, 5, |_, _| {})) >= 0.95);
    let student = |row: &mut [f64], rng: &mut Pcg64| {
        let scale = (3.0 / rng.sample(rand_distr::ChiSquared::new(3.0_f64).unwrap())).sqrt();
        row.iter_mut().for_each(|x| *x *= scale);
    };
    assert!(proved_share(&search, &noisy(40_000, 10, student)) >= 0.8);
}

#[test]
fn units_offsets_outliers_and_rounded_sums_cost_little_of_the_bound() {
    let distortions: [fn(&mut [f64], &mut Pcg64); 5] = [
        |x, _| [x[0], x[1]] = [x[0] * 1e200, x[1] * 1e-200],
        |x, _| x[0] += 1.7e9,
        |x, rng| x[1] *= if rng.random_bool(0.01) { 1e300 } else { 1.0 },
        |x, _| x[2] = x[0] + x[1],
        |x, _| x.iter_mut().for_each(|x| *x = (*x * 10.0).round() / 10.0),
    ];
    for (index, distort) in distortions.into_iter().enumerate() {
        let search = HalfspaceSearch { branches: 32, ..HalfspaceSearch::default() };
        let share = proved_share(&search, &noisy(400, 3, distort));
        assert!(share >= 0.8, "{index}: {share}");
    }
}

#[test]
fn threads_do_not_change_the_result_and_a_cancelled_search_still_answers() {
    let (points, labels) = noisy(600, 8, |_, _| {});
    let set = PointSet::new(points.view(), &labels).unwrap();
    let search = HalfspaceSearch { branches: 40, ..HalfspaceSearch::default() };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| search.run(&set, &Control::new()).unwrap())
    });
    assert!(one == three && !one.was_stopped);

    let cancelled = Control::new();
    cancelled.cancel();
    let early = search.run(&set, &cancelled).unwrap();
    assert!(early.was_stopped && early.errors == set.errors(&early.halfspace));
}

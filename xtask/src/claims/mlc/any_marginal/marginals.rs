//! Points that are hard for softmax regression, with linear classes.

use hardcase_core::{Seed, argmax};
use ndarray::{Array1, Array2, ArrayViewMut1, Axis};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// Changes a Gaussian point. The columns of the matrix span the directions on which its class depends.
type Reshape = fn(ArrayViewMut1<f64>, &Array2<f64>, &mut dyn Rng);

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) name: &'static str,
    reshape: Reshape,
}

pub(super) const GAUSSIAN: Shape = Shape { name: "Gaussian points", reshape: |_, _, _| () };

pub(super) const LENGTHS: Shape = Shape {
    name: "Lognormal lengths, σ = 3",
    reshape: |mut x, _, rng| x *= libm::exp(3.0 * rng.sample::<f64, _>(StandardNormal)),
};

/// Five parts. Each lives on two more axes than the last, and is 30 times smaller.
pub(super) const NESTED: Shape = Shape {
    name: "Nested scales",
    reshape: |mut x, _, rng| {
        let part = rng.random_range(0..5);
        for (axis, x) in x.iter_mut().enumerate() {
            let share = if axis / 2 == part { 1.0 } else { 0.01 * f64::from(axis / 2 < part) };
            *x *= share / 30f64.powi(part as i32);
        }
    },
};

pub(super) const MARGINS: Shape = Shape {
    name: "Margins over six decades",
    reshape: |mut x, relevant, rng| {
        let along = relevant.dot(&x.dot(relevant));
        x.scaled_add(libm::exp10(-6.0 * rng.random::<f64>()) - 1.0, &along);
    },
};

pub(super) const CONE: Shape = Shape {
    name: "A cone of width 10⁻⁵, where all classes meet",
    reshape: |mut x, relevant, _| {
        x *= 1e-5;
        x -= &relevant.dot(&relevant.row(0));
        x[0] += 1.0;
    },
};

/// A tenth of the rows are 0.
pub(super) const SPARSE: Shape = Shape {
    name: "Sparse Cauchy coordinates",
    reshape: |mut x, _, rng| {
        x.mapv_inplace(|x| {
            f64::from(rng.random_bool(0.2)) * x / rng.sample::<f64, _>(StandardNormal)
        });
    },
};

pub(super) const PRESSED: Shape = Shape {
    name: "One side pressed to within 10⁻⁴ of a boundary",
    reshape: |mut x, relevant, _| {
        let margin = x.dot(&relevant.column(0));
        x.scaled_add((1e-4 - 1.0) * margin.max(0.0), &relevant.column(0));
    },
};

pub(super) const WILD_LENGTHS: Shape = Shape {
    name: "Lengths over twelve decades",
    reshape: |mut x, _, rng| x *= libm::exp10(12.0 * rng.random::<f64>()),
};

impl Shape {
    /// Points, and their classes under one column of `weights` for each. They are rotated at random, so that no scale belongs to a column.
    pub(super) fn draw(
        self,
        rows: usize,
        weights: &Array2<f64>,
        seed: Seed,
    ) -> (Array2<f64>, Vec<usize>) {
        let rng = &mut seed.rng();
        let dim = weights.nrows();
        let rotation = orthonormal(gaussian(dim, dim, rng));
        let mut differences = weights - &weights.column(0).insert_axis(Axis(1));
        differences.remove_index(Axis(1), 0);
        let relevant = orthonormal(differences);
        let mut points = gaussian(rows, dim, rng);
        points.rows_mut().into_iter().for_each(|x| (self.reshape)(x, &relevant, rng));
        let scores = points.dot(weights);
        let classes = scores.rows().into_iter().map(|row| argmax(row.iter().copied())).collect();
        (points.dot(&rotation), classes)
    }
}

pub(super) fn gaussian(rows: usize, columns: usize, rng: &mut dyn Rng) -> Array2<f64> {
    Array2::from_shape_simple_fn((rows, columns), || rng.sample(StandardNormal))
}

/// Gram–Schmidt on the columns.
fn orthonormal(mut matrix: Array2<f64>) -> Array2<f64> {
    for j in 0..matrix.ncols() {
        let done = matrix.slice(ndarray::s![.., ..j]);
        let rest: Array1<f64> = &matrix.column(j) - &done.dot(&matrix.column(j).dot(&done));
        matrix.column_mut(j).assign(&(&rest / rest.dot(&rest).sqrt()));
    }
    matrix
}

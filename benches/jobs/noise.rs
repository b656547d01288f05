//! Softmax regression, hull distances, corruption, and reading a table.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::Result;
use hardcase_cube::Seed;
use hardcase_io::{Columns, Input, Table};
use hardcase_noise::{Control, Counts, Loss, NoiseAudit, NoiseMatrix, Softmax};
use ndarray::{Array1, Array2, ArrayView1};
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};

use crate::harness::{Bench, Job, Peer};

const SKLEARN: Peer =
    Peer { name: "scikit-learn", function: "noise.plain", target: 2.0, tolerance: 1e-5 };
const SCIPY: Peer =
    Peer { name: "scipy L-BFGS", function: "noise.forward", target: 2.0, tolerance: 1e-4 };
const LINPROG: Peer =
    Peer { name: "scipy linprog", function: "noise.hull", target: 5.0, tolerance: 1e-7 };
/// The two flip rates are random, and differ by more than this once in 10¹⁵ runs.
const NUMPY: Peer = Peer { name: "numpy", function: "noise.corrupt", target: 5.0, tolerance: 5e-3 };
const PANDAS: Peer =
    Peer { name: "pandas", function: "noise.read_pandas", target: 1.0, tolerance: 1e-6 };
const POLARS: Peer = Peer { name: "polars", function: "noise.read_polars", target: 0.0, ..PANDAS };

pub(crate) fn jobs(bench: &mut Bench) -> Result<()> {
    for (rows, features, classes, raced) in
        [(100_000, 100, 10, true), (20_000, 1001, 3, false), (1000, 20, 2, false)]
    {
        for (name, peer, forward) in [("plain", SKLEARN, false), ("forward", SCIPY, true)] {
            let name = format!("softmax fit, {name}, {rows} × {features}, k = {classes}");
            bench.job(&name, raced.then_some(peer), |job| {
                fit(job, (rows, features), classes, forward)
            })?;
        }
    }
    bench.job("hull distances, dense k = 100", Some(LINPROG), |job| {
        let matrix = dense_matrix(100)?;
        job.share("matrix", &matrix.entries())?;
        job.time(
            || matrix.hull_distances(&Control::new()),
            |rows| rows.unwrap().iter().map(|row| row.distance).collect(),
        )
    })?;
    bench.job("hull verdict, dense k = 1000", None, |job| {
        let matrix = dense_matrix(1000)?;
        job.time(|| NoiseAudit::new(&matrix), |audit| vec![audit.smallest_singular_value()])
    })?;
    for classes in [10, 100] {
        bench.job(&format!("corrupt 10⁶ labels, k = {classes}"), Some(NUMPY), |job| {
            corrupt(job, classes)
        })?;
    }
    for peer in [PANDAS, POLARS] {
        bench.job(&format!("read a 196 MB CSV, beside {}", peer.name), Some(peer), read)?;
    }
    Ok(())
}

/// A random linear teacher under 30% symmetric noise, with scikit-learn's penalty and tolerance.
fn fit(job: Job, shape: (usize, usize), classes: usize, forward: bool) -> Result<()> {
    let mut rng = Seed::new(0).rng();
    let x = normals(shape, &mut rng);
    let scores = x.dot(&normals((shape.1, classes), &mut rng));
    let top = |row: ArrayView1<f64>| (0..classes).max_by(|&a, &b| row[a].total_cmp(&row[b]));
    let noise = NoiseMatrix::symmetric(classes, 0.3)?;
    let labels =
        noise.corrupt(&scores.rows().into_iter().filter_map(top).collect::<Vec<_>>(), &mut rng);
    job.share("x", &x)?;
    share_labels(&job, &labels, &noise)?;

    let loss = if forward { Loss::Forward(&noise) } else { Loss::Plain { classes } };
    let settings =
        Softmax { ridge: Some(1.0 / shape.0 as f64), tolerance: 1e-4, ..Softmax::default() };
    job.time(|| settings.fit(x.view(), &labels, loss), |fit| vec![fit.unwrap().loss])
}

fn corrupt(job: Job, classes: usize) -> Result<()> {
    let (noise, mut rng) = (NoiseMatrix::symmetric(classes, 0.2)?, Seed::new(0).rng());
    let truth: Vec<_> = (0..1_000_000).map(|_| rng.random_range(0..classes)).collect();
    share_labels(&job, &truth, &noise)?;
    job.time(
        || noise.corrupt(&truth, &mut Seed::new(1).rng()),
        |noisy| vec![Counts::from_pairs(classes, &truth, &noisy).flip_rate()],
    )
}

fn read(job: Job) -> Result<()> {
    let path = job.folder().join("table.csv");
    let mut file = BufWriter::new(File::create(&path)?);
    (0..100).try_for_each(|column| write!(file, "x{column},"))?;
    writeln!(file, "label")?;
    for (at, row) in normals((100_000, 100), &mut Seed::new(0).rng()).rows().into_iter().enumerate()
    {
        row.iter().try_for_each(|x| write!(file, "{x},"))?;
        writeln!(file, "{}", at % 10)?;
    }
    file.flush()?;
    job.time(
        || Table::read(Input::open(&path)?, &Columns::default()),
        |table| {
            let table = table.unwrap();
            let sum =
                |column: &hardcase_table::Column| column.numbers().unwrap().iter().sum::<f64>();
            vec![table.features().iter().map(sum).sum()]
        },
    )
}

/// Half the identity, and half a uniformly random distribution in each row.
fn dense_matrix(classes: usize) -> Result<NoiseMatrix> {
    let mut rng = Seed::new(0).rng();
    let random =
        NoiseMatrix::from_weights(Array2::from_shape_simple_fn((classes, classes), || {
            rng.sample(Exp1)
        }))?;
    Ok(NoiseMatrix::from_weights(Array2::<f64>::eye(classes) + random.entries())?)
}

fn normals(shape: (usize, usize), rng: &mut impl Rng) -> Array2<f64> {
    Array2::from_shape_simple_fn(shape, || rng.sample(StandardNormal))
}

fn share_labels(job: &Job, labels: &[usize], noise: &NoiseMatrix) -> Result<()> {
    job.share("y", &Array1::from_iter(labels.iter().map(|&label| label as i64)))?;
    job.share("matrix", &noise.entries())
}

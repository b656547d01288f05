//! Bounds the errors of every halfspace on Gaussian points with 5% of their labels flipped.

use hardcase_core::{Control, Result, Seed};
use hardcase_halfspace::{HalfspaceSearch, PointSet};
use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;

fn main() -> Result<()> {
    let mut rng = Seed::default().rng();
    let points = Array2::<f64>::from_shape_fn((100_000, 5), |_| rng.sample(StandardNormal));
    let labels =
        Vec::from_iter(points.column(0).iter().map(|&x| (x > 0.0) != rng.random_bool(0.05)));
    let set = PointSet::new(points.view(), &labels)?;
    let found = HalfspaceSearch::default().run(&set, &Control::new())?;
    let least = found.certificate.verify(&set, &Control::new())?;
    println!("This halfspace makes {} errors, and none makes fewer than {least}.", found.errors);
    Ok(())
}

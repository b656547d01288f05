//! Estimates an influence to a stated accuracy, and reads the cost off the meter.

use hardcase_query::cube::{Class, Seed, Uniform};
use hardcase_query::{
    ExampleOracle, MembershipOracle, Metered, Result, Risk, Target, Tolerance, bounds,
};

fn main() -> Result<()> {
    let seed = Seed::new(1);
    let junta = Class::junta(3).random(64, &mut seed.rng())?;
    let variable = junta.variables()[0];
    let mut oracle = Metered::new(Target::new(Uniform(64), junta, seed.child(0)));

    let count = bounds::hoeffding_samples(Tolerance::new(0.01)?, Risk::new(1e-6)?);
    let (mut points, labels) = oracle.draw(count)?.into_parts();
    points.flip(variable);
    let influence = oracle.query(&points)?.distance(&labels) as f64 / count as f64;
    println!("variable {variable} has influence {influence:.3} ± 0.01, from {:?}", oracle.spent());
    Ok(())
}

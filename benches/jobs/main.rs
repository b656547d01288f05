//! Every timed job. `cargo xtask bench` runs them under criterion, and `--peers` races them.

mod cube;
mod gaussian;
mod harness;
mod noise;
mod queries;
mod reduce;
mod search;

fn main() -> anyhow::Result<()> {
    let mut bench = harness::Bench::from_env()?;
    cube::jobs(&mut bench)?;
    search::jobs(&mut bench)?;
    noise::jobs(&mut bench)?;
    reduce::jobs(&mut bench)?;
    gaussian::jobs(&mut bench)?;
    queries::jobs(&mut bench)?;
    bench.finish()
}

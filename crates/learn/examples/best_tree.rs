//! Recovers a planted decision tree from noisy examples, by exact search.

use hardcase_learn::Search;
use hardcase_query::cube::{Class, Probability, Seed, Uniform};
use hardcase_query::{ExampleOracle, NoisyExamples, Result};

fn main() -> Result<()> {
    let (class, dim, seed) = (Class::tree(3), 50, Seed::new(1));
    let planted = class.random(dim, &mut seed.rng())?;
    let sample = NoisyExamples::new(Uniform(dim), &planted, Probability::new(0.1)?, seed.child(0))
        .draw(2000)?;
    let best = Search::new(class).best(&sample)?;
    println!("{}\n", best.concept);
    println!("{} errors; the planted tree makes {}", best.standing.errors, sample.errors(&planted));
    Ok(())
}

//! Recovers a planted decision tree from noisy examples, by exact search.

use hardcase_core::{Result, Seed};
use hardcase_cube::{Batch, Bits, Class, Function, Sample};
use hardcase_search::Search;

fn main() -> Result<()> {
    let (class, dim, rows) = (Class::tree(3), 50, 2000);
    let rng = &mut Seed::new(1).rng();
    let planted = class.random(dim, rng)?;
    let points = Batch::uniform(dim, rows, rng);
    let mut labels = planted.eval(&points);
    labels ^= &Bits::from_ones(rows, (0..rows).step_by(10));
    let sample = Sample::new(points, labels);

    let best = Search::new(class).best(&sample)?;
    println!("{}\n", best.concept);
    println!("{} errors; the planted tree makes {}", best.standing.errors, sample.errors(&planted));
    Ok(())
}

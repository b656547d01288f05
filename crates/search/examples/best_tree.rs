//! Recovers a planted decision tree from noisy examples, by exact search.

use hardcase_search::cube::{Batch, Bits, Class, Function, Sample};
use hardcase_search::{Control, Result, Search, Seed};

fn main() -> Result<()> {
    let (class, dim, rows) = (Class::tree(3), 50, 2000);
    let rng = &mut Seed::new(1).rng();
    let planted = class.random(dim, rng)?;
    let points = Batch::uniform(dim, rows, rng);
    let mut labels = planted.eval(&points);
    labels ^= &Bits::from_ones(rows, (0..rows).step_by(10));
    let sample = Sample::new(points, labels);

    let best = Search::new(class).best(&sample, &Control::new())?;
    println!("{best}\nThe planted tree makes {}.", sample.errors(&planted));
    Ok(())
}

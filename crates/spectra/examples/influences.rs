//! Finds the few inputs that matter to a function of a thousand, from queries alone.

use hardcase_cube::{Class, Seed};
use hardcase_query::{BlackBox, Control, Result, Risk};
use hardcase_spectra::{Analysis, Budget};

fn main() -> Result<()> {
    let (dim, seed) = (1000, Seed::new(1));
    let mut oracle = BlackBox::new(dim, Class::tree(3).random(dim, &mut seed.rng())?);
    let found = Analysis::of(
        &mut oracle,
        Budget::frugal(Some(100_000)),
        None,
        Risk::new(0.01)?,
        seed,
        &Control::new(),
    )?;
    for (input, influence) in found.influences.iter().enumerate() {
        if influence.value > 0.0 {
            println!("x{input}: {:.3} ± {:.3}", influence.value, influence.radius);
        }
    }
    println!("from {} queries", found.queries);
    Ok(())
}

//! Plants a random depth-3 tree and prints its rules, influences and Fourier coefficients.

use hardcase_cube::{Class, Result, Seed, TruthTable};

fn main() -> Result<()> {
    let dim = 6;
    let tree = Class::tree(3).random(dim, &mut Seed::new(1).rng())?;
    let table = TruthTable::of(dim, &tree)?;
    println!("{tree}\n\ninfluences: {:?}", table.influences());
    for (set, coefficient) in table.spectrum().terms() {
        let variables: Vec<usize> = (0..dim).filter(|i| set >> i & 1 == 1).collect();
        println!("{coefficient:+.4} on {variables:?}");
    }
    Ok(())
}

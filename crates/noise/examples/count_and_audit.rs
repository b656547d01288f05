//! Counts the paper's hard matrix from more and more labels, and audits each estimate.
//!
//! An estimate is never exactly a mixture, but its distance stays at the floor that sampling
//! error explains. An invertible matrix leaves that floor behind.

use hardcase_noise::{Control, Counts, HardCondition, NoiseAudit, NoiseMatrix};
use rand::SeedableRng;
use rand_pcg::Pcg64;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rng = Pcg64::seed_from_u64(0);
    let hard = HardCondition::equation_1().matrix().clone();
    for (name, noise) in [("hard", hard), ("symmetric", NoiseMatrix::symmetric(3, 0.55)?)] {
        for labels in [300, 30_000, 3_000_000] {
            let truth: Vec<_> = (0..labels).map(|row| row % 3).collect();
            let counts = Counts::from_pairs(3, &truth, &noise.corrupt(&truth, &mut rng));
            let audit = NoiseAudit::of_counts(&counts, &mut rng, &Control::new())?;
            let floor = audit.floor.ok_or("a small matrix always has a floor")?;
            let distance = audit.hull[floor.class].distance;
            println!("{name:9} {labels:7} labels: distance {distance:.4}, floor {:.4}", floor.high);
        }
    }
    Ok(())
}

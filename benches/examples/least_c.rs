//! The least c at which the testable learner of halfspaces accepts Gaussian points, whatever their
//! labels: `least_c DIMENSION EPSILON C`.
//!
//! It starts from the given c, and raises it by a tenth until each kind of labels is accepted.

use std::f64::consts::PI;

use anyhow::{Context, Result};
use hardcase_core::{Probability, Seed, mix};
use hardcase_cube::Bits;
use hardcase_gaussian::halfspaces::{FlipOrder, Flips, HalfspaceInstance, StandardGaussian};
use hardcase_halfspace::testable::{HalfspaceTester, TestedHalfspace};
use hardcase_query::{NoisyExamples, Predictor, Promise, Vectors};

/// Labels that are not a halfspace with flips in one stretch.
struct Labels(fn(&[f64]) -> bool);

impl Predictor<Vectors> for Labels {
    fn predict(&self, points: &Vectors) -> hardcase_query::Result<Bits> {
        Ok(points.rows().map(self.0).collect())
    }
}

/// A coin of this `bias`, fixed by the point.
fn coin(x: &[f64], bias: f64) -> bool {
    (mix(x[0].to_bits()) as f64) < bias * u64::MAX as f64
}

fn square(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

const FUNCTIONS: [(&str, Labels); 20] = [
    ("a parity of two signs", Labels(|x| x[0] * x[1] > 0.0)),
    ("a parity of all signs", Labels(|x| x.iter().product::<f64>() > 0.0)),
    ("a majority of three signs", Labels(|x| x[..3].iter().filter(|&&x| x > 0.0).count() > 1)),
    ("a ball", Labels(|x| square(x) < x.len() as f64)),
    ("a ball off the centre", Labels(|x| square(x) - 2.0 * x[0] < x.len() as f64)),
    ("a slab", Labels(|x| x[0].abs() < 0.674)),
    ("wide stripes", Labels(|x| (2.0 * x[0]).sin() > 0.0)),
    ("thin stripes", Labels(|x| (20.0 * x[0]).sin() > 0.0)),
    ("six sectors", Labels(|x| (3.0 * x[1].atan2(x[0])).sin() > 0.0)),
    ("a spiral", Labels(|x| (x[1].atan2(x[0]) + PI * x[0].hypot(x[1])).sin() > 0.0)),
    ("a parabola", Labels(|x| x[0] > x[1] * x[1] - 0.7)),
    ("the third Hermite polynomial", Labels(|x| x[0].powi(3) > 3.0 * x[0])),
    ("two halfspaces intersected", Labels(|x| x[0] > -0.5 && x[1] > -0.5)),
    ("one of two halfspaces, by a coin", Labels(|x| x[1 + usize::from(coin(x, 0.5))] > 0.0)),
    ("one of two halfspaces, by length", Labels(|x| x[usize::from(square(x) > 4.0)] > 0.0)),
    ("a steep logistic model", Labels(|x| coin(x, 1.0 / (1.0 + (-3.0 * x[1]).exp())))),
    ("a flat logistic model", Labels(|x| coin(x, 1.0 / (1.0 + (-x[1]).exp())))),
    ("coins on one side", Labels(|x| x[1] > 0.0 && coin(x, 0.5))),
    ("coins on short points", Labels(|x| (x[1] > 0.0) != (square(x) < 4.0 && coin(x, 0.5)))),
    ("biased coins", Labels(|x| coin(x, 0.25))),
];

/// Halfspaces with 15% to 50% of their labels flipped. A lower rate needs next to no proof.
fn flipped() -> Vec<HalfspaceInstance> {
    use FlipOrder::{ByAngle, ByDiagonal, ByDistance, ByMargin};
    let mut all = Vec::new();
    for (rate, offset) in [(0.15, 0.0), (0.25, 0.0), (0.25, 0.7), (0.35, 0.0), (0.5, 0.0)] {
        let mut flips = vec![Flips::random(rate)];
        for order in [ByDistance, ByMargin, ByAngle, ByDiagonal] {
            for (depth, density) in [(0.0, 0.5), (0.0, 1.0), (0.4, 0.75), (1.0, 1.0)] {
                flips.push(Flips { order, depth, mass: rate / density, density });
            }
        }
        let instance = |flips| HalfspaceInstance { flips, offset, ..Default::default() };
        all.extend(flips.into_iter().map(instance));
    }
    all
}

fn main() -> Result<()> {
    let word = |at| std::env::args().nth(at).context("expected DIMENSION EPSILON C");
    let (dim, epsilon, mut c): (usize, f64, f64) =
        (word(1)?.parse()?, word(2)?.parse()?, word(3)?.parse()?);
    let mut kinds = 0;
    let mut settle =
        |name: &str, run: &dyn Fn(HalfspaceTester, Seed) -> Result<TestedHalfspace>| {
            kinds += 1;
            while !run(HalfspaceTester(Promise::new(c, epsilon, 0.1)?), Seed::new(kinds))?.accepted
            {
                println!("Rejected at c = {c:.1}: {}", name.replace('\n', " "));
                c += 0.1;
            }
            anyhow::Ok(())
        };
    for instance in flipped().into_iter().rev() {
        settle(&instance.to_string(), &|tester, seed| {
            let mut trial = instance.build(dim, seed.child(0))?;
            Ok(tester.run(&mut *trial.oracle, seed.child(1))?)
        })?;
    }
    for (name, labels) in FUNCTIONS {
        settle(name, &|tester, seed| {
            let (points, labels) = (StandardGaussian(dim), Labels(labels.0));
            let mut examples =
                NoisyExamples::new(points, labels, Probability::new(0.0)?, seed.child(0));
            Ok(tester.run(&mut examples, seed.child(1))?)
        })?;
    }
    println!("All {kinds} kinds of labels were accepted at c = {c:.1} or less.");
    Ok(())
}

//! Definition 5.2 with base distributions that are not combs.

use std::ops::RangeInclusive;

use hardcase_gaussian::noise::HardCondition;
use hardcase_gaussian::{Bases, Draw, Family, HiddenDirection, Polynomials, Seed, Wide};
use rand::{Rng, RngExt};

use crate::assert_mean;

/// Half of the mass is uniform on [3, 4]. The rest is on one interval of the first class, or two of the second.
#[derive(Clone)]
struct Slabs;

impl Bases for Slabs {
    fn count(&self) -> usize {
        2
    }

    fn intervals(&self, base: usize) -> Vec<RangeInclusive<f64>> {
        if base == 0 { vec![-0.5..=0.5] } else { vec![-2.0..=-1.0, 1.0..=2.0] }
    }

    fn window(&self) -> RangeInclusive<f64> {
        -2.5..=2.5
    }

    fn margin(&self) -> Wide {
        0.2.into()
    }

    fn inner_mass(&self) -> Wide {
        0.5.into()
    }

    fn draw(&self, base: usize, rng: &mut impl Rng) -> Draw {
        let inner = rng.random();
        let own = self.intervals(base).swap_remove(rng.random_range(0..=base));
        Draw { position: rng.random_range(if inner { own } else { 3.0..=4.0 }), inner }
    }
}

#[test]
fn any_base_distributions_can_be_sampled_and_classified() {
    let family = Family::new(HardCondition::equation_1(), Slabs).unwrap();
    let source = HiddenDirection::random(family.clone(), 4, Seed::new(1)).unwrap();
    let sample = source.sample(Seed::new(2), 0..50_000).unwrap();
    assert_eq!(source.truth().predict(sample.points.view()), sample.truth);
    assert_mean(sample.truth.iter().zip(&sample.labels).map(|(f, y)| f != y), family.opt());

    let linear = Polynomials::new(&family).lift(source.direction().unwrap()).unwrap();
    assert_eq!(
        linear.predict(linear.map().lift(sample.points.view()).unwrap().view()),
        sample.truth
    );
    assert!(Family::new(HardCondition::theorem_6_2(4, 0.02).unwrap(), Slabs).is_err());
}

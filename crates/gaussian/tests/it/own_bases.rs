//! Definition 5.2 with base distributions that are not combs.

use std::ops::RangeInclusive;

use hardcase_gaussian::noise::HardCondition;
use hardcase_gaussian::{
    Bases, Draw, HiddenDirection, HiddenFamily, Integrable, Mixtures, Polynomials, Preset, Seed,
    Wide,
};
use ndarray::Array2;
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
    let family = HiddenFamily::new(HardCondition::equation_1(), Slabs).unwrap();
    let source = HiddenDirection::random(family.clone(), 4, Seed::new(1)).unwrap();
    let sample = source.sample(Seed::new(2), 0..50_000).unwrap();
    assert_eq!(source.truth().predict(sample.points.view()), sample.truth);
    assert_mean(sample.truth.iter().zip(&sample.labels).map(|(f, y)| f != y), family.opt());

    let linear = Polynomials::new(&family).lift(source.direction().unwrap()).unwrap();
    assert_eq!(
        linear.predict(linear.map().lift(sample.points.view()).unwrap().view()),
        sample.truth
    );
    assert!(HiddenFamily::new(HardCondition::theorem_6_2(4, 0.02).unwrap(), Slabs).is_err());
}

/// Sound mixtures, passed on through the traits with one slip.
struct Slipped(Mixtures, &'static str);

impl Bases for Slipped {
    fn count(&self) -> usize {
        2
    }

    fn intervals(&self, base: usize) -> Vec<RangeInclusive<f64>> {
        self.0.intervals(if self.1 == "overlap" { 0 } else { base })
    }

    fn window(&self) -> RangeInclusive<f64> {
        self.0.window()
    }

    fn margin(&self) -> Wide {
        self.0.margin()
    }

    fn inner_mass(&self) -> Wide {
        if self.1 == "inner_mass" { 0.5.into() } else { self.0.inner_mass() }
    }

    fn draw(&self, base: usize, rng: &mut impl Rng) -> Draw {
        self.0.draw(if self.1 == "outside its support" { 0 } else { base }, rng)
    }
}

impl Integrable for Slipped {
    fn hermite(&self, degree: usize) -> Array2<Wide> {
        self.0.hermite(degree).mapv(|mean| if self.1 == "hermite" { mean * 0.5 } else { mean })
    }

    fn chi(&self) -> Array2<Wide> {
        self.0.chi().mapv(|chi| if self.1 == "chi" { Wide::ZERO } else { chi })
    }

    fn envelope(&self, base: usize) -> f64 {
        if self.1 == "envelope" { 1.0 } else { self.0.envelope(base) }
    }

    fn mean(&self, base: usize, breaks: &[f64], f: impl Fn(f64) -> f64) -> f64 {
        self.0.mean(base, breaks, f)
    }
}

fn slipped(slip: &'static str) -> hardcase_gaussian::Result<HiddenFamily<Slipped>> {
    let sound = Preset::Slabs.instance().family().bases().mixtures().unwrap().clone();
    HiddenFamily::new(HardCondition::equation_1(), Slipped(sound, slip))
}

#[test]
fn bases_given_as_code_are_cross_checked() {
    assert!(slipped("none").unwrap().correlation().certificate(100, 0.01).is_some());
    for slip in ["overlap", "inner_mass", "outside its support", "hermite", "chi", "envelope"] {
        let refusal =
            slipped(slip).and_then(|family| family.bases().check_integrals()).unwrap_err();
        assert!(refusal.to_string().contains(slip), "{refusal}");
    }
}

#[test]
#[should_panic(expected = "no certificate can be given")]
fn wrong_integrals_give_no_certificate() {
    slipped("hermite").unwrap().correlation();
}

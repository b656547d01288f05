//! Cross-checks of base distributions that are given as code.

use hardcase_core::{Risk, Seed, bounds};

use super::{Bases, Draw, Integrable};
use crate::{Error, Result, hermite};

/// Draws from each base distribution. They show an error of about 0.03 in a probability.
const DRAWS: usize = 20_000;
/// Coefficients up to this degree are integrated again. The later ones are held to the envelope.
const DEGREE: usize = 32;
/// The rounding error allowed in a position, or in an integral relative to its envelope.
const SLACK: f64 = 1e-6;

fn ensure(holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
    let refusal = || Error::data(format!("the base distributions are inconsistent: {}", cause()));
    if holds { Ok(()) } else { Err(refusal()) }
}

fn draws(bases: &(impl Bases + ?Sized), base: usize) -> Vec<Draw> {
    let mut rng = Seed::new(0).rng();
    (0..DRAWS).map(|_| bases.draw(base, &mut rng)).collect()
}

/// Whether the share of draws with some property agrees with its stated probability.
fn agrees(draws: &[Draw], has: impl Fn(&Draw) -> bool, probability: f64) -> bool {
    let share = draws.iter().filter(|draw| has(draw)).count() as f64 / DRAWS as f64;
    (share - probability).abs() <= bounds::hoeffding_radius(DRAWS, Risk::constant(1e-12))
}

pub(super) fn supports(bases: &(impl Bases + ?Sized)) -> Result<()> {
    let window = bases.window();
    let mut all: Vec<_> = (0..bases.count()).flat_map(|base| bases.intervals(base)).collect();
    all.sort_by(|a, b| a.start().total_cmp(b.start()));
    for interval in &all {
        let is_inside = window.contains(interval.start()) && window.contains(interval.end());
        ensure(is_inside, || format!("the interval {interval:?} leaves the window {window:?}"))?;
    }
    for pair in all.windows(2) {
        let are_apart = pair[0].end() <= pair[1].start();
        ensure(are_apart, || format!("the intervals {:?} and {:?} overlap", pair[0], pair[1]))?;
    }
    for base in 0..bases.count() {
        let intervals = bases.intervals(base);
        let draws = draws(bases, base);
        for &Draw { position, inner } in &draws {
            let is_placed = match inner {
                true => intervals
                    .iter()
                    .any(|own| (own.start() - SLACK..=own.end() + SLACK).contains(&position)),
                false => position <= *window.start() || position >= *window.end(),
            };
            ensure(is_placed, || format!("base {base} drew {position}, outside its support"))?;
        }
        let mass_agrees = agrees(&draws, |draw| draw.inner, bases.inner_mass().to_f64());
        ensure(mass_agrees, || format!("the draws of base {base} contradict `inner_mass`"))?;
    }
    Ok(())
}

pub(super) fn integrals(bases: &(impl Integrable + ?Sized)) -> Result<()> {
    let stated = bases.hermite(2 * DEGREE);
    let chi = bases.chi();
    let (low, high) = bases.window().into_inner();
    let grid = Vec::from_iter((-40..=40).map(|step| f64::from(step) / 4.0));
    let mean = |base, cuts: &[f64], f: &dyn Fn(f64) -> f64| {
        let mut breaks = [&grid, cuts].concat();
        breaks.sort_by(f64::total_cmp);
        bases.mean(base, &breaks, f)
    };
    for base in 0..bases.count() {
        let contradicts = |name: &str| format!("`{name}` contradicts `mean` for base {base}");
        let draws = draws(bases, base);
        for cut in draws.iter().take(32).map(|draw| draw.position) {
            let below = mean(base, &[cut], &|z| f64::from(z <= cut));
            ensure(agrees(&draws, |draw| draw.position <= cut, below), || contradicts("draw"))?;
        }
        let envelope = mean(base, &[], &|z| libm::exp(z * z / 4.0));
        let slack = SLACK * envelope;
        ensure(bases.envelope(base) >= envelope - slack, || contradicts("envelope"))?;
        let mut squares = 0.0;
        for (t, coefficient) in stated.row(base).iter().map(|c| c.to_f64()).enumerate() {
            let is_right = t > DEGREE
                || (coefficient - mean(base, &[], &|z| hermite::at(z, t))).abs() <= slack;
            ensure(is_right && coefficient.abs() <= envelope + slack, || contradicts("hermite"))?;
            squares += coefficient * coefficient;
        }
        // Bessel's inequality.
        ensure(chi[[base, base]].to_f64() + 1.0 >= squares - slack, || contradicts("chi"))?;
        for t in 0..=4 {
            let outside = |z: f64| if z < low || z > high { hermite::at(z, t) } else { 0.0 };
            let gap = mean(base, &[low, high], &outside) - mean(0, &[low, high], &outside);
            ensure(gap.abs() <= slack, || format!("bases 0 and {base} differ outside the window"))?;
        }
    }
    Ok(())
}

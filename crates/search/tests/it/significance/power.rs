//! Power, beside a scan by Pearson's chi-square with Bonferroni's correction.

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::*;

const ROWS: usize = 2000;
const COLUMNS: usize = 20;
const TRIALS: u64 = 60;
/// The odds ratios of the effect.
const ODDS_RATIOS: [f64; 8] = [1.5, 2.0, 3.0, 4.0, 6.0, 10.0, 20.0, 40.0];
/// A *clear* effect is one that the scan puts a thousand times below the level. This share of them may
/// be missed, unless both the cases and the exposure are rare.
const MISSED: f64 = 0.02;

/// An effect of columns 0 and 1.
struct Scenario {
    name: &'static str,
    /// Their minor allele frequency.
    frequency: f64,
    is_exposed: fn(&[u8]) -> bool,
    /// Whether column 2 has a stronger effect of its own.
    has_rival: bool,
    /// With 2% cases, the share of the scan's clear effects that may be missed, as the docs state it.
    missed_if_rare: f64,
}

const SCENARIOS: [Scenario; 4] = [
    Scenario {
        name: "interaction",
        frequency: 0.5,
        is_exposed: |x| (x[0] + x[1]) % 2 == 1,
        has_rival: false,
        missed_if_rare: MISSED,
    },
    Scenario {
        name: "rare exposure",
        frequency: 0.02,
        is_exposed: |x| x[0] > 0,
        has_rival: false,
        missed_if_rare: 0.08,
    },
    Scenario {
        name: "rare pair",
        frequency: 0.12,
        is_exposed: |x| x[0] > 0 && x[1] > 0,
        has_rival: false,
        missed_if_rare: 0.19,
    },
    Scenario {
        name: "beside a stronger effect",
        frequency: 0.5,
        is_exposed: |x| (x[0] + x[1]) % 2 == 1,
        has_rival: true,
        missed_if_rare: MISSED,
    },
];

impl Scenario {
    /// The rows of a study with about this share of cases.
    fn draw(&self, cases: f64, odds_ratio: f64, seed: Seed) -> Rows {
        let rng = &mut seed.rng();
        let frequencies = Vec::from_iter((0..COLUMNS).map(|c| match c {
            0 | 1 => self.frequency,
            2 => 0.3,
            _ => rng.random_range(0.02..0.5),
        }));
        let mut rows =
            Rows::draw(ROWS, || (frequencies.iter().map(|&f| genotype(f, rng)).collect(), 0, 0));
        let odds = |x: &Vec<u8>| {
            let rival = if self.has_rival && x[2] > 0 { 2.0 * odds_ratio } else { 1.0 };
            rival * if (self.is_exposed)(x) { odds_ratio } else { 1.0 }
        };
        let odds: Vec<f64> = rows.features.iter().map(odds).collect();
        let risks = |base: f64| odds.iter().map(move |odds| base * odds / (1.0 + base * odds));
        let base =
            hardcase_core::bisect(0.0..1.0, |base| risks(base).sum::<f64>() < cases * ROWS as f64);
        rows.labels = risks(base).map(|risk| rng.random_bool(risk).into()).collect();
        rows
    }
}

/// The scan's least corrected p-value for a `pair` of columns and for each of the two.
fn scan(rows: &Rows, pair: &[usize]) -> f64 {
    let rate = f64::from(rows.labels.iter().sum::<u32>()) / ROWS as f64;
    let p_value = |columns: &[usize]| {
        let mut cells = [[0.0; 2]; 9];
        for (x, &label) in rows.features.iter().zip(&rows.labels) {
            cells[columns.iter().fold(0, |cell, &c| 3 * cell + usize::from(x[c]))]
                [label as usize] += 1.0;
        }
        let cells = cells.iter().filter(|[controls, cases]| controls + cases > 0.0);
        let term = |[controls, cases]: &[f64; 2]| {
            (cases - rate * (controls + cases)).powi(2) / ((controls + cases) * rate * (1.0 - rate))
        };
        ChiSquared::new(cells.clone().count() as f64 - 1.0).unwrap().sf(cells.map(term).sum())
    };
    let sets = (COLUMNS + COLUMNS * (COLUMNS - 1) / 2) as f64;
    sets * [&pair[..1], &pair[1..], pair].into_iter().map(p_value).fold(1.0, f64::min)
}

#[test]
fn what_a_chi_square_scan_puts_far_below_the_level_is_found() {
    for scenario in &SCENARIOS {
        for cases in [0.02, 0.1, 0.5] {
            let mut curves = String::new();
            let (mut clear, mut missed) = (0, 0);
            for odds_ratio in ODDS_RATIOS {
                let trial = |trial| {
                    let rows = scenario.draw(
                        cases,
                        odds_ratio,
                        Seed::new(odds_ratio.to_bits().into()).child(trial),
                    );
                    let found = rows.test(Class::junta(2));
                    let top = found.top.iter().filter(|_| found.structure);
                    let findings = found.findings.iter().map(|set| &set.candidate);
                    let mut named = findings.chain(top.map(|tested| &tested.candidate));
                    (
                        scan(&rows, &[0, 1]),
                        named.any(|concept| concept.columns.iter().all(|&c| c < 2)),
                    )
                };
                let trials: Vec<(f64, bool)> = (0..TRIALS).into_par_iter().map(trial).collect();
                let count = |holds: fn(&&(f64, bool)) -> bool| trials.iter().filter(holds).count();
                curves +=
                    &format!(" {}/{}", count(|trial| trial.1), count(|trial| trial.0 <= LEVEL));
                clear += count(|trial| trial.0 <= LEVEL / 1000.0);
                missed += count(|trial| trial.0 <= LEVEL / 1000.0 && !trial.1);
            }
            let what = format!("{}, {cases} cases", scenario.name);
            println!("{what}, ours/scan of {TRIALS}:{curves}");
            assert!(clear >= 20, "{what}: only {clear} effects are clear");
            let rate = if cases < 0.1 { scenario.missed_if_rare } else { MISSED };
            // A case with few clear effects would pass the binomial bound too easily.
            assert!(missed as f64 <= 2.5 * rate * clear as f64, "{what}: {missed} of {clear}");
            assert_at_most(rate, missed as u64, clear as u64, &format!("{what}, missed"));
        }
    }
}

/// The scan's lead on rare classes is not real power: there, its own false alarms pass the level.
#[test]
fn the_scan_is_not_valid_on_a_rare_class() {
    let noise = |seed| SCENARIOS[2].draw(0.02, 1.0, seed);
    let pairs = || hardcase_core::counting::subsets(COLUMNS, 2);
    let alarms = count(200, |seed| {
        let rows = noise(seed);
        pairs().any(|pair| scan(&rows, &pair) <= LEVEL)
    });
    println!("the scan on noise with 2% cases: {alarms} of 200");
    assert!(alarms > 40);
    assert_at_most(
        LEVEL,
        count(200, |seed| noise(seed).test(Class::junta(2)).structure),
        200,
        "ours",
    );
}

//! Copied noise against independent rows that happen to repeat.

use super::*;

fn is_plain_structure(found: &Significance) -> bool {
    found.structure && found.p_value_if_copies.is_none_or(|p| p.get() <= LEVEL)
}

/// How many times a row appears, given its class and its place among the originals.
type Copying = fn(u32, usize, &mut dyn Rng) -> usize;

const COPYINGS: [(&str, Copying); 7] = [
    ("pasted twice", |_, _, _| 2),
    ("pasted ten times", |_, _, _| 10),
    ("bootstrapped", |_, _, rng| (0..100).filter(|_| rng.random_bool(0.01)).count()),
    ("bootstrapped to five times the size", |_, _, rng| {
        (0..100).filter(|_| rng.random_bool(0.05)).count()
    }),
    ("oversampled", |class, _, rng| if class == 1 { rng.random_range(5..15) } else { 1 }),
    ("a few rows copied very often", |_, row, _| if row < 4 { 150 } else { 1 }),
    ("copied unevenly", |_, _, rng| (1.0 / rng.random_range(0.004..1.0)) as usize),
];

/// Columns, their levels, and the rows before copying. Two originals are equal by chance in under 1%
/// of these tables, so equal rows nearly always agree.
const SHAPES: [(usize, u8, usize); 3] = [(5, 20, 100), (16, 2, 30), (24, 2, 200)];

#[test]
fn copied_noise_in_a_wide_table_is_seldom_plain_structure() {
    const TRIALS: u64 = 200;
    let mut significant = 0;
    for (name, copying) in COPYINGS {
        for (columns, levels, originals) in SHAPES {
            let rate = if name == "oversampled" { 0.1 } else { 0.5 };
            let test = |seed: Seed| {
                let rng = &mut seed.rng();
                let mut rows = Rows::default();
                for original in 0..originals {
                    let features: Vec<u8> =
                        (0..columns).map(|_| rng.random_range(0..levels)).collect();
                    let label = rng.random_bool(rate).into();
                    (0..copying(label, original, rng))
                        .for_each(|_| rows.push((features.clone(), label, 0)));
                }
                rows.test(Class::junta(2))
            };
            significant += count(10, |seed| test(seed).structure);
            let plain = count(TRIALS, |seed| is_plain_structure(&test(seed)));
            let what =
                format!("{name}: {originals} rows of {columns} columns with {levels} levels");
            assert_at_most(LEVEL, plain, TRIALS, &what);
        }
    }
    // Without the doubt, most of these tables would pass for structure.
    assert!(2 * significant > 10 * (COPYINGS.len() * SHAPES.len()) as u64, "{significant}");
}

#[test]
fn independent_trials_are_seldom_in_doubt() {
    const TRIALS: u64 = 400;
    for columns in 2..=6 {
        for people in [50, 100, 400, 2000] {
            for risks in [[0.3, 0.6], [0.1, 0.9]] {
                let doubted = count(TRIALS, |seed| {
                    let rng = &mut seed.rng();
                    let person = || {
                        let features = Vec::from_iter((0..columns).map(|_| rng.random_range(0..2)));
                        let label = rng.random_bool(risks[usize::from(features[0])]).into();
                        (features, label, 0)
                    };
                    let found = Rows::draw(people, person).test(Class::junta(1));
                    found.structure && !is_plain_structure(&found)
                });
                let what = format!("doubted: {people} people, {columns} columns, risks {risks:?}");
                assert_at_most(0.01, doubted, TRIALS, &what);
            }
        }
    }
}

#[test]
fn independent_surveys_with_a_real_effect_are_plain_structure() {
    const TRIALS: u64 = 200;
    /// The chance of class 1, given the answers.
    type Effect = fn(&[u8]) -> f64;
    let effects: [(&str, Effect); 3] = [
        ("one question", |x| 0.35 + 0.3 * f64::from(x[0])),
        ("two questions", |x| 0.1 + 0.4 * f64::from(x[0] & x[1])),
        ("every question", |x| 0.2 + 0.6 * f64::from(x.iter().sum::<u8>()) / x.len() as f64),
    ];
    for (name, effect) in effects {
        for (questions, agreement, rows) in
            [(5, 0.8, 700), (5, 0.9, 700), (5, 0.8, 5000), (8, 0.85, 700)]
        {
            let doubted = count(TRIALS, |seed| {
                let rng = &mut seed.rng();
                let respondent = || {
                    let answers = survey_answers(questions, agreement, rng);
                    let label = rng.random_bool(effect(&answers)).into();
                    (answers, label, 0)
                };
                !is_plain_structure(
                    &Rows::draw(rows, respondent)
                        .test(Class::junta(2 + seed.child(0).rng().random_range(0..2))),
                )
            });
            assert_at_most(
                0.01,
                doubted,
                TRIALS,
                &format!("doubted: {name}, {rows} rows of {questions} at {agreement}"),
            );
        }
    }
}

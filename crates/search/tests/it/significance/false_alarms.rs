//! How often noise is called structure, and how often a false column joins a true one.

use super::*;

/// At a rate of 1% the limit is 61 alarms, which a rate of 2% passes on 98 seeds in 100.
const TRIALS: u64 = 4000;

/// Draws one row's features.
type Design = fn(&mut dyn Rng) -> Vec<u8>;

const SKEWED: Design =
    |mut rng| (0..6).map(|c| genotype(0.02 + 0.06 * f64::from(c), &mut rng)).collect();
const CORRELATED: Design = |mut rng| survey_answers(6, 0.85, &mut rng);
const SPARSE: Design = |rng| [2, 3, 9, 25].map(|levels| rng.random_range(0..levels)).to_vec();
const ONE_COLUMN: Design = |rng| vec![rng.random_range(0..2)];

#[test]
fn noise_is_called_structure_no_more_often_than_the_level() {
    let cases = [
        ("one column", ONE_COLUMN, Class::junta(1), 1000, 0.5),
        ("skewed", SKEWED, Class::junta(2), 200, 0.5),
        ("skewed, rare class", SKEWED, Class::junta(2), 400, 0.02),
        ("skewed, rare class, parities", SKEWED, Class::parity(2), 400, 0.02),
        ("skewed, rare class, trees", SKEWED, Class::tree(2), 200, 0.04),
        ("correlated", CORRELATED, Class::junta(3), 150, 0.3),
        ("correlated, parities", CORRELATED, Class::parity(6), 150, 0.3),
        ("sparse", SPARSE, Class::junta(2), 60, 0.4),
    ];
    for (name, design, class, rows, rate) in cases {
        let alarms = count(TRIALS, |seed| {
            let rng = &mut seed.rng();
            Rows::draw(rows, || (design(rng), rng.random_bool(rate).into(), 0))
                .test(class)
                .structure
        });
        assert_at_most(LEVEL, alarms, TRIALS, name);
    }
    let alarms = count(TRIALS, |seed| {
        let rng = &mut seed.rng();
        let class = |rng: &mut dyn Rng| rng.random_range(0..30u32).saturating_sub(20) / 3;
        Rows::draw(150, || (SKEWED(rng), class(rng), 0)).test(Class::junta(2)).structure
    });
    assert_at_most(LEVEL, alarms, TRIALS, "four uneven classes");
}

#[test]
fn strata_remove_a_confounder() {
    for (sites, class) in
        [(2, Class::junta(2)), (40, Class::junta(1)), (3, Class::parity(2)), (3, Class::tree(2))]
    {
        // The site drives both the columns and the class.
        let table = |seed: Seed| {
            let rng = &mut seed.rng();
            Rows::draw(240, || {
                let site = rng.random_range(0..sites);
                let rate = 0.05 + 0.7 * f64::from(site) / f64::from(sites - 1);
                ((0..4).map(|_| genotype(rate, rng)).collect(), rng.random_bool(rate).into(), site)
            })
        };
        let alarms = count(TRIALS, |seed| table(seed).test(class).structure);
        assert_at_most(LEVEL, alarms, TRIALS, &format!("{sites} strata, {class}"));
        let pooled =
            count(20, |seed| Rows { strata: vec![0; 240], ..table(seed) }.test(class).structure);
        assert!(pooled >= 10, "without strata the confounder shows in only {pooled} of 20");
    }
}

#[test]
fn a_false_column_joins_a_true_one_no_more_often_than_the_level() {
    for (name, design, class) in [
        ("false columns, skewed", SKEWED, Class::junta(2)),
        ("false columns, skewed, parities", SKEWED, Class::parity(2)),
        ("false columns, correlated", CORRELATED, Class::junta(3)),
        ("false columns, sparse", SPARSE, Class::junta(2)),
    ] {
        let joined = count(TRIALS, |seed| {
            let rng = &mut seed.rng();
            let found = Rows::draw(300, || {
                let cause = rng.random_bool(0.4);
                let label = rng.random_bool(if cause { 0.7 } else { 0.05 });
                ([vec![cause.into()], design(rng)].concat(), label.into(), 0)
            })
            .test(class);
            assert!(found.findings.iter().any(|finding| finding.columns == [0]));
            found.findings.len() > 1
        });
        assert_at_most(LEVEL, joined, TRIALS, name);
    }
}

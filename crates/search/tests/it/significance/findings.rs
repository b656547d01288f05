//! What is listed, when columns are near copies of each other and effects are many.

use super::*;

fn listed(found: &Significance) -> Vec<Vec<usize>> {
    found.findings.iter().map(|finding| finding.columns.clone()).collect()
}

/// So many genotypes, each of which is the first with probability 0.9.
fn near_copies(count: usize, rng: &mut impl Rng) -> Vec<u8> {
    let first = genotype(0.5, rng);
    let copy = |place| if place == 0 || rng.random_bool(0.9) { first } else { genotype(0.5, rng) };
    (0..count).map(copy).collect()
}

fn centred(genotype: u8) -> f64 {
    f64::from(genotype) - 1.0
}

#[test]
fn near_copies_are_proxies_and_hide_nothing() {
    let rng = &mut Seed::new(0).rng();
    // A strong column, a strong interaction and a weaker one, each with 40 near copies of its columns.
    let rows = Rows::draw(6000, || {
        let x = [(); 5].map(|()| near_copies(40, rng)).concat();
        let product = |a: usize, b: usize| centred(x[a]) * centred(x[b]);
        let logit = 1.5 * centred(x[0]) + 2.0 * product(40, 80) + 0.8 * product(120, 160);
        (x, coin(logit, rng), 0)
    });
    let found = rows.test(Class::junta(2));
    let blocks = |columns: &[usize]| Vec::from_iter(columns.iter().map(|column| column / 40));
    assert_eq!(listed(&found)[..2], [vec![0], vec![40, 80]]);
    assert_eq!((found.findings.len(), blocks(&found.findings[2].columns)), (3, vec![3, 4]));
    assert_eq!(found.findings[0].proxies.len(), 39);
    for finding in &found.findings {
        assert!(!finding.proxies.is_empty());
        assert!(finding.proxies.iter().all(|proxy| blocks(proxy) == blocks(&finding.columns)));
    }
}

#[test]
fn over_a_hundred_independent_effects_are_all_listed() {
    let rng = &mut Seed::new(0).rng();
    // Each effect is about ten standard errors.
    let rows = Rows::draw(40_000, || {
        let x = Vec::from_iter((0..130).map(|_| u8::from(rng.random_bool(0.5))));
        let logit = x[..110].iter().map(|&bit| 0.26 * (f64::from(bit) - 0.5)).sum();
        (x, coin(logit, rng), 0)
    });
    let mut columns = listed(&rows.test(Class::junta(1))).concat();
    columns.sort_unstable();
    assert_eq!(columns, Vec::from_iter(0..110));
}

#[test]
fn additive_effects_are_seldom_listed_as_a_pair() {
    const TRIALS: u64 = 400;
    // The weakest effects are significant only together.
    for effect in [0.3, 0.5, 2.0] {
        let paired = count(TRIALS, |seed| {
            let rng = &mut seed.rng();
            let rows = Rows::draw(800, || {
                let x = [near_copies(2, rng), near_copies(2, rng)].concat();
                let logit = effect * (centred(x[0]) + centred(x[2]));
                (x, coin(logit, rng), 0)
            });
            listed(&rows.test(Class::junta(2))).iter().any(|columns| columns.len() == 2)
        });
        assert_at_most(0.02, paired, TRIALS, &format!("a pair, for effects of {effect}"));
    }
}

/// The deaths on the Titanic by class and sex, as R's `Titanic` has them.
#[test]
fn p_values_and_odds_ratios_are_those_of_the_textbook() {
    let survivors_and_dead =
        [[141, 4], [62, 118], [93, 13], [25, 154], [90, 106], [88, 422], [20, 3], [192, 670]];
    let mut rows = Rows::default();
    for (counts, cell) in survivors_and_dead.into_iter().zip(0..) {
        for (count, class) in counts.into_iter().zip(0..) {
            (0..count).for_each(|_| rows.push((vec![cell / 2, cell % 2], class, 0)));
        }
    }
    let found = rows.test(Class::junta(2));
    assert_eq!(listed(&found), [vec![1], vec![0], vec![0, 1]]);
    let close = |ours: f64, theirs: f64| assert!((ours / theirs - 1.0).abs() < 0.02, "{ours}");
    // statsmodels: likelihood-ratio tests of nested binomial GLMs, and Table2x2. The search has a
    // Bonferroni factor of 4 for a single column.
    close(found.findings[1].p_value.log10(), libm::log10(4.0 * 7.671e-23));
    close(found.findings[2].interaction_p_value.unwrap().log10(), libm::log10(4.591e-14));
    // The odds of survival, of women against men.
    let odds = found.findings[0].odds_ratios[0][0].unwrap();
    [odds.ratio, odds.interval[0], odds.interval[1]]
        .into_iter()
        .zip([10.1470, 8.0268, 12.8271])
        .for_each(|(ours, theirs)| assert!((ours / theirs - 1.0).abs() < 1e-4, "{ours}"));
}

#[test]
fn a_near_copy_of_the_cause_is_listed_no_more_often_than_the_level() {
    const TRIALS: u64 = 600;
    /// Draws two rows.
    type Design = fn(&mut dyn Rng, u32) -> [(Vec<u8>, u32, u32); 2];
    let matched: Design = |mut rng, pair| {
        let [a, b] = [(); 2].map(|()| near_copies(4, &mut rng));
        let first = coin(2.0 * (centred(a[0]) - centred(b[0])), &mut rng);
        [(a, first, pair), (b, 1 - first, pair)]
    };
    let twins: Design = |mut rng, _| {
        let x = near_copies(4, &mut rng);
        let class = coin(2.0 * centred(x[0]), &mut rng);
        [(x.clone(), class, 0), (x, class, 0)]
    };
    for (name, design, are_groups) in [("matched pairs", matched, false), ("twins", twins, true)] {
        let found = |seed: Seed| {
            let (rng, mut rows) = (&mut seed.rng(), Rows::default());
            (0..300).flat_map(|pair| design(rng, pair)).for_each(|row| rows.push(row));
            rows.groups = are_groups.then(|| (0..600).map(|row| row / 2).collect());
            listed(&rows.test(Class::junta(1)))
        };
        assert_eq!(count(20, |seed| found(seed).is_empty()), 0, "{name}");
        assert_at_most(LEVEL, count(TRIALS, |seed| found(seed).len() > 1), TRIALS, name);
    }
}

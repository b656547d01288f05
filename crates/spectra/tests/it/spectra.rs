//! Spectra and concepts from queries, against functions whose spectrum is known.

use hardcase_cube::*;
use hardcase_query::{BlackBox, Control, Cost, Metered, Result, Risk};
use hardcase_spectra::{Analysis, Basis, Budget, Learned, SparseSpectrum};
use rand::seq::index;

/// A function written as a closure on batches.
struct Closure<F>(F);

impl<F: Fn(&Batch) -> Bits + Send + Sync> Function for Closure<F> {
    fn eval(&self, points: &Batch) -> Bits {
        self.0(points)
    }
}

fn noisy(f: &Concept, rate: f64) -> impl Function {
    let noise = KeyedFunction::new(Probability::new(rate).unwrap(), Seed::new(9));
    Closure(move |points: &Batch| {
        let mut labels = f.eval(points);
        labels ^= &noise.eval(points);
        labels
    })
}

/// Each test that uses it fails a correct implementation on at most one seed in 10⁴.
fn risk() -> Risk {
    Risk::new(1e-6).unwrap()
}

fn recover(dim: usize, f: &dyn Function, seed: Seed) -> SparseSpectrum {
    let oracle = &mut Metered::new(BlackBox::new(dim, f));
    let found = SparseSpectrum::recover(oracle, 1 << 20, 0, seed, &Control::new()).unwrap();
    assert_eq!(found.queries, oracle.spent().queries);
    found
}

/// The bounds on queries are empirical: about one tree in several thousand comes near them.
#[test]
fn depth_five_trees_are_exact_in_few_queries() -> Result<()> {
    for (dim, most) in [(64, 6900), (256, 8800)] {
        for seed in (0..100).map(|run| Seed::new(dim as u128).child(run)) {
            let tree = Class::tree(5).random(dim, &mut seed.rng())?;
            let found = recover(dim, &tree, seed.child(0));
            assert_eq!(Some(found.polynomial), tree.polynomial());
            assert!(found.verified_on.is_some() && found.queries <= most, "{}", found.queries);
        }
    }
    Ok(())
}

#[test]
fn a_budget_of_the_callers_own_is_reported_when_it_runs_out() -> Result<()> {
    let tree = Class::tree(5).random(64, &mut Seed::new(0).rng())?;
    let allowed = Cost { examples: 0, queries: 100 };
    let oracle = &mut Metered::with_budget(BlackBox::new(64, &tree), allowed);
    let error =
        SparseSpectrum::recover(oracle, 1 << 20, 0, Seed::new(0), &Control::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OverBudget);
    // The search's own budget is no error.
    let found = SparseSpectrum::recover(
        &mut BlackBox::new(64, &tree),
        100,
        0,
        Seed::new(0),
        &Control::new(),
    )?;
    assert_eq!(found.verified_on, None);
    Ok(())
}

#[test]
fn functions_of_long_parities_and_a_bit_of_a_sum_are_exact() -> Result<()> {
    for (count, seed) in [1, 3, 5].into_iter().zip(0..) {
        let rng = &mut Seed::new(seed).rng();
        let parities: Vec<_> =
            (0..count).map(|_| Parity::new(index::sample(rng, 256, 100), false)).collect();
        let majority = TruthTable::from_fn(count, |x| 2 * x.count_ones() as usize > count)?;
        let f = Closure(|x: &Batch| {
            majority.eval(&Batch::from_columns(x.len(), parities.iter().map(|p| p.eval(x))))
        });
        let outer = Polynomial::from_spectrum(&majority.spectrum(), &Vec::from_iter(0..count));
        let set = |outer: &[usize]| {
            outer.iter().flat_map(|&j| parities[j].variables().to_vec()).collect()
        };
        let truth: Polynomial = outer.terms().map(|(outer, value)| (set(outer), value)).collect();
        let found = recover(256, &f, Seed::new(seed));
        assert_eq!(found.polynomial, truth);
    }
    let table = TruthTable::from_fn(20, |x| ((x & 1023) + (x >> 10)) >> 9 & 1 == 1)?;
    let variables: Vec<usize> = (0..10).chain(128..138).collect();
    let truth = Polynomial::from_spectrum(&table.spectrum(), &variables);
    let bit = Junta::new(variables, table)?;
    let found = recover(256, &bit, Seed::new(0));
    assert!(truth.sparsity() == 1534 && found.polynomial == truth);
    Ok(())
}

#[test]
fn enumeration_and_recovery_tell_the_same_story() -> Result<()> {
    for (class, dim) in [(Class::junta(0), 0), (Class::junta(6), 14), (Class::tree(4), 18)] {
        let f = class.random(dim, &mut Seed::new(1).rng())?;
        let exact = Analysis::of_table(&TruthTable::of(dim, &f)?, &Control::new())?;
        let found = Analysis::of(
            &mut BlackBox::new(dim, &f),
            Budget::frugal(Some(8000)),
            None,
            risk(),
            Seed::new(0),
            &Control::new(),
        )?;
        assert_eq!(found.basis == Basis::Enumeration, dim == 0);
        for (count, threshold) in [(0, 0.0), (5, 0.0), (usize::MAX, 0.125), (usize::MAX, 0.0)] {
            assert_eq!(
                found.largest(count, threshold, &Control::new()).unwrap(),
                exact.largest(count, threshold, &Control::new()).unwrap()
            );
            assert_eq!(found.count(threshold), exact.count(threshold));
        }
        assert_eq!(found.weight_by_degree(), exact.weight_by_degree());
        assert_eq!(found.p_one().value, exact.p_one().value);
        assert!(found.influences.iter().zip(&exact.influences).all(|(a, b)| a.value == b.value));
    }
    Ok(())
}

#[test]
fn a_noisy_function_gets_heavy_coefficients_and_errors_that_hold_at_any_budget() -> Result<()> {
    let tree = Class::tree(3).random(22, &mut Seed::new(4).rng())?;
    let f = noisy(&tree, 0.1);
    let table = TruthTable::of(22, &f)?;
    let (spectrum, influences) = (table.spectrum(), table.influences());
    let truth = |set: &[usize]| spectrum.coefficient(set.iter().map(|i| 1 << i).sum());
    for budget in [256, 5000, 100_000, 1 << 20] {
        let oracle = &mut Metered::new(BlackBox::new(22, &f));
        let found = Analysis::of(
            oracle,
            Budget::frugal(Some(budget)),
            None,
            risk(),
            Seed::new(0),
            &Control::new(),
        )?;
        assert!(matches!(found.basis, Basis::Regression { .. }));
        assert!(found.queries <= budget && found.queries == oracle.spent().queries);
        let terms = found.largest(usize::MAX, 0.0, &Control::new()).unwrap();
        assert!(
            terms.iter().all(|(set, value)| (value - truth(set)).abs() <= found.coefficient_radius)
        );
        assert!(
            found.influences.iter().zip(&influences).all(|(a, b)| (a.value - b).abs() <= a.radius)
        );
        assert!((found.p_one().value - table.values().mean()).abs() <= found.p_one().radius);
        let residual = 1.0 + terms.iter().map(|(set, c)| c * c - 2.0 * c * truth(set)).sum::<f64>();
        assert!((found.residual.value - residual).abs() <= found.residual.radius);
        if budget == 1 << 20 {
            assert_eq!(
                found.count(found.coefficient_radius),
                tree.polynomial().unwrap().sparsity()
            );
            assert!(found.residual.radius < 0.03);
        }
    }
    Ok(())
}

#[test]
fn what_random_points_cannot_see_is_within_the_stated_residual() -> Result<()> {
    let rare = Conjunction::new((0..14).map(|i| (i, true)));
    let found = Analysis::of(
        &mut BlackBox::new(64, rare),
        Budget::frugal(None),
        None,
        risk(),
        Seed::new(0),
        &Control::new(),
    )?;
    assert!(found.basis != Basis::Enumeration && found.residual.radius >= 4.0 / 16384.0);
    Ok(())
}

#[test]
fn planted_concepts_are_learned_with_and_without_noise() -> Result<()> {
    let classes = [
        Class::parity(7),
        Class::junta(0),
        Class::junta(5),
        Class::junta(9),
        Class::tree(3),
        Class::tree(6),
    ];
    for (class, dim) in classes.into_iter().flat_map(|class| [(class, 12), (class, 100)]) {
        let f = class.random(dim, &mut Seed::new(2).rng())?;
        let fresh = Sample::labelled_by(Batch::uniform(dim, 1 << 14, &mut Seed::new(3).rng()), &f);
        for noise in [0.0, 0.05] {
            let oracle = &mut Metered::new(BlackBox::new(dim, noisy(&f, noise)));
            let learned = Learned::by_queries(
                oracle,
                class,
                Budget::frugal(None),
                risk(),
                Seed::new(0),
                &Control::new(),
            )?;
            assert!(learned.queries == oracle.spent().queries && learned.queries <= 1 << 20);
            // On the small cube, a concept can fit some of the noise.
            let slack = if dim == 12 && noise > 0.0 { 0.02 } else { 0.0 };
            assert!(fresh.error_rate(&learned.concept) <= slack, "{class} on {dim}, noise {noise}");
            assert!((learned.error.value - noise).abs() <= learned.error.radius + slack);
        }
    }
    Ok(())
}

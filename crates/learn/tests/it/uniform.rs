//! The classic query learners, against oracles that are exact, adversarial and sampled.

use hardcase_cube::*;
use hardcase_learn::*;
use hardcase_query::statistical::*;
use hardcase_query::{Result, Risk, Target, Tolerance};

const PUSHES: [Push; 4] = [Push::Up, Push::Down, Push::Alternating, Push::Random(Seed::new(0))];

fn planted(class: Class, dim: usize, seed: u128) -> Concept {
    class.random(dim, &mut Seed::new(seed).rng()).unwrap()
}

fn adversary(dim: usize, target: &Concept, push: Push) -> MqSqMeter<Adversarial<ExactMqSq>> {
    MqSqMeter::new(Adversarial::new(
        ExactMqSq::new(Distribution::uniform(dim), target.clone()),
        push,
    ))
}

#[test]
fn influences_of_a_restriction_are_within_four_tolerances() -> Result<()> {
    let target = planted(Class::junta(6), 6, 0);
    let table = TruthTable::of(6, &target)?;
    let truth = TruthTable::from_fn(6, |x| table.values().get(x | 4))?.influences();
    for push in PUSHES {
        let oracle = &mut adversary(6, &target, push);
        let subcube = Conjunction::new([(2, true)]);
        let found = Influences::estimate(oracle, &subcube, Tolerance::new(0.01)?)?;
        assert!(found.values.iter().zip(&truth).all(|(a, b)| (a - b).abs() <= 0.04 + 1e-12));
        assert_eq!(oracle.spent().by_type, [1, 5, 0, 0, 0]);
    }
    Ok(())
}

#[test]
fn juntas_are_exact_against_every_adversary() -> Result<()> {
    // A conjunction's variables have the least influence that a relevant one can.
    let and = Junta::new(vec![3, 70, 128, 199], TruthTable::from_fn(4, |x| x == 15)?)?;
    let learner = JuntaLearner::new(4)?;
    for target in [Concept::Junta(and), planted(Class::junta(4), 200, 1)] {
        for push in PUSHES {
            let oracle = &mut adversary(200, &target, push);
            assert_eq!(Concept::Junta(learner.learn(oracle)?), target);
            assert_eq!(oracle.spent().queries(), learner.queries(200));
            assert_eq!(oracle.spent().largest_collision_probability, (-196f64).exp2());
        }
    }
    Ok(())
}

#[test]
fn kushilevitz_mansour_keeps_its_guarantee_against_every_adversary() -> Result<()> {
    let target = planted(Class::tree(3), 9, 2);
    let truth = target.polynomial().unwrap();
    let search = KushilevitzMansour::new(Tolerance::new(0.25)?, Risk::new(1e-6)?)?;
    for push in PUSHES {
        let oracle = &mut adversary(9, &target, push);
        let found = search.coefficients(oracle, Seed::new(0))?;
        assert_eq!(found.sparsity(), truth.sparsity());
        assert!((&found - &truth).terms().all(|(_, error)| error.abs() <= 0.25 * 0.25 / 10.0));
        assert!(oracle.spent().queries() <= search.queries(9));
    }
    Ok(())
}

#[test]
fn sampling_finds_a_parity_past_one_word_and_nothing_in_a_random_function() -> Result<()> {
    let search = KushilevitzMansour::calibrated(Tolerance::new(0.5)?, 800)?;
    let run = |target: &dyn Function| {
        let access = Target::new(Uniform(70), target, Seed::new(0));
        search.coefficients(
            &mut SampledMqSq::calibrated(access, 4096, 64, Seed::new(1)),
            Seed::new(2),
        )
    };
    let found = run(&Parity::new([0, 33, 69], true))?;
    assert!(found.sparsity() == 1 && found.coefficient(&[0, 33, 69]) < -0.8);
    assert_eq!(run(&KeyedFunction::new(Probability::HALF, Seed::new(3)))?, Polynomial::default());
    Ok(())
}

/// The least error of a tree with this many leaves on the given cells, by trying them all.
fn least_errors(table: &TruthTable, cells: &[usize], leaves: usize) -> usize {
    let ones = cells.iter().filter(|&&x| table.values().get(x)).count();
    let split = |(i, left): (usize, usize)| {
        let (zero, one): (Vec<_>, Vec<_>) = cells.iter().partition(|&&x| x >> i & 1 == 0);
        least_errors(table, &zero, left) + least_errors(table, &one, leaves - left)
    };
    let splits = (0..table.dim()).flat_map(|i| (1..leaves).map(move |left| (i, left)));
    splits.map(split).fold(ones.min(cells.len() - ones), usize::min)
}

#[test]
fn the_tree_learner_is_optimal_for_each_size_when_nothing_is_pruned() -> Result<()> {
    for (seed, size) in (0..4).flat_map(|seed| (1..=5).map(move |size| (seed, size))) {
        let target = planted(Class::junta(5), 5, seed);
        let table = TruthTable::of(5, &target)?;
        let learner = BlancLangeQiaoTan::new(size, Tolerance::new(0.01)?);
        let tree = learner.learn(&mut ExactMqSq::new(Distribution::uniform(5), target))?;
        assert!(tree.leaves() <= size);
        let errors = TruthTable::of(5, &tree)?.values().distance(table.values());
        assert_eq!(errors, least_errors(&table, &Vec::from_iter(0..32), size));
    }
    Ok(())
}

#[test]
fn descent_lowers_the_loss_and_competes_with_the_planted_tree_under_either_finder() -> Result<()> {
    let tree = TruthTable::of(8, &planted(Class::tree(2), 8, 3))?;
    // One subcube in eight is negated, which no independent noise resembles.
    let target =
        TruthTable::from_fn(8, |x| tree.values().get(x) ^ (x & 0b1001_0010 == 0b1000_0010))?;
    let learner = GopalanKalaiKlivans { size: 4, rounds: 8, accuracy: Tolerance::new(0.01)? };
    let threshold = Tolerance::new(0.1)?;

    let exact = &mut ExactMqSq::new(Distribution::uniform(8), target.clone());
    let by_statistics = KushilevitzMansour::new(threshold, Risk::new(1e-6)?)?;
    let access = Target::new(Uniform(8), &target, Seed::new(0));
    let sampled = &mut SampledMqSq::calibrated(access, 1 << 14, 64, Seed::new(1));
    for descent in [
        learner.learn(exact, &by_statistics, Seed::new(2))?,
        learner.learn(sampled, &HashedFinder::new(threshold)?, Seed::new(2))?,
    ] {
        assert!(descent.losses[7] < 0.7 * descent.losses[0], "{:?}", descent.losses);
        let errors = TruthTable::of(8, &descent.hypothesis)?.values().distance(target.values());
        assert!(errors <= 256 / 8, "{errors}");
    }
    Ok(())
}

use std::collections::HashSet;

use hardcase_cube::{
    Batch, Bits, Class, Concept, ErrorKind, Function, Parity, Seed, Tree, TruthTable,
};

use crate::EDGES;

fn value_at(concept: &Concept, x: &Bits) -> bool {
    match concept {
        Concept::Parity(parity) => {
            parity.variables().iter().fold(parity.is_negated(), |sum, &i| sum ^ x.get(i))
        }
        Concept::Junta(junta) => {
            let index =
                junta.variables().iter().rfold(0, |index, &i| 2 * index + usize::from(x.get(i)));
            junta.table().values().get(index)
        }
        Concept::Tree(Tree::Leaf(value)) => *value,
        Concept::Tree(Tree::Split(i, sides)) => {
            value_at(&Concept::Tree(sides[usize::from(x.get(*i))].clone()), x)
        }
        Concept::Rules(_) => unreachable!("no class plants rules"),
    }
}

#[test]
fn sliced_evaluation_agrees_with_pointwise() {
    let rng = &mut Seed::new(0).rng();
    for k in [0, 1, 5, 6, 7, 8] {
        for class in [Class::parity(k), Class::junta(k), Class::tree(k)] {
            let concept = class.random(130, rng).unwrap();
            for len in EDGES {
                let points = Batch::uniform(130, len, rng);
                assert_eq!(
                    concept.eval(&points),
                    points.points().map(|x| value_at(&concept, &x)).collect()
                );
            }
        }
    }
}

#[test]
fn a_parity_has_one_coefficient() {
    let table = TruthTable::of(16, &Parity::new([0, 6, 15], true)).unwrap();
    assert_eq!(table.spectrum().terms().collect::<Vec<_>>(), [(1 | 1 << 6 | 1 << 15, -1.0)]);
    assert_eq!(table.spectrum().nonlinearity(), 0);
}

#[test]
fn class_sizes_bound_the_distinct_members() {
    let rng = &mut Seed::new(1).rng();
    assert!((Class::parity(2).ln_size(5) - (2.0f64 * (1.0 + 5.0 + 10.0)).ln()).abs() < 1e-12);
    for class in [Class::parity(2), Class::junta(2), Class::tree(2)] {
        let table = |_| TruthTable::of(4, &class.random(4, rng).unwrap()).unwrap().values().clone();
        let seen: HashSet<Bits> = (0..3000).map(table).collect();
        assert!((seen.len() as f64).ln() <= class.ln_size(4), "{class}");
    }
}

#[test]
fn concepts_read_as_rules() {
    let tree =
        Tree::split(3, Tree::Leaf(false), Tree::split(0, Tree::Leaf(true), Tree::Leaf(false)));
    let rules = "if x3 = 1\n  if x0 = 1 then 0\n  if x0 = 0 then 1\nif x3 = 0 then 0";
    assert_eq!(Concept::Tree(tree).to_string(), rules);
    assert_eq!(
        Concept::Parity(Parity::new([4, 1], true)).to_string(),
        "if (x1 = 1) xor (x4 = 1) then 0\nelse 1"
    );
}

#[test]
fn impossible_sizes_are_errors() {
    assert_eq!(TruthTable::from_fn(40, |_| true).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(TruthTable::new(Bits::zeros(6)).unwrap_err().kind(), ErrorKind::Data);
    let too_large = Class::junta(5).random(4, &mut Seed::new(0).rng());
    assert_eq!(too_large.unwrap_err().kind(), ErrorKind::Limit);
}

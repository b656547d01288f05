use std::collections::BTreeSet;

use hardcase_query::ConceptClass;
use hardcase_query::classes::{Conjunctions, Dnfs, Majorities, Member};
use hardcase_query::cube::{Batch, Bits, Class, Conjunction, Function, Majority, Seed, Sign};

const DIM: usize = 5;

fn table(member: Member) -> Bits {
    member.eval(&Batch::counting(DIM, 0..1 << DIM))
}

#[test]
fn classes_list_their_functions_and_draw_only_those() {
    // Counted by hand. A DNF of two literals is an AND or an OR, and 2 of the 10 full 2-juntas are
    // XORs. A tree of depth 2 is a 2-junta, or one variable choosing between two others.
    let classes: [(&dyn ConceptClass, usize); 6] = [
        (&Class::parity(2), 2 + 10 + 20),
        (&Class::junta(2), 2 + 10 + 100),
        (&Class::tree(2), 112 + 5 * 8 * 6),
        (&Conjunctions(3), 2 + 10 + 40 + 80),
        (&Majorities(4), 2 + 10 + 80),
        (&Dnfs(2), 2 + 10 + 40 + 40),
    ];
    for (class, count) in classes {
        let functions: BTreeSet<Bits> = class.all_members(DIM).map(table).collect();
        assert_eq!(functions.len(), count, "{}", class.describe());
        assert!((count as f64).ln() <= class.ln_size(DIM) + 1e-9);
        for size in 0..=class.k() {
            let drawn = class.random_members(DIM, size, Seed::new(0)).unwrap().take(50);
            assert!(drawn.map(table).all(|function| functions.contains(&function)));
        }
    }
}

#[test]
fn a_majority_counts_its_literals_and_has_an_expansion() {
    let points = Batch::uniform(70, 300, &mut Seed::new(0).rng());
    for size in 0..10 {
        let literals = Vec::from_iter((0..size).map(|i| (7 * i + 3, i % 3 == 0)));
        let votes = |j| literals.iter().filter(|&&(i, value)| points.get(j, i) == value).count();
        let counted: Bits = (0..300).map(|j| 2 * votes(j) > size).collect();
        let majority = Majority(Conjunction::new(literals.clone()));
        assert_eq!(majority.eval(&points), counted);
        assert_eq!(Sign(majority.polynomial().unwrap()).eval(&points), counted);
    }
}

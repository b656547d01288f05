//! Parities, juntas and trees as concept classes.

use std::iter::{repeat_with, successors};

use hardcase_core::counting::subsets;
use hardcase_cube::{Bits, Class, Family, Junta, Parity, Seed, Tree, TruthTable};

use super::{ConceptClass, Members, boxed};
use crate::Result;

/// The size of a parity or a junta is the number of variables on which it depends. That of a tree
/// is its depth.
impl ConceptClass for Class {
    fn k(&self) -> usize {
        self.k
    }

    fn members(&self, dim: usize, size: usize) -> Members<'_> {
        let sets = subsets(dim, size);
        match self.family {
            Family::Parity => {
                boxed(sets.flat_map(|set| [false, true].map(|not| Parity::new(set.clone(), not))))
            }
            Family::Junta => boxed(sets.flat_map(move |set| {
                full_tables(size).filter_map(move |table| Junta::new(set.clone(), table).ok())
            })),
            Family::Tree => {
                boxed(trees((0..dim).collect(), size).filter(move |tree| tree.depth() == size))
            }
        }
    }

    fn ln_size(&self, dim: usize) -> f64 {
        Class::ln_size(*self, dim)
    }

    fn random_members(&self, dim: usize, size: usize, seed: Seed) -> Result<Members<'_>> {
        let class = Self { k: size, ..*self };
        let mut rng = seed.rng();
        // Whether a concept can be built depends on its size alone.
        let first = class.random(dim, &mut rng)?;
        let others = repeat_with(move || class.random(dim, &mut rng)).map_while(Result::ok);
        Ok(boxed([first].into_iter().chain(others)))
    }

    fn name(&self) -> &str {
        self.family.name()
    }

    fn describe(&self) -> String {
        self.to_string()
    }

    fn searchable(&self) -> Option<Class> {
        Some(*self)
    }
}

/// Every function of `size` variables that depends on them all.
fn full_tables(size: usize) -> impl Iterator<Item = TruthTable> + Send {
    let count_up = |values: &Bits| {
        let carry = values.iter().position(|one| !one)?;
        let mut next = values.clone();
        (0..=carry).for_each(|place| next.flip(place));
        Some(next)
    };
    successors(Some(Bits::zeros(1 << size)), count_up)
        .filter_map(|values| TruthTable::new(values).ok())
        .filter(|table| table.influences().iter().all(|&influence| influence > 0.0))
}

/// Every tree of at most this depth that repeats no variable on a path and has no equal siblings.
fn trees(unused: Vec<usize>, depth: usize) -> Box<dyn Iterator<Item = Tree> + Send> {
    let roots = if depth == 0 { Vec::new() } else { unused.clone() };
    let splits = roots.into_iter().flat_map(move |root| {
        let rest = Vec::from_iter(unused.iter().copied().filter(|&i| i != root));
        trees(rest.clone(), depth - 1).flat_map(move |zero| {
            trees(rest.clone(), depth - 1).filter_map(move |one| {
                (one != zero).then(|| Tree::Split(root, Box::new([zero.clone(), one])))
            })
        })
    });
    Box::new([false, true].map(Tree::Leaf).into_iter().chain(splits))
}

//! Concept classes: how many members they have, and how to plant one.

use std::f64::consts::LN_2;

use hardcase_core::counting::ln_binomial;
use rand::{Rng, RngExt, seq::index};
use serde::{Deserialize, Serialize};

use crate::{Bits, Concept, Error, Junta, Parity, Result, Tree, TruthTable};

/// A kind of concept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// XORs of at most k variables, and their negations.
    Parity,
    /// All functions of at most k variables.
    Junta,
    /// Decision trees of depth at most k.
    Tree,
}

/// The concepts of one family up to size `k`. The constants belong to every class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    /// The kind of concept.
    pub family: Family,
    /// The most variables of a parity or junta, or the greatest depth of a tree.
    pub k: usize,
}

impl Class {
    /// The largest junta or tree that [`random`](Self::random) builds: they have 2ᵏ parts.
    const MAX_RANDOM: usize = 20;

    /// Parities of at most `k` variables.
    pub const fn parity(k: usize) -> Self {
        Self { family: Family::Parity, k }
    }

    /// Functions of at most `k` variables.
    pub const fn junta(k: usize) -> Self {
        Self { family: Family::Junta, k }
    }

    /// Trees of depth at most `k`.
    pub const fn tree(k: usize) -> Self {
        Self { family: Family::Tree, k }
    }

    /// An upper bound on ln |C| over `dim` variables, exact for parities.
    pub fn ln_size(self, dim: usize) -> f64 {
        let k = self.k.min(dim);
        let ln_sum = |a: f64, b: f64| a.max(b) + (-(a - b).abs()).exp().ln_1p();
        match self.family {
            Family::Parity => LN_2 + (1..=k).map(|size| ln_binomial(dim, size)).fold(0.0, ln_sum),
            Family::Junta => ln_binomial(dim, k) + (k as f64).exp2() * LN_2,
            // Every tree extends to a complete one that repeats no variable on a path.
            Family::Tree => {
                (0..k).rfold(LN_2, |subtree, depth| ((dim - depth) as f64).ln() + 2.0 * subtree)
            }
        }
    }

    /// A random concept of size exactly k over `dim` variables.
    ///
    /// A junta depends on all of its variables. A tree is complete, repeats no variable on a path,
    /// and has different values at sibling leaves.
    ///
    /// # Errors
    /// If k is above `dim`, or above 20 for a junta or a tree.
    pub fn random(self, dim: usize, rng: &mut (impl Rng + ?Sized)) -> Result<Concept> {
        let Self { family, k } = self;
        let most = if family == Family::Parity { dim } else { dim.min(Self::MAX_RANDOM) };
        if k > most {
            return Err(Error::limit(format!(
                "k = {k} is too large: the most that fits here is {most}"
            )));
        }
        Ok(match family {
            Family::Parity => {
                Concept::Parity(Parity::new(index::sample(rng, dim, k), rng.random()))
            }
            Family::Junta => {
                let mut variables = index::sample(rng, dim, k).into_vec();
                variables.sort_unstable();
                loop {
                    let table = TruthTable::new(Bits::uniform(1 << k, rng))?;
                    if table.influences().iter().all(|&influence| influence > 0.0) {
                        break Concept::Junta(Junta::new(variables, table)?);
                    }
                }
            }
            Family::Tree => Concept::Tree(random_tree(&mut (0..dim).collect::<Vec<_>>(), k, rng)),
        })
    }
}

fn random_tree(unused: &mut [usize], depth: usize, rng: &mut (impl Rng + ?Sized)) -> Tree {
    if depth == 0 {
        return Tree::Leaf(rng.random());
    }
    unused.swap(0, rng.random_range(0..unused.len()));
    let zero = random_tree(&mut unused[1..], depth - 1, rng);
    let one = match zero {
        Tree::Leaf(value) => Tree::Leaf(!value),
        Tree::Split(..) => random_tree(&mut unused[1..], depth - 1, rng),
    };
    Tree::Split(unused[0], Box::new([zero, one]))
}

impl Family {
    /// Every family.
    pub const ALL: [Self; 3] = [Self::Parity, Self::Junta, Self::Tree];

    /// Its name in reports and files.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Parity => "parity",
            Self::Junta => "junta",
            Self::Tree => "tree",
        }
    }
}

impl std::fmt::Display for Family {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

impl std::str::FromStr for Family {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|family| family.name() == name).ok_or_else(|| {
            Error::parameter(format!("the classes are parity, junta and tree, not {name:?}"))
        })
    }
}

/// One member, as in "3-junta" or "depth-2 tree".
impl std::fmt::Display for Class {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.family {
            Family::Tree => write!(f, "depth-{} tree", self.k),
            family => write!(f, "{}-{family}", self.k),
        }
    }
}

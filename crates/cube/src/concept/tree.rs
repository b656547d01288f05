//! Decision trees.

use std::cell::Cell;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::bits::spread;
use crate::function::eval_by_word;
use crate::{Batch, Bits, Function, Polynomial};

/// A decision tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tree {
    /// A constant.
    Leaf(bool),
    /// A variable, and the subtrees for its values 0 and 1.
    Split(usize, #[serde(deserialize_with = "subtrees")] Box<[Tree; 2]>),
}

/// Reads two subtrees, unless they lie too deep. Reading recurses, and a binary format has no limit
/// of its own, so a damaged file could otherwise overflow the stack.
fn subtrees<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Box<[Tree; 2]>, D::Error> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth == Tree::MAX_STORED_DEPTH {
        return Err(de::Error::custom(format_args!("a tree is more than {depth} tests deep")));
    }
    DEPTH.set(depth + 1);
    let subtrees = Box::deserialize(deserializer);
    DEPTH.set(depth);
    subtrees
}

impl Tree {
    /// The greatest depth of a tree that is deserialised. No learner goes past 64, and this much
    /// recursion fits a small thread's stack.
    pub const MAX_STORED_DEPTH: usize = 256;

    /// The tree that tests `variable`, or just the subtree if both are the same.
    pub fn split(variable: usize, zero: Self, one: Self) -> Self {
        if zero == one { zero } else { Self::Split(variable, Box::new([zero, one])) }
    }

    /// The number of tests on the longest path.
    pub fn depth(&self) -> usize {
        match self {
            Self::Leaf(_) => 0,
            Self::Split(_, sides) => 1 + sides[0].depth().max(sides[1].depth()),
        }
    }

    /// The number of leaves.
    pub fn leaves(&self) -> usize {
        self.splits().len() + 1
    }

    /// The variable of each inner node.
    pub(super) fn splits(&self) -> Vec<usize> {
        match self {
            Self::Leaf(_) => Vec::new(),
            Self::Split(variable, sides) => {
                [vec![*variable], sides[0].splits(), sides[1].splits()].concat()
            }
        }
    }

    pub(super) fn renamed(&self, names: &[usize]) -> Self {
        match self {
            Self::Leaf(value) => Self::Leaf(*value),
            Self::Split(i, sides) => {
                Self::Split(names[*i], Box::new(sides.each_ref().map(|side| side.renamed(names))))
            }
        }
    }

    pub(super) fn describe(
        &self,
        literal: &dyn Fn(usize, bool) -> String,
        labels: [&str; 2],
    ) -> Vec<String> {
        let (variable, sides) = match self {
            Self::Leaf(value) => return vec![format!("always {}", labels[usize::from(*value)])],
            Self::Split(variable, sides) => (*variable, sides),
        };
        let mut lines = Vec::new();
        for value in [true, false] {
            let condition = format!("if {}", literal(variable, value));
            match &sides[usize::from(value)] {
                Self::Leaf(leaf) => {
                    lines.push(format!("{condition} then {}", labels[usize::from(*leaf)]))
                }
                subtree => {
                    lines.push(condition);
                    lines.extend(
                        subtree.describe(literal, labels).iter().map(|line| format!("  {line}")),
                    );
                }
            }
        }
        lines
    }

    /// Which of the points in word `w` both reach this node and get the value 1.
    fn ones_among(&self, reach: u64, points: &Batch, w: usize) -> u64 {
        match self {
            Self::Leaf(value) => reach & spread(*value),
            Self::Split(..) if reach == 0 => 0,
            Self::Split(variable, sides) => {
                let x = points.plane(*variable)[w];
                sides[0].ones_among(reach & !x, points, w)
                    | sides[1].ones_among(reach & x, points, w)
            }
        }
    }
}

impl Function for Tree {
    fn eval(&self, points: &Batch) -> Bits {
        eval_by_word(points, |w| {
            let present = !0 >> (64 * (w + 1)).saturating_sub(points.len());
            self.ones_among(present, points, w)
        })
    }

    fn polynomial(&self) -> Option<Polynomial> {
        match self {
            Self::Leaf(value) => value.polynomial(),
            _ if self.depth() > Polynomial::MAX_EXPANDED => None,
            Self::Split(variable, sides) => {
                let (zero, one) = (sides[0].polynomial()?, sides[1].polynomial()?);
                let odd = &(&zero - &one) * &Polynomial::character([*variable]);
                Some((&(&zero + &one) + &odd).affine(0.5, 0.0))
            }
        }
    }
}

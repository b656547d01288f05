//! A decision tree whose tests name numbers and categories.

use std::collections::BTreeMap;

use hardcase_cube::Tree;
use hardcase_search::{SplitTest, TreeNode, TreeSplit};
use hardcase_table::{Coding, Column, Schema, Values};
use serde::{Deserialize, Serialize};

use super::named::{NamedNode, NamedSplit};
use super::tally::Tally;

/// What a table calls its features and its classes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Names<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) classes: &'a [String],
}

/// A decision tree on the features of a table, with the class counts of every node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DecisionTree {
    /// The root is first, and a node comes before its subtrees. A list needs no recursion to load.
    nodes: Vec<Node>,
    /// Every category that training saw, for each categorical feature that is read.
    categories: BTreeMap<usize, Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Node {
    tally: Tally,
    split: Option<Split>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Split {
    feature: usize,
    test: Test,
    missing_passes: bool,
    /// Whether the feature had any missing value in training, so that the rules should mention them.
    had_gaps: bool,
    /// The nodes for the rows that pass and for those that fail.
    sides: [usize; 2],
}

/// What a split asks of a value that is not missing.
// Saved models store a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Test {
    /// The number is at most this.
    AtMost(f64),
    /// The number is no nearer to the second of these than to the first. The feature had no others.
    FirstOf([f64; 2]),
    /// The category is this one.
    Is(String),
    /// Every value passes, so that only the missing ones fail.
    Present,
}

impl Test {
    /// The test that a search found, on a column whose ranks stand for these `values`.
    pub(crate) fn on(values: &Values, test: SplitTest) -> Self {
        match (values, test) {
            (_, SplitTest::Present) => Self::Present,
            (Values::Numbers(numbers), SplitTest::AtMost { rank, next }) => match numbers[..] {
                [low, high] => Self::FirstOf([low, high]),
                _ => Self::AtMost(threshold(numbers[rank as usize], numbers[next as usize])),
            },
            // A search takes two categories as the ranks 0 and 1.
            (_, SplitTest::Is(level) | SplitTest::AtMost { rank: level, .. }) => {
                Self::Is(values.spellings()[level as usize].clone())
            }
        }
    }

    /// The test that a search found, on the levels of a `coding`.
    pub(crate) fn on_levels(coding: &Coding, test: SplitTest) -> Self {
        let greatest = |level: u32| coding.greatest_at(level as usize);
        let last = coding.levels() as u32 - 1;
        match test {
            SplitTest::Present => Self::Present,
            SplitTest::Is(level) => Self::Is(coding.name(level as usize)),
            // A search takes any two levels as the ranks 0 and 1.
            SplitTest::AtMost { rank, .. } => match (greatest(rank), greatest(last)) {
                (Some(low), Some(high)) if last == 1 => Self::FirstOf([low, high]),
                (Some(threshold), _) => Self::AtMost(threshold),
                (None, _) => Self::Is(coding.name(rank as usize)),
            },
        }
    }

    fn threshold(&self) -> Option<f64> {
        match *self {
            Self::AtMost(threshold) => Some(threshold),
            Self::FirstOf([low, high]) => Some(threshold(low, high)),
            Self::Is(_) | Self::Present => None,
        }
    }
}

/// The number with the fewest digits in the middle tenth between two others. It is below `high`.
fn threshold(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    let leeway = high / 20.0 - low / 20.0;
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse::<f64>().ok());
    rounded.filter(|&t| low <= t && t < high).find(|t| (t - middle).abs() <= leeway).unwrap_or(low)
}

/// A number as it would be typed.
fn spelled(number: f64) -> String {
    let is_plain = number == 0.0 || (1e-5..1e16).contains(&number.abs());
    if is_plain { number.to_string() } else { format!("{number:e}") }
}

impl Split {
    /// The condition for going to the side that passes, and to the one that fails.
    fn conditions(&self, name: &str) -> [String; 2] {
        let mut conditions = match &self.test {
            Test::AtMost(t) => ["≤", ">"].map(|sign| format!("{name} {sign} {}", spelled(*t))),
            Test::FirstOf(values) => values.map(|value| format!("{name} = {}", spelled(value))),
            Test::Is(category) => ["=", "≠"].map(|sign| format!("{name} {sign} {category}")),
            Test::Present => {
                return [format!("{name} is not missing"), format!("{name} is missing")];
            }
        };
        if self.had_gaps {
            conditions[usize::from(!self.missing_passes)] += " or missing";
        }
        conditions
    }
}

impl DecisionTree {
    /// The tree that a search found on `features`, with each split's test given by `test_of`.
    /// Counts are added up over any strata.
    pub(crate) fn new(
        root: &TreeNode,
        features: &[Column],
        classes: usize,
        test_of: &dyn Fn(&TreeSplit) -> Test,
    ) -> Self {
        let nodes = flattened(root, &|node| {
            let tally = Tally { counts: node.class_counts(classes), class: node.class };
            let split = node.split.as_deref().map(|found| {
                let split = Split {
                    feature: found.column,
                    test: test_of(found),
                    missing_passes: found.missing_passes,
                    had_gaps: features[found.column].missing() > 0,
                    sides: [0; 2],
                };
                (split, &found.sides)
            });
            (tally, split)
        });
        let known = |feature: usize| Some((feature, features[feature].categories()?.to_vec()));
        Self { nodes, categories: root.columns().into_iter().filter_map(known).collect() }
    }

    /// A tree on the cube, which has no counts.
    pub(crate) fn of_boolean(tree: &Tree) -> Self {
        let nodes = flattened(tree, &|node| match node {
            Tree::Leaf(value) => (Tally { counts: Vec::new(), class: usize::from(*value) }, None),
            Tree::Split(feature, sides) => {
                let test = Test::FirstOf([0.0, 1.0]);
                let split = Split {
                    feature: *feature,
                    test,
                    missing_passes: true,
                    had_gaps: false,
                    sides: [0; 2],
                };
                (Tally { counts: Vec::new(), class: 0 }, Some((split, sides)))
            }
        });
        Self { nodes, categories: BTreeMap::new() }
    }

    fn splits(&self) -> impl Iterator<Item = &Split> {
        self.nodes.iter().filter_map(|node| node.split.as_ref())
    }

    /// The features that it reads, in increasing order.
    pub(crate) fn features(&self) -> Vec<usize> {
        let mut features: Vec<usize> = self.splits().map(|split| split.feature).collect();
        features.sort_unstable();
        features.dedup();
        features
    }

    /// The tree under the table's names.
    pub(crate) fn named(&self, names: Names) -> NamedNode {
        self.named_from(0, names)
    }

    fn named_from(&self, index: usize, names: Names) -> NamedNode {
        let Node { tally, split } = &self.nodes[index];
        let named_split = |split: &Split| NamedSplit {
            variable: split.feature,
            name: names.schema.name(split.feature).into(),
            threshold: split.test.threshold(),
            category: if let Test::Is(category) = &split.test {
                Some(category.clone())
            } else {
                None
            },
            missing_passes: split.missing_passes,
            conditions: split.conditions(names.schema.name(split.feature)),
            yes: self.named_from(split.sides[0], names),
            no: self.named_from(split.sides[1], names),
        };
        NamedNode {
            class: (split.is_none() || !tally.counts.is_empty())
                .then(|| names.classes[tally.class].clone()),
            counts: tally.counts.clone(),
            split: split.as_ref().map(named_split).map(Box::new),
            tally: tally.clone(),
        }
    }

    /// Whether training had missing values in this feature.
    pub(crate) fn saw_gaps_in(&self, feature: usize) -> bool {
        self.splits().any(|split| split.feature == feature && split.had_gaps)
    }

    /// The categories that training saw in this feature, unless it holds numbers.
    pub(crate) fn categories_of(&self, feature: usize) -> Option<&[String]> {
        self.categories.get(&feature).map(Vec::as_slice)
    }

    /// Whether it is a tree, with counts of this many classes.
    pub(crate) fn is_sound(&self, classes: usize) -> bool {
        let is_sound = |(index, node): (usize, &Node)| {
            let is_below = |side: &usize| (index + 1..self.nodes.len()).contains(side);
            node.tally.is_sound(classes)
                && node.split.iter().all(|split| split.sides.iter().all(is_below))
        };
        !self.nodes.is_empty() && self.nodes.iter().enumerate().all(is_sound)
    }

    /// The leaf of each of `rows` rows, given a column for each of its [`features`](Self::features).
    /// A cell is a number, or a place among the feature's [categories](Self::categories_of), or NaN
    /// if it is missing.
    pub(crate) fn leaves_of(&self, columns: &[Vec<f64>], rows: usize) -> Vec<&Tally> {
        let features = self.features();
        let mut leaves = vec![&self.nodes[0].tally; rows];
        let mut pending = vec![(0, Vec::from_iter(0..rows))];
        while let Some((index, rows)) = pending.pop() {
            let Node { tally, split } = &self.nodes[index];
            let Some(split) = split.as_ref().filter(|_| !rows.is_empty()) else {
                rows.into_iter().for_each(|row| leaves[row] = tally);
                continue;
            };
            let cells = &columns[features.partition_point(|&feature| feature < split.feature)];
            let passing = match &split.test {
                Test::Is(category) => {
                    let known = self.categories_of(split.feature).unwrap_or_default();
                    let place = known.iter().take_while(|&other| other != category).count() as f64;
                    place..=place
                }
                test => f64::NEG_INFINITY..=test.threshold().unwrap_or(f64::INFINITY),
            };
            let (pass, fail) = rows.into_iter().partition(|&row| match cells[row] {
                cell if cell.is_nan() => split.missing_passes,
                cell => passing.contains(&cell),
            });
            pending.extend(split.sides.into_iter().zip([pass, fail]));
        }
        leaves
    }
}

/// The nodes of any kind of tree, level by level. `open` gives a node's tally, split and subtrees.
fn flattened<'a, T>(root: &'a T, open: &dyn Fn(&'a T) -> Opened<'a, T>) -> Vec<Node> {
    let mut sources = vec![root];
    let mut nodes = Vec::new();
    while let Some(&source) = sources.get(nodes.len()) {
        let (tally, split) = open(source);
        let split = split.map(|(split, subtrees)| {
            sources.extend(subtrees);
            Split { sides: [sources.len() - 2, sources.len() - 1], ..split }
        });
        nodes.push(Node { tally, split });
    }
    nodes
}

type Opened<'a, T> = (Tally, Option<(Split, &'a [T; 2])>);

#[cfg(test)]
mod tests {
    use super::threshold;

    #[test]
    fn a_threshold_is_short_and_parts_its_two_values() {
        assert_eq!(
            [threshold(3.0, 4.0), threshold(0.1, 0.2), threshold(16.77, 16.82)],
            [3.5, 0.15, 16.795]
        );
        assert_eq!([threshold(-1.0, 1.0), threshold(10.0, 1001.0)], [0.0, 500.0]);
        for low in [f64::MIN, -1.0, -5e-324, 0.0, 0.3, 1e300, f64::MAX.next_down()] {
            for high in [low.next_up(), f64::MAX] {
                assert!((low..high).contains(&threshold(low, high)), "{low} {high}");
            }
        }
    }
}

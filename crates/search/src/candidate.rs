//! A concept that a search found, with the rows of each class in each of its cells.

use hardcase_core::argmax;
use hardcase_cube::{Concept, Conjunction, Parity, Rules};

use serde::Serialize;

use crate::cells::Cells;
use crate::coded::CodedTable;
use crate::contingency::Contingency;
use crate::decision_tree::DecisionTree;
use crate::objective::{Loss, Objective, by_class};
use crate::tally::Tally;
use crate::tree::LevelTree;

/// A concept that a search found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The table's columns that it uses, in increasing order.
    pub columns: Vec<usize>,
    /// The number of variables of a parity or columns of a junta, or the depth of a tree.
    pub size: usize,
    /// The rows that it gets wrong.
    pub errors: usize,
    /// Its loss under the search's objective.
    pub loss: f64,
    /// How it sorts the rows into cells, and the class that it gives each.
    pub partition: Partition,
    /// A bound on the probability that a [sampled](crate::Search#sampling) search missed a better
    /// concept. It is 0 for any other search.
    pub miss_probability: f64,
    /// For a tree, the same tree on the table's levels.
    #[serde(skip)]
    pub(crate) level_tree: Option<LevelTree>,
}

/// How a concept sorts the rows into cells.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Partition {
    /// A parity has two cells: the rows in which an even number of its variables are 1, and the
    /// rest.
    Parity {
        /// The variables, which [`CodedTable::meaning_of`] explains.
        variables: Vec<usize>,
        /// The even rows, and the odd ones.
        sides: [Tally; 2],
    },
    /// A junta has a cell for each combination of levels in its columns.
    Junta {
        /// Each combination of levels that any row has, in order.
        cells: Vec<(Vec<u8>, Tally)>,
        /// All the rows. Its class is that of any other combination.
        default: Tally,
    },
    /// A tree has a cell for each leaf.
    Tree(DecisionTree),
}

/// Gives each cell its commonest class or, unless the objective is errors, the class that is most
/// over-represented in it.
struct Vote {
    /// The rows of each class, over all strata.
    totals: Vec<u32>,
    weights: Vec<f64>,
}

impl Vote {
    fn new(totals: Vec<u32>, objective: Objective) -> Self {
        Self { weights: Loss::new(objective, totals.len(), &totals).weights, totals }
    }

    fn weight(&self, counts: &[u32], class: usize) -> f64 {
        f64::from(counts[class]) * self.weights[class]
    }

    /// The cell with these `counts`, given the class with the largest weighted count. A tie goes to
    /// the class that is commoner in the table.
    fn cell(&self, counts: Vec<u32>) -> Tally {
        let class = argmax((0..counts.len()).map(|c| (self.weight(&counts, c), self.totals[c])));
        Tally { counts, class }
    }
}

impl Candidate {
    pub(crate) fn parity(
        table: &CodedTable,
        objective: Objective,
        variables: Vec<usize>,
        loss: f64,
    ) -> Self {
        let tally = Contingency::of_cells(table, &Cells::of_parity(table, &variables));
        let mut counts = [vec![0; 2], vec![0; 2]];
        pooled(&tally).for_each(|(side, pooled)| counts[side as usize] = pooled);

        // The two sides of a parity predict opposite classes, so the only choice is whether to
        // negate it.
        let vote = Vote::new(
            tally.class_totals(),
            if variables.is_empty() { Objective::Errors } else { objective },
        );
        let right = |even: usize| vote.weight(&counts[0], even) + vote.weight(&counts[1], 1 - even);
        let class = usize::from(right(1) > right(0));
        let [even, odd] = counts;
        let sides = [Tally { counts: even, class }, Tally { counts: odd, class: 1 - class }];

        let mut columns: Vec<usize> = variables.iter().map(|&i| table.meaning_of(i).0).collect();
        columns.dedup();
        let errors = sides.iter().map(Tally::errors).sum();
        Self::new(columns, variables.len(), errors, loss, Partition::Parity { variables, sides })
    }

    pub(crate) fn junta(
        table: &CodedTable,
        objective: Objective,
        columns: Vec<usize>,
        loss: f64,
    ) -> Self {
        let levels = |mut number: u64| {
            let mut levels = vec![0; columns.len()];
            for (level, &column) in levels.iter_mut().zip(&columns).rev() {
                *level = (number % table.levels(column) as u64) as u8;
                number /= table.levels(column) as u64;
            }
            levels
        };
        let tally = match table.skipped_in(&columns) {
            None => Contingency::of_columns(table, &columns),
            Some(skipped) => {
                let rows = cell_numbers(table, &columns).into_iter().enumerate();
                Contingency::of_rows(table, rows.filter(|&(row, _)| !skipped.get(row)))
            }
        };
        let totals = tally.class_totals();
        let vote = Vote::new(
            totals.clone(),
            if columns.is_empty() { Objective::Errors } else { objective },
        );
        let cells: Vec<_> =
            pooled(&tally).map(|(cell, counts)| (levels(cell), vote.cell(counts))).collect();
        let errors = cells.iter().map(|(_, cell)| cell.errors()).sum();
        let default = Vote::new(totals.clone(), Objective::Errors).cell(totals);
        let size = columns.len();
        Self::new(columns, size, errors, loss, Partition::Junta { cells, default })
    }

    pub(crate) fn tree(table: &CodedTable, objective: Objective, root: LevelTree) -> Self {
        let tree = DecisionTree::new(&root, table);
        let loss = root.loss(&Loss::new(objective, table.classes(), table.totals()));
        let candidate =
            Self::new(tree.columns(), root.depth(), tree.errors(), loss, Partition::Tree(tree));
        Self { level_tree: Some(root), ..candidate }
    }

    /// The same tree, counted on the rows of `table` that have all its columns.
    pub(crate) fn recounted_tree(
        table: &CodedTable,
        objective: Objective,
        mut root: LevelTree,
    ) -> Self {
        let skipped = table.skipped_in(&DecisionTree::new(&root, table).columns());
        let is_kept = |&row: &u32| skipped.as_ref().is_none_or(|rows| !rows.get(row as usize));
        root.recount(table, (0..table.rows() as u32).filter(is_kept).collect());
        let vote = Vote::new(by_class(&root.counts, table.classes()), objective);
        root.for_each_leaf(&mut |leaf| {
            leaf.class = vote.cell(by_class(&leaf.counts, table.classes())).class;
        });
        Self::tree(table, objective, root)
    }

    fn new(
        columns: Vec<usize>,
        size: usize,
        errors: usize,
        loss: f64,
        partition: Partition,
    ) -> Self {
        Self { columns, size, errors, loss, partition, miss_probability: 0.0, level_tree: None }
    }

    fn level_tree(&self) -> &LevelTree {
        self.level_tree.as_ref().expect("every tree keeps its form on levels")
    }

    /// Gives each cell the class whose count most exceeds what the strata of its rows would lead
    /// one to expect. Counts pooled over the strata may favour the opposite class, as in Simpson's
    /// paradox.
    pub(crate) fn vote_within_strata(&mut self, table: &CodedTable) {
        if self.columns.is_empty() {
            return;
        }
        let totals = table.class_totals();
        let mut expected = self.expected(table).into_iter();
        let mut errors = 0;
        let mut vote = |counts: &[u32]| {
            let rows: u32 = counts.iter().sum();
            let expected = if rows > 0 { expected.next() } else { None }?;
            let excess = |c: usize| f64::from(counts[c]) / expected[c].max(f64::MIN_POSITIVE);
            let class = argmax((0..counts.len()).map(|c| (excess(c), totals[c])));
            errors += (rows - counts[class]) as usize;
            Some(class)
        };
        let mut revote = |cell: &mut Tally| cell.class = vote(&cell.counts).unwrap_or(cell.class);
        match &mut self.partition {
            Partition::Parity { sides, .. } => sides.iter_mut().for_each(revote),
            Partition::Junta { cells, .. } => cells.iter_mut().for_each(|(_, cell)| revote(cell)),
            Partition::Tree(tree) => {
                let root = self.level_tree.as_mut().expect("every tree keeps its form on levels");
                root.for_each_leaf(&mut |leaf| {
                    leaf.class = vote(&by_class(&leaf.counts, totals.len())).unwrap_or(leaf.class);
                });
                *tree = DecisionTree::new(root, table);
            }
        }
        self.errors = errors;
    }

    /// For each cell that has rows, the expected count of each class if the class depended only on
    /// the stratum.
    pub(crate) fn expected(&self, table: &CodedTable) -> Vec<Vec<f64>> {
        Contingency::of_cells(table, &self.cells(table)).expected()
    }

    /// Each row's cell. The cells' numbers rise in the order of the partition.
    pub(crate) fn cells(&self, table: &CodedTable) -> Cells {
        let numbers = match &self.partition {
            Partition::Parity { variables, .. } => return Cells::of_parity(table, variables),
            Partition::Junta { .. } => cell_numbers(table, &self.columns),
            Partition::Tree(_) => {
                (0..table.rows()).map(|row| self.level_tree().leaf_of(table, row)).collect()
            }
        };
        Cells::of_numbers(numbers.iter().copied().map(Some))
            .without(table.skipped_in(&self.columns).as_ref())
    }

    /// The concept as a Boolean function, on a table whose columns and classes are all binary.
    pub(crate) fn boolean(&self) -> Concept {
        match &self.partition {
            Partition::Tree(_) => Concept::Tree(self.level_tree().to_boolean()),
            Partition::Parity { variables, sides } => {
                Concept::Parity(Parity::new(variables.clone(), sides[0].class == 1))
            }
            Partition::Junta { cells, default } => {
                let rule = |(levels, _): &(Vec<u8>, Tally)| {
                    Conjunction::new(
                        self.columns.iter().zip(levels).map(|(&i, &level)| (i, level == 1)),
                    )
                };
                let exceptions =
                    cells.iter().filter(|(_, cell)| cell.class != default.class).map(rule);
                Concept::Rules(Rules {
                    default: default.class == 1,
                    exceptions: exceptions.collect(),
                })
            }
        }
    }
}

/// For each row, the number that has its levels in `columns` as digits.
fn cell_numbers(table: &CodedTable, columns: &[usize]) -> Vec<u64> {
    let mut numbers = vec![0; table.rows()];
    table.append_levels(columns, &mut numbers);
    numbers
}

/// Each cell's number, and its rows in each class over all strata.
fn pooled(tally: &Contingency) -> impl Iterator<Item = (u64, Vec<u32>)> {
    let pooled = tally.regrouped(|_, cell| (0, cell));
    let cells = pooled.strata().flat_map(|stratum| stratum.cells());
    Vec::from_iter(cells.map(|(cell, counts)| (cell, counts.to_vec()))).into_iter()
}

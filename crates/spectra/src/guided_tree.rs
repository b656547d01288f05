//! A search for trees that is guided by influences, for depths that no exhaustive search reaches.
//!
//! As in Blanc–Lange–Qiao–Tan, a node tries only the variables most influential on its subcube.
//! Here one set of queries serves every subcube, and the number tried grows while work remains.

use std::cmp::Reverse;

use hardcase_core::{Control, Result};
use hardcase_cube::kernel::count_ones;
use hardcase_cube::{Batch, Bits, Conjunction, Sample, Tree};
use rustc_hash::FxHashMap;

/// The 64-bit words of data that the search may read before it stops trying more variables at a node.
/// It is under a second's work.
const WORK: usize = 1 << 26;

/// The data that lies in one subcube.
struct Cell {
    path: Conjunction,
    rows: Sample,
    /// The points at which each variable was flipped.
    starts: Batch,
    /// For each start and variable, whether flipping the variable changes the label.
    changes: Batch,
}

/// A tree, and its errors on the rows of a cell.
#[derive(Clone)]
struct Fitted {
    errors: usize,
    tree: Tree,
}

struct Search<'a> {
    control: &'a Control,
    /// How many variables a node tries.
    width: usize,
    work: usize,
    solved: FxHashMap<Conjunction, Fitted>,
}

/// A tree of at most this depth with few errors on `rows`. Ties go to the earlier variables.
pub(crate) fn fit(
    depth: usize,
    rows: Sample,
    starts: Batch,
    changes: Batch,
    control: &Control,
) -> Result<Tree> {
    let root = Cell { path: Conjunction::default(), rows, starts, changes };
    let mut search = Search { control, width: 1, work: 0, solved: FxHashMap::default() };
    let mut best = search.solve(&root, depth)?;
    while best.errors > 0 && search.width < root.rows.dim() && search.work < WORK {
        search.width += search.width.div_ceil(2);
        search.solved.clear();
        best = std::cmp::min_by_key(best, search.solve(&root, depth)?, |found| found.errors);
    }
    Ok(best.tree)
}

impl Search<'_> {
    /// The best tree found for a cell.
    fn solve(&mut self, cell: &Cell, depth: usize) -> Result<Fitted> {
        self.control.check()?;
        let points = cell.rows.points();
        let labels = cell.rows.labels();
        let ones = labels.count_ones();
        let len = labels.len();
        let mut best = leaf(ones, len);
        if depth == 0 || best.errors == 0 {
            return Ok(best);
        }
        self.work += points.dim() * (8 + (len + 2 * cell.starts.len()) / 64);
        let sizes = (0..points.dim()).map(|i| (i, count_ones(points.plane(i))));
        let mut splits: Vec<_> = sizes.filter(|&(_, size)| 0 < size && size < len).collect();
        if depth == 1 {
            for (i, size) in splits {
                let both = (ones + size - points.column(i).distance(labels)) / 2;
                let zero = leaf(ones - both, len - size);
                let one = leaf(both, size);
                if zero.errors + one.errors < best.errors {
                    best = Fitted {
                        errors: zero.errors + one.errors,
                        tree: Tree::split(i, zero.tree, one.tree),
                    };
                }
            }
            return Ok(best);
        }

        splits.sort_by_cached_key(|&(i, _)| Reverse(count_ones(cell.changes.plane(i))));
        for (i, _) in splits.into_iter().take(self.width) {
            let zero = self.side(cell, i, false, depth - 1)?;
            if zero.errors < best.errors {
                let one = self.side(cell, i, true, depth - 1)?;
                if zero.errors + one.errors < best.errors {
                    best = Fitted {
                        errors: zero.errors + one.errors,
                        tree: Tree::split(i, zero.tree, one.tree),
                    };
                }
            }
            if best.errors == 0 || self.work > WORK {
                break;
            }
        }
        Ok(best)
    }

    fn side(&mut self, cell: &Cell, variable: usize, value: bool, depth: usize) -> Result<Fitted> {
        let path = cell.path.and(variable, value);
        if let Some(found) = self.solved.get(&path) {
            return Ok(found.clone());
        }
        let within = |points: &Batch| -> Bits {
            if value { points.column(variable) } else { !points.column(variable) }
        };
        // A node at depth 1 tries every variable, so it needs no influences, and its starts are dropped.
        let kept = if depth > 1 { within(&cell.starts) } else { Bits::zeros(cell.starts.len()) };
        let side = Cell {
            rows: cell.rows.select(&within(cell.rows.points())),
            starts: cell.starts.select(&kept),
            changes: cell.changes.select(&kept),
            path,
        };
        self.work += 2 * cell.rows.dim() * (cell.rows.len() + 2 * cell.starts.len()) / 64;
        let found = self.solve(&side, depth)?;
        // With one variable to a node no path comes up twice, and a deep tree would fill the memory.
        if self.width > 1 {
            self.solved.insert(side.path, found.clone());
        }
        Ok(found)
    }
}

fn leaf(ones: usize, len: usize) -> Fitted {
    Fitted { errors: ones.min(len - ones), tree: Tree::Leaf(2 * ones > len) }
}

//! Runs the tree search on a [`CodedTable`].

use hardcase_core::counting::binomial;
use hardcase_core::{Control, Result};

use crate::candidate::{Candidate, Form, Standing};
use crate::cost::{PER_PAIR, PER_SPLIT, PER_WORD};
use crate::objective::Loss;
use crate::settings::Settings;
use crate::table::CodedTable;
use crate::tree::{FoundTrees, TreeNode, TreeSearch, TreeTable};

/// The trees of one table.
pub(crate) struct Trees {
    settings: Settings,
    table: TreeTable,
    loss: Loss,
    classes: usize,
}

impl Trees {
    pub(crate) fn new(settings: Settings, table: &CodedTable) -> Result<Self> {
        settings.check(table)?;
        let classes = table.classes();
        let strata = Vec::from_iter(table.groups().iter().map(|group| group / classes as u32));
        let columns = (0..table.columns()).map(|column| table.tree_column(column)).collect();
        let loss = Loss::new(settings.objective, classes, table.totals());
        let table =
            TreeTable::new(columns, classes, table.labels().collect())?.with_strata(&strata)?;
        Ok(Self { settings, table, loss, classes })
    }

    /// The search that the settings ask for.
    pub(crate) fn search(&self) -> TreeSearch {
        let Settings { class, objective, top, time_limit, .. } = self.settings;
        TreeSearch { objective, top, time_limit, ..TreeSearch::new(class.k) }
    }

    /// # Errors
    /// `Cancelled`, even where the search has a time limit and so a tree to show for it.
    pub(crate) fn run(&self, search: TreeSearch, control: &Control) -> Result<FoundTrees> {
        let found = search.run(&self.table, control)?;
        control.check().map(|()| found)
    }

    pub(crate) fn candidate(&self, root: TreeNode) -> Candidate {
        let leaves = root.leaves();
        let errors = root.errors(self.classes);
        let loss = leaves.iter().map(|leaf| self.loss.of_cell(&leaf.counts)).sum();
        let rank = root.split.as_ref().map_or(0, |split| split.column as u64);
        let standing = Standing { errors, size: root.depth(), rank };
        Candidate {
            columns: root.columns(),
            standing,
            loss,
            form: Form::Tree(root),
            miss_probability: 0.0,
        }
    }
}

/// The seconds of a search on binary columns with no help from bounds, which often save most of it.
pub(crate) fn seconds_unpruned(table: &CodedTable, depth: usize) -> f64 {
    let splits = table.variables();
    let depth = depth.min(splits);
    let pair = |halvings: usize| {
        PER_PAIR + PER_WORD * (table.rows() as f64 / 32.0 / (halvings as f64).exp2()).ceil()
    };
    let n = splits as f64;
    let Some(above) = depth.checked_sub(3) else { return n.powi(depth as i32) * pair(0) };
    // The last three levels are solved once for each path above them, in any order.
    let paths: f64 =
        (0..=above).map(|length| binomial(splits, length) * (length as f64).exp2()).sum();
    paths * n * (PER_SPLIT + n * (n + 30.0) * pair(above + 2))
}

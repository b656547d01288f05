//! Short reports of the results. A coded table has no names, so columns are x0, x1 and so on.

use std::fmt::{self, Display, Formatter};

use hardcase_core::text::counted;

use crate::{
    Best, Candidate, DecisionTree, FittedTree, FoundSet, FoundTrees, Significance, Tested,
};

impl Display for DecisionTree {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let columns = self.columns().last().map_or(0, |last| last + 1);
        let names = Vec::from_iter((0..columns).map(|column| format!("x{column}")));
        let names = Vec::from_iter(names.iter().map(String::as_str));
        f.write_str(&self.rules(&names, |leaf| format!("class {}", leaf.class)).join("\n"))
    }
}

impl Display for FittedTree {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}\nIt makes {}.", self.tree, counted(self.errors, "error"))
    }
}

impl Display for FoundTrees {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let proof = match self.optimal {
            true => "No tree of the search does better.",
            false => "The search stopped early, so a better tree may exist.",
        };
        write!(f, "{} {proof}", self.best())
    }
}

impl Display for Best {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}\nIt makes {}.", self.concept, counted(self.errors, "error"))
    }
}

impl Display for Candidate {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}: {}", named(&self.columns), counted(self.errors, "error"))
    }
}

impl Display for FoundSet {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}, p = {:.1e}", named(&self.columns), self.p_value.get())
    }
}

impl Display for Tested {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}, p = {:.1e}", self.candidate, self.p_value.get())
    }
}

impl Display for Significance {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let verdict =
            if self.structure { "Some concept beats" } else { "No concept was found to beat" };
        write!(f, "{verdict} chance (p = {:.1e}).\nBest: {}", self.p_value.get(), self.top[0])?;
        self.findings.iter().try_for_each(|finding| write!(f, "\nFinding: {finding}"))
    }
}

fn named(columns: &[usize]) -> String {
    let names = Vec::from_iter(columns.iter().map(|column| format!("x{column}")));
    if names.is_empty() { "a constant".into() } else { names.join(", ") }
}

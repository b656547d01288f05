//! The report of [`Learn`](super::Learn).

use std::fmt::{self, Formatter};

use hardcase_core::text::{counted, printable};
use hardcase_cube::{Class, Family};
use hardcase_search::Objective;

use super::learned::{ByQueries, LearnedConcept, LearnedFrom, OnTable};

/// The most lines of a concept that are shown.
const RULES_SHOWN: usize = 32;

impl fmt::Display for LearnedConcept {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let class = Class { family: self.family, k: self.k };
        match &self.basis {
            LearnedFrom::Table(table) => table.write(f, class, self),
            LearnedFrom::Queries(queries) => queries.write(f, class, self.queries),
        }
    }
}

fn write_rules(f: &mut Formatter, rules: &[String]) -> fmt::Result {
    for rule in rules.iter().take(RULES_SHOWN) {
        writeln!(f, "  {}", printable(rule))?;
    }
    if rules.len() > RULES_SHOWN {
        writeln!(
            f,
            "  … and {}, which the JSON lists",
            counted(rules.len() - RULES_SHOWN, "more line")
        )?;
    }
    Ok(())
}

impl OnTable {
    fn write(&self, f: &mut Formatter, class: Class, learned: &LearnedConcept) -> fmt::Result {
        writeln!(f, "{}\n\nLearned this {class}:", self.input.to_string().trim_end())?;
        match &self.concept.tree {
            Some(tree) => {
                let names = learned.model.schema().names();
                write_rules(f, &tree.rules(&names, |leaf| leaf.describe(&self.classes)))?;
            }
            None => self.concept.write_cells(f, &self.classes, true)?,
        }

        let errors = self.concept.errors;
        let percent = 100.0 * errors as f64 / self.rows as f64;
        write!(
            f,
            "\nIt makes {} on the {} rows ({percent:.1}%)",
            counted(errors, "error"),
            self.rows
        )?;
        if self.objective == Objective::Balanced {
            write!(
                f,
                ", or {:.1}% with the classes weighted equally",
                100.0 * self.balanced_error()
            )?;
        }
        if learned.miss_probability > 0.0 {
            let rivals = self.rivals(class);
            let miss = learned.miss_probability;
            writeln!(
                f,
                ".\nRows were sampled: a {rivals} that makes fewer is missed with probability at most {miss:e}."
            )?;
        } else if !learned.optimal {
            writeln!(
                f,
                ".\nThe search stopped before it had a proof, so a better tree may exist."
            )?;
        } else if self.objective == Objective::Errors && self.penalty == 0.0 {
            writeln!(f, ", and no {} makes fewer.", self.rivals(class))?;
        } else {
            writeln!(f, ".\nNo {} {}.", self.rivals(class), self.does_better())?;
        }
        writeln!(f, "New rows may fare worse: `refute` says whether this beats chance.")
    }

    /// The concepts that it was compared with.
    fn rivals(&self, class: Class) -> String {
        match class.family {
            Family::Tree if self.min_leaf > 1 => {
                format!("{class} with leaves of {} rows or more", self.min_leaf)
            }
            _ if self.is_on_quartiles => format!("{class} on those quartiles"),
            _ => class.to_string(),
        }
    }

    fn does_better(&self) -> String {
        let per_leaf = self.penalty * self.rows as f64;
        match (self.objective, self.penalty == 0.0) {
            (Objective::Errors, true) => "makes fewer errors".into(),
            (Objective::Balanced, true) => "makes fewer weighted errors".into(),
            (Objective::Association, true) => "has a larger chi-square".into(),
            (Objective::Errors, false) => {
                format!("does better, when each leaf counts as {per_leaf:.2} errors")
            }
            (Objective::Balanced, false) => {
                format!("does better, when each leaf counts as {per_leaf:.2} weighted errors")
            }
            (Objective::Association, false) => {
                format!("does better, when each leaf takes {per_leaf:.2} off the chi-square")
            }
        }
    }

    /// The mean, over the classes, of the share of a class's rows that is wrong.
    fn balanced_error(&self) -> f64 {
        let wrong_share = |(class, name): (usize, &String)| {
            let rows = |only_wrong: bool| {
                let cells = self
                    .concept
                    .cells
                    .iter()
                    .filter(|cell| !only_wrong || cell.prediction != *name);
                f64::from(cells.map(|cell| cell.counts[class]).sum::<u32>())
            };
            rows(true) / rows(false).max(1.0)
        };
        self.classes.iter().enumerate().map(wrong_share).sum::<f64>() / self.classes.len() as f64
    }
}

impl ByQueries {
    fn write(&self, f: &mut Formatter, class: Class, queries: usize) -> fmt::Result {
        let Self { error_estimate, errors, points, .. } = self;
        writeln!(f, "Learned this {class}:")?;
        write_rules(f, &self.rules)?;
        if self.exact {
            return writeln!(
                f,
                "\nIts error is exactly {error_estimate}: {errors} of the {points} settings of the inputs that the output reads."
            );
        }
        writeln!(
            f,
            "\nIts error on uniform inputs is estimated at {error_estimate:.4} ± {:.4} ({:.0}% confidence),\n\
             from {errors} errors on {points} fresh points. It took {queries} queries in all.",
            self.error_radius.max(1e-4),
            100.0 * self.confidence
        )
    }
}

//! A refutation as a report.

use std::fmt::{self, Display, Formatter};

use hardcase_core::Hint;
use hardcase_core::text::{counted, listed};
use hardcase_cube::{Class, Family};
use hardcase_search::Objective;

use super::finding_text::p_equals;
use super::refutation::{RefuteReport, RefuteVerdict};

impl RefuteReport {
    /// The options that would settle what is left open.
    pub fn hints(&self) -> Vec<Hint> {
        let hint = |option, effect: &str| Hint { option, effect: effect.into() };
        let mut hints = Vec::new();
        if self.verdict == RefuteVerdict::StructureUnlessCopies {
            hints.push(hint("repeats", "observations, or copies, says which the equal rows are"));
        }
        if self.verdict == RefuteVerdict::NoneFound && self.objective != Objective::Association {
            hints
                .push(hint("objective", "association also sees effects that change no prediction"));
        }
        if !self.complete {
            hints.push(hint("time_limit", "allows a longer search"));
        }
        hints
    }

    fn class_in_words(&self) -> String {
        if self.is_any_size {
            "parity of any size".into()
        } else {
            Class { family: self.class, k: self.k }.to_string()
        }
    }

    /// The concepts that were tested, if some that might be significant were not.
    fn scope(&self) -> Option<&'static str> {
        if self.objective != Objective::Association {
            Some("with the least loss of its size")
        } else if self.shard.is_some() {
            Some("in this shard")
        } else {
            (!self.complete).then_some("that was reached")
        }
    }

    fn write_setting(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}", self.input)?;
        if let Some(shard) = self.shard {
            writeln!(
                f,
                "Searched shard {shard} only. The p-values are corrected for the whole search."
            )?;
        }
        if !self.given.is_empty() {
            let strata = if self.strata == 1 {
                "the one stratum".into()
            } else {
                format!("the {} strata", self.strata)
            };
            writeln!(f, "Tested within {strata} of {}.", listed(&self.given))?;
        }
        if self.class == Family::Tree {
            writeln!(
                f,
                "Numbers are split only at their values or cuts, which do not depend on the labels."
            )?;
        }
        Ok(())
    }

    fn write_verdict(&self, f: &mut Formatter) -> fmt::Result {
        let class = self.class_in_words();
        let evidence = format!("({}, level {})", p_equals(self.log10_p_value), self.level.get());
        match self.verdict {
            RefuteVerdict::Structure => {
                writeln!(f, "Structure: some {class} beats chance {evidence}.")?
            }
            RefuteVerdict::StructureUnlessCopies => {
                let as_copies = p_equals(self.p_value_if_copies.unwrap_or(1.0).log10());
                writeln!(
                    f,
                    "Structure, unless rows are copies: some {class} beats chance {evidence},"
                )?;
                writeln!(f, "but none does when equal rows count once ({as_copies}).")?;
            }
            RefuteVerdict::NoneFound => match self.scope() {
                None => writeln!(
                    f,
                    "None found: no {class} beats chance {evidence}. Another class still might."
                )?,
                Some(scope) => {
                    writeln!(f, "None found: no {class} {scope} beats chance {evidence}.")?
                }
            },
        }
        self.note.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        if !self.complete {
            writeln!(f, "The search stopped at its time limit, so a better tree may exist.")?;
        }
        if self.miss_probability > 0.0 {
            let miss = self.miss_probability;
            writeln!(
                f,
                "Rows were sampled: a better parity is missed with probability at most {miss:e}."
            )?;
        }
        Ok(())
    }

    /// Writes the cells of the best concept, and the errors if it was chosen to predict.
    fn write_best(&self, f: &mut Formatter) -> fmt::Result {
        let (best, predicts) = (&self.best.concept, self.objective != Objective::Association);
        let adjective = if predicts { "Best" } else { "Strongest" };
        writeln!(f, "\n{adjective} {}, on {}:", self.class_in_words(), best.columns_in_words())?;
        best.write_cells(f, &self.classes, predicts)?;
        if !predicts {
            return Ok(());
        }
        let total = |class| best.cells.iter().map(|cell| cell.counts[class] as usize).sum();
        let totals: Vec<usize> = (0..self.classes.len()).map(total).collect();
        let rows: usize = totals.iter().sum();
        let share = |errors: usize| {
            format!(
                "{} ({:.1}%)",
                counted(errors, "error"),
                100.0 * errors as f64 / rows.max(1) as f64
            )
        };
        let constant = if totals.len() == 2 { "the better constant" } else { "the best constant" };
        let (own, of_constant) =
            (share(best.errors), share(rows - totals.iter().max().unwrap_or(&0)));
        writeln!(f, "It makes {own} on {rows} rows; {constant} makes {of_constant}.")
    }

    fn write_top(&self, f: &mut Formatter) -> fmt::Result {
        let predicts = self.objective != Objective::Association;
        writeln!(f, "\nrank  {}evidence      columns", if predicts { "errors  " } else { "" })?;
        for (ranked, rank) in self.top.iter().zip(1..) {
            write!(f, "{rank:>4}  ")?;
            if predicts {
                write!(f, "{:>6}  ", ranked.concept.errors)?;
            }
            let evidence = p_equals(ranked.log10_own_p_value);
            writeln!(f, "{evidence:<14}{}", ranked.concept.columns_in_words())?;
        }
        Ok(())
    }
}

impl Display for RefuteReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write_setting(f)?;
        writeln!(f)?;
        self.write_verdict(f)?;
        if !self.findings.is_empty() {
            self.write_findings(f)?;
        } else if self.class != Family::Tree && self.verdict != RefuteVerdict::NoneFound {
            writeln!(f, "The evidence is too weak to single out one column, or one interaction.")?;
        }
        if self.findings.is_empty() || self.objective != Objective::Association {
            self.write_best(f)?;
        }
        if self.top.len() > 1 { self.write_top(f) } else { Ok(()) }
    }
}

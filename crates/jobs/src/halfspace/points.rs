//! A table as labelled points.

use hardcase_core::text::listed;
use hardcase_core::{Control, Error, Result, argmax, check_memory, mix, prefer_huge_pages};
use hardcase_halfspace::{Halfspace, HalfspaceSearch, PointSet};
use hardcase_noise::Features;
use hardcase_table::{Column, Table};
use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::model::halfspace::BLOCK;
use crate::model::linear::{Rows, Term};

pub(super) struct TablePoints {
    pub(super) terms: Vec<Term>,
    /// The features of the terms that the points have, and their names.
    pub(super) used: Vec<usize>,
    pub(super) names: Vec<String>,
    values: Vec<f64>,
    pub(super) labels: Vec<bool>,
}

impl TablePoints {
    /// The rows of the class with the index `positive` have the label `true`.
    pub(super) fn new(table: &Table, positive: usize, control: &Control) -> Result<Self> {
        let classes = table.labels().classes();
        if classes.len() > 2 {
            let (count, classes) = (classes.len(), listed(classes));
            let cause =
                format!("a halfspace separates two classes, and there are {count}: {classes}");
            return Err(Error::data(cause));
        }
        table.check_features()?;
        let terms = Term::of_all(table, true, control)?;
        let (mut used, mut names, mut first) = (Vec::new(), Vec::new(), 0);
        for (term, column) in terms.iter().zip(table.features()) {
            let all = term.names(column.name());
            for at in independent(term, column) {
                used.push(first + at);
                names.push(all[at].clone());
            }
            first += term.width();
        }
        if used.len() > HalfspaceSearch::MAX_COLUMNS {
            let (most, count) = (HalfspaceSearch::MAX_COLUMNS, used.len());
            let cause = format!(
                "a halfspace takes at most {most} features, and these columns make {count}"
            );
            return Err(Error::limit(cause).with_hint("ignore", "leaves a column out"));
        }
        // The search keeps a second copy in its own coordinates.
        check_memory(16.0 * table.rows() as f64 * (used.len() + 4) as f64, "the features")?;

        let rows =
            Rows::new(&terms, table.features(), control, |at, error| table.locate(at, error))?;
        let mut values = vec![0.0; table.rows() * used.len()];
        prefer_huge_pages(&mut values);
        values.par_chunks_mut(BLOCK * used.len().max(1)).enumerate().try_for_each(
            |(at, out)| {
                let block = rows.block(at * BLOCK..at * BLOCK + out.len() / used.len());
                for (out, row) in out.chunks_mut(used.len()).zip(block.rows()) {
                    out.iter_mut().zip(&used).for_each(|(out, &feature)| *out = row[feature]);
                }
                control.check()
            },
        )?;
        let labels = table.labels().indices().iter().map(|&class| class == positive).collect();
        Ok(Self { terms, used, names, values, labels })
    }

    pub(super) fn set(&self) -> Result<PointSet<'_>> {
        let points = ArrayView2::from_shape((self.labels.len(), self.used.len()), &self.values);
        PointSet::new(points.expect("it has that size"), &self.labels)
    }

    /// The rows of each class outside `halfspace`, and then inside it.
    pub(super) fn counts_by_side(&self, halfspace: &Halfspace) -> [[u64; 2]; 2] {
        let (mut counts, width) = ([[0; 2]; 2], self.used.len());
        for (row, &label) in self.labels.iter().enumerate() {
            let side = halfspace.contains(&self.values[row * width..][..width]);
            counts[usize::from(side)][usize::from(label)] += 1;
        }
        counts
    }

    /// A checksum of the points and the labels, in their order. No proof rests on it.
    pub(super) fn checksum(&self) -> String {
        let term = |(at, x): (usize, f64)| mix(mix(at as u64) ^ (x + 0.0).to_bits());
        let labels = self.labels.iter().map(|&label| f64::from(label));
        let terms = self.values.iter().copied().chain(labels).enumerate().map(term);
        format!("{:016x}", terms.fold(0, u64::wrapping_add))
    }
}

/// The features of `term` that a halfspace needs on the rows of `column`. The offset stands in for
/// a constant, and so for the indicator of the commonest category, which is 1 less the others.
fn independent(term: &Term, column: &Column) -> Vec<usize> {
    let Term::Categories { .. } = term else {
        let (mut least, mut greatest) = (f64::INFINITY, f64::NEG_INFINITY);
        column.for_each_number(0..column.rows(), |x| {
            (least, greatest) = (least.min(x), greatest.max(x))
        });
        let varies = [least < greatest, least <= greatest];
        return (0..term.width()).filter(|&at| varies[at]).collect();
    };
    let levels = term.indicated_levels();
    let mut counts = vec![0_usize; levels.end + 1];
    column.distinct().1.iter().for_each(|level| counts[level] += 1);
    let implied = (levels.len() > 1).then(|| argmax(&counts));
    let is_needed =
        |level: usize| Some(level) != implied && (1..column.rows()).contains(&counts[level]);
    (0..levels.len()).filter(|at| is_needed(levels.start + at)).collect()
}

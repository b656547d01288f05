//! A table's columns as the rows of features that a linear classifier takes.

use std::borrow::Cow;
use std::ops::Range;

use hardcase_core::{Control, Error, Result};
use hardcase_noise::{Features, Indicators};
use hardcase_table::Column;
use ndarray::{Array2, CowArray, Ix2};

use super::term::Term;

/// The level of a cell that the training column did not have.
const UNSEEN: u32 = u32::MAX;

/// Columns under their terms. Numbers stay in their columns until a block of them is asked for.
pub(crate) struct Rows<'a> {
    rows: usize,
    written: Vec<(&'a Term, Cells<'a>)>,
    /// For each row in turn, the one indicator that each sparse term sets.
    sparse: Vec<u32>,
    sparse_width: usize,
    /// For each column, how many cells hold what the training column did not.
    pub(crate) unseen: Vec<usize>,
}

enum Cells<'a> {
    Numbers(Cow<'a, Column>),
    Levels(Vec<u32>),
}

impl<'a> Rows<'a> {
    /// There is one term for each column, and at least one column. `locate` places an error about one.
    pub(crate) fn new(
        terms: &'a [Term],
        columns: &'a [Column],
        control: &Control,
        locate: impl Fn(usize, Error) -> Error,
    ) -> Result<Self> {
        let rows = columns[0].rows();
        let per_row = terms.iter().filter(|term| term.is_sparse()).count();
        let sparse = vec![UNSEEN; rows * per_row];
        let mut this =
            Self { rows, written: Vec::new(), sparse, sparse_width: 0, unseen: Vec::new() };
        for (index, (term, column)) in terms.iter().zip(columns).enumerate() {
            control.check()?;
            let (cells, unseen) = cells(term, column).map_err(|error| locate(index, error))?;
            this.unseen.push(unseen);
            match cells {
                Cells::Levels(levels) if term.is_sparse() => {
                    let slots =
                        this.sparse[index - this.written.len()..].iter_mut().step_by(per_row);
                    let first = this.sparse_width as u32;
                    slots.zip(levels).for_each(|(slot, level)| *slot = first.saturating_add(level));
                    this.sparse_width += term.width();
                }
                cells => this.written.push((term, cells)),
            }
        }
        Ok(this)
    }
}

/// The cells of `column` as `term` needs them, and how many are new to it.
fn cells<'a>(term: &Term, column: &'a Column) -> Result<(Cells<'a>, usize)> {
    match term {
        Term::Number { has_gaps, .. } => {
            let numbers = if column.is_categorical() || column.ordered().is_some() {
                Cow::Owned(Column::new("", column.numbers()?))
            } else {
                Cow::Borrowed(column)
            };
            numbers.check_finite()?;
            Ok((Cells::Numbers(numbers), if *has_gaps { 0 } else { column.missing() }))
        }
        Term::Ordered { origin, has_gaps, .. } => {
            let ticks = origin.ticks_of(column)?.into_iter();
            let distances =
                Column::new("", Vec::from_iter(ticks.map(|tick| Some(origin.distance(tick?)))));
            let unseen = distances.missing() - if *has_gaps { column.missing() } else { 0 };
            Ok((Cells::Numbers(Cow::Owned(distances)), unseen))
        }
        Term::Categories { categories, has_gaps, .. } => {
            let level = |(row, place): (usize, Option<u32>)| match place {
                None if *has_gaps && column.is_missing(row) => categories.len() as u32,
                place => place.unwrap_or(UNSEEN),
            };
            let levels: Vec<_> =
                column.places_among(categories).into_iter().enumerate().map(level).collect();
            let unseen = levels.iter().filter(|&&level| level == UNSEEN).count();
            Ok((Cells::Levels(levels), unseen))
        }
    }
}

impl Features for Rows<'_> {
    fn row_count(&self) -> usize {
        self.rows
    }

    fn numbers(&self) -> usize {
        self.written.iter().map(|(term, _)| term.width()).sum()
    }

    fn block(&self, rows: Range<usize>) -> CowArray<'_, f64, Ix2> {
        let width = self.numbers();
        let mut block = vec![0.0; rows.len() * width];
        let mut first = 0;
        for (term, cells) in &self.written {
            // The term's features in each row start at `at`.
            let mut at = first;
            match (term, cells) {
                (
                    &&Term::Number { mean, has_gaps } | &&Term::Ordered { mean, has_gaps, .. },
                    Cells::Numbers(column),
                ) => {
                    column.for_each_number(rows.clone(), |x| {
                        block[at] = if x.is_nan() { mean.unwrap_or(0.0) } else { x };
                        if has_gaps {
                            block[at + 1] = f64::from(x.is_nan());
                        }
                        at += width;
                    });
                }
                (_, Cells::Levels(levels)) => {
                    let indicated = term.indicated_levels();
                    for &level in &levels[rows.clone()] {
                        if indicated.contains(&(level as usize)) {
                            block[at + level as usize - indicated.start] = 1.0;
                        } else if level == UNSEEN && indicated.len() == 1 {
                            // One indicator stands for two levels, and a new one favours neither.
                            block[at] = 0.5;
                        }
                        at += width;
                    }
                }
                (Term::Categories { .. }, Cells::Numbers(_)) => {
                    unreachable!("the cells suit their term")
                }
            }
            first += term.width();
        }
        Array2::from_shape_vec((rows.len(), width), block).expect("it has that size").into()
    }

    fn indicators(&self) -> Indicators<'_> {
        Indicators { count: self.sparse_width, set: &self.sparse }
    }
}

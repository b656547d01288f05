//! A user's table as a source of columns. Only those that a job asks for are converted.

use hardcase_core::text::counted;
use hardcase_jobs::table::{
    Column, ColumnSource, Columns, Frame, Header, Reading, Request, Role, Table,
};
use hardcase_jobs::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rayon::prelude::*;

use crate::blocks::block;
use crate::numbers::Strip;
use crate::runner::{Caller, Runner};

/// With fewer cells than this, a conversion is over before other threads would have started.
const FEW_CELLS: usize = 1 << 17;
/// The most blocks that are read at once. The numpy crate compares each new borrow with all those
/// of the same array, and a frame's columns share one, so to borrow them all takes quadratic time.
const BORROWED_BLOCKS: usize = 128;

/// A `Data` of `_data.py`.
#[derive(FromPyObject)]
pub(crate) struct Data {
    header: Option<Vec<String>>,
    width: usize,
    rows: usize,
    label: Option<String>,
    ignore: Vec<String>,
    categorical: Vec<String>,
    count: Option<String>,
    /// Takes the positions of some columns, those of them that are wanted as categories, and those
    /// that hold labels. Returns the columns in blocks.
    take: Py<PyAny>,
}

impl Data {
    pub(crate) fn roles(&self) -> Columns {
        let Self { label, ignore, categorical, count, .. } = self;
        Columns {
            label: label.clone(),
            ignore: ignore.clone(),
            categorical: categorical.clone(),
            count: count.clone(),
            ..Columns::default()
        }
    }

    pub(crate) fn source(self, caller: &Caller) -> impl ColumnSource {
        Source { data: self, caller }
    }

    pub(crate) fn table(self, caller: &Caller) -> Result<Table> {
        let roles = self.roles();
        Table::read(self.source(caller), &roles)
    }

    /// The label column alone, with its gaps, and a reading that says which column that is.
    pub(crate) fn labels(self, caller: &Caller) -> Result<(Column, Reading)> {
        let roles = self.roles();
        let mut frame = Table::read_labels(self.source(caller), &roles, &[])?;
        Ok((frame.columns.swap_remove(0), frame.reading))
    }
}

struct Source<'a> {
    data: Data,
    caller: &'a Caller,
}

impl ColumnSource for Source<'_> {
    fn read(self, request: &Request) -> Result<Frame> {
        let Data { header, width, rows, take, .. } = self.data;
        if rows == 0 {
            return Err(Error::data("the table has no rows"));
        }
        let header = header.map_or(Header::unnamed(width), Header::named);
        let wanted = (request.choose)(&header)?;
        let positions = Vec::from_iter(wanted.iter().map(|one| one.position));
        let with_role = |role| {
            Vec::from_iter(wanted.iter().filter(|one| one.role == role).map(|one| one.position))
        };

        let is_small = rows * positions.len() < FEW_CELLS;
        let threads = self.caller.threads;
        let arguments = (positions.clone(), with_role(Role::Categories), with_role(Role::Labels));
        let converted = self.caller.call(move |py| {
            let blocks = take.bind(py).call1(arguments)?;
            let runner = (!is_small).then_some(Runner { py, threads, progress: None });
            let mut columns = Vec::new();
            for some in blocks.extract::<Vec<_>>()?.chunks(BORROWED_BLOCKS) {
                columns.extend(convert(some, runner.as_ref())?);
            }
            Ok(columns)
        })?;

        let name = |(column, &position): (Column, _)| column.named(header.name(position));
        let columns = converted.into_iter().zip(&positions).map(name).collect();
        let reading =
            Reading::in_memory(format!("{}, {}", counted(rows, "row"), counted(width, "column")));
        Ok(Frame { header, columns, positions, rows, lines: Vec::new(), reading })
    }
}

/// The columns of `blocks`, in order: on the threads of `runner`, or else on this one.
fn convert(blocks: &[Bound<PyTuple>], runner: Option<&Runner>) -> PyResult<Vec<Column>> {
    let blocks = blocks.iter().map(block).collect::<PyResult<Vec<_>>>()?;
    let strips: Vec<Strip> = blocks.iter().flat_map(|block| block.strips()).collect();
    let Some(runner) = runner else { return Ok(strips.iter().flat_map(|strip| strip()).collect()) };
    runner.run(|control, _| {
        let converted = strips.par_iter().map(|strip| control.check().map(|()| strip()));
        Ok(converted.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    })
}

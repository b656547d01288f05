//! A user's table as a source of columns. Only those that a job asks for are converted.

use hardcase_core::text::counted;
use hardcase_jobs::table::{
    Codes, Column, ColumnSource, Columns, Frame, Header, Reading, Request, Table, Values,
};
use hardcase_jobs::{Error, Result};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rayon::prelude::*;

use crate::numbers::{self, Block, Strip};
use crate::runner::{Caller, Runner};

/// With fewer cells than this, a conversion is over before other threads would have started.
const FEW_CELLS: usize = 1 << 17;

/// A `Data` of `_data.py`.
#[derive(FromPyObject)]
pub(crate) struct Data {
    header: Option<Vec<String>>,
    width: usize,
    rows: usize,
    label: Option<String>,
    ignore: Vec<String>,
    categorical: Vec<String>,
    /// Takes the positions of some columns, and those of them that name classes or categories.
    /// Returns the columns in blocks.
    take: Py<PyAny>,
}

impl Data {
    pub(crate) fn roles(&self) -> Columns {
        let Self { label, ignore, categorical, .. } = self;
        Columns { label: label.clone(), ignore: ignore.clone(), categorical: categorical.clone() }
    }

    pub(crate) fn source(self, caller: &Caller) -> impl ColumnSource {
        Source { data: self, caller }
    }

    pub(crate) fn table(self, caller: &Caller) -> Result<Table> {
        let roles = self.roles();
        Table::read(self.source(caller), &roles)
    }

    /// The label column alone, with its gaps.
    pub(crate) fn labels(self, caller: &Caller) -> Result<Column> {
        let roles = self.roles();
        Ok(Table::read_labels(self.source(caller), &roles, &[])?.columns.swap_remove(0))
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
        let as_text =
            Vec::from_iter(wanted.iter().filter(|one| one.as_text()).map(|one| one.position));

        let is_small = rows * positions.len() < FEW_CELLS;
        let threads = self.caller.threads;
        let arguments = (positions.clone(), as_text);
        let converted = self.caller.call(move |py| {
            let blocks = take.bind(py).call1(arguments)?;
            let runner = (!is_small).then_some(Runner { py, threads, progress: None });
            convert(&blocks.extract::<Vec<_>>()?, runner)
        })?;

        let name = |(column, &position): (Column, _)| column.named(header.name(position));
        let columns = converted.into_iter().zip(&positions).map(name).collect();
        let reading =
            Reading::in_memory(format!("{}, {}", counted(rows, "row"), counted(width, "column")));
        Ok(Frame { header, columns, positions, rows, lines: Vec::new(), reading })
    }
}

/// The columns of `blocks`, in order: on the threads of `runner`, or else on this one.
fn convert(blocks: &[Bound<PyTuple>], runner: Option<Runner>) -> PyResult<Vec<Column>> {
    let blocks = blocks.iter().map(block).collect::<PyResult<Vec<_>>>()?;
    let strips: Vec<Strip> = blocks.iter().flat_map(|block| block.strips()).collect();
    let Some(runner) = runner else { return Ok(strips.iter().flat_map(|strip| strip()).collect()) };
    runner.run(|control, _| {
        let converted = strips.par_iter().map(|strip| control.check().map(|()| strip()));
        Ok(converted.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    })
}

/// A `Numbers` or a `Words` of `_columns.py`.
fn block<'py>(block: &Bound<'py, PyTuple>) -> PyResult<Box<dyn Block + 'py>> {
    if block.len() == 2 {
        return numbers::block(&block.get_item(0)?, block.get_item(1)?.extract()?);
    }
    let (codes, spellings, are_declared, class_order): (_, Vec<String>, _, _) = block.extract()?;
    Ok(Box::new(Words { codes, spellings, are_declared, class_order }))
}

struct Words<'py> {
    codes: PyReadonlyArray1<'py, u32>,
    spellings: Vec<String>,
    /// Whether the column's type says that they are categories.
    are_declared: bool,
    /// The codes in NumPy's order of their values, if these may be classes and have one.
    class_order: Option<Vec<usize>>,
}

impl Block for Words<'_> {
    fn strips(&self) -> Vec<Strip<'_>> {
        let Self { spellings, are_declared, class_order, .. } = self;
        let codes = self.codes.as_array();
        vec![Box::new(move || {
            let codes = Codes::from(codes.to_vec());
            // A categorical may list values that no row has, and those are no classes.
            let class_order = class_order.as_ref().map(|order| {
                let counts = codes.counts(spellings.len());
                order
                    .iter()
                    .filter(|&&code| counts[code] > 0)
                    .map(|&code| spellings[code].clone())
                    .collect()
            });
            let column = match are_declared {
                true => Column::of_categories("", spellings.clone(), codes),
                false => Column::from_codes("", Values::Words(spellings.clone()), codes),
            };
            vec![column.with_class_order(class_order.unwrap_or_default())]
        })]
    }
}

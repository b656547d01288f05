//! The three forms in which `_columns.py` hands a column over.

use hardcase_jobs::table::{Codes, Column, Scale, Values};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pythonize::depythonize;
use serde::Deserialize;

use crate::numbers::{self, Block, Strip};

/// NumPy's NaT.
const NOT_A_TIME: i64 = i64::MIN;

/// A `Numbers`, a `Times` or a `Words`, which differ in their number of fields.
pub(crate) fn block<'py>(block: &Bound<'py, PyTuple>) -> PyResult<Box<dyn Block + 'py>> {
    let field = |at| block.get_item(at);
    Ok(match block.len() {
        2 => numbers::block(&field(0)?, field(1)?.extract()?)?,
        3 => Box::new(Times {
            counts: field(0)?.extract()?,
            unit: field(1)?.extract()?,
            scale: depythonize(&field(2)?)?,
        }),
        _ => Box::new(Words {
            codes: field(0)?.extract()?,
            spellings: field(1)?.extract()?,
            kind: depythonize(&field(2)?)?,
            class_order: field(3)?.extract()?,
        }),
    })
}

struct Times<'py> {
    counts: PyReadonlyArray1<'py, i64>,
    /// The nanoseconds in one count.
    unit: i64,
    scale: Scale,
}

impl Block for Times<'_> {
    fn strips(&self) -> Vec<Strip<'_>> {
        let (counts, unit, scale) = (self.counts.as_array(), self.unit, &self.scale);
        vec![Box::new(move || {
            let cells = counts.iter().map(|&count| (count != NOT_A_TIME).then_some(count));
            vec![Column::of_times("", scale.clone(), unit, cells)]
        })]
    }
}

struct Words<'py> {
    codes: PyReadonlyArray1<'py, u32>,
    spellings: Vec<String>,
    kind: Kind,
    /// The codes in NumPy's order of their values, if these are classes and have an order.
    class_order: Vec<usize>,
}

/// What the type of a column declares its words to be.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Text,
    Categories,
    Ranks,
}

impl Block for Words<'_> {
    fn strips(&self) -> Vec<Strip<'_>> {
        let Self { spellings, kind, class_order, .. } = self;
        let codes = self.codes.as_array();
        vec![Box::new(move || {
            let codes = Codes::from(codes.to_vec());
            let mut classes = Vec::new();
            if !class_order.is_empty() {
                // A categorical may list values that no row has, and those are no classes.
                let counts = codes.counts(spellings.len());
                let present = class_order.iter().filter(|&&code| counts[code] > 0);
                classes.extend(present.map(|&code| spellings[code].clone()));
            }
            let column = match kind {
                Kind::Text => Column::from_codes("", Values::Words(spellings.clone()), codes),
                Kind::Categories => Column::of_categories("", spellings.clone(), codes),
                Kind::Ranks => Column::of_ranks("", spellings.clone(), codes),
            };
            vec![column.with_class_order(classes)]
        })]
    }
}

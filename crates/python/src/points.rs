//! Each type of point, to and from NumPy.

use hardcase_core::Result;
use hardcase_jobs::cube::{Batch, PointBatch};
use hardcase_query::Vectors;
use numpy::ndarray::Array2;
use numpy::{Element, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::bits::{Packed, point_array};

/// Points that a Python function can be given, and can ask about.
pub(crate) trait ArrayPoints: PointBatch {
    /// The type of a coordinate in NumPy.
    type Cell: Element + 'static;
    /// Whether the coordinates are real numbers, as against bits.
    const ARE_REAL: bool;

    /// One point in each row.
    fn to_array(&self) -> Result<Array2<Self::Cell>>;

    /// From what `_learners.py` has checked and prepared.
    fn from_python(points: &Bound<PyAny>) -> PyResult<Self>;
}

impl ArrayPoints for Batch {
    type Cell = i8;
    const ARE_REAL: bool = false;

    fn to_array(&self) -> Result<Array2<i8>> {
        point_array(self)
    }

    fn from_python(points: &Bound<PyAny>) -> PyResult<Self> {
        points.extract::<Packed>()?.points()
    }
}

impl ArrayPoints for Vectors {
    type Cell = f64;
    const ARE_REAL: bool = true;

    fn to_array(&self) -> Result<Array2<f64>> {
        let shape = (self.len(), self.dim());
        Ok(Array2::from_shape_vec(shape, self.values().to_vec()).expect("it has that size"))
    }

    fn from_python(points: &Bound<PyAny>) -> PyResult<Self> {
        let points = points.extract::<PyReadonlyArray2<f64>>()?;
        let points = points.as_array();
        Ok(Self::new(points.ncols(), points.iter().copied().collect()))
    }
}

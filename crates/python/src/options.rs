//! A job's keywords. One that is absent or `None` leaves the job's default in place.

use pyo3::conversion::FromPyObjectOwned;
use pyo3::exceptions::{PyException, PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::{depythonize, pythonize};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::errors::exception;
use crate::runner::Runner;

#[derive(FromPyObject)]
pub(crate) struct Options<'py>(Bound<'py, PyDict>);

impl<'py> Options<'py> {
    /// The job `default`, with each field replaced by the keyword of its name. The fields that serde
    /// skips are left for the caller to set.
    pub(crate) fn onto<J: Serialize + DeserializeOwned>(&self, default: &J) -> PyResult<J> {
        let fields = || PyResult::Ok(pythonize(self.0.py(), default)?.cast_into::<PyDict>()?);
        let all = fields()?;
        let mut given = Vec::new();
        for name in all.keys() {
            if let Some(value) = self.value(&name)? {
                all.set_item(&name, &value)?;
                given.push((name, value));
            }
        }
        depythonize(&all).or_else(|cause| {
            // Serde does not say which field it was reading, so each is tried alone.
            for (name, value) in given {
                let alone = fields()?;
                alone.set_item(&name, &value)?;
                depythonize::<J>(&alone)
                    .map_err(|cause| blame(&name.to_string(), &value, cause))?;
            }
            Err(cause.into())
        })
    }

    /// A keyword that is no field of a job, as serde reads it.
    pub(crate) fn read<T: DeserializeOwned>(&self, name: &str) -> PyResult<Option<T>> {
        let read = |value| depythonize(&value).map_err(|cause| blame(name, &value, cause));
        self.value(name)?.map(read).transpose()
    }

    /// A keyword that only Python has a type for, such as an array, a path or a function.
    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let get = |value: Bound<'py, PyAny>| {
            value.extract::<T>().map_err(|cause| blame(name, &value, cause))
        };
        self.value(name)?.map(get).transpose()
    }

    pub(crate) fn required<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<T> {
        self.get(name)?.ok_or_else(|| required(name))
    }

    /// A keyword whose default is false or empty.
    pub(crate) fn or_default<T: FromPyObjectOwned<'py> + Default>(
        &self,
        name: &str,
    ) -> PyResult<T> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    /// One of a few words.
    pub(crate) fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        let choose = |word: String| {
            let found = choices.iter().find(|(known, _)| *known == word);
            found.map(|choice| choice.1).ok_or_else(|| {
                let known = Vec::from_iter(choices.iter().map(|choice| choice.0)).join(" or ");
                PyValueError::new_err(format!("{name}: expected {known}, not {word:?}"))
            })
        };
        self.get(name)?.map(choose).transpose()
    }

    /// Fails, for this `cause`, at the first of these keywords that is given.
    pub(crate) fn refuse<const N: usize>(
        &self,
        cause: &str,
        names: [&'static str; N],
    ) -> PyResult<()> {
        let given = names.map(|name| (name, self.value(name).is_ok_and(|value| value.is_some())));
        hardcase_jobs::options::refuse(cause, given).map_err(exception)
    }

    /// What `threads` and `progress` ask for.
    pub(crate) fn runner(&self) -> PyResult<Runner<'py>> {
        let threads = self.get("threads")?.map(hardcase_jobs::options::threads).transpose();
        let (threads, progress) = (threads.map_err(exception)?, self.get("progress")?);
        Ok(Runner { py: self.0.py(), threads, progress })
    }

    fn value(&self, name: impl IntoPyObject<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        Ok(self.0.get_item(name)?.filter(|value| !value.is_none()))
    }
}

pub(crate) fn required(name: &str) -> PyErr {
    PyTypeError::new_err(format!("{name} is required"))
}

/// The exception for a keyword that cannot be read, which names the keyword.
fn blame(name: &str, value: &Bound<PyAny>, cause: impl Into<PyErr>) -> PyErr {
    let (py, cause) = (value.py(), cause.into());
    let message = cause.value(py).to_string();
    // pythonize raises serde's own errors as bare exceptions.
    let is_serde_s = cause.get_type(py).is(py.get_type::<PyException>());
    if cause.is_instance_of::<PyOverflowError>(py) {
        PyValueError::new_err(format!("{name} cannot be negative or so large: {value}"))
    } else if cause.is_instance_of::<PyTypeError>(py) || message.starts_with("invalid type") {
        PyTypeError::new_err(format!("{name}: {message}"))
    } else if is_serde_s {
        PyValueError::new_err(format!("{name}: {message}"))
    } else {
        cause
    }
}

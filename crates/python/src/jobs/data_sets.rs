//! `certify`, `generate` and `score`.

use std::path::PathBuf;

use hardcase_core::text::listed;
use hardcase_io::Input;
use hardcase_io::data_set::{Origin, read_construction};
use hardcase_jobs::generate::{DrawnSet, DrawnSplit, Points, Precision, ProblemOptions};
use hardcase_jobs::score::{self, Submission};
use hardcase_jobs::table::Labels;
use hardcase_jobs::table::value::Lookup;
use hardcase_jobs::{Certify, Generate, Score};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::bits::{index_array, point_array};
use crate::data::Data;
use crate::errors::exception;
use crate::matrix::matrix;
use crate::options::Options;
use crate::report::{Report, to_python};

#[pyfunction]
pub(crate) fn certify(options: Options) -> PyResult<Report> {
    let preset: Option<String> = options.get("preset")?;
    let job = instance(&options)?.with_preset(preset.as_deref()).map_err(exception)?;
    let found = options.runner()?.run(|control, _| job.run(control))?;
    Ok(Report::drawn(found, |found| Some(found.to_svg())))
}

/// The report, the arrays by name, and what scores predictions.
#[pyfunction]
pub(crate) fn generate<'py>(
    py: Python<'py>,
    options: Options,
) -> PyResult<(Report, Bound<'py, PyDict>, AnswerKey)> {
    let job = generate_job(&options)?;
    let data = options.runner()?.run(|control, _| job.run(control))?;
    let answer_key = AnswerKey(data.answer_key());
    let DrawnSet { report, train, test, key, .. } = data;
    let is_single =
        matches!(report.manifest.origin, Origin::Gaussian { dtype: Precision::F32, .. });
    let arrays = PyDict::new(py);
    for (name, DrawnSplit { points, labels, truth, .. }) in [("train", train), ("test", test)] {
        let points = match points {
            Points::Real(all) if is_single => {
                hardcase_core::check_memory(4.0 * all.len() as f64, "the rows")
                    .map_err(exception)?;
                py.detach(move || all.mapv(|x| x as f32)).into_pyarray(py).into_any()
            }
            Points::Real(all) => all.into_pyarray(py).into_any(),
            Points::Bits(all) => {
                py.detach(|| point_array(&all)).map_err(exception)?.into_pyarray(py).into_any()
            }
        };
        let [labels, truth] = [labels, truth].map(|classes| index_array(classes).into_pyarray(py));
        arrays.set_item(name, (points, labels, truth))?;
    }
    arrays.set_item("seed", key.seed.value())?;
    arrays.set_item("direction", key.direction.map(|direction| direction.into_pyarray(py)))?;
    arrays.set_item("weights", key.weights.map(|weights| weights.into_pyarray(py)))?;
    arrays.set_item("variables", key.concept.as_ref().map(|concept| concept.variables()))?;
    arrays.set_item("concept", to_python(py, &serde_json::json!(key.concept))?)?;
    Ok((Report::of(report), arrays, answer_key))
}

#[pyfunction]
pub(crate) fn write_data_set(options: Options) -> PyResult<Report> {
    let job = generate_job(&options)?;
    let folder: PathBuf = options.required("out")?;
    let force = options.or_default("force")?;
    Ok(Report::of(options.runner()?.run(|control, _| job.write(&folder, force, control))?))
}

#[pyclass(frozen, module = "hardcase._hardcase")]
pub(crate) struct AnswerKey(score::AnswerKey);

#[pymethods]
impl AnswerKey {
    /// From the text of `manifest.json` and the true classes, as a pickle holds them.
    #[new]
    fn new(manifest: &str, truth: Vec<usize>) -> PyResult<Self> {
        let manifest = serde_json::from_str(manifest)
            .map_err(|cause| PyValueError::new_err(cause.to_string()))?;
        Ok(Self(score::AnswerKey { manifest, truth }))
    }

    fn __getnewargs__(&self) -> (String, Vec<usize>) {
        (self.0.manifest.to_json().to_string(), self.0.truth.clone())
    }

    #[staticmethod]
    fn read(folder: PathBuf) -> PyResult<Self> {
        score::AnswerKey::read(&folder).map(Self).map_err(exception)
    }

    /// The class that each of these headings names, or `None` if none of them names one.
    fn classes_of(&self, headings: Vec<String>) -> PyResult<Option<Vec<usize>>> {
        let manifest = &self.0.manifest;
        let indices = Vec::from_iter((0..manifest.noise.classes()).map(|class| class.to_string()));
        let names = match &manifest.origin {
            Origin::Gaussian { class_names: Some(names), .. } => names,
            _ => &indices,
        };
        // As among predictions, a number is never taken for a name.
        let [by_index, by_name] =
            [&indices, names].map(|known| Lookup::new(known).find_all(&headings));
        match (by_index, by_name) {
            (Ok(classes), _) | (_, Ok(classes)) => Ok(Some(classes)),
            (Err(strays), _) | (_, Err(strays)) if strays.len() < headings.len() => {
                let [strays, names] = [&strays, names].map(listed);
                let cause =
                    format!("the scores have a column {strays}, but the classes are {names}");
                Err(PyValueError::new_err(cause))
            }
            _ => Ok(None),
        }
    }

    /// Scores `classes`, `numbers` (which are classes or a score for each) or the labels of `data`.
    fn score(&self, options: Options) -> PyResult<Report> {
        let classes = options.get::<PyReadonlyArray1<usize>>("classes")?;
        let classes = classes.as_ref().map(PyReadonlyArray1::as_array);
        let numbers = options.get::<PyReadonlyArray2<f64>>("numbers")?;
        let numbers = numbers.as_ref().map(PyReadonlyArray2::as_array);
        let data: Option<Data> = options.get("data")?;
        let found = options.runner()?.run(|control, caller| {
            let predictions = match (data, numbers) {
                (Some(data), _) => {
                    let labels = Labels::new(&data.labels(caller)?.0)?;
                    Submission::Spelled {
                        spellings: labels.classes().to_vec(),
                        rows: labels.indices().to_vec(),
                    }
                }
                (_, Some(numbers)) => numbers.to_owned().into(),
                _ => classes.map(|classes| classes.to_vec()).unwrap_or_default().into(),
            };
            Score.run(&self.0, predictions, control)
        })?;
        Ok(Report::of(found))
    }
}

fn instance(options: &Options) -> PyResult<Certify> {
    let bases = match options.get::<String>("bases_json")? {
        Some(json) => Some(Input::from_bytes("bases", json)),
        None => options.get::<PathBuf>("bases")?.map(Input::open),
    };
    let bases = bases.map(|input| read_construction(input?)).transpose().map_err(exception)?;
    let job =
        Certify { bases: bases.map(|(bases, _)| bases), ..options.onto(&Certify::default())? };
    Ok(job.with_matrix(matrix(options)?.as_ref()))
}

fn generate_job(options: &Options) -> PyResult<Generate> {
    let request = ProblemOptions {
        instance: instance(options)?,
        ..options.onto(&ProblemOptions::default())?
    };
    let default = Generate::new(request.problem().map_err(exception)?);
    let given = options.onto(&default)?;
    Ok(Generate { problem: default.problem, ..given })
}

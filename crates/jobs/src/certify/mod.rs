//! The exact properties of a hidden-direction instance, and its lower bound.

mod text;

use hardcase_core::{Control, Error, Result, Tolerance};
use hardcase_gaussian::{Instance, sampling_tolerance};
use hardcase_noise::{HardCondition, NoiseMatrix};
use serde::Serialize;

pub use hardcase_gaussian::{Preset, Summary};

/// Training rows, where no preset says otherwise.
const USUAL_ROWS: u64 = 50_000;

/// Works out an instance's optimum and its statistical-query lower bound.
///
/// Each parameter that is given replaces the preset's. With no preset, the matrix, δ, ξ, m and the
/// dimension are all needed.
#[derive(Clone, Debug, Default)]
pub struct Certify {
    /// A ready-made instance.
    pub preset: Option<Preset>,
    /// A noise matrix with a row that is a mixture of the others.
    pub matrix: Option<NoiseMatrix>,
    /// The names of its classes. Names that only count from 0 are dropped.
    pub class_names: Option<Vec<String>>,
    /// δ, the distance between the teeth of the combs.
    pub delta: Option<f64>,
    /// ξ, half the width of a tooth.
    pub xi: Option<f64>,
    /// The teeth −m to m carry the classes.
    pub m: Option<usize>,
    /// The number of coordinates, before any lift.
    pub dim: Option<usize>,
    /// The tolerance of a statistical query. The default is 1/√rows.
    pub tolerance: Option<f64>,
}

/// What is known of an instance.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Certified {
    /// Its parameters, its optimum and its lower bound.
    #[serde(flatten)]
    pub summary: Summary,
    /// The names of classes 0, 1, …, if the matrix has any.
    pub class_names: Option<Vec<String>>,
    /// What the report calls the instance.
    #[serde(skip)]
    title: String,
}

impl Certify {
    /// A preset as it stands.
    pub fn new(preset: Preset) -> Self {
        Self { preset: Some(preset), ..Self::default() }
    }

    /// Certifies the instance.
    ///
    /// # Errors
    /// A parameter that is missing or out of range, a matrix that cannot be made hard, or cancellation.
    pub fn run(&self, control: &Control) -> Result<Certified> {
        control.check()?;
        let certified = self.certify(&self.instance()?, self.usual_rows())?;
        control.advance(1.0);
        Ok(certified)
    }

    /// The training rows that suit the preset.
    pub(crate) fn usual_rows(&self) -> u64 {
        self.preset.map_or(USUAL_ROWS, Preset::rows)
    }

    pub(crate) fn instance(&self) -> Result<Instance> {
        let base = self.preset.map(Preset::instance);
        let combs = base.as_ref().map(|base| base.family().bases());
        let condition = match (&self.matrix, &base) {
            (Some(matrix), _) => HardCondition::find(matrix).map_err(|violation| {
                Error::precondition(format!(
                    "the matrix cannot be made hard (`noise check` explains it): {violation}"
                ))
            })?,
            (None, Some(base)) => base.family().condition().clone(),
            (None, None) => return Err(missing("matrix", "the matrix")),
        };
        Ok(Instance::new(
            condition,
            self.delta.or(combs.map(|combs| combs.delta())).ok_or_else(|| missing("delta", "δ"))?,
            self.xi.or(combs.map(|combs| combs.xi().to_f64())).ok_or_else(|| missing("xi", "ξ"))?,
            self.m.or(combs.map(|combs| combs.m())).ok_or_else(|| missing("m", "m"))?,
            self.dim
                .or(base.as_ref().map(Instance::dim))
                .ok_or_else(|| missing("dim", "the dimension"))?,
        )?)
    }

    /// The certificate of `instance`, by default at the tolerance that `rows` samples give.
    pub(crate) fn certify(&self, instance: &Instance, rows: u64) -> Result<Certified> {
        let tolerance = self.tolerance.map_or(Ok(sampling_tolerance(rows)), Tolerance::new)?;
        let classes = instance.family().matrix().classes();
        if let Some(names) = self.class_names.as_ref().filter(|names| names.len() != classes) {
            return Err(Error::data(format!(
                "there are {} names for {classes} classes",
                names.len()
            )));
        }
        let are_indices =
            |names: &[String]| names.iter().zip(0..).all(|(name, i)| name.parse() == Ok(i));
        let class_names = self.class_names.clone().filter(|names| !are_indices(names));
        Ok(Certified { summary: instance.certify(tolerance), class_names, title: self.title() })
    }

    fn title(&self) -> String {
        let changed = self.matrix.is_some()
            || self.m.or(self.dim).is_some()
            || self.delta.or(self.xi).is_some();
        match self.preset {
            None => "Instance".into(),
            Some(preset) if changed => format!("Preset {}, with changes", preset.name()),
            Some(Preset::Linear) => "Preset linear, a demonstration that is not hard".into(),
            Some(preset) => format!("Preset {}", preset.name()),
        }
    }
}

fn missing(option: &'static str, parameter: &str) -> Error {
    let presets = Preset::ALL.map(Preset::name).join(", ");
    Error::parameter(format!("name a preset ({presets}), or give every parameter"))
        .with_hint(option, format!("gives {parameter}, which is missing"))
}

//! The exact properties of a hidden-direction instance, and its lower bound.

mod figure;
mod text;

use hardcase_core::{Control, Error, Result, Tolerance};
use hardcase_gaussian::{AnyBases, Combs, Instance, Mixtures, Unlabelled, sampling_tolerance};
use hardcase_io::LabelledMatrix;
use hardcase_noise::{HardCondition, NoiseMatrix};
use serde::{Deserialize, Serialize};

use hardcase_core::detached;

pub use hardcase_gaussian::{Construction, CurvePoint, Hardness, Piece, Preset, Summary};

/// Training rows, where no preset says otherwise.
const USUAL_ROWS: u64 = 50_000;

/// Works out an instance's optimum and its statistical-query lower bound.
///
/// Each parameter that is given replaces the preset's. With no preset, it needs the dimension and
/// either `bases`, or the matrix, δ, ξ and m.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Certify {
    /// A ready-made instance.
    #[serde(skip)]
    pub preset: Option<Preset>,
    /// A noise matrix with a row that is a mixture of the others.
    #[serde(skip)]
    pub matrix: Option<NoiseMatrix>,
    /// The names of its classes. Names that only count from 0 are dropped.
    #[serde(skip)]
    pub class_names: Option<Vec<String>>,
    /// Base distributions of one's own, in place of combs. Two of them take the matrix of the paper's
    /// Equation (1) by default. With no classes, the problem has no labels.
    #[serde(skip)]
    pub bases: Option<Construction>,
    /// δ, the distance between the teeth of the combs: at least 0.0001.
    pub delta: Option<f64>,
    /// ξ, half the width of a tooth. With k classes, 0 < 4(k − 1)ξ < min(δ, 1).
    pub xi: Option<f64>,
    /// The teeth −m to m carry the classes, so the classifier has degree 4m + 2. It needs (m + 1)δ
    /// ≤ 40.
    pub m: Option<usize>,
    /// The number of coordinates N, before any lift: 2 to 10⁸, and at least 4 for a bound. A
    /// planted table has 64 columns by default.
    pub dim: Option<usize>,
    /// The tolerance τ of a statistical query, between 0 and 1. The default is 1/√n, for the
    /// preset's rows or else 50,000.
    pub tolerance: Option<f64>,
}

/// What is known of an instance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Certified {
    /// Its parameters, its optimum and its lower bound.
    #[serde(flatten)]
    pub summary: Subject,
    /// The names of classes 0, 1, …, if the matrix has any.
    pub class_names: Option<Vec<String>>,
    /// What the report calls the instance.
    #[serde(skip)]
    title: String,
}

/// The two kinds of problem that have a certificate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Subject {
    /// Classes under label noise.
    Labelled(Box<Summary>),
    /// One distribution against the Gaussian.
    Unlabelled(Box<Hardness>),
}

impl Subject {
    /// log₁₀ of the queries needed at the tolerance that was asked for, if that is more than one query.
    pub fn log10_queries(&self) -> Option<f64> {
        self.hardness().log10_queries
    }

    /// The lower bound, and what else both kinds have.
    pub fn hardness(&self) -> &Hardness {
        match self {
            Self::Labelled(summary) => &summary.hardness,
            Self::Unlabelled(hardness) => hardness,
        }
    }
}

impl Certify {
    /// A preset as it stands.
    pub fn new(preset: Preset) -> Self {
        Self { preset: Some(preset), ..Self::default() }
    }

    /// Replaces the matrix and the names of its classes, if one is given.
    #[must_use]
    pub fn with_matrix(self, given: Option<&LabelledMatrix>) -> Self {
        let Some(given) = given else { return self };
        Self { matrix: Some(given.matrix.clone()), class_names: Some(given.classes()), ..self }
    }

    /// Takes the preset with this name, if one is given.
    ///
    /// # Errors
    /// If there is no such preset.
    pub fn with_preset(self, name: Option<&str>) -> Result<Self> {
        let Some(name) = name else { return Ok(self) };
        let unknown = || Error::parameter(format!("the presets are {}, not {name:?}", presets()));
        Ok(Self { preset: Some(Preset::named(name).ok_or_else(unknown)?), ..self })
    }

    /// Certifies the instance.
    ///
    /// # Errors
    /// A parameter that is missing or out of range, a matrix that cannot be made hard, base distributions
    /// that the theorem does not cover, or cancellation.
    pub fn run(&self, control: &Control) -> Result<Certified> {
        control.check()?;
        let job = self.clone();
        let certified = detached(control, move |_| job.certify())?;
        control.advance(1.0);
        Ok(certified)
    }

    fn certify(&self) -> Result<Certified> {
        let summary = match self.unlabelled() {
            Some(pieces) => Subject::Unlabelled(Box::new(self.certify_unlabelled(pieces)?)),
            None => {
                let tolerance = self.tolerance(self.usual_rows())?;
                Subject::Labelled(Box::new(self.instance()?.certify(tolerance)))
            }
        };
        self.describe(summary)
    }

    /// The training rows that suit the preset.
    pub(crate) fn usual_rows(&self) -> u64 {
        self.preset.map_or(USUAL_ROWS, Preset::rows)
    }

    /// The tolerance that was given, or else that of `rows` samples.
    pub(crate) fn tolerance(&self, rows: u64) -> Result<Tolerance> {
        self.tolerance.map_or(Ok(sampling_tolerance(rows)), Tolerance::new)
    }

    pub(crate) fn instance(&self) -> Result<Instance> {
        if self.unlabelled().is_some() {
            return Err(Error::unsupported(
                "the base distributions have no classes, so they can be certified, but give no labelled data",
            ));
        }
        let preset = self.preset.map(Preset::instance);
        let own = self.bases.clone().map(Mixtures::new).transpose()?;
        let condition = match (&self.matrix, &preset, &self.bases) {
            (Some(matrix), ..) => HardCondition::find(matrix).map_err(|violation| {
                Error::precondition(format!(
                    "the matrix cannot be made hard (`noise check` explains it): {violation}"
                ))
            })?,
            (None, Some(preset), _) => preset.family().condition().clone(),
            (None, None, Some(bases)) if bases.classes.len() == 2 => HardCondition::equation_1(),
            (None, None, _) => return Err(missing("matrix", "the matrix")),
        };
        let inherited = preset.as_ref().map(|preset| preset.family().bases());
        let bases: AnyBases = match own.or_else(|| inherited?.mixtures().cloned()) {
            Some(mixtures) => self.refuse_comb_parameters().map(|()| mixtures.into())?,
            None => self.combs(&condition, inherited.and_then(AnyBases::combs))?.into(),
        };
        Instance::with_bases(condition, bases, self.dim(preset.as_ref())?)
    }

    fn combs(&self, condition: &HardCondition, preset: Option<&Combs>) -> Result<Combs> {
        Combs::new(
            condition.matrix().classes() - 1,
            self.delta.or(preset.map(Combs::delta)).ok_or_else(|| missing("delta", "δ"))?,
            self.xi
                .or(preset.map(|combs| combs.xi().to_f64()))
                .ok_or_else(|| missing("xi", "ξ"))?,
            self.m.or(preset.map(Combs::m)).ok_or_else(|| missing("m", "m"))?,
        )
    }

    fn dim(&self, preset: Option<&Instance>) -> Result<usize> {
        self.dim.or(preset.map(Instance::dim)).ok_or_else(|| missing("dim", "the dimension"))
    }

    fn refuse_comb_parameters(&self) -> Result<()> {
        if self.m.is_some() || self.delta.or(self.xi).is_some() {
            let cause = "δ, ξ and m describe combs, and these base distributions are not combs";
            return Err(Error::parameter(cause));
        }
        Ok(())
    }

    fn unlabelled(&self) -> Option<&[Piece]> {
        self.bases.as_ref().filter(|bases| bases.classes.is_empty()).map(|bases| &bases.shared[..])
    }

    fn certify_unlabelled(&self, pieces: &[Piece]) -> Result<Hardness> {
        self.refuse_comb_parameters()?;
        if self.matrix.is_some() {
            return Err(Error::parameter("the base distributions have no classes")
                .with_hint("matrix", "does not apply"));
        }
        let distribution = Unlabelled::new(pieces)?;
        let dim = self.dim(self.preset.map(Preset::instance).as_ref())?;
        distribution.certify(dim, self.tolerance(self.usual_rows())?)
    }

    /// Adds the title and the names of the classes.
    pub(crate) fn describe(&self, summary: Subject) -> Result<Certified> {
        let classes = match &summary {
            Subject::Labelled(summary) => summary.matrix.classes(),
            Subject::Unlabelled(_) => 0,
        };
        if let Some(names) = self.class_names.as_ref().filter(|names| names.len() != classes) {
            return Err(Error::data(format!(
                "there are {} names for {classes} classes",
                names.len()
            )));
        }
        let are_indices =
            |names: &[String]| names.iter().zip(0..).all(|(name, i)| name.parse() == Ok(i));
        let class_names = self.class_names.clone().filter(|names| !are_indices(names));
        Ok(Certified { summary, class_names, title: self.title() })
    }

    fn title(&self) -> String {
        let changed = self.matrix.is_some()
            || self.bases.is_some()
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

fn presets() -> String {
    Preset::ALL.map(Preset::name).join(", ")
}

fn missing(option: &'static str, parameter: &str) -> Error {
    Error::parameter(format!("name a preset ({}), or give every parameter", presets()))
        .with_hint(option, format!("gives {parameter}, which is missing"))
}

//! Every job, with its options and its results.

use hardcase_jobs::audit::{self, BuiltIn, Learner};
use hardcase_jobs::cube::Family;
use hardcase_jobs::generate::{Generated, Preset, ProblemOptions};
use hardcase_jobs::halfspace::{self, LearnHalfspace};
use hardcase_jobs::noise::{self, NoiseMatrix};
use hardcase_jobs::reductions::{Boost, BoostedClassifier, Filter, FilterReport};
use hardcase_jobs::schema::{Field, Shape, Types};
use hardcase_jobs::{Audit, Certify, Fit, Generate, Learn, Predict, Refute, Shapley, Spectrum};
use hardcase_jobs::{certify, fit, learn, predict, refute, score, shapley, spectrum};

/// The names that Python and the manual have for the parts of results, where Rust's differ.
const RENAMED: [(&str, &str); 5] = [
    ("NamedCell", "Cell"),
    ("NamedNode", "Node"),
    ("InstanceRuns", "Instance"),
    ("Floor", "SamplingFloor"),
    ("CheckedJson", "Checked"),
];

pub(crate) struct Catalogue {
    pub(crate) jobs: Vec<Job>,
    pub(crate) types: Types,
}

pub(crate) struct Job {
    /// Its command, or else its Python function.
    pub(crate) title: &'static str,
    /// The file and the name of the Python function that takes its options.
    pub(crate) function: Option<(&'static str, &'static str)>,
    pub(crate) options: Vec<Field>,
    /// The name of its result in Python.
    pub(crate) class: &'static str,
    pub(crate) keys: Vec<Field>,
}

impl Catalogue {
    pub(crate) fn new() -> Self {
        let mut types = Types::default();
        macro_rules! job {
            ($title:literal, $function:expr, [$($usual:expr),*], $result:ty, $class:literal) => {{
                let options: &[Vec<Field>] = &[$(types.add_job(&$usual)),*];
                let mut options = options.concat();
                // A family has no default, although the job that shows the defaults has to have one.
                options.iter_mut().filter(|one| one.name == "family").for_each(|one| one.default = None);
                Job { title: $title, function: $function, options, class: $class, keys: types.add::<$result>() }
            }};
        }
        let searches = |function| Some(("_searches.py", function));
        let learners = |function| Some(("_learners.py", function));
        let data_sets = |function| Some(("_data_sets.py", function));
        let of_noise = |function| Some(("noise.py", function));
        let erm = Learner::BuiltIn(BuiltIn::Erm);
        let matrix = NoiseMatrix::symmetric(2, 0.0).expect("that rate is in range");
        #[rustfmt::skip]
        let jobs = vec![
            job!("refute", searches("refute"), [Refute::new(Family::Tree)], refute::RefuteReport, "Refutation"),
            job!("learn", searches("learn"), [Learn::new(Family::Tree)], learn::LearnedConcept, "Learned"),
            job!("learn --class halfspace", None, [LearnHalfspace::default()], halfspace::LearnedHalfspace, "LearnedHalfspace"),
            job!("verify", None, [], halfspace::Verified, "Verified"),
            job!("spectrum", searches("spectrum"), [Spectrum::default()], spectrum::SpectrumReport, "Spectrum"),
            job!("shapley", Some(("_shapley.py", "shapley")), [Shapley::default()], shapley::ShapleyReport, "Shapley"),
            job!("audit", learners("audit"), [Audit::new(erm)], audit::Findings, "Audited"),
            job!("audit --replay", None, [], audit::Replay, "Replay"),
            job!("refute_by_filtering", learners("refute_by_filtering"), [Filter::default()], FilterReport, "Filtered"),
            job!("boost", learners("boost"), [Boost::default()], BoostedClassifier, "Boosted"),
            job!("noise check", of_noise("check"), [noise::Check::default()], noise::Checked, "Checked"),
            job!("noise estimate", of_noise("estimate"), [noise::Infer::default()], noise::Inferred, "Inferred"),
            job!("noise estimate --true", None, [], noise::Estimated, "Estimated"),
            job!("noise apply", of_noise("apply"), [noise::Apply::new(matrix)], noise::Applied, "Applied"),
            job!("fit", Some(("_linear.py", "fit")), [Fit::default()], fit::Fitted, "Fitted"),
            job!("predict", Some(("_model.py", "predict")), [Predict::default()], predict::Predictions, "Predictions"),
            job!("certify", data_sets("certify"), [Certify::default()], certify::Certified, "Certified"),
            job!("generate", data_sets("generate"), [ProblemOptions::default(), Generate::new(Preset::Hard3), Certify::default()], Generated, "DataSet"),
            job!("score", None, [], score::Scored, "Scored"),
        ];
        Self { jobs, types }
    }

    /// The job whose result has this name in Rust, if it is also nested in another result.
    pub(crate) fn job_of(&self, name: &str) -> Option<&Job> {
        self.jobs.iter().find(|job| job.class == renamed(name))
    }

    /// The records inside the results, in the order of their first use, for which `is_shown` holds.
    pub(crate) fn parts(&self, is_shown: impl Fn(&str) -> bool) -> Vec<(&str, &str, &[Field])> {
        let mut parts: Vec<(&str, &str, &[Field])> = Vec::new();
        let mut to_visit = Vec::from_iter(self.jobs.iter().flat_map(|job| &job.keys).rev());
        while let Some(field) = to_visit.pop() {
            let mut shape = &field.shape;
            while let Shape::List(item) = shape {
                shape = item;
            }
            if let Shape::Named(name) = shape
                && let (meaning, Shape::Record(fields)) = &self.types.0[name]
                && is_shown(name)
                && self.job_of(name).is_none()
                && parts.iter().all(|part| part.0 != renamed(name))
            {
                parts.push((renamed(name), meaning, fields));
                to_visit.extend(fields.iter().rev());
            }
        }
        parts
    }
}

pub(crate) fn renamed(name: &str) -> &str {
    RENAMED.iter().find(|pair| pair.0 == name).map_or(name, |pair| pair.1)
}

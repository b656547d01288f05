//! The native module of the `hardcase` Python package.
//!
//! Each function converts its arguments, calls one job of `hardcase-jobs`, and wraps the result.
//! The signatures that users see are in `python/hardcase`.

mod bits;
mod black_box;
mod blocks;
mod data;
mod errors;
mod handover;
mod jobs;
mod learner;
mod matrix;
mod numbers;
mod options;
mod points;
mod pools;
mod report;
mod runner;

#[pyo3::pymodule]
mod _hardcase {
    #[pymodule_export]
    use crate::jobs::audit::audit;
    #[pymodule_export]
    use crate::jobs::data_sets::{AnswerKey, certify, generate, write_data_set};
    #[pymodule_export]
    use crate::jobs::halfspaces::{Certificate, learn_halfspace, verify};
    #[pymodule_export]
    use crate::jobs::models::{Model, fit};
    #[pymodule_export]
    use crate::jobs::noise::{apply_noise, check_noise, count_noise, infer_noise};
    #[pymodule_export]
    use crate::jobs::reductions::{Ensemble, boost, filter};
    #[pymodule_export]
    use crate::jobs::search::{learn, learn_by_queries, refute, spectrum};
    #[pymodule_export]
    use crate::jobs::shapley::shapley;
    #[pymodule_export]
    use crate::{learner::Channel, matrix::matrix_classes, report::Report};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const USUAL_DEPTH: usize = hardcase_jobs::Learn::USUAL_DEPTH;
}

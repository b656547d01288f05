#![doc = include_str!("../README.md")]

mod concept_model;
#[cfg(feature = "multiclass")]
pub mod data_set;
mod error;
mod input;
mod learner_program;
#[cfg(feature = "multiclass")]
mod linear;
mod logic;
#[cfg(feature = "multiclass")]
mod matrix;
mod model;
mod npy;
mod output;
mod process;
mod program;
mod reading;
mod table;
mod text;

pub use concept_model::ConceptModel;
pub use error::{Error, Result};
pub use input::Input;
pub use learner_program::LearnerProgram;
#[cfg(feature = "multiclass")]
pub use linear::LinearModel;
pub use logic::{Form, Format, InputNames, Lines, Logic, Pla, PlaExamples, Selection};
#[cfg(feature = "multiclass")]
pub use matrix::{MatrixFile, PairCounts, TrueClass};
pub use model::{Model, ModelFile};
use npy::is_npy;
pub use npy::read_npy;
pub use output::{Output, OutputFolder};
pub use process::{Process, kill_all_programs};
pub use program::Program;
pub use reading::Reading;
pub use table::{
    Categorical, Columns, Encoding, LabelEditor, Labels, Numeric, NumericEncoding, Table,
};
pub use text::{is_obeyed, printable};

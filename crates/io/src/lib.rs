#![doc = include_str!("../README.md")]

mod chart;
mod concept_model;
mod error;
mod input;
mod logic;
mod model;
mod npy;
mod output;
mod process;
mod program;
mod reading;
mod table;
mod text;

pub use chart::Chart;
pub use concept_model::ConceptModel;
pub use error::{Error, Result};
pub use input::Input;
pub use logic::{Form, Format, Logic, Pla, Selection};
pub use model::{Model, ModelFile};
pub use npy::{is_npy, read_npy};
pub use output::{Output, OutputFolder};
pub use process::{Process, stop_programs_on_signals};
pub use program::Program;
pub use reading::Reading;
pub use table::{Categorical, Columns, Encoding, Labels, Table};
pub use text::printable;

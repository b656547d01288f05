#![doc = include_str!("../README.md")]

mod csv;
#[cfg(feature = "multiclass")]
pub mod data_set;
mod foreign;
mod input;
mod learner_program;
mod limits;
mod logic;
#[cfg(feature = "multiclass")]
mod matrix;
mod model;
mod npy;
mod output;
mod point_text;
mod process;
mod program;
mod table;

pub use csv::{csv_cell, name_in_cell};
pub use hardcase_core::{Error, Result};
pub use hardcase_table::{Columns, Table};
pub use input::Input;
pub use learner_program::LearnerProgram;
pub use logic::{Form, Format, InputNames, Lines, Logic, Pla, PlaExamples, Selection};
#[cfg(feature = "multiclass")]
pub use matrix::{
    Entries, Headings, LabelledMatrix, MatrixOptions, Probabilities, TrueClass, write_counts,
    write_matrix,
};
pub use model::ModelFile;
use npy::is_npy;
pub use npy::read_npy;
pub use output::{FolderLayout, Output, OutputFolder};
pub use point_text::PointText;
pub use process::{Process, kill_all_programs};
pub use program::Program;
pub use table::{LabelEditor, TableFile, TableOptions};

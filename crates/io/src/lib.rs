#![doc = include_str!("../README.md")]

mod chart;
mod error;
mod input;
mod model;
mod npy;
mod output;
mod reading;
mod table;
mod text;

pub use chart::Chart;
pub use error::{Error, Result};
pub use input::Input;
pub use model::{Model, ModelFile};
pub use npy::{is_npy, read_npy};
pub use output::{Output, OutputFolder};
pub use reading::Reading;
pub use table::{Categorical, Columns, Encoding, Labels, Table};
pub use text::printable;

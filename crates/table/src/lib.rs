#![doc = include_str!("../README.md")]

mod cell;
mod codes;
mod coding;
mod column;
mod counts;
mod cuts;
mod encoding;
mod header;
mod labels;
mod notes;
mod ordered;
mod reading;
mod roles;
mod rows;
mod schema;
mod source;
mod table;
mod text;
mod times;
pub mod value;

pub use cell::Cell;
pub use codes::{Codes, NumberCoder, Values};
pub use coding::{Coded, Coding, Recoded};
pub use column::Column;
pub use encoding::Encoding;
pub use header::Header;
pub use labels::Labels;
pub use ordered::{Ordered, Scale};
pub use reading::Reading;
pub use roles::Columns;
pub use rows::row_ids;
pub use schema::Schema;
pub use source::{ColumnSource, EveryRow, Frame, Request, Role, Wanted};
pub use table::Table;

//! Files as people save them, and files that are broken.

#[cfg(feature = "multiclass")]
mod data_set;
mod files;
mod logic;
#[cfg(feature = "multiclass")]
mod matrix;
mod npy;
mod numeric;
#[cfg(unix)]
mod program;
mod support;
mod table;

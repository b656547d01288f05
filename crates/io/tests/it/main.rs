//! Files as people save them, and files that are broken.

mod files;
mod logic;
mod npy;
#[cfg(unix)]
mod program;
mod support;
mod table;

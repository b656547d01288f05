//! Files as people save them, and files that are broken.

mod files;
mod npy;
mod support;
mod table;

//! A tree as JSON and as a picture.

mod figure;
mod named;

pub(crate) use named::NamedNode;

//! Executable lower bounds in learning theory, for your own tables, circuits, learners and noise matrices.
fn main() {}

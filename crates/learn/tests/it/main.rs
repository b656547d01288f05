//! The learners against brute force and closed forms.

mod black_box;
mod significance;
mod testable;
mod uniform;

//! The learners against brute force and closed forms.

mod significance;
mod testable;
mod uniform;

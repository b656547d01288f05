//! The learners against brute force and closed forms.

mod testable;
mod uniform;

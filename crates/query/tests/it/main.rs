//! Oracles, meters and bounds against exact counts and closed forms.

mod access;
mod bounds;
mod classes;
mod statistical;

//! The classes that a learner may be audited on.

use std::sync::Arc;

use hardcase_core::{Control, Error, Result};
use hardcase_cube::{Batch, Class};
use hardcase_gaussian::halfspaces::Halfspaces;
use hardcase_io::PointText;
use hardcase_query::classes::{Conjunctions, Dnfs, Majorities};
use hardcase_query::{ConceptClass, Promise, TestableLearner, Vectors};
use hardcase_reduce::AuditClass;

use super::built_in::BuiltIn;

/// The name of the one class whose points are real.
pub const HALFSPACE: &str = "halfspace";
/// The classes on the cube, as [`class_named`] takes them.
pub const CLASS_NAMES: [&str; 6] = ["parity", "junta", "tree", "conjunction", "majority", "dnf"];

/// The concepts of the family with this name, up to size `k`.
///
/// # Errors
/// Unless `name` is one of [`CLASS_NAMES`].
pub fn class_named(name: &str, k: usize) -> Result<Arc<dyn ConceptClass>> {
    Ok(match (name, name.parse()) {
        (_, Ok(family)) => Arc::new(Class { family, k }),
        ("conjunction", _) => Arc::new(Conjunctions(k)),
        ("majority", _) => Arc::new(Majorities(k)),
        ("dnf", _) => Arc::new(Dnfs(k)),
        _ => {
            let names = CLASS_NAMES.join(", ");
            return Err(Error::parameter(format!(
                "the classes are {names} on the cube, and {HALFSPACE} on real points, not {name:?}"
            )));
        }
    })
}

/// What the [`Audit`](super::Audit) job needs of a class: names for it, and its built-in learners.
pub trait NamedClass: AuditClass<Points: PointText, Instance: Clone> + Clone {
    /// The class unless another is given.
    fn usual() -> Self;

    /// The name of its family, as one word.
    fn family(&self) -> &str;

    /// The largest size of a member.
    fn size(&self, inputs: usize) -> usize;

    /// One member in words, as in "3-junta".
    fn member(&self) -> String;

    /// That `learner` for this class. `control` may hear how long so many `runs` of it take.
    ///
    /// # Errors
    /// If it learns from another type of point, or cannot take this size.
    fn built_in(
        &self,
        learner: BuiltIn,
        inputs: usize,
        promise: Promise,
        runs: usize,
        control: &Control,
    ) -> Result<Box<dyn TestableLearner<Self::Points>>>;
}

impl NamedClass for Arc<dyn ConceptClass> {
    fn usual() -> Self {
        Arc::new(Class::parity(3))
    }

    fn family(&self) -> &str {
        self.name()
    }

    fn size(&self, _: usize) -> usize {
        self.k()
    }

    fn member(&self) -> String {
        self.describe()
    }

    fn built_in(
        &self,
        learner: BuiltIn,
        inputs: usize,
        promise: Promise,
        runs: usize,
        control: &Control,
    ) -> Result<Box<dyn TestableLearner<Batch>>> {
        learner.on_cube(self, inputs, promise, runs, control)
    }
}

impl NamedClass for Halfspaces {
    fn usual() -> Self {
        Self
    }

    fn family(&self) -> &str {
        HALFSPACE
    }

    /// A halfspace may weigh every variable.
    fn size(&self, inputs: usize) -> usize {
        inputs
    }

    fn member(&self) -> String {
        HALFSPACE.into()
    }

    fn built_in(
        &self,
        learner: BuiltIn,
        _: usize,
        promise: Promise,
        _: usize,
        _: &Control,
    ) -> Result<Box<dyn TestableLearner<Vectors>>> {
        learner.of_halfspaces(promise)
    }
}

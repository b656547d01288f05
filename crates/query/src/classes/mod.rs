//! Concept classes: the trait that makes them open, and those that come with hardcase.

mod literals;
mod searchable;

use std::sync::Arc;

use hardcase_cube::{Class, Function, Seed};
use rand::seq::SliceRandom;

pub use literals::{Conjunctions, Dnfs, Majorities};

use crate::{Error, Result};

/// One concept of a class.
pub type Member = Arc<dyn Function>;
/// Concepts, made as they are asked for.
pub type Members<'a> = Box<dyn Iterator<Item = Member> + Send + 'a>;

/// The most members of one size that are listed in order to draw from them.
const MAX_LISTED: usize = 1 << 22;

/// A finite class of concepts, graded by size. Audits, exhaustive learners and SQ bounds take one.
///
/// Two methods define it. The others have defaults that list the class, which one too large to
/// list should replace.
///
/// ```
/// use std::sync::Arc;
/// use hardcase_query::classes::{ConceptClass, Member, Members};
/// use hardcase_query::cube::Conjunction;
///
/// /// Runs of up to three neighbouring ones.
/// struct Runs;
///
/// impl ConceptClass for Runs {
///     fn k(&self) -> usize { 3 }
///     fn members(&self, dim: usize, size: usize) -> Members<'_> {
///         let run = move |end: usize| Conjunction::new((end - size..end).map(|i| (i, true)));
///         Box::new((size..=dim).map(move |end| Arc::new(run(end)) as Member))
///     }
/// }
///
/// assert_eq!(Runs.members(10, 3).count(), 8);
/// ```
pub trait ConceptClass: Send + Sync {
    /// The largest size of a member. The class says what a size is.
    fn k(&self) -> usize;

    /// Every member of exactly this size on `dim` variables. There may be none.
    fn members(&self, dim: usize, size: usize) -> Members<'_>;

    /// Every member, smallest first.
    fn all_members(&self, dim: usize) -> Members<'_> {
        Box::new((0..=self.k()).flat_map(move |size| self.members(dim, size)))
    }

    /// An upper bound on ln |C| over `dim` variables.
    fn ln_size(&self, dim: usize) -> f64 {
        libm::log(self.all_members(dim).count() as f64)
    }

    /// Random members of exactly this size, possibly without end.
    ///
    /// # Errors
    /// If they are too many to list, or too large to build.
    fn random_members(&self, dim: usize, size: usize, seed: Seed) -> Result<Members<'_>> {
        let mut members = Vec::from_iter(self.members(dim, size).take(MAX_LISTED + 1));
        if members.len() > MAX_LISTED {
            return Err(Error::limit(format!(
                "a class with over {MAX_LISTED} members of one size needs a `random_members` of its own"
            )));
        }
        members.shuffle(&mut seed.rng());
        Ok(Box::new(members.into_iter()))
    }

    /// The name of its family, as one word.
    fn name(&self) -> &str {
        "concept"
    }

    /// One member in words, as in "3-junta".
    fn describe(&self) -> String {
        format!("{}-{}", self.k(), self.name())
    }

    /// The same class as parities, juntas or trees, which have searches far quicker than a listing.
    fn searchable(&self) -> Option<Class> {
        None
    }
}

macro_rules! through {
    ($($pointer:ty),*) => {$(
        impl<C: ConceptClass + ?Sized> ConceptClass for $pointer {
            fn k(&self) -> usize {
                (**self).k()
            }

            fn members(&self, dim: usize, size: usize) -> Members<'_> {
                (**self).members(dim, size)
            }

            fn ln_size(&self, dim: usize) -> f64 {
                (**self).ln_size(dim)
            }

            fn random_members(&self, dim: usize, size: usize, seed: Seed) -> Result<Members<'_>> {
                (**self).random_members(dim, size, seed)
            }

            fn name(&self) -> &str {
                (**self).name()
            }

            fn describe(&self) -> String {
                (**self).describe()
            }

            fn searchable(&self) -> Option<Class> {
                (**self).searchable()
            }
        }
    )*};
}
through!(&C, Arc<C>);

fn boxed<'a>(functions: impl Iterator<Item = impl Function + 'static> + Send + 'a) -> Members<'a> {
    Box::new(functions.map(|function| Arc::new(function) as Member))
}

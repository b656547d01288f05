//! Classes whose concepts are made of literals. A concept's size is the number of its literals, and
//! the two constants have size 0.

use std::iter::{once, repeat_with};

use hardcase_core::counting::{binomial, subsets};
use hardcase_cube::{Conjunction, Majority, Rules, Seed};
use rand::seq::index;
use rand::{Rng, RngExt};

use super::{ConceptClass, Members, boxed};
use crate::Result;

/// ANDs of at most this many literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conjunctions(pub usize);

/// Majorities of an odd number of literals, at most this many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Majorities(pub usize);

/// ORs of ANDs, with at most this many literals in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dnfs(pub usize);

impl ConceptClass for Conjunctions {
    fn k(&self) -> usize {
        self.0
    }

    fn members(&self, dim: usize, size: usize) -> Members<'_> {
        if size == 0 { constants() } else { boxed(terms(dim, size)) }
    }

    fn ln_size(&self, dim: usize) -> f64 {
        libm::log(2.0 + (1..=self.0.min(dim)).map(|size| term_count(dim, size)).sum::<f64>())
    }

    fn random_members(&self, dim: usize, size: usize, seed: Seed) -> Result<Members<'_>> {
        let mut rng = seed.rng();
        Ok(match size {
            0 => random_constants(seed),
            _ => boxed(repeat_with(move || random_term(dim, size, &mut rng))),
        })
    }

    fn name(&self) -> &str {
        "conjunction"
    }

    fn describe(&self) -> String {
        format!("width-{} conjunction", self.0)
    }
}

impl ConceptClass for Majorities {
    fn k(&self) -> usize {
        self.0
    }

    fn members(&self, dim: usize, size: usize) -> Members<'_> {
        match size {
            0 => constants(),
            _ if size.is_multiple_of(2) => Box::new(std::iter::empty()),
            _ => boxed(terms(dim, size).map(Majority)),
        }
    }

    fn ln_size(&self, dim: usize) -> f64 {
        let sizes = (1..=self.0.min(dim)).step_by(2);
        libm::log(2.0 + sizes.map(|size| term_count(dim, size)).sum::<f64>())
    }

    fn random_members(&self, dim: usize, size: usize, seed: Seed) -> Result<Members<'_>> {
        let mut rng = seed.rng();
        Ok(match size {
            0 => random_constants(seed),
            _ if size.is_multiple_of(2) => Box::new(std::iter::empty()),
            _ => boxed(repeat_with(move || Majority(random_term(dim, size, &mut rng)))),
        })
    }

    fn name(&self) -> &str {
        "majority"
    }
}

impl ConceptClass for Dnfs {
    fn k(&self) -> usize {
        self.0
    }

    fn members(&self, dim: usize, size: usize) -> Members<'_> {
        if size == 0 { constants() } else { boxed(term_lists(dim, size, None).map(any_of)) }
    }

    fn ln_size(&self, dim: usize) -> f64 {
        // Each literal is one of 2n, and either ends its term or does not.
        libm::log(2.0) + self.0 as f64 * libm::log(4.0 * dim as f64)
    }

    fn random_members(&self, dim: usize, size: usize, seed: Seed) -> Result<Members<'_>> {
        if size == 0 {
            return Ok(random_constants(seed));
        }
        let mut rng = seed.rng();
        Ok(boxed(repeat_with(move || {
            let mut terms = Vec::new();
            let mut left = size;
            while left > 0 {
                let width = rng.random_range(1..=left);
                terms.push(random_term(dim, width, &mut rng));
                left -= width;
            }
            any_of(terms)
        })))
    }

    fn name(&self) -> &str {
        "dnf"
    }

    fn describe(&self) -> String {
        format!("{}-literal DNF", self.0)
    }
}

fn constants() -> Members<'static> {
    boxed([false, true].into_iter())
}

fn random_constants(seed: Seed) -> Members<'static> {
    let mut rng = seed.rng();
    boxed(repeat_with(move || rng.random::<bool>()))
}

fn any_of(terms: Vec<Conjunction>) -> Rules {
    Rules { default: false, exceptions: terms }
}

fn term_count(dim: usize, width: usize) -> f64 {
    binomial(dim, width) * libm::exp2(width as f64)
}

/// Every choice of `width` literals on different variables.
fn terms(dim: usize, width: usize) -> impl Iterator<Item = Conjunction> + Send {
    subsets(dim, width).flat_map(move |set| {
        let negated = (0..=width).flat_map(move |count| subsets(width, count));
        negated.map(move |negated| {
            Conjunction::new(set.iter().enumerate().map(|(at, &i)| (i, !negated.contains(&at))))
        })
    })
}

fn random_term(dim: usize, width: usize, rng: &mut impl Rng) -> Conjunction {
    let variables = index::sample(rng, dim, width.min(dim));
    Conjunction::new(variables.into_iter().map(|i| (i, rng.random())))
}

/// Every set of terms with so many `literals` in all, each term greater than `after`.
fn term_lists(
    dim: usize,
    literals: usize,
    after: Option<Conjunction>,
) -> Box<dyn Iterator<Item = Vec<Conjunction>> + Send> {
    if literals == 0 {
        return Box::new(once(Vec::new()));
    }
    let firsts = (1..=literals).flat_map(move |width| terms(dim, width));
    Box::new(firsts.filter(move |first| Some(first) > after.as_ref()).flat_map(move |first| {
        let others = term_lists(dim, literals - first.literals().len(), Some(first.clone()));
        others.map(move |others| once(first.clone()).chain(others).collect())
    }))
}

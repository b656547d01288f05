//! Ties a matrix's classes to a table's.

use std::collections::BTreeSet;

use hardcase_core::text::{listed, quoted};
use hardcase_core::{Error, Result};
use hardcase_io::LabelledMatrix;
use hardcase_noise::NoiseMatrix;
use hardcase_table::Reading;
use hardcase_table::value::{Lookup, Value, counts_up, number};
use ndarray::Axis;

/// A matrix whose classes are a table's, and perhaps some that the table lacks.
pub(crate) struct Matched {
    /// In the order of the table's classes, and spelled as the table does.
    pub(crate) classes: Vec<String>,
    /// The place of each of the table's classes among those.
    pub(crate) places: Vec<usize>,
    pub(crate) matrix: NoiseMatrix,
    pub(crate) reading: Reading,
}

impl Matched {
    /// Named classes are matched by name. A matrix without names, or one that only numbers its
    /// classes when the table has words, lists them in the order of `wanted`.
    pub(crate) fn new(given: &LabelledMatrix, wanted: &[String]) -> Result<Self> {
        let mut reading = given.reading.clone();
        let refusal = |cause| Error::of_file(given.reading.file(), cause);
        let size = given.matrix.classes();
        if given.names.as_ref().is_some_and(|names| names.len() != size) {
            return Err(refusal(format!(
                "the matrix needs one name for each of its {size} classes"
            )));
        }
        if let Some(&class) = given.unseen.first() {
            let class = quoted(&given.classes()[class]);
            return Err(refusal(format!(
                "no example has the true class {class}, so its noise is unknown"
            )));
        }
        let Some(mut names) = names(given, wanted) else {
            if wanted.len() != size {
                let classes = format!("{}: {}", wanted.len(), listed(wanted));
                return Err(refusal(format!(
                    "the matrix has {size} classes, but the table has {classes}"
                )));
            }
            reading.note(format!(
                "its classes have no names, so they are taken in sorted order: {}",
                listed(wanted)
            ));
            let places = (0..size).collect();
            return Ok(Self {
                classes: wanted.to_vec(),
                places,
                matrix: given.matrix.clone(),
                reading,
            });
        };
        let found = Lookup::new(&names).find_all(wanted).map_err(|strays| {
            let mut cause = format!("the classes differ: only the table has {}", listed(strays));
            if let Err(strays) = Lookup::new(wanted).find_all(&names) {
                cause += &format!("; only the matrix has {}", listed(strays));
            }
            refusal(cause)
        })?;
        reading.note("its classes are matched with the table's by name");
        if wanted.len() < size {
            let absent =
                (0..size).filter(|class| !found.contains(class)).map(|class| &names[class]);
            reading.note(format!("no row of the table has the label {}", listed(absent)));
        }

        found.iter().zip(wanted).for_each(|(&class, name)| names[class].clone_from(name));
        let values = Value::of_all(&Vec::from_iter(names.iter().map(|name| &**name)));
        let mut order: Vec<_> = (0..size).collect();
        order.sort_by_key(|&class| values[class]);
        put_in_order(&mut order, &found);
        let mut rank = vec![0; size];
        order.iter().enumerate().for_each(|(place, &class)| rank[class] = place);
        let entries = given.matrix.entries().select(Axis(0), &order).select(Axis(1), &order);
        Ok(Self {
            classes: order.iter().map(|&class| names[class].clone()).collect(),
            places: found.iter().map(|&class| rank[class]).collect(),
            matrix: NoiseMatrix::new(entries).expect("reordering keeps the sums"),
            reading,
        })
    }
}

/// Makes those of `all` that are in `some` come in the order of `some`. The others keep their places.
pub(super) fn put_in_order(all: &mut [usize], some: &[usize]) {
    let members: BTreeSet<_> = some.iter().collect();
    let slots = all.iter_mut().filter(|one| members.contains(&**one));
    slots.zip(some).for_each(|(slot, &one)| *slot = one);
}

/// The names of the matrix's classes, as far as they can be compared with `wanted`.
fn names(given: &LabelledMatrix, wanted: &[String]) -> Option<Vec<String>> {
    let mut numbers: Vec<_> = wanted.iter().filter_map(|class| number(class)).collect();
    numbers.sort_by(f64::total_cmp);
    if let Some(names) = &given.names {
        return (!numbers.is_empty() || !counts_up(names)).then(|| names.clone());
    }
    if numbers.is_empty() {
        let strays =
            |names: &&&[&str]| Lookup::new(names).find_all(wanted).err().map_or(0, |all| all.len());
        let closest = given.usual_names.iter().min_by_key(strays)?;
        return Some(closest.iter().map(|&name| name.into()).collect());
    }
    // Numbered classes with a hole, from the matrix's first to its last, can only be its indices.
    let size = given.matrix.classes();
    let spans = |first: &usize| {
        numbers[0] == *first as f64 && numbers[numbers.len() - 1] == (first + size - 1) as f64
    };
    let first = [0, 1].into_iter().find(spans).filter(|_| wanted.len() < size)?;
    Some((first..first + size).map(|class| class.to_string()).collect())
}

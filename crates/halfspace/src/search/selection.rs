//! The rows of a table that a stage of the search works on.

use hardcase_core::mix;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::algebra::{dot, spread};
use crate::halfspace::Halfspace;
use crate::point_set::PointSet;

/// Rows of the table, each with the observations that it stands for.
pub(super) type Selection = Vec<(u32, u64)>;

/// The first of each set of equal rows, with all their counts, unless there are over `most` sets.
pub(super) fn distinct(set: &PointSet, most: usize) -> Option<Selection> {
    let (mut places, mut rows, mut key) =
        (FxHashMap::<_, usize>::default(), Selection::new(), Vec::new());
    for row in 0..set.rows() {
        let values = set.point(row).iter().copied().chain([set.sign(row)]);
        key.clear();
        key.extend(values.map(|x| mix((x + 0.0).to_bits())));
        match places.get(&key) {
            Some(&place) => rows[place].1 += set.count(row),
            None if rows.len() == most => return None,
            None => {
                places.insert(key.clone(), rows.len());
                rows.push((row as u32, set.count(row)));
            }
        }
    }
    Some(rows)
}

/// All rows if they are at most `most`, and otherwise half as many of each class, however rare.
/// Their counts are then only in proportion to what they stand for.
pub(super) fn sample(set: &PointSet, most: usize) -> Selection {
    if set.rows() <= most {
        return (0..set.rows()).map(|row| (row as u32, set.count(row))).collect();
    }
    distinct(set, most / 8).unwrap_or_else(|| {
        let classes: (Vec<_>, Vec<_>) =
            (0..set.rows() as u32).partition(|&row| set.sign(row as usize) > 0.0);
        let of_class = |rows: Vec<u32>| {
            let weight = (16 * rows.len() / (most / 2)).max(16) as u64;
            spread(rows.len(), most / 2)
                .map(move |at| (rows[at], weight * set.count(rows[at] as usize)))
        };
        of_class(classes.0).chain(of_class(classes.1)).collect()
    })
}

/// About `count` rows that are nearest to the boundary of `halfspace`.
pub(super) fn nearest(set: &PointSet, halfspace: &Halfspace, count: usize) -> Selection {
    let distance =
        |row: usize| (dot(set.point(row), halfspace.weights()) + halfspace.offset()).abs();
    let mut some = Vec::from_iter(spread(set.rows(), 4096).map(distance));
    some.sort_by(f64::total_cmp);
    let reach = some[(some.len() - 1) * count.min(set.rows()) / set.rows()];
    let rows = (0..set.rows()).into_par_iter().filter(|&row| distance(row) <= reach);
    rows.map(|row| (row as u32, set.count(row))).collect()
}

//! The parts of a table that are held out in turn.

use hardcase_core::{Error, Result, Seed};
use rand::seq::SliceRandom;

use crate::{FitError, NoiseMatrix};

/// The number of folds, as is usual in cross-validation.
pub(super) const FOLDS: usize = 5;

/// Noisy labels, dealt at random into five folds that each get their share of every label.
#[derive(Clone, Debug)]
pub struct Folds<'a> {
    pub(super) labels: &'a [usize],
    pub(super) classes: usize,
    rows: [Vec<usize>; FOLDS],
}

impl<'a> Folds<'a> {
    /// `originals` gives, for each row, the first row with the same features. Copies of a row then
    /// share its fold, or a classifier would learn a wrong label from one and confirm it in another.
    ///
    /// # Errors
    /// If a label is not a class, or there are under 2 classes or over [`NoiseMatrix::MAX_CLASSES`].
    ///
    /// # Panics
    /// If `originals` does not have a row for each label.
    #[track_caller]
    pub fn new(
        labels: &'a [usize],
        classes: usize,
        originals: Option<&[u32]>,
        seed: Seed,
    ) -> Result<Self> {
        check_labels(labels, classes)?;
        let leaders = match originals {
            Some(originals) => leaders(labels, classes, originals),
            None => (0..labels.len()).collect(),
        };
        Ok(Self::dealt(labels, classes, &leaders, seed))
    }

    /// Folds in which the rows of each of the `groups` stay together, whatever their labels.
    ///
    /// # Errors
    /// As for [`new`](Self::new), and if there are fewer groups than folds.
    ///
    /// # Panics
    /// If there is not one group for each label.
    #[track_caller]
    pub fn grouped(
        labels: &'a [usize],
        classes: usize,
        groups: &[usize],
        seed: Seed,
    ) -> Result<Self> {
        assert_eq!(groups.len(), labels.len(), "one group for each row");
        check_labels(labels, classes)?;
        let mut firsts = std::collections::HashMap::new();
        let first = |(row, group)| *firsts.entry(group).or_insert(row);
        let leaders = Vec::from_iter(groups.iter().enumerate().map(first));
        if firsts.len() < FOLDS {
            let cause =
                format!("{FOLDS} folds need as many groups, but there are {}", firsts.len());
            return Err(Error::data(cause));
        }
        Ok(Self::dealt(labels, classes, &leaders, seed))
    }

    /// Deals the rows that are their own `leaders`. Every other row follows its leader.
    fn dealt(labels: &'a [usize], classes: usize, leaders: &[usize], seed: Seed) -> Self {
        let mut by_label = vec![Vec::new(); classes];
        (0..labels.len())
            .filter(|&row| leaders[row] == row)
            .for_each(|row| by_label[labels[row]].push(row));
        let mut rng = seed.rng();
        by_label.iter_mut().for_each(|rows| rows.shuffle(&mut rng));
        let mut dealt = vec![0; labels.len()];
        by_label
            .iter()
            .flatten()
            .enumerate()
            .for_each(|(turn, &row)| dealt[row] = (turn % FOLDS) as u8);

        let mut rows: [Vec<usize>; FOLDS] = Default::default();
        for (row, &leader) in leaders.iter().enumerate() {
            rows[usize::from(dealt[leader])].push(row);
        }
        Self { labels, classes, rows }
    }

    /// The rows of one fold, in ascending order.
    pub(super) fn rows(&self, fold: usize) -> &[usize] {
        &self.rows[fold]
    }

    /// The labels, with those of `fold` replaced by k, the number of classes. A fit skips that label.
    pub(super) fn labels_without(&self, fold: usize) -> Vec<usize> {
        let mut labels = self.labels.to_vec();
        self.rows[fold].iter().for_each(|&row| labels[row] = self.classes);
        labels
    }
}

pub(super) fn check_labels(labels: &[usize], classes: usize) -> Result<()> {
    let most = NoiseMatrix::MAX_CLASSES;
    if !(2..=most).contains(&classes) || labels.is_empty() {
        let cause = format!("a matrix needs 2 to {most} classes, but the labels have {classes}");
        return Err(Error::data(cause));
    }
    if let Some(row) = labels.iter().position(|&label| label >= classes) {
        return Err(FitError::UnknownLabel { row, label: labels[row], classes }.into());
    }
    Ok(())
}

pub(super) fn sizes(labels: &[usize], classes: usize) -> Vec<usize> {
    let mut sizes = vec![0; classes];
    labels.iter().for_each(|&label| sizes[label] += 1);
    sizes
}

/// For each row, the row whose fold it goes to.
///
/// That is its original, if it is a copy, and otherwise itself. Rows with equal features are not
/// copies if their labels differ. Nor are they if they make up over a tenth of the rows with their
/// label: then the features just take few values, and one fold for them all would unbalance the folds.
#[track_caller]
fn leaders(labels: &[usize], classes: usize, originals: &[u32]) -> Vec<usize> {
    assert_eq!(originals.len(), labels.len(), "one original for each row");
    let label_sizes = sizes(labels, classes);
    let mut group_sizes = vec![0; labels.len()];
    let mut agrees = vec![true; labels.len()];
    for (&label, &original) in labels.iter().zip(originals) {
        let original = original as usize;
        group_sizes[original] += 1;
        agrees[original] &= label == labels[original];
    }
    let leader = |(row, &original): (usize, &u32)| {
        let original = original as usize;
        let is_small = 2 * FOLDS * group_sizes[original] <= label_sizes[labels[original]];
        if agrees[original] && is_small { original } else { row }
    };
    originals.iter().enumerate().map(leader).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorted_labels_are_spread_evenly_and_copies_stay_together() {
        let labels: Vec<_> = (0..300).map(|row| row / 100).collect();
        let pairs: Vec<_> = (0..300).map(|row| row / 2 * 2).collect();
        let folds = Folds::new(&labels, 3, Some(&pairs), Seed::new(0)).unwrap();
        for rows in &folds.rows {
            assert_eq!(
                Vec::from_iter(rows.iter().map(|&row| labels[row])),
                [[0; 20], [1; 20], [2; 20]].concat()
            );
            assert!(rows.chunks(2).all(|pair| pair[0] + 1 == pair[1] && pair[0] % 2 == 0));
        }
        let few_values: Vec<_> = (0..300).map(|row| row / 100 * 100).collect();
        let folds = Folds::new(&labels, 3, Some(&few_values), Seed::new(0)).unwrap();
        assert!(folds.rows.iter().all(|rows| rows.len() == 60));
    }
}

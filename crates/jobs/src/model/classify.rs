//! What every kind of rule does.

use hardcase_core::{Control, Result};
use hardcase_search::Tally;
use hardcase_table::Frame;

/// A rule that gives each row a class.
pub(crate) trait Classify {
    /// The features that it reads, in increasing order.
    fn features(&self) -> Vec<usize>;

    /// Those of them that it takes as categories, ordered or not.
    fn categorical(&self) -> Vec<usize>;

    /// Whether its parts agree with each other and with this many classes, so that
    /// [`classify`](Self::classify) cannot panic. A saved model may hold anything.
    fn is_sound(&self, classes: usize) -> bool;

    /// Answers for every row of `frame`, whose columns are the [`features`](Self::features).
    fn classify(
        &self,
        frame: &mut Frame,
        probabilities: bool,
        control: &Control,
    ) -> Result<Answers>;
}

/// A rule's answers.
pub(crate) struct Answers {
    /// The index of each row's class.
    pub(crate) classes: Vec<usize>,
    /// If they were asked for: for each row in turn, the probability of each class.
    pub(crate) probabilities: Option<Vec<f64>>,
    /// For each column, how many cells hold what the training column did not.
    pub(crate) unseen: Vec<usize>,
}

impl Answers {
    /// The answers for rows that fall into these leaves or cells.
    pub(super) fn of_tallies<'a>(
        tallies: impl Iterator<Item = &'a Tally> + Clone,
        probabilities: bool,
        unseen: Vec<usize>,
    ) -> Self {
        // A vector that grew by doubling could ask for twice the memory that was checked.
        let shares = || {
            let mut all = Vec::with_capacity(tallies.clone().map(|tally| tally.counts.len()).sum());
            all.extend(tallies.clone().flat_map(Tally::shares));
            all
        };
        Self {
            probabilities: probabilities.then(shares),
            classes: tallies.map(|tally| tally.class).collect(),
            unseen,
        }
    }
}

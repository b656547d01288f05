//! Anchors: rows whose scores leave no doubt of their true class. The labels of a class's anchors are
//! then a sample from its row of the noise matrix.

use hardcase_core::{Control, Result, argmax};

/// The z-score of the Wilson lower bound in [`keep_deepest`]. With a smaller one, a few top rows that
/// happen to be labelled rightly would be the only anchors. Tuned.
const CAUTION: f64 = 3.0;

/// A row, as a candidate for an anchor of the class in which it scores highest.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub(super) row: usize,
    pub(super) label: usize,
    pub(super) fold: usize,
    /// Its highest score less its second highest.
    pub(super) lead: f32,
}

/// The class with the highest score, and its lead over the next.
pub(super) fn leader(scores: &[f32]) -> (usize, f32) {
    let class = argmax(scores);
    let others = scores[..class].iter().chain(&scores[class + 1..]);
    (class, scores[class] - others.fold(f32::MIN, |next, &score| next.max(score)))
}

/// Keeps in each class the rows with the largest leads, as many as give the highest lower bound on
/// the share of rows that are labelled with that class. If that share is the same at every lead, all
/// rows are kept, since more rows tighten the bound. If it falls with the lead, only the top rows are.
pub(super) fn keep_deepest(by_class: &mut [Vec<Anchor>], control: &Control) -> Result<()> {
    for (class, rows) in by_class.iter_mut().enumerate() {
        control.check()?;
        rows.sort_unstable_by(|a, b| b.lead.total_cmp(&a.lead));
        let mut taken = 0;
        let mut right = 0;
        // Rows that tie go together, so that their order means nothing.
        let bounds = rows.chunk_by(|a, b| a.lead == b.lead).map(|tied| {
            taken += tied.len();
            right += tied.iter().filter(|row| row.label == class).count();
            (wilson_lower_bound(right as f64, taken as f64), taken)
        });
        let best = bounds.max_by(|a, b| a.0.total_cmp(&b.0));
        rows.truncate(best.map_or(0, |(_, taken)| taken));
    }
    Ok(())
}

fn wilson_lower_bound(hits: f64, trials: f64) -> f64 {
    let extra = CAUTION * CAUTION;
    let radius = CAUTION * (hits * (trials - hits) / trials + extra / 4.0).sqrt();
    (hits + extra / 2.0 - radius) / (trials + extra)
}

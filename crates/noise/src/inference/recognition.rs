//! Whether held-out scores know anything about the labels. If they do not, every row with a rare label
//! disagrees with them, and would be taken for a flip.

use super::shortlist::{LABEL, Shortlist};

/// The z-score beyond which a difference is not put down to chance: a one-sided level of 0.13%.
pub(super) const SIGNIFICANT: f64 = 3.0;
/// The fewest rows with a label that must have it as their leading class. Fewer can be luck, and
/// leave it open whether the class exists at all.
const LEAST_HITS: f64 = 3.0;

/// What the scores tell about the labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Signal {
    /// The leading class is the label more often than by chance.
    Present,
    /// It is the label about as often as by chance.
    Absent,
    /// It is the label less often than by chance, as if the classes were swapped.
    Reversed,
}

/// For each class, how many rows have its label, have it as their leading class, and have both.
pub(super) struct Recognition(Vec<[f64; 3]>);

impl Recognition {
    pub(super) fn new(rows: &[Shortlist], classes: usize) -> Self {
        let mut counts = vec![[0_u32; 3]; classes];
        for row in rows {
            let leader = row.leader();
            counts[row.label()][0] += 1;
            counts[usize::from(row.classes[leader])][1] += 1;
            counts[row.label()][2] += u32::from(leader == LABEL);
        }
        Self(counts.into_iter().map(|counts| counts.map(f64::from)).collect())
    }

    /// The z-test of Cohen's κ, whose variance under independence is that of the number of agreements.
    pub(super) fn signal(&self) -> Signal {
        let sum = |of: &dyn Fn([f64; 3]) -> f64| self.0.iter().copied().map(of).sum::<f64>();
        let rows = sum(&|[labelled, ..]| labelled);
        let chance = sum(&|[labelled, led, _]| labelled * led) / (rows * rows);
        let skew = sum(&|[labelled, led, _]| labelled * led * (labelled + led)) / rows.powi(3);
        let deviation = (rows * (chance + chance * chance - skew)).max(1.0).sqrt();
        match (sum(&|[.., both]| both) - rows * chance) / deviation {
            z if z > SIGNIFICANT => Signal::Present,
            z if z < -SIGNIFICANT => Signal::Reversed,
            _ => Signal::Absent,
        }
    }

    /// The classes that the scores do not pick out. Without a signal, that is all of them.
    pub(super) fn unrecognised(&self) -> Vec<usize> {
        let has_signal = self.signal() == Signal::Present;
        (0..self.0.len()).filter(|&class| !has_signal || self.0[class][2] < LEAST_HITS).collect()
    }
}

//! What the estimate must know about a pick, as one word that no spreadsheet rounds or reformats.
//!
//! A ticket is `t`, the pick's number, and then three groups of eight hexadecimal digits: its weight in
//! single precision, the mark of one feature, and a checksum of those, the row and all the labels.

use std::collections::HashSet;

use hardcase_core::mix;
use hardcase_table::Column;

use super::ANOTHER_TABLE;

/// The features, from the first on, that tickets take their marks from in turn.
pub(crate) const MARKED_FEATURES: usize = 32;

pub(super) struct Ticket {
    /// From 1, in the order of drawing.
    pub(super) number: usize,
    pub(super) weight: f32,
    mark: u32,
}

impl Ticket {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let [number, weight, mark, _] = Vec::from_iter(text.strip_prefix('t')?.split('-'))[..]
        else {
            return None;
        };
        let [weight, mark] = [weight, mark].map(|digits| u32::from_str_radix(digits, 16).ok());
        Some(Self { number: number.parse().ok()?, weight: f32::from_bits(weight?), mark: mark? })
    }
}

/// What tells one table from another.
pub(super) struct Identity<'a> {
    /// A hash of which rows share a label. It does not depend on how the classes are spelled or sorted.
    labels: u64,
    rows: usize,
    features: &'a [Column],
}

impl<'a> Identity<'a> {
    pub(super) fn new(
        classes: usize,
        labels: &[usize],
        rows: &[usize],
        features: &'a [Column],
    ) -> Self {
        let mut firsts = vec![None; classes];
        let term = |(&label, &row): (&usize, &usize)| {
            mix((*firsts[label].get_or_insert(row) as u64) << 32 ^ row as u64)
        };
        Self {
            labels: labels.iter().zip(rows).map(term).fold(0, u64::wrapping_add),
            rows: rows.len(),
            features,
        }
    }

    pub(super) fn ticket(&self, number: usize, weight: f32, row: usize) -> String {
        let feature = number.checked_rem(self.features.len().min(MARKED_FEATURES));
        self.text(
            &Ticket { number, weight, mark: feature.map_or(0, |at| mark(&self.features[at])) },
            row,
        )
    }

    fn text(&self, &Ticket { number, weight, mark }: &Ticket, row: usize) -> String {
        let weight = weight.to_bits();
        let parts = [number as u64, weight.into(), mark.into(), row as u64];
        let checksum = parts.into_iter().fold(self.labels, |hash, part| mix(hash ^ part)) as u32;
        format!("t{number:04}-{weight:08x}-{mark:08x}-{checksum:08x}")
    }

    /// The ticket in `text`, if it was written for this `row` of this table.
    pub(super) fn read(&self, text: &str, row: usize) -> Result<Ticket, String> {
        let text = text.trim().to_ascii_lowercase();
        let ticket = Ticket::parse(&text).ok_or("has a damaged ticket")?;
        if self.text(&ticket, row) != text || !(1..=self.rows).contains(&ticket.number) {
            return Err(format!(
                "does not fit its ticket, so {ANOTHER_TABLE}, or was sorted in only some of its columns; \
                 give the table as it was, with no label changed and no row moved"
            ));
        }
        Ok(ticket)
    }

    /// Whether some feature here is one that the `tickets` were drawn with, or either side has none.
    /// Labels alone cannot tell apart two tables that are sorted by them.
    pub(super) fn shares_a_feature(&self, tickets: &[Ticket]) -> bool {
        let marks: HashSet<_> =
            tickets.iter().map(|ticket| ticket.mark).filter(|&mark| mark != 0).collect();
        marks.is_empty()
            || self.features.is_empty()
            || self.features.iter().any(|feature| marks.contains(&mark(feature)))
    }
}

/// Whether a column rises from each of its first 32 rows to the next. A new name or unit keeps that.
fn mark(column: &Column) -> u32 {
    let rows = 0..column.rows().min(33);
    let mut values = Vec::new();
    if column.is_categorical() {
        let codes = column.distinct().1;
        values.extend(rows.map(|row| codes.get(row) as f64));
    } else {
        column.for_each_number(rows, |x| values.push(x));
    }
    values.array_windows().fold(0, |mark, [a, b]| mark << 1 | u32::from(b > a))
}

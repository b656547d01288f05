//! Places the cells of another table on the scale that a model was trained on.

use hardcase_core::text::quoted;
use hardcase_core::{Error, Result};

use super::{GAP, Ordered, RANK_STEP, Scale};
use crate::value::Lookup;
use crate::{Column, Values};

impl Ordered {
    /// The tick of each cell of another table's `column` on this scale, or `None` where the cell is
    /// missing or is a category whose place is unknown.
    ///
    /// # Errors
    /// At the first cell that is not on this scale, and as for dates in [`Table::read`](crate::Table::read).
    pub fn ticks_of(&self, column: &Column) -> Result<Vec<Option<i128>>> {
        let (values, codes) = column.distinct();
        let ticks = match (&self.scale, &*values) {
            (_, Values::Ordered(other)) if other.scale == self.scale => other.ticks.clone(),
            (Scale::Ranks(known), _) => ranks_among(known, &values),
            _ => {
                let words = values.spellings();
                let stray = || {
                    let is_stray = |word: &str| {
                        self.scale.parse(word, self.day_first.or(Some(true))).is_none()
                    };
                    let (row, word) = column.first_word(is_stray).expect("one was not read");
                    let cause = format!("{} is not {}", quoted(&word), self.scale.noun());
                    column.error(Error::data(cause + ", as the model needs").at_row(row))
                };
                let parsed = Self::parse(&self.scale, &words, self.day_first);
                parsed.map_err(|error| column.error(error))?.ok_or_else(stray)?.ticks
            }
        };
        let ticks = ticks.into_iter().chain([GAP]).map(|tick| (tick != GAP).then_some(tick));
        Ok(codes.map(&Vec::from_iter(ticks)))
    }
}

/// The tick of each of `values` among the `known` ordered categories. If the values are ordered
/// categories too, one that is not known goes just after the last known one that they declare before it.
fn ranks_among(known: &[String], values: &Values) -> Vec<i128> {
    let known = Lookup::of_categories(known, true);
    let tick = |name: &String| known.find(name).map(|rank| rank as i128 * RANK_STEP);
    match values {
        Values::Ordered(Ordered { scale: Scale::Ranks(declared), ticks, .. })
            if declared.iter().any(|name| tick(name).is_some()) =>
        {
            let mut last = -RANK_STEP;
            let place = |name| tick(name).inspect(|&tick| last = tick).unwrap_or(last + 1);
            let places: Vec<_> = declared.iter().map(place).collect();
            let place = |own: &i128| places.get((own / RANK_STEP) as usize).copied();
            ticks.iter().map(|own| place(own).unwrap_or(GAP)).collect()
        }
        _ => values.spellings().iter().map(|name| tick(name).unwrap_or(GAP)).collect(),
    }
}

//! Values that have an order but that `f64` does not hold: dates, times, durations, large whole
//! numbers and ordered categories.
//!
//! Each value is an integer, its *tick*, on a [`Scale`]. Comparing ticks is exact, so a rule that
//! was learned on one table places every value of another on the right side.

mod placing;

use hardcase_core::text::quoted;
use hardcase_core::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::times;
use crate::value::{is_usual_gap, real, whole};

/// The tick that stands for a missing value until a column is built, as NaN does among numbers.
pub(crate) const GAP: i128 = i128::MIN;

/// The difference between the ticks of neighbouring ordered categories. It is 2, which leaves a tick
/// between them for a category that appears only at prediction.
pub(crate) const RANK_STEP: i128 = 2;

/// What the ticks of [`Ordered`] values count.
// Saved models store a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Scale {
    /// Whole numbers, each of which is its own tick.
    Whole,
    /// Dates, with or without a time of day, and with no time zone: nanoseconds since 1970.
    Date,
    /// Dates and times with an offset from UTC: nanoseconds since 1970 in UTC.
    Instant,
    /// Times of day: nanoseconds since midnight.
    Time,
    /// Durations, in nanoseconds.
    Duration,
    /// All the categories that were declared, in their order.
    Ranks(Vec<String>),
}

impl Scale {
    /// The scales of time that text may spell, in the order in which they are tried.
    pub(crate) const OF_TIMES: [Self; 4] = [Self::Date, Self::Instant, Self::Time, Self::Duration];

    /// The tick that `text` spells. Ordered categories are looked up by name instead.
    pub(crate) fn parse(&self, text: &str, day_first: Option<bool>) -> Option<i128> {
        let text = text.trim();
        let date = |zoned| times::date(text, day_first).filter(|date| date.1 == zoned);
        match self {
            // For a whole threshold t, x ≤ t exactly if ⌈x⌉ ≤ t, so a fraction is rounded up.
            Self::Whole => whole(text).or_else(|| Some((real(text)?.ceil() as i128).max(GAP + 1))),
            Self::Date => date(false).map(|date| date.0),
            Self::Instant => date(true).map(|date| date.0),
            Self::Time => times::time_of_day(text),
            Self::Duration => times::duration(text),
            Self::Ranks(_) => None,
        }
    }

    /// The standard spelling of `tick`.
    pub(crate) fn spell(&self, tick: i128) -> String {
        match self {
            Self::Whole => tick.to_string(),
            Self::Date => times::spell_date(tick, false),
            Self::Instant => times::spell_date(tick, true) + "+00:00",
            Self::Time => times::spell_time(tick),
            Self::Duration => times::spell_duration(tick),
            Self::Ranks(names) => {
                names.get((tick / RANK_STEP) as usize).cloned().unwrap_or_default()
            }
        }
    }

    /// What a message calls one value.
    pub(crate) fn noun(&self) -> &'static str {
        match self {
            Self::Whole => "a number",
            Self::Date => "a date (with no time zone)",
            Self::Instant => "a date and time with an offset from UTC",
            Self::Time => "a time of day",
            Self::Duration => "a duration",
            Self::Ranks(_) => "an ordered category",
        }
    }

    /// The number of ticks in one unit of [`Ordered::distance`]: a day, a second or a place.
    fn unit(&self) -> f64 {
        (match self {
            Self::Whole => 1,
            Self::Date | Self::Instant => times::DAY,
            Self::Time | Self::Duration => times::SECOND,
            Self::Ranks(_) => RANK_STEP,
        }) as f64
    }
}

/// Some values on one [`Scale`], in increasing order: those of a column, or those that a model keeps
/// as its thresholds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ordered {
    scale: Scale,
    ticks: Vec<i128>,
    /// Each value as the user wrote it. Empty if the values did not come as text.
    written: Vec<String>,
    /// If the text had dates such as `31/01/2024`, whether the day came before the month.
    day_first: Option<bool>,
}

impl Ordered {
    pub(crate) fn new(scale: Scale, ticks: Vec<i128>) -> Self {
        Self { scale, ticks, written: Vec::new(), day_first: None }
    }

    /// The values that `words` spell on `scale`, or `None` if one of them is neither a value nor a gap.
    ///
    /// # Errors
    /// If they are dates that can be read with either the day or the month first, and `usual` does
    /// not say which.
    pub(crate) fn parse(
        scale: &Scale,
        words: &[String],
        usual: Option<bool>,
    ) -> Result<Option<Self>> {
        let read = |day_first| {
            let tick = |word: &String| {
                if is_usual_gap(word.trim()) { Some(GAP) } else { scale.parse(word, day_first) }
            };
            let ticks = words.iter().map(tick).collect::<Option<_>>()?;
            Some(Self { scale: scale.clone(), ticks, written: words.to_vec(), day_first })
        };
        if let Some(plain) = read(None).or_else(|| read(Some(usual?))) {
            return Ok(Some(plain));
        }
        let (day_first, month_first) = (read(Some(true)), read(Some(false)));
        let both = day_first.iter().zip(&month_first);
        let mut ticks = both.flat_map(|(a, b)| a.ticks.iter().zip(&b.ticks));
        match ticks.position(|(a, b)| a != b) {
            Some(at) => Err(Error::data(format!(
                "{} may have the day or the month first; write dates as 2024-01-31",
                quoted(&words[at])
            ))),
            None => Ok(day_first.or(month_first)),
        }
    }

    /// What the ticks count.
    pub fn scale(&self) -> &Scale {
        &self.scale
    }

    /// Whether the values are ordered categories, which are known only by their spelling.
    pub fn are_categories(&self) -> bool {
        matches!(self.scale, Scale::Ranks(_))
    }

    /// The tick of each value.
    pub fn ticks(&self) -> &[i128] {
        &self.ticks
    }

    /// The value at `index` as the user wrote it, or else in its standard spelling.
    ///
    /// # Panics
    /// If there is no such value.
    pub fn name(&self, index: usize) -> String {
        self.written.get(index).cloned().unwrap_or_else(|| self.scale.spell(self.ticks[index]))
    }

    /// The values at `indices`.
    ///
    /// # Panics
    /// If there is no such value.
    #[must_use]
    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            scale: self.scale.clone(),
            ticks: indices.iter().map(|&at| self.ticks[at]).collect(),
            written: indices.iter().filter_map(|&at| self.written.get(at).cloned()).collect(),
            day_first: self.day_first,
        }
    }

    /// The median of these values, from which [`for_each_number`](crate::Column::for_each_number) measures them all.
    #[must_use]
    pub fn origin(&self) -> Self {
        self.select(&Vec::from_iter((!self.ticks.is_empty()).then_some(self.ticks.len() / 2)))
    }

    /// The signed distance from the median of these values to `tick`: in days for dates, in seconds
    /// for times and durations, and in places for ordered categories.
    pub fn distance(&self, tick: i128) -> f64 {
        let origin = self.ticks.get(self.ticks.len() / 2).copied().unwrap_or(0);
        tick.saturating_sub(origin) as f64 / self.scale.unit()
    }
}

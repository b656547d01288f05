//! Dates, times of day and durations, between text and nanoseconds.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::{SignedDuration, Span, SpanRelativeTo};

/// The nanoseconds in a second.
pub(crate) const SECOND: i128 = 1_000_000_000;
/// The nanoseconds in a day of 24 hours.
pub(crate) const DAY: i128 = 86_400 * SECOND;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// The `strptime` patterns of the dates that have only one reading, with a space for each separator.
/// The last is ISO 8601's week date.
const DATES: [&str; 6] = ["%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%G W%V %u"];
/// The `strptime` patterns of a month and year, such as `Jan 2024`, once the day 1 has been
/// appended.
const MONTHS: [&str; 3] = ["%Y %m %d", "%b %Y %d", "%B %Y %d"];
const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"];

/// The nanoseconds from the start of 1970 to the date in `text`, which may have a time of day, and
/// whether it has an offset from UTC. If so, the count is in UTC.
///
/// A date such as `01/02/2024` is read only if `day_first` says how.
pub(crate) fn date(text: &str, day_first: Option<bool>) -> Option<(i128, bool)> {
    // Most words lack the four digits of a year, and are spared the parsers.
    text.as_bytes().array_windows::<4>().find(|year| year.iter().all(u8::is_ascii_digit))?;
    let since_epoch = |day: Date, time| day.to_datetime(time).duration_since(EPOCH).as_nanos();
    if let Ok(iso) = Pieces::parse(text) {
        let offset = iso.to_numeric_offset().map(|offset| i128::from(offset.seconds()) * SECOND);
        let local = since_epoch(iso.date(), iso.time().unwrap_or_default());
        return Some((local - offset.unwrap_or(0), offset.is_some()));
    }
    let in_utc = [" UTC", "+00:00"].into_iter().find_map(|zone| text.strip_suffix(zone));
    let (day, time) = split_off_time(in_utc.unwrap_or(text));
    let time = time.map_or(Some(0), time_of_day)?;
    // No country writes the month first with full stops.
    let day = calendar_day(&fields(day), if day.contains('.') { Some(true) } else { day_first })?;
    Some((since_epoch(day, Time::midnight()) + time, in_utc.is_some()))
}

/// Whether `text` would be a date if its last field were a year of this century, as `1/31/24` would.
pub(crate) fn has_short_year(text: &str) -> bool {
    let mut fields = fields(split_off_time(text).0);
    let Some(year) = fields.pop().map(|year| format!("20{year}")) else { return false };
    fields.push(&year);
    year.len() == 4 && [true, false].iter().any(|&way| calendar_day(&fields, Some(way)).is_some())
}

/// The text before the last space that precedes a colon, and the text after that space.
fn split_off_time(text: &str) -> (&str, Option<&str>) {
    let space = text.find(':').and_then(|colon| text[..colon].rfind(' '));
    space.map_or((text, None), |space| (&text[..space], Some(&text[space + 1..])))
}

fn fields(day: &str) -> Vec<&str> {
    day.split(['-', '/', '.', ',', ' ']).filter(|field| !field.is_empty()).collect()
}

fn calendar_day(fields: &[&str], day_first: Option<bool>) -> Option<Date> {
    let numeric = day_first.map(|day_first| if day_first { "%d %m %Y" } else { "%m %d %Y" });
    let (text, patterns) = match fields {
        [year_or_month, other] => (format!("{year_or_month} {other} 1"), MONTHS.to_vec()),
        [_, _, _] => (fields.join(" "), numeric.into_iter().chain(DATES).collect()),
        _ => return None,
    };
    let read = |pattern| Date::strptime(pattern, &text).ok().filter(|day| day.year() >= 1000);
    patterns.into_iter().find_map(read)
}

/// Whether two digits follow the first colon. `1:2` is a ratio or a score, and no time.
fn has_minutes(text: &str) -> bool {
    let minutes = text.split_once(':').and_then(|(_, rest)| rest.get(..2));
    minutes.is_some_and(|minutes| minutes.parse::<u8>().is_ok())
}

/// The nanoseconds from midnight to a time such as `9:05`, `21:05:30.25` or `9:05 PM`.
pub(crate) fn time_of_day(text: &str) -> Option<i128> {
    let text = Some(text).filter(|text| has_minutes(text))?;
    let time = CLOCKS.into_iter().find_map(|pattern| Time::strptime(pattern, text).ok())?;
    Some(time.duration_since(Time::midnight()).as_nanos())
}

/// The nanoseconds in a duration such as `PT90M`, `90 minutes`, `25:30:00` or pandas'
/// `-1 days +23:00:00`. With one colon, as in `25:30.5`, it is in minutes and seconds. Months
/// and years have no fixed length, and are not read.
pub(crate) fn duration(text: &str) -> Option<i128> {
    // A unit of one letter is left alone, since `3m` may be minutes, months or metres.
    let has_word = text.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 1);
    if !(has_word || has_minutes(text) || text.contains('P')) {
        return None;
    }
    let part = |part: &str| {
        let in_minutes =
            || part.split_once(':').and_then(|(m, s)| format!("{m}m {s}s").parse().ok());
        let span: Span = part.parse().ok().or_else(in_minutes)?;
        Some(span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.as_nanos())
    };
    text.splitn(2, " +").map(part).sum()
}

/// `2024-01-31`, followed by the time unless that is midnight and is not `always` wanted.
pub(crate) fn spell_date(nanoseconds: i128, always: bool) -> String {
    let moment = SignedDuration::try_from_nanos_i128(nanoseconds);
    match moment.and_then(|since| EPOCH.checked_add(since).ok()) {
        Some(moment) if nanoseconds % DAY == 0 && !always => moment.date().to_string(),
        Some(moment) => format!("{} {}", moment.date(), moment.time()),
        None => format!("{} after 1970-01-01", spell_duration(nanoseconds)),
    }
}

/// `10:30:00`, with a fraction of a second if there is one.
pub(crate) fn spell_time(nanoseconds: i128) -> String {
    let since_midnight = SignedDuration::from_nanos(nanoseconds.rem_euclid(DAY) as i64);
    Time::midnight().wrapping_add(since_midnight).to_string()
}

/// `2 days 01:30:00`, as pandas writes a duration.
pub(crate) fn spell_duration(nanoseconds: i128) -> String {
    let sign = if nanoseconds < 0 { "+" } else { "" };
    format!("{} days {sign}{}", nanoseconds.div_euclid(DAY), spell_time(nanoseconds))
}

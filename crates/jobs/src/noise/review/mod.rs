//! A review as the user sees it: lines with a row, its label, a ticket and an answer.
//!
//! `sheet` reads such lines, and `ticket` holds what the estimate must know about each pick. Here
//! they are matched with a table, and made for one.

mod sheet;
mod ticket;

use std::collections::HashMap;

use hardcase_core::text::{listed, quoted};
use hardcase_core::{Result, Seed};
use hardcase_io::name_in_cell;
use hardcase_noise::{NoiseEstimate, Pick, Review};
use hardcase_table::Column;
use hardcase_table::value::{Lookup, is_usual_gap};

pub use sheet::{ReviewLine, ReviewSheet};
use ticket::Identity;
pub(super) use ticket::MARKED_FEATURES;

/// The answer for a row that is of none of the classes.
const OTHER: &str = "other";
const ANOTHER_TABLE: &str = "this review belongs to another table";

/// The rows of a table that have a label.
pub(super) struct Labelled<'a> {
    pub(super) classes: &'a [String],
    pub(super) labels: &'a [usize],
    /// The row of the source that each label is in.
    pub(super) rows: &'a [usize],
    identity: Identity<'a>,
}

impl<'a> Labelled<'a> {
    pub(super) fn new(
        classes: &'a [String],
        labels: &'a [usize],
        rows: &'a [usize],
        features: &'a [Column],
    ) -> Self {
        Self {
            classes,
            labels,
            rows,
            identity: Identity::new(classes.len(), labels, rows, features),
        }
    }

    /// The picks and the answers of all the `sheets`, if there are any. They may repeat each other.
    pub(super) fn review(&self, sheets: &[ReviewSheet]) -> Result<Option<Review>> {
        let (mut review, lookup) = (Review::default(), Lookup::new(self.classes));
        for sheet in sheets {
            let refusal = |row: usize, cause: String| sheet.error(format!("row {row} {cause}"));
            let mut places = Vec::new();
            let mut tickets = Vec::new();
            for line in &sheet.lines {
                let absent = |_| {
                    refusal(line.row, format!("is not a labelled row here, so {ANOTHER_TABLE}"))
                };
                let at = self.rows.binary_search(&line.row).map_err(absent)?;
                places.push(at);
                let Some(text) = &line.ticket else {
                    let shown = line.label.as_ref().and_then(|label| lookup.find(label));
                    if shown.is_some_and(|class| class != self.labels[at]) {
                        return Err(refusal(
                            line.row,
                            format!("has another label here, so {ANOTHER_TABLE}"),
                        ));
                    }
                    continue;
                };
                let ticket =
                    self.identity.read(text, line.row).map_err(|cause| refusal(line.row, cause))?;
                review.picks.resize(review.picks.len().max(ticket.number), None);
                let pick = Pick { row: at, weight: ticket.weight };
                if review.picks[ticket.number - 1]
                    .replace(pick)
                    .is_some_and(|before| before != pick)
                {
                    let cause = "has the ticket number of another row, so these are two reviews and not two rounds of one";
                    return Err(refusal(line.row, cause.into()));
                }
                tickets.push(ticket);
            }
            if !self.identity.shares_a_feature(&tickets) {
                return Err(sheet.error(format!(
                    "{ANOTHER_TABLE}, which has the same labels but none of these features"
                )));
            }
            let spellings = Spellings::new(self, &lookup, &sheet.lines, &places);
            for (line, at) in sheet.lines.iter().zip(places) {
                let Some(text) = &line.answer else { continue };
                let Some(answer) =
                    spellings.answer(text).map_err(|cause| refusal(line.row, cause))?
                else {
                    continue;
                };
                if review.answers.insert(at, answer).is_some_and(|before| before != answer) {
                    return Err(refusal(line.row, "has two different answers".into()));
                }
            }
        }
        match sheets.first() {
            Some(sheet) if review.answers.is_empty() => Err(sheet.error(
                "no row has an answer; put each row's class in the column `true`, also where its label is right",
            )),
            first => Ok(first.map(|_| review)),
        }
    }

    /// A `review` that has lost its tickets gets them back, if its rows are the first round that this
    /// `estimate` and `seed` pick.
    pub(super) fn with_picks(
        &self,
        review: Review,
        sheets: &[ReviewSheet],
        estimate: &NoiseEstimate,
        seed: Seed,
    ) -> Result<Review> {
        if !review.picks.is_empty() {
            return Ok(review);
        }
        let rows = sheets.iter().flat_map(|sheet| &sheet.lines).map(|line| line.row);
        let rows = std::collections::HashSet::<usize>::from_iter(rows);
        let picks = estimate.picks(&Review::default(), rows.len(), seed);
        if picks.iter().any(|pick| !rows.contains(&self.rows[pick.row])) {
            return Err(sheets[0].error(
                "it has no tickets, and its rows are not those that this table and these options pick; \
                 keep the column `ticket`",
            ));
        }
        Ok(Review { picks: picks.into_iter().map(Some).collect(), ..review })
    }

    /// The lines of the `review`, and enough new picks to leave `count` of them without an answer.
    pub(super) fn lines(
        &self,
        mut review: Review,
        count: usize,
        estimate: &NoiseEstimate,
        seed: Seed,
    ) -> Vec<ReviewLine> {
        let blank =
            review.picks.iter().flatten().filter(|pick| !review.answers.contains_key(&pick.row));
        let more = estimate.picks(&review, count.saturating_sub(blank.count()), seed);
        review.picks.extend(more.into_iter().map(Some));
        let line = |at: usize, ticket, answer: Option<Option<usize>>| ReviewLine {
            row: self.rows[at],
            label: Some(self.classes[self.labels[at]].clone()),
            ticket,
            answer: answer.map(|class| class.map_or(OTHER, |class| &self.classes[class]).into()),
        };
        let mut lines = Vec::new();
        for (number, pick) in (1..).zip(review.picks) {
            let Some(Pick { row, weight }) = pick else { continue };
            let ticket = self.identity.ticket(number, weight, self.rows[row]);
            lines.push(line(row, Some(ticket), review.answers.remove(&row)));
        }
        lines.extend(review.answers.into_iter().map(|(at, answer)| line(at, None, Some(answer))));
        lines
    }
}

/// What the cells of one sheet stand for. A spreadsheet may turn `007` into `7`, or `1-2` into a date,
/// but it does the same to the column of labels, whose classes are known.
struct Spellings<'a> {
    classes: &'a [String],
    lookup: &'a Lookup<'a>,
    /// The class of the rows that show each label, or `None` if they have several.
    shown: HashMap<&'a str, Option<usize>>,
}

impl<'a> Spellings<'a> {
    fn new(
        table: &Labelled<'a>,
        lookup: &'a Lookup,
        lines: &'a [ReviewLine],
        places: &[usize],
    ) -> Self {
        let mut shown = HashMap::new();
        for (line, &at) in lines.iter().zip(places) {
            let Some(label) = &line.label else { continue };
            let class = Some(table.labels[at]);
            shown
                .entry(&**label)
                .and_modify(|known| *known = class.filter(|_| *known == class))
                .or_insert(class);
        }
        Self { classes: table.classes, lookup, shown }
    }

    /// `None` for no answer, and `Some(None)` for none of the classes.
    fn answer(&self, text: &str) -> Result<Option<Option<usize>>, String> {
        let named = [text, text.trim(), &name_in_cell(text)]
            .into_iter()
            .find_map(|name| self.lookup.find(name));
        match (self.shown.get(text), named) {
            (Some(&Some(shown)), Some(named)) if shown != named => Err(self.ambiguous(text)),
            (Some(None), _) => Err(self.ambiguous(text)),
            (Some(&Some(class)), _) | (None, Some(class)) => Ok(Some(Some(class))),
            _ if text.trim().eq_ignore_ascii_case(OTHER) => Ok(Some(None)),
            _ if is_usual_gap(text.trim()) => Ok(None),
            _ => Err(format!(
                "has the answer {}, which is not one of the classes {}; write `{OTHER}` if none is right",
                quoted(text),
                listed(self.classes)
            )),
        }
    }

    fn ambiguous(&self, text: &str) -> String {
        format!(
            "has the answer {}, which the column `label` shows for another class too; leave that column \
             as it was written, and open the file with every column as text",
            quoted(text)
        )
    }
}

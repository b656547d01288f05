//! A noise matrix counted from pairs of true and observed labels.

use hardcase_core::text::{counted, listed};
use hardcase_core::{Control, Error, Result};
use hardcase_noise::{Counts, NoiseMatrix};
use hardcase_table::{Column, ColumnSource, Columns, Frame, Reading, Request, Table, Values};
use serde::{Deserialize, Serialize, Serializer};

use super::matching::put_in_order;

/// The rows that are counted between two looks at the control.
const ROWS_PER_STEP: usize = 1 << 16;

/// Counts how often each true class got each label, in the rows that have both.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Estimate {
    /// The column of true classes: a name, an index from 0, `first` or `last`.
    pub truth: String,
    /// The column of noisy labels.
    pub observed: String,
    /// Those of the two in which every value is a class, even a word among numbers.
    pub categorical: Vec<String>,
}

/// The counts of true and observed labels.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Estimated {
    /// How the table was read.
    pub input: Reading,
    /// The classes of either column, sorted.
    pub classes: Vec<String>,
    /// How often each true class, in the rows, got each label.
    #[serde(serialize_with = "nested")]
    #[cfg_attr(feature = "schema", schemars(with = "Vec<Vec<u64>>"))]
    pub counts: Counts,
    /// Each row of counts over its sum, unless a class is observed but never true.
    pub matrix: Option<NoiseMatrix>,
    /// The rows that have both labels.
    pub rows: u64,
    /// The share of those in which they differ.
    pub flip_rate: f64,
}

impl Estimate {
    /// Counts the columns `truth` and `observed`.
    pub fn new(truth: impl Into<String>, observed: impl Into<String>) -> Self {
        Self { truth: truth.into(), observed: observed.into(), categorical: Vec::new() }
    }

    /// Reads the two columns of `table`, and pairs their classes by name.
    ///
    /// # Errors
    /// If a column is not there or has a stray word among numbers, no row has both labels, the columns spell their
    /// classes differently, the classes are too few or too many, or the job is cancelled.
    pub fn run(&self, table: impl ColumnSource, control: &Control) -> Result<Estimated> {
        let label = Some(self.observed.clone());
        let columns =
            Columns { label, categorical: self.categorical.clone(), ..Columns::default() };
        let frame = Table::read_labels(CodedOnce(table).under(control), &columns, &[&self.truth])?;
        let refusal = |cause: String| Error::of_file(frame.reading.file(), cause);
        let is_complete = |&row: &usize| frame.columns.iter().all(|column| !column.is_missing(row));
        let complete: Vec<_> = (0..frame.rows).filter(is_complete).collect();
        if complete.is_empty() {
            return Err(refusal("no row has both a true class and an observed label".into()));
        }
        control.check()?;
        let [observed, truth] = [0, 1].map(|index| frame.columns[index].select(&complete));
        let classes = union(&truth, &observed).map_err(refusal)?;
        control.check()?;

        let [truth, observed] = [truth, observed].map(|column| column.places_among(&classes));
        let mut counts = Counts::from_pairs(classes.len(), &[], &[]);
        for step in truth.chunks(ROWS_PER_STEP).zip(observed.chunks(ROWS_PER_STEP)) {
            control.check()?;
            let class = |place: &Option<u32>| place.expect("it is in the union") as usize;
            let [truth, observed] =
                [step.0, step.1].map(|part| part.iter().map(class).collect::<Vec<_>>());
            counts.add_pairs(&truth, &observed);
            control.advance(truth.len() as f64 / complete.len() as f64);
        }

        let mut input = frame.reading;
        if complete.len() < frame.rows {
            let left_out = counted(frame.rows - complete.len(), "row");
            input.note(format!("left out {left_out} in which either label is missing"));
        }
        let unseen = classes.iter().zip(counts.class_sizes()).filter(|&(_, size)| size == 0);
        let unseen = listed(unseen.map(|(class, _)| class));
        if !unseen.is_empty() {
            input.note(format!("observed but never true, so with a row of zeros: {unseen}"));
        }
        Ok(Estimated {
            input,
            classes,
            rows: complete.len() as u64,
            flip_rate: counts.flip_rate(),
            matrix: counts.matrix().ok(),
            counts,
        })
    }
}

/// A source whose columns of numbers are sorted into values once, between looks at the control,
/// and not again by each step that follows.
struct CodedOnce<S>(S);

impl<S: ColumnSource> ColumnSource for CodedOnce<S> {
    fn read(self, request: &Request) -> Result<Frame> {
        let mut frame = self.0.read(request)?;
        for column in frame.columns.iter_mut().filter(|column| !column.is_categorical()) {
            request.control.check()?;
            let (values, codes) = column.distinct();
            *column = Column::from_codes(column.name(), values.into_owned(), codes.into_owned());
        }
        request.control.check().map(|()| frame)
    }
}

/// The classes of either column. They are spelled as in `truth` where both have them.
fn union(truth: &Column, observed: &Column) -> Result<Vec<String>, String> {
    let [truth, observed] = [truth, observed].map(|column| column.classes().0);
    let known = Column::new("", observed.clone()).places_among(&truth);
    let respelled =
        observed.iter().zip(known).map(|(own, at)| at.map_or(own, |at| &truth[at as usize]));
    let both: Vec<_> = truth.iter().chain(respelled).cloned().collect();
    let each: Vec<_> = (0..both.len() as u32).collect();
    let both = Column::from_codes("", Values::Words(both), each);
    let (classes, places) = both.classes();
    if classes.len() > truth.len().max(observed.len()) && 2 * classes.len() > 3 * truth.len() {
        let [truth, observed] = [truth, observed].map(listed);
        return Err(format!(
            "the two columns spell their classes differently: {truth} against {observed}"
        ));
    }
    let most = NoiseMatrix::MAX_CLASSES;
    if !(2..=most).contains(&classes.len()) {
        return Err(format!("a matrix needs 2 to {most} classes, but there are {}", classes.len()));
    }
    let places = Vec::from_iter(places.iter());
    let (of_truth, of_observed) = places.split_at(truth.len());
    let mut order = Vec::from_iter(0..classes.len());
    // The column that has more of the classes has the last word, so that one with all settles it.
    let mut orders = [of_observed, of_truth];
    orders.sort_by_key(|places| places.len());
    orders.into_iter().for_each(|places| put_in_order(&mut order, places));
    Ok(order.into_iter().map(|class| classes[class].clone()).collect())
}

fn nested<S: Serializer>(counts: &Counts, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(counts.entries().rows().into_iter().map(|row| row.to_vec()))
}

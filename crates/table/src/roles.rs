//! Which column holds the labels, and which are features.

use hardcase_core::text::quoted;
use hardcase_core::{Error, Result};

use crate::coding::FEW_VALUES;
use crate::{Column, Header, Scale};

/// The fewest rows in which values that never repeat suggest an identifier. With fewer, any column may
/// be distinct by chance.
const MIN_IDENTIFIED_ROWS: usize = 5;

/// How the columns of a source are to be used.
///
/// A column is given by its name, its index from 0, `first` or `last`. Row names do not count.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Columns {
    /// The label column. By default it is the one with a [usual name](Self::USUAL_LABELS), or else the
    /// last. A table with no header has no default.
    pub label: Option<String>,
    /// Columns that are neither features nor labels.
    pub ignore: Vec<String>,
    /// Columns in which every value is a category with no order, whatever it looks like.
    pub categorical: Vec<String>,
    /// A column of whole numbers, each of which says how many observations its row stands for.
    pub count: Option<String>,
    /// The number of ranges into which a label of measurements is cut. By default it is refused.
    pub label_ranges: Option<usize>,
}

/// The role of each column of one header, as indices into it.
#[derive(Debug, Default)]
pub(crate) struct Roles {
    pub(crate) label: usize,
    /// Whether the label column was chosen only because it is the last.
    pub(crate) label_is_a_guess: bool,
    pub(crate) features: Vec<usize>,
    pub(crate) count: Option<usize>,
    pub(crate) ignored: Vec<usize>,
    /// For each column of the header, whether the user declared it categorical.
    pub(crate) is_categorical: Vec<bool>,
}

impl Columns {
    /// The names that mark the label column. `y` is often a coordinate, so it counts only if none of
    /// the others is there.
    pub const USUAL_LABELS: [&str; 4] = ["label", "target", "class", "y"];

    /// Every column that the user named, in any role.
    pub(crate) fn mentioned(&self) -> Vec<&str> {
        let names = self.label.iter().chain(&self.count).chain(&self.ignore);
        names.chain(&self.categorical).map(|name| &**name).collect()
    }

    pub(crate) fn roles(&self, header: &Header) -> Result<Roles> {
        let mark = |names: &[String]| {
            let mut marks = vec![false; header.width()];
            names.iter().try_for_each(|name| header.find(name).map(|at| marks[at] = true))?;
            Ok(marks)
        };
        let is_categorical: Vec<_> = mark(&self.categorical)?;
        let mut is_ignored = mark(&self.ignore)?;
        let count = self.count.as_ref().map(|name| header.find(name)).transpose()?;
        if let Some(count) = count
            && std::mem::replace(&mut is_ignored[count], true)
        {
            return Err(two_roles(header, count));
        }
        let all = 0..header.width();
        let last = all.clone().rfind(|&column| !is_ignored[column]);
        let last = last.ok_or_else(|| no_features(header))?;
        let known = match (&self.label, header.label) {
            (Some(label), _) => Some(header.find(label)?),
            (None, Some(label)) if !is_ignored[label] => Some(label),
            _ if header.width() == 1 => Some(0),
            _ if header.names().is_some() => usual_label(header, &is_ignored, last)?,
            _ => {
                let error = Error::data("the table has no header, so say where the labels are");
                return Err(header.error(error.with_hint("label", "takes first, last or an index")));
            }
        };
        let label = known.unwrap_or(last);
        let has_role = |column: usize| column == label || is_categorical[column];
        if let Some(both) = all.clone().find(|&column| is_ignored[column] && has_role(column)) {
            return Err(two_roles(header, both));
        }
        header.identifiers.iter().for_each(|&column| is_ignored[column] |= !has_role(column));
        let others = all.filter(|&column| column != label && Some(column) != count);
        let (ignored, features) = others.partition(|&column| is_ignored[column]);
        let label_is_a_guess = known.is_none();
        Ok(Roles { label, label_is_a_guess, features, count, ignored, is_categorical })
    }
}

pub(crate) fn two_roles(header: &Header, column: usize) -> Error {
    header.error_in(column, Error::parameter("it is given two roles"))
}

pub(crate) fn no_features(header: &Header) -> Error {
    header.error(Error::data("the table has labels, but no feature columns"))
}

/// The one column with a [usual name](Columns::USUAL_LABELS) that is not ignored, if there is one.
fn usual_label(header: &Header, is_ignored: &[bool], last: usize) -> Result<Option<usize>> {
    let find = |name| Ok(header.find_name(name)?.filter(|&column| !is_ignored[column]));
    let [strong @ .., y] = Columns::USUAL_LABELS;
    let found: Result<Vec<_>> =
        strong.into_iter().filter_map(|name| find(name).transpose()).collect();
    let mut found = found?;
    if found.is_empty()
        && let Some(y) = find(y)?
    {
        found.push(y);
        // A y that follows x may be a coordinate, which makes the last column as likely a label.
        if y != last && header.find_name("x")?.is_some_and(|x| x + 1 == y) {
            found.push(last);
        }
    }
    if let [first, second, ..] = found[..] {
        let [first, second] = [first, second].map(|column| header.title(column));
        let error = Error::data(format!("both {first} and {second} could be the labels"));
        return Err(header.error(error.with_hint("label", "chooses the column")));
    }
    Ok(found.pop())
}

/// Refuses text in which over nine rows in ten have a value of their own, and whole numbers that
/// never repeat under a name such as `id`. Dates and other numbers may well be all distinct.
pub(crate) fn check_not_identifier(column: &Column) -> Result<()> {
    let present = column.rows() - column.missing();
    let identifies = match column.categories() {
        _ if column.is_declared() || present < MIN_IDENTIFIED_ROWS => false,
        Some(words) => 10 * words.len() > 9 * present,
        None => is_called_an_identifier(column) && column.distinct().0.count() == present,
    };
    if !identifies {
        return Ok(());
    }
    let cause = "this is an identifier and not a feature: nearly every row has its own value";
    Err(column.error(Error::data(cause).with_hint("ignore", "leaves it out")))
}

/// Refuses a column that names the people or things that were each observed several times: one that is
/// called `id` or the like, and has too many values to be an ordinary feature.
pub(crate) fn check_not_groups(column: &Column) -> Result<()> {
    if column.is_declared()
        || !is_called_an_identifier(column)
        || column.distinct().0.count() <= FEW_VALUES
    {
        return Ok(());
    }
    let cause = "this identifier repeats, so the rows may not be separate observations; if they are, \
                 ignore the column or declare it categorical";
    let effect = format!("{} allows for rows that belong together", quoted(column.name()));
    Err(column.error(Error::data(cause).with_hint("group", effect)))
}

/// Whether `column` has a name such as `id`, and holds words or whole numbers.
fn is_called_an_identifier(column: &Column) -> bool {
    let name = column.name();
    let last_word = name.rsplit([' ', '_', '.', '-']).next().unwrap_or(name);
    let is_named_so =
        ["index", "idx", "rownames"].iter().any(|word| word.eq_ignore_ascii_case(name))
            || last_word.eq_ignore_ascii_case("id")
            || name.ends_with("Id")
            || name.ends_with("ID");
    let is_whole = |x: &f64| x.is_nan() || x.fract() == 0.0;
    is_named_so
        && match column.ordered() {
            Some(values) => *values.scale() == Scale::Whole,
            None if column.is_categorical() => true,
            None => column.numbers().is_ok_and(|all| all.iter().all(is_whole)),
        }
}

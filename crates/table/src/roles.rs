//! Which column holds the labels, and which are features.

use crate::{Header, Problem, Result};

/// How the columns of a source are to be used.
///
/// A column is given by its name, its index from 0, `first` or `last`. Row names do not count.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// The labels. Without it, a column with one of the [usual names](Self::USUAL_LABELS), else the
    /// last. A table with no header needs it.
    pub label: Option<String>,
    /// Columns that are neither features nor labels.
    pub ignore: Vec<String>,
    /// Columns in which every value is a category, whatever it looks like.
    pub categorical: Vec<String>,
}

/// What [`Columns`] comes to for one header.
#[derive(Debug)]
pub(crate) struct Roles {
    pub(crate) label: usize,
    /// Whether nothing but its being last made it the label.
    pub(crate) label_is_a_guess: bool,
    pub(crate) features: Vec<usize>,
    pub(crate) ignored: Vec<usize>,
    pub(crate) categorical: Vec<usize>,
}

/// The columns that open a `.raw` file of PLINK. The first two name the row.
const PLINK: [&str; 6] = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"];

pub(crate) fn is_plink(header: &Header) -> bool {
    header.names().and_then(|names| names.get(..PLINK.len())).is_some_and(|names| names == PLINK)
}

impl Columns {
    /// The names that mark the label column. `y` is as often a coordinate, so it yields to the others.
    pub const USUAL_LABELS: [&str; 4] = ["label", "target", "class", "y"];

    /// Every name that the user gave.
    pub(crate) fn mentioned(&self) -> Vec<&str> {
        self.label.iter().chain(&self.ignore).chain(&self.categorical).map(|name| &**name).collect()
    }

    pub(crate) fn roles(&self, header: &Header) -> Result<Roles> {
        let find_all = |names: &[String]| -> Result<Vec<_>> {
            names.iter().map(|name| header.find(name)).collect()
        };
        let categorical = find_all(&self.categorical)?;
        let mut ignored = find_all(&self.ignore)?;
        if let Some(&both) = categorical.iter().find(|column| ignored.contains(column)) {
            return Err(header.error_in(both, Problem::TwoRoles));
        }
        let last = (0..header.width()).rfind(|column| !ignored.contains(column));
        let last = last.ok_or_else(|| header.error(Problem::NoFeatures))?;
        let known = match &self.label {
            Some(label) => Some(header.find(label)?),
            None if header.label_is_last() || header.width() == 1 => Some(header.width() - 1),
            None if header.names().is_none() => return Err(header.error(Problem::LabelUnknown)),
            None if is_plink(header) && !ignored.contains(&5) => Some(5),
            None => usual_label(header, &ignored, last)?,
        };
        let label = known.unwrap_or(last);
        if ignored.contains(&label) {
            return Err(header.error_in(label, Problem::TwoRoles));
        }
        if is_plink(header) {
            ignored.extend((0..2).filter(|at| *at != label && !categorical.contains(at)));
        }
        ignored.sort_unstable();
        ignored.dedup();
        let is_feature =
            |column: &usize| *column != label && ignored.binary_search(column).is_err();
        let features = (0..header.width()).filter(is_feature).collect();
        Ok(Roles { label, label_is_a_guess: known.is_none(), features, ignored, categorical })
    }
}

fn usual_label(header: &Header, ignored: &[usize], last: usize) -> Result<Option<usize>> {
    let find = |name| Ok(header.find_name(name)?.filter(|column| !ignored.contains(column)));
    let [strong @ .., y] = Columns::USUAL_LABELS;
    let found: Result<Vec<_>> =
        strong.into_iter().filter_map(|name| find(name).transpose()).collect();
    let mut found = found?;
    if found.is_empty()
        && let Some(y) = find(y)?
    {
        found.push(y);
        // Right after x, it may as well be a coordinate.
        if y != last && header.find_name("x")?.is_some_and(|x| x + 1 == y) {
            found.push(last);
        }
    }
    if let [first, second, ..] = found[..] {
        let [first, second] = [first, second].map(|column| header.title(column));
        return Err(header.error(Problem::LabelAmbiguous { first, second }));
    }
    Ok(found.pop())
}

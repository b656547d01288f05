//! A matrix counted from two label columns, and its file.

use std::collections::BTreeMap;

use hardcase_noise::{Counts, NoiseMatrix};

use crate::table::{Value, finite};
use crate::text::listed;
use crate::{Error, Input, Labels, Output, Reading, Result};

/// How often each true class of a table got each label.
#[derive(Clone, Debug)]
pub struct PairCounts {
    /// The classes of either column, sorted as [`Labels`] are.
    pub classes: Vec<String>,
    /// The true class is in the rows.
    pub counts: Counts,
    /// How the table was read.
    pub reading: Reading,
}

impl PairCounts {
    /// Counts the columns `truth` and `observed` of a table, pairing their classes by name.
    pub fn read(input: Input, truth: &str, observed: &str) -> Result<Self> {
        let file = input.name().to_owned();
        let (columns, mut reading) = Labels::read(input, [truth, observed])?;
        let names = columns.iter().rev().flat_map(Labels::classes);
        let names: BTreeMap<_, _> = names.map(|name| (Value::of(name), name.clone())).collect();
        let (values, classes): (Vec<_>, Vec<_>) = names.into_iter().unzip();

        let sizes = columns.each_ref().map(|labels| labels.classes().len());
        if classes.len() > sizes[0].max(sizes[1]) && 2 * classes.len() > 3 * sizes[0] {
            let [truth, observed] = columns.each_ref().map(|labels| listed(labels.classes()));
            let cause = format!(
                "the two columns spell their classes differently: {truth} against {observed}"
            );
            return Err(Error::new(file, cause));
        }
        if !(2..=NoiseMatrix::MAX_CLASSES).contains(&classes.len()) {
            let (found, most) = (classes.len(), NoiseMatrix::MAX_CLASSES);
            return Err(Error::new(
                file,
                format!("a matrix needs 2 to {most} classes, but there are {found}"),
            ));
        }
        let [truth, observed] = columns.each_ref().map(|labels| {
            let place =
                |name: &String| values.binary_search(&Value::of(name)).expect("it is in the union");
            let places: Vec<_> = labels.classes().iter().map(place).collect();
            labels.indices().iter().map(|&class| places[class]).collect::<Vec<_>>()
        });
        let counts = Counts::from_pairs(classes.len(), &truth, &observed);
        let unseen = classes.iter().zip(counts.class_sizes()).filter(|&(_, size)| size == 0);
        let unseen = listed(unseen.map(|(class, _)| class));
        if !unseen.is_empty() {
            reading.note(format!("observed but never true, so with a row of zeros: {unseen}"));
        }
        Ok(Self { classes, counts, reading })
    }

    /// Writes the counts as CSV, with the classes' names and `true\observed` in the corner.
    pub fn write(&self, output: &Output) -> Result<()> {
        let names: Vec<_> = self.classes.iter().map(|name| csv_cell(name)).collect();
        output.write(|file| {
            writeln!(file, r"true\observed,{}", names.join(","))?;
            for (name, row) in names.iter().zip(self.counts.entries().rows()) {
                write!(file, "{name}")?;
                row.iter().try_for_each(|count| write!(file, ",{count}"))?;
                writeln!(file)?;
            }
            Ok(())
        })
    }
}

/// What makes a spreadsheet run a cell as a formula.
const FORMULA_MARKS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

fn looks_like_formula(name: &str) -> bool {
    name.trim_start_matches('\'').starts_with(FORMULA_MARKS) && finite(name).is_none()
}

/// A name as a CSV cell that stays text: an apostrophe goes before what looks like a formula.
fn csv_cell(name: &str) -> String {
    let text = if looks_like_formula(name) { format!("'{name}") } else { name.into() };
    let plain = !text.contains(|c: char| c.is_whitespace() || ",;|\"".contains(c));
    if plain { text } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}

/// Takes off the apostrophe that [`csv_cell`] adds.
pub(super) fn without_formula_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| looks_like_formula(name)).unwrap_or(cell)
}

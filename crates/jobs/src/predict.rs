//! A model's label for each row of a table.

use std::fmt;

use hardcase_core::text::{counted, listed};
use hardcase_core::{Control, Result};
#[cfg(feature = "files")]
use hardcase_io::csv_cell;
use hardcase_table::{ColumnSource, Frame, Reading};
use serde::{Deserialize, Serialize, Serializer};

use crate::Model;
use crate::model::Answers;

/// Labels every row of a table, including rows with gaps and with values that are new to the model.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Predict {
    /// Whether to give the probability of each class too.
    pub probabilities: bool,
}

/// The answer for each row. It prints as CSV: a column of labels with no header, or the
/// probabilities under the names of their classes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "Labelled"))]
pub struct Predictions {
    /// How the table was read, and what in it was new to the model.
    pub input: Reading,
    /// Why the answers should not be trusted, if a column that the model uses holds nothing that it
    /// knows. The notes of `input` say so too.
    pub warning: Option<String>,
    /// The model's classes.
    pub classes: Vec<String>,
    /// Each row's index into `classes`.
    pub indices: Vec<usize>,
    /// If they were asked for: for each row in turn, the probability of each class.
    pub probabilities: Option<Vec<f64>>,
}

impl Predict {
    /// Reads from `table` the columns that `model` uses, and no others.
    ///
    /// # Errors
    /// If the table cannot be read, lacks one of those columns or has a word where the model needs
    /// a number, or the job is cancelled.
    pub fn run(
        &self,
        model: &Model,
        table: impl ColumnSource,
        control: &Control,
    ) -> Result<Predictions> {
        let rule = model.rule();
        let mut frame =
            model.schema().read(table.under(control), &rule.features(), &rule.categorical())?;
        if self.probabilities {
            let cells = frame.rows as f64 * model.classes().len() as f64;
            hardcase_core::check_memory(8.0 * cells, "the probabilities")?;
        }
        let Answers { classes: indices, probabilities, unseen } =
            rule.classify(&mut frame, self.probabilities, control)?;
        let warning = note_unseen(&mut frame, &unseen);
        Ok(Predictions {
            input: frame.reading,
            warning,
            classes: model.classes().to_vec(),
            indices,
            probabilities,
        })
    }
}

/// Notes how many cells of each column were `unseen` in training. A few are ordinary, but a whole
/// column of them is most often spelled in another way, and for that it returns a warning.
fn note_unseen(frame: &mut Frame, unseen: &[usize]) -> Option<String> {
    let with_at_least = |least: usize| {
        let columns = frame.columns.iter().zip(unseen).filter(|&(_, &count)| count >= least.max(1));
        Some(listed(columns.map(|(column, _)| column.name()))).filter(|names| !names.is_empty())
    };
    let (partly, wholly) = (with_at_least(1)?, with_at_least(frame.rows));
    let cells = counted(unseen.iter().sum(), "cell");
    frame
        .reading
        .note(format!("{cells} with a gap or value that is new to the model, in {partly}"));
    let warning = format!(
        "every cell of {} is new to the model; check that the values are written as in training",
        wholly?
    );
    frame.reading.note(&warning);
    Some(warning)
}

impl Predictions {
    /// The name of each row's class.
    pub fn labels(&self) -> Vec<&str> {
        self.indices.iter().map(|&class| &*self.classes[class]).collect()
    }
}

/// A label for each row.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Labelled<'a> {
    /// How the table was read, and what in it was new to the model.
    input: &'a Reading,
    /// The name of each row's class.
    predictions: Vec<&'a str>,
    /// The model's classes, if there are probabilities.
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<&'a [String]>,
    /// If they were asked for: for each row, the probability of each of `classes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    probabilities: Option<Vec<&'a [f64]>>,
}

impl Serialize for Predictions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let all = self.probabilities.as_ref();
        Labelled {
            input: &self.input,
            predictions: self.labels(),
            classes: all.map(|_| &self.classes[..]),
            probabilities: all.map(|all| all.chunks_exact(self.classes.len()).collect()),
        }
        .serialize(serializer)
    }
}

#[cfg(feature = "files")]
impl fmt::Display for Predictions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names: Vec<_> = self.classes.iter().map(|name| csv_cell(name)).collect();
        let Some(probabilities) = &self.probabilities else {
            return self.indices.iter().try_for_each(|&class| writeln!(f, "{}", names[class]));
        };
        writeln!(f, "{}", names.join(","))?;
        for row in probabilities.chunks_exact(names.len()) {
            for (class, probability) in row.iter().enumerate() {
                // This form is the shortest that is exact, and has an exponent if the number is tiny.
                write!(f, "{}{probability:?}", if class == 0 { "" } else { "," })?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

//! The inputs and outputs of a file, and the choice of one output.

use hardcase_core::text::{counted, listed, quoted};
use hardcase_table::Reading;
use rustc_hash::FxHashSet;

/// The most inputs, and the most outputs, that a file may declare.
pub(super) const MAX_PINS: usize = 1 << 20;

/// The names of a file's inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputNames {
    /// A different name for each input.
    pub names: Vec<String>,
    /// Whether the file gave any. If not, they are `x0`, `x1`, ….
    pub named: bool,
}

impl InputNames {
    /// `given` is empty, or has one entry per input.
    pub(super) fn new(count: usize, given: &[String]) -> Self {
        // Tables are matched by name, so inputs that share one are told apart by their index.
        let mut taken = FxHashSet::default();
        let unique = |at: usize| {
            let mut name = given.get(at).cloned().unwrap_or_else(|| format!("x{at}"));
            while !taken.insert(name.clone()) {
                name += &format!("_{at}");
            }
            name
        };
        Self { names: (0..count).map(unique).collect(), named: !given.is_empty() }
    }
}

/// The outputs of a file. `names` is empty, or has one entry per output.
pub(super) struct Outputs<'a> {
    pub(super) count: usize,
    pub(super) names: &'a [String],
}

impl Outputs<'_> {
    /// The index of the output asked for, which is noted in `reading`, or the cause of failure.
    pub(super) fn choose(
        &self,
        asked: Option<&str>,
        reading: &mut Reading,
    ) -> Result<usize, String> {
        if self.count == 0 {
            return Err("the file has no outputs".into());
        }
        let index = asked.map_or(Ok(0), |asked| self.find(asked))?;
        if self.count > 1 {
            let name =
                self.names.get(index).map_or(String::new(), |name| format!(", {}", quoted(name)));
            let reason = if asked.is_none() { ", as no other was chosen" } else { "" };
            reading.note(format!("took output {index}{name}{reason}"));
        }
        Ok(index)
    }

    /// A name wins over an index, as it does for the columns of a table.
    fn find(&self, asked: &str) -> Result<usize, String> {
        let Self { count, names } = *self;
        let named: Vec<usize> = (0..names.len()).filter(|&at| names[at] == asked).collect();
        match (&named[..], asked.parse()) {
            (&[index], _) => Ok(index),
            (_, Ok(index)) if index < count => Ok(index),
            ([_, ..], _) => {
                Err(format!("several outputs are called {}; give an index", quoted(asked)))
            }
            ([], _) => Err(format!(
                "there is no output {}; the file has {}, counted from 0{}",
                quoted(asked),
                counted(count, "output"),
                if names.is_empty() { String::new() } else { format!(": {}", listed(names)) }
            )),
        }
    }
}

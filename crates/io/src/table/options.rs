//! What a user can say about how a table is written.

use encoding_rs::Encoding;
use hardcase_core::{Error, Result};
use hardcase_table::value::{is_usual_gap, number};

use crate::Input;

/// How a table is written. Each part that is given replaces what would be inferred.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TableOptions {
    /// The ASCII character between cells. A space stands for any run of blanks.
    pub delimiter: Option<char>,
    /// The lines above the table, such as a title. Nothing below them is then taken for one.
    pub skip: Option<usize>,
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The encoding, by any of its names in the WHATWG standard, such as `windows-1252`.
    pub encoding: Option<String>,
    /// What stands for a missing value, beside an empty cell. Without any, that is `NA`, `NaN`,
    /// `None`, `null`, `?` and the like, and among numbers it always is.
    pub missing: Vec<String>,
}

impl TableOptions {
    pub(crate) fn separator(&self) -> Result<Option<u8>> {
        let check = |c: char| match c {
            ' ' | '\t' => Ok(c as u8),
            _ if c.is_ascii_punctuation() && c != '"' => Ok(c as u8),
            _ => {
                Err(Error::out_of_range("the delimiter", "a tab, a space or ASCII punctuation", c))
            }
        };
        self.delimiter.map(check).transpose()
    }

    pub(crate) fn decoder(&self) -> Result<Option<&'static Encoding>> {
        // Python also writes latin-1, shift-jis and so on.
        let find = |name: &String| {
            let spellings = [name.clone(), name.replace(['-', '_'], ""), name.replace('_', "-")];
            let find = |name: &String| Encoding::for_label_no_replacement(name.as_bytes());
            let known = "a name such as utf-8, windows-1252, utf-16le or shift_jis";
            spellings
                .iter()
                .find_map(find)
                .ok_or_else(|| Error::out_of_range("the encoding", known, name))
        };
        self.encoding.as_ref().map(find).transpose()
    }

    /// The first option that is given and that only text has, with `missing` if that is a word.
    pub(crate) fn for_text_only(&self) -> Option<&'static str> {
        let given = [
            ("delimiter", self.delimiter.is_some()),
            ("skip", self.skip.is_some()),
            ("header", self.header == Some(true)),
            ("encoding", self.encoding.is_some()),
            ("missing", self.missing_numbers().len() < self.missing.len()),
        ];
        given.into_iter().find_map(|(option, is_given)| is_given.then_some(option))
    }

    /// Refuses those options for a NumPy array.
    pub(crate) fn check_array(&self, array: &Input) -> Result<()> {
        let refusal = |option| {
            array.error("this is a NumPy array, not text").with_hint(option, "does not apply")
        };
        self.for_text_only().map_or(Ok(()), |option| Err(refusal(option)))
    }

    /// Whether a cell that is not a number stands for a missing value.
    pub(super) fn is_missing(&self, cell: &str) -> bool {
        match self.missing[..] {
            [] => is_usual_gap(cell),
            _ => cell.is_empty() || self.missing.iter().any(|mark| mark == cell),
        }
    }

    /// The numbers that stand for a missing value, such as −9, in any spelling.
    pub(super) fn missing_numbers(&self) -> Vec<f64> {
        let parse = |mark: &String| number(mark).or_else(|| mark.parse().ok());
        self.missing.iter().filter_map(parse).collect()
    }
}

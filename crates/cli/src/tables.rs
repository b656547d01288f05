//! The options of every command that reads a table.

use anyhow::Result;
use hardcase_io::{Columns, Format, Input, Logic, Table, TableFile, TableOptions};
use hardcase_jobs::options::refuse;

/// Which columns of a table are labels and features, and how it is written.
#[derive(clap::Args)]
#[command(next_help_heading = "Options of a table")]
pub(crate) struct TableArgs {
    /// The label column: a name, an index from 0, `first` or `last`
    /// [default: the one called label, target, class or y, else the last]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// A column to leave out, such as an identifier (may be repeated)
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,
    /// A column in which every value is a category with no order, even a number or a date (may be repeated)
    #[arg(long, value_name = "COL")]
    categorical: Vec<String>,
    /// In a table of counts, the column that says how many observations each row stands for
    #[arg(long, value_name = "COL")]
    count: Option<String>,
    #[command(flatten)]
    written: WrittenArgs,
}

/// How a table is written. Each option replaces what would be inferred.
#[derive(clap::Args)]
#[command(next_help_heading = "Options of a table")]
pub(crate) struct WrittenArgs {
    #[command(flatten)]
    text: TextArgs,
    /// The lines above the table, such as a title [default: inferred]
    #[arg(long, value_name = "N")]
    skip: Option<usize>,
    /// Whether the first row names the columns [default: inferred]
    #[arg(long, value_name = "yes|no", hide_possible_values = true,
          value_parser = clap::builder::BoolishValueParser::new())]
    header: Option<bool>,
    /// What stands for a missing value, beside an empty cell (may be repeated)
    /// [default: NA, NaN, None, null, ? and the like]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
}

/// How any delimited text is written.
#[derive(clap::Args)]
pub(crate) struct TextArgs {
    /// The character between cells, or `tab` or `space` [default: inferred]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<char>,
    /// The encoding of the text, such as windows-1252 [default: UTF-8, or UTF-16 with a byte-order mark]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

fn delimiter(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | r"\t" => Ok('\t'),
        "space" => Ok(' '),
        "comma" => Ok(','),
        "semicolon" => Ok(';'),
        _ => text.parse().map_err(|_| "expected one character, tab or space"),
    }
}

impl TableArgs {
    /// The roles that the options give to columns.
    pub(crate) fn roles(&self) -> Columns {
        let Self { label, ignore, categorical, count, written: _ } = self;
        Columns {
            label: label.clone(),
            ignore: ignore.clone(),
            categorical: categorical.clone(),
            count: count.clone(),
            ..Columns::default()
        }
    }

    /// Reads a table.
    pub(crate) fn load(&self, input: Input) -> Result<Table> {
        self.load_with(input, |columns| columns)
    }

    /// The same, for a job that has a say in how the columns are used.
    pub(crate) fn load_with(
        &self,
        input: Input,
        adjust: impl FnOnce(Columns) -> Columns,
    ) -> Result<Table> {
        let columns = adjust(self.roles());
        let cause = match Format::of(&input) {
            Format::Table => return Ok(Table::read(self.written.file(input), &columns)?),
            Format::OtherNetlist => {
                return Err(Logic::read(input, &Default::default()).unwrap_err().into());
            }
            Format::Pla => {
                "this is a PLA, not a table; `refute`, `learn` and `spectrum` take those"
            }
            Format::Aiger | Format::TruthTable => {
                "this is a whole function, not examples; `spectrum` and `learn` take those"
            }
        };
        Err(input.error(cause).into())
    }

    /// Refuses the `output` of a PLA or circuit where the source is a table.
    pub(crate) fn forbid_output(output: Option<&str>) -> Result<()> {
        let cause = "this is a table, for which --label names the labels and -o a file to write";
        Ok(refuse(cause, [("output", output.is_some())])?)
    }

    /// Refuses these options for a source that is not a table.
    pub(crate) fn forbid(&self) -> Result<()> {
        let given = [
            ("label", self.label.is_some()),
            ("ignore", !self.ignore.is_empty()),
            ("categorical", !self.categorical.is_empty()),
            ("count", self.count.is_some()),
        ];
        forbid(given).and_then(|()| self.written.forbid())
    }
}

impl WrittenArgs {
    /// `input` as a table that is written so.
    pub(crate) fn file(&self, input: Input) -> TableFile {
        let options = TableOptions {
            skip: self.skip,
            header: self.header,
            missing: self.missing.clone(),
            ..self.text.options()
        };
        TableFile { input, options }
    }

    /// Refuses these options for a source that is not a table.
    pub(crate) fn forbid(&self) -> Result<()> {
        forbid([
            ("delimiter", self.text.delimiter.is_some()),
            ("encoding", self.text.encoding.is_some()),
            ("skip", self.skip.is_some()),
            ("header", self.header.is_some()),
            ("missing", !self.missing.is_empty()),
        ])
    }
}

impl TextArgs {
    pub(crate) fn options(&self) -> TableOptions {
        TableOptions {
            delimiter: self.delimiter,
            encoding: self.encoding.clone(),
            ..Default::default()
        }
    }
}

fn forbid<const N: usize>(options: [(&'static str, bool); N]) -> Result<()> {
    Ok(refuse("this is not a table, and --output chooses among its outputs", options)?)
}

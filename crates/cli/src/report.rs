//! What a command has to say, for a person and for a program.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::Context;
use hardcase_core::Hint;
use hardcase_core::text::{is_obeyed, printable};
use hardcase_io::Output;
use serde::Serialize;
use serde_json::Value;

use crate::options::Options;

/// A command's result. Its text opens with how the input was read.
pub(crate) struct Report {
    json: Value,
    text: String,
    /// Whether standard output carries a file, so that the report must go to standard error.
    diverted: bool,
}

impl Report {
    /// The report of a job: its result as text, and the same result serialised for `--json`.
    pub(crate) fn of(result: &(impl Serialize + Display)) -> anyhow::Result<Self> {
        Ok(Self { json: serde_json::to_value(result)?, text: safe_lines(result), diverted: false })
    }

    /// The same for a result that may be very large, of which only the form asked for is made.
    pub(crate) fn in_one_form(
        result: &(impl Serialize + Display),
        options: &Options,
    ) -> anyhow::Result<Self> {
        Ok(match options.json {
            true => Self::new(serde_json::to_value(result)?),
            false => Self { text: safe_lines(result), ..Self::new(Value::Null) },
        })
    }

    /// The same for a result whose text is CSV. Its cells are safe for a terminal as they are, and
    /// escaping their tabs and line breaks would change them.
    pub(crate) fn of_csv(
        result: &(impl Serialize + Display),
        options: &Options,
    ) -> anyhow::Result<Self> {
        match options.json {
            true => Self::in_one_form(result, options),
            false => Ok(Self { text: result.to_string(), ..Self::new(Value::Null) }),
        }
    }

    /// Keeps the report out of `output`, if that is the pipe on standard output.
    pub(crate) fn beside(self, output: &Output) -> Self {
        Self { diverted: self.diverted || output.is_standard_output(), ..self }
    }

    /// Adds a line below the text for each option that a job suggests.
    pub(crate) fn with_hints(self, hints: impl IntoIterator<Item = Hint>) -> Self {
        hints
            .into_iter()
            .fold(self, |report, hint| report.with_line(format_args!("{}.", worded(&hint))))
    }

    /// Says how an input was read: above the text, and under `key` in JSON.
    ///
    /// The text of the last call comes first.
    pub(crate) fn with_input(mut self, key: &str, reading: &(impl Serialize + Display)) -> Self {
        let gap = if self.text.starts_with("Read ") { "" } else { "\n" };
        self.text = safe_lines(reading) + gap + &self.text;
        self.with_field(key, reading)
    }

    /// The same for an input that may be absent, when `key` is null.
    pub(crate) fn with_optional_input(
        self,
        key: &str,
        reading: Option<&(impl Serialize + Display)>,
    ) -> Self {
        match reading {
            Some(reading) => self.with_input(key, reading),
            None => self.with_field(key, Value::Null),
        }
    }

    /// Adds to the JSON what only the command line knows, such as the path of a file it wrote.
    pub(crate) fn with_field(mut self, key: &str, value: impl Serialize) -> Self {
        self.json[key] = serde_json::json!(value);
        self
    }

    /// Adds a line below the text.
    pub(crate) fn with_line(mut self, line: impl Display) -> Self {
        self.text += &safe_lines(&format_args!("{line}\n"));
        self
    }

    /// A report with this object for `--json`, and no text yet.
    pub(crate) fn new(json: Value) -> Self {
        Self { json, text: String::new(), diverted: false }
    }

    pub(crate) fn print(self, json: bool) -> anyhow::Result<()> {
        let written = match self.diverted {
            true => std::io::stderr().write_all(self.render(json).as_bytes()),
            false => std::io::stdout().write_all(self.render(json).as_bytes()),
        };
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            result => result.context("cannot write to standard output"),
        }
    }

    fn render(self, json: bool) -> String {
        if !json {
            return self.text;
        }
        // JSON allows some characters raw that a terminal would obey.
        let mut line = String::new();
        for c in self.json.to_string().chars() {
            if is_obeyed(c) { line += &format!("\\u{:04x}", u32::from(c)) } else { line.push(c) }
        }
        line + "\n"
    }
}

/// `text` with every line ended, and with nothing in it that a terminal would obey.
fn safe_lines(text: &impl Display) -> String {
    text.to_string().split_terminator('\n').map(|line| format!("{}\n", printable(line))).collect()
}

/// The message of an error, followed by its hint with the option spelled as a flag.
pub(crate) fn explain(error: &anyhow::Error) -> String {
    match error.downcast_ref().and_then(hardcase_core::Error::hint) {
        Some(hint) => format!("{error:#}; {}", worded(hint)),
        None => format!("{error:#}"),
    }
}

/// A hint, with its option spelled as a flag.
fn worded(Hint { option, effect }: &Hint) -> String {
    let dashes = if option.len() == 1 { "-" } else { "--" };
    format!("{dashes}{} {}", option.replace('_', "-"), printable(effect))
}

/// Writes a line to standard error. Unlike `eprintln!`, it survives a closed pipe.
pub(crate) fn remark(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

//! What a command has to say, for a person and for a program.

use std::fmt::Display;
use std::io::Write;

use hardcase_core::text::{is_obeyed, printable};
use serde::Serialize;
use serde_json::Value;

/// A command's result. Its text opens with how the input was read.
pub(crate) struct Report {
    json: Value,
    text: String,
}

#[allow(dead_code, reason = "each command uses its own few")]
impl Report {
    /// The report of a job: its result as text, and the same result serialised for `--json`.
    pub(crate) fn of(result: &(impl Serialize + Display)) -> anyhow::Result<Self> {
        Ok(Self { json: serde_json::to_value(result)?, text: safe_lines(result) })
    }

    /// Says how an input was read: above the text, and under `key` in JSON.
    ///
    /// The text of the last call comes first.
    pub(crate) fn with_input(mut self, key: &str, reading: &(impl Serialize + Display)) -> Self {
        let gap = if self.text.starts_with("Read ") { "" } else { "\n" };
        self.text = safe_lines(reading) + gap + &self.text;
        self.with_field(key, reading)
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
        Self { json, text: String::new() }
    }

    /// Adds a line of text.
    pub(crate) fn line(&mut self, line: impl Display) -> &mut Self {
        self.text += &format!("{line}\n");
        self
    }

    pub(crate) fn render(self, json: bool) -> String {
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
    let message = format!("{error:#}");
    let Some(hint) = error.downcast_ref().and_then(hardcase_core::Error::hint) else {
        return message;
    };
    let dashes = if hint.option.len() == 1 { "-" } else { "--" };
    format!("{message}; {dashes}{} {}", hint.option.replace('_', "-"), printable(&hint.effect))
}

/// Writes a line to standard error. Unlike `eprintln!`, it survives a closed pipe.
pub(crate) fn remark(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

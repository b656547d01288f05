//! What a command has to say, for a person and for a program.

use std::fmt::Display;
use std::io::Write;

use serde_json::Value;

/// A command's result. Its text opens with how the input was read.
pub(crate) struct Report {
    json: Value,
    text: String,
}

impl Report {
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
            if hardcase_io::is_obeyed(c) {
                line += &format!("\\u{:04x}", u32::from(c))
            } else {
                line.push(c)
            }
        }
        line + "\n"
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it survives a closed pipe.
pub(crate) fn remark(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

//! Truth tables as text, with a line for each output or a line for each point.

use hardcase_core::text::{counted, quoted};
use hardcase_cube::{Bits, TruthTable};
use hardcase_table::Reading;

use super::pins::{InputNames, Outputs};
use super::{Form, Logic, Selection, content_lines};
use crate::{Error, Input, Result};

/// The spectrum of a table of this size takes 256 MiB.
const MAX_VARIABLES: u32 = 26;

/// What each line of a truth table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lines {
    /// One output, as one long number whose bit x is the value at point x.
    Outputs,
    /// The value at one point, from 0 upwards, as in a lookup table. Output j is bit j of the value.
    Values,
}

pub(super) fn is_named_as_one(name: &str) -> bool {
    ["truth", "tt", "hex"].iter().any(|extension| has_extension(name, extension))
}

fn has_extension(name: &str, extension: &str) -> bool {
    name.to_ascii_lowercase().trim_end_matches(".gz").ends_with(&format!(".{extension}"))
}

/// Whether the first line is all digits, and is not just a title above the cells of a table.
pub(super) fn starts_one<'a>(mut lines: impl Iterator<Item = &'a str>) -> bool {
    lines
        .next()
        .is_some_and(|line| split_prefix(line).1.bytes().all(|byte| byte.is_ascii_hexdigit()))
        && !lines.take(8).any(|line| line.contains([',', ';', '\t', ' ', '|']))
}

/// Whether the line starts with `0x`, and the digits.
fn split_prefix(line: &str) -> (bool, &str) {
    line.strip_prefix("0x")
        .or(line.strip_prefix("0X"))
        .map_or((false, line), |digits| (true, digits))
}

pub(super) fn read(input: Input, selection: &Selection) -> Result<Logic> {
    let file = input.name().to_owned();
    let text = input.into_text()?;
    let digits = Digits::scan(&file, &text, selection.radix)?;
    let output = selection.output.as_deref();
    let (values, reading) = match selection.lines {
        Some(Lines::Values) => digits.by_value(output)?,
        None if digits.could_be_values() => {
            let cause = format!(
                "its {} lines could be the values of a lookup table, or as many outputs",
                digits.lines
            );
            return Err(
                Error::of_file(&file, cause).with_hint("lines", "values or outputs says which")
            );
        }
        Some(Lines::Outputs) | None => digits.by_output(output)?,
    };
    let table = TruthTable::new(values).map_err(|cause| Error::of_file(&file, cause))?;
    let inputs = table.dim();
    Ok(Logic {
        form: Form::Table(table),
        support: (0..inputs).collect(),
        inputs: InputNames::new(inputs, &[]),
        reading,
    })
}

/// A file whose every line is a number.
struct Digits<'a> {
    file: &'a str,
    text: &'a str,
    lines: usize,
    /// The digits of the longest line.
    width: usize,
    radix: u32,
    /// Whether an option, a prefix, a letter or the file's name says so. Other digits fit two radixes.
    radix_is_sure: bool,
}

impl<'a> Digits<'a> {
    fn scan(file: &'a str, text: &'a str, radix: Option<u32>) -> Result<Self> {
        if let Some(radix) = radix.filter(|radix| ![2, 10, 16].contains(radix)) {
            return Err(Error::of_file(file, format!("the radix is 2, 10 or 16, not {radix}")));
        }
        let mut lines = 0;
        let mut width = 0;
        let mut largest_digit = b'0';
        let mut marked_hex = has_extension(file, "hex");
        for (number, line) in content_lines(text) {
            let (prefixed, digits) = split_prefix(line);
            let fail = |cause: String| Error::of_file(file, cause).at_line(number);
            let base = radix.unwrap_or(16);
            if let Some((at, c)) = digits.char_indices().find(|(_, c)| !c.is_digit(base)) {
                let kind = radix.map_or("binary or hexadecimal", radix_name);
                let column = line.len() - digits.len() + at + 1;
                return Err(fail(format!("{c:?} is not a {kind} digit")).in_column(column));
            }
            if prefixed && base != 16 {
                return Err(fail(format!(
                    "0x marks hexadecimal digits, not {} ones",
                    radix_name(base)
                )));
            }
            lines += 1;
            width = width.max(digits.len());
            largest_digit = digits.bytes().fold(largest_digit, u8::max);
            marked_hex |= prefixed;
        }
        if lines == 0 {
            return Err(Error::of_file(file, "the file has no truth table in it"));
        }
        let radix_is_sure = radix.is_some() || marked_hex || largest_digit > b'9';
        let radix = radix.unwrap_or(if marked_hex || largest_digit > b'1' { 16 } else { 2 });
        Ok(Self { file, text, lines, width, radix, radix_is_sure })
    }

    fn bits_per_digit(&self) -> usize {
        self.radix.next_power_of_two().ilog2() as usize
    }

    /// A lookup table has a power of two lines, and more lines than bits in a line. Read the other
    /// way, it is a function with more outputs than points.
    fn could_be_values(&self) -> bool {
        self.lines.is_power_of_two() && self.lines > self.width * self.bits_per_digit()
    }

    fn by_output(&self, output: Option<&str>) -> Result<(Bits, Reading)> {
        let bits = self.bits_per_digit();
        if self.radix == 10 || self.width * bits == 1 && self.lines > 1 {
            let cause = "a line for each output has at least two bits, in binary or hexadecimal";
            return Err(Error::of_file(self.file, cause)
                .with_hint("lines", "values reads a line for each point"));
        }
        let numbered =
            || content_lines(self.text).map(|(number, line)| (number, split_prefix(line).1));
        let first = numbered().next().map_or(0, |(_, digits)| digits.len());
        for (number, digits) in numbered() {
            let cause = match digits.len() {
                len if !len.is_power_of_two() => {
                    format!("a truth table has a power of two digits, not {len}")
                }
                len if len != first => {
                    format!("this output has {len} digits, but the first has {first}")
                }
                _ => continue,
            };
            return Err(Error::of_file(self.file, cause).at_line(number));
        }
        let points = self.width * bits;
        let mut reading = self.reading("truth table", points, self.lines)?;
        reading.note("the rightmost bit is the value at 0, and input i is bit i of the index");
        if self.radix == 2 && !self.radix_is_sure {
            let inputs = points.ilog2() + 2;
            reading.note(format!(
                "every digit is 0 or 1; with a radix of 16 there would be {inputs} inputs"
            ));
        }
        let output = self.choose(output, self.lines, &mut reading)?;
        let (_, digits) = numbered().nth(output).unwrap_or_default();
        // The low four bits of a letter, in either case, are its value less nine.
        let value = |digit: u8| u64::from((digit & 15) + 9 * (digit >> 6));
        let word =
            |digits: &[u8]| digits.iter().fold(0, |word, &digit| word << bits | value(digit));
        let words = digits.as_bytes().rchunks(64 / bits).map(word).collect();
        Ok((Bits::from_words(points, words), reading))
    }

    fn by_value(&self, output: Option<&str>) -> Result<(Bits, Reading)> {
        if !self.lines.is_power_of_two() {
            let cause = format!("a lookup table has a power of two values, not {}", self.lines);
            return Err(Error::of_file(self.file, cause));
        }
        if self.radix == 16 && !self.radix_is_sure && self.width > 1 {
            let cause = "the values could be decimal or hexadecimal";
            return Err(Error::of_file(self.file, cause).with_hint("radix", "10 or 16 says which"));
        }
        let values = || {
            content_lines(self.text).map(|(number, line)| {
                u64::from_str_radix(split_prefix(line).1, self.radix).map_err(|_| {
                    Error::of_file(
                        self.file,
                        format!("{} is not a number of up to 64 bits", quoted(line)),
                    )
                    .at_line(number)
                })
            })
        };
        let bits_in_use = values().try_fold(1, |seen, value| value.map(|value| seen | value))?;
        let outputs = bits_in_use.ilog2() as usize + 1;
        let mut reading = self.reading("lookup table", self.lines, outputs)?;
        reading.note("the first line is the value at 0, and output j is bit j of a value");
        let output = self.choose(output, outputs, &mut reading)?;
        let column = values().map(|value| Ok(value? >> output & 1 == 1));
        Ok((column.collect::<Result<_>>()?, reading))
    }

    /// The description of a table of this many points and outputs, unless it is too large.
    fn reading(&self, kind: &str, points: usize, outputs: usize) -> Result<Reading> {
        let inputs = points.ilog2();
        if inputs > MAX_VARIABLES {
            let cause =
                format!("the {kind} has {inputs} variables, and the limit is {MAX_VARIABLES}");
            return Err(Error::of_file(self.file, cause));
        }
        let summary = format!(
            "a {} {kind} with {} and {}",
            radix_name(self.radix),
            counted(inputs as usize, "input"),
            counted(outputs, "output")
        );
        Ok(Reading::new(self.file, summary))
    }

    fn choose(&self, output: Option<&str>, count: usize, reading: &mut Reading) -> Result<usize> {
        Outputs { count, names: &[] }
            .choose(output, reading)
            .map_err(|cause| Error::of_file(self.file, cause))
    }
}

fn radix_name(radix: u32) -> &'static str {
    match radix {
        2 => "binary",
        10 => "decimal",
        _ => "hexadecimal",
    }
}

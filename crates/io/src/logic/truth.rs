//! Truth tables as text: one line per output, which is one big number whose bit x is the value at x.

use hardcase_cube::{Bits, TruthTable};

use super::{Form, Logic, Pins, Selection, content_lines};
use crate::text::counted;
use crate::{Encoding, Error, Input, Reading, Result};

/// The spectrum of a table of this size takes 256 MiB.
const MAX_VARIABLES: u32 = 26;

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
    let width = content_lines(&text).next().map_or(0, |(_, line)| split_prefix(line).1.len());
    let (mut hex, mut outputs) = (has_extension(&file, "hex"), 0);
    for (number, line) in content_lines(&text) {
        let (prefixed, digits) = split_prefix(line);
        let fail = |cause: String| Error::new(&file, cause).at_line(number);
        if let Some((at, c)) = line
            .char_indices()
            .skip(line.len() - digits.len())
            .find(|(_, c)| !c.is_ascii_hexdigit())
        {
            return Err(
                fail(format!("{c:?} is not a binary or hexadecimal digit")).in_column(at + 1)
            );
        }
        if !digits.len().is_power_of_two() {
            return Err(fail(format!(
                "a truth table has a power of two digits, not {}",
                digits.len()
            )));
        }
        if digits.len() != width {
            return Err(fail(format!(
                "this output has {} digits, but the first has {width}",
                digits.len()
            )));
        }
        hex |= prefixed || digits.bytes().any(|digit| digit > b'1');
        outputs += 1;
    }
    if outputs == 0 {
        return Err(Error::new(file, "the file has no truth table in it"));
    }
    if width == 1 && !hex && outputs > 1 {
        let cause = "a truth table has one line per output, not per value; \
                     join the values into one line, with the value at 0 last";
        return Err(Error::new(file, cause));
    }
    let bits = if hex { 4 } else { 1 };
    let inputs = (width * bits).ilog2();
    if inputs > MAX_VARIABLES {
        let cause =
            format!("the truth table has {inputs} variables, and the limit is {MAX_VARIABLES}");
        return Err(Error::new(file, cause));
    }

    let inputs = inputs as usize;
    let base = if hex { "hexadecimal" } else { "binary" };
    let summary = format!(
        "a {base} truth table with {} and {}",
        counted(inputs, "input"),
        counted(outputs, "output")
    );
    let mut reading = Reading::new(&file, summary);
    reading.note("the rightmost bit is the value at 0, and input i is bit i of the index");
    let output = Pins { count: outputs, names: &[] }
        .choose(selection.output.as_deref(), &mut reading)
        .map_err(|cause| Error::new(&file, cause))?;
    let digits = split_prefix(content_lines(&text).nth(output).unwrap_or_default().1).1;
    // The low four bits of a letter, in either case, are its value less nine.
    let value = |digit: u8| u64::from((digit & 15) + 9 * (digit >> 6));
    let word = |digits: &[u8]| digits.iter().fold(0, |word, &digit| word << bits | value(digit));
    let values =
        Bits::from_words(width * bits, digits.as_bytes().rchunks(64 / bits).map(word).collect());
    let form = Form::Table(TruthTable::new(values).map_err(|cause| Error::new(&file, cause))?);
    Ok(Logic {
        form,
        support: (0..inputs).collect(),
        encoding: Encoding::bits(inputs, None),
        reading,
    })
}

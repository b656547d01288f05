//! The syntax of Espresso's PLA format.

use hardcase_core::text::{counted, quoted};

use super::content_lines;
use super::pins::MAX_PINS;
use crate::{Error, Input, Result};

const TYPES: [&str; 6] = ["f", "fd", "fr", "fdr", "r", "dr"];

/// A list of cubes, each of which puts its points in the on-set, the off-set or the don't-care set
/// of some outputs. It can be taken as a [function](Self::logic) or as a [list of examples](Self::examples).
#[derive(Clone, Debug, Default)]
pub struct Pla {
    pub(super) file: String,
    pub(super) inputs: usize,
    pub(super) outputs: usize,
    pub(super) input_names: Vec<String>,
    pub(super) output_names: Vec<String>,
    /// The `.type`, if there is one. Its letters say which sets the cubes list.
    pub(super) kind: Option<&'static str>,
    /// The cubes end to end, inputs and then outputs, in the characters `01-~`.
    cells: Vec<u8>,
}

impl Pla {
    /// Reads a PLA of binary variables.
    ///
    /// # Errors
    /// If it is malformed or cut short, or has variables that are not binary.
    pub fn read(input: Input) -> Result<Self> {
        let mut pla = Self { file: input.name().to_owned(), ..Self::default() };
        let text = input.into_text()?;
        let mut lines = content_lines(&text);
        let mut promised = None;
        let mut ended = false;
        while let Some((number, line)) = lines.next() {
            let mut words = line.split_whitespace();
            let outcome = match words.next().unwrap_or_default() {
                ".e" | ".end" => {
                    ended = true;
                    break;
                }
                ".i" | ".o" | ".type" if !pla.cells.is_empty() => {
                    Err(format!("{} comes after the first cube", quoted(line)))
                }
                ".i" => pins(words.next(), "inputs", pla.inputs).map(|count| pla.inputs = count),
                ".o" => pins(words.next(), "outputs", pla.outputs).map(|count| pla.outputs = count),
                ".p" => {
                    promised = words.next().and_then(|count| count.parse::<usize>().ok());
                    Ok(())
                }
                ".type" => kind(words.next().unwrap_or_default()).map(|kind| pla.kind = Some(kind)),
                ".ilb" => names(words, pla.inputs, &mut lines).map(|names| pla.input_names = names),
                ".ob" => {
                    names(words, pla.outputs, &mut lines).map(|names| pla.output_names = names)
                }
                keyword @ (".mv" | ".kiss" | ".label" | ".symbolic" | ".symbolic-output") => {
                    Err(format!("{keyword} is not supported: the variables must be binary"))
                }
                // The others, such as .phase and .pair, steer minimisation and leave the function alone.
                keyword if keyword.starts_with('.') => Ok(()),
                // Espresso takes text before the sizes for a title.
                _ if pla.inputs == 0 && !looks_like_a_cube(line) => Ok(()),
                _ => pla.add_cube(line, &mut lines),
            };
            outcome.map_err(|cause| pla.error(cause).at_line(number))?;
        }
        if pla.inputs == 0 || pla.outputs == 0 {
            return Err(pla.error("a PLA needs both .i and .o"));
        }
        match promised {
            Some(promised) if !ended && promised > pla.cubes().len() => Err(pla.error(format!(
                "the file is cut short: it has {} of the {promised} that .p promises, and no .e",
                counted(pla.cubes().len(), "cube")
            ))),
            _ => Ok(pla),
        }
    }

    /// Adds the cube that starts on `line`. It may go on over further lines, but must end with one.
    fn add_cube<'a>(
        &mut self,
        mut line: &'a str,
        lines: &mut impl Iterator<Item = (usize, &'a str)>,
    ) -> Result<(), String> {
        if self.inputs == 0 || self.outputs == 0 {
            return Err("a cube comes before .i and .o".into());
        }
        let start = self.cells.len();
        let width = self.inputs + self.outputs;
        let mut lengths = None;
        loop {
            for c in
                line.chars().take_while(|&c| c != '#').filter(|&c| !c.is_whitespace() && c != '|')
            {
                let is_output = self.cells.len() - start >= self.inputs;
                self.cells.push(match c {
                    '0' | '1' | '-' => c as u8,
                    '2' => b'-',
                    '4' if is_output => b'1',
                    '~' if is_output => b'~',
                    // Espresso's manual makes 3 a `~`, and its parser a 0. They agree with no off-set.
                    '3' if is_output && !self.lists('r') => b'~',
                    _ if is_output => return Err(format!("an output is 0, 1, - or ~, not {c:?}")),
                    _ => return Err(format!("an input is 0, 1 or -, not {c:?}")),
                });
            }
            let first = *lengths.get_or_insert(self.cells.len() - start);
            if self.cells.len() == start + width {
                return Ok(());
            }
            match lines.next() {
                Some((_, next)) if self.cells.len() < start + width && !next.starts_with('.') => {
                    line = next
                }
                _ => {
                    return Err(format!(
                        "the cube has {}, but .i and .o make {width}",
                        counted(first, "character")
                    ));
                }
            }
        }
    }

    /// Whether the cubes list the on-set (`f`), the don't-care set (`d`) or the off-set (`r`).
    pub(super) fn lists(&self, set: char) -> bool {
        self.kind.unwrap_or("fd").contains(set)
    }

    /// The input part and the output part of each cube.
    pub(super) fn cubes(&self) -> impl ExactSizeIterator<Item = (&[u8], &[u8])> + Clone {
        self.cells.chunks(self.inputs + self.outputs).map(|cube| cube.split_at(self.inputs))
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::of_file(&self.file, cause)
    }
}

fn looks_like_a_cube(line: &str) -> bool {
    line.contains(['0', '1']) && line.bytes().all(|byte| b"01-~| \t".contains(&byte))
}

/// The count after `.i` or `.o`, where `earlier` is that of an earlier such line, or 0.
fn pins(word: Option<&str>, what: &str, earlier: usize) -> Result<usize, String> {
    match word.unwrap_or_default().parse() {
        Ok(count) if earlier != 0 && count != earlier => {
            Err(format!("the number of {what} is given twice"))
        }
        Ok(count @ 1..=MAX_PINS) => Ok(count),
        _ => Err(format!(
            "the number of {what} must be from 1 to the limit of {MAX_PINS}, not {}",
            quoted(word.unwrap_or_default())
        )),
    }
}

fn kind(word: &str) -> Result<&'static str, String> {
    let known = TYPES.into_iter().find(|kind| kind.eq_ignore_ascii_case(word));
    known.ok_or_else(|| format!("the types are {}, not {}", TYPES.join(", "), quoted(word)))
}

/// The `count` names after `.ilb` or `.ob`, which may go on over further lines.
fn names<'a>(
    words: impl Iterator<Item = &'a str>,
    count: usize,
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<Vec<String>, String> {
    if count == 0 {
        return Err("names come before .i and .o".into());
    }
    let mut names: Vec<String> =
        words.take_while(|word| !word.starts_with('#')).map(String::from).collect();
    while names.len() < count
        && let Some((_, line)) =
            lines.next().filter(|(_, line)| !line.starts_with('.') && !looks_like_a_cube(line))
    {
        names.extend(line.split_whitespace().map(String::from));
    }
    if names.len() != count {
        return Err(format!("found {}, but expected {count}", counted(names.len(), "name")));
    }
    Ok(names)
}

//! Combinational circuits in the AIGER format.

use std::io::Read;

use flussab_aiger::aig::{Renumber, RenumberConfig, Symbol, SymbolTarget};
use flussab_aiger::{InnerParseError, ParseError, ascii, binary};
use hardcase_core::text::counted;
use hardcase_cube::Circuit;
use hardcase_table::Reading;

use super::pins::{InputNames, MAX_PINS, Outputs};
use super::{Logic, MAX_GATES, Selection, lines};
use crate::{Error, Input, Result};

/// The numbers of a header that have passed the limits.
struct Header {
    variables: usize,
    inputs: usize,
    /// The outputs, and after them the bad-state properties, which have the same form.
    outputs: usize,
    bad_states: usize,
    gates: usize,
}

/// Gates in order, on wires numbered as [`Circuit`] has them.
#[derive(Default)]
struct Netlist {
    gates: Vec<[u32; 2]>,
    outputs: Vec<u32>,
    symbols: Vec<Symbol<'static>>,
}

pub(super) fn read(input: Input, selection: &Selection) -> Result<Logic> {
    let file = input.name().to_owned();
    let is_binary = input.peek().starts_with(b"aig");
    let (header, netlist) = if is_binary {
        read_binary(&file, &input.into_bytes()?)?
    } else {
        read_ascii(&file, &input.into_text()?)?
    };

    let mut inputs = Vec::new();
    let mut outputs = Vec::new();
    for Symbol { target, name } in netlist.symbols {
        let (names, count, letter, at) = match target {
            SymbolTarget::Input(at) => (&mut inputs, header.inputs, 'x', at),
            SymbolTarget::Output(at) => (&mut outputs, header.outputs, 'y', at),
            SymbolTarget::BadStateProperty(at) => {
                (&mut outputs, header.outputs, 'y', header.plain_outputs() + at)
            }
            _ => continue,
        };
        names.extend((names.len()..count).map(|at| format!("{letter}{at}")));
        names[at] = name.trim().to_owned();
    }
    let summary = format!(
        "{} AIGER circuit with {}, {} and {}",
        if is_binary { "a binary" } else { "an ASCII" },
        counted(header.inputs, "input"),
        counted(header.outputs, "output"),
        counted(header.gates, "gate")
    );
    let mut reading = Reading::new(&file, summary);
    let output = Outputs { count: header.outputs, names: &outputs }
        .choose(selection.output.as_deref(), &mut reading)
        .map_err(|cause| Error::of_file(&file, cause))?;
    let circuit = Circuit::new(header.inputs, &netlist.gates, netlist.outputs[output])
        .map_err(|cause| Error::of_file(&file, cause))?;

    Ok(Logic::from_circuit(&circuit, InputNames::new(header.inputs, &inputs), reading))
}

impl Header {
    /// Checks the header before the parser sees it, since the parser reserves whatever it claims.
    fn parse(line: &str, file_size: usize) -> Result<Self, String> {
        let numbers: Result<Vec<usize>, _> =
            line.split_whitespace().skip(1).map(str::parse).collect();
        let Ok(&[variables, inputs, latches, outputs, gates, ref more @ ..]) = numbers.as_deref()
        else {
            return Err("an AIGER header has at least the five numbers M I L O A".into());
        };
        if latches > 0 {
            let found = if latches == 1 { "1 latch".into() } else { format!("{latches} latches") };
            return Err(format!(
                "the circuit has {found}, and only combinational circuits are supported"
            ));
        }
        if more.iter().skip(1).any(|&count| count > 0) {
            return Err("constraints, justice and fairness properties are not supported".into());
        }
        let bad_states = more.first().copied().unwrap_or(0);
        let outputs = outputs.saturating_add(bad_states);
        for (count, what, limit) in [
            (gates, "gates", MAX_GATES),
            (inputs, "inputs", MAX_PINS),
            (outputs, "outputs", MAX_PINS),
        ] {
            if count > limit {
                return Err(format!("the header claims {count} {what}, and the limit is {limit}"));
            }
        }
        if 2 * (gates + outputs) > file_size {
            return Err("the file is cut short: it cannot hold the gates and outputs that its header claims".into());
        }
        Ok(Self { variables, inputs, outputs, bad_states, gates })
    }

    fn plain_outputs(&self) -> usize {
        self.outputs - self.bad_states
    }

    fn line(&self, format: &str) -> String {
        let Self { variables, inputs, bad_states, gates, .. } = self;
        // The parser wants a variable to spare for each property, which the format does not.
        let variables = variables.saturating_add(*bad_states);
        format!("{format} {variables} {inputs} 0 {} {gates} {bad_states}\n", self.plain_outputs())
    }
}

fn read_ascii(file: &str, text: &str) -> Result<(Header, Netlist)> {
    // The parser takes only the exact syntax, so spacing, blank lines and comments go first.
    let kept = || {
        let before_comments =
            (1..).zip(lines(text)).take_while(|(_, line)| *line != "c" && !line.starts_with("c "));
        before_comments.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
    };
    let (number, first) = kept().next().unwrap_or_default();
    if !first.starts_with("aag") {
        return Err(Error::of_file(
            file,
            "this binary AIGER file was damaged by saving it as text",
        ));
    }
    let header = Header::parse(first, text.len())
        .map_err(|cause| Error::of_file(file, cause).at_line(number))?;
    // With no line ending, the last literal may have lost a digit and still be a valid one.
    let tail = text.rsplit(char::is_whitespace).next().and_then(|word| word.parse::<usize>().ok());
    let ends_in_literals = kept().last().is_some_and(|(number, line)| {
        number == lines(text).count() && line.starts_with(|c: char| c.is_ascii_digit())
    });
    if ends_in_literals && tail.is_some_and(|literal| (1..=header.variables / 5).contains(&literal))
    {
        return Err(Error::of_file(
            file,
            "the last line has no line ending, so the file may be cut short",
        ));
    }
    let mut exact = header.line("aag");
    for (_, line) in kept().skip(1) {
        if line.starts_with(|c: char| c.is_ascii_digit()) {
            exact.extend(line.split_whitespace().flat_map(|word| [word, " "]));
            exact.pop();
        } else {
            exact.push_str(line);
        }
        exact.push('\n');
    }

    let parsed = ascii::Parser::<u32>::from_read(exact.as_bytes(), ascii::Config::default());
    let aig = parsed.and_then(ascii::Parser::parse).map_err(|error| match *error {
        InnerParseError::SyntaxError(error) => match kept().nth(error.location.line - 1) {
            Some((number, _)) => Error::of_file(file, error.msg).at_line(number),
            None => Error::of_file(file, format!("the file is cut short: {}", error.msg)),
        },
        error => Error::of_file(file, error),
    })?;
    let (aig, _) = Renumber::renumber_aig(RenumberConfig::default(), &aig)
        .map_err(|cause| Error::of_file(file, cause))?;
    let gates = aig.and_gates.iter().map(|gate| gate.inputs).collect();
    let outputs = [aig.outputs, aig.bad_state_properties].concat();
    Ok((header, Netlist { gates, outputs, symbols: aig.symbols }))
}

fn read_binary(file: &str, bytes: &[u8]) -> Result<(Header, Netlist)> {
    let first = bytes.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    let fail = |cause: String| Error::of_file(file, cause);
    if first.ends_with(b"\r\n") {
        return Err(fail("this binary AIGER file was damaged by a change of line endings".into()));
    }
    let header = Header::parse(&String::from_utf8_lossy(first), bytes.len()).map_err(fail)?;
    if header.variables != header.inputs + header.gates {
        return Err(fail("a binary AIGER header must have M = I + L + A".into()));
    }
    // `parse` would go on to the comments, where tools put bytes that are not text.
    let parse = |exact| -> Result<Netlist, ParseError> {
        let mut netlist = Netlist::default();
        let mut outputs = binary::Parser::<u32>::from_read(exact, binary::Config::default())?
            .latches()?
            .outputs()?;
        while let Some(output) = outputs.next_output()? {
            netlist.outputs.push(output);
        }
        let mut bad_states = outputs.bad_state_properties()?;
        while let Some(output) = bad_states.next_bad_state_property()? {
            netlist.outputs.push(output);
        }
        let properties = bad_states.invariant_constraints()?.justice_properties()?;
        let mut gates = properties
            .justice_property_local_fairness_constraints()?
            .fairness_constraints()?
            .and_gates()?;
        while let Some(gate) = gates.next_and_gate()? {
            netlist.gates.push(gate.inputs);
        }
        let mut symbols = gates.symbols()?;
        while let Some(symbol) = symbols.next_symbol()? {
            netlist.symbols.push(symbol.into_owned_name());
        }
        Ok(netlist)
    };
    let line = header.line("aig");
    let netlist =
        parse(line.as_bytes().chain(&bytes[first.len()..])).map_err(|error| match *error {
            InnerParseError::SyntaxError(error) => {
                fail(format!("the file is damaged or cut short: {}", error.msg))
            }
            error => fail(error.to_string()),
        })?;
    Ok((header, netlist))
}

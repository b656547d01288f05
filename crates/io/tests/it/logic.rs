//! Circuits, PLAs and truth tables, against the definitions of their formats.

use hardcase_cube::{Batch, Bits, Function};
use hardcase_io::{Format, Input, Logic, Pla, Result, Selection};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{assert_refused, gzip, input, mutated, seeded};

const HALF_ADDER: &str =
    "aag 7 2 0 2 3\n2\n4\n6\n12\n6 13 15\n12 2 4\n14 3 5\ni0 x\ni1 y\no0 s\no1 c\nc\nhalf adder\n";
const BINARY_HALF_ADDER: &[u8] =
    b"aig 5 2 0 2 3\n10\n6\n\x02\x02\x03\x02\x01\x02i0 x\ni1 y\no0 s\no1 c\nc\n";
const PLA: &str = "# half adder\n.i 2\n.o 2\n.ilb x y\n.ob s c\n.p 3\n10 10\n01 10\n11 01\n.e\n";
const TABLE: &str = "0110\n1000\n";

fn read(bytes: impl AsRef<[u8]>, output: &str, dont_cares: Option<bool>) -> Result<Logic> {
    let selection = Selection { output: Some(output.into()), dont_cares, ..Selection::default() };
    Logic::read(Input::from_bytes("t", bytes.as_ref())?, &selection)
}

/// The values at the points 0, 1, 2, … of the first `used` inputs, with the others at 0.
fn values_on(logic: &Logic, used: usize) -> Bits {
    let cube = Batch::counting(logic.inputs.names.len(), 0..1 << used);
    logic.eval(&Batch::from_columns(cube.len(), logic.support.iter().map(|&i| cube.column(i))))
}

fn values(bytes: impl AsRef<[u8]>, output: &str) -> String {
    let logic = read(bytes, output, None).unwrap();
    values_on(&logic, logic.inputs.names.len()).to_string()
}

#[test]
fn every_format_and_way_of_saving_gives_the_same_half_adder() {
    let mut files = vec![BINARY_HALF_ADDER.to_vec(), gzip(BINARY_HALF_ADDER)];
    files.push([BINARY_HALF_ADDER, b"\0\xff tool data"].concat());
    for text in [HALF_ADDER, PLA, TABLE, "0x6\n0X8\n"] {
        let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
        files.extend([gzip(text), utf16.collect()]);
        let endings =
            ["\n", "\r\n", "\r", " \t\n", "\n\n"].map(|ending| text.replace('\n', ending));
        let others = [format!("\u{feff}{text}"), format!("\n{text}"), text.trim().into()];
        files.extend(endings.into_iter().chain(others).map(String::into_bytes));
    }
    for file in files {
        assert_eq!([values(&file, "0"), values(&file, "1")], ["0110", "0001"], "{file:?}");
    }
    for file in [HALF_ADDER.as_bytes(), BINARY_HALF_ADDER, PLA.as_bytes()] {
        assert_eq!(values(file, "c"), "0001");
        assert_eq!(read(file, "s", None).unwrap().inputs.names, ["x", "y"]);
        assert_refused(read(file, "2", None), "there is no output \"2\"; the file has 2 outputs");
    }
}

#[test]
fn tables_of_examples_are_not_taken_for_logic() {
    for table in ["0,1,1\n", "0 1 1\n", "aag,y\n1,0\n", "a\tb\n", ".i,y\n", "2024\na,y\n", ""] {
        assert_eq!(Format::of(&input(table)), Format::Table, "{table}");
    }
}

#[test]
fn aiger_has_constants_unordered_inputs_partial_symbols_and_bad_states() {
    assert_eq!([values("aag 0 0 0 1 0\n0\n", "0"), values("aig 0 0 0 1 0\n1\n", "0")], ["0", "1"]);
    // Input 0 is the first one listed, whatever its literal.
    let unordered = "aag 9 2 0 1 1\n18\n4\n6\n6 18 5\ni1 second\n";
    assert_eq!(values(unordered, "0"), "0100");
    assert_eq!(read(unordered, "0", None).unwrap().inputs.names, ["x0", "second"]);
    assert_eq!(values("aag 1 1 0 1 0 1\n2\n2\n3\nb0 never\n", "1"), "10");
    assert_eq!(values("aig 1 1 0 0 0 1\n3\nb0 never\n", "0"), "10");
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let dashes = format!(".i 40\n.o 1\n.type fr\n{} 1\n", "-".repeat(40));
    assert_refused(Pla::read(input(&dashes)).unwrap().examples(None), "limit of 4194304 rows");
    assert!(read(&dashes, "0", None).unwrap().support.is_empty());
    for (file, cause) in [
        ("aag 1 0 1 2 0\n2 3\n2\n3\n", "line 1: the circuit has 1 latch"),
        ("aag 0 0 0 0 0\n", "no outputs"),
        ("aig 1099511627776 0 0 1 1099511627776\n", "claims 1099511627776 gates, and the limit"),
        ("aig 1099511627776 1099511627776 0 1 0\n2\n", "claims 1099511627776 inputs"),
        ("aig 1000000 0 0 1 1000000\n2\n", "cut short"),
        ("aig 3 2 0 1 1\n6\n\x02", "cut short"),
        ("aag 3 2 0 1 1\n2\n4\n6\n", "cut short"),
        ("aag 3 1 0 1 2\n2\n4\n4 6 2\n6 4 2\n", "cycle"),
        ("aag 3 1 0 1 1\n2\n4\n4 6 2\n", "literal 6 not defined"),
        ("aag 3 2 0 1 1\n2\n\n4\n6\n6 2 x\n", "line 6"),
        ("aag 1 1 0 1 0 0 1\n2\n2\n2\n", "constraints"),
        (".i 2\n.o 1\n1x 1\n", "line 3: an input is 0, 1 or -, not 'x'"),
        (".i 2\n.o 1\n1 1\n11 1\n", "line 3: the cube has 2 characters, but .i and .o make 3"),
        (".i 2\n.o 1\n.p 2\n11 1\n", "cut short"),
        (".i 2\n.o 1\n.ilb a\n11 1\n", "found 1 name, but expected 2"),
        (".i 2\n.o 1\n.type esop\n", "not \"esop\""),
        (".i 99999999999\n.o 1\n", "limit"),
        (".mv 3 1 4 1\n", ".mv is not supported"),
        (".i 2\n.o 1\n.type fr\n1- 1\n-1 0\n", "both the on-set and the off-set"),
        (".i 2\n.o 1\n.type fr\n1- 1\n", "leaves the output open"),
        ("011010\n", "a power of two digits, not 6"),
        ("0110\n01\n", "line 2: this output has 2 digits, but the first has 4"),
        ("0110\n01-0\n", "line 2, column 3"),
        ("0\n1\n1\n0\n", "values of a lookup table"),
        ("a,b\n0,1\n", "not an AIGER circuit"),
    ] {
        assert_refused(read(file, "0", None), cause);
    }
}

#[test]
fn a_list_of_examples_keeps_its_order_and_repeats() {
    for kind in [".type fr\n", ""] {
        let pla = Pla::read(input(format!(".i 3\n.o 1\n{kind}110 1\n0 0\n1|0\n110 1\n"))).unwrap();
        assert!(pla.is_sample(&Selection::default()));
        let table = pla.examples(None).unwrap();
        let rows = &table.sample;
        assert_eq!(
            Vec::from_iter(rows.points().points().map(|x| x.to_string())),
            ["110", "001", "110"]
        );
        assert_eq!(rows.labels().to_string(), "101");
    }
}

/// The ASCII file lists the gates backwards.
fn aiger_files(inputs: u32, gates: &[[u32; 2]], output: u32) -> [Vec<u8>; 2] {
    let header = format!("{} {inputs} 0 1 {}\n", inputs as usize + gates.len(), gates.len());
    let (mut lines, mut binary) = (Vec::new(), format!("aig {header}{output}\n").into_bytes());
    for (&[a, b], node) in gates.iter().zip(inputs + 1..) {
        lines.insert(0, format!("{} {a} {b}\n", 2 * node));
        for mut delta in [2 * node - a.max(b), a.abs_diff(b)] {
            while delta >= 0x80 {
                binary.push(delta as u8 | 0x80);
                delta >>= 7;
            }
            binary.push(delta as u8);
        }
    }
    let pins: String = (1..=inputs).map(|node| format!("{}\n", 2 * node)).collect();
    [format!("aag {header}{pins}{output}\n{}", lines.concat()).into_bytes(), binary]
}

/// The value that Espresso's manual gives a point: `Err` if the cubes contradict each other.
fn pla_value(kind: &str, cubes: &[(String, String)], x: usize) -> Result<Option<bool>, ()> {
    let holds = |cube: &str| {
        cube.bytes().zip(0..).all(|(c, i)| c == b'-' || usize::from(c - b'0') == x >> i & 1)
    };
    let within = |set, mark| kind.contains(set) && cubes.iter().any(|c| c.1 == mark && holds(&c.0));
    match (within('f', "1"), within('r', "0")) {
        _ if within('d', "-") => Ok(None),
        (true, true) => Err(()),
        (false, false) if kind.contains('f') && kind.contains('r') => Ok(None),
        (on, off) => Ok(Some(on || !off && !kind.contains('f'))),
    }
}

#[test]
fn each_example_of_a_pla_knows_its_cube() {
    let cubes = |text: &str| Pla::read(input(text)).unwrap().examples(None).unwrap().cubes;
    // The point 111 is in two cubes, and counts for the first.
    assert_eq!(cubes(".i 3\n.o 1\n.type fr\n1-1 1\n00- 0\n11- 1\n"), [0, 0, 1, 1, 2]);
    // Rows that repeat are observations of their own.
    assert_eq!(cubes(".i 2\n.o 1\n.type fr\n11 1\n11 1\n00 0\n"), [0, 1, 2]);
    // Over the whole cube, the odd points are cube 0, point 2 is cube 1, and 0 is a don't-care.
    let whole = cubes(".i 3\n.o 1\n1-- 1\n-10 1\n000 -\n");
    assert_eq!([0, 2, 4, 6, 1].map(|row| whole[row]), [0, 0, 0, 0, 1]);
    assert!(whole[3] > 1 && whole[5] > 1 && whole[3] != whole[5]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn circuits_round_trip(wires in vec(any::<[u32; 2]>(), 0..150), negated: bool) {
        let gates: Vec<[u32; 2]> = wires.iter().zip(6..).map(|(w, node)| w.map(|w| w % (2 * node))).collect();
        let output = 2 * (5 + gates.len() as u32) + u32::from(negated);
        let mut nodes: Vec<u32> = vec![0, 0xaaaa_aaaa, 0xcccc_cccc, 0xf0f0_f0f0, 0xff00_ff00, 0xffff_0000];
        let wire = |nodes: &[u32], wire: u32| nodes[wire as usize / 2] ^ (wire % 2).wrapping_neg();
        gates.iter().for_each(|&[a, b]| nodes.push(wire(&nodes, a) & wire(&nodes, b)));
        let expected = Bits::from_words(32, vec![wire(&nodes, output).into()]).to_string();
        for file in aiger_files(5, &gates, output) {
            prop_assert_eq!(&values(file, "0"), &expected);
        }
    }

    #[test]
    fn truth_tables_round_trip(dim in 2..10, words in vec(any::<u64>(), 8)) {
        let table = Bits::from_words(512, words).slice(0..1usize << dim).to_string();
        let binary: String = table.chars().rev().collect();
        let digit = |at: usize| format!("{:x}", u8::from_str_radix(&binary[4 * at..][..4], 2).unwrap());
        let hex = format!("0x{}", (0..binary.len() / 4).map(digit).collect::<String>());
        for file in [hex.to_uppercase(), hex, binary] {
            prop_assert_eq!(&values(file, "0"), &table);
        }
    }

    #[test]
    fn plas_mean_what_their_type_says(
        kind in prop::sample::select(&["f", "fd", "fr", "fdr", "r", "dr"][..]),
        cubes in vec(("-[-01]{7}", "[-01~]"), 1..6),
        fill: bool,
    ) {
        // Padding with inputs that must be 0 takes the function past what is tabulated.
        let file = |padding: usize| {
            let rows: String = cubes.iter().map(|(x, y)| format!("{x}{} {y}\n", "0".repeat(padding))).collect();
            format!(".i {}\n.o 1\n.type {kind}\n{rows}", 8 + padding)
        };
        let sample = Pla::read(input(file(0))).unwrap().examples(None);
        let Ok(truth) = (0..256).map(|x| pla_value(kind, &cubes, x)).collect::<Result<Vec<_>, ()>>() else {
            prop_assert!(sample.is_err() && read(file(0), "0", Some(fill)).is_err());
            return Ok(());
        };
        prop_assert_eq!(read(file(0), "0", None).is_err(), truth.contains(&None));
        let filled: Bits = truth.iter().map(|value| value.unwrap_or(fill)).collect();
        for padding in [0, 30] {
            prop_assert_eq!(&values_on(&read(file(padding), "0", Some(fill)).unwrap(), 8), &filled);
        }
        let mut found = vec![None; 256];
        if let Ok(table) = sample {
            let rows = &table.sample;
            for (x, label) in rows.points().to_rows().into_iter().zip(rows.labels().iter()) {
                prop_assert!(found[x as usize].replace(label).is_none());
            }
        }
        prop_assert_eq!(found, truth);
    }
}

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn mutated_files_are_read_or_refused(
        file in prop::sample::select(vec![HALF_ADDER.as_bytes(), BINARY_HALF_ADDER, PLA.as_bytes(), TABLE.as_bytes()])
            .prop_flat_map(|file| mutated(file.to_vec()))
    ) {
        if let Ok(logic) = read(&file, "0", Some(true)) {
            prop_assert_eq!(values_on(&logic, 0).len(), 1);
        }
        let _ = Input::from_bytes("t", file).and_then(Pla::read).and_then(|pla| pla.examples(None));
    }
}

#[test]
fn a_lost_last_digit_and_a_wide_clash_are_refused() {
    assert_refused(read("aag 12 2 0 1 1\n2\n12\n6\n6 2 1", "0", None), "cut short");
    let cube = "1".repeat(30);
    let clash = format!(".i 30\n.o 1\n.type fr\n{cube} 1\n{cube} 0\n.e\n");
    assert_refused(read(clash, "0", Some(false)), "both the on-set and the off-set");
}

#[test]
fn pins_can_have_numbers_or_each_other_s_names() {
    let logic = read("aag 3 2 0 2 1\n2\n4\n2\n6\n6 2 4\ni0 x1\no1 22\n", "22", None).unwrap();
    assert_eq!(logic.inputs.names, ["x1", "x1_1"]);
    assert_eq!(values_on(&logic, 2).to_string(), "0001");
}

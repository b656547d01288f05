//! What a PLA's cubes mean: a function, or labelled rows.

use hardcase_core::text::counted;
use hardcase_cube::{Batch, Bits, Circuit, Function, PointIndex, Sample, TruthTable};
use hardcase_table::Reading;

use super::pins::{InputNames, Outputs};
use super::{Form, Logic, MAX_GATES, Pla, Selection};
use crate::Result;

/// Up to this many inputs in use, the cubes are written into a truth table.
const MAX_TABULATED: usize = 24;
/// The most words that writing them may touch.
const MAX_TABULATING: usize = 1 << 30;
/// The most rows, and the most bits in all, that dashes may expand to.
const MAX_ROWS: usize = 1 << 22;
const MAX_BITS: usize = 1 << 30;

/// The points at which one output of a PLA is known, with its values.
#[derive(Clone, Debug)]
pub struct PlaExamples {
    /// The points and their labels.
    pub sample: Sample,
    /// For each row, the number of the cube that it comes from, counted from 0. The rows of one cube
    /// share one label, so they are one observation. A point that no cube lists has a number of its own.
    pub cubes: Vec<u32>,
    /// The names of the inputs.
    pub inputs: InputNames,
    /// How the file was read.
    pub reading: Reading,
}

/// The cubes that say something about one output.
struct Cover<'a> {
    pla: &'a Pla,
    on: Vec<&'a [u8]>,
    off: Vec<&'a [u8]>,
    open: Vec<&'a [u8]>,
    reading: Reading,
}

impl Pla {
    /// One output as a function.
    ///
    /// # Errors
    /// If there is no such output, a point is both on and off, or the output is left open somewhere
    /// and the selection does not fill it in.
    pub fn logic(&self, selection: &Selection) -> Result<Logic> {
        let (mut cover, _) = self.cover(selection.output.as_deref())?;
        let support = cover.support();
        let tables = cover.tabulated(&support)?;
        let fill = match selection.dont_cares {
            _ if !cover.is_open(tables.as_ref()) => false,
            Some(fill) => {
                cover.reading.note(format!("took the don't-cares as {}", u8::from(fill)));
                fill
            }
            None => {
                return Err(self.error(format!(
                    "this PLA of type {} {} the output open at some points, so it is not one function; \
                     `refute` and `learn` take it as examples",
                    self.kind.unwrap_or("fd"),
                    if tables.is_some() { "leaves" } else { "may leave" }
                )).with_hint("dont_cares", "0 or 1 fills it in"));
            }
        };
        if !self.lists('r') {
            cover.reading.note("the output is 0 at every point that no cube covers");
        }
        let Some([mut values, known]) = tables else {
            return Ok(Logic::from_circuit(
                &cover.circuit(fill)?,
                self.input_names(),
                cover.reading,
            ));
        };
        if fill {
            values |= &!known;
        }
        let form = Form::Table(TruthTable::new(values).map_err(|cause| self.error(cause))?);
        Ok(Logic { form, support, inputs: self.input_names(), reading: cover.reading })
    }

    /// Whether this output is better taken as [`examples`](Self::examples) than as a function:
    /// it is a list of examples, or it is left open somewhere and the selection does not fill it in.
    pub fn is_sample(&self, selection: &Selection) -> bool {
        let is_open = || -> Result<bool> {
            let (cover, _) = self.cover(selection.output.as_deref())?;
            Ok(cover.is_open(cover.tabulated(&cover.support())?.as_ref()))
        };
        // A faulty PLA is left to `logic`, which says what is wrong with it.
        selection.dont_cares.is_none() && (self.lists_examples() || is_open().unwrap_or(false))
    }

    /// The points at which one output is known, with its values.
    ///
    /// If the PLA lists zeros as well as ones, these are its rows, in order and with any repeats; a
    /// dash stands for both values. Otherwise they are the whole cube, less the don't-cares.
    ///
    /// # Errors
    /// If there is no such output, a point is both on and off, or the rows are too many or none.
    pub fn examples(&self, output: Option<&str>) -> Result<PlaExamples> {
        let (mut cover, output) = self.cover(output)?;
        let (sample, cubes) = if self.lists_examples() || self.lists('f') && self.lists('r') {
            if self.kind.is_none() {
                cover
                    .reading
                    .note("the rows list zeros too, so points that are not listed are left out");
            }
            cover.listed_rows(output)?
        } else {
            self.check_rows(2usize.saturating_pow(self.inputs as u32))?;
            let tables = cover.tabulated(&Vec::from_iter(0..self.inputs))?;
            let [values, known] =
                tables.ok_or_else(|| self.error("the PLA has too many wide cubes to expand"))?;
            let cubes = cover.first_cubes();
            let whole = Sample::new(Batch::counting(self.inputs, 0..values.len()), values);
            selected(&whole, &cubes, &known)
        };
        if sample.is_empty() {
            return Err(self.error("the PLA gives this output no value at any point"));
        }
        cover.reading.note(format!("the output is known in {}", counted(sample.len(), "row")));
        Ok(PlaExamples { sample, cubes, inputs: self.input_names(), reading: cover.reading })
    }

    /// The point that each row names, for a model to label, and how the file was read.
    ///
    /// # Errors
    /// If a row has a dash.
    pub fn rows(&self) -> Result<(Batch, Reading)> {
        if self.has_dashes() {
            return Err(self.error("a cube with a dash is not one point, so it has no one label"));
        }
        let point = |(cube, _): (&[u8], _)| cube.iter().map(|&cell| cell == b'1').collect::<Bits>();
        Ok((Batch::from_points(self.inputs, self.cubes().map(point)), self.reading()))
    }

    /// Whether each row is one point with a 0 or a 1. A file with no `.type` counts if it has a row
    /// of zeros, which under the default type would say nothing.
    fn lists_examples(&self) -> bool {
        let says_nothing = |(_, outputs): (_, &[u8])| outputs.iter().all(|&value| value == b'0');
        let zeros = match self.kind {
            Some(_) => self.lists('f') && self.lists('r'),
            None => self.cubes().any(says_nothing),
        };
        zeros && !self.has_dashes()
    }

    fn has_dashes(&self) -> bool {
        self.cubes().any(|(cube, _)| cube.contains(&b'-'))
    }

    fn check_rows(&self, rows: usize) -> Result<()> {
        let limit = MAX_ROWS.min(MAX_BITS / self.inputs).max(self.cubes().len());
        if rows > limit {
            return Err(self.error(format!(
                "as examples, the PLA would expand to more than the limit of {limit} rows; \
                 `spectrum` and `learn` take it as a function"
            )));
        }
        Ok(())
    }

    /// The names of the inputs.
    pub fn input_names(&self) -> InputNames {
        InputNames::new(self.inputs, &self.input_names)
    }

    fn reading(&self) -> Reading {
        let summary = format!(
            "a PLA of type {} with {}, {} and {}",
            self.kind.unwrap_or("fd (the default)"),
            counted(self.inputs, "input"),
            counted(self.outputs, "output"),
            counted(self.cubes().len(), "cube")
        );
        Reading::new(&self.file, summary)
    }

    fn cover(&self, output: Option<&str>) -> Result<(Cover<'_>, usize)> {
        let mut reading = self.reading();
        let outputs = Outputs { count: self.outputs, names: &self.output_names };
        let output = outputs.choose(output, &mut reading).map_err(|cause| self.error(cause))?;
        let [on, off, open] = [('f', b'1'), ('r', b'0'), ('d', b'-')].map(|(set, mark)| {
            let marked =
                self.cubes().filter(|(_, outputs)| outputs[output] == mark && self.lists(set));
            marked.map(|(cube, _)| cube).collect()
        });
        Ok((Cover { pla: self, on, off, open, reading }, output))
    }
}

/// The most pairs of cubes compared to find a clash in a cover that is too wide to tabulate.
const MAX_COMPARED: usize = 1 << 26;
const CLASH: &str = "some point is in both the on-set and the off-set";

impl Cover<'_> {
    fn cubes(&self) -> impl Iterator<Item = &[u8]> {
        [&self.on, &self.off, &self.open].into_iter().flatten().copied()
    }

    /// Whether the output is left open somewhere or, with no `tables` to tell, may be.
    fn is_open(&self, tables: Option<&[Bits; 2]>) -> bool {
        match tables {
            Some([_, known]) => known.count_ones() < known.len(),
            None => !self.open.is_empty() || self.pla.lists('f') && self.pla.lists('r'),
        }
    }

    /// The inputs that some cube fixes.
    fn support(&self) -> Vec<usize> {
        let mut used = vec![false; self.pla.inputs];
        for cube in self.cubes() {
            used.iter_mut().zip(cube).for_each(|(used, &cell)| *used |= cell != b'-');
        }
        (0..used.len()).filter(|&i| used[i]).collect()
    }

    /// Where on the cube of `variables` the output is 1, and where it is known, if that is quick.
    fn tabulated(&self, variables: &[usize]) -> Result<Option<[Bits; 2]>> {
        let words =
            |cube: &[u8]| 1 << variables.iter().skip(6).filter(|&&i| cube[i] == b'-').count();
        if variables.len() > MAX_TABULATED
            || self.cubes().map(words).sum::<usize>() > MAX_TABULATING
        {
            return Ok(None);
        }
        let [mut on, mut off, open] =
            [&self.on, &self.off, &self.open].map(|cubes| union(cubes, variables));
        match (self.pla.lists('f'), self.pla.lists('r')) {
            (true, false) => off = !on.clone(),
            (false, _) => on = !off.clone(),
            _ => {}
        }
        // A don't-care overrides both other sets.
        let cared = !open;
        on &= &cared;
        off &= &cared;
        if on.distance(&off) != on.count_ones() + off.count_ones() {
            return Err(self.pla.error(CLASH));
        }
        off |= &on;
        Ok(Some([on, off]))
    }

    /// The output as a two-level circuit, with `fill` where it is open.
    fn circuit(&self, fill: bool) -> Result<Circuit> {
        let meet =
            |a: &[u8], b: &[u8]| a.iter().zip(b).all(|(&a, &b)| a == b || a == b'-' || b == b'-');
        let can_compare = self.open.is_empty() && self.on.len() * self.off.len() <= MAX_COMPARED;
        if can_compare && self.on.iter().any(|on| self.off.iter().any(|off| meet(on, off))) {
            return Err(self.pla.error(CLASH));
        }
        // The output is `fill` on the don't-cares, and otherwise follows one listed set.
        let by_on_set = self.pla.lists('f') && !(fill && self.pla.lists('r'));
        let listed = if by_on_set { &self.on } else { &self.off };
        let mut gates = Gates { inputs: self.pla.inputs, list: Vec::new() };
        let value = gates.union(listed) ^ u32::from(!by_on_set);
        let open = gates.union(&self.open);
        let output = gates.and(value ^ u32::from(fill), open ^ 1) ^ u32::from(fill);
        gates.circuit(self.pla, output)
    }

    /// For each point of the whole cube, the first listed cube that covers it.
    /// A point that none covers gets a number of its own.
    fn first_cubes(&self) -> Vec<u32> {
        let variables = Vec::from_iter(0..self.pla.inputs);
        let listed = (self.on.len() + self.off.len()) as u32;
        let mut numbers = Vec::from_iter((listed..).take(1 << variables.len()));
        let mut claimed = vec![0; numbers.len().div_ceil(64)];
        for (cube, number) in self.on.iter().chain(&self.off).zip(0..) {
            for_each_word(cube, &variables, |at, points| {
                let mut new = points & !claimed[at];
                claimed[at] |= points;
                while new != 0 {
                    numbers[64 * at + new.trailing_zeros() as usize] = number;
                    new &= new - 1;
                }
            });
        }
        numbers
    }

    /// The rows that give `output` a 0 or a 1, and the number of each one's cube. Points that cubes
    /// with dashes share count once, for the first of them.
    fn listed_rows(&self, output: usize) -> Result<(Sample, Vec<u32>)> {
        let pla = self.pla;
        let rows = pla.cubes().filter(|(_, outputs)| matches!(outputs[output], b'0' | b'1'));
        let dashes = |cube: &[u8]| Vec::from_iter((0..cube.len()).filter(|&i| cube[i] == b'-'));
        let sizes = rows.clone().map(|(cube, _)| 2usize.saturating_pow(dashes(cube).len() as u32));
        pla.check_rows(sizes.fold(0, usize::saturating_add))?;

        let mut words = Vec::new();
        let mut labels = Bits::default();
        let mut cubes = Vec::new();
        for ((cube, outputs), number) in rows.zip(0..) {
            let mut point = Bits::from_iter(cube.iter().map(|&cell| cell == b'1'));
            let dashes = dashes(cube);
            for choice in 0..1usize << dashes.len() {
                dashes.iter().zip(0..).for_each(|(&i, bit)| point.set(i, choice >> bit & 1 == 1));
                words.extend_from_slice(point.words());
                labels.push(outputs[output] == b'1');
                cubes.push(number);
            }
        }
        let mut sample = Sample::new(Batch::from_rows(pla.inputs, labels.len(), &words), labels);
        if !self.open.is_empty() {
            let mut gates = Gates { inputs: pla.inputs, list: Vec::new() };
            let cared = gates.union(&self.open) ^ 1;
            let cared = gates.circuit(pla, cared)?.eval(sample.points());
            (sample, cubes) = selected(&sample, &cubes, &cared);
        }
        if !pla.has_dashes() {
            return Ok((sample, cubes));
        }
        let mut seen = Bits::default();
        let mut first = Bits::default();
        let numbers = PointIndex::new(pla.inputs).number(sample.points());
        for (number, label) in numbers.into_iter().zip(sample.labels().iter()) {
            first.push(number as usize == seen.len());
            if number as usize == seen.len() {
                seen.push(label);
            } else if seen.get(number as usize) != label {
                return Err(pla.error(CLASH));
            }
        }
        Ok(selected(&sample, &cubes, &first))
    }
}

/// The rows of `sample` at which `keep` is 1, with their cubes.
fn selected(sample: &Sample, cubes: &[u32], keep: &Bits) -> (Sample, Vec<u32>) {
    (sample.select(keep), keep.ones().map(|row| cubes[row]).collect())
}

/// The truth table, over `variables`, of the points in any of the cubes.
fn union(cubes: &[&[u8]], variables: &[usize]) -> Bits {
    let len: usize = 1 << variables.len();
    let mut words = vec![0; len.div_ceil(64)];
    for cube in cubes {
        for_each_word(cube, variables, |at, points| words[at] |= points);
    }
    Bits::from_words(len, words)
}

/// Visits each word of the truth table over `variables` that `cube` meets, with the cube's points in it.
///
/// The first six variables choose a bit within a word, and the others choose the word.
fn for_each_word(cube: &[u8], variables: &[usize], mut visit: impl FnMut(usize, u64)) {
    /// The bits of a word at which each of those six is 1.
    const ONES: [u64; 6] = [
        0xaaaa_aaaa_aaaa_aaaa,
        0xcccc_cccc_cccc_cccc,
        0xf0f0_f0f0_f0f0_f0f0,
        0xff00_ff00_ff00_ff00,
        0xffff_0000_ffff_0000,
        0xffff_ffff_0000_0000,
    ];
    let (low, high) = variables.split_at(variables.len().min(6));
    let whole_word = u64::MAX >> (64 - (1 << low.len()));
    let points = low.iter().zip(ONES).fold(whole_word, |points, (&i, ones)| match cube[i] {
        b'0' => points & !ones,
        b'1' => points & ones,
        _ => points,
    });
    let marked = |mark| high.iter().rfold(0, |bits, &i| bits << 1 | usize::from(cube[i] == mark));
    let [ones, free] = [b'1', b'-'].map(marked);
    for subset in std::iter::successors(Some(free), |&subset| Some(subset.checked_sub(1)? & free)) {
        visit(ones | subset, points);
    }
}

/// A circuit under construction. It stops growing once it is past the limit.
struct Gates {
    inputs: usize,
    list: Vec<[u32; 2]>,
}

impl Gates {
    const TRUE: u32 = 1;

    fn and(&mut self, a: u32, b: u32) -> u32 {
        if a == Self::TRUE || self.list.len() > MAX_GATES {
            return b;
        }
        self.list.push([a, b]);
        2 * (self.inputs + self.list.len()) as u32
    }

    fn union(&mut self, cubes: &[&[u8]]) -> u32 {
        let mut none = Self::TRUE;
        for cube in cubes {
            let fixed = (1..).zip(*cube).filter(|&(_, &cell)| cell != b'-');
            let all = fixed.fold(Self::TRUE, |all, (node, &cell)| {
                self.and(all, 2 * node + u32::from(cell == b'0'))
            });
            none = self.and(none, all ^ 1);
        }
        none ^ 1
    }

    fn circuit(self, pla: &Pla, output: u32) -> Result<Circuit> {
        if self.list.len() > MAX_GATES {
            return Err(pla.error(format!("the cubes pass the limit of {MAX_GATES} literals")));
        }
        Circuit::new(self.inputs, &self.list, output).map_err(|cause| pla.error(cause))
    }
}

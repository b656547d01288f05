//! And-inverter circuits, evaluated on many points per instruction.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::bits::spread;
use crate::{Batch, Bits, Error, Function, Result};

/// Words per wire in a pass over the gates: two cache lines.
const WIDE: usize = 16;
/// The fewest gate evaluations, in words, worth handing to another thread.
const PARALLEL: usize = 1 << 20;

/// A circuit of AND gates and negations with one output.
///
/// Wires are numbered as in AIGER: 2v is node v and 2v + 1 its negation. Node 0 is the constant 0,
/// the inputs come next, and then the gates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Circuit {
    /// The inputs that reach the output. Input `support[i]` starts in register i + 1.
    support: Vec<usize>,
    steps: Vec<Step>,
    registers: usize,
    output: u32,
}

/// One gate. A register is reused once its last reader has run, so that the live ones stay in cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Step {
    /// Twice a register, plus 1 to negate it.
    operands: [u32; 2],
    result: u32,
}

impl Circuit {
    /// The function on wire `output`. Each gate is the AND of two wires of earlier nodes.
    ///
    /// Gates that do not reach the output are dropped.
    ///
    /// # Errors
    /// If a wire comes from a node that is not there yet.
    pub fn new(inputs: usize, gates: &[[u32; 2]], output: u32) -> Result<Self> {
        let first_gate = inputs + 1;
        let node = |wire: u32| wire as usize / 2;
        let in_order = |(gate, wires): (usize, &[u32; 2])| wires.iter().all(|&w| node(w) < gate);
        if node(output) >= first_gate + gates.len() || !(first_gate..).zip(gates).all(in_order) {
            return Err(Error::data("a wire comes from a node that is not there yet"));
        }
        let mut readers = vec![0u32; first_gate + gates.len()];
        // The constant and the output have a reader that never runs, so they keep their registers.
        readers[0] += 1;
        readers[node(output)] += 1;
        for (g, wires) in gates.iter().enumerate().rev() {
            if readers[first_gate + g] > 0 {
                wires.iter().for_each(|&wire| readers[node(wire)] += 1);
            }
        }

        let support: Vec<usize> = (0..inputs).filter(|i| readers[i + 1] > 0).collect();
        let mut register = vec![0u32; readers.len()];
        support.iter().zip(1..).for_each(|(i, r)| register[i + 1] = r);
        let mut steps = Vec::new();
        let mut free = Vec::new();
        let mut registers = support.len() + 1;
        for (gate, wires) in (first_gate..).zip(gates) {
            if readers[gate] == 0 {
                continue;
            }
            let operands = wires.map(|wire| {
                readers[node(wire)] -= 1;
                if readers[node(wire)] == 0 {
                    free.push(register[node(wire)]);
                }
                2 * register[node(wire)] + wire % 2
            });
            register[gate] = free.pop().unwrap_or_else(|| {
                registers += 1;
                registers as u32 - 1
            });
            steps.push(Step { operands, result: register[gate] });
        }
        Ok(Self { support, steps, registers, output: 2 * register[node(output)] + output % 2 })
    }

    /// The inputs with a path to the output, in increasing order. No other input matters.
    pub fn support(&self) -> &[usize] {
        &self.support
    }

    /// The number of gates with a path to the output.
    pub fn gates(&self) -> usize {
        self.steps.len()
    }

    /// The same circuit, with input `support()[i]` renamed to i.
    #[must_use]
    pub fn on_support(&self) -> Self {
        Self { support: (0..self.support.len()).collect(), ..self.clone() }
    }

    fn eval_at(&self, level: Level, points: &Batch) -> Bits {
        let mut words = vec![0; points.len().div_ceil(64)];
        let task = (PARALLEL / self.gates().max(1)).max(1).next_multiple_of(WIDE);
        let wide = |(t, words): (usize, &mut [u64])| {
            dispatch!(level, simd => run::<_, WIDE>(simd, self, points, t * task, words));
        };
        match words.len() {
            0..=2 => dispatch!(level, simd => run::<_, 2>(simd, self, points, 0, &mut words)),
            len if len <= task => wide((0, &mut words)),
            _ => words.par_chunks_mut(task).enumerate().for_each(wide),
        }
        Bits::from_words(points.len(), words)
    }
}

#[derive(Clone, Copy)]
#[repr(align(16))]
struct Register<const W: usize>([u64; W]);

/// Fills `outputs` with the circuit's values from word `start` of the points on.
#[simd]
fn run<S: Simd, const W: usize>(
    _: S,
    circuit: &Circuit,
    points: &Batch,
    start: usize,
    outputs: &mut [u64],
) {
    let mut registers = vec![Register([0; W]); circuit.registers];
    for (pass, outputs) in outputs.chunks_mut(W).enumerate() {
        for (register, &i) in registers[1..].iter_mut().zip(&circuit.support) {
            let inputs = &points.plane(i)[start + pass * W..][..outputs.len()];
            register.0[..outputs.len()].copy_from_slice(inputs);
        }
        for &Step { operands: [a, b], result } in &circuit.steps {
            let mut x = read(&registers, a);
            let y = read(&registers, b);
            x.iter_mut().zip(y).for_each(|(x, y)| *x &= y);
            registers[result as usize] = Register(x);
        }
        outputs.copy_from_slice(&read(&registers, circuit.output)[..outputs.len()]);
    }
}

#[inline(always)]
fn read<const W: usize>(registers: &[Register<W>], operand: u32) -> [u64; W] {
    let mut words = registers[operand as usize / 2].0;
    words.iter_mut().for_each(|word| *word ^= spread(operand % 2 == 1));
    words
}

impl Function for Circuit {
    fn eval(&self, points: &Batch) -> Bits {
        self.eval_at(Level::new(), points)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use hardcase_core::instruction_sets;

    use super::*;
    use crate::Seed;

    #[test]
    fn agrees_with_one_gate_at_a_time_at_every_level() {
        let rng = &mut Seed::new(0).rng();
        for (count, len) in [(0, 1), (5, 63), (30, 64), (30, 65), (40, 1100), (9000, 9000)] {
            // Each gate reads the one before, so that none is dropped.
            let gates: Vec<[u32; 2]> =
                (8..8 + count).map(|node| [2 * node - 1, rng.random_range(0..2 * node)]).collect();
            let output = 2 * (7 + count) + rng.random_range(0..2);
            let points = Batch::uniform(7, len, rng);
            let naive = |point: Bits| {
                let mut nodes: Vec<bool> = [false].into_iter().chain(point.iter()).collect();
                let wire = |nodes: &[bool], wire: u32| nodes[wire as usize / 2] ^ (wire % 2 == 1);
                gates.iter().for_each(|&[a, b]| nodes.push(wire(&nodes, a) & wire(&nodes, b)));
                wire(&nodes, output)
            };
            let expected: Bits = points.points().map(naive).collect();
            let circuit = Circuit::new(7, &gates, output).unwrap();
            for level in instruction_sets() {
                assert_eq!(circuit.eval_at(level, &points), expected);
            }
        }
    }

    #[test]
    fn drops_what_does_not_reach_the_output_and_refuses_forward_wires() {
        let circuit = Circuit::new(3, &[[2, 4], [3, 6]], 11).unwrap();
        assert_eq!((circuit.support(), circuit.gates()), (&[0, 2][..], 1));
        assert!(Circuit::new(1, &[[2, 4]], 4).is_err());
        assert!(Circuit::new(1, &[], 4).is_err());
    }
}

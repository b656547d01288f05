//! A function of masks, with one output or several.

use hardcase_core::text::counted;
use hardcase_core::{Control, Error, Result, check_memory};
use hardcase_cube::{Batch, Bits};

use crate::answers::{CALL_BITS, CALL_POINTS, check_sizes};

type Function<'a> = dyn FnMut(&Batch) -> Result<Vec<f64>> + 'a;

/// A function of masks, in which 1 means that an input is present.
pub struct Game<'a> {
    inputs: usize,
    function: Box<Function<'a>>,
    /// The inputs that may matter. The methods see only these, and number them from 0.
    varying: Vec<usize>,
    batch_size: usize,
    outputs: Option<usize>,
    queries: usize,
}

/// The answers of one output at some masks, and at their complements.
#[derive(Clone, Default)]
pub(super) struct Paired(pub(super) Vec<[f64; 2]>);

impl<'a> Game<'a> {
    /// A `function` of this many inputs, which gives all the outputs of the first mask, then those of
    /// the second, and so on. It is called on the caller's thread, and its answers must repeat.
    pub fn new(inputs: usize, function: impl FnMut(&Batch) -> Result<Vec<f64>> + 'a) -> Self {
        let batch_size = CALL_POINTS.min(CALL_BITS / inputs.max(1)).max(1);
        let varying = (0..inputs).collect();
        Self {
            inputs,
            function: Box::new(function),
            varying,
            batch_size,
            outputs: None,
            queries: 0,
        }
    }

    /// Asks at most this many masks in one call, instead of 16,384.
    pub fn in_batches_of(self, masks: std::num::NonZeroUsize) -> Self {
        Self { batch_size: masks.get(), ..self }
    }

    /// Declares that the inputs for which `is_idle` holds change nothing. They get the value 0, cost no
    /// queries, and are present in every mask.
    pub fn without(mut self, is_idle: impl Fn(usize) -> bool) -> Self {
        self.varying.retain(|&input| !is_idle(input));
        self
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of inputs that are not declared idle.
    pub fn dim(&self) -> usize {
        self.varying.len()
    }

    /// The masks that it has been asked.
    pub fn queries(&self) -> usize {
        self.queries
    }

    /// One entry for each input, from one for each that varies.
    pub(super) fn spread<T: Clone + Default>(&self, entry: impl Fn(usize) -> T) -> Vec<T> {
        let mut all = vec![T::default(); self.inputs];
        self.varying.iter().enumerate().for_each(|(at, &input)| all[input] = entry(at));
        all
    }

    /// For each output, its answer at each mask.
    pub(super) fn ask(&mut self, masks: &Batch, control: &Control) -> Result<Vec<Vec<f64>>> {
        let mut by_output = Vec::new();
        for start in (0..masks.len()).step_by(self.batch_size) {
            control.check()?;
            let part = masks.slice(start..masks.len().min(start.saturating_add(self.batch_size)));
            let whole = Batch::from_planes(self.inputs, part.len(), |input, plane| {
                match self.varying.binary_search(&input) {
                    Ok(at) => plane.copy_from_slice(part.plane(at)),
                    Err(_) => plane.fill(u64::MAX),
                }
            });
            let answers = (self.function)(&whole)?;
            let outputs = *self.outputs.get_or_insert((answers.len() / part.len()).max(1));
            if answers.len() != outputs * part.len() {
                let [answers, masks] = [(answers.len(), "answer"), (part.len(), "mask")]
                    .map(|(count, noun)| counted(count, noun));
                return Err(Error::data(format!(
                    "the function gave {answers} for {masks}, instead of {outputs} for each"
                )));
            }
            self.queries += part.len();
            check_sizes(&answers, &whole)?;
            if start == 0 {
                check_memory(16.0 * outputs as f64 * masks.len() as f64, "the answers")?;
                by_output.resize(outputs, Vec::new());
            }
            for (output, values) in by_output.iter_mut().enumerate() {
                values.extend(answers.iter().skip(output).step_by(outputs));
            }
            control.advance(part.len() as f64 / masks.len() as f64);
        }
        Ok(by_output)
    }

    /// Adds the answers at `masks` and at their complements to those that are `known` of each output.
    pub(super) fn ask_pairs(
        &mut self,
        masks: &[Bits],
        known: &mut Vec<Paired>,
        control: &Control,
    ) -> Result<()> {
        let both = masks.iter().flat_map(|mask| [mask.clone(), !mask.clone()]);
        let by_output = self.ask(&Batch::from_points(self.dim(), both), control)?;
        known.resize(known.len().max(by_output.len()), Paired::default());
        for (known, answers) in known.iter_mut().zip(by_output) {
            known.0.extend(answers.as_chunks().0);
        }
        Ok(())
    }
}

impl Paired {
    /// The answers at the empty mask and at the full one, which are always the first pair.
    pub(super) fn ends(&self) -> [f64; 2] {
        self.0[0]
    }

    /// A unit, and the answers in it, less that at the empty mask. None is then larger than 1.
    pub(super) fn scaled(&self) -> (f64, Vec<[f64; 2]>) {
        let [empty, _] = self.ends();
        let sizes = self.0.as_flattened().iter().map(|answer| (answer - empty).abs());
        let unit = sizes.fold(f64::MIN_POSITIVE, f64::max);
        (unit, self.0.iter().map(|pair| pair.map(|answer| (answer - empty) / unit)).collect())
    }
}

//! A function that a job may query.

use hardcase_core::{Control, Error, Result, Risk};
use hardcase_cube::{Batch, Function, TruthTable};
use hardcase_io::{Form, Logic};
use hardcase_query::{BlackBox, MembershipOracle, Watched};
use hardcase_spectra::{Budget, RealBox};

/// The probability that some stated radius of a result by queries is exceeded.
pub(crate) const RISK: Risk = Risk::constant(0.01);
/// The gates times points in one batch of a function: some tens of milliseconds.
const BATCH_WORK: usize = 1 << 33;
/// The points in one batch of an oracle, whose speed is unknown.
const ORACLE_BATCH: usize = 1 << 14;

/// A function that a job may query: a truth table, a circuit, a function or an oracle. It is
/// Boolean unless it was made by [`real`](Self::real).
///
/// A job sees only the inputs that may matter. Its variable j is input `support()[j]`.
pub struct Source<'a> {
    access: Access<'a>,
    support: Vec<usize>,
    names: Vec<String>,
    named: bool,
}

enum Access<'a> {
    Table(TruthTable),
    Function { function: Box<dyn Function + 'a>, gates: usize },
    Oracle(&'a mut dyn MembershipOracle),
    Real(RealBox<'a>),
}

impl<'a> Source<'a> {
    /// A function of this many inputs that is cheap to evaluate.
    pub fn function(inputs: usize, function: impl Function + 'a) -> Self {
        Self::unnamed(inputs, Access::Function { function: Box::new(function), gates: 0 })
    }

    /// An oracle whose every query counts, such as a [`Program`](hardcase_io::Program).
    pub fn oracle(oracle: &'a mut dyn MembershipOracle) -> Self {
        Self::unnamed(oracle.dim(), Access::Oracle(oracle))
    }

    /// A function that answers each point with any number, such as a fitted model under masks.
    ///
    /// It is called on the caller's thread, with a few large batches. Its errors are passed on.
    pub fn real(inputs: usize, function: impl FnMut(&Batch) -> Result<Vec<f64>> + 'a) -> Self {
        Self::unnamed(inputs, Access::Real(RealBox::new(inputs, function)))
    }

    fn unnamed(inputs: usize, access: Access<'a>) -> Self {
        let names = (0..inputs).map(|i| format!("x{i}")).collect();
        Self { access, support: (0..inputs).collect(), names, named: false }
    }

    /// Names the inputs, which are otherwise `x0`, `x1`, ….
    ///
    /// # Errors
    /// Unless there is one name for each input.
    pub fn with_names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        if names.len() != self.names.len() {
            let inputs = self.names.len();
            return Err(Error::data(format!(
                "there are {} names for {inputs} inputs",
                names.len()
            )));
        }
        Ok(Self { names, named: true, ..self })
    }

    /// The name of every input.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the names were given, and not made up.
    pub fn is_named(&self) -> bool {
        self.named
    }

    /// The inputs that may matter, in increasing order.
    pub fn support(&self) -> &[usize] {
        &self.support
    }

    /// The function's values, if they are all in memory.
    pub(crate) fn table(&self) -> Option<&TruthTable> {
        if let Access::Table(table) = &self.access { Some(table) } else { None }
    }

    /// The function, if it answers with numbers.
    pub(crate) fn as_real(&mut self) -> Option<&mut RealBox<'a>> {
        if let Access::Real(function) = &mut self.access { Some(function) } else { None }
    }

    /// The budget of `limit` queries, or the one that suits this kind of source.
    pub fn budget(&self, limit: Option<usize>) -> Budget {
        match self.access {
            Access::Oracle(_) => Budget::frugal(limit),
            Access::Real(_) => Budget::real(limit),
            _ => Budget::ample(self.size(), limit),
        }
    }

    /// Hands `work` an oracle on the support, which reports to `control` how much of `budget` is spent.
    ///
    /// # Errors
    /// Those of `work`, or if the function is not Boolean.
    pub fn query<T>(
        &mut self,
        budget: Budget,
        control: &Control,
        work: impl FnOnce(&mut dyn MembershipOracle) -> Result<T>,
    ) -> Result<T> {
        let dim = self.support.len();
        let quick_batch = (BATCH_WORK / self.size().max(1)).next_multiple_of(512);
        let (oracle, batch): (&mut dyn MembershipOracle, _) = match &mut self.access {
            Access::Table(table) => (&mut BlackBox::new(dim, &*table), quick_batch),
            Access::Function { function, .. } => {
                (&mut BlackBox::new(dim, &**function), quick_batch)
            }
            Access::Oracle(oracle) => (&mut **oracle, ORACLE_BATCH),
            Access::Real(_) => {
                return Err(Error::parameter("this job needs a function that answers 0 or 1"));
            }
        };
        let uses = Some(budget.most_queries(dim));
        work(&mut Watched { uses, batch, ..Watched::new(oracle, control) })
    }

    /// The gates and inputs behind one query.
    fn size(&self) -> usize {
        let gates = if let Access::Function { gates, .. } = self.access { gates } else { 0 };
        gates + self.support.len()
    }
}

impl From<TruthTable> for Source<'_> {
    fn from(table: TruthTable) -> Self {
        Self::unnamed(table.dim(), Access::Table(table))
    }
}

/// One output of a circuit, a PLA or a truth table that was read from a file.
impl From<Logic> for Source<'_> {
    fn from(Logic { form, support, inputs, .. }: Logic) -> Self {
        let access = match form {
            Form::Table(table) => Access::Table(table),
            Form::Circuit(circuit) => {
                Access::Function { gates: circuit.gates(), function: Box::new(circuit) }
            }
        };
        Self { access, support, names: inputs.names, named: inputs.named }
    }
}

//! Juntas.

use serde::{Deserialize, Serialize};

use crate::{Batch, Bits, Conjunction, Error, Function, Polynomial, Result, Rules, TruthTable};

/// Any function of a few variables.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "(Vec<usize>, TruthTable)", into = "(Vec<usize>, TruthTable)")]
pub struct Junta {
    variables: Vec<usize>,
    table: TruthTable,
}

impl Junta {
    /// The function that feeds `variables[i]` to variable i of `table`.
    ///
    /// # Errors
    /// Unless there is one variable for each of the table's.
    pub fn new(variables: Vec<usize>, table: TruthTable) -> Result<Self> {
        if variables.len() != table.dim() {
            let given = variables.len();
            let needed = table.dim();
            return Err(Error::data(format!("{given} variables for a table of {needed}")));
        }
        Ok(Self { variables, table })
    }

    /// The variables, in the table's order.
    pub fn variables(&self) -> &[usize] {
        &self.variables
    }

    /// The table.
    pub fn table(&self) -> &TruthTable {
        &self.table
    }

    /// The same function, as the cells that take the rarer value.
    pub(super) fn rules(&self) -> Rules {
        let values = self.table.values();
        let default = 2 * values.count_ones() > values.len();
        let cell = |x: usize| {
            Conjunction::new(self.variables.iter().zip(0..).map(|(&v, i)| (v, x >> i & 1 == 1)))
        };
        let exceptions =
            (0..values.len()).filter(|&x| values.get(x) != default).map(cell).collect();
        Rules { default, exceptions }
    }
}

impl Function for Junta {
    fn eval(&self, points: &Batch) -> Bits {
        self.table.eval_on(points, &self.variables)
    }

    fn polynomial(&self) -> Option<Polynomial> {
        (self.variables.len() <= Polynomial::MAX_EXPANDED)
            .then(|| Polynomial::from_spectrum(&self.table.spectrum(), &self.variables))
    }
}

impl TryFrom<(Vec<usize>, TruthTable)> for Junta {
    type Error = Error;

    fn try_from((variables, table): (Vec<usize>, TruthTable)) -> Result<Self> {
        Self::new(variables, table)
    }
}

impl From<Junta> for (Vec<usize>, TruthTable) {
    fn from(junta: Junta) -> Self {
        (junta.variables, junta.table)
    }
}

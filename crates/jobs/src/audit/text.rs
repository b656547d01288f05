//! An audit's findings as a report.

use std::fmt::{self, Display, Formatter};

use hardcase_core::Hint;
use hardcase_core::text::printable;

use super::findings::{Findings, Replay, Run, Setting};

impl Findings {
    /// The option that repeats the failed run, if there is one.
    pub fn hints(&self) -> Vec<Hint> {
        let replay = |run: Run| Hint {
            option: "replay",
            effect: format!("{} repeats that run alone", run.seed),
        };
        self.failure.map(replay).into_iter().collect()
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}\n{}", self.input, self.text)
    }
}

impl Display for Replay {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{}\n{}", self.input, self.text)
    }
}

impl Display for Setting {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { learner, member, inputs, epsilon, delta, c, .. } = self;
        writeln!(f, "Learner: {}", printable(learner))?;
        writeln!(
            f,
            "Promise: as good as the best {member} of {inputs} variables, with c = {c}, ε = {epsilon}, δ = {delta}"
        )
    }
}

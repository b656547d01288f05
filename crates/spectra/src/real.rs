//! The analysis of a black box that answers with any number.

use hardcase_core::{Control, Result, Risk};
use hardcase_cube::{Batch, Seed, walsh_hadamard};

use crate::analysis::Analysis;
use crate::answers::{Answers, RealBox};
use crate::budget::Budget;
use crate::fitted::Plan;
use crate::signs::sum_of_squares;
use crate::terms::Terms;

impl Analysis {
    /// The analysis of a function that answers with any number: by enumeration if the budget allows
    /// that and a check shows that its answers repeat, and otherwise by regression. A fit that looks
    /// exact is checked with all the rest of the budget.
    ///
    /// ```
    /// use hardcase_cube::{Batch, Polynomial, Seed};
    /// use hardcase_spectra::{Analysis, Budget, RealBox};
    /// use hardcase_query::{Control, Risk};
    ///
    /// let truth = Polynomial::from_iter([(vec![3], 0.37), (Vec::from_iter(10..50), -1.5)]);
    /// let function = &mut RealBox::new(64, |points: &Batch| Ok(truth.values(points)));
    /// let (budget, risk) = (Budget::real(Some(1000)), Risk::new(0.01)?);
    /// let found = Analysis::of_real(function, budget, 0.0, risk, Seed::new(1), &Control::new())?;
    /// assert!(found.r_squared > 0.999_999 && found.largest(1, 0.0, &Control::new())?[0].0.len() == 40);
    /// # Ok::<(), hardcase_query::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`of`](Self::of), and answers that are not finite, are not one for each point, pass
    /// 10¹⁰⁰ in size, or all stay below 10⁻¹⁰⁰ without being 0.
    pub fn of_real(
        function: &mut RealBox,
        budget: Budget,
        threshold: f64,
        risk: Risk,
        seed: Seed,
        control: &Control,
    ) -> Result<Self> {
        let dim = function.dim();
        let _span = tracing::debug_span!("real analysis", dim).entered();
        let budget = budget.for_real(dim);
        let answers = &mut Answers::of_reals(function, control, budget.most_queries(dim));
        let is_enumerated =
            budget.enumerates(dim) && answers.repeat_at(budget.repeated(dim), seed.child(0))?;
        let found = if is_enumerated {
            Self::enumerated(answers)?
        } else {
            budget.check(dim)?;
            let plan = Plan {
                queries: budget.queries - answers.spent,
                checks: budget.checks,
                threshold,
                starts_small: true,
                hints: Vec::new(),
            };
            Self::fitted(dim, plan.run(answers, risk, seed.child(1))?, answers.spent)
        };
        answers.check_scale()?;
        Ok(found)
    }

    /// The exact analysis, by the Walsh–Hadamard transform of every answer. A coefficient that is no
    /// larger than rounding error is set to 0.
    fn enumerated(answers: &mut Answers) -> Result<Self> {
        const BLOCK: usize = 1 << 14;
        let dim = answers.dim;
        let len = 1 << dim;
        let mut values = Vec::with_capacity(len);
        for start in (0..len).step_by(BLOCK) {
            values.extend(answers.values(&Batch::counting(dim, start..len.min(start + BLOCK)))?);
        }
        walsh_hadamard(&mut values, &answers.control)?;
        values[0] += answers.offset * len as f64;
        let rounding = answers.resolution() + dim as f64 * f64::EPSILON * answers.variance().sqrt();
        values.iter_mut().for_each(|value| *value /= len as f64);
        // Tiny terms are put down to rounding, unless they add up to more, as those of a rare peak do.
        let is_tiny = |value: f64| value.abs() <= rounding;
        let tiny: f64 = values.iter().filter(|&&value| is_tiny(value)).map(|x| x * x).sum();
        if tiny.sqrt() <= answers.tolerance() {
            values.iter_mut().filter(|value| is_tiny(**value)).for_each(|value| *value = 0.0);
        }
        let influence = |i: usize| {
            let holding = values.chunks(1 << i).skip(1).step_by(2);
            answers.control.check().map(|()| holding.map(sum_of_squares).sum())
        };
        let influences = (0..dim).map(influence).collect::<Result<_>>()?;
        Ok(Self::exact(values[0], influences, answers.spent, Terms::DenseReal(values)))
    }
}

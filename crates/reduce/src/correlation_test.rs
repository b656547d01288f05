//! From multiclass learning to correlation testing (MLC Lemma 4.4).

use hardcase_query::{Error, Result, SqOracle, Tolerance, Verdict};

/// Turns a statistical-query learner into a test of whether the labels depend on the points.
///
/// Under the null no hypothesis errs less than the best constant. Under the alternative, opt lies 2α
/// below that. So one more query, for the error of the learner's hypothesis, tells the two apart.
///
/// # Guarantee
/// It never says `Structure` under the null, whatever the learner does. Under the alternative it says
/// so whenever the hypothesis has error at most opt + α. Both hold for every valid oracle.
///
/// # Cost
/// The learner's queries, and one of tolerance α/2.
///
/// # Source
/// MLC Definition 4.2 and Lemma 4.4.
///
/// # Differences
/// The paper estimates the error to α/2, so both cases can land exactly on its threshold. Asking for
/// 2·1\[h(x) ≠ y\] − 1 at the same tolerance gives the error to α/4.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestByLearning {
    null_error: f64,
    alpha: Tolerance,
}

impl TestByLearning {
    /// `null_error` is 1 − H_kk, the error of the best constant.
    ///
    /// # Errors
    /// If `null_error` is out of range for this α.
    pub fn new(null_error: f64, alpha: Tolerance) -> Result<Self> {
        if !(alpha.get()..=1.0).contains(&null_error) {
            let name = "the error of the best constant";
            let range = "from α to 1";
            return Err(Error::out_of_range(name, range, null_error));
        }
        Ok(Self { null_error, alpha })
    }

    /// The tolerance of the one added query.
    pub fn tolerance(&self) -> Tolerance {
        self.alpha.split(2)
    }

    /// Runs `learner`, which returns its hypothesis h as the test function 2·1\[h(x) ≠ y\] − 1.
    ///
    /// # Errors
    /// Those of the learner and of the oracle.
    pub fn test<Q, O: SqOracle<Q> + ?Sized>(
        &self,
        oracle: &mut O,
        learner: impl FnOnce(&mut O) -> Result<Q>,
    ) -> Result<Verdict> {
        let _span = tracing::debug_span!("test_by_learning", alpha = self.alpha.get()).entered();
        let mistakes = learner(oracle)?;
        let error = (oracle.expect(&mistakes, self.tolerance())? + 1.0) / 2.0;
        let beats_constants = error < self.null_error - self.alpha.get() / 2.0;
        Ok(if beats_constants { Verdict::Structure } else { Verdict::Noise })
    }
}

#[cfg(test)]
mod tests {
    use hardcase_query::{Metered, Oracle};

    use super::*;

    /// Takes a hypothesis to be its own error, and moves each answer by this many tolerances.
    struct Pushed(f64);

    impl Oracle for Pushed {
        fn dim(&self) -> usize {
            0
        }
    }

    impl SqOracle<f64> for Pushed {
        fn expect(&mut self, error: &f64, tolerance: Tolerance) -> Result<f64> {
            Ok(2.0 * error - 1.0 + self.0 * tolerance.get())
        }
    }

    #[test]
    fn one_query_separates_the_cases_that_meet_on_the_papers_threshold() {
        let tester = TestByLearning::new(0.625, Tolerance::new(0.125).unwrap()).unwrap();
        for push in [-1.0, 0.0, 1.0] {
            for (error, verdict) in [(0.625, Verdict::Noise), (0.5, Verdict::Structure)] {
                let mut oracle = Metered::new(Pushed(push));
                assert_eq!(tester.test(&mut oracle, |_| Ok(error)).unwrap(), verdict);
                assert_eq!(oracle.spent().queries, 1);
                assert_eq!(oracle.finest_tolerance().map(Tolerance::get), Some(0.0625));
            }
        }
        assert!(TestByLearning::new(0.1, Tolerance::new(0.2).unwrap()).is_err());
    }
}

//! The Kushilevitz–Mansour search for large Fourier coefficients.

use std::ops::Range;

use hardcase_cube::{Batch, Function, Parity, Polynomial, Seed};
use hardcase_query::bounds::hoeffding_samples;
use hardcase_query::statistical::{Distribution, MqSq, MqSqOracle, Permutation, Test};
use hardcase_query::{Result, Risk, Tolerance};

/// Shifts per call to the oracle.
const BLOCK: usize = 1 << 12;

/// Finds the large Fourier coefficients of F = (−1)^f, one variable at a time.
///
/// After j variables, the sets that agree on those form a bucket S. Its Fourier weight is the mean
/// of χ_S(δ)·E\[F(x)·F(x ⊕ δ)\] over the shifts δ of the first j variables. Buckets lighter than
/// θ²/2 are dropped, and the others split.
///
/// # Guarantee
/// Except with probability δ, the result holds every coefficient of size at least θ, and each of
/// its values is within θ²/10 of the truth.
///
/// # Cost
/// At most n·m queries of Type II, where m = ⌈128·ln(16n/θ²δ) / θ⁴⌉, and few of Type I. All have
/// tolerance θ²/64 and a uniform D*. See [`queries`](Self::queries).
///
/// # Source
/// Kushilevitz and Mansour (1991), as in TLQ §4.2.
///
/// # Differences
/// TLQ tests with χ_S(x) and χ_S(x)·χ_S(x ⊕ δ), which are not in [0, 1]. The first becomes
/// (1 + χ_S)/2. The second is the constant χ_S(δ), so one query with φ = 1 serves every bucket.
/// That query is of Type II, where the text says Type III.
#[derive(Clone, Copy, Debug)]
pub struct KushilevitzMansour {
    threshold: f64,
    tolerance: Tolerance,
    shifts: Shifts,
}

#[derive(Clone, Copy, Debug)]
enum Shifts {
    Guaranteed(Risk),
    Calibrated(usize),
}

impl KushilevitzMansour {
    /// The search for coefficients of size at least θ = `threshold`.
    ///
    /// # Errors
    /// If θ is so small that the tolerance of its queries rounds to 0.
    pub fn new(threshold: Tolerance, risk: Risk) -> Result<Self> {
        Self::with(threshold.get(), Shifts::Guaranteed(risk))
    }

    /// The search that draws this many shifts per variable, with no guarantee. 50/θ⁴ is ample.
    ///
    /// # Errors
    /// If θ is so small that the tolerance of its queries rounds to 0.
    pub fn calibrated(threshold: Tolerance, shifts: usize) -> Result<Self> {
        Self::with(threshold.get(), Shifts::Calibrated(shifts.max(1)))
    }

    fn with(threshold: f64, shifts: Shifts) -> Result<Self> {
        Ok(Self { threshold, tolerance: Tolerance::new(threshold * threshold / 64.0)?, shifts })
    }

    /// The tolerance of its queries.
    pub fn tolerance(&self) -> Tolerance {
        self.tolerance
    }

    /// The most queries that a run on `dim` variables asks.
    pub fn queries(&self, dim: usize) -> usize {
        let shifts = (1..=dim).map(|level| self.shifts_at(level, dim).0);
        let queries = shifts.map(|shifts| shifts.saturating_add(shifts.div_ceil(BLOCK)));
        queries.fold(self.most_buckets().saturating_add(1), usize::saturating_add)
    }

    /// The large coefficients. [`Sign`](hardcase_cube::Sign) makes them a hypothesis.
    ///
    /// # Errors
    /// Those of the oracle.
    pub fn coefficients(&self, oracle: &mut dyn MqSqOracle, seed: Seed) -> Result<Polynomial> {
        let _span = tracing::debug_span!("Kushilevitz–Mansour", theta = self.threshold).entered();
        let mut buckets = vec![Parity::new([], false)];
        for i in 0..oracle.dim() {
            let with =
                |set: &Parity| Parity::new(set.variables().iter().copied().chain([i]), false);
            let split: Vec<Parity> =
                buckets.iter().flat_map(|set| [set.clone(), with(set)]).collect();
            let weights = self.weights(oracle, &split, i + 1, seed.child(i as u64))?;
            let mut heavy: Vec<_> = weights.into_iter().zip(split).collect();
            heavy.retain(|bucket| bucket.0 >= self.threshold * self.threshold / 2.0);
            heavy.sort_by(|a, b| b.0.total_cmp(&a.0));
            buckets = heavy.into_iter().take(self.most_buckets()).map(|bucket| bucket.1).collect();
            if buckets.is_empty() {
                return Ok(Polynomial::default());
            }
        }

        // F̂(S) = [S = ∅] − 2·E[f] + 4·E[f·(1 − χ_S)/2].
        let uniform = Distribution::uniform(oracle.dim());
        let one = Test::Constant(1.0);
        let odd: Vec<Test> = buckets.iter().cloned().map(Test::accepts).collect();
        let tests = [&one].into_iter().chain(&odd);
        let queries: Vec<_> = tests.map(|test| MqSq::ChosenLabel(&uniform, test)).collect();
        let answers = oracle.answer(&queries, self.tolerance)?;
        let terms = buckets.iter().map(Parity::variables).zip(&answers[1..]).map(|(set, odd)| {
            (set.to_vec(), f64::from(set.is_empty()) - 2.0 * answers[0] + 4.0 * odd)
        });
        Ok(terms.filter(|term| term.1.abs() >= self.threshold / 2.0).collect())
    }

    /// A bucket that survives weighs at least θ²/4, and the weights add up to 1.
    fn most_buckets(&self) -> usize {
        (4.0 / (self.threshold * self.threshold)) as usize
    }

    /// How many shifts of the first `level` variables are asked about, and whether that is all.
    fn shifts_at(&self, level: usize, dim: usize) -> (usize, bool) {
        let risk = match self.shifts {
            Shifts::Calibrated(shifts) => return (shifts, false),
            Shifts::Guaranteed(risk) => risk.split(2 * dim).split(self.most_buckets()),
        };
        // The oracle's error is at most 8τ = θ²/8. Sampling may add as much, on a range of 2.
        let accuracy = Tolerance::new(4.0 * self.tolerance.get()).unwrap_or(self.tolerance);
        let random = hoeffding_samples(accuracy, risk);
        let all = 2usize.saturating_pow(level as u32);
        (random.min(all), all < random)
    }

    fn weights(
        &self,
        oracle: &mut dyn MqSqOracle,
        buckets: &[Parity],
        level: usize,
        seed: Seed,
    ) -> Result<Vec<f64>> {
        let dim = oracle.dim();
        let rng = &mut seed.rng();
        let (count, all) = self.shifts_at(level, dim);
        let mut weights = vec![0.0; buckets.len()];
        for start in (0..count).step_by(BLOCK) {
            let block: Range<usize> = start..count.min(start + BLOCK);
            let mut shifts = if all {
                Batch::counting(dim, block)
            } else {
                Batch::uniform(dim, block.len(), rng)
            };
            (level..dim).for_each(|i| shifts.fix(i, false));
            let correlations = self.autocorrelations(oracle, &shifts)?;
            let total: f64 = correlations.iter().sum();
            for (weight, bucket) in weights.iter_mut().zip(buckets) {
                let odd: f64 = bucket.eval(&shifts).ones().map(|j| correlations[j]).sum();
                *weight += (total - 2.0 * odd) / count as f64;
            }
        }
        Ok(weights)
    }

    /// E\[F(x)·F(x ⊕ δ)\] = 1 − 4·E\[f(x)\] + 4·E\[f(x)·f(x ⊕ δ)\] for each δ. At δ = 0 it is 1.
    fn autocorrelations(&self, oracle: &mut dyn MqSqOracle, shifts: &Batch) -> Result<Vec<f64>> {
        let uniform = Distribution::uniform(oracle.dim());
        let one = Test::Constant(1.0);
        let non_zero =
            shifts.points().enumerate().filter(|(_, delta)| delta.ones().next().is_some());
        let asked = non_zero.map(|(j, delta)| Ok((j, Permutation::shift(delta)?)));
        let asked = asked.collect::<Result<Vec<_>>>()?;
        let mut queries = vec![MqSq::ChosenLabel(&uniform, &one)];
        queries.extend(asked.iter().map(|(_, shift)| MqSq::ChosenPair(&uniform, &one, shift)));
        let answers = oracle.answer(&queries, self.tolerance)?;
        let mut correlations = vec![1.0; shifts.len()];
        for ((j, _), both) in asked.iter().zip(&answers[1..]) {
            correlations[*j] -= 4.0 * (answers[0] - both);
        }
        Ok(correlations)
    }
}

//! A parity, junta or tree for a black box, within a budget of queries.

use std::cmp::Reverse;
use std::fmt;

use hardcase_core::counting::binomial;
use hardcase_core::{Control, Error, Measurement};
use hardcase_cube::{Batch, Class, Concept, Family, Junta, Parity, Sample, Seed, TruthTable};
use hardcase_query::{
    BlackBox, Cost, MembershipOracle, Metered, Oracle, Rate, Result, Risk, Watched,
};
use hardcase_search::Search;
use serde::Serialize;

use crate::answers::Answers;
use crate::sampling::{enumerate, sensitivities, uniform_sample};
use crate::{Analysis, Basis, Budget, guided_tree};

/// The most variables for which a junta or tree is fitted to the whole cube, if the budget allows.
/// The cube is then no larger than the usual sample.
const FITTED_WHOLE: usize = 16;
/// The most variables of a junta. Its table then has a million cells.
const MAX_JUNTA: usize = 20;
/// The greatest depth of a tree. No sample here has enough rows to fill a deeper one.
const MAX_DEPTH: usize = 32;
/// The most fresh points on which an error is measured. They give it to ± 0.005 at a risk of 1%.
const MAX_HELD_OUT: usize = 1 << 16;
/// The most operations in the search for a junta: a few tenths of a second. Each set of k variables counts
/// as 2ᵏ·(rows/128 + 2ᵏ), a formula that was fitted to the search's running times.
const JUNTA_WORK: f64 = 2e10;

/// A concept that was learned by queries, with its error under the uniform distribution.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Learned {
    /// The concept.
    pub concept: Concept,
    /// Its error: exact after enumeration, and otherwise measured on fresh points.
    pub error: Measurement,
    /// The points on which the error was measured, and how many of them the concept got wrong.
    pub measured: Rate,
    /// The queries asked.
    pub queries: usize,
}

impl Learned {
    /// Learns a concept of `class`.
    ///
    /// A parity is the largest term of an [`Analysis`]. For a junta or a tree, queries rank the
    /// variables by influence, and a search of the leading ones fits a uniform sample. That is done
    /// with 1/64 of the budget, then 1/8 and then the rest, until fresh points show no error.
    ///
    /// # Guarantee
    /// The error is as stated, except with probability `risk`. That no concept of the class does
    /// better is promised only for a parity after enumeration.
    ///
    /// # Errors
    /// Those of [`Analysis::of`], and a k above 20 for a junta or 32 for a tree.
    pub fn by_queries(
        oracle: &mut dyn MembershipOracle,
        class: Class,
        budget: Budget,
        risk: Risk,
        seed: Seed,
        control: &Control,
    ) -> Result<Self> {
        let _span = tracing::debug_span!("learning by queries", %class).entered();
        let dim = oracle.dim();
        let oracle: &mut dyn MembershipOracle = &mut Watched::new(oracle, control);
        let class = Class { k: class.k.min(dim), ..class };
        let most = match class.family {
            Family::Parity => return Self::parity(oracle, class.k, budget, risk, seed, control),
            Family::Junta => MAX_JUNTA,
            Family::Tree => MAX_DEPTH,
        };
        if class.k > most {
            return Err(Error::limit(format!(
                "k = {} is too large: the most that fits here is {most}",
                class.k
            )));
        }
        let queries = budget.queries.max(budget.most_queries(dim));
        let oracle = &mut Metered::with_budget(oracle, Cost { examples: 0, queries });
        if dim <= FITTED_WHOLE.max(class.k + 2).min(MAX_JUNTA)
            && budget.enumerates(dim)
            && Answers::of_bits(oracle).repeat_at(budget.repeated(dim), seed.child(3))?
        {
            let table = enumerate(oracle)?;
            let cube = Sample::new(Batch::counting(dim, 0..1 << dim), table.values().clone());
            let changes = sensitivities(&mut BlackBox::new(dim, table), &cube)?;
            let concept = fit(class, &cube, cube.points(), &changes, control)?;
            let measured = Rate { hits: cube.errors(&concept), trials: cube.len() };
            return Ok(Self::on_whole_cube(measured, concept, oracle.spent().queries));
        }

        budget.check(dim)?;
        let enough_rows = (1 << 16usize).max(16 << class.k.min(18));
        let stage = |oracle: &mut Metered<_>, queries: usize, seed: Seed| {
            let starts =
                uniform_sample(oracle, (queries / 2 / (dim + 1)).min(1 << 14), seed.child(0))?;
            let changes = sensitivities(oracle, &starts)?;
            let rows = uniform_sample(oracle, (queries / 4).min(enough_rows), seed.child(1))?;
            let concept = fit(class, &rows, starts.points(), &changes, control)?;
            Self::held_out(oracle, concept, queries / 4, risk.split(3), seed.child(2))
        };
        for (share, index) in [(64, 0), (8, 1)] {
            // An early stage may end the search only if its fresh points would land about 16 times in
            // each cell of a junta, or leaf of a tree.
            let queries = budget.queries / share;
            if (queries / 4).min(MAX_HELD_OUT) >= (16 << class.k.min(16)).max(1024) {
                let learned = stage(oracle, queries, seed.child(index))?;
                if learned.measured.hits == 0 {
                    return Ok(learned);
                }
            }
        }
        let left = budget.queries - oracle.spent().queries;
        stage(oracle, left, seed.child(2))
    }

    fn parity(
        oracle: &mut dyn MembershipOracle,
        k: usize,
        budget: Budget,
        risk: Risk,
        seed: Seed,
        control: &Control,
    ) -> Result<Self> {
        let held_out = (budget.queries / 8).min(MAX_HELD_OUT);
        let oracle = &mut Metered::new(oracle);
        // The analysis needs 256 queries. A smaller budget is passed on whole, so that the refusal
        // quotes the caller's own number.
        let rest = if budget.queries < 256 {
            budget.queries
        } else {
            (budget.queries - held_out).max(256)
        };
        let analysis = Analysis::of(
            oracle,
            Budget { queries: rest, ..budget },
            None,
            risk,
            seed.child(0),
            control,
        )?;
        let (set, value) = analysis.terms.largest(k, 1, 0.0, control)?.pop().unwrap_or_default();
        let concept = Concept::Parity(Parity::new(set, value < 0.0));
        if analysis.basis == Basis::Enumeration {
            let trials = 1 << oracle.dim();
            let hits = ((1.0 - value.abs()) / 2.0 * trials as f64) as usize;
            return Ok(Self::on_whole_cube(Rate { hits, trials }, concept, analysis.queries));
        }
        let held_out =
            held_out.min(budget.queries - analysis.queries).min(analysis.queries.max(4096));
        Self::held_out(oracle, concept, held_out, risk, seed.child(1))
    }

    fn on_whole_cube(measured: Rate, concept: Concept, queries: usize) -> Self {
        Self { concept, error: Measurement::exact(measured.mean()), measured, queries }
    }

    fn held_out(
        oracle: &mut Metered<&mut dyn MembershipOracle>,
        concept: Concept,
        count: usize,
        risk: Risk,
        seed: Seed,
    ) -> Result<Self> {
        let fresh = uniform_sample(oracle, count.min(MAX_HELD_OUT), seed)?;
        let measured = Rate { hits: fresh.errors(&concept), trials: fresh.len() };
        Ok(Self {
            concept,
            error: Measurement::of_rate(measured, risk),
            measured,
            queries: oracle.spent().queries,
        })
    }
}

impl fmt::Display for Learned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { concept, error, queries, .. } = self;
        write!(f, "{concept}\nError {error}, from {queries} queries.")
    }
}

/// A junta or tree that fits `rows`, from the most influential variables. For each point of `starts`
/// and each variable, `changes` says whether flipping that variable changed the label.
fn fit(
    class: Class,
    rows: &Sample,
    starts: &Batch,
    changes: &Batch,
    control: &Control,
) -> Result<Concept> {
    let influence: Vec<usize> = (0..rows.dim()).map(|i| changes.column(i).count_ones()).collect();
    // A variable whose flips never changed the label is dropped, unless it had under 64 flips.
    let mut ranked: Vec<usize> =
        (0..rows.dim()).filter(|&i| influence[i] > 0 || starts.len() < 64).collect();
    ranked.sort_by_key(|&i| Reverse(influence[i]));
    ranked.truncate(1 << 10);
    if class.family == Family::Junta {
        return junta(class.k, rows, &ranked, control);
    }
    let [starts, changes] = [starts, changes].map(|batch| columns(batch, &ranked));
    let rows = Sample::new(columns(rows.points(), &ranked), rows.labels().clone());
    Ok(Concept::Tree(guided_tree::fit(class.k, rows, starts, changes, control)?).renamed(&ranked))
}

/// The best junta on as many of the `ranked` variables as [`JUNTA_WORK`] allows. If that is only k, it
/// is the majority label in each cell of the first k.
fn junta(k: usize, rows: &Sample, ranked: &[usize], control: &Control) -> Result<Concept> {
    let search = Search::new(Class::junta(k));
    let leading = |count: usize| {
        let mut variables = ranked[..count].to_vec();
        variables.sort_unstable();
        (Sample::new(columns(rows.points(), &variables), rows.labels().clone()), variables)
    };
    let cells = (1 << k) as f64;
    let per_set = cells * (rows.len() as f64 / 128.0 + cells);
    let is_affordable = |&count: &usize| binomial(count, k) * per_set <= JUNTA_WORK;
    let counts = Vec::from_iter(k + 1..=ranked.len());
    if let Some(&count) = counts[..counts.partition_point(is_affordable)].last() {
        let (sample, variables) = leading(count);
        return Ok(search.best(&sample, &control.stage(0.0))?.concept.renamed(&variables));
    }
    let (sample, variables) = leading(k.min(ranked.len()));
    let cells = sample.points().to_rows();
    let mut votes = vec![0i32; 1 << variables.len()];
    for (j, label) in sample.labels().iter().enumerate() {
        votes[cells.get(j).map_or(0, |&cell| cell as usize)] += if label { 1 } else { -1 };
    }
    let tie = 2 * rows.labels().count_ones() > rows.len();
    let table =
        TruthTable::from_fn(variables.len(), |cell| votes[cell] > 0 || votes[cell] == 0 && tie)?;
    Ok(Concept::Junta(Junta::new(variables, table)?))
}

fn columns(points: &Batch, variables: &[usize]) -> Batch {
    Batch::from_planes(variables.len(), points.len(), |j, plane| {
        plane.copy_from_slice(points.plane(variables[j]))
    })
}

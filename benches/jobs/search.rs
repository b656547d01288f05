//! Exact searches on samples.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_cube::{Bits, CategoricalSample, Class, Probability, Sample, Seed, Uniform};
use hardcase_io::{Columns, Input, Table};
use hardcase_query::{Control, ExampleOracle, NoisyExamples};
use hardcase_search::{CodedColumn, CodedTable, Search};
use ndarray::{Array1, Array2};
use rand::RngExt;

use crate::harness::{Bench, Job, Peer};

const NUMBA: Peer =
    Peer { name: "numba popcount", function: "search.parity", target: 3.0, tolerance: 0.0 };
const BITEPI: Peer =
    Peer { name: "BitEpi", function: "search.junta", target: 100.0, tolerance: 0.0 };
const PYSTREED: Peer =
    Peer { name: "pystreed", function: "search.tree", target: 2.0, tolerance: 0.0 };

const TREE_SETS: [&str; 7] =
    ["anneal", "german-credit", "hepatitis", "kr-vs-kp", "lymph", "tic-tac-toe", "vote"];

pub(crate) fn jobs(bench: &mut Bench) -> Result<()> {
    for (class, dim, rows, noise, peer) in [
        (Class::parity(4), 128, 4096, 0.2, Some(NUMBA)),
        (Class::parity(4), 128, 4096, 0.5, Some(Peer { target: 1.5, ..NUMBA })),
        (Class::junta(4), 128, 4096, 0.2, Some(BITEPI)),
        (Class::parity(2), 10_000, 1001, 0.2, None),
        (Class::parity(3), 40, 1_000_003, 0.2, None),
        (Class::parity(5), 90, 777, 0.2, None),
        (Class::parity(6), 100, 4096, 0.5, None),
        // These two are sampled.
        (Class::parity(6), 256, 4096, 0.2, None),
        (Class::parity(4), 1024, 4096, 0.2, None),
        (Class::parity(28), 28, 6400, 0.2, None),
        (Class::junta(2), 10_000, 1001, 0.2, None),
        (Class::junta(5), 45, 777, 0.2, None),
        (Class::tree(3), 100, 100_003, 0.2, None),
        (Class::tree(5), 30, 1001, 0.2, None),
    ] {
        let name = format!("best {class}, n = {dim}, m = {rows}, {}% noise", 100.0 * noise);
        bench.job(&name, peer, |job| {
            let target = Class::parity(class.k).random(dim, &mut Seed::new(0).rng())?;
            let sample: Sample =
                NoisyExamples::new(Uniform(dim), target, Probability::new(noise)?, Seed::new(1))
                    .draw(rows)?;
            time(job, class, &sample.into(), peer.is_some())
        })?;
    }
    bench.job("best 3-junta, 200 columns of 3 levels, m = 1601", None, |job| {
        let rng = &mut Seed::new(0).rng();
        let columns: Vec<(usize, Vec<u8>)> =
            (0..200).map(|_| (3, (0..1601).map(|_| rng.random_range(0..3)).collect())).collect();
        time(
            job,
            Class::junta(3),
            &CategoricalSample::new(&columns, Bits::uniform(1601, rng))?,
            false,
        )
    })?;

    let Some(public) = std::env::var_os("HARDCASE_PUBLIC_DATA").map(PathBuf::from) else {
        eprintln!("HARDCASE_PUBLIC_DATA is not set, so the jobs on public data are left out.");
        return Ok(());
    };
    let read = |file: &str, label: &str| -> Result<CategoricalSample> {
        let columns = Columns { label: Some(label.into()), ..Columns::default() };
        Ok(Table::read(Input::open(public.join("boolean").join(file))?, &columns)?
            .categorical()?
            .sample)
    };
    bench.job(
        "best pair of GAMETES' 1,000 columns",
        Some(Peer { target: 10.0, ..BITEPI }),
        |job| {
            let table =
                read("pmlb/GAMETES_Epistasis_2_Way_1000atts_0.4H_EDM_1_EDM_1_1.tsv.gz", "last")?;
            time(job, Class::junta(2), &table, true)
        },
    )?;
    for (set, depth) in TREE_SETS.into_iter().flat_map(|set| [(set, 3), (set, 4)]) {
        bench.job(&format!("optimal tree, {set}, depth {depth}"), Some(PYSTREED), |job| {
            time(job, Class::tree(depth), &read(&format!("cp4im/{set}.txt"), "first")?, true)
        })?;
    }
    Ok(())
}

/// The answer is the least number of errors.
fn time(job: Job, class: Class, table: &CategoricalSample, has_peer: bool) -> Result<()> {
    if has_peer {
        let mut levels = Array2::<u8>::zeros((table.columns(), table.rows()));
        for (column, mut values) in levels.outer_iter_mut().enumerate() {
            for level in 1..table.levels(column) {
                table.rows_at(column, level).ones().for_each(|row| values[row] = level as u8);
            }
        }
        job.share("columns", &levels)?;
        job.share("labels", &Array1::from_iter(table.indicators().labels().iter().map(u8::from)))?;
        job.share("k", &Array1::from_elem(1, class.k as i64))?;
    }
    let column = |c: usize| {
        let mut codes = vec![0; table.rows()];
        (1..table.levels(c)).for_each(|level| {
            table.rows_at(c, level).ones().for_each(|row| codes[row] = level as u8)
        });
        CodedColumn::categories(table.levels(c), codes)
    };
    let labels = table.indicators().labels().iter().map(u32::from).collect();
    let table = &CodedTable::new((0..table.columns()).map(column).collect(), 2, labels)?;
    let search = Search::new(class);
    job.time(
        || search.run(table, &Control::new()).expect("the search is within its limits"),
        |top| vec![top[0].errors as f64],
    )
}

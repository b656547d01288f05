//! Exact searches on samples.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_cube::{Bits, Class, Probability, Sample, Seed, Uniform};
use hardcase_io::{Columns, Input, Table};
use hardcase_query::{Control, ExampleOracle, NoisyExamples};
use hardcase_search::{CodedColumn, CodedTable, Search};
use hardcase_table::{Column, Reading};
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
            time(job, class, &Table::of_bits(&sample, None, Reading::in_memory("")), peer.is_some())
        })?;
    }
    bench.job("best 3-junta, 200 columns of 3 levels, m = 1601", None, |job| {
        let rng = &mut Seed::new(0).rng();
        let mut cells = || Vec::from_iter((0..1601).map(|_| rng.random_range(0..3_u8)));
        let columns = (0..200).map(|_| Column::new("", cells())).collect();
        let labels = Column::of_bits("", &Bits::uniform(1601, rng));
        time(job, Class::junta(3), &Table::new(columns, labels)?, false)
    })?;

    let Some(public) = std::env::var_os("HARDCASE_PUBLIC_DATA").map(PathBuf::from) else {
        eprintln!("HARDCASE_PUBLIC_DATA is not set, so the jobs on public data are left out.");
        return Ok(());
    };
    let read = |file: &str, label: &str| -> Result<Table> {
        let columns = Columns { label: Some(label.into()), ..Columns::default() };
        Ok(Table::read(Input::open(public.join("boolean").join(file))?, &columns)?)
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
fn time(job: Job, class: Class, table: &Table, has_peer: bool) -> Result<()> {
    let coded = table.coded()?;
    let labels = table.labels().indices();
    if has_peer {
        let level = |(column, row): (usize, usize)| coded[column].codes[row];
        job.share("columns", &Array2::from_shape_fn((coded.len(), table.rows()), level))?;
        job.share("labels", &Array1::from_iter(labels.iter().map(|&class| class as u8)))?;
        job.share("k", &Array1::from_elem(1, class.k as i64))?;
    }
    let columns =
        coded.into_iter().map(|one| CodedColumn::categories(one.coding.levels(), one.codes));
    let table =
        &CodedTable::new(columns.collect(), 2, labels.iter().map(|&class| class as u32).collect())?;
    let search = Search::new(class);
    job.time(
        || search.run(table, &Control::new()).expect("the search is within its limits"),
        |top| vec![top[0].errors as f64],
    )
}

//! Exact spectra and influences of truth tables.

use std::sync::Mutex;

use anyhow::Result;
use hardcase_cube::{Bits, Seed, TruthTable, WalshSpectrum};
use ndarray::Array1;

use crate::harness::{Bench, Job, Peer};

const FHT: Peer =
    Peer { name: "fht-cpu", function: "tables.spectrum", target: 2.0, tolerance: 0.0 };
const NUMPY: Peer =
    Peer { name: "packed numpy", function: "tables.influences", target: 10.0, tolerance: 0.0 };

pub(crate) fn jobs(bench: &mut Bench) -> Result<()> {
    for (dim, peer) in [(10, None), (16, Some(FHT)), (20, Some(FHT)), (24, Some(FHT))] {
        bench.job(&format!("exact spectrum, n = {dim}"), peer, |job| {
            // Both sides write into memory that they already have.
            let (table, spectrum) =
                (random_table(dim, &job)?, Mutex::new(WalshSpectrum::default()));
            job.time(
                || {
                    table
                        .spectrum_into(
                            &mut spectrum.lock().unwrap(),
                            &hardcase_cube::Control::new(),
                        )
                        .unwrap()
                },
                |()| {
                    let spectrum = spectrum.lock().unwrap();
                    let weighted = spectrum
                        .sums()
                        .iter()
                        .zip(0..)
                        .map(|(&sum, set)| f64::from(sum) * f64::from(set % 1021));
                    vec![weighted.sum()]
                },
            )
        })?;
    }
    for (dim, peer) in [(12, None), (24, Some(NUMPY))] {
        bench.job(&format!("all influences, n = {dim}"), peer, |job| {
            let table = random_table(dim, &job)?;
            job.time(|| table.influences(), |influences| influences)
        })?;
    }
    Ok(())
}

fn random_table(dim: usize, job: &Job) -> Result<TruthTable> {
    let values = Bits::uniform(1 << dim, &mut Seed::new(0).rng());
    job.share("table", &Array1::from_iter(values.iter().map(u8::from)))?;
    Ok(TruthTable::new(values)?)
}

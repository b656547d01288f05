//! Hidden-direction sampling, the Veronese lift, and certificates.

use std::sync::Mutex;

use anyhow::{Context, Result};
use hardcase_gaussian::{HiddenDirection, LabelledPoints, Preset, Seed, sampling_tolerance};
use hardcase_noise::Veronese;
use ndarray::{ArrayView1, s};

use crate::harness::{Bench, Peer};

/// The two sides draw different normals, so they agree only up to sampling error.
const NUMBA: Peer =
    Peer { name: "numba", function: "gaussian.sample", target: 2.0, tolerance: 1e-3 };
const SKLEARN: Peer =
    Peer { name: "scikit-learn", function: "gaussian.lift", target: 3.0, tolerance: 0.0 };

pub(crate) fn jobs(bench: &mut Bench) -> Result<()> {
    let family = Preset::Hard3.instance().family().clone();
    for (preset, rows, dim, peer) in [
        (Preset::Hard3, 1_000_000, 128, Some(NUMBA)),
        (Preset::Pancakes, 1_000_000, 128, Some(NUMBA)),
        (Preset::Hard3, 1_000_000, 12, None),
        (Preset::Hard3, 999, 10_001, None),
    ] {
        let bases = if preset == Preset::Pancakes { " of pancakes" } else { "" };
        bench.job(&format!("hidden-direction sampling{bases}, {rows} × {dim}"), peer, |job| {
            let family = preset.instance().family().clone();
            // Both sides write into memory that they already have. The peer is given its hidden
            // coordinates and makes no labels, while we draw both on the clock.
            let source = HiddenDirection::random(family, dim, Seed::new(0))?;
            let v = ArrayView1::from(source.direction().context("no direction")?);
            let sample: Mutex<LabelledPoints> = source.sample(Seed::new(1), 0..rows)?.into();
            job.share("direction", &v)?;
            job.share("hidden", &sample.lock().unwrap().points.dot(&v))?;
            job.time(
                || source.sample_into(Seed::new(1), 0, &mut sample.lock().unwrap()),
                |()| {
                    let x = &sample.lock().unwrap().points;
                    let mean_square = x.iter().map(|x| x * x).sum::<f64>() / x.len() as f64;
                    [mean_square].into_iter().chain(x.slice(s![-99.., ..]).dot(&v)).collect()
                },
            )
        })?;
    }
    for (dim, degree) in [(10, 4), (6, 6), (40, 2)] {
        bench.job(
            &format!("Veronese lift, 100000 × {dim}, degree {degree}"),
            Some(SKLEARN),
            |job| {
                // Both sides allocate their output on the clock.
                let x = HiddenDirection::null(family.clone(), dim)?
                    .sample(Seed::new(0), 0..100_000)?
                    .points;
                job.share("x", &x)?;
                job.share("degree", &ndarray::arr0(degree as u64))?;
                let lift = || Veronese::new(dim, degree).and_then(|map| map.lift(x.view()));
                job.time(lift, |lifted| {
                    lifted.map_or(Vec::new(), |lifted| lifted.row(99_999).to_vec())
                })
            },
        )?;
    }
    bench.job("certificate of hard4", None, |job| {
        let certify = || Preset::Hard4.instance().certify(sampling_tolerance(Preset::Hard4.rows()));
        job.time(certify, |summary| Vec::from_iter(summary.log10_queries))
    })
}

//! Runs a job under criterion or, when `HARDCASE_PEER_PYTHON` names a Python, against its peer.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use comfy_table::{Table, presets};
use criterion::Criterion;
use ndarray::{ArrayRef, Dimension};
use ndarray_npy::WritableElement;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tempfile::TempDir;

/// The fastest other program at a job.
#[derive(Clone, Copy)]
pub(crate) struct Peer {
    pub(crate) name: &'static str,
    /// `module.function` in `benches/peers`.
    pub(crate) function: &'static str,
    /// How many times faster we aim to be, or 0 for a peer that is only there to compare with.
    pub(crate) target: f64,
    /// The largest difference allowed between the two answers, entry by entry.
    pub(crate) tolerance: f64,
}

pub(crate) struct Bench {
    criterion: Criterion,
    python: Option<PathBuf>,
    filter: String,
    one_thread: ThreadPool,
    table: Table,
}

/// One job, once it has been chosen to run.
pub(crate) struct Job<'a> {
    bench: &'a mut Bench,
    name: &'a str,
    peer: Option<Peer>,
    folder: TempDir,
}

impl Bench {
    pub(crate) fn from_env() -> Result<Self> {
        let criterion = Criterion::default()
            .sample_size(10)
            .warm_up_time(Duration::from_millis(300))
            .measurement_time(Duration::from_secs(2));
        let mut table = Table::new();
        table.load_style(presets::ASCII_MARKDOWN);
        table.set_header([
            "Job",
            "hardcase",
            "Peer",
            "Peer's time",
            "Ratio",
            "Target",
            "All cores",
        ]);
        Ok(Self {
            criterion,
            python: std::env::var_os("HARDCASE_PEER_PYTHON").map(PathBuf::from),
            filter: std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default(),
            one_thread: ThreadPoolBuilder::new().num_threads(1).build()?,
            table,
        })
    }

    /// Calls `run`, which makes the inputs and ends with [`Job::time`], unless the job is filtered out.
    pub(crate) fn job(
        &mut self,
        name: &str,
        peer: Option<Peer>,
        run: impl FnOnce(Job) -> Result<()>,
    ) -> Result<()> {
        if !name.contains(&self.filter) {
            return Ok(());
        }
        run(Job { bench: self, name, peer, folder: TempDir::new()? })
            .with_context(|| format!("in job {name:?}"))
    }

    pub(crate) fn finish(self) -> Result<()> {
        if self.python.is_some() {
            println!("\n{}", self.table);
        }
        Ok(())
    }
}

impl Job<'_> {
    /// A scratch folder, which is also the argument of the peer's function.
    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Saves an input for the peer, as `NAME.npy` in the folder.
    pub(crate) fn share<A: WritableElement, D: Dimension>(
        &self,
        name: &str,
        array: &ArrayRef<A, D>,
    ) -> Result<()> {
        Ok(ndarray_npy::write_npy(self.folder().join(format!("{name}.npy")), array)?)
    }

    /// Times `work` on one thread. `answer` reduces its result, off the clock, to numbers that the
    /// peer and a run on all cores must reproduce.
    pub(crate) fn time<T: Send>(
        self,
        mut work: impl FnMut() -> T + Send,
        answer: impl Fn(T) -> Vec<f64>,
    ) -> Result<()> {
        let Bench { criterion, python, one_thread, table, .. } = self.bench;
        let Some(python) = python else {
            criterion.bench_function(self.name, |bencher| {
                bencher.iter_custom(|runs| {
                    one_thread.install(|| (0..runs).map(|_| timed(&mut work).0).sum())
                });
            });
            return Ok(());
        };
        let (ours, result) = one_thread.install(|| best_of(&mut work));
        let expected = answer(result);
        let (threaded, result) = rayon::scope(|_| best_of(&mut work));
        ensure!(answer(result) == expected, "the answer depends on the number of threads");

        let mut row = vec![self.name.to_owned(), rounded(ours)];
        match self.peer {
            Some(peer) => {
                let (theirs, answer) = run_peer(python, peer, self.folder.path())?;
                let close = |(a, b): (&f64, &f64)| (a - b).abs() <= peer.tolerance;
                let agree =
                    answer.len() == expected.len() && answer.iter().zip(&expected).all(close);
                ensure!(agree, "{} answers {answer:?}, and we {expected:?}", peer.name);
                let ratio = theirs.div_duration_f64(ours);
                let target = match peer.target {
                    0.0 => "none".into(),
                    target if ratio < target => format!("{target}×, missed"),
                    target => format!("{target}×"),
                };
                row.extend([peer.name.to_owned(), rounded(theirs), format!("{ratio:.1}×"), target]);
            }
            None => row.resize(6, String::new()),
        }
        row.push(format!("{:.2}×", ours.div_duration_f64(threaded)));
        eprintln!("{}", row.join(" | "));
        table.add_row(row);
        Ok(())
    }
}

fn timed<T>(work: &mut impl FnMut() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed(), result)
}

/// The least wall time of the runs that fit in a second and a half, of which there are at least two.
/// `benches/peers/timing.py` follows the same rule.
fn best_of<T>(work: &mut impl FnMut() -> T) -> (Duration, T) {
    let start = Instant::now();
    let mut best = timed(work).0;
    loop {
        let (time, result) = timed(work);
        best = best.min(time);
        if start.elapsed().as_secs_f64() > 1.5 {
            return (best, result);
        }
    }
}

fn run_peer(python: &Path, peer: Peer, folder: &Path) -> Result<(Duration, Vec<f64>)> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/run.py");
    let status = Command::new(python)
        .args([script, peer.function])
        .arg(folder)
        .stdout(Stdio::null())
        .status()?;
    ensure!(status.success(), "{} failed", peer.name);
    let (seconds, answer) = serde_json::from_slice(&std::fs::read(folder.join("peer.json"))?)?;
    Ok((Duration::from_secs_f64(seconds), answer))
}

/// A time to three significant digits.
fn rounded(time: Duration) -> String {
    let (value, unit) = match time.as_secs_f64() {
        seconds if seconds < 1e-3 => (seconds * 1e6, "µs"),
        seconds if seconds < 1.0 => (seconds * 1e3, "ms"),
        seconds => (seconds, "s"),
    };
    format!("{value:.*} {unit}", 2 - value.log10().clamp(0.0, 2.0) as usize)
}
